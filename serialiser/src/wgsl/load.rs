//! The body of a function that loads one value: every word that it needs, once, and then the value.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::accessors::Context;
use super::address::Address;
use super::scalars::{self, COMPONENTS};
use super::{Words, member_names, push_line};
use crate::layout::{Kind, NodeId, Scalar};

/// The start of a value and its size, which say which wide words are worth loading whole.
#[derive(Clone, Copy)]
pub(super) struct Source<'a>(pub(super) &'a Address, pub(super) usize);

/// Loads the fields of the variant at this place.
type LoadPayload<'a, L> = &'a dyn Fn(&mut L, usize);

pub(super) struct Loader<'a, 'c> {
    context: &'a mut Context<'c>,
    /// The variable that holds each load.
    loaded: BTreeMap<String, String>,
    loads: String,
    statements: String,
    indent: usize,
    enums: usize,
}

impl<'a, 'c> Loader<'a, 'c> {
    pub(super) fn new(context: &'a mut Context<'c>) -> Self {
        let (loads, statements) = (String::new(), String::new());
        Self { context, loaded: BTreeMap::new(), loads, statements, indent: 1, enums: 0 }
    }

    pub(super) fn returning(self, value: &str) -> String {
        format!("{}{}    return {value};\n", self.loads, self.statements)
    }

    fn line(&mut self, text: &str) {
        push_line!(self.statements, "{}{text}", "    ".repeat(self.indent));
    }

    fn once(&mut self, load: String) -> String {
        let variable = format!("w{}", self.loaded.len());
        let variable = self.loaded.entry(load).or_insert_with_key(|load| {
            push_line!(self.loads, "    let {variable} = {load};");
            variable
        });
        variable.clone()
    }

    /// The 32-bit word at `offset`, shifted so that the byte there is lowest.
    fn bits(&mut self, Source(start, size): Source<'_>, offset: usize) -> String {
        let (address, buffer) = (start.plus(offset), self.context.buffer);
        let (array, width) = (&buffer.array, buffer.words.size());
        let Some(byte) = address.phase(4) else {
            return self.once(format!("{}({})", buffer.load_bits, address.bytes()));
        };
        let call = |helper: &str, phase| {
            format!("{helper}({})", start.plus(offset.wrapping_sub(phase)).bytes())
        };
        let word = match (address.phase(width), address.phase(8).filter(|_| buffer.is_paired)) {
            _ if buffer.words == Words::Atomic => {
                self.once(format!("atomicLoad(&{array}[{}])", address.index(4)))
            }
            _ if buffer.words == Words::U32 => self.once(format!("{array}[{}]", address.index(4))),
            // A vector that reaches outside the value would load words that nothing uses.
            (Some(phase), _) if phase <= offset && offset - phase + width <= size => {
                let vector = self.once(buffer.load_vector(&address.index(width)));
                format!("{vector}.{}", COMPONENTS[phase / 4])
            }
            (_, Some(phase)) => {
                format!("{}.{}", self.once(call(&buffer.load_pair, phase)), COMPONENTS[phase / 4])
            }
            (Some(phase), None) => {
                self.once(format!("{array}[{}].{}", address.index(width), COMPONENTS[phase / 4]))
            }
            (None, None) => self.once(call(&buffer.load_word, byte)),
        };
        if byte == 0 { word } else { format!("({word} >> {}u)", 8 * byte) }
    }

    fn scalar(&mut self, source: Source<'_>, offset: usize, scalar: Scalar) -> String {
        if scalar.size() <= 4 {
            return scalars::decode(scalar, &self.bits(source, offset));
        }
        let words: Vec<_> =
            (0..scalar.size()).step_by(4).map(|word| self.bits(source, offset + word)).collect();
        construct(scalars::wgsl_type(scalar), &words)
    }

