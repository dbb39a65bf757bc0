//! Everything in a layout that a shader can reach, and how to get there. No WGSL for loads or stores is
//! made yet, because the word type depends on which of these are wanted.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use super::address::Address;
use super::fault::FaultSite;
use super::library::Library;
use super::types::Types;
use super::{Error, Words};
use crate::layout::{Kind, Layout, NodeId, Scalar};

/// What an accessor does. Each is named by its field's path and a suffix, and takes an index for each array
/// on that path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// `scene_lights(i)`
    Get,
    /// `scene_lights_set(i, value)`
    Set,
    /// `scene_lights_len()`
    Len,
    /// `scene_hits_capacity()`
    Capacity,
    /// `scene_hits_push(value)`, which returns whether there was room.
    Push,
    /// `scene_shape_tag()`
    Tag,
    /// `scene_shape_tag_set(tag)`, for an enum too large to store whole. It zeroes the payload.
    SetTag,
    /// `scene_total_add(value)` and so on, by the suffix. Each returns the old value.
    Atomic(&'static str),
}

/// Each atomic accessor's suffix, and the built-in function behind it.
pub(super) const ATOMICS: [(&str, &str); 9] = [
    ("add", "atomicAdd"),
    ("sub", "atomicSub"),
    ("min", "atomicMin"),
    ("max", "atomicMax"),
    ("and", "atomicAnd"),
    ("or", "atomicOr"),
    ("xor", "atomicXor"),
    ("exchange", "atomicExchange"),
    ("compare_exchange", "atomicCompareExchangeWeak"),
];

/// A statement on the way to a field.
#[derive(Clone, Debug)]
pub(super) enum Statement {
    Plain(String),
    /// Raises a fault and returns if `fails`.
    Guard {
        fails: String,
        fault: FaultSite,
        index: String,
        limit: String,
    },
}

/// The way to a field.
#[derive(Clone, Debug)]
pub(super) struct Route {
    pub(super) name: String,
    /// How many arrays in a row have this name.
    pub(super) rows: usize,
    /// As faults show it.
    pub(super) label: String,
    pub(super) path: Vec<usize>,
    pub(super) indices: usize,
    pub(super) prelude: Vec<Rc<Statement>>,
}

impl Route {
    pub(super) fn member(&self, index: usize, name: &str) -> Self {
        let mut route = self.clone();
        route.name = format!("{}_{name}", self.name);
        route.label = format!("{}.{name}", self.label);
        route.rows = 0;
        route.path.push(index);
        route
    }

    /// The route to an element of an array of `len`, and the name of its index.
    pub(super) fn element(&self, len: &str) -> (Self, String) {
        let index = index_name(self.indices);
        let mut route = self.clone();
        route.guard(
            format!("{index} >= {len}"),
            FaultSite::OutOfRange(self.label.clone()),
            &index,
            len,
        );
        route.label.push_str("[]");
        route.rows += 1;
        route.indices += 1;
        route.path.push(0);
        (route, index)
    }

    pub(super) fn guard(&mut self, fails: String, fault: FaultSite, index: &str, limit: &str) {
        self.prelude.push(Rc::new(Statement::Guard {
            fails,
            fault,
            index: index.into(),
            limit: limit.into(),
        }));
    }

    pub(super) fn statement(&mut self, text: String) {
        self.prelude.push(Rc::new(Statement::Plain(text)));
    }

    /// Binds `first + index * stride` to a new variable.
    pub(super) fn step(&mut self, first: &Address, index: &str, stride: usize) -> Address {
        let variable = match self.indices {
            1 => "at".into(),
            depth => format!("at{depth}"),
        };
        self.statement(format!("let {variable} = {} + {index} * {stride}u;", first.bytes()));
        first.stepped(stride, &variable)
    }

    /// The name of an array here, which must differ from that of the array whose element it is.
    pub(super) fn array_name(&self) -> String {
        format!("{}{}", self.name, "_row".repeat(self.rows))
    }
}

