#![expect(unsafe_code)]

use alloc::vec::Vec;
use core::fmt;

use super::{Full, Sink, Writer};
use crate::layout::Alignment;

/// A growable buffer whose first byte lies its base alignment past an address aligned for all that it holds.
/// So it is aligned to its base alignment, and each value in it to its own. It derefs to `[u8]`.
pub struct AlignedBytes {
    /// `start` zeros, then the stream.
    storage: Vec<u8>,
    start: usize,
    base: Alignment,
    /// What `start` is placed for.
    align: Alignment,
}

impl AlignedBytes {
    /// An empty buffer for streams of this base alignment.
    pub fn new(base: Alignment) -> Self {
        Self { storage: Vec::new(), start: 0, base, align: base.max(Alignment::VECTOR) }
    }

    /// As [`new`](Self::new), with room for `capacity` bytes if that much memory can be had.
    pub fn with_capacity(base: Alignment, capacity: usize) -> Self {
        let mut bytes = Self::new(base);
        // The capacity is a hint: a write that finds no memory reports it.
        let _ = bytes.grow(capacity, Alignment::ONE);
        bytes
    }

    /// All that `source` has, at a multiple of `align`. With `expected` right, nothing is moved.
    #[cfg(feature = "std")]
    pub(crate) fn read_from(
        mut source: impl std::io::Read,
        align: Alignment,
        expected: u64,
    ) -> std::io::Result<Self> {
        let expected = usize::try_from(expected).unwrap_or(0);
        let mut bytes = Self::with_capacity(align, expected.saturating_add(align.get()));
        source.read_to_end(&mut bytes.storage)?;
        bytes.grow(0, align).map_err(|_| std::io::ErrorKind::OutOfMemory)?;
        Ok(bytes)
    }

    /// Empties it and keeps its memory.
    pub fn clear(&mut self) {
        self.storage.truncate(self.start);
    }

    #[cold]
    fn grow(&mut self, additional: usize, align: Alignment) -> Result<(), Full> {
        let (align, len) = (self.align.max(align), self.len());
        let left = self.storage.capacity() - self.storage.len();
        self.storage
            .try_reserve(additional.saturating_add(align.get()))
            .map_err(|_| Full { left })?;
        let start = align.padding(self.storage.as_ptr().addr().wrapping_sub(self.base.get()));
        if start != self.start {
            self.storage.resize(start.max(self.start) + len, 0);
            self.storage.copy_within(self.start..self.start + len, start);
            self.storage.truncate(start + len);
        }
        (self.start, self.align) = (start, align);
        Ok(())
    }
}

impl Sink for AlignedBytes {
    #[inline]
    fn position(&self) -> usize {
        self.storage.len() - self.start
    }

    #[inline(always)]
    fn append(
        &mut self,
        len: usize,
        align: Alignment,
        fill: impl FnOnce(&mut Writer<'_>),
    ) -> Result<(), Full> {
        let is_placed = align <= Alignment::VECTOR || align <= self.align;
        if len > self.storage.capacity() - self.storage.len() || !is_placed {
            self.grow(len, align)?;
        }
        let end = self.storage.len() + len;
        Writer::lend_uninit(
            self.storage.spare_capacity_mut().get_mut(..len).ok_or(Full { left: 0 })?,
            fill,
        );
        // SAFETY: `lend_uninit` initialised the first `len` spare bytes.
        unsafe { self.storage.set_len(end) };
        Ok(())
    }
}

impl core::ops::Deref for AlignedBytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.storage[self.start..]
    }
}

impl core::ops::DerefMut for AlignedBytes {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.storage[self.start..]
    }
}

impl AsRef<[u8]> for AlignedBytes {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Clone for AlignedBytes {
    fn clone(&self) -> Self {
        let mut copy = Self { align: self.align, ..Self::new(self.base) };
        if copy.append(self.len(), self.align, |writer| writer.put(self)).is_err() {
            alloc::alloc::handle_alloc_error(core::alloc::Layout::for_value(&**self));
        }
        copy
    }
}

impl<T: AsRef<[u8]> + ?Sized> PartialEq<T> for AlignedBytes {
    fn eq(&self, other: &T) -> bool {
        **self == *other.as_ref()
    }
}

impl Eq for AlignedBytes {}

impl fmt::Debug for AlignedBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
