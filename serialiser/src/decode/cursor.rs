//! The stream's framing: padding, counts and offset tables.

use crate::layout::Alignment;
use crate::{Error, ErrorKind};

/// Bytes, and where they start in their stream.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) offset: usize,
}

impl<'a> Span<'a> {
    #[inline]
    pub(crate) fn text(self) -> Result<&'a str, Error> {
        core::str::from_utf8(self.bytes)
            .map_err(|error| Error::new(ErrorKind::InvalidUtf8, self.offset + error.valid_up_to()))
    }
}

/// What is left of a stream.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a> {
    pub(crate) rest: &'a [u8],
    pub(crate) offset: usize,
    base: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub(crate) const fn new(bytes: &'a [u8], base: usize) -> Self {
        Self { rest: bytes, offset: 0, base }
    }

    /// Skips to a multiple of `align`, and takes `len` bytes.
    #[inline(always)]
    pub(crate) fn take(&mut self, align: Alignment, len: usize) -> Result<Span<'a>, Error> {
        let padding = align.padding(self.base.wrapping_add(self.offset));
        let Some(aligned) = self.rest.get(padding..) else {
            let kind =
                ErrorKind::Truncated { needed: padding.saturating_add(len), left: self.rest.len() };
            return Err(Error::new(kind, self.offset));
        };
        let offset = self.offset + padding;
        let Some((bytes, rest)) = aligned.split_at_checked(len) else {
            return Err(Error::new(
                ErrorKind::Truncated { needed: len, left: aligned.len() },
                offset,
            ));
        };
        (self.rest, self.offset) = (rest, offset + len);
        Ok(Span { bytes, offset })
    }

    /// Takes `count` elements. A size that overflows is more than any stream has left.
    #[inline(always)]
    pub(crate) fn elements(
        &mut self,
        align: Alignment,
        count: usize,
        stride: usize,
    ) -> Result<Span<'a>, Error> {
        self.take(align, count.saturating_mul(stride))
    }

    #[inline(always)]
    pub(crate) fn count(&mut self) -> Result<usize, Error> {
        Ok(word(self.take(Alignment::WORD, 4)?.bytes, 0))
    }

    /// Takes an append array's count and capacity.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn count_and_capacity(&mut self) -> Result<(usize, usize), Error> {
        let (count, capacity) = (self.count()?, self.count()?);
        if count > capacity {
            return Err(Error::new(ErrorKind::OverCapacity { count, capacity }, self.offset - 8));
        }
        Ok((count, capacity))
    }

    /// Takes the table and the bytes of `count` variable-size elements, the first aligned to `align`.
    #[inline]
    pub(crate) fn rows(&mut self, align: Alignment, count: usize) -> Result<Rows<'a>, Error> {
        let ends = self.elements(Alignment::WORD, count, 4)?;
        let len = count.checked_sub(1).map_or(0, |last| word(ends.bytes, last));
        Ok(Rows { ends, data: self.take(align, len)? })
    }
}

#[inline(always)]
fn word(bytes: &[u8], index: usize) -> usize {
    bytes.as_chunks().0.get(index).map_or(0, |word| u32::from_le_bytes(*word) as usize)
}

/// The elements of an array, with a table of their ends if they are of variable size.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rows<'a> {
    pub(crate) ends: Span<'a>,
    pub(crate) data: Span<'a>,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub(crate) fn fixed(data: Span<'a>) -> Self {
        Self { ends: Span::default(), data }
    }

    /// Gives `read` one variable-size element, all of which it must take. Each starts after the end of the
    /// one before, so no two overlap, and reading all of them takes time in proportion to their bytes.
    #[inline]
    pub(crate) fn read<T>(
        &self,
        index: usize,
        align: Alignment,
        read: impl FnOnce(&mut Cursor<'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let invalid = || Error::new(ErrorKind::InvalidOffsets, self.ends.offset + 4 * index);
        let start =
            index.checked_sub(1).map_or(0, |before| align.round_up(word(self.ends.bytes, before)));
        let rest = self.data.bytes.get(start..word(self.ends.bytes, index)).ok_or_else(invalid)?;
        let offset = self.data.offset + start;
        let mut cursor = Cursor { rest, offset, base: offset.wrapping_neg() };
        let value = read(&mut cursor)?;
        if cursor.rest.is_empty() { Ok(value) } else { Err(invalid()) }
    }
}
