//! What every pass of the encoder implements. One body of code drives them all.

use core::ops::Range;

use super::Writer;
use crate::error::Step;
use crate::layout::Alignment;
use crate::rules::Rules;
use crate::{DeviceData, ErrorKind};

/// Where the parts of a stream go, one after another.
pub trait Output: Sized {
    /// The offset so far, plus the base alignment.
    fn position(&self) -> usize;

    /// Adds `len` bytes. `fill` writes them, in the pass that writes.
    fn write(&mut self, len: usize, fill: impl FnOnce(&mut Writer<'_>));

    /// Adds variable-size elements behind a table of their ends. Each starts at its largest alignment,
    /// and the first at `first_align`, which is no less.
    fn rows<T: DeviceData, R: Rules>(&mut self, rows: &[T], first_align: Alignment);

    /// Adds `count` slots of `stride` bytes. `fill` writes a range of them, which need not be all.
    #[inline(always)]
    fn slots(&mut self, count: usize, stride: usize, fill: impl Fn(Range<usize>, &mut Writer<'_>)) {
        self.write(count.saturating_mul(stride), |writer| fill(0..count, writer));
    }

    /// Adds bytes that are encoded already.
    #[inline(always)]
    fn bytes(&mut self, bytes: &[u8]) {
        self.slots(bytes.len(), 1, |range, writer| {
            writer.put(bytes.get(range).unwrap_or_default())
        });
    }

    /// Reports a value that the format cannot hold. Only measuring meets one.
    #[inline(always)]
    fn fail(&mut self, _kind: ErrorKind) {}

    /// Hears of each count or tag that decides where later parts lie.
    #[inline(always)]
    fn choose(&mut self, _choice: u64) {}

    /// Hears of variable-size elements that are copied as bytes, whose own choices go unheard.
    #[inline(always)]
    fn copies_rows<'a, T: DeviceData>(&mut self, _rows: impl Iterator<Item = &'a [u8]>) {}

    /// Runs `body` for a part of the value.
    #[inline(always)]
    fn within(&mut self, _step: Step, body: impl FnOnce(&mut Self)) {
        body(self);
    }

    #[inline(always)]
    fn align(&mut self, align: Alignment) {
        self.write(align.padding(self.position()), |_| {});
    }

    /// Adds an array's count or capacity.
    #[inline(always)]
    fn count(&mut self, count: usize) {
        self.choose(count as u64);
        self.align(Alignment::WORD);
        if u32::try_from(count).is_err() {
            self.fail(ErrorKind::TooManyElements { count });
        }
        self.write(4, |writer| writer.put(&(count as u32).to_le_bytes()));
    }
}

impl Output for Writer<'_> {
    #[inline(always)]
    fn position(&self) -> usize {
        Writer::position(self)
    }

    #[inline(always)]
    fn write(&mut self, len: usize, fill: impl FnOnce(&mut Writer<'_>)) {
        self.part(len, fill);
    }

    #[inline(always)]
    fn rows<T: DeviceData, R: Rules>(&mut self, rows: &[T], first_align: Alignment) {
        self.reserve(rows.len().saturating_mul(4), |after, table| {
            after.align(first_align);
            after.counted_from_zero(|data| {
                for row in rows {
                    data.pad_without_branching(const { T::TYPE.extent(R::SET).align });
                    data.counted_from_zero(|own| row.write_stream::<R, _>(own, Alignment::ONE));
                    table.put(&(data.position() as u32).to_le_bytes());
                }
            });
        });
    }

    #[inline(always)]
    fn align(&mut self, align: Alignment) {
        self.zeros(align.padding(self.position()));
    }
}
