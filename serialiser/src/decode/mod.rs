//! Bytes to values and views. Nothing here trusts its input.

mod array_ref;
mod cursor;
mod deserialiser;
mod reader;
mod record;

pub use array_ref::{ArrayRef, Iter};
pub(crate) use cursor::{Cursor, Rows, Span};
pub(crate) use deserialiser::advance;
pub use deserialiser::{Deserialiser, from_bytes, from_unpadded_bytes, view, view_unpadded};
pub use reader::{Reader, Source};
pub use record::Record;
pub(crate) use record::check_records;
