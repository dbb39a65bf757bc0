//! The pass that hands a stream over a chunk at a time, so that it is never all in memory.

use core::ops::Range;
use std::io;

use super::framing::{Framing, Unpadded};
use super::measure::Measure;
use super::{Output, Writer};
use crate::DeviceData;
use crate::layout::Alignment;
use crate::rules::Rules;
use crate::sink::{AlignedBytes, Sink};

/// Small enough to stay in the cache until it is taken. One record can be larger.
const CHUNK: usize = 128 << 10;

/// Gives `take` the stream of a value that has been measured without error.
pub(crate) fn in_chunks<R: Rules>(
    value: &(impl DeviceData + ?Sized),
    base: usize,
    take: &mut dyn FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let chunk = AlignedBytes::new(Alignment::VECTOR);
    let mut chunks = Chunks { chunk, position: base, take, outcome: Ok(()) };
    Unpadded::emit::<_, R, _>(value, &mut chunks);
    chunks.hand_over();
    chunks.outcome
}

struct Chunks<'a> {
    chunk: AlignedBytes,
    position: usize,
    take: &'a mut dyn FnMut(&[u8]) -> io::Result<()>,
    outcome: io::Result<()>,
}

impl Chunks<'_> {
    fn hand_over(&mut self) {
        if self.outcome.is_ok() {
            self.outcome = (self.take)(&self.chunk);
        }
        self.chunk.clear();
    }
}

impl Output for Chunks<'_> {
    #[inline]
    fn position(&self) -> usize {
        self.position
    }

    #[inline]
    fn write(&mut self, len: usize, fill: impl FnOnce(&mut Writer<'_>)) {
        if self.chunk.len() + len > CHUNK {
            self.hand_over();
        }
        if self.chunk.append(len, Alignment::ONE, fill).is_err() {
            self.outcome = Err(io::ErrorKind::OutOfMemory.into());
        }
        self.position = self.position.wrapping_add(len);
    }

    /// The table cannot wait for its rows here, so they are measured for it.
    fn rows<T: DeviceData, R: Rules>(&mut self, rows: &[T], first_align: Alignment) {
        let (align, mut end) = (const { T::TYPE.extent(R::SET).align }, 0);
        for row in rows {
            end = align.round_up(end) + Measure::row::<T, R>(row).unwrap_or(0);
            self.write(4, |entry| entry.put(&(end as u32).to_le_bytes()));
        }
        self.align(first_align);
        for row in rows {
            self.align(align);
            row.write_stream::<R, _>(self, Alignment::ONE);
        }
    }

    #[inline]
    fn slots(&mut self, count: usize, stride: usize, fill: impl Fn(Range<usize>, &mut Writer<'_>)) {
        let most = CHUNK.div_ceil(stride.max(1));
        for first in (0..count).step_by(most) {
            let len = most.min(count - first);
            self.write(len * stride, |writer| fill(first..first + len, writer));
        }
    }
}
