//! What a shader can reach in a layout. A site has no WGSL for its loads or stores yet, because the word
//! type depends on which sites are wanted.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use super::address::Address;
use super::route::Route;
use super::types::Types;
use super::{Binding, Error, Space, Words};
use crate::layout::{Layout, NodeId};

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
    fn ranges(&self, layout: &Layout) -> Vec<(Address, usize)> {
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
    fn widest_words(&self, layout: &Layout) -> Words {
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

/// The widest words that some load fills and that every store allows. Where the caller has fixed the
/// words, it drops the stores that those do not allow, or refuses them if they `are_called`.
pub(super) fn choose_words(
    binding: &Binding<'_>,
    sites: &mut Vec<Site>,
    are_called: bool,
) -> Result<Words, Error> {
    let layout = binding.layout;
    if binding.space == Space::Uniform {
        return Ok(Words::Vec4);
    }
    let Some(words) = binding.words else {
        let ranges = sites.iter().flat_map(|site| site.ranges(layout));
        let useful =
            ranges.map(|(address, size)| address.covered_words(size)).max().unwrap_or(Words::U32);
        return Ok(sites.iter().map(|site| site.widest_words(layout)).fold(useful, Words::min));
    };
    if words == Words::Atomic && binding.space != Space::ReadWrite {
        return Err(Error::Binding(binding.name.into(), "atomic words need a writable binding"));
    }
    let is_safe = |site: &Site| site.widest_words(layout) >= words;
    if let Some(site) = sites.iter().find(|site| are_called && !is_safe(site)) {
        return Err(Error::WordsTooWide(site.name.clone()));
    }
    sites.retain(is_safe);
    Ok(words)
}
