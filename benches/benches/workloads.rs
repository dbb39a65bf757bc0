//! Every timed row of the scoreboard as a criterion group, with a function for each side.
//!
//! `cargo bench -p dunnage-benches --bench workloads -- [ID-PREFIX] [CRITERION OPTIONS]`

use criterion::{BenchmarkId, Criterion};
use dunnage_benches::{Bench, Result, Row, Work, rows};

struct Groups {
    criterion: Criterion,
    /// Criterion filters by it too, but only after a workload's slow set-up.
    prefix: String,
}

impl Bench for Groups {
    fn prefix(&self) -> &str {
        &self.prefix
    }

    fn race(&mut self, row: Row<'_>, ours: Work<'_>, peer: Work<'_>) -> Result {
        ours()?;
        peer()?;
        let mut group = self.criterion.benchmark_group(row.id);
        let mut add = |side: &str, work: Work<'_>| {
            group.bench_function(BenchmarkId::new(side, row.case), |bencher| {
                bencher.iter(|| work().expect("a workload that ran once runs again"));
            });
        };
        add(&format!("dunnage against {}", row.peer), ours);
        add(row.peer, peer);
        Ok(())
    }

    fn times(&mut self, _: Row<'_>, _: f64, _: f64) -> Result {
        Ok(())
    }

    fn ratio(&mut self, _: Row<'_>, _: f64) -> Result {
        Ok(())
    }
}

fn main() -> Result {
    let criterion = Criterion::default().sample_size(20).configure_from_args();
    let prefix = std::env::args().nth(1).filter(|first| !first.starts_with('-'));
    let mut groups = Groups { criterion, prefix: prefix.unwrap_or_default() };
    rows::FAMILIES.iter().try_for_each(|family| family(&mut groups))?;
    groups.criterion.final_summary();
    Ok(())
}
