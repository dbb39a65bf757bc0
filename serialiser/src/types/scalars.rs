//! Integers, floats, bool, char and the `NonZero` integers.
#![expect(unsafe_code)]

use core::num::NonZero;

use half::{bf16, f16};

use crate::decode::Record;
use crate::encode::Writer;
use crate::layout::{Kind, Member, Scalar, Type};
use crate::rules::Rules;
use crate::{DeviceData, Error, Memory, Snorm8, Snorm16, Unorm8, Unorm16};

macro_rules! scalar_items {
    ($description:expr) => {
        const TYPE: &'static Type = &$description;
        // SAFETY: each type here is a primitive or a transparent wrapper of one, and those with invalid
        // patterns refuse them in `read_record`.
        const MEMORY: Memory<Self> = unsafe { Memory::scalar(Self::TYPE) };
        type Schema = Self;
        crate::__fixed_size!();
    };
}

const fn scalar(scalar: Scalar) -> Type {
    Type::new(scalar.name(), Kind::Scalar(scalar), 1, &[])
}

macro_rules! numbers {
    ($($number:ty => $scalar:ident),*) => {$(
        impl DeviceData for $number {
            scalar_items!(scalar(Scalar::$scalar));

            #[inline(always)]
            fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
                writer.put(&self.to_le_bytes());
            }

            #[inline(always)]
            fn read_record<R: Rules>(record: Record<'_, R>) -> Result<Self, Error> {
                Ok(Self::from_le_bytes(record.bytes()))
            }
        }
    )*};
}

numbers!(u8 => U8, u16 => U16, u32 => U32, u64 => U64, u128 => U128);
numbers!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, i128 => I128);
numbers!(f16 => F16, bf16 => Bf16, f32 => F32, f64 => F64);
numbers!(Unorm8 => Unorm8, Snorm8 => Snorm8, Unorm16 => Unorm16, Snorm16 => Snorm16);

impl DeviceData for bool {
    scalar_items!(scalar(Scalar::Bool));

    /// Under WGSL's rules, the three bytes left unwritten become the zeros of a `u32`.
    #[inline(always)]
    fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
        writer.put(&[u8::from(*self)]);
    }

    #[inline(always)]
    fn read_record<R: Rules>(record: Record<'_, R>) -> Result<Self, Error> {
        let bits = if const { R::SET.is_wgsl() } {
            record.read::<u32>(0)?
        } else {
            record.read::<u8>(0)?.into()
        };
        if bits > 1 { Err(record.invalid(bits, "a bool")) } else { Ok(bits == 1) }
    }
}

impl DeviceData for char {
    scalar_items!(scalar(Scalar::Char));

    #[inline(always)]
    fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
        u32::from(*self).write_record::<R>(writer);
    }

    #[inline(always)]
    fn read_record<R: Rules>(record: Record<'_, R>) -> Result<Self, Error> {
        let bits = record.read(0)?;
        Self::from_u32(bits).ok_or_else(|| record.invalid(bits, "a char"))
    }
}

macro_rules! non_zero {
    ($($integer:ty),*) => {$(
        impl DeviceData for NonZero<$integer> {
            scalar_items!(Type::new("NonZero", Kind::NonZero, 1, &[Member::element(<$integer>::TYPE)]));

            #[inline(always)]
            fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
                self.get().write_record::<R>(writer);
            }

            #[inline(always)]
            fn read_record<R: Rules>(record: Record<'_, R>) -> Result<Self, Error> {
                Self::new(record.read(0)?).ok_or_else(|| record.invalid(0, "a NonZero"))
            }
        }
    )*};
}

non_zero!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128);
