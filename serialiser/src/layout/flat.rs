//! A solved layout as plain data.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::fingerprint::TypeHash;
use super::limits::{self, Complexity};
use super::solver::Solver;
use super::{Alignment, Extent, Fingerprint, Kind, MemberOptions, Placement, Problem, Type};
use crate::DeviceData;
use crate::rules::{RuleSet, Rules};

/// A node's place in [`Layout::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

/// One type of a [`Layout`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// Such as `Scene`, `Option<f32>` or `[u8; 3]`.
    pub name: String,
    /// Its kind as declared. The extent has the tag type that the rules chose.
    pub kind: Kind,
    /// Its `repr(align)`.
    pub declared_align: Alignment,
    /// Its fields or variants, or its one element.
    pub members: Vec<Field>,
    /// Its size and alignment.
    pub extent: Extent,
    /// The fewest and most elements that the Rust type holds, where it is known. Only random values need it.
    pub(crate) lengths: (usize, usize),
    /// Each variant's tag and place, in the order of the tags.
    tags: Vec<(u64, usize)>,
    pub(super) hash: TypeHash,
}

impl Node {
    /// The place among an enum's members of the variant with this stored tag.
    pub fn variant_with(&self, tag: u64) -> Option<usize> {
        self.tags.binary_search_by_key(&tag, |(tag, _)| *tag).ok().map(|found| self.tags[found].1)
    }
}

/// A member of a [`Node`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Empty for an element.
    pub name: String,
    /// Its type, which comes earlier in the layout.
    pub node: NodeId,
    /// Its attributes.
    pub options: MemberOptions,
    /// Where it lies.
    pub placement: Placement,
}

/// A type solved under one rule set: what the WGSL generator, the inspector and the random filler take.
///
/// ```
/// use dunnage::{DeviceData, layout::Layout, rules::Natural};
///
/// #[derive(DeviceData)]
/// struct Sample { flags: u8, weight: f32 }
///
/// let layout = Layout::of::<Sample, Natural>();
/// assert_eq!(layout.root().members[1].placement.offset, 4);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    rules: RuleSet,
    base_alignment: Alignment,
    nodes: Vec<Node>,
    root: NodeId,
}

impl Layout {
    /// The layout of `T`, at base alignment 16. A type that `R` cannot hold is a build error.
    pub fn of<T: DeviceData + ?Sized, R: Rules>() -> Self {
        const { T::TYPE.assert_fits(R::SET) };
        let mut builder = LayoutBuilder::new(R::SET);
        let root = builder.add_type(T::TYPE, &mut BTreeMap::new());
        Self { rules: R::SET, base_alignment: Alignment::VECTOR, nodes: builder.nodes, root }
    }

    /// The layout of a stream that a `Serialiser<A>` wrote. WGSL's rules have no base alignment.
    #[must_use]
    pub fn with_base_alignment(mut self, base_alignment: Alignment) -> Self {
        if !self.rules.is_wgsl() {
            self.base_alignment = base_alignment;
        }
        self
    }

    /// The rules it was solved under.
    pub fn rules(&self) -> RuleSet {
        self.rules
    }

    /// The `A` of the stream.
    pub fn base_alignment(&self) -> Alignment {
        self.base_alignment
    }

    /// The bytes that go before the stream in a buffer, so that every value is truly aligned.
    pub fn lead_in(&self) -> usize {
        if self.rules.is_wgsl() {
            0
        } else {
            self.base_alignment.get() % self.root().extent.align.get()
        }
    }

    /// Equal for two layouts whose bytes mean the same, given the same [`lead_in`](Self::lead_in).
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint_of(self.root)
    }

    /// The fingerprint that one of its types has on its own.
    pub fn fingerprint_of(&self, node: NodeId) -> Fingerprint {
        self[node].hash.under(self.rules)
    }

    /// Every type, each after its members.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Where the outermost type is.
    pub fn root_id(&self) -> NodeId {
        self.root
    }

    /// The outermost type.
    pub fn root(&self) -> &Node {
        &self[self.root]
    }

    /// The type of the one member of an array, a vector or a wrapper.
    ///
    /// # Panics
    /// If the node has no members.
    pub fn element(&self, node: &Node) -> &Node {
        &self[node.members[0].node]
    }
}

impl core::ops::Index<NodeId> for Layout {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

/// Makes a [`Layout`] for a type that is known only at run time.
#[derive(Clone, Debug)]
pub struct LayoutBuilder {
    rules: RuleSet,
    nodes: Vec<Node>,
    complexity: Vec<Complexity>,
}

impl LayoutBuilder {
    /// An empty builder.
    pub fn new(rules: RuleSet) -> Self {
        Self { rules, nodes: Vec::new(), complexity: Vec::new() }
    }

