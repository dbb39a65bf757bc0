//! The WGSL types that accessors give and take.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::bulk::Bulk;
use super::library::{Library, TypeNames};
use super::{member_names, push_line, scalars};
use crate::layout::{Kind, Layout, Node, NodeId, Scalar};

/// The names of locals in generated functions, which would hide a type of the same name.
fn is_local(name: &str) -> bool {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    "i j k w e at row column value tag old slot expected tried"
        .split(' ')
        .any(|local| local == stem)
}

/// The types of one layout.
pub(super) struct Types {
    names: Vec<TypeNames>,
    bulk: Vec<Bulk>,
    pub(super) is_writable: bool,
    /// The declarations that they need.
    pub(super) items: Vec<usize>,
}

impl Types {
    pub(super) fn declare(layout: &Layout, is_writable: bool, library: &mut Library) -> Self {
        let mut types =
            Self { names: Vec::new(), bulk: Vec::new(), is_writable, items: Vec::new() };
        let owners = owners(layout);
        for (node, owner) in layout.nodes().iter().zip(owners) {
            types.bulk.push(Bulk::of(node, &types.bulk));
            let name = owner.map_or_else(
                || node.name.clone(),
                |(owner, variant)| format!("{owner}_{variant}_Fields"),
            );
            let names = if layout.rules().is_wgsl() {
                types.plain(layout, node, &name, library)
            } else {
                types.natural(layout, node, &name, library)
            };
            types.names.push(names);
        }
        types
    }

    pub(super) fn of(&self, node: NodeId) -> &TypeNames {
        &self.names[node.0]
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.names.iter().map(|names| names.name.clone()).collect()
    }

    /// Whether a value of this type is loaded and stored whole.
    pub(super) fn is_whole(&self, layout: &Layout, node: NodeId) -> bool {
        self.bulk[node.0].is_whole(layout[node].extent)
    }

    pub(super) fn bulk(&self, node: NodeId) -> Bulk {
        self.bulk[node.0]
    }

    fn natural(
        &mut self,
        layout: &Layout,
        node: &Node,
        name: &str,
        library: &mut Library,
    ) -> TypeNames {
        let is_whole = self.is_whole(layout, NodeId(self.names.len()));
        let members = node
            .members
            .iter()
            .zip(member_names(node))
            .filter(|(member, _)| !layout[member.node].extent.is_void());
        let body = || {
            members
                .map(|(member, name)| format!("    {name}: {},\n", self.of(member.node).name))
                .collect::<String>()
        };
        match node.kind {
            Kind::Scalar(scalar) => unnamed(scalars::wgsl_type(scalar).into()),
            Kind::Enum(tag) => {
                let body =
                    is_whole.then(|| format!("    tag: {},\n{}", scalars::tag_type(tag), body()));
                self.enumeration(node, tag, name, body, library)
            }
            Kind::Struct if is_whole => {
                let body = body();
                self.structure(name, body, library)
            }
            _ => self.composed(node),
        }
    }

    /// Vectors, matrices, arrays and wrappers, which need no declaration.
    pub(super) fn composed(&self, node: &Node) -> TypeNames {
        let Some(element) = node.members.first().map(|member| &self.of(member.node).name) else {
            return TypeNames::default();
        };
        let array = |len| format!("array<{element}, {len}>");
        unnamed(match node.kind {
            Kind::Vector(len) => scalars::vector_type(element, len).unwrap_or_else(|| array(len)),
            Kind::Matrix(columns) => {
                scalars::matrix_type(element, columns).unwrap_or_else(|| array(columns))
            }
            Kind::FixedArray(len) => array(len),
            Kind::Array => format!("array<{element}>"),
            kind if kind.is_wrapper() => element.clone(),
            _ => String::new(),
        })
    }

    pub(super) fn structure(
        &mut self,
        name: &str,
        body: String,
        library: &mut Library,
    ) -> TypeNames {
        self.shared(name, body.clone(), library, |name, _| {
            (format!("struct {name} {{\n{body}}}\n"), unnamed(name.into()))
        })
    }

    /// Declares a constant for each variant, and with a `body` a struct.
    pub(super) fn enumeration(
        &mut self,
        node: &Node,
        tag: Scalar,
        name: &str,
        body: Option<String>,
        library: &mut Library,
    ) -> TypeNames {
        let variants: Vec<_> = node
            .members
            .iter()
            .map(|variant| (&variant.name, variant.options.discriminant))
            .collect();
        self.shared(name, format!("{tag:?} {variants:?} {body:?}"), library, |name, library| {
            let mut text =
                body.map(|body| format!("struct {name} {{\n{body}}}\n")).unwrap_or_default();
            let mut names = unnamed(name.into());
            for (index, (variant, discriminant)) in variants.iter().enumerate() {
                let constant = library.names.claim(&format!("{name}_{variant}"));
                let value = if tag.size() == 8 { index as i64 } else { *discriminant };
                push_line!(text, "const {constant}: {} = {value};", scalars::tag_type(tag));
                names.variants.push(constant);
            }
            if tag.size() == 8 {
                names.wide_tag = Some(wide_tag(name, &variants, library));
            }
            (text, names)
        })
    }

    /// Declares a type unless another binding has, with the same name and shape.
    fn shared(
        &mut self,
        name: &str,
        shape: String,
        library: &mut Library,
        declare: impl FnOnce(&str, &mut Library) -> (String, TypeNames),
    ) -> TypeNames {
        let key = (String::from(name), shape);
        if let Some(names) = library.types.get(&key) {
            return names.clone();
        }
        let name =
            library.names.claim(&if is_local(name) { format!("{name}_") } else { name.into() });
        let (text, names) = declare(&name, library);
        self.items.push(library.add(text));
        library.types.insert(key, names.clone());
        names
    }
}

pub(super) fn unnamed(name: String) -> TypeNames {
    TypeNames { name, ..TypeNames::default() }
}

/// For each node that is a variant's payload, the names of its enum and of the variant.
fn owners(layout: &Layout) -> Vec<Option<(&str, &str)>> {
    let mut owners = alloc::vec![None; layout.nodes().len()];
    for node in layout.nodes().iter().filter(|node| matches!(node.kind, Kind::Enum(_))) {
        for variant in &node.members {
            owners[variant.node.0].get_or_insert((node.name.as_str(), variant.name.as_str()));
        }
    }
    owners
}

fn wide_tag(name: &str, variants: &[(&String, i64)], library: &mut Library) -> (String, String) {
    let (from, to) = (
        library.names.claim(&format!("{name}_from_words")),
        library.names.claim(&format!("{name}_to_words")),
    );
    let mut decode = format!("fn {from}(tag: vec2u) -> u32 {{\n");
    let mut encode = format!("fn {to}(tag: u32) -> vec2u {{\n");
    for (index, (_, discriminant)) in variants.iter().enumerate() {
        let words =
            format!("vec2u({:#x}u, {:#x}u)", *discriminant as u32, (*discriminant >> 32) as u32);
        push_line!(decode, "    if all(tag == {words}) {{ return {index}u; }}");
        push_line!(encode, "    if tag == {index}u {{ return {words}; }}");
    }
    library.add(decode + "    return 0xffffffffu;\n}\n");
    library.add(encode + "    return vec2u();\n}\n");
    (from, to)
}
