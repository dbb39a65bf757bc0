//! What stored bits stand for.

use core::fmt;

use half::{bf16, f16};

use crate::layout::Scalar;
use crate::{Snorm8, Snorm16, Unorm8, Unorm16};

/// What a [`Part`](super::Part) itself holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A number, as its bits.
    Scalar(Scalar, u128),
    /// A struct, a vector, a matrix or a fixed array, which is only its parts.
    Parts,
    /// An enum that holds the variant at this place among its members.
    Variant(usize),
    /// An array of variable length.
    Array {
        /// The number of elements, listed or not.
        len: usize,
        /// The number that there is room for.
        capacity: usize,
    },
    /// A string.
    Text(&'a str),
}

impl Scalar {
    /// The number that `bits` stand for, if shaders see this scalar as an `f32`.
    pub fn to_f32(self, bits: u128) -> Option<f32> {
        Some(match self {
            Self::F16 => f16::from_bits(bits as u16).to_f32(),
            Self::Bf16 => bf16::from_bits(bits as u16).to_f32(),
            Self::F32 => f32::from_bits(bits as u32),
            Self::Unorm8 => Unorm8(bits as u8).to_f32(),
            Self::Snorm8 => Snorm8(bits as i8).to_f32(),
            Self::Unorm16 => Unorm16(bits as u16).to_f32(),
            Self::Snorm16 => Snorm16(bits as i16).to_f32(),
            _ => return None,
        })
    }

    /// `bits` with their sign extended, if this is a signed integer.
    pub fn to_signed(self, bits: u128) -> Option<i128> {
        let unused = 128 - 8 * self.size();
        self.is_signed_integer().then(|| ((bits << unused) as i128) >> unused)
    }
}

/// A number or a quoted string, or an array's length. Other values display as nothing.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Scalar(Scalar::Bool, bits) => write!(f, "{}", bits != 0),
            Self::Scalar(Scalar::Char, bits) => {
                write!(f, "{:?}", char::from_u32(bits as u32).unwrap_or_default())
            }
            Self::Scalar(Scalar::F64, bits) => write!(f, "{:?}", f64::from_bits(bits as u64)),
            Self::Scalar(scalar, bits) => match (scalar.to_f32(bits), scalar.to_signed(bits)) {
                (Some(float), _) => write!(f, "{float:?}"),
                (_, Some(signed)) => write!(f, "{signed}"),
                _ => write!(f, "{bits}"),
            },
            Self::Array { len, capacity } if len == capacity => write!(f, "length {len}"),
            Self::Array { len, capacity } => write!(f, "length {len}, capacity {capacity}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Parts | Self::Variant(_) => Ok(()),
        }
    }
}