    /// Adds a type whose members were added before.
    ///
    /// # Errors
    /// If the rules cannot hold it, a member is unknown or repeated, or it is past a limit.
    pub fn add(
        &mut self,
        name: &str,
        kind: Kind,
        align: Alignment,
        members: &[(&str, NodeId, MemberOptions)],
    ) -> Result<NodeId, LayoutError> {
        let error = |member: Option<usize>, cause| LayoutError {
            place: match member {
                Some(index) => format!("{name:.255}.{:.255}", members[index].0),
                None => format!("{name:.255}"),
            },
            cause,
        };
        let (mut names, mut discriminants) = (BTreeSet::new(), BTreeSet::new());
        for (index, (name, node, options)) in members.iter().enumerate() {
            if node.0 >= self.nodes.len() {
                return Err(error(Some(index), "its type is not declared"));
            }
            if !names.insert(name)
                || (matches!(kind, Kind::Enum(_)) && !discriminants.insert(options.discriminant))
            {
                return Err(error(Some(index), "its name or discriminant is used twice"));
            }
            limits::check(name, options.align).map_err(|cause| error(Some(index), cause))?;
        }
        limits::check(name, align).map_err(|cause| error(None, cause))?;
        let node = self.solve(name.into(), kind, align, members);
        if let Some((problem, member)) = node.extent.problem {
            return Err(error(member, problem.message()));
        }
        let complexity = Complexity::of(&node, &self.nodes, &self.complexity);
        self.complexity.push(complexity.map_err(|cause| error(None, cause))?);
        self.nodes.push(node);
        Ok(NodeId(self.nodes.len() - 1))
    }

    /// The node that `add` made.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.0)
    }

    /// The layout whose outermost type is `root`, at base alignment 16.
    ///
    /// # Errors
    /// If `root` was not added, or cannot stand alone.
    pub fn finish(self, root: NodeId) -> Result<Layout, LayoutError> {
        let cause = match self.node(root).map(|node| node.kind) {
            None => "it is not declared",
            Some(Kind::ArrayLength) => Problem::StrayLength.message(),
            Some(_) => {
                return Ok(Layout {
                    rules: self.rules,
                    base_alignment: Alignment::VECTOR,
                    nodes: self.nodes,
                    root,
                });
            }
        };
        Err(LayoutError { place: "the outermost type".into(), cause })
    }

    fn solve(
        &self,
        name: String,
        kind: Kind,
        align: Alignment,
        members: &[(&str, NodeId, MemberOptions)],
    ) -> Node {
        let is_signed = matches!(kind, Kind::Enum(tag) if tag.is_signed_integer());
        let has_negative =
            is_signed && members.iter().any(|(_, _, options)| options.discriminant < 0);
        let mut solver = Solver::new(self.rules, kind, align, has_negative);
        let mut hash = TypeHash::new(kind, align, members.len());
        let members = members.iter().map(|&(name, node, options)| {
            let member = &self.nodes[node.0];
            hash = hash.member(name, options, member.hash);
            Field {
                name: name.into(),
                node,
                options,
                placement: solver.member(&member.extent, options),
            }
        });
        let members: Vec<_> = members.collect();
        let extent = solver.finish();
        let tags = extent.tag().into_iter().flat_map(|tag| {
            members.iter().map(move |variant| tag.tag_bits(variant.options.discriminant))
        });
        let mut tags: Vec<_> = tags.zip(0..).collect();
        tags.sort_unstable();
        Node {
            name,
            kind,
            declared_align: align,
            members,
            extent,
            lengths: (0, usize::MAX),
            tags,
            hash,
        }
    }

    fn add_type(&mut self, ty: &Type, known: &mut BTreeMap<NodeKey, NodeId>) -> NodeId {
        let members: Vec<_> = ty
            .members
            .iter()
            .map(|member| (member.name, self.add_type(member.ty, known), member.options))
            .collect();
        let node =
            Node { lengths: ty.lengths, ..self.solve(full_name(ty), ty.kind, ty.align, &members) };
        let key = (
            node.name.clone(),
            node.hash,
            node.lengths,
            members.iter().map(|member| member.1).collect(),
        );
        *known.entry(key).or_insert_with(|| {
            self.nodes.push(node);
            NodeId(self.nodes.len() - 1)
        })
    }
}

/// What makes two nodes the same.
type NodeKey = (String, TypeHash, (usize, usize), Vec<NodeId>);

fn full_name(ty: &Type) -> String {
    let element = || full_name(ty.members[0].ty);
    let arguments =
        || ty.arguments.iter().map(|argument| full_name(argument)).collect::<Vec<_>>().join(", ");
    match ty.kind {
        Kind::FixedArray(len) => format!("[{}; {len}]", element()),
        Kind::Array => format!("[{}]", element()),
        Kind::Vector(len) | Kind::Matrix(len) => format!("{}<{}, {len}>", ty.name, element()),
        Kind::NonZero | Kind::Atomic | Kind::Append | Kind::Columns => {
            format!("{}<{}>", ty.name, element())
        }
        _ if ty.arguments.is_empty() => ty.name.into(),
        _ => format!("{}<{}>", ty.name, arguments()),
    }
}

/// Why a [`LayoutBuilder`] refused a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutError {
    place: String,
    cause: &'static str,
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot lay out `{}`: {}", self.place.escape_debug(), self.cause)
    }
}

impl core::error::Error for LayoutError {}
