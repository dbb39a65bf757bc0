//! One module for each family of rows.

mod accessors;
mod encoding;
mod launches;
mod plain_wgpu;
pub mod selection;
mod shapes;
mod trace;
mod transfers;
mod tuning;
mod words;

use crate::{Bench, Result};

/// Every family, in the order they are run.
#[rustfmt::skip]
pub const FAMILIES: &[fn(&mut dyn Bench) -> Result] = &[
    transfers::uploads,
    transfers::update,
    transfers::read,
    launches::run,
    trace::run,
    encoding::arrays,
    encoding::records,
    shapes::run,
    encoding::view,
    encoding::halves,
    accessors::reads,
    accessors::writes,
    accessors::columns,
    selection::run,
    tuning::tune_time,
    tuning::gemm_selected,
];
