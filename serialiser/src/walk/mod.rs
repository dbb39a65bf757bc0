//! The one interpreter of a [`Layout`]: it works out where each piece of a stream lies.
//!
//! It touches no bytes. A [`Visitor`] answers for the counts and tags, from a stream, a list or a random
//! generator, and is shown each piece in turn.

mod batch;

use core::fmt;
use core::ops::Range;

pub(crate) use batch::Batch;

use crate::error::root_name;
use crate::layout::{Alignment, Kind, Layout, Node, NodeId};
use crate::{Error, ErrorKind};

/// How a part of a value is reached from its parent. It displays as a step of a path: `.name` or `[3]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label<'a> {
    /// It is the whole value.
    Root,
    /// A field or variant: its place among its parent's members, and its name.
    Member(usize, &'a str),
    /// An element, by index.
    Element(usize),
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Member(_, name) => write!(f, ".{name}"),
            Self::Element(index) => write!(f, "[{index}]"),
        }
    }
}

/// The little-endian number in up to 16 bytes, as [`Value::Scalar`](crate::inspect::Value::Scalar) holds it.
#[inline]
pub fn bits(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |bits, &byte| (bits << 8) | u128::from(byte))
}

/// A number that the layout leaves open, and that decides where later pieces lie.
pub(crate) struct Question<'l> {
    pub(crate) asks: Asks,
    /// The array or enum, and how its parent names it.
    pub(crate) node: &'l Node,
    pub(crate) label: Label<'l>,
    /// Where the answer is stored.
    pub(crate) bytes: Range<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Asks {
    Tag,
    Count,
    /// The capacity of an `Append` that holds `count` elements.
    Capacity {
        count: usize,
    },
    /// The count of a WGSL array. It is not stored, so `bytes` is empty, at the first element.
    Trailing {
        stride: usize,
    },
}

impl Question<'_> {
    /// What a stream says. A trailing array has as many elements as fit.
    #[inline]
    pub(crate) fn answer_in(&self, stream: &[u8]) -> u64 {
        match (self.asks, &stream[self.bytes.clone()]) {
            (Asks::Trailing { stride }, _) => ((stream.len() - self.bytes.start) / stride) as u64,
            (_, &[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]).into(),
            (_, stored) => bits(stored) as u64,
        }
    }
}

/// What a piece of a stream holds.
#[derive(Clone, Copy)]
pub(crate) enum Content<'l> {
    /// A fixed-size value.
    Record(Label<'l>, NodeId),
    /// `count` records, and any room for more. In `Columns` they are the field of each row that `column` names.
    Records {
        node: NodeId,
        count: usize,
        column: Option<Label<'l>>,
    },
    Text,
    /// The table of an array's ends. Each entry is shown again after its row.
    Table,
    /// One entry of that table, and what belongs in it.
    End(u32),
}

pub(crate) trait Visitor<'l> {
    fn choose(&mut self, question: &Question<'l>) -> Result<u64, Error>;

    #[inline]
    fn piece(&mut self, _bytes: Range<usize>, _content: Content<'l>) -> Result<(), Error> {
        Ok(())
    }

    /// A value whose pieces follow one another starts here.
    #[inline]
    fn enter(&mut self, _label: Label<'l>, _node: NodeId, _start: usize) {}

    /// The value last entered ends here.
    #[inline]
    fn leave(&mut self, _end: usize) {}
}

/// Goes through one value, and returns where it ends. No piece may end past `limit`, which bounds the work
/// that a false count can cause.
pub(crate) fn walk<'l>(
    layout: &'l Layout,
    limit: usize,
    visitor: &mut impl Visitor<'l>,
) -> Result<usize, Error> {
    let (origin, root) = (layout.rules().origin(layout.base_alignment()), layout.root());
    let mut walk = Walk { layout, origin, limit, offset: 0, visitor };
    walk.value(Label::Root, layout.root_id(), Alignment::ONE, root.extent.size)
        .map_err(|error| error.inside(root_name(&root.name)))?;
    Ok(walk.offset)
}

struct Walk<'l, 'v, V> {
    layout: &'l Layout,
    origin: usize,
    limit: usize,
    /// Never past `limit`.
    offset: usize,
    visitor: &'v mut V,
}

impl<'l, V: Visitor<'l>> Walk<'l, '_, V> {
    /// Skips to a multiple of `align`, and takes `len` bytes.
    #[inline]
    fn take(&mut self, align: Alignment, len: usize) -> Result<Range<usize>, Error> {
        let padding = align.padding(self.origin.wrapping_add(self.offset));
        self.advance(padding)?;
        self.advance(len)
    }

    #[inline]
    fn advance(&mut self, needed: usize) -> Result<Range<usize>, Error> {
        let (start, left) = (self.offset, self.limit - self.offset);
        if needed > left {
            return Err(Error::new(ErrorKind::Truncated { needed, left }, start));
        }
        self.offset += needed;
        Ok(start..self.offset)
    }

