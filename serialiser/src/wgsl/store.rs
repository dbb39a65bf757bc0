//! The statements that store one value: its tags are checked, its scalars gathered into words, and each
//! word written once, padding as zero.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::accessors::Context;
use super::address::Address;
use super::load::construct;
use super::scalars::{self, COMPONENTS};
use super::{Words, member_names, push_line};
use crate::layout::{Kind, NodeId, Scalar};

/// Up to a word of bits, with zeros above them, and their offset in the value.
type Piece = (usize, String);

pub(super) struct Storer<'a, 'c> {
    context: &'a mut Context<'c>,
    /// The statement that leaves the function when a tag is bad.
    give_up: &'a str,
    /// These come before any store, so that a bad tag drops the whole write.
    pub(super) checks: String,
    pub(super) stores: String,
}

impl<'a, 'c> Storer<'a, 'c> {
    pub(super) fn new(context: &'a mut Context<'c>, give_up: &'a str) -> Self {
        Self { context, give_up, checks: String::new(), stores: String::new() }
    }

    pub(super) fn value(&mut self, address: &Address, id: NodeId, value: &str, label: &str) {
        let mut pieces = Vec::new();
        self.gather(0, id, value, label, 1, &mut pieces);
        self.write(address, self.context.layout[id].extent.size, pieces);
    }

    /// Stores only an enum's tag.
    pub(super) fn tag(&mut self, address: &Address, id: NodeId, tag: &str, label: &str) {
        push_line!(
            self.checks,
            "    switch {tag} {{\n        case {}: {{}}",
            self.context.types.of(id).variants.join(", ")
        );
        self.refuse_other_tags(tag, label, 1);
        let mut pieces = Vec::new();
        let size = self.tag_pieces(0, id, tag, &mut pieces);
        self.write(address, size, pieces);
    }

    fn refuse_other_tags(&mut self, tag: &str, label: &str, depth: usize) {
        let (raise, indent) = (self.context.raise_bad_tag(label, tag), "    ".repeat(depth));
        push_line!(self.checks, "{indent}    default: {{ {raise} {} }}\n{indent}}}", self.give_up);
    }

    fn tag_pieces(&self, offset: usize, id: NodeId, tag: &str, pieces: &mut Vec<Piece>) -> usize {
        let scalar = self.context.layout[id].extent.tag().unwrap_or(Scalar::U32);
        let stored = self
            .context
            .types
            .of(id)
            .wide_tag
            .as_ref()
            .map_or(tag.into(), |(_, to_words)| format!("{to_words}({tag})"));
        scalar_pieces(offset, scalar, &stored, pieces);
        scalar.size()
    }

    fn gather(
        &mut self,
        offset: usize,
        id: NodeId,
        value: &str,
        label: &str,
        depth: usize,
        pieces: &mut Vec<Piece>,
    ) {
        let node = &self.context.layout[id];
        match node.kind {
            _ if node.extent.is_void() => {}
            Kind::Scalar(scalar) => scalar_pieces(offset, scalar, value, pieces),
            Kind::Enum(_) => self.enumeration(offset, id, value, label, depth, pieces),
            Kind::Struct => {
                for (field, name) in node.members.iter().zip(member_names(node)) {
                    let (value, label) =
                        (format!("{value}.{name}"), format!("{label}.{}", field.name));
                    self.gather(
                        offset + field.placement.offset,
                        field.node,
                        &value,
                        &label,
                        depth,
                        pieces,
                    );
                }
            }
            kind if kind.is_wrapper() => {
                self.gather(offset, node.members[0].node, value, label, depth, pieces)
            }
            kind => {
                let (stride, label) =
                    (self.context.layout.element(node).extent.stride(), format!("{label}[]"));
                for index in 0..kind.repeats().unwrap_or(0) {
                    self.gather(
                        offset + index * stride,
                        node.members[0].node,
                        &format!("{value}[{index}]"),
                        &label,
                        depth,
                        pieces,
                    );
                }
            }
        }
    }

