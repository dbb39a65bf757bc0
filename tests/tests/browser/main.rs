//! Headless Chromium, whose shader compiler and device share nothing with wgpu's.

mod chromium;
mod gemm;
mod page;
mod shaders;
mod tracing;
