//! How large a type is once loads and stores have unrolled it.

use crate::layout::{Extent, Kind, Node};

/// A value of more scalars than this is reached a part at a time. Whole, it would not stay in registers,
/// and its accessors would be slow to compile.
const MAX_SCALARS: usize = 1024;

#[derive(Clone, Copy, Default)]
pub(super) struct Bulk {
    scalars: usize,
    /// Fields, variants and elements, at all depths.
    members: usize,
    /// The longest run of names on a way down.
    names: usize,
    /// The most enums on a way down. A store repeats the way to each of their tags.
    enums: usize,
}

impl Bulk {
    /// `known` has each earlier node's.
    pub(super) fn of(node: &Node, known: &[Self]) -> Self {
        let is_enum = matches!(node.kind, Kind::Enum(_));
        let scalars = usize::from(is_enum || matches!(node.kind, Kind::Scalar(_)));
        let sum = node.members.iter().fold(Self { scalars, ..Self::default() }, |sum, member| {
            let below = known[member.node.0];
            Self {
                scalars: sum.scalars.saturating_add(below.scalars),
                members: sum.members.saturating_add(below.members).saturating_add(1),
                names: sum.names.max(member.name.len() + below.names),
                enums: sum.enums.max(below.enums),
            }
        });
        let repeats = node.kind.repeats().unwrap_or(1);
        Self {
            scalars: sum.scalars.saturating_mul(repeats),
            members: sum.members.saturating_mul(repeats),
            names: sum.names + node.name.len() + 4,
            enums: sum.enums + usize::from(is_enum),
        }
    }

    /// Whether a value is loaded and stored whole.
    pub(super) fn is_whole(self, extent: Extent) -> bool {
        // Stores write padding and list variants, so those count as well as scalars.
        extent.is_fixed
            && !extent.is_void()
            && self.scalars <= MAX_SCALARS
            && extent.size.max(self.members) <= 16 * MAX_SCALARS
    }

    /// About the most text that one load or store takes to make, for a field with a label this long.
    pub(super) fn text_bound(self, label: usize) -> usize {
        self.members.saturating_mul(label + self.names).saturating_mul(self.enums + 1)
    }
}
