//! Generated shaders, run by a few lines of JavaScript.

use dunnage::layout::{Alignment, Kind, Scalar};
use dunnage::random::{Floats, Random};
use dunnage::rules::RuleSet;
use dunnage::wgsl::{Binding, Module};
use dunnage_host::harness::{RoundTrip, suite};
use dunnage_tests::layouts::random_layout;
use dunnage_tests::words;
use serde_json::{Value, json};
use tiny_http::Response;

use crate::chromium;

/// Each job is compiled, and dispatched if it has buffers. Each result has an `error` or the `buffers`.
pub fn run(jobs: &[Value]) -> Vec<Value> {
    let respond = |_: &str| Response::from_data(json!(jobs).to_string());
    match chromium::visit(include_str!("shaders.html"), respond) {
        Value::Array(results) => results,
        failure => panic!("the page failed: {failure}"),
    }
}

pub fn numbers(list: &Value) -> Vec<u32> {
    list.as_array().unwrap().iter().map(|word| word.as_u64().unwrap() as u32).collect()
}

#[test]
fn round_trips_give_the_same_results_and_whole_modules_compile() {
    let mut trips = suite().unwrap();
    let mut modules = Vec::new();
    for seed in 0..60 {
        let layout = random_layout(RuleSet::ALL[seed as usize % 3], seed)
            .with_base_alignment(Alignment::of(1 << (seed % 7)));
        let binding = Binding::new("data", &layout);
        let binding = if layout.rules() == RuleSet::Uniform { binding } else { binding.writable() };
        // Chromium's software device has no f16, which only plain declarations need.
        if !layout.rules().is_wgsl()
            || layout.nodes().iter().all(|node| node.kind != Kind::Scalar(Scalar::F16))
        {
            modules.push(Module::new().binding(binding).generate().unwrap().to_string());
        }
        if !layout.rules().is_wgsl() && seed < 30 {
            let stream = Random::default().floats(Floats::Any).bytes(&layout, seed);
            trips.push((format!("random layout {seed}"), RoundTrip::new(layout, stream).unwrap()));
        }
    }
    let trials: Vec<_> = trips
        .iter()
        .flat_map(|(name, trip)| trip.trials().unwrap().into_iter().map(move |trial| (name, trial)))
        .collect();
    let jobs = trials.iter().map(|(_, trial)| {
        json!({ "wgsl": trial.wgsl, "invocations": trial.invocations, "buffers": [words(&trial.data()), trial.tasks, trial.flat] })
    });
    let jobs: Vec<_> = jobs.chain(modules.iter().map(|wgsl| json!({ "wgsl": wgsl }))).collect();

    let results = run(&jobs);
    assert_eq!(results.len(), jobs.len());
    for (job, result) in jobs.iter().zip(&results) {
        assert!(
            result["error"].is_null(),
            "{}\n{}",
            job["wgsl"].as_str().unwrap(),
            result["error"].as_str().unwrap()
        );
    }
    for ((name, trial), result) in trials.iter().zip(&results) {
        let data: Vec<u8> =
            numbers(&result["buffers"][0]).into_iter().flat_map(u32::to_le_bytes).collect();
        trial
            .judge(&data, &numbers(&result["buffers"][2]))
            .unwrap_or_else(|mismatch| panic!("{name}: {mismatch}"));
    }
}
