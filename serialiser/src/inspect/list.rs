//! Builds the tree of parts, from pieces that have passed the check. A part that is not listed costs no memory.

use alloc::vec::Vec;
use core::ops::Range;

use super::check::Check;
use super::{ByteUse, Inspection, Part, Value};
use crate::Error;
use crate::decode::Span;
use crate::layout::{Kind, Layout, NodeId, Scalar};
use crate::walk::{Asks, Content, Label, Question, Visitor, bits, walk};

pub(super) fn list<'a>(
    layout: &'a Layout,
    stream: &'a [u8],
    max_elements: usize,
) -> Result<Inspection<'a>, Error> {
    let mut lister = Lister {
        layout,
        stream,
        check: Check::new(layout, stream),
        max_elements,
        parts_left: max_elements.saturating_mul(64).saturating_add(1 << 16),
        current: part(Label::Root, layout.root_id(), 0),
        parents: Vec::new(),
        hidden_depth: 0,
        last_end: 0,
        used: Vec::new(),
    };
    walk(layout, stream.len(), &mut lister)?;
    Ok(Inspection { layout, root: lister.current.parts.remove(0), used: lister.used })
}

struct Lister<'a> {
    layout: &'a Layout,
    stream: &'a [u8],
    check: Check<'a>,
    max_elements: usize,
    /// Once this many more parts are listed, no further element is.
    parts_left: usize,
    /// The value that the walk is in. At first it is a stand-in, which adopts the whole value.
    current: Part<'a>,
    parents: Vec<Part<'a>>,
    /// How deep the walk is in a row that is not listed.
    hidden_depth: usize,
    /// Where the last row ended, or the first starts.
    last_end: usize,
    used: Vec<(Range<usize>, ByteUse)>,
}

fn part(label: Label<'_>, node: NodeId, offset: usize) -> Part<'_> {
    Part { label, node, offset, size: 0, value: Value::Parts, parts: Vec::new() }
}

impl<'a> Visitor<'a> for Lister<'a> {
    fn choose(&mut self, question: &Question<'a>) -> Result<u64, Error> {
        let choice = self.check.choose(question)?;
        if self.hidden_depth == 0 {
            self.mark(question.bytes.clone(), ByteUse::Framing);
            let capacity = choice as usize;
            self.current.value = match question.asks {
                Asks::Tag => {
                    question.node.variant_with(choice).map_or(Value::Parts, Value::Variant)
                }
                Asks::Capacity { count } => Value::Array { len: count, capacity },
                Asks::Count | Asks::Trailing { .. } => Value::Array { len: capacity, capacity },
            };
        }
        Ok(choice)
    }

    fn piece(&mut self, bytes: Range<usize>, content: Content<'a>) -> Result<(), Error> {
        self.check.piece(bytes.clone(), content)?;
        match content {
            _ if self.hidden_depth > 0 => {}
            Content::Record(label, node) => {
                if label == Label::Root || !self.layout[node].extent.is_void() {
                    let record = self.record(label, node, bytes.start);
                    self.current.parts.push(record);
                }
            }
            Content::Records { node, count, column: None } => {
                self.current.parts = self.elements(node, bytes.start, count, self.most_elements());
            }
            Content::Records { node, count, column: Some(label) } => {
                self.column(label, node, bytes.start, count);
            }
            Content::Text => {
                let span = Span { bytes: &self.stream[bytes.clone()], offset: bytes.start };
                self.current.value = Value::Text(span.text()?);
                self.mark(bytes, ByteUse::Data);
            }
            Content::Table => self.mark(bytes, ByteUse::Framing),
            Content::End(_) => {}
        }
        Ok(())
    }

    fn enter(&mut self, label: Label<'a>, node: NodeId, start: usize) {
        if self.hidden_depth == 0 && label == Label::Element(0) {
            self.last_end = start;
        }
        if self.hidden_depth > 0
            || matches!(label, Label::Element(index) if index >= self.most_elements())
        {
            self.hidden_depth += 1;
        } else {
            self.parts_left = self.parts_left.saturating_sub(1);
            self.parents.push(core::mem::replace(&mut self.current, part(label, node, start)));
        }
    }

    fn leave(&mut self, end: usize) {
        if self.hidden_depth > 0 {
            self.hidden_depth -= 1;
            if self.hidden_depth > 0 {
                return;
            }
            self.mark(self.last_end..end, ByteUse::Unlisted);
        } else if let Some(parent) = self.parents.pop() {
            let left = core::mem::replace(&mut self.current, parent);
            self.current.parts.push(Part { size: end - left.offset, ..left });
        }
        self.last_end = end;
    }
}

