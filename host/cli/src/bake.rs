//! `dunnage bake`.

use std::path::PathBuf;

use dunnage::container;
use dunnage::rules::Natural;
use indicatif::HumanBytes;

use crate::Result;
use crate::files::Output;
use crate::report::{Report, table};
use crate::scene::{Needs, Source};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Where to write the container
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(Arguments { source, out }: &Arguments) -> Result<Report> {
    let mut file = Output::create(out, &source.mesh)?;
    let loaded = source.load(Needs::default())?;
    file.spare(&loaded.companions)?;
    let bytes = container::to_vec::<Natural>(&loaded.scene)?;
    file.write(&bytes)?;
    file.finish()?;

    let (mut rows, mut json) = loaded.describe(source);
    rows.push(("wrote", format!("{}, {}", out.display(), HumanBytes(bytes.len() as u64))));
    json["out"] = out.to_string_lossy().into();
    json["file_bytes"] = bytes.len().into();
    Ok(Report::new(table(&rows), json))
}
