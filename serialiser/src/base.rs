//! Streams whose base alignment is known only at run time.

use crate::decode::{Cursor, Reader, advance};
use crate::encode::{self, Unpadded, append, measure};
use crate::layout::Alignment;
use crate::rules::Rules;
use crate::sink::{Full, Sink};
use crate::{DeviceData, Error, View};

/// A base alignment as a value, for code that holds streams of several, as a device buffer does.
///
/// WGSL's rules ignore it. A trailing array under those rules is not followed by padding here, so
/// it has as many elements as a shader sees. Read bytes that were cut to
/// [`unpadded_len`](crate::unpadded_len) with this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Base(pub Alignment);

impl Base {
    /// The bytes that [`encode`](Self::encode) adds to an empty sink.
    ///
    /// # Errors
    /// If an array is too long for its `u32` count.
    #[inline]
    pub fn encoded_len<R: Rules>(self, value: &(impl DeviceData + ?Sized)) -> Result<usize, Error> {
        measure::<_, R, Unpadded>(value, R::SET.origin(self.0), 0)
    }

    /// Adds a value to a sink, and returns the bytes added.
    ///
    /// # Errors
    /// If the sink is full, or an array is too long for its `u32` count.
    #[inline]
    pub fn encode<R: Rules>(
        self,
        value: &(impl DeviceData + ?Sized),
        sink: &mut impl Sink,
    ) -> Result<usize, Error> {
        append::<_, R, Unpadded>(value, R::SET.origin(self.0), sink)
    }

    /// Decodes the value at the start of `bytes`.
    ///
    /// # Errors
    /// If the bytes are too few or not a value of the type.
    #[inline]
    pub fn read<R: Rules, T: DeviceData>(self, bytes: &[u8]) -> Result<T, Error> {
        advance::<T, R, _>(&mut Cursor::new(bytes, R::SET.origin(self.0)), Reader::read)
    }

    /// As [`read`](Self::read), in place.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    #[inline]
    pub fn view<R: Rules, T: DeviceData>(self, bytes: &[u8]) -> Result<View<'_, T, R>, Error> {
        advance::<T, R, _>(&mut Cursor::new(bytes, R::SET.origin(self.0)), Reader::view::<T>)
    }
}

/// Adds records as they lie in an array, with no count or padding before them.
///
/// # Errors
/// If the sink is full.
#[inline]
pub fn encode_elements<R: Rules, T: DeviceData<Size = crate::Fixed>>(
    elements: &[T],
    sink: &mut impl Sink,
) -> Result<(), Full> {
    const { T::TYPE.assert_fits(R::SET) };
    let extent = const { T::TYPE.extent(R::SET) };
    let len = elements.len().saturating_mul(extent.stride());
    sink.append(len, extent.align, |writer| encode::records::<T, R>(elements, writer))
}
