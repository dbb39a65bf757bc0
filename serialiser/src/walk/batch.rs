//! Records are checked or filled a field at a time, so that their layout is interpreted once for many.

use super::Label;
use crate::layout::{Layout, Node};

/// Few enough records to stay in the cache from one field to the next.
const MOST: usize = 256;

/// `len` values in a stream, each `stride` bytes after the last.
#[derive(Clone, Copy)]
pub(crate) struct Batch {
    pub(crate) first: usize,
    pub(crate) stride: usize,
    pub(crate) len: usize,
}

impl Batch {
    #[inline]
    pub(crate) fn one(offset: usize) -> Self {
        Self { first: offset, stride: 1, len: 1 }
    }

    /// The batches of an array, each with the index of its first element.
    #[inline]
    pub(crate) fn of_array(
        element: &Node,
        first: usize,
        count: usize,
    ) -> impl Iterator<Item = (usize, Self)> {
        let (stride, count) =
            (element.extent.stride(), if element.extent.is_void() { 0 } else { count });
        (0..count).step_by(MOST).map(move |index| {
            (index, Self { first: first + index * stride, stride, len: MOST.min(count - index) })
        })
    }

    #[inline]
    pub(crate) fn offsets(self) -> impl Iterator<Item = usize> {
        (0..self.len).map(move |index| self.first + index * self.stride)
    }

    /// A batch for each field of a struct or element of an array. `None` for arrays that are longer than
    /// this batch, and so make better batches one by one.
    #[inline]
    pub(crate) fn split<'l>(
        self,
        layout: &'l Layout,
        node: &'l Node,
    ) -> Option<impl Iterator<Item = (Label<'l>, &'l Node, Self)>> {
        let repeats = node.kind.repeats();
        let part = move |index: usize| {
            let member = &node.members[if repeats.is_some() { 0 } else { index }];
            let part = &layout[member.node];
            let (label, offset) = match repeats {
                Some(_) => (Label::Element(index), index * part.extent.stride()),
                None => (Label::Member(index, &member.name), member.placement.offset),
            };
            (label, part, Self { first: self.first + offset, ..self })
        };
        let parts = (0..repeats.unwrap_or(node.members.len())).map(part);
        repeats.is_none_or(|len| len <= self.len).then_some(parts)
    }
}
