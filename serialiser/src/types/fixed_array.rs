//! `[T; N]`. With variable-size elements it is stored as any other array of them is.
#![expect(unsafe_code)]

use crate::decode::{Reader, Record, try_from_fn};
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
