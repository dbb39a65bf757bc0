//! From a command's options to the one value that a trace uploads.

mod aim;
mod baked;
pub mod format;
mod source;

pub use dunnage_kernels::render::{Camera, Material, Scene};
pub use source::{Loaded, Needs, Source};
