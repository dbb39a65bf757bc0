//! What the fuzz targets and their seeded tests do with any bytes.
//!
//! Each target panics on a fault, and otherwise says whether the bytes got past the parser.

mod container;
mod layout;
mod library;
mod stream;

pub use container::reseal;
pub use layout::wgsl;

/// One way in for bytes from outside.
pub struct Target {
    /// Its name under `fuzz/`.
    pub name: &'static str,
    /// Tries an input.
    pub run: fn(&[u8]) -> bool,
    /// Inputs that get past the parser, to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// A whole file, as `dunnage inspect` and a typed open see it.
pub const CONTAINER: Target =
    Target { name: "container", run: container::run, seeds: container::seeds };

/// Any description that the builder accepts, with any stream, through the inspector and the WGSL generator.
pub const LAYOUT: Target = Target { name: "layout", run: layout::run, seeds: layout::seeds };

/// A solution library, as a container or as text, through a lookup and both writers.
pub const LIBRARY: Target = Target { name: "library", run: library::run, seeds: library::seeds };

/// Streams of known types, owned, in place and by their layouts, and stored trees.
pub const STREAM: Target = Target { name: "stream", run: stream::run, seeds: stream::seeds };

/// Fails if a terminal would take any of `text` as a command.
#[track_caller]
pub fn assert_is_text(text: &str) {
    assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
}

/// The value, or else `None` once the error is known to be fit to print.
fn accepted<T>(result: Result<T, impl std::error::Error>) -> Option<T> {
    result.inspect_err(|error| assert_is_text(&error.to_string())).ok()
}
