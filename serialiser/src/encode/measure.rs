//! The pass that finds a value's size, in one step for each array of records.

use super::{Output, Writer};
use crate::error::Step;
use crate::layout::Alignment;
use crate::rules::Rules;
use crate::{DeviceData, Error, ErrorKind};

pub(super) struct Measure {
    base: usize,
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
        let mut measure = Self { base, offset, error: None };
        encode(&mut measure);
        measure.error.map_or(Ok(measure.offset - offset), Err)
    }

    /// The size of a variable-size element, which does not depend on its place.
    #[inline(always)]
    pub(super) fn row<T: DeviceData, R: Rules>(row: &T) -> Result<usize, Error> {
        Self::run(0, 0, |measure| row.write_stream::<R, _>(measure, Alignment::ONE))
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
    fn rows<T: DeviceData, R: Rules>(&mut self, rows: &[T], first_align: Alignment) {
        self.write(rows.len().saturating_mul(4), |_| {});
        self.align(first_align);
        // Each row is padded by itself, so that none waits for more than an addition of the one before.
        let (mut padded, mut padding) = (0usize, 0);
        for (index, row) in rows.iter().enumerate() {
            match Self::row::<T, R>(row) {
                Ok(len) => {
                    padding = const { T::TYPE.extent(R::SET).align }.padding(len);
                    match len.checked_add(padding).and_then(|len| len.checked_add(padded)) {
                        Some(sum) => padded = sum,
                        None => return self.fail(ErrorKind::TooManyBytes),
                    }
                }
                Err(error) => {
                    let error = error.later_by(self.offset.saturating_add(padded));
                    self.error.get_or_insert(error.within(Step::Element(index)));
                    return;
                }
            }
        }
        let len = padded - padding;
        self.write(len, |_| {});
        if u32::try_from(len).is_err() {
            self.fail(ErrorKind::TooManyBytes);
        }
    }

    /// Inlined, since a call would keep `self` out of registers.
    #[inline(always)]
    fn fail(&mut self, kind: ErrorKind) {
        if self.error.is_none() {
            self.error = Some(Error::new(kind, self.offset));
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
