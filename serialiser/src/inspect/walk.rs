//! The walk behind validation and inspection. A part that is not listed costs no memory.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use super::sweep::sound_records;
use super::{ByteUse, Label, Part, Value};
use crate::decode::{Cursor, Span};
use crate::error::root_name;
use crate::layout::{Alignment, Kind, Layout, Node, NodeId, Scalar};
use crate::{Error, ErrorKind};

pub(super) struct Walk<'a> {
    layout: &'a Layout,
    max_elements: usize,
    /// Once this many more parts are listed, no further array is.
    parts_left: usize,
    pub(super) used: Vec<(Range<usize>, ByteUse)>,
    /// What an `ArrayLength` field said.
    declared_count: Option<usize>,
}

type Walked<'a> = Result<Part<'a>, Error>;

fn part<'a>(node: NodeId, offset: usize, size: usize, value: Value<'a>) -> Part<'a> {
    Part { label: Label::Root, node, offset, size, value, parts: Vec::new() }
}

/// Gives `child` its label, in the tree if `is_listed` and otherwise only in an error.
fn adopt<'a>(
    parent: &mut Part<'a>,
    label: Label<'a>,
    child: Walked<'a>,
    is_listed: bool,
) -> Result<(), Error> {
    let child = child.map_err(|error| {
        let path = format!("{label}{}", error.path());
        error.at_path(path)
    })?;
    if is_listed {
        parent.parts.push(Part { label, ..child });
    }
    Ok(())
}

fn inside(span: Span<'_>, offset: usize, size: usize) -> Span<'_> {
    Span { bytes: &span.bytes[offset..][..size], offset: span.offset + offset }
}

#[inline]
pub(super) fn bits(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |bits, &byte| (bits << 8) | u128::from(byte))
}

/// What a number, or a wrapper of one, is stored as.
pub(super) fn scalar_of(layout: &Layout, node: &Node) -> Scalar {
    let stored = if node.kind.is_wrapper() { layout.element(node) } else { node };
    if let Kind::Scalar(scalar) = stored.kind { scalar } else { Scalar::U32 }
}

/// What the bits should have been, if they are no value.
#[inline]
pub(super) fn wanted_instead(kind: Kind, scalar: Scalar, bits: u128) -> Option<&'static str> {
    match scalar {
        Scalar::Bool if bits > 1 => Some("a bool"),
        Scalar::Char if char::from_u32(bits as u32).is_none() => Some("a char"),
        _ => (matches!(kind, Kind::NonZero) && bits == 0).then_some("a NonZero"),
    }
}

impl<'a> Walk<'a> {
    pub(super) fn new(layout: &'a Layout, max_elements: usize) -> Self {
        let parts_left = max_elements.saturating_mul(64).saturating_add(1 << 16);
        Self { layout, max_elements, parts_left, used: Vec::new(), declared_count: None }
    }

    pub(super) fn root(&mut self, bytes: &'a [u8], is_listed: bool) -> Walked<'a> {
        let (layout, root) = (self.layout, self.layout.root());
        let base = if layout.rules().is_wgsl() { 0 } else { layout.base_alignment().get() };
        let value = self.value(
            &mut Cursor::new(bytes, base),
            layout.root_id(),
            Alignment::ONE,
            root.extent.size,
            is_listed,
        );
        value.map_err(|error| {
            let path = root_name(&root.name) + error.path();
            error.at_path(path)
        })
    }

    fn mark(&mut self, offset: usize, size: usize, usage: ByteUse, is_listed: bool) {
        if is_listed {
            self.used.push((offset..offset + size, usage));
        }
    }

    fn count_part(&mut self, is_listed: bool) {
        self.parts_left = self.parts_left.saturating_sub(is_listed.into());
    }

    /// The next value of a stream. `size` is what a fixed-size one takes up.
    fn value(
        &mut self,
        cursor: &mut Cursor<'a>,
        id: NodeId,
        align: Alignment,
        size: usize,
        is_listed: bool,
    ) -> Walked<'a> {
        let node = &self.layout[id];
        if node.extent.is_fixed {
            let span = cursor.take(align.max(node.extent.align), size)?;
            if node.kind == Kind::ArrayLength && node.extent.size > 0 {
                self.declared_count = Some(bits(inside(span, 0, 4).bytes) as usize);
            }
            return self.record(inside(span, 0, node.extent.size), id, is_listed);
        }
        self.count_part(is_listed);
        let mut whole = if node.kind.is_counted() {
            self.array(cursor, id, align, is_listed)?
        } else if let Some(tag) = node.extent.tag() {
            let span = cursor.take(align.max(Alignment::of(tag.size())), tag.size())?;
            let (mut whole, index) = self.tag(span, id, is_listed)?;
            let variant = &node.members[index];
            let payload = self.in_turn(cursor, variant.node, is_listed);
            adopt(&mut whole, Label::Member(index, &variant.name), payload, is_listed)?;
            whole
        } else {
            cursor.take(align, 0)?;
            self.in_turn(cursor, id, is_listed)?
        };
        whole.size = cursor.offset - whole.offset;
        Ok(whole)
    }

