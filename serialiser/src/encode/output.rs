//! The two passes of encoding. One body of code drives both, so sizes and bytes cannot disagree.

use super::Writer;
use crate::error::Step;
use crate::layout::Alignment;
use crate::{DeviceData, Error, ErrorKind};

/// Where the parts of a stream go, one after another.
pub trait Output: Sized {
    /// The offset so far, plus the base alignment.
    fn position(&self) -> usize;

    /// Adds `len` bytes. `fill` writes them, in the pass that writes.
    fn write(&mut self, len: usize, fill: impl FnOnce(&mut Writer<'_>));

    /// Adds `len` bytes that `fill` writes while it adds what follows them.
    fn write_table(&mut self, len: usize, fill: impl FnOnce(&mut Self, &mut Writer<'_>));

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

    /// Runs `body` for a variable-size element, which starts at its largest alignment.
    #[inline(always)]
    fn row(&mut self, _index: usize, body: impl FnOnce(&mut Self)) {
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
    fn write_table(&mut self, len: usize, fill: impl FnOnce(&mut Self, &mut Writer<'_>)) {
        self.reserve(len, fill);
    }

    #[inline(always)]
    fn align(&mut self, align: Alignment) {
        self.zeros(align.padding(self.position()));
    }
}

/// The pass that finds a value's size, in one step for each array of records.
pub(super) struct Measure {
    base: usize,
    /// Where in the stream `offset` counts from.
    origin: usize,
    offset: usize,
    error: Option<Error>,
}

impl Measure {
    /// The bytes that `encode` adds at `offset`.
    #[inline(always)]
    pub(super) fn run(
        base: usize,
        offset: usize,
        encode: impl FnOnce(&mut Self),
    ) -> Result<usize, Error> {
        let mut measure = Self { base, origin: 0, offset, error: None };
        encode(&mut measure);
        measure.error.map_or(Ok(measure.offset - offset), Err)
    }
}

impl Output for Measure {
    #[inline(always)]
    fn position(&self) -> usize {
        self.base.wrapping_add(self.offset)
    }

    #[inline(always)]
    fn write(&mut self, len: usize, _: impl FnOnce(&mut Writer<'_>)) {
        // No sink has room for a saturated size.
        self.offset = self.offset.saturating_add(len);
    }

    #[inline(always)]
    fn write_table(&mut self, len: usize, fill: impl FnOnce(&mut Self, &mut Writer<'_>)) {
        self.write(len, |_| {});
        Writer::lend(&mut [], |nowhere| fill(self, nowhere));
    }

    #[inline]
    fn fail(&mut self, kind: ErrorKind) {
        self.error.get_or_insert(Error::new(kind, self.origin.saturating_add(self.offset)));
    }

    /// A row's size does not depend on its place. Measured from zero, its first paddings are
    /// constants, and no row waits for the arithmetic of the one before.
    #[inline(always)]
    fn row(&mut self, index: usize, body: impl FnOnce(&mut Self)) {
        let origin = self.origin.saturating_add(self.offset);
        let mut row = Self { base: 0, origin, offset: 0, error: None };
        body(&mut row);
        self.write(row.offset, |_| {});
        if let Some(error) = row.error {
            self.error.get_or_insert(error.within(Step::Element(index)));
        }
    }

    #[inline(always)]
    fn within(&mut self, step: Step, body: impl FnOnce(&mut Self)) {
        if self.error.is_none() {
            body(self);
            if self.error.is_some() {
                self.error = self.error.take().map(|error| error.within(step));
            }
        }
    }
}
