//! Every timed row of the scoreboard as a criterion group, with a function for each side.

use criterion::{BenchmarkId, Criterion};
use dunnage_benches::{Bench, Result, Row, Work, rows};

struct Groups(Criterion);

impl Bench for Groups {
    /// Criterion does not tell what its filter is.
    fn wants(&self, _: &str) -> bool {
        true
    }

    fn race(&mut self, row: Row<'_>, ours: Work<'_>, peer: Work<'_>) -> Result {
        ours()?;
        peer()?;
        let mut group = self.0.benchmark_group(row.id);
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
    let mut groups = Groups(Criterion::default().sample_size(20).configure_from_args());
    rows::FAMILIES.iter().try_for_each(|family| family(&mut groups))?;
    groups.0.final_summary();
    Ok(())
}
