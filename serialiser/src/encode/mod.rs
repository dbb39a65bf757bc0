//! Values to bytes. A value is measured, the sink lends that much memory, and the value is written into it.

mod arrays;
mod members;
mod output;
mod serialiser;
mod writer;

pub(crate) use arrays::{array, array_count, records, slots};
pub use members::Visitor;
pub(crate) use members::{members_as_record, members_in_turn, record, value};
pub use output::Output;
#[cfg(feature = "alloc")]
pub use serialiser::to_vec;
pub use serialiser::{Serialiser, encode, encoded_len, unpadded_len};
pub(crate) use serialiser::{Unpadded, append, default_base, measure};
pub use writer::{BulkCopy, Writer};
