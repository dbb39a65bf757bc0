//! Wraps a kernel's entry function in a generated entry point.
//!
//! The wrapper opens the bindings, moves the invocation to its place in a grid that several
//! dispatches share, and reports a fault. A standard entry point becomes a plain function by
//! having its attributes overwritten with spaces, so nothing in the source moves.

use std::fmt::Write;
use std::ops::Range;

use dunnage_kernels::Variant;

use super::ENTRY_POINT;
use super::items::{Item, Typed, attribute};

pub(super) struct Entry {
    /// For a plain entry, the number of axes that its item has.
    pub item_axes: Option<usize>,
    /// The source, with no entry attributes on this function.
    pub source: String,
    declaration: String,
    body: String,
}

impl Entry {
    pub fn find(variant: &Variant, source: &str, items: &[Item<'_>]) -> Result<Self, String> {
        let functions = items.iter().filter(|item| item.keyword == "fn");
        let is_compute = |item: &&Item<'_>| attribute(&item.attributes, "compute").is_some();
        let wanted = variant.entry_name().unwrap_or("main");
        let computes: Vec<_> = functions.clone().filter(is_compute).collect();
        let function = match (functions.clone().find(|item| item.name == wanted), &computes[..]) {
            (Some(function), _) => function,
            (None, [only]) if variant.entry_name().is_none() => only,
            _ => {
                let known: Vec<_> = functions.map(|item| item.name).collect();
                return Err(format!("its shader has no function {wanted:?}; it has {known:?}"));
            }
        };
        if !is_compute(&function) {
            Self::plain(variant, source, function)
        } else if variant.chosen_group_size().is_some() {
            Err(format!("`{}` has its own @workgroup_size, so set no `group_size`", function.name))
        } else {
            Ok(Self::standard(source, function, items))
        }
    }

    fn plain(variant: &Variant, source: &str, function: &Item<'_>) -> Result<Self, String> {
        let name = function.name;
        let types: Vec<_> = function.members.iter().map(|typed| typed.ty).collect();
        let (axes, argument, size) = match types[..] {
            [] => (1, "", [64, 1, 1]),
            ["u32"] => (1, "dunnage_item.x", [64, 1, 1]),
            ["vec2" | "vec2u"] => (2, "dunnage_item.xy", [8, 8, 1]),
            ["vec3" | "vec3u"] => (3, "dunnage_item", [4, 4, 4]),
            _ => {
                return Err(format!(
                    "`{name}` must take one u32, vec2<u32> or vec3<u32>, or be a @compute function"
                ));
            }
        };
        let [x, y, z] = variant.chosen_group_size().unwrap_or(size);
        // Along an axis that neither the item nor the workgroup has, there is only ever item 0.
        let is_inside = match (axes, y, z) {
            (1, 1, 1) => "dunnage_item.x < dunnage_launch.items.x",
            _ => "all(dunnage_item < dunnage_launch.items)",
        };
        Ok(Self {
            item_axes: Some(axes),
            source: source.into(),
            declaration: format!(
                "@workgroup_size({x}, {y}, {z})\n\
                 fn {ENTRY_POINT}(@builtin(global_invocation_id) dunnage_id: vec3<u32>)"
            ),
            body: format!(
                "    let dunnage_item = dunnage_id + dunnage_launch.first_item;\n    \
                 if {is_inside} {{ {name}({argument}); }}\n"
            ),
        })
    }

    fn standard(source: &str, function: &Item<'_>, items: &[Item<'_>]) -> Self {
        let size = attribute(&function.attributes, "workgroup_size");
        let own = [attribute(&function.attributes, "compute"), size].into_iter().flatten();
        let blanked = own.chain(function.members.iter().flat_map(|typed| &typed.attributes));

        let (mut prologue, mut arguments) = (String::new(), Vec::new());
        for parameter in &function.members {
            let name = parameter.name;
            let is_its_type =
                |item: &&Item<'_>| item.keyword == "struct" && item.name == parameter.ty;
            let Some(record) = items.iter().find(is_its_type) else {
                arguments.push(in_whole_grid(parameter, name).unwrap_or_else(|| name.into()));
                continue;
            };
            _ = writeln!(prologue, "    var dunnage_in_{name} = {name};");
            for member in &record.members {
                if let Some(moved) = in_whole_grid(member, &format!("{name}.{}", member.name)) {
                    _ = writeln!(prologue, "    dunnage_in_{name}.{} = {moved};", member.name);
                }
            }
            arguments.push(format!("dunnage_in_{name}"));
        }
        let size = size.map_or("", |size| &source[size.span.clone()]);
        Self {
            item_axes: None,
            source: blank(source, blanked.map(|attribute| attribute.span.clone())),
            declaration: format!(
                "{size}\nfn {ENTRY_POINT}({})",
                &source[function.members_span.clone()]
            ),
            body: format!("{prologue}    {}({});\n", function.name, arguments.join(", ")),
        }
    }

    /// The entry point, with these statements before and after the call.
    pub fn wrapper(&self, before: &str, after: &str) -> String {
        format!("\n@compute {} {{\n{before}{}{after}}}\n", self.declaration, self.body)
    }
}

/// What a built-in value would be if one dispatch ran the whole grid.
fn in_whole_grid(typed: &Typed<'_>, value: &str) -> Option<String> {
    match attribute(&typed.attributes, "builtin")?.argument? {
        "global_invocation_id" => Some(format!("{value} + dunnage_launch.first_item")),
        "workgroup_id" => Some(format!("{value} + dunnage_launch.first_group")),
        "num_workgroups" => Some("dunnage_launch.groups".into()),
        _ => None,
    }
}

fn blank(source: &str, spans: impl Iterator<Item = Range<usize>>) -> String {
    let mut blanked = source.to_owned();
    for span in spans {
        let space = |c: char| if c.is_whitespace() { c.into() } else { " ".repeat(c.len_utf8()) };
        blanked.replace_range(span.clone(), &source[span].chars().map(space).collect::<String>());
    }
    blanked
}
