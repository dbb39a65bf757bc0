//! The BVH in both formats, in Rust and on a device, against brute force in `f64`.

mod boxes;
mod cases;
mod composition;
mod outside;
mod properties;
mod scenes;
mod shaders;
mod tracing;
mod updates;
