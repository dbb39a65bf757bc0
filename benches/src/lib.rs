//! Workloads, written once for the scoreboard and the criterion benches.
//!
//! Each module of [`rows`] sets up a family of workloads, hands them to a [`Bench`], and checks
//! their results.

mod bench;
pub mod human;
pub mod rows;
mod scoreboard;

pub use bench::{Bench, Result, Row, Work, check};
pub use scoreboard::{Race, Scoreboard};
