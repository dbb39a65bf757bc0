//! What a layout from outside may ask of those who walk it. Types share members, so a few bytes of
//! description could otherwise stand for a tree of any size.

use super::{Alignment, Kind, LayoutBuilder, Node};

impl LayoutBuilder {
    /// The deepest nesting accepted, which bounds every recursion over a layout.
    pub const MAX_DEPTH: usize = 64;
    /// The most members accepted at all depths of one type, an array's element counted once.
    pub const MAX_MEMBERS: usize = 1 << 16;
    /// The most fields without data, and columns, in the types that enclose any one number. These can take
    /// no bytes, so with the depth this bounds the steps that reading takes for each byte.
    pub const MAX_EMPTY: usize = 256;
    /// The longest name accepted, in bytes.
    pub const MAX_NAME: usize = 255;
}

pub(super) fn check(name: &str, align: Alignment) -> Result<(), &'static str> {
    if name.len() > LayoutBuilder::MAX_NAME {
        Err("its name is longer than 255 bytes")
    } else if align > Alignment::MAX_STORED {
        Err("its alignment is more than 65,536")
    } else {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Complexity {
    depth: usize,
    members: usize,
    /// The most empty fields and columns on a way down from here.
    empty: usize,
    has_data: bool,
}

impl Complexity {
    /// `nodes` are the earlier types, and `known` their complexities.
    pub(super) fn of(node: &Node, nodes: &[Node], known: &[Self]) -> Result<Self, &'static str> {
        let is_struct = matches!(node.kind, Kind::Struct | Kind::Fields);
        let has_data = !is_struct && !node.extent.is_void();
        let (mut whole, mut beside) = (Self { depth: 1, members: 0, empty: 0, has_data }, 0usize);
        for member in &node.members {
            let below = known[member.node.0];
            whole.depth = whole.depth.max(below.depth + 1);
            whole.members = whole.members.saturating_add(below.members + 1);
            if is_struct && !below.has_data {
                beside = beside.saturating_add(below.empty + 1);
            } else {
                whole.empty = whole.empty.max(below.empty);
                whole.has_data |= is_struct;
            }
            if node.kind == Kind::Columns {
                beside = nodes[member.node.0].members.len();
            }
        }
        whole.empty = whole.empty.saturating_add(beside);
        if whole.depth > LayoutBuilder::MAX_DEPTH {
            Err("types nest more than 64 deep")
        } else if whole.members > LayoutBuilder::MAX_MEMBERS {
            Err("it has more than 65,536 members in all")
        } else if whole.empty > LayoutBuilder::MAX_EMPTY {
            Err("it has more than 256 columns and fields without data")
        } else {
            Ok(whole)
        }
    }
}
