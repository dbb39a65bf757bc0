use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use super::Outline;
use crate::layout::{Alignment, Kind, Layout, Node};

/// A run of a stream's bytes that stays together whatever the array counts are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Where it lies in the stream.
    pub bytes: Range<usize>,
    /// Its value, if it is a count or an offset that follows from the outline.
    pub word: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Part {
    /// A fixed-size value at this offset.
    Record(usize),
    /// The fields of a struct, or the variable-size elements of an array.
    Members(Vec<Part>),
    /// An enum that holds its member of this index.
    Variant(usize, Box<Part>),
    /// An array of records, whose bytes are the piece `piece`, or one from there on for each column.
    Records { choice: usize, count: usize, piece: usize },
}

/// Every offset in the stream of one value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    pub(super) root: Part,
    pieces: Vec<Piece>,
    len: usize,
}

impl Map {
    /// The length of the stream.
    pub fn stream_len(&self) -> usize {
        self.len
    }

    /// All of the stream but its padding, in order. Growing an array of records changes where the
    /// pieces lie, and not which there are.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    pub(super) fn of_choices(layout: &Layout, choices: &[u64]) -> Option<Self> {
        let mut choices = choices.iter().copied();
        Self::build(layout, usize::MAX, true, |_| choices.next())
    }

    pub(super) fn of_bytes(layout: &Layout, bytes: &[u8]) -> Option<Outline> {
        let mut choices = Vec::new();
        let map = Self::build(layout, bytes.len(), false, |question| {
            let choice = match question {
                Question::Stored(at) => {
                    bytes.get(at)?.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
                }
                Question::Trailing { start, stride } => {
                    (bytes.len().checked_sub(start)? / stride) as u64
                }
            };
            choices.push(choice);
            Some(choice)
        })?;
        (map.len == bytes.len()).then_some(Outline { choices })
    }

    fn build(
        layout: &Layout,
        limit: usize,
        keeps_rows: bool,
        answer: impl FnMut(Question) -> Option<u64>,
    ) -> Option<Self> {
        let base = if layout.rules().is_wgsl() { 0 } else { layout.base_alignment().get() };
        let mut walk = Walk {
            layout,
            base,
            limit,
            keeps_rows,
            offset: 0,
            choices: 0,
            pieces: Vec::new(),
            lengths: Vec::new(),
            answer,
        };
        let root = walk.value(layout.root(), Alignment::ONE)?;
        Some(Self { root, pieces: walk.pieces, len: walk.offset })
    }
}

/// What a walk cannot learn from the layout.
enum Question {
    /// The count or tag in these bytes.
    Stored(Range<usize>),
    /// The count of a WGSL array, which is stored nowhere.
    Trailing { start: usize, stride: usize },
}

struct Walk<'a, F> {
    layout: &'a Layout,
    base: usize,
    /// No piece may end past this, which bounds the work that a false count can cause.
    limit: usize,
    /// The map of short rows is larger than their bytes, and an outline does not need it.
    keeps_rows: bool,
    offset: usize,
    /// How many counts and tags have been asked for.
    choices: usize,
    pieces: Vec<Piece>,
    /// The pieces that are `ArrayLength` fields.
    lengths: Vec<usize>,
    answer: F,
}

