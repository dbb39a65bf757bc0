//! Choosing a kernel's variant from a table of measurements, with no device.
//!
//! A [`Library`] holds [`Row`]s: on such hardware, at these sizes, this variant took this long.
//! [`Library::find`] gives the nearest row that is eligible for a [`Problem`]. The tuner's cache is
//! the same table. `docs/tuning.md` specifies both of its forms.
//!
//! ```
//! use dunnage_kernels::selection::{Hardware, Library, Problem};
//! use dunnage_kernels::{Kernel, Signature, Variant};
//!
//! let library: Library = "dunnage-library 1
//!     kernel sum
//!     sizes n
//!     1034 serial 900
//!     8192 tree 2100"
//!     .parse()?;
//! let sum = Kernel::new(Signature::new("sum").input::<[f32]>("data").shape(["n"]))
//!     .variant(Variant::new("serial"))
//!     .variant(Variant::new("tree"));
//! let found = library.find(&Hardware::default(), &Problem::new(&sum, [("n", 1419)])?)?;
//! assert_eq!(&*found.row.variant, "serial");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod condition;
mod error;
mod find;
mod hardware;
mod library;
mod nearest;
mod problem;
mod row;
mod stored;
mod text;
mod words;

pub use condition::{Condition, Test};
pub use error::{LibraryError, UnknownSize};
pub use find::{Match, NoMatch, Refusal};
pub use hardware::Hardware;
pub use library::Library;
pub use problem::Problem;
pub use row::{Row, Scope};
