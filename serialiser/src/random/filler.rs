//! A walk that makes up the counts and tags, and fills each piece.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::Random;
use super::numbers::Draws;
use crate::layout::{Field, Kind, Layout, Node, Scalar};
use crate::walk::{Asks, Batch, Content, Label, Question, Visitor, walk};
use crate::{Error, ErrorKind};

/// Past this many bytes, arrays whose length is free are left as short as they may be.
const SOFT_LIMIT: usize = 1 << 20;

pub(super) fn fill(
    settings: &Random,
    layout: &Layout,
    mut draws: impl Draws,
) -> Result<Vec<u8>, Error> {
    let lengths = lengths(settings, layout, &mut draws);
    let mut filler =
        Filler { layout, settings, lengths, draws, stream: Vec::new(), length_fields: Vec::new() };
    let len = walk(layout, isize::MAX as usize, &mut filler)?;
    filler.stream.resize(len, 0);
    Ok(filler.stream)
}

/// The lengths that were set, and one for every indexed array, since an index can come before its array.
fn lengths(settings: &Random, layout: &Layout, draws: &mut impl Draws) -> BTreeMap<String, usize> {
    let mut lengths = settings.lengths.clone();
    for index in layout.nodes().iter().filter(|node| node.kind == Kind::Index) {
        let (name, chosen) = (&index.members[0].name, 1 + draws.below(settings.max_len));
        let owners = layout.nodes().iter().filter(|node| node.kind.has_named_members());
        let fields = owners.flat_map(|node| &node.members).filter(|field| field.name == *name);
        let fitting = fields.map(|field| &layout[field.node]).map(|array| {
            array.kind.repeats().unwrap_or(chosen.clamp(array.lengths.0, array.lengths.1))
        });
        lengths.entry(name.clone()).or_insert(fitting.min().unwrap_or(1));
    }
    lengths
}

struct Filler<'a, D> {
    layout: &'a Layout,
    settings: &'a Random,
    lengths: BTreeMap<String, usize>,
    draws: D,
    stream: Vec<u8>,
    /// Where the `ArrayLength` fields are.
    length_fields: Vec<usize>,
}

impl<D: Draws> Visitor<'_> for Filler<'_, D> {
    fn choose(&mut self, question: &Question<'_>) -> Result<u64, Error> {
        let Question { asks, node, label, bytes } = question;
        self.reach(bytes.end);
        let count = match *asks {
            Asks::Tag => {
                let discriminant = variant(&mut self.draws, node).options.discriminant;
                put(&mut self.stream, bytes.start, bytes.len(), discriminant as u128);
                return Ok(question.answer_in(&self.stream));
            }
            Asks::Capacity { count } => count + self.draws.below(3),
            Asks::Count | Asks::Trailing { .. } => self.length(node, *label),
        };
        let word = u32::try_from(count)
            .map_err(|_| Error::new(ErrorKind::TooManyElements { count }, bytes.start))?;
        let stored = if bytes.is_empty() { &self.length_fields[..] } else { &[bytes.start] };
        stored.iter().for_each(|&offset| put(&mut self.stream, offset, 4, word.into()));
        Ok(word.into())
    }

    fn piece(&mut self, bytes: Range<usize>, content: Content<'_>) -> Result<(), Error> {
        self.reach(bytes.end);
        match content {
            Content::Record(_, node) => self.batch(&self.layout[node], Batch::one(bytes.start)),
            Content::Records { node, count, .. } => {
                self.array(&self.layout[node], bytes.start, count)
            }
            Content::Text => self.text(bytes),
            Content::Table => {}
            Content::End(end) => put(&mut self.stream, bytes.start, 4, end.into()),
        }
        Ok(())
    }
}

#[inline(always)]
fn put(stream: &mut [u8], offset: usize, size: usize, bits: u128) {
    stream[offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
}

#[inline(always)]
fn variant<'l>(draws: &mut impl Draws, node: &'l Node) -> &'l Field {
    &node.members[draws.below(node.members.len())]
}