    fn in_turn(&mut self, cursor: &mut Cursor<'a>, id: NodeId, is_listed: bool) -> Walked<'a> {
        let mut whole = part(id, cursor.offset, 0, Value::Parts);
        for (index, field) in self.layout[id].members.iter().enumerate() {
            let value = self.value(
                cursor,
                field.node,
                field.placement.align,
                field.placement.size,
                is_listed,
            );
            adopt(
                &mut whole,
                Label::Member(index, &field.name),
                value,
                is_listed && !self.layout[field.node].extent.is_void(),
            )?;
        }
        whole.size = cursor.offset - whole.offset;
        Ok(whole)
    }

    fn tag(
        &mut self,
        span: Span<'a>,
        id: NodeId,
        is_listed: bool,
    ) -> Result<(Part<'a>, usize), Error> {
        let tag = bits(span.bytes) as u64;
        let index = self.layout[id]
            .variant_with(tag)
            .ok_or_else(|| Error::new(ErrorKind::InvalidTag { tag }, span.offset))?;
        self.mark(span.offset, span.bytes.len(), ByteUse::Framing, is_listed);
        Ok((part(id, span.offset, span.bytes.len(), Value::Variant(index)), index))
    }

    /// `span` is exactly the value's size.
    fn record(&mut self, span: Span<'a>, id: NodeId, is_listed: bool) -> Walked<'a> {
        let layout = self.layout;
        let node = &layout[id];
        let mut whole = part(id, span.offset, span.bytes.len(), Value::Parts);
        if node.extent.is_void() || !(is_listed || node.extent.is_checked) {
            return Ok(whole);
        }
        self.count_part(is_listed);
        match node.extent.kind {
            Kind::Enum(tag) => {
                let (tagged, index) = self.tag(inside(span, 0, tag.size()), id, is_listed)?;
                let variant = &node.members[index];
                let payload = self.record(
                    inside(span, variant.placement.offset, variant.placement.size),
                    variant.node,
                    is_listed,
                );
                whole.value = tagged.value;
                adopt(&mut whole, Label::Member(index, &variant.name), payload, is_listed)?;
            }
            Kind::Struct => {
                for (index, field) in node
                    .members
                    .iter()
                    .enumerate()
                    .filter(|(_, field)| !layout[field.node].extent.is_void())
                {
                    let value = self.record(
                        inside(span, field.placement.offset, layout[field.node].extent.size),
                        field.node,
                        is_listed,
                    );
                    adopt(&mut whole, Label::Member(index, &field.name), value, is_listed)?;
                }
            }
            Kind::FixedArray(len) => self.records(
                &mut whole,
                span,
                node.members[0].node,
                len as usize,
                self.listed(is_listed),
            )?,
            Kind::Vector(len) | Kind::Matrix(len) => {
                self.records(
                    &mut whole,
                    span,
                    node.members[0].node,
                    len as usize,
                    is_listed.then_some(4),
                )?;
            }
            _ => whole.value = self.scalar(span, id, is_listed)?,
        }
        Ok(whole)
    }

    fn scalar(&mut self, span: Span<'a>, id: NodeId, is_listed: bool) -> Result<Value<'a>, Error> {
        let node = &self.layout[id];
        let (scalar, bits) = (scalar_of(self.layout, node), bits(span.bytes));
        if let Some(expected) = wanted_instead(node.kind, scalar, bits) {
            let kind = ErrorKind::InvalidValue { bits: bits as u32, expected };
            return Err(Error::new(kind, span.offset));
        }
        let usage = if node.kind == Kind::ArrayLength { ByteUse::Framing } else { ByteUse::Data };
        self.mark(span.offset, span.bytes.len(), usage, is_listed);
        Ok(Value::Scalar(scalar, bits))
    }

    /// How many of an array's elements to list, if the array itself is listed.
    fn listed(&self, is_listed: bool) -> Option<usize> {
        is_listed.then_some(if self.parts_left > 0 { self.max_elements } else { 0 })
    }

    /// The records that are listed, and those from where one may be invalid.
    fn to_visit(
        &self,
        span: Span<'a>,
        id: NodeId,
        len: usize,
        listed: usize,
    ) -> impl Iterator<Item = usize> + use<> {
        let node = &self.layout[id];
        let sound =
            if listed < len { sound_records(self.layout, node, span.bytes, len) } else { len };
        (0..listed).chain(sound.max(listed)..len)
    }

    fn records(
        &mut self,
        whole: &mut Part<'a>,
        span: Span<'a>,
        id: NodeId,
        len: usize,
        most: Option<usize>,
    ) -> Result<(), Error> {
        let element = self.layout[id].extent;
        let listed = len.min(most.unwrap_or(0));
        for index in self.to_visit(span, id, len, listed) {
            let value = self.record(
                inside(span, index * element.stride(), element.size),
                id,
                index < listed,
            );
            adopt(whole, Label::Element(index), value, index < listed)?;
        }
        self.mark(
            span.offset + listed * element.stride(),
            (len - listed) * element.stride(),
            ByteUse::Unlisted,
            most.is_some(),
        );
        Ok(())
    }

    fn array(
        &mut self,
        cursor: &mut Cursor<'a>,
        id: NodeId,
        align: Alignment,
        is_listed: bool,
    ) -> Walked<'a> {
        let node = &self.layout[id];
        let (element_id, element) = (node.members[0].node, self.layout.element(node).extent);
        let first_align = align.max(element.align);
        let is_wgsl = self.layout.rules().is_wgsl();
        let offset = cursor.take(if is_wgsl { first_align } else { Alignment::WORD }, 0)?.offset;
        let (len, capacity) = match node.kind {
            Kind::Append => cursor.count_and_capacity()?,
            _ if is_wgsl => {
                [self.declared_count.unwrap_or(cursor.rest.len() / element.stride()); 2].into()
            }
            _ => [cursor.count()?; 2].into(),
        };
        self.mark(offset, cursor.offset - offset, ByteUse::Framing, is_listed);
        let mut whole = part(id, offset, 0, Value::Array { len, capacity });
        match node.kind {
            Kind::String => {
                let span = cursor.take(align, len)?;
                whole.value = Value::Text(span.text()?);
                self.mark(span.offset, len, ByteUse::Data, is_listed);
            }
            Kind::Columns => {
                cursor.take(align, 0)?;
                self.columns(&mut whole, cursor, element_id, len, is_listed)?;
            }
            _ if element.is_fixed => {
                let span = cursor.elements(first_align, capacity, element.stride())?;
                self.records(&mut whole, span, element_id, len, self.listed(is_listed))?;
            }
            _ => {
                let rows = cursor.rows(first_align, len)?;
                self.mark(rows.ends.offset, rows.ends.bytes.len(), ByteUse::Framing, is_listed);
                for index in 0..len {
                    let is_listed = self.listed(is_listed).is_some_and(|most| index < most);
                    let row = rows.read(index, element.align, |row| {
                        self.value(row, element_id, Alignment::ONE, 0, is_listed)
                    });
                    adopt(&mut whole, Label::Element(index), row, is_listed)?;
                }
                let end = whole.parts.last().map_or(rows.data.offset, |row| row.offset + row.size);
                self.mark(end, cursor.offset - end, ByteUse::Unlisted, is_listed);
            }
        }
        Ok(whole)
    }

    fn columns(
        &mut self,
        whole: &mut Part<'a>,
        cursor: &mut Cursor<'a>,
        row: NodeId,
        len: usize,
        is_listed: bool,
    ) -> Result<(), Error> {
        let listed = len.min(self.listed(is_listed).unwrap_or(0));
        for (member, field) in self.layout[row].members.iter().enumerate() {
            let extent = self.layout[field.node].extent;
            let column = cursor.elements(extent.column_align(), len, extent.stride())?;
            let rows = if extent.is_void() { 0 } else { len };
            for index in self.to_visit(column, field.node, rows, listed.min(rows)) {
                let span = inside(column, index * extent.stride(), extent.size);
                let value = self.record(span, field.node, index < listed);
                let mut unlisted = Part {
                    label: Label::Element(index),
                    ..part(row, span.offset, 0, Value::Parts)
                };
                if index < listed && index == whole.parts.len() {
                    whole.parts.push(unlisted.clone());
                }
                let row = whole.parts.get_mut(index).unwrap_or(&mut unlisted);
                row.size += extent.size;
                let adopted = adopt(row, Label::Member(member, &field.name), value, index < listed);
                adopted.or_else(|error| adopt(whole, Label::Element(index), Err(error), false))?;
            }
            self.mark(
                column.offset + listed * extent.stride(),
                (len - listed) * extent.stride(),
                ByteUse::Unlisted,
                is_listed,
            );
        }
        Ok(())
    }
}
