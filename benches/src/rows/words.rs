//! Runs a row of shaders with each width of word that our accessors may move.

use dunnage_host::{Client, Options};

use crate::{Bench, Result, Row};

/// Whether [`with_each_width`] would run any row whose id starts with `prefix`.
pub fn wants(bench: &dyn Bench, prefix: &str) -> bool {
    bench.wants(prefix) || bench.wants(&format!("core-{prefix}"))
}

/// Runs `row` on a default client, which on a software driver moves 64-bit words. Then runs it as
/// `core-ID`, with no optional feature and no target: that moves 32-bit words, as the peers do.
pub fn with_each_width(
    bench: &mut dyn Bench,
    row: Row<'_>,
    mut run: impl FnMut(&mut dyn Bench, &Client, Row<'_>) -> Result,
) -> Result {
    let core = Row { id: &format!("core-{}", row.id), target: None, ..row };
    for (row, default_limits) in [(row, false), (core, true)] {
        if bench.wants(row.id) {
            run(
                bench,
                &Client::with_options(&Options { default_limits, ..Options::default() })?,
                row,
            )?;
        }
    }
    Ok(())
}