    /// An expression for the value at `offset`. `label` names it in faults.
    pub(super) fn value(
        &mut self,
        source: Source<'_>,
        offset: usize,
        id: NodeId,
        label: &str,
    ) -> String {
        let node = &self.context.layout[id];
        let parts: Vec<_> = match node.kind {
            Kind::Scalar(scalar) => return self.scalar(source, offset, scalar),
            Kind::Enum(_) => return self.enumeration(source, offset, id, label),
            kind if kind.is_wrapper() => {
                return self.value(source, offset, node.members[0].node, label);
            }
            Kind::Struct => {
                let layout = self.context.layout;
                let fields =
                    node.members.iter().filter(|field| !layout[field.node].extent.is_void());
                let load = |field: &crate::layout::Field| {
                    self.value(
                        source,
                        offset + field.placement.offset,
                        field.node,
                        &format!("{label}.{}", field.name),
                    )
                };
                fields.map(load).collect()
            }
            kind => {
                let (stride, label) =
                    (self.context.layout.element(node).extent.stride(), format!("{label}[]"));
                let indices = 0..kind.repeats().unwrap_or(0);
                indices
                    .map(|index| {
                        self.value(source, offset + index * stride, node.members[0].node, &label)
                    })
                    .collect()
            }
        };
        construct(&self.context.types.of(id).name, &parts)
    }

    /// Loads an enum's tag into `target`, or zero if no variant has it. `payload` loads a variant's fields.
    fn tag(
        &mut self,
        source: Source<'_>,
        offset: usize,
        id: NodeId,
        label: &str,
        target: &str,
        payload: Option<LoadPayload<'_, Self>>,
    ) {
        let (node, names) = (&self.context.layout[id], self.context.types.of(id));
        let stored = self.scalar(source, offset, node.extent.tag().unwrap_or(Scalar::U32));
        let tag = names
            .wide_tag
            .as_ref()
            .map_or(stored.clone(), |(from_words, _)| format!("{from_words}({stored})"));
        self.line(&format!("{target} = {tag};"));
        self.line(&format!("switch {target} {{"));
        self.indent += 1;
        let mut plain = Vec::new();
        for (index, constant) in names.variants.iter().enumerate() {
            if let Some(payload) =
                payload.filter(|_| !self.context.layout[node.members[index].node].extent.is_void())
            {
                self.line(&format!("case {constant}: {{"));
                self.indent += 1;
                payload(self, index);
                self.indent -= 1;
                self.line("}");
            } else {
                plain.push(constant.as_str());
            }
        }
        if !plain.is_empty() {
            self.line(&format!("case {}: {{}}", plain.join(", ")));
        }
        let raise = self.context.raise_bad_tag(label, target);
        self.line(&format!("default: {{ {raise} {target} = 0; }}"));
        self.indent -= 1;
        self.line("}");
    }

    /// The whole body of a function that returns only the tag.
    pub(super) fn only_tag(
        mut self,
        address: &Address,
        id: NodeId,
        label: &str,
        tag_type: &str,
    ) -> String {
        self.line(&format!("var tag: {tag_type};"));
        self.tag(Source(address, 0), 0, id, label, "tag", None);
        self.returning("tag")
    }

    fn enumeration(
        &mut self,
        source: Source<'_>,
        offset: usize,
        id: NodeId,
        label: &str,
    ) -> String {
        let variable = format!("e{}", self.enums);
        self.enums += 1;
        self.line(&format!("var {variable} = {}();", self.context.types.of(id).name));
        let node = &self.context.layout[id];
        let names = member_names(node);
        let payload = |loader: &mut Self, index: usize| {
            let variant = &node.members[index];
            let label = format!("{label}.{}", variant.name);
            let fields =
                loader.value(source, offset + variant.placement.offset, variant.node, &label);
            loader.line(&format!("{variable}.{} = {fields};", names[index]));
        };
        self.tag(source, offset, id, label, &format!("{variable}.tag"), Some(&payload));
        variable
    }
}

/// A constructor call, with one argument a line if it is long.
pub(super) fn construct(name: &str, parts: &[String]) -> String {
    let one_line = format!("{name}({})", parts.join(", "));
    if one_line.len() <= 100 && !one_line.contains('\n') {
        return one_line;
    }
    let lines: String =
        parts.iter().map(|part| format!("        {},\n", part.replace('\n', "\n    "))).collect();
    format!("{name}(\n{lines}    )")
}
