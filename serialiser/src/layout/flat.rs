//! A solved layout as plain data.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::fingerprint::TypeHash;
use super::{Alignment, Extent, Fingerprint, Kind, LayoutBuilder, MemberOptions, Placement};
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
    pub(super) tags: Vec<(u64, usize)>,
    pub(super) hash: TypeHash,
}

impl Node {
    /// The place among an enum's members of the variant with this stored tag.
    pub fn variant_with(&self, tag: u64) -> Option<usize> {
        let place = match self.tags.get(tag as usize) {
            Some((counted, _)) if *counted == tag => tag as usize,
            _ => self.tags.binary_search_by_key(&tag, |(tag, _)| *tag).ok()?,
        };
        Some(self.tags[place].1)
    }

    /// An enum's stored tags, if they leave no gap.
    pub(crate) fn tag_range(&self) -> Option<RangeInclusive<u64>> {
        let (low, high) = (self.tags.first()?.0, self.tags.last()?.0);
        (high - low < self.tags.len() as u64).then_some(low..=high)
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
        LayoutBuilder::layout_of(T::TYPE, R::SET)
    }

    pub(super) fn new(rules: RuleSet, nodes: Vec<Node>, root: NodeId) -> Self {
        Self { rules, base_alignment: Alignment::VECTOR, nodes, root }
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
        self.rules.origin(self.base_alignment) % self.root().extent.align.get()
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
