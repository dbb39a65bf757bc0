use core::marker::PhantomData;

use super::{Cursor, Record};
use crate::error::Step;
use crate::layout::{Alignment, Kind, Place};
use crate::rules::Rules;
use crate::{DeviceData, Error, ErrorKind, Size, View};

/// Gives a struct or an enum its members.
#[doc(hidden)]
pub trait Source {
    type Rules: Rules;

    fn tag(&mut self, size: Alignment) -> Result<u64, Error>;

    /// The error for the tag just read.
    fn invalid_tag(&self, tag: u64, size: Alignment) -> Error;

    fn member<T: DeviceData>(&mut self, place: Place) -> Result<T, Error>;
}

/// Reads the parts of a stream one after another.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Reader<'a, R> {
    pub(crate) cursor: Cursor<'a>,
    /// Whether a view checks every element. The views inside a checked one need not.
    pub(crate) checks_elements: bool,
    /// What an `ArrayLength` field said.
    pub(crate) declared_count: Option<usize>,
    /// The count that a trailing array was given where nothing declared it.
    pub(crate) inferred_count: Option<usize>,
    rules: PhantomData<R>,
}

impl<'a, R: Rules> Reader<'a, R> {
    #[inline(always)]
    pub(crate) const fn new(cursor: Cursor<'a>, checks_elements: bool) -> Self {
        Self {
            cursor,
            checks_elements,
            declared_count: None,
            inferred_count: None,
            rules: PhantomData,
        }
    }

    #[inline(always)]
    pub fn align(&mut self, align: Alignment) -> Result<(), Error> {
        self.cursor.take(align, 0).map(drop)
    }

    #[inline(always)]
    fn record<T: DeviceData>(&mut self, align: Alignment, size: usize) -> Result<T, Error> {
        let span = self.cursor.take(align.max(const { T::TYPE.extent(R::SET).align }), size)?;
        let record = Record::<R>::new(span);
        if const { R::SET.is_wgsl() && matches!(T::TYPE.kind, Kind::ArrayLength) } {
            self.declared_count = Some(record.read::<u32>(0)? as usize);
        }
        record.read(0)
    }

    /// `size` is what a fixed-size value takes up.
    #[inline(always)]
    fn owned<T: DeviceData>(&mut self, align: Alignment, size: usize) -> Result<T, Error> {
        if const { T::TYPE.is_fixed() } {
            self.record(align, size)
        } else {
            T::read_stream(self, align)
        }
    }

    #[inline(always)]
    fn in_place<T: DeviceData>(
        &mut self,
        align: Alignment,
        size: usize,
    ) -> Result<View<'a, T, R>, Error> {
        T::Size::pick(
            self,
            |reader| reader.record::<T>(align, size),
            |reader| T::read_parts(reader, align),
        )
    }

    #[inline(always)]
    pub(crate) fn read<T: DeviceData>(&mut self) -> Result<T, Error> {
        self.owned(Alignment::ONE, const { T::TYPE.extent(R::SET).size })
    }

    #[inline(always)]
    pub(crate) fn view<T: DeviceData>(&mut self) -> Result<View<'a, T, R>, Error> {
        self.in_place::<T>(Alignment::ONE, const { T::TYPE.extent(R::SET).size })
    }

    #[inline(always)]
    pub fn view_member<T: DeviceData>(&mut self, place: Place) -> Result<View<'a, T, R>, Error> {
        self.in_place::<T>(place.at.align, place.at.size)
            .map_err(|error| error.within(Step::Field(place.name)))
    }
}

impl<R: Rules> Source for Reader<'_, R> {
    type Rules = R;

    #[inline(always)]
    fn tag(&mut self, size: Alignment) -> Result<u64, Error> {
        Record::<R>::new(self.cursor.take(size, size.get())?).tag(size)
    }

    #[inline]
    fn invalid_tag(&self, tag: u64, size: Alignment) -> Error {
        Error::new(ErrorKind::InvalidTag { tag }, self.cursor.offset.saturating_sub(size.get()))
    }

    #[inline(always)]
    fn member<T: DeviceData>(&mut self, place: Place) -> Result<T, Error> {
        self.owned(place.at.align, place.at.size)
            .map_err(|error| error.within(Step::Field(place.name)))
    }
}
