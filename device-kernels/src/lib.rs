//! Kernel signatures and kernels, in WGSL and in `no_std` Rust.
//!
//! ```
//! use dunnage_kernels::{Kernel, Signature};
//!
//! let signature = Signature::new("halve").in_out::<[f32]>("data");
//! let halve = Kernel::new(signature).wgsl("fn main(i: u32) { data_set(i, data(i) / 2.0); }");
//! assert_eq!(halve.signature().slots()[0].name(), "data");
//! ```
//!
//! `dunnage-host` launches such a kernel. [`bvh`] is a tree that your own shaders can trace.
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
