//! `dunnage wgsl`.

use std::path::PathBuf;

use dunnage::container;
use dunnage::inspect::inspect_first;
use dunnage::wgsl::{Binding, Module};
use serde_json::json;

use crate::report::Report;
use crate::{Context, Result};

#[derive(clap::Args)]
pub struct Arguments {
    /// Any container
    file: PathBuf,
    /// What the binding and its accessors are called [default: after the type]
    #[arg(long)]
    name: Option<String>,
    /// The binding's group
    #[arg(long, default_value_t = 0, value_name = "N")]
    group: u32,
    /// The binding's number
    #[arg(long, default_value_t = 0, value_name = "N")]
    binding: u32,
    /// Let shaders write it too
    #[arg(long)]
    writable: bool,
}

pub fn run(Arguments { file, name, group, binding, writable }: &Arguments) -> Result<Report> {
    let loaded = container::load(file)?;
    let container = loaded.container();
    let layout = container.layout().within(file.display())?;
    // Accessors trust a stream's counts and offsets, so the stream is checked before it is given any.
    let inspection = inspect_first(&layout, container.stream(), 0).within(file.display())?;

    let name = name.clone().unwrap_or_else(|| inspection.root_name());
    let binding = Binding::new(&name, &layout).at(*group, *binding);
    let module = Module::new().binding(if *writable { binding.writable() } else { binding });
    let generated = module.generate().within(file.display())?;

    let offset = container.stream_offset() - layout.lead_in();
    let text = format!(
        "// For containers with the fingerprint {}.\n\
         // Bind this one from byte {offset} to its end, with zeros up to a multiple of 16.\n\n{generated}",
        layout.fingerprint()
    );
    let json = json!({
        "wgsl": text,
        "open": generated.open_functions[0],
        "accessors": generated.accessors.iter().map(|accessor| &accessor.name).collect::<Vec<_>>(),
        "bind_offset": offset,
    });
    Ok(Report::new(text, json))
}
