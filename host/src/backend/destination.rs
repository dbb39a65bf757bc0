//! Memory that is filled once and never read, as mapped device memory must be.
#![expect(unsafe_code)]

use std::ops::Range;

use dunnage::layout::Alignment;
use dunnage::sink::{self, Sink};

use super::bulk_copy::bulk_copy;

pub(crate) struct Destination<'a>(pub(super) wgpu::WriteOnly<'a, [u8]>);

impl<'a> Destination<'a> {
    pub fn of_slice(bytes: &'a mut [u8]) -> Self {
        Self(wgpu::WriteOnly::from_mut(bytes))
    }

    /// Splits off the first `len` bytes, which must exist.
    pub fn take(&mut self, len: usize) -> Self {
        let whole = std::mem::replace(self, Self::of_slice(&mut []));
        let (head, tail) = whole.0.split_at(len);
        self.0 = tail;
        Self(head)
    }

    pub fn zero(mut self) {
        self.0.fill(0);
    }

    /// Writes `bytes`, then zeros to the end.
    pub fn copy(self, bytes: &[u8]) {
        self.fill(|sink| sink.append(bytes.len(), Alignment::ONE, |writer| writer.put(bytes)));
    }

    /// Writes what `fill` puts in the sink, then zeros to the end. Callers have measured what they put
    /// there, so it fits.
    pub fn fill<T, E>(mut self, fill: impl FnOnce(&mut sink::WriteOnly<'_>) -> Result<T, E>) {
        // SAFETY: `self` borrows the memory exclusively, and is not used until the sink is gone.
        let mut sink = unsafe { sink::WriteOnly::new(self.0.as_raw_ptr(), Some(bulk_copy)) };
        let fits = fill(&mut sink).is_ok();
        debug_assert!(fits);
        self.take(sink.position());
        self.zero();
    }

    /// Lends a part, which may have been written before.
    pub fn part(&mut self, range: Range<usize>) -> Destination<'_> {
        Destination(self.0.slice(range))
    }
}
