use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use crate::layout::{Kind, Layout, NodeId};
use crate::walk::{Asks, Content, Label, Question, Visitor, walk};
use crate::{Error, ErrorKind};

/// A run of a stream's bytes that stays together whatever the array counts are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Where it lies in the stream.
    pub bytes: Range<usize>,
    /// Its value, if it is a count or an offset that follows from the outline.
    pub word: Option<u32>,
}

impl Piece {
    fn data(bytes: Range<usize>) -> Self {
        Self { bytes, word: None }
    }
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
        let open = [Open::new()].into();
        let mut mapper =
            Mapper { layout, choices, asked: 0, open, pieces: Vec::new(), lengths: Vec::new() };
        // A size that overflows is `usize::MAX`.
        let len = walk(layout, usize::MAX - 1, &mut mapper).ok()?;
        let Part::Members(mut outermost) = mapper.open.pop()?.part else { return None };
        Some(Self { root: outermost.pop()?, pieces: mapper.pieces, len })
    }
}

/// A value that the walk has entered.
struct Open {
    part: Part,
    /// The piece that takes the end of its next row.
    entry: usize,
}

impl Open {
    fn new() -> Self {
        Self { part: Part::Members(Vec::new()), entry: 0 }
    }

    fn adopt(&mut self, child: Part) {
        match &mut self.part {
            Part::Members(members) => members.push(child),
            Part::Variant(_, payload) => **payload = child,
            Part::Record(_) | Part::Records { .. } => {}
        }
    }
}

struct Mapper<'a> {
    layout: &'a Layout,
    choices: &'a [u64],
    asked: usize,
    /// The first stays, and adopts the whole value.
    open: Vec<Open>,
    pieces: Vec<Piece>,
    /// The pieces that are `ArrayLength` fields.
    lengths: Vec<usize>,
}

impl Mapper<'_> {
    fn innermost(&mut self) -> &mut Open {
        self.open.last_mut().expect("the first is never left")
    }
}

impl Visitor<'_> for Mapper<'_> {
    fn choose(&mut self, Question { asks, node, bytes, .. }: &Question<'_>) -> Result<u64, Error> {
        let misfit = || Error::new(ErrorKind::InvalidOffsets, bytes.start);
        let choice = *self.choices.get(self.asked).ok_or_else(misfit)?;
        self.asked += 1;
        let mut word = None;
        if let Asks::Tag = asks {
            let held = node.variant_with(choice).ok_or_else(misfit)?;
            self.innermost().part = Part::Variant(held, Box::new(Part::Members(Vec::new())));
        } else {
            word = Some(u32::try_from(choice).map_err(|_| misfit())?);
        }
        match asks {
            Asks::Trailing { .. } => {
                self.lengths.iter().for_each(|&at| self.pieces[at].word = word)
            }
            // Shaders change this count, so it is data like any other.
            Asks::Count if node.kind == Kind::Append => {
                self.pieces.push(Piece::data(bytes.clone()))
            }
            _ => self.pieces.push(Piece { bytes: bytes.clone(), word }),
        }
        Ok(choice)
    }

    fn piece(&mut self, bytes: Range<usize>, content: Content<'_>) -> Result<(), Error> {
        let piece = self.pieces.len();
        match content {
            Content::Record(_, node) => {
                if self.layout[node].kind == Kind::ArrayLength {
                    self.lengths.push(piece);
                }
                self.innermost().adopt(Part::Record(bytes.start));
                self.pieces.push(Piece::data(bytes));
            }
            Content::Records { .. } | Content::Text => {
                let (choice, count) = (self.asked - 1, self.choices[self.asked - 1] as usize);
                // Of several columns, the first names the piece.
                if let array @ Part::Members(_) = &mut self.innermost().part {
                    *array = Part::Records { choice, count, piece };
                }
                self.pieces.push(Piece::data(bytes));
            }
            Content::Table => {
                self.innermost().entry = piece;
                self.pieces.extend(bytes.step_by(4).map(|entry| Piece::data(entry..entry + 4)));
            }
            Content::End(end) => {
                let entry = self.innermost().entry;
                self.pieces[entry].word = Some(end);
                self.innermost().entry += 1;
            }
        }
        Ok(())
    }

    fn enter(&mut self, _: Label<'_>, _: NodeId, _: usize) {
        self.open.push(Open::new());
    }

    fn leave(&mut self, _: usize) {
        if let Some(left) = self.open.pop() {
            self.innermost().adopt(left.part);
        }
    }
}
