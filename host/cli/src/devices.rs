//! `dunnage devices`.

use dunnage_host::{Client, DeviceInfo};
use glam::UVec2;
use indicatif::HumanBytes;
use serde_json::{Value, json};

use crate::Result;
use crate::model::Model;
use crate::report::{Report, busy, table};
use crate::scene::format;

pub const INSTALL: &str = "On Debian or Ubuntu, `sudo apt-get install mesa-vulkan-drivers libvulkan1` installs a software driver";

#[derive(clap::Args)]
pub struct Arguments {
    /// Time both formats of tree on the default adapter, and remember the faster for `--format auto`
    #[arg(long)]
    measure: bool,
}

pub fn run(arguments: &Arguments) -> Result<Report> {
    let mut report = list()?;
    if arguments.measure {
        let (client, _spinner) = (Client::new()?, busy("measuring"));
        let choice = format::measure(&client, &Model::built_in(), UVec2::new(400, 300))?;
        report.text += &format!("\nOn {}, the format to use is {choice}\n", client.info());
        report.json["format"] = choice.variant.as_str().into();
    }
    Ok(report)
}

fn list() -> Result<Report> {
    let adapters = Client::adapters()?;
    let text = match adapters.is_empty() {
        true => format!("No GPU adapter was found. {INSTALL}.\n"),
        false => adapters.iter().map(describe).collect::<Vec<_>>().join("\n"),
    };
    Ok(Report::new(text, json!({ "adapters": adapters.iter().map(to_json).collect::<Vec<_>>() })))
}

fn describe(info: &DeviceInfo) -> String {
    let limits = &info.limits;
    let software = if info.is_software { ", in software" } else { "" };
    table(&[
        ("adapter", info.name.clone()),
        ("driver", format!("{}, {}{software}", info.backend, info.driver)),
        ("uploads", info.upload_path.to_string()),
        ("buffers", format!("up to {}", HumanBytes(limits.buffer_bytes))),
        (
            "bindings",
            format!(
                "{}, each up to {}",
                limits.storage_bindings,
                HumanBytes(limits.storage_binding_bytes)
            ),
        ),
        (
            "workgroups",
            format!(
                "{} an axis, each up to {} invocations",
                limits.groups_per_axis, limits.group_invocations
            ),
        ),
    ])
}

fn to_json(info: &DeviceInfo) -> Value {
    let limits = &info.limits;
    json!({
        "name": info.name,
        "backend": info.backend,
        "driver": info.driver,
        "software": info.is_software,
        "upload_path": info.upload_path.to_string(),
        "timestamps": info.timestamps,
        "limits": {
            "buffer_bytes": limits.buffer_bytes,
            "storage_binding_bytes": limits.storage_binding_bytes,
            "storage_bindings": limits.storage_bindings,
            "storage_offset_alignment": limits.storage_offset_alignment,
            "uniform_binding_bytes": limits.uniform_binding_bytes,
            "groups_per_axis": limits.groups_per_axis,
            "group_invocations": limits.group_invocations,
            "group_memory_bytes": limits.group_memory_bytes,
        },
    })
}
