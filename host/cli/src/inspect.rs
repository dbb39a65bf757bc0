//! `dunnage inspect`.

use std::fmt::Write;
use std::path::PathBuf;

use dunnage::container;
use dunnage::inspect::{Inspection, Label, Part, Value, inspect_first};
use dunnage::layout::{Layout, Node, Scalar};
use serde_json::{Value as Json, json};

use crate::report::{Report, table};
use crate::{Context, Result};

#[derive(clap::Args)]
pub struct Arguments {
    /// Any container
    file: PathBuf,
    /// How many elements of each array to list; all are checked
    #[arg(long, default_value_t = 4, value_name = "N")]
    elements: usize,
    /// Also list every struct and enum, even those with no value in the file
    #[arg(long)]
    types: bool,
    /// Also show which bytes are data (#), framing (+) and padding (.)
    #[arg(long)]
    map: bool,
}

pub fn run(Arguments { file, elements, types, map }: &Arguments) -> Result<Report> {
    let loaded = container::load(file)?;
    let container = loaded.container();
    let layout = container.layout().within(file.display())?;
    let inspection =
        inspect_first(&layout, container.stream(), *elements).within(file.display())?;

    let (rules, base) = (layout.rules(), layout.base_alignment().get());
    let (len, offset) = (container.stream().len(), container.stream_offset());
    let with_base =
        if rules.is_wgsl() { String::new() } else { format!(", base alignment {base}") };
    let mut text = table(&[
        ("type", layout.root().name.escape_debug().to_string()),
        ("rules", format!("{}{with_base}", rules.name())),
        ("fingerprint", layout.fingerprint().to_string()),
        ("stream", format!("{len} bytes, at offset {offset} of the file")),
    ]);
    let mut json = json!({
        "type": layout.root().name,
        "rules": rules.name(),
        "base_alignment": base,
        "fingerprint": layout.fingerprint().to_string(),
        "stream_bytes": len,
        "stream_offset": offset,
        "value": part_json(&inspection, &inspection.root),
    });
    write!(text, "\n{inspection}")?;
    if *types {
        let declared = || layout.nodes().iter().filter(|node| is_declared(node));
        declared().try_for_each(|node| write_type(&mut text, &layout, node))?;
        json["types"] = declared().map(|node| type_json(&layout, node)).collect();
    }
    if *map {
        let map = inspection.byte_map();
        write!(text, "\n{map}")?;
        let runs = map.runs.iter().map(|(run, usage)| {
            json!({ "offset": run.start, "size": run.len(), "use": format!("{usage:?}").to_lowercase() })
        });
        json["map"] = runs.collect();
    }
    Ok(Report::new(text, json))
}

fn is_declared(node: &Node) -> bool {
    node.kind.has_named_members() && !node.members.is_empty()
}

/// Members' offsets depend on the data only in a variable-size type under `Natural` rules.
fn has_offsets(layout: &Layout, node: &Node) -> bool {
    node.extent.is_fixed || layout.rules().is_wgsl()
}

fn write_type(text: &mut String, layout: &Layout, node: &Node) -> std::fmt::Result {
    let extent = node.extent;
    let size =
        if extent.is_fixed { format!("size {}", extent.size) } else { "variable size".into() };
    writeln!(text, "\n{}: {size}, alignment {}", node.name.escape_debug(), extent.align.get())?;
    node.members.iter().try_for_each(|member| {
        let offset = has_offsets(layout, node).then(|| member.placement.offset.to_string());
        write!(text, "{:>8}  {}", offset.unwrap_or_default(), member.name.escape_debug())?;
        match extent.tag() {
            Some(_) => writeln!(text, " = {}", member.options.discriminant),
            None => writeln!(text, ": {}", layout[member.node].name.escape_debug()),
        }
    })
}

fn type_json(layout: &Layout, node: &Node) -> Json {
    let members = node.members.iter().map(|member| {
        json!({
            "name": member.name,
            "type": layout[member.node].name,
            "offset": has_offsets(layout, node).then_some(member.placement.offset),
            "discriminant": node.extent.tag().map(|_| member.options.discriminant),
        })
    });
    json!({
        "name": node.name,
        "size": node.extent.is_fixed.then_some(node.extent.size),
        "alignment": node.extent.align.get(),
        "members": members.collect::<Json>(),
    })
}

fn part_json(inspection: &Inspection<'_>, part: &Part<'_>) -> Json {
    let node = &inspection.layout[part.node];
    let mut json = json!({ "type": node.name, "offset": part.offset, "size": part.size });
    match part.label {
        Label::Root => {}
        Label::Member(_, name) => json["name"] = name.into(),
        Label::Element(index) => json["index"] = index.into(),
    }
    match part.value {
        Value::Parts => {}
        Value::Scalar(scalar, bits) => json["value"] = scalar_json(scalar, bits),
        Value::Text(text) => json["value"] = text.into(),
        Value::Variant(index) => json["variant"] = node.members[index].name.as_str().into(),
        Value::Array { len, capacity } => {
            (json["length"], json["capacity"]) = (len.into(), capacity.into())
        }
    }
    if !part.parts.is_empty() {
        json["parts"] = part.parts.iter().map(|part| part_json(inspection, part)).collect();
    }
    json
}

/// What a JSON number cannot be trusted to hold becomes a string: NaN, infinities and wide integers.
fn scalar_json(scalar: Scalar, bits: u128) -> Json {
    let text = Value::Scalar(scalar, bits).to_string();
    match scalar {
        Scalar::Char => char::from_u32(bits as u32).map(String::from).into(),
        _ if scalar.is_integer() && scalar.size() > 4 => text.into(),
        _ => text.parse().unwrap_or(Json::String(text)),
    }
}
