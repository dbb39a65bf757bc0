use core::fmt;
use core::marker::PhantomData;
use core::ops::Range;

use super::{Reader, Record, Rows, Span, check_records};
use crate::encode::{self, Output};
use crate::error::Step;
use crate::layout::Alignment;
use crate::rules::{Natural, Rules};
use crate::{DeviceData, Error, Size, View, memory};

/// An array read in place, at any address. It was checked when it was opened, and indexing takes constant
/// time. Fixed-size elements come by value, and others as [`View`]s.
pub struct ArrayRef<'a, T, R = Natural> {
    rows: Rows<'a>,
    len: usize,
    element: PhantomData<fn() -> (T, R)>,
}

impl<'a, T: DeviceData, R: Rules> ArrayRef<'a, T, R> {
    const ALIGN: Alignment = T::TYPE.extent(R::SET).align;
    const STRIDE: usize = T::TYPE.extent(R::SET).stride();

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The element at `index`, or `None` past the end.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<View<'a, T, R>> {
        if index >= self.len {
            return None;
        }
        T::Size::pick(
            (),
            |()| self.records().element(index),
            |()| self.row(index, false, T::read_parts),
        )
        .ok()
    }

    /// Every element in order.
    #[inline]
    pub fn iter(&self) -> Iter<'a, T, R> {
        Iter { array: *self, indices: 0..self.len }
    }

    /// The elements as a real slice. Where some bit patterns are not values, each call checks them all.
    ///
    /// # Errors
    /// If `T`'s memory is not its layout, or the bytes are not aligned for it.
    #[inline]
    pub fn as_slice(&self) -> Result<&'a [T], Error> {
        memory::as_slice::<T, R>(self.rows.data.bytes, self.rows.data.offset)
    }

    /// The encoded elements, from the start of the first to the end of the last.
    #[inline]
    pub fn as_bytes(&self) -> &'a [u8] {
        self.rows.data.bytes
    }

    /// Where the first element starts in its stream.
    #[inline]
    pub fn offset(&self) -> usize {
        self.rows.data.offset
    }

    /// The elements, owned.
    ///
    /// # Errors
    /// If an element does not fit its owned type, such as a `heapless::Vec` that is too short, or there is
    /// no memory for them all.
    #[cfg(feature = "alloc")]
    pub fn to_vec(&self) -> Result<alloc::vec::Vec<T>, Error> {
        if const { memory::is_in_place::<T, R>() } {
            memory::to_vec::<T, R>(self.rows.data.bytes, self.rows.data.offset)
        } else if const { T::TYPE.is_fixed() } {
            super::try_collect(self.records().elements(), self.offset())
        } else {
            // A count is held only to its table, so rows that would take far more memory are checked first.
            let stored = self.rows.ends.bytes.len() + self.rows.data.bytes.len();
            if self.len.saturating_mul(size_of::<T>()) / 16 > stored {
                self.check_rows()?;
            }
            super::try_collect((0..self.len).map(|index| self.owned(index)), self.offset())
        }
    }

    #[inline(always)]
    pub(crate) fn owned(&self, index: usize) -> Result<T, Error> {
        if const { T::TYPE.is_fixed() } {
            self.records().element(index)
        } else {
            self.row(index, true, T::read_stream)
        }
    }

    #[inline(always)]
    fn records(&self) -> Record<'a, R> {
        Record::new(self.rows.data)
    }

    #[inline]
    fn row<V>(
        &self,
        index: usize,
        checks_elements: bool,
        read: impl FnOnce(&mut Reader<'a, R>, Alignment) -> Result<V, Error>,
    ) -> Result<V, Error> {
        let value = self.rows.read(index, Self::ALIGN, |cursor| {
            let mut reader = Reader::new(*cursor, checks_elements);
            let value = read(&mut reader, Alignment::ONE);
            *cursor = reader.cursor;
            value
        });
        value.map_err(|error| error.within(Step::Element(index)))
    }

    /// The first `len` of the records in `data`.
    #[inline(always)]
    pub(crate) fn of_records(data: Span<'a>, len: usize) -> Self {
        let bytes = data.bytes.get(..len.saturating_mul(Self::STRIDE)).unwrap_or_default();
        Self { rows: Rows::fixed(Span { bytes, ..data }), len, element: PhantomData }
    }

    /// Finds the array that comes next, without looking at its elements.
    #[inline(always)]
    pub(crate) fn locate(reader: &mut Reader<'a, R>, align: Alignment) -> Result<Self, Error> {
        let align = align.max(Self::ALIGN);
        let len = if const { R::SET.is_wgsl() } {
            reader.align(align)?;
            let fits = reader.cursor.rest.len().checked_div(Self::STRIDE).unwrap_or(0);
            reader.declared_count.unwrap_or_else(|| *reader.inferred_count.insert(fits))
        } else {
            reader.cursor.count()?
        };
        if const { T::TYPE.is_fixed() } {
            Ok(Self::of_records(reader.cursor.elements(align, len, Self::STRIDE)?, len))
        } else {
            Ok(Self { rows: reader.cursor.rows(align, len)?, len, element: PhantomData })
        }
    }

    /// Checks every element, if the reader is one that does.
    #[inline(always)]
    pub(crate) fn checked(self, reader: &Reader<'a, R>) -> Result<Self, Error> {
        if reader.checks_elements {
            if const { T::TYPE.is_fixed() } {
                check_records::<T, R>(self.rows.data.bytes, self.rows.data.offset)?;
            } else {
                self.check_rows()?;
            }
        }
        Ok(self)
    }

    #[inline]
    fn check_rows(&self) -> Result<(), Error> {
        for index in 0..self.len {
            self.row(index, true, T::read_parts)?;
        }
        Ok(())
    }

    /// Left as a call, this makes the check of many short rows four times as slow.
    #[inline(always)]
    pub(crate) fn open(reader: &mut Reader<'a, R>, align: Alignment) -> Result<Self, Error> {
        Self::locate(reader, align)?.checked(reader)
    }

    /// Encodes the array again, under any rules.
    pub(crate) fn write<To: Rules, O: Output>(&self, output: &mut O, align: Alignment) {
        encode::array_count::<To, O>(self.len, output);
        if const { !T::TYPE.is_fixed() } {
            // Only `Natural` has such arrays, and their elements' bytes do not depend on their place.
            let row = |index| {
                self.rows.read(index, Self::ALIGN, |row| Ok(core::mem::take(&mut row.rest)))
            };
            output.copies_rows::<T>((0..self.len).flat_map(row));
            output.bytes(self.rows.ends.bytes);
        }
        let to = const { T::TYPE.extent(To::SET) };
        output.align(align.max(to.align));
        if const {
            let from = T::TYPE.extent(R::SET);
            let is_dense = from.is_dense && from.size == Self::STRIDE;
            !from.is_fixed || (is_dense && R::SET as u8 == To::SET as u8)
        } {
            return output.bytes(self.rows.data.bytes);
        }
        output.slots(self.len, to.stride(), |indices, writer| {
            for item in indices.flat_map(|index| self.records().element::<T>(index)) {
                encode::record::<T, To>(&item, writer, to.stride());
            }
        });
    }
}