    /// Asks for the number in the next `size` bytes.
    #[inline]
    fn ask(
        &mut self,
        asks: Asks,
        label: Label<'l>,
        node: &'l Node,
        size: usize,
    ) -> Result<u64, Error> {
        let bytes = self.advance(size)?;
        self.visitor.choose(&Question { asks, node, label, bytes })
    }

    /// `size` is what a fixed-size value takes up.
    fn value(
        &mut self,
        label: Label<'l>,
        id: NodeId,
        align: Alignment,
        size: usize,
    ) -> Result<(), Error> {
        let node = &self.layout[id];
        if node.extent.is_fixed {
            let start = self.take(align.max(node.extent.align), size)?.start;
            return self.visitor.piece(start..start + node.extent.size, Content::Record(label, id));
        }
        let start_align = match node.extent.kind {
            Kind::Array if self.layout.rules().is_wgsl() => align.max(node.extent.align),
            kind if kind.is_counted() => Alignment::WORD,
            Kind::Enum(tag) => align.max(Alignment::of(tag.size())),
            _ => align,
        };
        let start = self.take(start_align, 0)?.start;
        self.visitor.enter(label, id, start);
        match node.extent.kind {
            kind if kind.is_counted() => self.array(label, node, align)?,
            Kind::Enum(tag) => self.variant(label, node, tag.size())?,
            _ => self.fields(node)?,
        }
        self.visitor.leave(self.offset);
        Ok(())
    }

    fn fields(&mut self, node: &'l Node) -> Result<(), Error> {
        node.members.iter().enumerate().try_for_each(|(index, field)| {
            let label = Label::Member(index, &field.name);
            self.value(label, field.node, field.placement.align, field.placement.size)
                .map_err(|error| error.inside(label))
        })
    }

    fn variant(&mut self, label: Label<'l>, node: &'l Node, tag_size: usize) -> Result<(), Error> {
        let (start, tag) = (self.offset, self.ask(Asks::Tag, label, node, tag_size)?);
        let index = node
            .variant_with(tag)
            .ok_or_else(|| Error::new(ErrorKind::InvalidTag { tag }, start))?;
        let variant = &node.members[index];
        let label = Label::Member(index, &variant.name);
        self.visitor.enter(label, variant.node, self.offset);
        self.fields(&self.layout[variant.node]).map_err(|error| error.inside(label))?;
        self.visitor.leave(self.offset);
        Ok(())
    }

    fn array(&mut self, label: Label<'l>, node: &'l Node, align: Alignment) -> Result<(), Error> {
        let (id, element) = (node.members[0].node, self.layout.element(node));
        let (first_align, stride) = (align.max(element.extent.align), element.extent.stride());
        let (asks, size) = if self.layout.rules().is_wgsl() {
            (Asks::Trailing { stride }, 0)
        } else {
            (Asks::Count, 4)
        };
        let count = self.ask(asks, label, node, size)? as usize;
        match node.kind {
            Kind::String => {
                let bytes = self.take(align, count)?;
                self.visitor.piece(bytes, Content::Text)
            }
            Kind::Columns => self.columns(element, align, count),
            _ if !element.extent.is_fixed => self.rows(id, first_align, count),
            kind => {
                let capacity = match kind {
                    Kind::Append => self.ask(Asks::Capacity { count }, label, node, 4)? as usize,
                    _ => count,
                };
                let bytes = self.take(first_align, capacity.saturating_mul(stride))?;
                self.visitor.piece(bytes, Content::Records { node: id, count, column: None })
            }
        }
    }

    fn columns(&mut self, row: &'l Node, align: Alignment, count: usize) -> Result<(), Error> {
        self.take(align, 0)?;
        row.members.iter().enumerate().try_for_each(|(index, field)| {
            let (extent, column) =
                (self.layout[field.node].extent, Some(Label::Member(index, &field.name)));
            let bytes = self.take(extent.column_align(), count.saturating_mul(extent.stride()))?;
            self.visitor.piece(bytes, Content::Records { node: field.node, count, column })
        })
    }

    fn rows(&mut self, id: NodeId, first_align: Alignment, count: usize) -> Result<(), Error> {
        let table = self.take(Alignment::WORD, count.saturating_mul(4))?;
        self.visitor.piece(table.clone(), Content::Table)?;
        let first = self.take(first_align, 0)?.start;
        for (index, entry) in table.step_by(4).enumerate() {
            let label = Label::Element(index);
            self.row(label, id, first, entry).map_err(|error| error.inside(label))?;
        }
        Ok(())
    }

    fn row(
        &mut self,
        label: Label<'l>,
        id: NodeId,
        first: usize,
        entry: usize,
    ) -> Result<(), Error> {
        self.take(self.layout[id].extent.align, 0)?;
        self.value(label, id, Alignment::ONE, 0)?;
        let end = u32::try_from(self.offset - first)
            .map_err(|_| Error::new(ErrorKind::TooManyBytes, first))?;
        self.visitor.piece(entry..entry + 4, Content::End(end))
    }
}
