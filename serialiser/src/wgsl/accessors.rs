//! The function for each site.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::address::Address;
use super::fault::Faults;
use super::load::{Loader, Source, construct};
use super::sites::{ATOMICS, Location, Operation, Site, Subject};
use super::store::Storer;
use super::types::Types;
use super::words::Buffer;
use super::{FaultSite, member_names, push_line, scalars};
use crate::layout::{Layout, NodeId, Scalar};

/// A function but for its name and indices.
struct Function {
    parameters: Vec<String>,
    result: Option<String>,
    body: String,
}

/// What one function is made from.
pub(super) struct Context<'a> {
    pub(super) layout: &'a Layout,
    pub(super) types: &'a Types,
    pub(super) buffer: &'a Buffer,
    pub(super) faults: &'a mut Faults,
    /// How many indices the function takes.
    pub(super) indices: usize,
}

impl Context<'_> {
    pub(super) fn function(&mut self, site: &Site) -> String {
        let label = &site.route.label;
        let Function { parameters, result, body } = match (&site.subject, site.operation) {
            (Subject::Number(number), _) => Function {
                parameters: Vec::new(),
                result: Some("u32".into()),
                body: format!("    return {number};\n"),
            },
            (Subject::Append(id, count, first, capacity), _) => {
                self.push(*id, count, first, capacity, label)
            }
            (Subject::Value(id, Location::Whole(address)), Operation::Tag) => {
                self.tag(*id, address, label)
            }
            (Subject::Value(id, Location::Whole(address)), Operation::SetTag) => {
                self.set_tag(*id, address, label)
            }
            (Subject::Value(id, Location::Whole(address)), Operation::Atomic(suffix)) => {
                self.atomic(*id, address, suffix)
            }
            (Subject::Value(id, location), Operation::Set) => self.set(*id, location, label),
            (Subject::Value(id, location), _) => self.get(*id, location, label),
        };
        let (arrow, give_up) = match result {
            Some(result) => (format!(" -> {result}"), format!("return {result}();")),
            None => (String::new(), "return;".into()),
        };
        let prelude = site.route.prelude(&give_up, self.faults);
        format!(
            "fn {}({}){arrow} {{\n{prelude}{body}}}\n",
            site.name,
            site.route.parameters(&parameters)
        )
    }

    /// The statement that reports a tag of the enum at `label`.
    pub(super) fn raise_bad_tag(&mut self, label: &str, tag: &str) -> String {
        self.faults.raise_bad_tag(label, tag, self.indices)
    }

    /// The separately stored parts of a value: its address, type, WGSL suffix and label for each, and the
    /// statements that find the addresses.
    fn parts(
        &self,
        id: NodeId,
        location: &Location,
        label: &str,
    ) -> (Vec<(Address, NodeId, String, String)>, String) {
        let (columns, row) = match location {
            Location::Whole(address) => {
                return (
                    alloc::vec![(address.clone(), id, String::new(), label.into())],
                    String::new(),
                );
            }
            Location::Split(columns, row) => (columns, row),
        };
        let (mut parts, mut statements) = (Vec::new(), String::new());
        let node = &self.layout[id];
        for ((field, name), (first, stride)) in
            node.members.iter().zip(member_names(node)).zip(columns.iter())
        {
            if !self.layout[field.node].extent.is_void() {
                let variable = format!("column{}", parts.len());
                push_line!(
                    statements,
                    "    let {variable} = {} + {row} * {stride}u;",
                    first.bytes()
                );
                parts.push((
                    first.stepped(*stride, &variable),
                    field.node,
                    format!(".{name}"),
                    format!("{label}.{}", field.name),
                ));
            }
        }
        (parts, statements)
    }

    fn get(&mut self, id: NodeId, location: &Location, label: &str) -> Function {
        let (layout, name) = (self.layout, self.types.of(id).name.clone());
        let (parts, addresses) = self.parts(id, location, label);
        let mut loader = Loader::new(self);
        let load = |(address, id, _, label): &(Address, NodeId, String, String)| {
            loader.value(Source(address, layout[*id].extent.size), 0, *id, label)
        };
        let values: Vec<_> = parts.iter().map(load).collect();
        let value = if matches!(location, Location::Whole(_)) {
            values.concat()
        } else {
            construct(&name, &values)
        };
        Function {
            parameters: Vec::new(),
            result: Some(name),
            body: addresses + &loader.returning(&value),
        }
    }

    fn set(&mut self, id: NodeId, location: &Location, label: &str) -> Function {
        let parameters = alloc::vec![format!("value: {}", self.types.of(id).name)];
        let (parts, addresses) = self.parts(id, location, label);
        let mut storer = Storer::new(self, "return;");
        for (address, id, suffix, label) in &parts {
            storer.value(address, *id, &format!("value{suffix}"), label);
        }
        Function { parameters, result: None, body: addresses + &storer.checks + &storer.stores }
    }

    fn tag_type(&self, id: NodeId) -> &'static str {
        scalars::tag_type(self.layout[id].extent.tag().unwrap_or(Scalar::U32))
    }

    fn tag(&mut self, id: NodeId, address: &Address, label: &str) -> Function {
        let tag_type = self.tag_type(id);
        let body = Loader::new(self).only_tag(address, id, label, tag_type);
        Function { parameters: Vec::new(), result: Some(tag_type.into()), body }
    }

    fn set_tag(&mut self, id: NodeId, address: &Address, label: &str) -> Function {
        let extent = self.layout[id].extent;
        let (unit, store) = (extent.align.get().min(4), &self.buffer.store_bits);
        let mask = u32::MAX >> (32 - 8 * unit);
        let mut zero = format!("    for (var w = 0u; w < {}u; w += {unit}u) {{\n", extent.size);
        push_line!(zero, "        {store}({} + w, {mask:#x}u, 0u);\n    }}", address.bytes());
        let parameters = alloc::vec![format!("tag: {}", self.tag_type(id))];
        let mut storer = Storer::new(self, "return;");
        storer.tag(address, id, "tag", label);
        Function { parameters, result: None, body: storer.checks + &zero + &storer.stores }
    }

    fn push(
        &mut self,
        id: NodeId,
        count: &Address,
        first: &Address,
        capacity: &str,
        label: &str,
    ) -> Function {
        let raise = self.faults.raise(FaultSite::Full(label.into()), "old", capacity);
        let count = format!("&{}[{}]", self.buffer.array, count.index(4));
        let stride = self.layout[id].extent.stride();
        let parameters = alloc::vec![format!("value: {}", self.types.of(id).name)];
        let mut storer = Storer::new(self, "return false;");
        storer.value(&first.stepped(stride, "slot"), id, "value", &format!("{label}[]"));
        let mut body = storer.checks;
        // An array that is not there has capacity 0, and no count to touch.
        push_line!(
            body,
            "    var old = 0u;\n    if {capacity} > 0u {{\n        old = atomicAdd({count}, 1u);"
        );
        push_line!(
            body,
            "        if old >= {capacity} {{\n            atomicMin({count}, {capacity});\n        }}\n    }}"
        );
        push_line!(
            body,
            "    if old >= {capacity} {{\n        {raise}\n        return false;\n    }}"
        );
        push_line!(
            body,
            "    let slot = {} + old * {stride}u;\n{}    return true;",
            first.bytes(),
            storer.stores
        );
        Function { parameters, result: Some("bool".into()), body }
    }

    fn atomic(&self, id: NodeId, address: &Address, suffix: &str) -> Function {
        let name = &self.types.of(id).name;
        let scalar = if name == "i32" { Scalar::I32 } else { Scalar::U32 };
        let word = format!("&{}[{}]", self.buffer.array, address.index(4));
        let mut parameters = alloc::vec![format!("value: {name}")];
        let old = scalars::decode(scalar, "old");
        // Retries until the word is swapped, or holds something for which `keeps` is true.
        let swap_unless = |keeps: &str| {
            let mut body = format!("    var old = atomicLoad({word});\n    while !({keeps}) {{\n");
            push_line!(
                body,
                "        let tried = atomicCompareExchangeWeak({word}, old, {});",
                scalars::encode(scalar, "value")
            );
            body + "        if tried.exchanged {\n            break;\n        }\n        old = tried.old_value;\n    }\n"
        };
        let body = match suffix {
            "compare_exchange" => {
                parameters.insert(0, format!("expected: {name}"));
                swap_unless(&format!("{old} != expected"))
            }
            // The words are unsigned, and so are their built-in comparisons.
            "min" if scalar == Scalar::I32 => swap_unless(&format!("{old} <= value")),
            "max" if scalar == Scalar::I32 => swap_unless(&format!("{old} >= value")),
            _ => {
                let builtin = ATOMICS
                    .iter()
                    .find(|(known, _)| *known == suffix)
                    .map_or("", |(_, builtin)| builtin);
                format!("    let old = {builtin}({word}, {});\n", scalars::encode(scalar, "value"))
            }
        };
        Function {
            parameters,
            result: Some(name.clone()),
            body: format!("{body}    return {old};\n"),
        }
    }
}
