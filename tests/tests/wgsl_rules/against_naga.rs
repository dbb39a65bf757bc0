//! Random structs, declared as a person would declare them and laid out by naga.

use dunnage::layout::{Kind, Layout, Node, Scalar};
use dunnage::rules::RuleSet;
use dunnage::wgsl::{Binding, Module};
use dunnage_tests::compile;
use dunnage_tests::layouts::random_layout;

/// The specification gives a struct the largest `@align` of its members. naga forgets that once the struct
/// is itself a member, so there the attribute must be said again.
fn has_align_inside(layout: &Layout, node: &Node) -> bool {
    let is_aligned = |field: &dunnage::layout::Field| {
        field.options.align.get() > 1 || has_align_inside(layout, &layout[field.node])
    };
    node.extent.tag().is_none() && node.members.iter().any(is_aligned)
}

/// Spells a type with only the attributes that it was given, so that every offset is naga's own work.
fn spell(layout: &Layout, node: &Node, structs: &mut Vec<String>) -> Option<String> {
    let mut element = || spell(layout, layout.element(node), structs);
    Some(match node.extent.kind {
        Kind::Scalar(scalar @ (Scalar::F16 | Scalar::F32 | Scalar::I32)) => scalar.name().into(),
        Kind::Vector(len) => format!("vec{len}<{}>", element()?),
        Kind::Matrix(columns) => element()?.replacen("vec", &format!("mat{columns}x"), 1),
        Kind::FixedArray(len) => format!("array<{}, {len}>", element()?),
        Kind::Array => format!("array<{}>", element()?),
        // WGSL cannot say an empty struct.
        Kind::Struct if node.members.is_empty() => return None,
        Kind::Struct => {
            let mut body = String::new();
            for (index, field) in node.members.iter().enumerate() {
                let ty = &layout[field.node];
                if field.options.align > ty.extent.align || has_align_inside(layout, ty) {
                    body += &format!("@align({}) ", field.options.align.max(ty.extent.align).get());
                }
                if field.options.size > 0 {
                    body += &format!("@size({}) ", field.options.size);
                }
                body += &format!("f{index}: {}, ", spell(layout, ty, structs)?);
            }
            structs.push(format!("struct S{} {{ {body} }}", structs.len()));
            format!("S{}", structs.len() - 1)
        }
        _ => "u32".into(),
    })
}

fn assert_same(
    layout: &Layout,
    node: &Node,
    module: &naga::Module,
    layouter: &naga::proc::Layouter,
    ty: naga::Handle<naga::Type>,
) {
    if node.extent.is_fixed {
        assert_eq!(node.extent.size, layouter[ty].size as usize);
    }
    match &module.types[ty].inner {
        naga::TypeInner::Struct { members, .. } => {
            let fields: Vec<_> =
                node.members.iter().filter(|field| !layout[field.node].extent.is_void()).collect();
            assert_eq!(fields.len(), members.len());
            for (field, member) in fields.iter().zip(members) {
                assert_eq!(field.placement.offset, member.offset as usize);
                assert_same(layout, &layout[field.node], module, layouter, member.ty);
            }
        }
        naga::TypeInner::Array { base, stride, .. } => {
            assert_eq!(layout.element(node).extent.stride(), *stride as usize);
            assert_same(layout, layout.element(node), module, layouter, *base);
        }
        _ => {}
    }
}

fn assert_binding_matches(layout: &Layout, wgsl: &str) {
    println!("{wgsl}");
    let module = compile(wgsl);
    let mut layouter = naga::proc::Layouter::default();
    layouter.update(module.to_ctx()).unwrap();
    let (_, variable) =
        module.global_variables.iter().find(|(_, variable)| variable.binding.is_some()).unwrap();
    assert_same(layout, layout.root(), &module, &layouter, variable.ty);
}

#[test]
fn storage_offsets_are_those_that_naga_finds() {
    let mut compared = 0;
    for seed in 0..700 {
        let (layout, mut structs) = (random_layout(RuleSet::Storage, seed), Vec::new());
        if let Some(root) = spell(&layout, layout.root(), &mut structs) {
            let wgsl = format!(
                "enable f16; {} @group(0) @binding(0) var<storage> data: {root};",
                structs.join("\n")
            );
            assert_binding_matches(&layout, &wgsl);
            compared += 1;
        }
    }
    assert!(compared > 300, "only {compared} could be spelt");
}

#[test]
fn generated_declarations_are_valid_in_their_address_space_and_pass_the_check() {
    for seed in 0..600 {
        let layout =
            random_layout(if seed % 2 == 0 { RuleSet::Storage } else { RuleSet::Uniform }, seed);
        let binding = Binding::new("data", &layout);
        let binding = if seed % 4 == 0 { binding.writable() } else { binding };
        let wgsl = Module::new().binding(binding).generate().unwrap().to_string();
        assert_binding_matches(&layout, &wgsl);
        dunnage_host::check::binding(&wgsl, "data", &layout)
            .unwrap_or_else(|error| panic!("{error}"));
    }
}
