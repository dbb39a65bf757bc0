//! Each step from a library's bytes to a launch's plan, with no device.

use std::sync::Arc;

use criterion::Criterion;
use dunnage_benches::Result;
use dunnage_benches::rows::selection::Workload;
use dunnage_host::tuning::{Library, Problem};
use dunnage_host::{Limits, Plan, Planner};
use dunnage_kernels::gemm::{Product, Scale};

/// `step` gets the place of another problem each time, and is told whether to make its log.
fn with_and_without_log(
    criterion: &mut Criterion,
    name: &str,
    turns: usize,
    step: impl Fn(usize, bool) -> Result,
) {
    for (suffix, is_logged) in [("", false), (", with the log", true)] {
        add(criterion, &format!("{name}{suffix}"), turns, |at| step(at, is_logged));
    }
}

fn add<T>(criterion: &mut Criterion, name: &str, turns: usize, step: impl Fn(usize) -> Result<T>) {
    let mut at = 0;
    criterion.bench_function(&format!("selection/{name}"), |bencher| {
        bencher.iter(|| {
            at = (at + 1) % turns;
            step(at).expect("every step succeeds")
        });
    });
}

fn main() -> Result {
    let criterion = &mut Criterion::default().sample_size(20).configure_from_args();
    let workload = Workload::new()?;
    let Workload { kernel, hardware, library, products, problems } = &workload;
    let (bytes, text): (Arc<[u8]>, _) = (library.as_bytes().into(), library.to_string());
    add(criterion, "load the container", 1, |_| Ok(Library::open(bytes.clone())?));
    add(criterion, "load the text", 1, |_| Ok(text.parse::<Library>()?));
    add(criterion, "make a problem", products.len(), |at| {
        Ok(Problem::new(kernel, products[at].dims())?)
    });

    let find = |at: usize, is_logged: bool| -> Result<_> {
        std::hint::black_box(is_logged.then(|| library.refusals(hardware, &problems[at])));
        Ok(library.find(hardware, &problems[at])?.row.variant)
    };
    with_and_without_log(criterion, "find", problems.len(), |at, is_logged| {
        find(at, is_logged).map(drop)
    });
    let selector = workload.selector();
    with_and_without_log(criterion, "find cached", 100, |at, is_logged| {
        let choice = selector.select(&problems[at]).ok_or("no choice")?;
        std::hint::black_box(is_logged.then(|| choice.to_string()));
        Ok(())
    });

    let mut limits = Limits::default();
    (limits.buffer_bytes, limits.storage_binding_bytes) = (1 << 30, 1 << 30);
    let planner = Planner::new(limits);
    let plan = |product: &Product, variant: &str, is_logged: bool| -> Result {
        let mut launch = planner.launch(kernel);
        launch.dims(product.dims())?.params(&Scale::default())?.variant(variant)?;
        for (slot, len) in ["a", "b", "c"].into_iter().zip(product.lengths()) {
            launch.assume(slot, [u32::try_from(len)?])?;
        }
        let plan: Plan = std::hint::black_box(launch.plan()?);
        std::hint::black_box(
            is_logged.then(|| plan.argument_log()).transpose()?.map(|log| log.to_string()),
        );
        Ok(())
    };
    with_and_without_log(criterion, "plan", products.len(), |at, is_logged| {
        plan(&products[at], "tile_4x4", is_logged)
    });
    with_and_without_log(criterion, "find and plan", products.len(), |at, is_logged| {
        plan(&products[at], &find(at, is_logged)?, is_logged)
    });
    criterion.final_summary();
    Ok(())
}
