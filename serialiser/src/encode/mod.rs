//! Values to bytes. A value is measured, the sink lends that much memory, and the value is written into it.

mod arrays;
#[cfg(feature = "std")]
mod chunks;
mod framing;
mod measure;
mod members;
mod output;
mod serialiser;
mod writer;

#[cfg(feature = "alloc")]
pub(crate) use arrays::slots;
pub(crate) use arrays::{array, array_count, records};
#[cfg(feature = "std")]
pub(crate) use chunks::in_chunks;
pub(crate) use framing::{Unpadded, append, measure};
pub use members::Visitor;
pub(crate) use members::{members_as_record, members_in_turn, record, value};
pub use output::Output;
#[cfg(feature = "alloc")]
pub use serialiser::to_vec;
pub use serialiser::{Serialiser, encode, encoded_len, unpadded_len};
pub use writer::Writer;
