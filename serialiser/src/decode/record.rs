use core::marker::PhantomData;

use super::{Source, Span};
use crate::error::Step;
use crate::layout::{Alignment, Place};
use crate::rules::Rules;
use crate::{DeviceData, Error, ErrorKind, memory};

/// The bytes of one fixed-size value. Their length was checked, so with constant offsets no check is left.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Record<'a, R> {
    span: Span<'a>,
    rules: PhantomData<R>,
}

impl<'a, R: Rules> Record<'a, R> {
    #[inline(always)]
    pub(crate) fn new(span: Span<'a>) -> Self {
        Self { span, rules: PhantomData }
    }

    /// Reads the value that starts `offset` bytes in.
    #[inline(always)]
    pub(crate) fn read<T: DeviceData>(&self, offset: usize) -> Result<T, Error> {
        let bytes = self.span.bytes.get(offset..).unwrap_or_default();
        if const { memory::is_plain::<T, R>() } {
            return Ok(memory::copy_of::<T, R>(bytes));
        }
        let bytes = bytes.get(..const { T::TYPE.extent(R::SET).size }).unwrap_or_default();
        T::read_record(Self::new(Span { bytes, offset: self.span.offset.wrapping_add(offset) }))
    }

    /// As `read`, for a part that errors name. Where there can be none, the value is not moved again.
    #[inline(always)]
    pub(crate) fn part<T: DeviceData>(
        &self,
        offset: usize,
        step: impl FnOnce() -> Step,
    ) -> Result<T, Error> {
        if const { memory::is_plain::<T, R>() } {
            self.read(offset)
        } else {
            self.read(offset).map_err(|error| error.within(step()))
        }
    }

    /// Reads an element of the array that starts here.
    #[inline(always)]
    pub(crate) fn element<T: DeviceData>(&self, index: usize) -> Result<T, Error> {
        self.part(index.wrapping_mul(const { T::TYPE.extent(R::SET).stride() }), || {
            Step::Element(index)
        })
    }

    /// Reads a [plain](memory::is_plain) value without putting it on the stack.
    #[cfg(feature = "alloc")]
    pub(crate) fn boxed<T: DeviceData>(&self) -> alloc::boxed::Box<T> {
        memory::boxed_copy_of::<T, R>(self.span.bytes)
    }

    /// Reads each whole element in these bytes, with no bounds check between them.
    #[inline(always)]
    pub(crate) fn elements<T: DeviceData>(
        &self,
    ) -> impl ExactSizeIterator<Item = Result<T, Error>> {
        let (stride, first) = (const { T::TYPE.extent(R::SET).stride() }, self.span.offset);
        self.span.bytes.chunks_exact(stride.max(1)).enumerate().map(move |(index, bytes)| {
            let record = Self::new(Span { bytes, offset: first.wrapping_add(index * stride) });
            record.part(0, || Step::Element(index))
        })
    }

    #[inline(always)]
    pub(crate) fn bytes<const N: usize>(&self) -> [u8; N] {
        self.span.bytes.first_chunk().copied().unwrap_or([0; N])
    }

    #[inline(always)]
    pub(crate) fn is_zero(&self) -> bool {
        self.span.bytes.iter().all(|&byte| byte == 0)
    }

    #[inline]
    pub(crate) fn invalid(&self, bits: u32, expected: &'static str) -> Error {
        Error::new(ErrorKind::InvalidValue { bits, expected }, self.span.offset)
    }
}

impl<R: Rules> Source for Record<'_, R> {
    type Rules = R;

    #[inline(always)]
    fn tag(&mut self, size: Alignment) -> Result<u64, Error> {
        Ok(match size.get() {
            1 => u8::from_le_bytes(self.bytes()).into(),
            2 => u16::from_le_bytes(self.bytes()).into(),
            4 => u32::from_le_bytes(self.bytes()).into(),
            _ => u64::from_le_bytes(self.bytes()),
        })
    }

    #[inline]
    fn invalid_tag(&self, tag: u64, _: Alignment) -> Error {
        Error::new(ErrorKind::InvalidTag { tag }, self.span.offset)
    }

    #[inline(always)]
    fn member<T: DeviceData>(&mut self, place: Place) -> Result<T, Error> {
        self.part(place.at.offset, || Step::Field(place.name))
    }
}

/// Refuses the first invalid record in `bytes`. It costs nothing where every pattern is a value.
#[inline]
pub(crate) fn check_records<T: DeviceData, R: Rules>(
    bytes: &[u8],
    offset: usize,
) -> Result<(), Error> {
    if const { T::TYPE.extent(R::SET).is_checked } {
        for item in Record::<R>::new(Span { bytes, offset }).elements::<T>() {
            item?;
        }
    }
    Ok(())
}