    fn enumeration(
        &mut self,
        offset: usize,
        id: NodeId,
        value: &str,
        label: &str,
        depth: usize,
        pieces: &mut Vec<Piece>,
    ) {
        let (node, tag, indent) =
            (&self.context.layout[id], format!("{value}.tag"), "    ".repeat(depth));
        self.tag_pieces(offset, id, &tag, pieces);
        push_line!(self.checks, "{indent}switch {tag} {{");
        let mut unchecked = Vec::new();
        for ((variant, name), constant) in
            node.members.iter().zip(member_names(node)).zip(&self.context.types.of(id).variants)
        {
            let (mut payload, before) = (Vec::new(), core::mem::take(&mut self.checks));
            let (value, label) = (format!("{value}.{name}"), format!("{label}.{}", variant.name));
            self.gather(
                offset + variant.placement.offset,
                variant.node,
                &value,
                &label,
                depth + 2,
                &mut payload,
            );
            match core::mem::replace(&mut self.checks, before) {
                inner if inner.is_empty() => unchecked.push(constant.as_str()),
                inner => push_line!(
                    self.checks,
                    "{indent}    case {constant}: {{\n{inner}{indent}    }}"
                ),
            }
            pieces.extend(
                payload
                    .into_iter()
                    .map(|(at, bits)| (at, format!("select(0u, {bits}, {tag} == {constant})"))),
            );
        }
        if !unchecked.is_empty() {
            push_line!(self.checks, "{indent}    case {}: {{}}", unchecked.join(", "));
        }
        self.refuse_other_tags(&tag, label, depth);
    }

    fn write(&mut self, address: &Address, size: usize, pieces: Vec<Piece>) {
        // Units are the largest runs, up to a word, that are known not to straddle two words.
        let (unit, lead) = [4, 2, 1]
            .into_iter()
            .find_map(|unit| Some((unit, address.phase(unit)?)))
            .unwrap_or((1, 0));
        let mut units = alloc::vec![Vec::new(); (lead + size).div_ceil(unit)];
        for (offset, bits) in pieces {
            // The first unit starts at the value, which need not be the start of a word.
            let shift = if lead + offset < unit { offset } else { (lead + offset) % unit };
            units[(lead + offset) / unit].push(if shift == 0 {
                bits
            } else {
                format!("({bits} << {}u)", 8 * shift)
            });
        }
        let units: Vec<_> = units
            .iter()
            .map(|parts| if parts.is_empty() { "0u".into() } else { parts.join(" | ") })
            .collect();
        let (array, words) = (&self.context.buffer.array, self.context.buffer.words);
        for (index, parts) in units.chunks(words.size() / 4).enumerate() {
            let step = if words == Words::Atomic { unit } else { words.size() };
            let (start, end) =
                ((index * step).saturating_sub(lead), size.min((index + 1) * step - lead));
            let at = address.plus(start);
            match words {
                Words::Atomic if end - start < 4 => {
                    let mask = (1u32 << (8 * (end - start))) - 1;
                    push_line!(
                        self.stores,
                        "    {}({}, {mask:#x}u, {});",
                        self.context.buffer.store_bits,
                        at.bytes(),
                        parts[0]
                    );
                }
                Words::Atomic => push_line!(
                    self.stores,
                    "    atomicStore(&{array}[{}], {});",
                    at.index(4),
                    parts[0]
                ),
                Words::U32 => {
                    push_line!(self.stores, "    {array}[{}] = {};", at.index(4), parts[0])
                }
                _ => push_line!(
                    self.stores,
                    "    {array}[{}] = {};",
                    at.index(step),
                    construct(&self.context.buffer.vector_constructor(), parts)
                ),
            }
        }
    }
}

fn scalar_pieces(offset: usize, scalar: Scalar, value: &str, pieces: &mut Vec<Piece>) {
    match scalar.size() / 4 {
        0 | 1 => pieces.push((offset, scalars::encode(scalar, value))),
        words => pieces.extend(
            (0..words).map(|word| (offset + 4 * word, format!("{value}.{}", COMPONENTS[word]))),
        ),
    }
}
