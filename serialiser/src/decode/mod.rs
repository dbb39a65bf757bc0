//! Bytes to values and views. Nothing here trusts its input.

mod array_ref;
mod collect;
mod cursor;
mod deserialiser;
mod reader;
mod record;

pub use array_ref::{ArrayRef, Iter};
#[cfg(feature = "alloc")]
pub(crate) use collect::try_collect;
pub(crate) use collect::try_from_fn;
pub(crate) use cursor::{Cursor, Rows, Span};
pub(crate) use deserialiser::advance;
pub use deserialiser::{Deserialiser, from_bytes, view};
pub use reader::{Reader, Source};
pub use record::Record;
pub(crate) use record::check_records;
