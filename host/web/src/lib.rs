//! An example page that runs dunnage on a browser's WebGPU. `cargo run -p dunnage-web` builds and serves it.
//!
//! In the browser this crate is what the page calls. Anywhere else it is what builds the page.

#[cfg(target_family = "wasm")]
mod demo;
#[cfg(not(target_family = "wasm"))]
mod site;

#[cfg(not(target_family = "wasm"))]
pub use site::{Error, Site};
