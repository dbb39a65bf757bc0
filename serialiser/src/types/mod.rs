//! `DeviceData` for the types that users do not own, one family a file.

#[cfg(feature = "alloc")]
mod append;
mod array_length;
mod arrays;
mod atomic;
#[cfg(feature = "alloc")]
mod columns;
mod fields;
mod fixed_array;
#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "alloc")]
mod heap;
#[cfg(feature = "heapless")]
mod heapless;
#[cfg(feature = "mint")]
mod mint;
mod normalised;
mod option;
mod scalars;
mod stored_as;
mod strings;
mod tuples;
mod vector;

#[cfg(feature = "alloc")]
pub use append::Append;
pub use array_length::ArrayLength;
pub use arrays::Array;
pub use atomic::Atomic;
#[cfg(feature = "alloc")]
pub use columns::{Columns, ColumnsRef};
pub use fields::Fields;
pub use normalised::{Snorm8, Snorm16, Unorm8, Unorm16};
pub use vector::{Matrix, Vector};
