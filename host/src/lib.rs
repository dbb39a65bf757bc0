//! The wgpu runtime.

pub mod check;