impl<F: FnMut(Question) -> Option<u64>> Walk<'_, F> {
    fn align(&mut self, align: Alignment) -> Option<()> {
        self.offset =
            self.offset.checked_add(align.padding(self.base.wrapping_add(self.offset)))?;
        Some(())
    }

    /// Adds a piece, and returns its index.
    fn take(&mut self, align: Alignment, len: usize) -> Option<usize> {
        self.align(align)?;
        let start = self.offset;
        self.offset = start.checked_add(len).filter(|&end| end <= self.limit)?;
        self.pieces.push(Piece { bytes: start..self.offset, word: None });
        Some(self.pieces.len() - 1)
    }

    fn ask(&mut self, question: Question) -> Option<u64> {
        self.choices += 1;
        (self.answer)(question)
    }

    fn stored(&mut self, size: usize) -> Option<u64> {
        let piece = self.take(Alignment::new(size)?, size)?;
        self.ask(Question::Stored(self.pieces[piece].bytes.clone()))
    }

    fn count(&mut self) -> Option<usize> {
        let count = u32::try_from(self.stored(4)?).ok()?;
        self.pieces.last_mut()?.word = Some(count);
        Some(count as usize)
    }

    fn record(&mut self, align: Alignment, size: usize) -> Option<Part> {
        let piece = self.take(align, size)?;
        Some(Part::Record(self.pieces[piece].bytes.start))
    }

    fn value(&mut self, node: &Node, align: Alignment) -> Option<Part> {
        if node.extent.is_fixed {
            self.record(align.max(node.extent.align), node.extent.size)
        } else if node.kind.is_counted() {
            self.array(node, align)
        } else if let Some(tag) = node.extent.tag() {
            self.align(align)?;
            let bits = self.stored(tag.size())?;
            let index = node.variant_with(bits)?;
            let payload = self.fields(&self.layout[node.members[index].node])?;
            Some(Part::Variant(index, Box::new(payload)))
        } else {
            self.align(align)?;
            self.fields(node)
        }
    }

    fn fields(&mut self, node: &Node) -> Option<Part> {
        let layout = self.layout;
        let fields = node.members.iter().map(|field| {
            let member = &layout[field.node];
            if member.kind == Kind::ArrayLength && layout.rules().is_wgsl() {
                self.lengths.push(self.pieces.len());
                let part = self.record(field.placement.align, member.extent.size);
                self.offset += field.placement.size - member.extent.size;
                part
            } else if member.extent.is_fixed {
                self.record(field.placement.align, field.placement.size)
            } else {
                self.value(member, field.placement.align)
            }
        });
        fields.collect::<Option<_>>().map(Part::Members)
    }

    fn array(&mut self, node: &Node, align: Alignment) -> Option<Part> {
        let layout = self.layout;
        let element = layout.element(node);
        let (first_align, stride) = (align.max(element.extent.align), element.extent.stride());
        if node.kind == Kind::Append {
            // Shaders change this count, so it is data like any other.
            self.stored(4)?;
        }
        let choice = self.choices;
        let count = if layout.rules().is_wgsl() {
            self.align(first_align)?;
            let count = self.ask(Question::Trailing { start: self.offset, stride })?;
            let count = u32::try_from(count).ok()?;
            self.lengths.iter().for_each(|&piece| self.pieces[piece].word = Some(count));
            count as usize
        } else {
            self.count()?
        };
        if !element.extent.is_fixed {
            return self.rows(element, first_align, count);
        }
        let piece = self.pieces.len();
        if node.kind == Kind::Columns {
            self.align(align)?;
            for field in &element.members {
                let column = layout[field.node].extent;
                self.take(column.column_align(), count.checked_mul(column.stride())?)?;
            }
        } else {
            self.take(first_align, count.checked_mul(stride)?)?;
        }
        Some(Part::Records { choice, count, piece })
    }

    fn rows(&mut self, element: &Node, first_align: Alignment, count: usize) -> Option<Part> {
        let table = self.pieces.len();
        let most_pieces = if self.keeps_rows { usize::MAX } else { table };
        let mut rows = Vec::new();
        for _ in 0..count {
            self.take(Alignment::WORD, 4)?;
            self.pieces.truncate(most_pieces);
        }
        self.align(first_align)?;
        let first = self.offset;
        for entry in table..table + count {
            self.align(element.extent.align)?;
            let row = self.value(element, Alignment::ONE)?;
            let end = u32::try_from(self.offset - first).ok()?;
            if self.keeps_rows {
                self.pieces[entry].word = Some(end);
                rows.push(row);
            }
            self.pieces.truncate(most_pieces);
        }
        Some(Part::Members(rows))
    }
}