impl<D: Draws> Filler<'_, D> {
    fn reach(&mut self, end: usize) {
        self.stream.resize(end.max(self.stream.len()), 0);
    }

    fn length(&mut self, array: &Node, label: Label<'_>) -> usize {
        let set = match label {
            Label::Root => self.lengths.get(""),
            Label::Member(_, name) => self.lengths.get(name),
            Label::Element(_) => None,
        };
        let most = if self.stream.len() < SOFT_LIMIT { self.settings.max_len } else { 0 };
        let (fewest, capacity) = array.lengths;
        set.copied()
            .unwrap_or_else(|| self.draws.below(most.saturating_add(1)).clamp(fewest, capacity))
    }

    fn text(&mut self, bytes: Range<usize>) {
        let mut room = &mut self.stream[bytes];
        while !room.is_empty() {
            let letter = Some(self.draws.letter()).filter(|letter| letter.len_utf8() <= room.len());
            let len = letter.unwrap_or('a').encode_utf8(room).len();
            room = &mut room[len..];
        }
    }

    fn array(&mut self, element: &Node, first: usize, count: usize) {
        Batch::of_array(element, first, count).for_each(|(_, batch)| self.batch(element, batch));
    }

    fn batch(&mut self, node: &Node, batch: Batch) {
        let (layout, size, floats) = (self.layout, node.extent.size, self.settings.floats);
        match node.extent.kind {
            _ if node.extent.is_void() => {}
            Kind::Scalar(Scalar::Bool) => self.numbers(batch, 1, |draws, _| draws.below(2) as u128),
            Kind::Scalar(Scalar::Char) => self.numbers(batch, 4, |draws, _| draws.letter().into()),
            // The commonest numbers get loops of their own.
            Kind::Scalar(Scalar::F32) => {
                self.numbers(batch, 4, move |draws, _| draws.float(Scalar::F32, floats))
            }
            Kind::Scalar(scalar @ (Scalar::F16 | Scalar::Bf16 | Scalar::F64)) => {
                self.numbers(batch, size, move |draws, _| draws.float(scalar, floats));
            }
            Kind::Scalar(_) | Kind::Atomic => self.numbers(batch, size, D::integer),
            Kind::NonZero => self.numbers(batch, size, |draws, size| draws.integer(size).max(1)),
            Kind::Index => {
                let len = self.lengths.get(&node.members[0].name).copied().unwrap_or(1);
                let len = (len as u64).min(1 << (8 * size)) as usize;
                self.numbers(batch, size, move |draws, _| draws.below(len) as u128);
            }
            Kind::ArrayLength => self.length_fields.push(batch.first),
            Kind::Enum(tag) if node.extent.size == tag.size() => {
                self.numbers(batch, size, |draws, _| {
                    variant(draws, node).options.discriminant as u128
                });
            }
            Kind::Enum(tag) => batch.offsets().for_each(|offset| {
                let variant = variant(&mut self.draws, node);
                put(&mut self.stream, offset, tag.size(), variant.options.discriminant as u128);
                self.batch(&layout[variant.node], Batch::one(offset + variant.placement.offset));
            }),
            kind => match batch.split(layout, node) {
                Some(parts) => parts.for_each(|(_, part, batch)| self.batch(part, batch)),
                None => batch.offsets().for_each(|first| {
                    self.array(layout.element(node), first, kind.repeats().unwrap_or(0));
                }),
            },
        }
    }

    /// `number` is given the size as a constant.
    #[inline(always)]
    fn numbers(&mut self, batch: Batch, size: usize, number: impl Fn(&mut D, usize) -> u128) {
        let (stream, draws) = (&mut self.stream[..], &mut self.draws);
        match size {
            1 => put_each::<1, D>(stream, batch, draws, number),
            2 => put_each::<2, D>(stream, batch, draws, number),
            4 => put_each::<4, D>(stream, batch, draws, number),
            8 => put_each::<8, D>(stream, batch, draws, number),
            _ => put_each::<16, D>(stream, batch, draws, number),
        }
    }
}

/// In a function of its own, the generator is known not to be in the stream, and stays in a register.
#[inline(never)]
fn put_each<const SIZE: usize, D>(
    stream: &mut [u8],
    batch: Batch,
    draws: &mut D,
    number: impl Fn(&mut D, usize) -> u128,
) {
    for offset in batch.offsets() {
        put(stream, offset, SIZE, number(draws, SIZE));
    }
}
