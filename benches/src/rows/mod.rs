//! One module for each family of rows.

mod launches;
mod plain_wgpu;
mod trace;
mod transfers;

use crate::{Bench, Result};

/// Every family, in the order they are run.
#[rustfmt::skip]
pub const FAMILIES: &[fn(&mut dyn Bench) -> Result] = &[
    transfers::uploads,
    transfers::update,
    transfers::read,
    launches::run,
    trace::run,
];
