//! Kernel signatures and kernels, in WGSL and in `no_std` Rust.
#![no_std]
