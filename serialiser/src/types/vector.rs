//! Vectors and matrices of any scalar. glam's and mint's are stored as these.
#![expect(unsafe_code)]

use crate::decode::Record;
use crate::encode::{self, Writer};
use crate::layout::{Kind, Member, Type};
use crate::rules::{RuleSet, Rules};
use crate::{DeviceData, Error, Memory};

/// Two to four scalars that a shader sees as a vector, where `[T; N]` would be an array.
///
/// Under `Natural` rules four components are aligned to their whole size, up to 16 bytes, so that one load
/// fetches them. Two or three are aligned as their scalar is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Vector<T, const N: usize>(pub [T; N]);

/// Two to four columns, each a vector, that a shader sees as a matrix: `Matrix<Vector<f16, 3>, 4>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Matrix<Column, const N: usize>(pub [Column; N]);

const fn vector_align(scalar: &Type, len: usize) -> usize {
    match scalar.extent(RuleSet::Natural).size {
        size @ 1..=4 if len == 4 && size.is_power_of_two() => 4 * size,
        _ if len == 4 => 16,
        _ => 1,
    }
}

macro_rules! repeated {
    ($name:ident, $align:expr) => {
        impl<T: DeviceData, const N: usize> DeviceData for $name<T, N> {
            const TYPE: &'static Type = &Type::new(
                stringify!($name),
                Kind::$name(N as u32),
                $align,
                &[Member::element(T::TYPE)],
            );
            // SAFETY: it is a transparent wrapper of an array, and `read_record` reads each element.
            const MEMORY: Memory<Self> = unsafe { Memory::made_of::<T>(Self::TYPE) };
            type Schema = $name<T::Schema, N>;
            crate::__fixed_size!();

            #[inline(always)]
            fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
                encode::records::<T, R>(&self.0, writer);
            }

            #[inline(always)]
            fn read_record<R: Rules>(record: Record<'_, R>) -> Result<Self, Error> {
                <[T; N]>::read_record(record).map(Self)
            }
        }

        impl<T: Default + Copy, const N: usize> Default for $name<T, N> {
            fn default() -> Self {
                Self([T::default(); N])
            }
        }

        impl<T, const N: usize> From<[T; N]> for $name<T, N> {
            fn from(items: [T; N]) -> Self {
                Self(items)
            }
        }

        impl<T, const N: usize> core::ops::Deref for $name<T, N> {
            type Target = [T; N];

            fn deref(&self) -> &[T; N] {
                &self.0
            }
        }

        impl<T, const N: usize> core::ops::DerefMut for $name<T, N> {
            fn deref_mut(&mut self) -> &mut [T; N] {
                &mut self.0
            }
        }
    };
}

repeated!(Vector, vector_align(T::TYPE, N));
repeated!(Matrix, 1);

/// A vector or matrix that `Natural` rules align to 16, as `Vec3A` and `Mat2` are on every target.
#[cfg(any(feature = "glam", feature = "mint"))]
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub struct Wide<T>(pub T);

#[cfg(any(feature = "glam", feature = "mint"))]
impl<T: DeviceData + 'static> DeviceData for Wide<T> {
    const TYPE: &'static Type = &Type::new(T::TYPE.name, T::TYPE.kind, 16, T::TYPE.members);
    // SAFETY: it is one `T` and tail padding, and `read_record` reads it.
    const MEMORY: Memory<Self> = unsafe { Memory::made_of::<T>(Self::TYPE) };
    type Schema = Self;
    crate::__fixed_size!();

    #[inline(always)]
    fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
        self.0.write_record::<R>(writer);
    }

    #[inline(always)]
    fn read_record<R: Rules>(record: Record<'_, R>) -> Result<Self, Error> {
        T::read_record(record).map(Self)
    }
}
