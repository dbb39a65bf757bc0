//! Kernel signatures and kernels, in WGSL and in `no_std` Rust.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod bvh;
