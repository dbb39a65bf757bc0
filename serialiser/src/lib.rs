//! One derive turns a Rust value into an aligned byte stream that shaders and microcontrollers use in place.
//!
//! ```
//! use dunnage::{Deserialiser, DeviceData, Serialiser, f16};
//!
//! #[derive(DeviceData, Debug, PartialEq)]
//! enum Material { Diffuse { albedo: [u8; 3] }, Metal { roughness: f16 } }
//!
//! #[derive(DeviceData)]
//! struct Scene { materials: Vec<Material>, meshes: Vec<Vec<u32>> }
//!
//! let scene = Scene { materials: vec![Material::Metal { roughness: f16::ONE }], meshes: vec![vec![], vec![4, 5]] };
//! let mut serialiser = Serialiser::<16>::new();
//! serialiser.write(&scene)?;
//!
//! let view = Deserialiser::<16>::new(serialiser.as_bytes()).view::<Scene>()?;
//! assert_eq!(view.materials.get(0), Some(Material::Metal { roughness: f16::ONE }));
//! assert_eq!(view.meshes.get(1).unwrap().as_slice()?, [4, 5]);
//! # Ok::<(), dunnage::Error>(())
//! ```
//!
//! The crate is `no_std` and needs no allocator. Each feature only adds: `std` and `derive` (the defaults),
//! `alloc`, `glam`, `mint`, `heapless`, `defmt` and `proptest`.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// Counts and offsets are `u32`, and a narrower `usize` would misread them.
const _: () = assert!(usize::BITS >= 32, "dunnage needs a target of at least 32 bits");

mod base;
pub mod container;
mod copy;
mod data;
mod decode;
mod encode;
mod error;
pub mod halves;
#[cfg(feature = "alloc")]
pub mod inspect;
pub mod layout;
mod memory;
#[cfg(feature = "alloc")]
pub mod outline;
#[cfg(feature = "alloc")]
pub mod random;
pub mod rules;
pub mod sink;
mod types;
#[cfg(feature = "alloc")]
mod walk;
#[cfg(feature = "alloc")]
pub mod wgsl;

pub use base::{Base, encode_elements};
pub use data::{DeviceData, Fixed, Size, Variable, View, assert_same_layout};
pub use decode::{ArrayRef, Deserialiser, Iter, from_bytes, view};
#[cfg(feature = "derive")]
pub use dunnage_derive::DeviceData;
#[cfg(feature = "alloc")]
pub use encode::to_vec;
pub use encode::{Serialiser, encode, encoded_len, unpadded_len};
pub use error::{Error, ErrorKind};
pub use half::{bf16, f16};
use memory::Memory;
pub use memory::{assert_memory_is_layout, memory_is_layout};
pub use types::*;

/// What the derive and `stored_as!` expand to. It can change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::data::IsFixed;
    pub use crate::decode::{Reader, Record, Source};
    pub use crate::encode::Visitor;
    pub use crate::memory::Memory;
}
