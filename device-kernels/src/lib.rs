//! Kernel signatures and kernels, in WGSL and in `no_std` Rust.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod bvh;
#[cfg(feature = "alloc")]
pub mod elementwise;
#[cfg(feature = "alloc")]
pub mod gemm;
#[cfg(feature = "render")]
pub mod render;
#[cfg(feature = "alloc")]
pub mod selection;
#[cfg(feature = "alloc")]
mod signature;
mod update;

#[cfg(feature = "alloc")]
pub use signature::*;
pub use update::PartialUpdate;
