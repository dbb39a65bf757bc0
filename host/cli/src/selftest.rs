//! `dunnage selftest`.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use std::{iter, thread};

use dunnage_host::harness::{RoundTrip, suite};
use dunnage_host::{Client, Options};
use serde_json::json;

use crate::Result;
use crate::report::{Report, progress, table};

const MOST_DEVICES: usize = 4;

#[derive(clap::Args)]
pub struct Arguments {
    /// Ask for WebGPU's default limits, in place of all that the adapter offers
    #[arg(long)]
    default_limits: bool,
}

pub fn run(&Arguments { default_limits }: &Arguments) -> Result<Report> {
    let options = Options { default_limits, ..Options::default() };
    let gpu = Client::with_options(&options)?;
    let (suite, start) = (suite()?, Instant::now());
    let errors = run_all(&suite, &gpu, &options);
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

/// Nearly all of the time goes to compiling shaders, which some drivers do one at a time for each
/// device. So each thread has its own, if more can be opened.
fn run_all(suite: &[(String, RoundTrip)], gpu: &Client, options: &Options) -> Vec<Option<String>> {
    let (bar, next) = (progress("testing", suite.len() as u64), AtomicUsize::new(0));
    let errors: Vec<_> = suite.iter().map(|_| OnceLock::new()).collect();
    let work = |gpu: &Client| {
        let turns = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in turns.take_while(|&index| index < suite.len()) {
            if let Err(error) = suite[index].1.run(gpu) {
                _ = errors[index].set(error.to_string());
            }
            bar.inc(1);
        }
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_DEVICES);
    let others: Vec<_> = (1..threads).map_while(|_| Client::with_options(options).ok()).collect();
    thread::scope(|scope| {
        for gpu in &others {
            scope.spawn(|| work(gpu));
        }
        work(gpu);
    });
    errors.into_iter().map(OnceLock::into_inner).collect()
}
