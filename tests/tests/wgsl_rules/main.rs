//! `Storage` and `Uniform` rules, against the WGSL specification, naga and encase.

mod against_encase;
mod against_naga;
mod cases;
mod checking;
