//! Puts a shader's text together. The kernel's source comes first, so its lines keep their numbers.

use std::fmt::Write;

use dunnage::layout::Layout;
use dunnage::rules::RuleSet;
use dunnage::wgsl::{self, FaultSite, Module, Space, Window};
use dunnage_kernels::{Signature, Variant};

use super::entry::Entry;
use super::items::{attribute, items};
use super::{Binding, Resource, Special, reflect};

/// Where generated bindings start in group 0 of a source that numbers some of its own. Every
/// device has at least 640 numbers.
const AFTER_OWN_BINDINGS: u32 = 512;

const WINDOW: Window<'_> = Window {
    start: "dunnage_launch.window_start",
    end: "dunnage_launch.window_end",
    len: "dunnage_launch.items.x",
};

/// A slot or the parameter record.
pub(super) struct Input<'a> {
    pub name: &'a str,
    pub layout: &'a Layout,
    pub resource: Resource,
    pub is_written: bool,
}

pub(super) struct Assembly<'a> {
    pub text: String,
    /// The same, but with the source as it was written, for diagnostics.
    pub shown: String,
    /// Those that are generated, until the source's own are found.
    pub bindings: Vec<Binding>,
    /// What the source declares for itself.
    pub declared: Vec<Input<'a>>,
    pub item_axes: Option<usize>,
    pub faults: Vec<FaultSite>,
}

pub(super) fn assemble<'a>(
    signature: &'a Signature,
    variant: &Variant,
    special: &[Special],
    u64_words: bool,
) -> Result<Assembly<'a>, String> {
    let source = variant.wgsl_source().unwrap_or_default();
    let Some(items) = items(source) else {
        let unclosed = || "its shader ends inside a declaration".into();
        return Err(reflect::parse(signature, source, source).err().unwrap_or_else(unclosed));
    };
    let entry = Entry::find(variant, source, &items)?;
    let own: Vec<_> =
        items.iter().filter(|item| attribute(&item.attributes, "binding").is_some()).collect();
    let (declared, generated): (Vec<_>, Vec<_>) =
        inputs(signature).partition(|input| own.iter().any(|item| item.name == input.name));
    let is = |input: &Input<'_>, kind: fn(usize) -> Special| matches!(input.resource, Resource::Slot(slot) if special.contains(&kind(slot)));
    if let Some(input) = declared.iter().find(|input| is(input, Special::Windowed)) {
        return Err(format!(
            "`{}` is larger than a binding, so its shader must use generated accessors",
            input.name
        ));
    }

    let mut bindings = Vec::new();
    let first = if own.is_empty() { 0 } else { AFTER_OWN_BINDINGS };
    let mut place = |resource, space| {
        let binding = first + bindings.len() as u32;
        bindings.push(Binding { group: 0, binding, resource, space, least_bytes: 0 });
        binding
    };
    let header = launch_header(signature, place(Resource::Header, Space::Uniform));
    let ours = format!("{}\n{header}", entry.source);
    let mut module = Module::new().used_by(&ours);
    for input in &generated {
        let space = input.space();
        let binding =
            wgsl::Binding::new(input.name, input.layout).space(space).u64_words(u64_words);
        let binding = binding.at(0, place(input.resource, space));
        module = module.binding(if is(input, Special::Windowed) {
            binding.window(WINDOW)
        } else if is(input, Special::Unverified) {
            binding
        } else {
            binding.size_checked_by_host()
        });
    }
    let generated = module.generate().map_err(|error| error.to_string())?;

    let mut tail = format!("\n{header}\n{}", generated.declarations);
    // The one mention that is always there is the function's own declaration.
    let mentions = wgsl::tokens(source)
        .chain(wgsl::tokens(&tail))
        .filter(|token| token.text == "dunnage_raise");
    let can_fault = mentions.count() > 1;
    if can_fault {
        let binding = place(Resource::Faults, Space::ReadWrite);
        _ = writeln!(tail, "\n{}", include_str!("faults.wgsl"));
        _ = writeln!(
            tail,
            "@group(0) @binding({binding}) var<storage, read_write> dunnage_faults: DunnageFaults;"
        );
    }
    let opens: String =
        generated.open_functions.iter().flatten().map(|open| format!("    {open}();\n")).collect();
    tail += &entry.wrapper(&opens, if can_fault { "    dunnage_report();\n" } else { "" });

    // A directive must come first. On the source's first line it moves no other.
    let head = if generated.needs_f16 { "enable f16; " } else { "" };
    Ok(Assembly {
        text: format!("{head}{}{tail}", entry.source),
        shown: format!("{head}{source}{tail}"),
        bindings,
        declared,
        item_axes: entry.item_axes,
        faults: generated.faults().to_vec(),
    })
}

pub(super) fn inputs(signature: &Signature) -> impl Iterator<Item = Input<'_>> {
    let slots = signature.slots().iter().enumerate().map(|(index, slot)| Input {
        name: slot.name(),
        layout: slot.layout(),
        resource: Resource::Slot(index),
        is_written: slot.access().writes(),
    });
    slots.chain(signature.params_layout().map(|layout| Input {
        name: Signature::PARAMS,
        layout,
        resource: Resource::Params,
        is_written: false,
    }))
}

impl Input<'_> {
    /// Parameters go in a uniform where they can, which is faster and leaves a storage binding free.
    fn space(&self) -> Space {
        match self.layout.rules() {
            _ if self.is_written => Space::ReadWrite,
            RuleSet::Uniform => Space::Uniform,
            RuleSet::Natural if self.resource == Resource::Params => Space::Uniform,
            _ => Space::Read,
        }
    }
}

fn launch_header(signature: &Signature, binding: u32) -> String {
    let symbols = signature.symbols();
    let fields: String = symbols.iter().map(|symbol| format!("    dim_{symbol}: u32,\n")).collect();
    let mut text = include_str!("launch.wgsl").replace('\r', "").replace("    // DIMS\n", &fields);
    _ = writeln!(
        text,
        "\n@group(0) @binding({binding}) var<uniform> dunnage_launch: DunnageLaunch;"
    );
    for symbol in symbols {
        _ = writeln!(
            text,
            "\nfn dim_{symbol}() -> u32 {{\n    return dunnage_launch.dim_{symbol};\n}}"
        );
    }
    text
}
