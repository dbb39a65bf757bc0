#![expect(unsafe_code)]

use core::marker::PhantomData;
use core::ptr::NonNull;

use super::{BulkCopy, Full, Sink, Writer};
use crate::layout::Alignment;

/// Memory that may be written but not read, such as a mapped device buffer. Every appended byte is written,
/// padding too, so nothing of its earlier contents shows through.
#[derive(Debug)]
pub struct WriteOnly<'a> {
    memory: NonNull<[u8]>,
    len: usize,
    bulk_copy: Option<BulkCopy>,
    borrow: PhantomData<&'a mut [u8]>,
}

impl WriteOnly<'_> {
    /// An empty sink. `bulk_copy`, if given, copies large arrays whose memory is their layout.
    ///
    /// # Safety
    /// `memory` is valid for writes, and nothing else uses it, for the sink's lifetime. It need not be
    /// initialised. `bulk_copy` does what [`BulkCopy`] asks.
    #[inline]
    pub unsafe fn new(memory: NonNull<[u8]>, bulk_copy: Option<BulkCopy>) -> Self {
        Self { memory, len: 0, bulk_copy, borrow: PhantomData }
    }
}

impl Sink for WriteOnly<'_> {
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
        let left = self.memory.len() - self.len;
        if len > left {
            return Err(Full { left });
        }
        // SAFETY: `self.len` never passes the end of the memory.
        let start = unsafe { self.memory.cast::<u8>().add(self.len) };
        // SAFETY: `len` bytes from `start` lie in the memory, which is this sink's alone.
        unsafe { Writer::lend_raw(start, len, 0, self.bulk_copy, fill) };
        self.len += len;
        Ok(())
    }
}
