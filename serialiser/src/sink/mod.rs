//! Where bytes go. A sink is never read, so it can be mapped device memory.

#[cfg(feature = "alloc")]
mod aligned;
#[cfg(feature = "heapless")]
mod heapless;
mod write_only;

#[cfg(feature = "alloc")]
pub use aligned::AlignedBytes;
pub use write_only::WriteOnly;

pub use crate::copy::BulkCopy;
pub use crate::encode::Writer;
use crate::layout::Alignment;

#[cfg(feature = "alloc")]
pub(crate) type DefaultSink = AlignedBytes;
#[cfg(not(feature = "alloc"))]
pub(crate) type DefaultSink = Counter;

/// A position and an append. It is implemented here and for `heapless::Vec<u8, N>`.
pub trait Sink {
    /// The bytes appended so far.
    fn position(&self) -> usize;

    /// Appends `len` bytes by lending them to `fill` through [`Writer::lend`]. `align` is the largest
    /// alignment among them, for a sink that chooses its own address.
    ///
    /// # Errors
    /// If there is no room. The sink is then unchanged.
    fn append(
        &mut self,
        len: usize,
        align: Alignment,
        fill: impl FnOnce(&mut Writer<'_>),
    ) -> Result<(), Full>;
}

/// A sink's answer when it has no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Full {
    /// The bytes that it could still take.
    pub left: usize,
}

impl<S: Sink> Sink for &mut S {
    #[inline]
    fn position(&self) -> usize {
        (**self).position()
    }

    #[inline(always)]
    fn append(
        &mut self,
        len: usize,
        align: Alignment,
        fill: impl FnOnce(&mut Writer<'_>),
    ) -> Result<(), Full> {
        (**self).append(len, align, fill)
    }
}

/// The caller's bytes, filled from their start.
#[derive(Debug)]
pub struct Slice<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl<'a> Slice<'a> {
    /// An empty sink.
    #[inline]
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, len: 0 }
    }
}

impl AsRef<[u8]> for Slice<'_> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.bytes.get(..self.len).unwrap_or_default()
    }
}

impl Sink for Slice<'_> {
    #[inline]
    fn position(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn append(
        &mut self,
        len: usize,
        _: Alignment,
        fill: impl FnOnce(&mut Writer<'_>),
    ) -> Result<(), Full> {
        let free = self.bytes.get_mut(self.len..).unwrap_or_default();
        let left = free.len();
        Writer::lend(free.get_mut(..len).ok_or(Full { left })?, fill);
        self.len += len;
        Ok(())
    }
}

/// Keeps only the length, at one step for each array.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counter {
    len: usize,
}

impl Sink for Counter {
    #[inline]
    fn position(&self) -> usize {
        self.len
    }

    #[inline]
    fn append(
        &mut self,
        len: usize,
        _: Alignment,
        _: impl FnOnce(&mut Writer<'_>),
    ) -> Result<(), Full> {
        // A length that reaches `usize::MAX` has saturated, and is no longer true.
        let left = usize::MAX - 1 - self.len;
        if len > left {
            return Err(Full { left });
        }
        self.len += len;
        Ok(())
    }
}
