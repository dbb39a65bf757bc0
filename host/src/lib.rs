//! The runtime of dunnage: derived values go to a GPU in one buffer each, and kernels are launched
//! on them by name.
//!
//! ```
//! use dunnage_host::{Client, Kernel, Signature};
//!
//! let double = Kernel::new(Signature::new("double").in_out::<[f32]>("data"))
//!     .wgsl("fn main(i: u32) { data_set(i, 2.0 * data(i)); }");
//!
//! let gpu = Client::new()?;
//! let mut data = gpu.upload(&vec![1.0f32, 2.0, 3.0])?;
//! gpu.launch(&double).bind("data", &mut data)?.run()?;
//! assert_eq!(gpu.read::<Vec<f32>>(&data)?, [2.0, 4.0, 6.0]);
//! # Ok::<(), dunnage_host::Error>(())
//! ```
#![cfg_attr(
    target_family = "wasm",
    expect(
        clippy::arc_with_non_send_sync,
        clippy::large_enum_variant,
        reason = "only a browser's wgpu handles are bound to one thread, and only its views are large"
    )
)]

mod backend;
mod buffer;
mod cache;
pub mod check;
mod client;
mod device;
mod error;
pub mod harness;
mod launch;
mod plan;
mod read;
mod records;
mod shader;
pub mod tuning;
mod update;
mod upload;

pub use backend::MemoryStats;
pub use backend::gpu::VertexLayout;
pub use buffer::{Buffer, RawBuffer};
pub use client::Client;
pub use device::{DeviceInfo, LaunchStats, Limits, Options, UploadPath};
pub use dunnage_kernels::{
    Access, Arguments, Dim, Dims, Failure, Grid, Kernel, Signature, Slot, Variant,
};
pub use error::{Error, Fault, LaunchProblem, Result};
pub use harness::{round_trip, round_trip_async};
pub use launch::{Argument, Clock, Launch, Timing};
pub use plan::{ArgumentLog, Dispatch, LogEntry, Plan, Planner};
pub use read::BufferView;
pub use records::Records;
pub use update::Update;
pub use wgpu;