impl<'a> Lister<'a> {
    fn most_elements(&self) -> usize {
        if self.parts_left > 0 { self.max_elements } else { 0 }
    }

    fn mark(&mut self, bytes: Range<usize>, usage: ByteUse) {
        match self.used.last_mut() {
            _ if bytes.is_empty() => {}
            Some((last, same)) if *same == usage && last.end == bytes.start => last.end = bytes.end,
            _ => self.used.push((bytes, usage)),
        }
    }

    fn number(&mut self, offset: usize, size: usize, usage: ByteUse) -> u128 {
        self.mark(offset..offset + size, usage);
        bits(&self.stream[offset..][..size])
    }

    fn record(&mut self, label: Label<'a>, id: NodeId, offset: usize) -> Part<'a> {
        let (layout, node) = (self.layout, &self.layout[id]);
        let mut whole = Part { size: node.extent.size, ..part(label, id, offset) };
        if node.extent.is_void() {
            return whole;
        }
        self.parts_left = self.parts_left.saturating_sub(1);
        let member = |lister: &mut Self, index: usize| {
            let member = &node.members[index];
            lister.record(
                Label::Member(index, &member.name),
                member.node,
                offset + member.placement.offset,
            )
        };
        match node.extent.kind {
            Kind::Enum(tag) => {
                let tag = self.number(offset, tag.size(), ByteUse::Framing);
                let held = node.variant_with(tag as u64).expect("the tag was checked");
                (whole.value, whole.parts) = (Value::Variant(held), [member(self, held)].into());
            }
            Kind::Struct => {
                let has_data = |index: &usize| !layout[node.members[*index].node].extent.is_void();
                whole.parts.reserve_exact(node.members.len());
                whole.parts.extend(
                    (0..node.members.len()).filter(has_data).map(|index| member(self, index)),
                );
            }
            Kind::FixedArray(len) => {
                whole.parts =
                    self.elements(node.members[0].node, offset, len as usize, self.most_elements());
            }
            Kind::Vector(len) | Kind::Matrix(len) => {
                whole.parts = self.elements(node.members[0].node, offset, len as usize, usize::MAX);
            }
            Kind::ArrayLength => {
                whole.value =
                    Value::Scalar(Scalar::U32, self.number(offset, whole.size, ByteUse::Framing));
            }
            kind => {
                let stored = if kind.is_wrapper() { layout.element(node).kind } else { kind };
                if let Kind::Scalar(scalar) = stored {
                    whole.value =
                        Value::Scalar(scalar, self.number(offset, whole.size, ByteUse::Data));
                }
            }
        }
        whole
    }

    fn elements(&mut self, id: NodeId, first: usize, count: usize, most: usize) -> Vec<Part<'a>> {
        let (stride, listed) = (self.layout[id].extent.stride(), count.min(most));
        let element = |index| self.record(Label::Element(index), id, first + index * stride);
        let elements = (0..listed).map(element).collect();
        self.mark(first + listed * stride..first + count * stride, ByteUse::Unlisted);
        elements
    }

    /// Gives each listed row one more field. The first column that holds data makes the rows.
    fn column(&mut self, label: Label<'a>, id: NodeId, first: usize, count: usize) {
        if self.layout[id].extent.is_void() {
            return;
        }
        let row = self.layout[self.current.node].members[0].node;
        let most = if self.current.parts.is_empty() {
            self.most_elements()
        } else {
            self.current.parts.len()
        };
        for (index, field) in self.elements(id, first, count, most).into_iter().enumerate() {
            if index == self.current.parts.len() {
                self.current.parts.push(part(field.label, row, field.offset));
            }
            self.current.parts[index].size += field.size;
            self.current.parts[index].parts.push(Part { label, ..field });
        }
    }
}
