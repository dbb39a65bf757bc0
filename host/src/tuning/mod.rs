//! Measuring kernels, and choosing among their variants.
//!
//! A launch of a kernel that has several variants needs nothing more. The first launch of each
//! size measures them on copies of its buffers, and the result is kept in the user's cache folder.
//! [`Client::with_tuning`](crate::Client::with_tuning) changes that, and
//! [`Launch::choice`](crate::Launch::choice) says what was chosen and why.
//!
//! ```
//! use dunnage_host::tuning::{Reason, Store, Tuning};
//! use dunnage_host::{Client, Kernel, Signature, Variant};
//!
//! let source = "fn main(i: u32) { data_set(i, 2.0 * data(i)); }";
//! let double = Kernel::new(Signature::new("double").in_out::<[f32]>("data"))
//!     .variant(Variant::new("small").wgsl(source).group_size([32, 1, 1]))
//!     .variant(Variant::new("large").wgsl(source).group_size([256, 1, 1]));
//!
//! let gpu = Client::new()?.with_tuning(Tuning { cache: Store::Memory, ..Tuning::default() });
//! let mut data = gpu.upload(&vec![1.0f32, 2.0, 3.0])?;
//! let mut launch = gpu.launch(&double);
//! launch.bind("data", &mut data)?.run()?;
//! assert_eq!(launch.choice()?.reason, Reason::Cached);
//! assert_eq!(gpu.read::<Vec<f32>>(&data)?, [2.0, 4.0, 6.0]);
//! # Ok::<(), dunnage_host::Error>(())
//! ```

mod checksum;
mod choice;
mod outputs;
mod race;
mod records;
mod rehearsal;
mod runner;
mod selector;
mod stopwatch;
mod tuner;

use std::env;
use std::path::PathBuf;

pub use choice::{Choice, Outcome, Reason, Trial};
pub use dunnage_kernels::selection::*;
pub use runner::{Measurement, Runner};
pub use selector::Selector;
pub use stopwatch::Stopwatch;

use crate::DeviceInfo;

/// How variants are chosen. The default measures, and remembers in the user's cache folder.
#[derive(Clone, Debug, Default)]
pub struct Tuning {
    /// What to do about a problem that is not in the cache.
    pub policy: Policy,
    /// Where measurements are kept.
    pub cache: Store,
    /// How they are taken.
    pub stopwatch: Stopwatch,
}

/// What to do about a problem that is not in the cache. [`Launch::variant`](crate::Launch::variant)
/// overrides either.
#[derive(Clone, Debug, Default)]
pub enum Policy {
    /// Measure the variants.
    #[default]
    Tune,
    /// Measure nothing. Take this library's nearest row, or else the first eligible variant.
    Predict(Library),
}

/// Where measurements are kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Store {
    /// `dunnage` in the user's cache folder. Where there is none, as in a browser, memory.
    #[default]
    User,
    /// This folder, which is made when there is something to put in it.
    Folder(PathBuf),
    /// Only for as long as the client lives.
    Memory,
}

impl Store {
    fn folder(&self) -> Option<PathBuf> {
        match self {
            Self::User => Some(user_cache()?.join("dunnage")),
            Self::Folder(folder) => Some(folder.clone()),
            Self::Memory => None,
        }
    }
}

fn user_cache() -> Option<PathBuf> {
    let named = |variable| env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    if cfg!(windows) {
        named("LOCALAPPDATA")
    } else if cfg!(target_vendor = "apple") {
        Some(env::home_dir()?.join("Library/Caches"))
    } else {
        named("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))
    }
}

fn runs_shaders(hardware: &Hardware) -> bool {
    hardware.backend != "cpu"
}

impl From<&DeviceInfo> for Hardware {
    fn from(info: &DeviceInfo) -> Self {
        Self {
            name: info.name.clone(),
            backend: info.backend.clone(),
            driver: info.driver.clone(),
            vendor_id: info.vendor_id,
            device_id: info.device_id,
            group_invocations: info.limits.group_invocations,
            group_memory_bytes: info.limits.group_memory_bytes,
        }
    }
}
