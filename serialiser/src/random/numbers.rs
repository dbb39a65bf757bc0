//! Turns draws of 64 bits into numbers. Small draws give small numbers, which is what shrinks a value.

use core::hint::select_unpredictable;

use half::{bf16, f16};

use super::Floats;
use crate::layout::Scalar;

pub(super) trait Draws {
    fn draw(&mut self) -> u64;

    #[inline(always)]
    fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.draw()) * limit as u128) >> 64) as usize
    }

    /// Any pattern of up to eight bytes. One in eight is small, all ones, or an end of the signed range.
    #[inline(always)]
    fn bits(&mut self, size: usize) -> u64 {
        let (ones, draw) = (u64::MAX >> (64 - 8 * size), self.draw());
        let any = if size <= 4 { draw } else { self.draw() };
        // Arithmetic and not a `match`, since no branch could predict the choice.
        let mask = |bit: u32| ((draw >> bit) & 1).wrapping_neg();
        let extreme = (mask(59) & ones) ^ (mask(60) & (ones >> 1));
        let usual = select_unpredictable(draw >> 59 == 0, draw >> 56, any);
        select_unpredictable((1..4).contains(&(draw >> 59)), extreme, usual) & ones
    }

    /// As `bits`, for any size. An extreme high half makes the whole number extreme.
    #[inline(always)]
    fn integer(&mut self, size: usize) -> u128 {
        if size <= 8 {
            return self.bits(size).into();
        }
        match self.bits(8) {
            small @ ..8 => small.into(),
            high if high << 1 == 0 => 1 << 127,
            high if high << 1 == !1 => u128::from(high) << 64 | u128::from(u64::MAX),
            high => u128::from(high) << 64 | u128::from(self.draw()),
        }
    }

    /// Each length in UTF-8 is common.
    fn letter(&mut self) -> char {
        let limit = [0x80, 0x800, 0x1_0000, 0x11_0000][self.below(4)];
        char::from_u32(self.below(limit) as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    #[inline(always)]
    fn float(&mut self, scalar: Scalar, floats: Floats) -> u128 {
        if floats == Floats::Unit {
            let unit = (self.draw() as i64 >> 40) as f32 / (1 << 23) as f32;
            return match scalar {
                Scalar::F16 => f16::from_f32(unit).to_bits().into(),
                Scalar::Bf16 => bf16::from_f32(unit).to_bits().into(),
                Scalar::F32 => unit.to_bits().into(),
                _ => f64::from(unit).to_bits().into(),
            };
        }
        let infinity: u64 = match scalar {
            Scalar::F16 => f16::INFINITY.to_bits().into(),
            Scalar::Bf16 => bf16::INFINITY.to_bits().into(),
            Scalar::F32 => f32::INFINITY.to_bits().into(),
            _ => f64::INFINITY.to_bits(),
        };
        let (bits, sign) = (self.bits(scalar.size()), 1 << (8 * scalar.size() - 1));
        let largest = if floats == Floats::NotNan { infinity } else { u64::MAX };
        ((bits & sign) | (bits & !sign).min(largest)).into()
    }
}

impl<F: FnMut() -> u64> Draws for F {
    #[inline(always)]
    fn draw(&mut self) -> u64 {
        self()
    }
}
