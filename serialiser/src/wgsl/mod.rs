//! WGSL that reads and writes a layout in place, on core WebGPU.
//!
//! ```
//! use dunnage::wgsl::{Binding, Module};
//! use dunnage::{DeviceData, layout::Layout, rules::Natural};
//!
//! #[derive(DeviceData)]
//! struct Scene { exposure: f32, heights: Vec<u8> }
//!
//! let layout = Layout::of::<Scene, Natural>();
//! let wgsl = Module::new().binding(Binding::new("scene", &layout).at(0, 0)).generate()?.to_string();
//! assert!(wgsl.contains("fn scene_heights(i: u32) -> u32"));
//! # Ok::<(), dunnage::wgsl::Error>(())
//! ```
//!
//! A `Natural` layout becomes an array of words, `NAME_open()`, which follows the length prefixes and is
//! called once an invocation, and a function for each [`Operation`] on each field. A `Storage` or `Uniform`
//! layout becomes plain `struct` and `var` declarations.

mod accessors;
mod address;
mod binding;
mod budget;
mod bulk;
mod error;
mod fault;
mod generated;
mod generator;
mod library;
mod load;
mod module;
mod names;
mod plain;
mod route;
mod scalars;
mod sites;
mod store;
mod tokens;
mod types;
mod walk;
mod words;

pub use binding::{Binding, Space, Window, device_bytes};
pub use error::Error;
pub use fault::FaultSite;
pub use generated::{Accessor, Generated};
pub use module::{Module, declarations};
pub use names::member_names;
pub use sites::Operation;
pub use tokens::{Token, tokens};
pub use words::Words;

/// Appends a formatted line to a `String`.
macro_rules! line {
    ($text:expr, $($format:tt)*) => {{
        $text.push_str(&alloc::format!($($format)*));
        $text.push('\n');
    }};
}
use line as push_line;