pub(super) fn index_name(depth: usize) -> String {
    ["i", "j", "k"].get(depth).map_or_else(|| format!("i{depth}"), |name| String::from(*name))
}

/// Where a value is.
#[derive(Clone, Debug)]
pub(super) enum Location {
    Whole(Address),
    /// A row of columns: each field's first element and stride, and the row's index.
    Split(Rc<[(Address, usize)]>, String),
}

/// What an accessor acts on.
#[derive(Clone, Debug)]
pub(super) enum Subject {
    Value(NodeId, Location),
    /// A number that is known without a load of its own.
    Number(String),
    /// The element type, the addresses of the count and the first element, and the capacity.
    Append(NodeId, Address, Address, String),
}

pub(super) struct Site {
    pub(super) name: String,
    pub(super) operation: Operation,
    pub(super) route: Rc<Route>,
    pub(super) subject: Subject,
}

impl Site {
    /// The addresses and sizes of the bytes that it loads or stores.
    pub(super) fn ranges(&self, layout: &Layout) -> Vec<(Address, usize)> {
        match &self.subject {
            Subject::Value(node, Location::Whole(address)) if self.operation != Operation::Tag => {
                alloc::vec![(address.clone(), layout[*node].extent.size)]
            }
            Subject::Value(_, Location::Split(columns, _)) => columns
                .iter()
                .map(|(first, stride)| (first.stepped(*stride, "at"), *stride))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// About the most text that making its function takes, where that depends on a type.
    pub(super) fn text_bound(&self, types: &Types) -> usize {
        match (&self.subject, self.operation) {
            (Subject::Value(id, _), Operation::Get | Operation::Set)
            | (Subject::Append(id, ..), _) => types.bulk(*id).text_bound(self.route.label.len()),
            _ => 0,
        }
    }

    /// The widest words with which it is safe.
    pub(super) fn widest_words(&self, layout: &Layout) -> Words {
        match self.operation {
            Operation::Push | Operation::SetTag | Operation::Atomic(_) => Words::Atomic,
            Operation::Set => {
                let ranges = self.ranges(layout).into_iter().filter(|(_, size)| *size > 0);
                ranges.map(|(address, size)| address.whole_words(size)).min().unwrap_or(Words::Vec4)
            }
            _ => Words::Vec4,
        }
    }
}

/// Collects the sites of one binding.
pub(super) struct Sites<'a> {
    pub(super) layout: &'a Layout,
    pub(super) types: &'a Types,
    pub(super) library: &'a mut Library,
    /// The function that loads the word at a byte address.
    pub(super) load_word: &'a str,
    pub(super) budget: &'a mut Budget,
    pub(super) found: Vec<Site>,
    /// Each name wanted so far, with its site's place in `found` while no other wants it.
    pub(super) sole_holders: BTreeMap<String, Option<usize>>,
}

/// Bounds the text made for a module, which for a deep layout with long names is far more than the layout.
pub(super) struct Budget(pub(super) usize);

impl Budget {
    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.0 = self.0.checked_sub(bytes).ok_or(Error::TooLarge)?;
        Ok(())
    }

    /// Comes before work that makes at most `bound` bytes, and mostly far fewer.
    pub(super) fn risk(&mut self, bound: usize) -> Result<(), Error> {
        self.0.checked_sub(bound).ok_or(Error::TooLarge)?;
        self.spend(bound / 16)
    }
}

