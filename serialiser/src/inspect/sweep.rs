//! Checks many records a field at a time, so that the layout is interpreted once for them all.
//! It tells only how many are sound. The walk finds what is wrong with the next.

use super::walk::{bits, scalar_of, wanted_instead};
use crate::layout::{Kind, Layout, Node};

/// Few enough records to stay in the cache from one field to the next.
const BLOCK: usize = 256;

/// `len` values, each `stride` bytes after the last.
#[derive(Clone, Copy)]
struct Lane<'a> {
    bytes: &'a [u8],
    stride: usize,
    len: usize,
}

impl Lane<'_> {
    fn shifted(self, offset: usize) -> Self {
        Self { bytes: &self.bytes[offset..], ..self }
    }

    fn all(self, size: usize, holds: impl Fn(usize, u128) -> bool) -> bool {
        let at = |index: usize| &self.bytes[index * self.stride..];
        match size {
            1 => (0..self.len).all(|index| holds(index, at(index)[0].into())),
            _ => (0..self.len).all(|index| holds(index, bits(&at(index)[..size]))),
        }
    }
}

/// A number of leading records in `bytes` that are valid. It is `len` if they all are.
pub(super) fn sound_records(layout: &Layout, node: &Node, bytes: &[u8], len: usize) -> usize {
    if !node.extent.is_checked {
        return len;
    }
    let stride = node.extent.stride();
    let block = |first| Lane { bytes, stride, len: BLOCK.min(len - first) }.shifted(first * stride);
    (0..len).step_by(BLOCK).find(|&first| !is_sound(layout, node, block(first))).unwrap_or(len)
}

fn is_sound(layout: &Layout, node: &Node, lane: Lane<'_>) -> bool {
    if node.extent.is_void() || !node.extent.is_checked {
        return true;
    }
    match node.extent.kind {
        Kind::Struct => node.members.iter().all(|field| {
            is_sound(layout, &layout[field.node], lane.shifted(field.placement.offset))
        }),
        Kind::Enum(tag) => lane.all(tag.size(), |index, bits| {
            node.variant_with(bits as u64).is_some_and(|variant| {
                let variant = &node.members[variant];
                let offset = index * lane.stride + variant.placement.offset;
                let payload = &layout[variant.node];
                !payload.extent.is_checked
                    || is_sound(layout, payload, Lane { len: 1, ..lane.shifted(offset) })
            })
        }),
        kind => match kind.repeats() {
            Some(len) => (0..lane.len).all(|index| {
                let array = lane.shifted(index * lane.stride);
                sound_records(layout, layout.element(node), array.bytes, len) == len
            }),
            None => {
                let scalar = scalar_of(layout, node);
                lane.all(node.extent.size, |_, bits| {
                    wanted_instead(node.kind, scalar, bits).is_none()
                })
            }
        },
    }
}