impl<T, R> Clone for ArrayRef<'_, T, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, R> Copy for ArrayRef<'_, T, R> {}

impl<T, R> Default for ArrayRef<'_, T, R> {
    fn default() -> Self {
        Self { rows: Rows::default(), len: 0, element: PhantomData }
    }
}

impl<'a, T: DeviceData, R: Rules> fmt::Debug for ArrayRef<'a, T, R>
where
    View<'a, T, R>: fmt::Debug,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a, T: DeviceData, R: Rules> IntoIterator for ArrayRef<'a, T, R> {
    type Item = View<'a, T, R>;
    type IntoIter = Iter<'a, T, R>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: DeviceData, R: Rules> IntoIterator for &ArrayRef<'a, T, R> {
    type Item = View<'a, T, R>;
    type IntoIter = Iter<'a, T, R>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The elements of an [`ArrayRef`].
pub struct Iter<'a, T, R = Natural> {
    array: ArrayRef<'a, T, R>,
    indices: Range<usize>,
}

impl<T, R> Clone for Iter<'_, T, R> {
    fn clone(&self) -> Self {
        Self { array: self.array, indices: self.indices.clone() }
    }
}

impl<'a, T: DeviceData, R: Rules> Iterator for Iter<'a, T, R> {
    type Item = View<'a, T, R>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.array.get(self.indices.next()?)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        self.array.get(self.indices.nth(n)?)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<T: DeviceData, R: Rules> DoubleEndedIterator for Iter<'_, T, R> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.array.get(self.indices.next_back()?)
    }
}

impl<T: DeviceData, R: Rules> ExactSizeIterator for Iter<'_, T, R> {}
