//! `dunnage selftest`.

use std::time::Instant;

use dunnage_host::harness::suite;
use dunnage_host::{Client, Options};
use serde_json::json;

use crate::Result;
use crate::report::{Report, progress, table};

#[derive(clap::Args)]
pub struct Arguments {
    /// Ask for WebGPU's default limits, in place of all that the adapter offers
    #[arg(long)]
    default_limits: bool,
}

pub fn run(&Arguments { default_limits }: &Arguments) -> Result<Report> {
    let gpu = Client::with_options(&Options { default_limits, ..Options::default() })?;
    let (suite, start) = (suite()?, Instant::now());
    let bar = progress("testing", suite.len() as u64);
    let errors: Vec<_> = bar
        .wrap_iter(suite.iter())
        .map(|(_, trip)| trip.run(&gpu).err().map(|error| error.to_string()))
        .collect();
    let cases = || suite.iter().map(|(name, _)| name.as_str()).zip(&errors);
    let failed = errors.iter().flatten().count();
    let (passed, info) = (suite.len() - failed, gpu.info());

    let verdict = |error: &Option<String>| {
        error.as_ref().map_or("ok".into(), |error| format!("FAILED: {error}"))
    };
    let rows: Vec<_> = cases().map(|(name, error)| (name, verdict(error))).collect();
    let seconds = start.elapsed().as_secs_f64();
    let text = format!(
        "{info}\n\n{}\n{passed} passed and {failed} failed in {seconds:.1} s\n",
        table(&rows)
    );
    let json = json!({
        "adapter": info.name,
        "backend": info.backend,
        "driver": info.driver,
        "default_limits": default_limits,
        "passed": passed,
        "failed": failed,
        "cases": cases().map(|(name, error)| json!({ "name": name, "error": error })).collect::<Vec<_>>(),
    });
    let failure = (failed > 0).then(|| format!("{failed} of {} round trips failed", suite.len()));
    Ok(Report { text, json, failure })
}
