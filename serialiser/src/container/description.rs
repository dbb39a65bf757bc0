//! A layout as bytes. The description is itself a `Natural` stream, so it needs no parser of its own. It
//! holds only what was declared: the reader solves the offsets again, and so never has to trust any.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use super::Error;
use crate::layout::{Alignment, Field, Kind, Layout, LayoutBuilder, MemberOptions, Node, NodeId};
use crate::rules::{Natural, RuleSet};
use crate::sink::AlignedBytes;

/// The root's number, and every type.
type Stored<'a> = (u32, Vec<StoredNode<'a>>);
/// Kind, parameter, alignment, name and members.
type StoredNode<'a> = (u32, u32, u32, &'a str, Vec<StoredMember<'a>>);
/// Discriminant, type, alignment, size and name.
type StoredMember<'a> = (i64, u32, u32, u32, &'a str);

pub(super) fn write(layout: &Layout) -> Result<AlignedBytes, Error> {
    let nodes = layout.nodes().iter().map(stored_node).collect();
    let stored: Stored<'_> = (layout.root_id().0 as u32, nodes);
    Ok(crate::to_vec::<Natural>(&stored)?)
}

fn stored_node(node: &Node) -> StoredNode<'_> {
    let (code, parameter) = node.kind.code();
    // Generic types can have very long names, and nothing but messages depends on them.
    let name = &node.name[..node.name.floor_char_boundary(LayoutBuilder::MAX_NAME)];
    let members = node.members.iter().map(stored_member).collect();
    (code.into(), parameter, node.declared_align.get() as u32, name, members)
}

fn stored_member(Field { name, node, options, .. }: &Field) -> StoredMember<'_> {
    (options.discriminant, node.0 as u32, options.align.get() as u32, options.size, name)
}

pub(super) fn read(bytes: &[u8], rules: RuleSet) -> Result<Layout, Error> {
    let (root, nodes) = crate::view::<Natural, Stored<'_>>(bytes).map_err(invalid)?;
    let mut builder = LayoutBuilder::new(rules);
    for (index, (code, parameter, align, name, stored)) in nodes.iter().enumerate() {
        let alignment = |bytes: u32| {
            Alignment::new(bytes as usize).ok_or_else(|| {
                invalid(format!("type {index} has an alignment of {bytes}, not a power of two"))
            })
        };
        let kind = Kind::from_code(code, parameter).ok_or_else(|| {
            invalid(format!("type {index} has the unknown kind {code}, parameter {parameter}"))
        })?;
        let mut members = Vec::new();
        for (discriminant, node, align, size, name) in stored {
            let options = MemberOptions { align: alignment(align)?, size, discriminant };
            members.push((name, NodeId(node as usize), options));
        }
        builder.add(name, kind, alignment(align)?, &members).map_err(invalid)?;
    }
    builder.finish(NodeId(root as usize)).map_err(invalid)
}

fn invalid(cause: impl ToString) -> Error {
    Error::Description(cause.to_string())
}