impl Sites<'_> {
    pub(super) fn add(
        &mut self,
        name: &str,
        operation: Operation,
        route: &Rc<Route>,
        subject: Subject,
    ) -> Result<(), Error> {
        self.budget.spend(name.len() + size_of::<Site>())?;
        let writes = !matches!(
            operation,
            Operation::Get | Operation::Len | Operation::Capacity | Operation::Tag
        );
        // Names are claimed either way, so that making a binding writable renames nothing.
        let claimed = self.library.names.claim(name);
        let place = (self.types.is_writable || !writes).then_some(self.found.len());
        // Neither site keeps a name that could mean both, such as `cells_len` for a field and a length.
        match self.sole_holders.get_mut(name).map(Option::take) {
            Some(Some(first)) => {
                self.found[first].name = self.library.names.claim(&format!("{name}_1"))
            }
            Some(None) => {}
            None => _ = self.sole_holders.insert(name.into(), place),
        }
        if place.is_some() {
            self.found.push(Site { name: claimed, operation, route: route.clone(), subject });
        }
        Ok(())
    }

    /// A fixed-size value and all its parts.
    pub(super) fn record(
        &mut self,
        route: Route,
        id: NodeId,
        location: &Location,
    ) -> Result<(), Error> {
        let (node, route) = (&self.layout[id], Rc::new(route));
        self.budget.spend(route.label.len())?;
        if node.extent.is_void() {
            return Ok(());
        }
        let subject = Subject::Value(id, location.clone());
        let is_whole = self.types.is_whole(self.layout, id);
        if is_whole {
            self.add(&route.name, Operation::Get, &route, subject.clone())?;
            self.add(&format!("{}_set", route.name), Operation::Set, &route, subject.clone())?;
        }
        match (node.kind, location) {
            (Kind::Atomic, _) => ATOMICS.iter().try_for_each(|(suffix, _)| {
                self.add(
                    &format!("{}_{suffix}", route.name),
                    Operation::Atomic(suffix),
                    &route,
                    subject.clone(),
                )
            }),
            (Kind::Struct, _) => self.fields(&route, id, location),
            (Kind::FixedArray(len), Location::Whole(first)) => {
                let (mut element, index) = route.element(&format!("{len}u"));
                element.name.push_str("_at");
                let address =
                    element.step(first, &index, self.layout.element(node).extent.stride());
                self.record(element, node.members[0].node, &Location::Whole(address))
            }
            (Kind::Enum(_), Location::Whole(address)) => {
                self.add(&format!("{}_tag", route.name), Operation::Tag, &route, subject.clone())?;
                if is_whole { Ok(()) } else { self.large_enum(&route, id, address) }
            }
            _ => Ok(()),
        }
    }

    fn fields(&mut self, route: &Route, id: NodeId, location: &Location) -> Result<(), Error> {
        for (index, field) in self.layout[id].members.iter().enumerate() {
            let mut member = route.member(index, &field.name);
            let address = match location {
                Location::Whole(address) => address.plus(field.placement.offset),
                Location::Split(columns, row) => {
                    member.step(&columns[index].0, row, columns[index].1)
                }
            };
            self.record(member, field.node, &Location::Whole(address))?;
        }
        Ok(())
    }

    fn large_enum(
        &mut self,
        route: &Rc<Route>,
        id: NodeId,
        address: &Address,
    ) -> Result<(), Error> {
        let subject = Subject::Value(id, Location::Whole(address.clone()));
        self.add(&format!("{}_tag_set", route.name), Operation::SetTag, route, subject)?;
        let tag = self.tag(id, address);
        for (index, variant) in self.layout[id].members.iter().enumerate() {
            let mut member = route.member(index, &variant.name);
            let fails = format!("{tag} != {}", self.types.of(id).variants[index]);
            member.guard(fails, FaultSite::Absent(member.label.clone()), "0u", "0u");
            self.fields(
                &member,
                variant.node,
                &Location::Whole(address.plus(variant.placement.offset)),
            )?;
        }
        Ok(())
    }

    /// An expression for an enum's tag that works with any word type.
    pub(super) fn tag(&self, id: NodeId, address: &Address) -> String {
        let word = |offset| format!("{}({})", self.load_word, address.plus(offset).bytes());
        match (&self.types.of(id).wide_tag, self.layout[id].extent.tag().unwrap_or(Scalar::U32)) {
            (Some((from_words, _)), _) => format!("{from_words}(vec2u({}, {}))", word(0), word(4)),
            (None, tag) => super::scalars::decode(
                tag,
                &format!("({} >> ((({}) & 3u) * 8u))", word(0), address.bytes()),
            ),
        }
    }
}
