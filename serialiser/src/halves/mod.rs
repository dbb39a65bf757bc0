//! Conversion between `f32` and `f16` in bulk, with directed rounding.
//!
//! Rounding a box outwards keeps what it holds; rounding to the nearest does not.
//!
//! ```
//! use dunnage::f16;
//! use dunnage::halves::{Rounding, narrow};
//!
//! let mut halves = [f16::ZERO; 2];
//! narrow(&[1.0001, 2049.0], &mut halves, Rounding::Up)?;
//! assert_eq!(halves.map(f16::to_bits), [0x3C01, 0x6801]);
//! # Ok::<(), dunnage::Error>(())
//! ```

#[cfg(all(feature = "std", target_arch = "x86_64"))]
mod f16c;

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::{Error, ErrorKind};

/// Which half stands for a number that lies between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// The nearest, and the even one at a tie.
    Nearest,
    /// Towards positive infinity.
    Up,
    /// Towards negative infinity.
    Down,
}

/// Rounds one number. It has no branch on the value, so loops over it vectorise on any target, and it gives
/// the bits that x86's F16C gives, NaNs included.
#[inline]
pub const fn round(value: f32, rounding: Rounding) -> f16 {
    const fn pick(condition: bool, yes: u32, no: u32) -> u32 {
        if condition { yes } else { no }
    }
    let (sign, magnitude) = (value.to_bits() >> 31, value.to_bits() & 0x7FFF_FFFF);
    let exponent = magnitude >> 23;

    // Either way the half is `scaled >> shift`, and a carry moves it on to the next exponent.
    let is_subnormal = exponent < 113;
    let significand = (magnitude & 0x7F_FFFF) | pick(exponent == 0, 0, 0x80_0000);
    let scaled = pick(is_subnormal, significand, magnitude.wrapping_sub(112 << 23));
    let shift = pick(is_subnormal, pick(exponent < 101, 25, 126u32.wrapping_sub(exponent)), 13);

    let (bias, largest) = match rounding {
        Rounding::Nearest => ((1 << (shift - 1)) - 1 + ((scaled >> shift) & 1), 0x7C00),
        _ => {
            let is_outwards = matches!(rounding, Rounding::Up) == (sign == 0);
            (pick(is_outwards, (1 << shift) - 1, 0), pick(is_outwards, 0x7C00, 0x7BFF))
        }
    };
    let rounded = (scaled + bias) >> shift;
    let finite = pick(rounded < largest, rounded, largest);
    let special = 0x7C00 | pick(magnitude > 0x7F80_0000, 0x200 | ((magnitude >> 13) & 0x3FF), 0);
    f16::from_bits(((sign << 15) | pick(exponent == 0xFF, special, finite)) as u16)
}

/// Rounds each number, on vector instructions chosen at run time where there is `std`.
///
/// # Errors
/// If the slices differ in length.
pub fn narrow(numbers: &[f32], halves: &mut [f16], rounding: Rounding) -> Result<(), Error> {
    same_length(numbers.len(), halves.len())?;
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    let (numbers, halves) = f16c::narrow_most(numbers, halves, rounding);
    for (half, number) in halves.iter_mut().zip(numbers) {
        *half = round(*number, rounding);
    }
    Ok(())
}

/// Widens each half, which is exact.
///
/// # Errors
/// If the slices differ in length.
pub fn widen(halves: &[f16], numbers: &mut [f32]) -> Result<(), Error> {
    same_length(halves.len(), numbers.len())?;
    halves.convert_to_f32_slice(numbers);
    Ok(())
}

fn same_length(count: usize, expected: usize) -> Result<(), Error> {
    if count == expected {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::LengthsDiffer { from: count, to: expected }, 0))
    }
}
