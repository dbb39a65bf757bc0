//! Finds the first thing in a stream that is no value of its layout.

use core::ops::Range;

use crate::decode::Span;
use crate::layout::{Kind, Layout, Node, Scalar};
use crate::walk::{Asks, Batch, Content, Label, Question, Visitor, bits};
use crate::{Error, ErrorKind};

pub(super) struct Check<'a> {
    layout: &'a Layout,
    stream: &'a [u8],
    /// What an `ArrayLength` field said.
    declared_count: Option<u64>,
}

/// An error comes with the index of its record.
type Verdict = Result<(), (usize, Error)>;

impl Visitor<'_> for Check<'_> {
    #[inline]
    fn choose(&mut self, question: &Question<'_>) -> Result<u64, Error> {
        let stored = question.answer_in(self.stream);
        match question.asks {
            Asks::Trailing { .. } => Ok(self.declared_count.unwrap_or(stored)),
            Asks::Capacity { count } if count as u64 > stored => {
                let kind = ErrorKind::OverCapacity { count, capacity: stored as usize };
                Err(Error::new(kind, question.bytes.start - 4))
            }
            _ => Ok(stored),
        }
    }

    #[inline(always)]
    fn piece(&mut self, range: Range<usize>, content: Content<'_>) -> Result<(), Error> {
        let (offset, bytes) = (range.start, &self.stream[range]);
        match content {
            Content::Record(_, node) if self.layout[node].kind == Kind::ArrayLength => {
                self.declared_count = Some(bits(bytes) as u64);
                Ok(())
            }
            Content::Record(_, node) => {
                self.batch(&self.layout[node], Batch::one(offset)).map_err(|(_, error)| error)
            }
            Content::Records { node, count, column } => {
                self.array(&self.layout[node], offset, count).map_err(|(index, error)| {
                    error.inside(column.unwrap_or(Label::Root)).inside(Label::Element(index))
                })
            }
            Content::Text => Span { bytes, offset }.text().map(drop),
            Content::End(end) if *bytes != end.to_le_bytes() => {
                Err(Error::new(ErrorKind::InvalidOffsets, offset))
            }
            Content::Table | Content::End(_) => Ok(()),
        }
    }
}

impl<'a> Check<'a> {
    pub(super) fn new(layout: &'a Layout, stream: &'a [u8]) -> Self {
        Self { layout, stream, declared_count: None }
    }

    #[inline]
    fn array(&self, element: &Node, first: usize, count: usize) -> Verdict {
        if !element.extent.is_checked {
            return Ok(());
        }
        Batch::of_array(element, first, count).try_for_each(|(start, batch)| {
            self.batch(element, batch).map_err(|(index, error)| (start + index, error))
        })
    }

    fn batch(&self, node: &Node, batch: Batch) -> Verdict {
        if node.extent.is_void() || !node.extent.is_checked {
            return Ok(());
        }
        let size = node.extent.size;
        let invalid =
            |expected| move |bits| ErrorKind::InvalidValue { bits: bits as u32, expected };
        match node.extent.kind {
            Kind::Scalar(Scalar::Bool) => {
                self.numbers(batch, size, |bits| bits <= 1, invalid("a bool"))
            }
            Kind::Scalar(_) => self.numbers(
                batch,
                size,
                |bits| char::from_u32(bits as u32).is_some(),
                invalid("a char"),
            ),
            Kind::NonZero => self.numbers(batch, size, |bits| bits != 0, invalid("a NonZero")),
            Kind::Enum(tag) => self.enums(node, tag.size(), batch),
            _ => self.parts(node, batch),
        }
    }

    fn parts(&self, node: &Node, batch: Batch) -> Verdict {
        let Some(parts) = batch.split(self.layout, node) else {
            let (element, len) = (self.layout.element(node), node.kind.repeats().unwrap_or(0));
            return batch.offsets().enumerate().try_for_each(|(index, first)| {
                self.array(element, first, len)
                    .map_err(|(at, error)| (index, error.inside(Label::Element(at))))
            });
        };
        // After a fault, a later part matters only in the records before it.
        let (mut verdict, mut len) = (Ok(()), batch.len);
        for (label, part, batch) in parts.filter(|(_, part, _)| part.extent.is_checked) {
            if let Err((index, error)) = self.batch(part, Batch { len, ..batch }) {
                (verdict, len) = (Err((index, error.inside(label))), index);
            }
        }
        verdict
    }

    fn enums(&self, node: &Node, tag_size: usize, batch: Batch) -> Verdict {
        let invalid = |tag| ErrorKind::InvalidTag { tag: tag as u64 };
        // A look at every variant pays only for a batch that is larger.
        if node.members.len() <= batch.len
            && node.members.iter().all(|variant| !self.layout[variant.node].extent.is_checked)
            && let Some((low, high)) = node.tag_range().map(|tags| tags.into_inner())
        {
            return self.numbers(
                batch,
                tag_size,
                move |tag| (tag as u64).wrapping_sub(low) <= high - low,
                invalid,
            );
        }
        batch.offsets().enumerate().try_for_each(|(index, offset)| {
            let tag = bits(&self.stream[offset..][..tag_size]);
            let held = node
                .variant_with(tag as u64)
                .ok_or_else(|| (index, Error::new(invalid(tag), offset)))?;
            let variant = &node.members[held];
            self.batch(&self.layout[variant.node], Batch::one(offset + variant.placement.offset))
                .map_err(|(_, error)| (index, error.inside(Label::Member(held, &variant.name))))
        })
    }

    #[inline(always)]
    fn numbers(
        &self,
        batch: Batch,
        size: usize,
        is_valid: impl Fn(u128) -> bool + Copy,
        cause: impl Fn(u128) -> ErrorKind,
    ) -> Verdict {
        let are_valid = match size {
            1 => all::<1>(self.stream, batch, is_valid),
            4 => all::<4>(self.stream, batch, is_valid),
            _ => false,
        };
        if are_valid {
            return Ok(());
        }
        batch.offsets().enumerate().try_for_each(|(index, offset)| {
            let bits = bits(&self.stream[offset..][..size]);
            if is_valid(bits) { Ok(()) } else { Err((index, Error::new(cause(bits), offset))) }
        })
    }
}

/// The usual sizes get a loop whose only branch is its end.
#[inline]
fn all<const SIZE: usize>(stream: &[u8], batch: Batch, is_valid: impl Fn(u128) -> bool) -> bool {
    let Some(last) = batch.len.checked_sub(1).map(|last| last * batch.stride) else { return true };
    let (before, last) = stream[batch.first..].split_at(last);
    let mut are_valid = is_valid(bits(&last[..SIZE]));
    for record in before.chunks_exact(batch.stride.max(SIZE)) {
        are_valid &= is_valid(bits(&record[..SIZE]));
    }
    are_valid
}
