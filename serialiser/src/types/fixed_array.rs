//! `[T; N]`. With variable-size elements it is stored as any other array of them is.
#![expect(unsafe_code)]

use core::mem::MaybeUninit;

use crate::decode::{Reader, Record};
use crate::encode::{self, Output, Writer};
use crate::layout::{Alignment, Kind, Type};
use crate::rules::Rules;
use crate::{ArrayRef, DeviceData, Error, ErrorKind, Memory};

impl<T: DeviceData, const N: usize> DeviceData for [T; N] {
    const TYPE: &'static Type = &{
        assert!(N as u64 <= u32::MAX as u64, "dunnage: an array's length must fit a u32");
        let kind = if T::TYPE.is_fixed() { Kind::FixedArray(N as u32) } else { Kind::Array };
        Type::new("array", kind, 1, <[T]>::TYPE.members).with_lengths(N, N)
    };
    // SAFETY: an array is its elements with no gaps, and `read_record` reads each.
    const MEMORY: Memory<Self> = unsafe { Memory::made_of::<T>(Self::TYPE) };
    type Schema = [T::Schema; N];
    type Size = T::Size;
    type Parts<'a, R: Rules> = ArrayRef<'a, T, R>;

    #[inline(always)]
    fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
        encode::records::<T, R>(self, writer);
    }

    #[inline]
    fn write_stream<R: Rules, O: Output>(&self, output: &mut O, align: Alignment) {
        encode::array::<T, R, O>(self, output, align);
    }

    #[inline(always)]
    fn read_record<R: Rules>(record: Record<'_, R>) -> Result<Self, Error> {
        try_from_fn(|index| record.element(index))
    }

    #[inline]
    fn read_stream<R: Rules>(reader: &mut Reader<'_, R>, align: Alignment) -> Result<Self, Error> {
        let array = of_length::<T, R>(ArrayRef::locate(reader, align)?, N)?;
        try_from_fn(|index| array.owned(index))
    }

    #[inline]
    fn read_parts<'a, R: Rules>(
        reader: &mut Reader<'a, R>,
        align: Alignment,
    ) -> Result<Self::Parts<'a, R>, Error> {
        of_length(ArrayRef::open(reader, align)?, N)
    }
}

fn of_length<T: DeviceData, R: Rules>(
    array: ArrayRef<'_, T, R>,
    expected: usize,
) -> Result<ArrayRef<'_, T, R>, Error> {
    match array.len() {
        count if count == expected => Ok(array),
        count => Err(Error::new(ErrorKind::WrongCount { count, expected }, array.offset())),
    }
}

/// `core::array::try_from_fn`, which is not stable.
#[inline(always)]
fn try_from_fn<T, const N: usize>(
    mut element: impl FnMut(usize) -> Result<T, Error>,
) -> Result<[T; N], Error> {
    /// The first `len` slots are initialised.
    struct Filled<'a, T> {
        slots: &'a mut [MaybeUninit<T>],
        len: usize,
    }

    impl<T> Drop for Filled<'_, T> {
        fn drop(&mut self) {
            for slot in self.slots.iter_mut().take(self.len) {
                // SAFETY: the slot is initialised, and nothing reads it after this.
                unsafe { slot.assume_init_drop() };
            }
        }
    }

    let mut slots = [const { MaybeUninit::uninit() }; N];
    let mut filled = Filled { slots: &mut slots, len: 0 };
    while let Some(slot) = filled.slots.get_mut(filled.len) {
        slot.write(element(filled.len)?);
        filled.len += 1;
    }
    core::mem::forget(filled);
    // SAFETY: every slot is initialised, `MaybeUninit<T>` is laid out as `T` is, and it drops nothing.
    Ok(unsafe { slots.as_ptr().cast::<[T; N]>().read() })
}
