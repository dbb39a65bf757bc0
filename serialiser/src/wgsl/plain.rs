//! Plain declarations, for layouts under WGSL's own rules.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::library::{Library, TypeNames};
use super::types::{Types, unnamed};
use super::{member_names, push_line, scalars};
use crate::layout::{Alignment, Kind, Layout, Node, Scalar};

impl Types {
    pub(super) fn plain(
        &mut self,
        layout: &Layout,
        node: &Node,
        name: &str,
        library: &mut Library,
    ) -> TypeNames {
        match node.extent.kind {
            Kind::Scalar(Scalar::F16) => unnamed("f16".into()),
            Kind::Scalar(Scalar::Bool) | Kind::ArrayLength => unnamed("u32".into()),
            Kind::Scalar(scalar) => unnamed(scalars::wgsl_type(scalar).into()),
            // WGSL allows atomics only where they can be written.
            Kind::Atomic if self.is_writable => {
                unnamed(format!("atomic<{}>", self.composed(node).name))
            }
            Kind::Enum(tag) => {
                let constants = self.enumeration(node, tag, name, None, library);
                TypeNames { name: scalars::wgsl_type(tag).into(), ..constants }
            }
            Kind::Struct if !node.extent.is_void() => {
                let body = self.plain_fields(layout, node);
                self.structure(name, body, library)
            }
            _ => self.composed(node),
        }
    }

    /// The fields, with `@align` and `@size` only where WGSL would otherwise place one elsewhere.
    fn plain_fields(&self, layout: &Layout, node: &Node) -> String {
        let fields: Vec<_> = node
            .members
            .iter()
            .zip(member_names(node))
            .filter(|(field, _)| !layout[field.node].extent.is_void())
            .collect();
        let mut body = String::new();
        for (index, (field, name)) in fields.iter().enumerate() {
            let (extent, at) = (layout[field.node].extent, field.placement);
            let (next_align, next_offset) = match fields.get(index + 1) {
                Some((next, _)) => (next.placement.align, next.placement.offset),
                None => (node.extent.align, node.extent.size),
            };
            body.push_str("    ");
            if at.align != bare_align(layout, &layout[field.node]) {
                body.push_str(&format!("@align({}) ", at.align.get()));
            }
            if extent.is_fixed && next_align.round_up(at.offset + extent.size) != next_offset {
                body.push_str(&format!("@size({}) ", next_offset - at.offset));
            }
            push_line!(body, "{name}: {},", self.of(field.node).name);
        }
        body
    }
}

/// A type's alignment without any `@align` inside it. WGSL passes those on to the enclosing struct and naga
/// does not, so a field is given its alignment outright wherever the two would differ.
fn bare_align(layout: &Layout, node: &Node) -> Alignment {
    match node.kind {
        Kind::Struct | Kind::FixedArray(_) | Kind::Array => {
            node.members.iter().fold(Alignment::ONE, |align, member| {
                align.max(bare_align(layout, &layout[member.node]))
            })
        }
        _ => node.extent.align,
    }
}

/// Whether the declarations need `enable f16;`.
pub(super) fn needs_f16(layout: &Layout) -> bool {
    layout.rules().is_wgsl()
        && layout.nodes().iter().any(|node| node.kind == Kind::Scalar(Scalar::F16))
}
