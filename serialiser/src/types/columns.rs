//! Arrays stored field by field: a count, then for each field all of its values, from a multiple of 16.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use crate::decode::{Cursor, Reader, Record, Source, try_collect};
use crate::encode::{self, Output, Visitor, Writer};
use crate::error::Step;
use crate::layout::{Alignment, Kind, Member, Place, Type};
use crate::rules::Rules;
use crate::{DeviceData, Error, ErrorKind, Variable};

/// A `Vec` of structs that is stored as a struct of arrays. Shaders use the same accessors as for a `Vec`,
/// and one that reads a few fields of many loads less memory. It derefs to the `Vec`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Columns<T>(pub Vec<T>);

impl<T> Default for Columns<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> From<Vec<T>> for Columns<T> {
    fn from(rows: Vec<T>) -> Self {
        Self(rows)
    }
}

impl<T> FromIterator<T> for Columns<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        Self(rows.into_iter().collect())
    }
}

impl<T> core::ops::Deref for Columns<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> core::ops::DerefMut for Columns<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

/// Each column's alignment and stride.
fn shapes<T: DeviceData, R: Rules>() -> impl Iterator<Item = (Alignment, usize)> {
    T::TYPE.members.iter().map(|field| {
        let extent = field.ty.extent(R::SET);
        (extent.column_align(), extent.stride())
    })
}

impl<T: DeviceData> DeviceData for Columns<T> {
    const TYPE: &'static Type =
        &Type::new("Columns", Kind::Columns, 1, &[Member::element(T::TYPE)]);
    type Schema = Columns<T::Schema>;
    type Size = Variable;
    type Parts<'a, R: Rules> = ColumnsRef<'a, T, R>;

    fn write_stream<R: Rules, O: Output>(&self, output: &mut O, align: Alignment) {
        output.count(self.len());
        output.align(align);
        for (wanted, (align, stride)) in shapes::<T, R>().enumerate() {
            output.align(align);
            output.slots(self.len(), stride, |rows, writer| {
                let mut column = OneField { wanted, writer, rules: PhantomData::<R> };
                self[rows].iter().for_each(|row| row.members(&mut column));
            });
        }
    }

    fn read_stream<R: Rules>(reader: &mut Reader<'_, R>, align: Alignment) -> Result<Self, Error> {
        let offset = reader.cursor.offset;
        let columns = ColumnsRef::<T, R>::locate(reader, align)?;
        try_collect((0..columns.len).map(|index| columns.row(index)), offset).map(Self)
    }

    fn read_parts<'a, R: Rules>(
        reader: &mut Reader<'a, R>,
        align: Alignment,
    ) -> Result<Self::Parts<'a, R>, Error> {
        let columns = ColumnsRef::locate(reader, align)?;
        if reader.checks_elements && const { T::TYPE.extent(R::SET).is_checked } {
            (0..columns.len).try_for_each(|index| columns.row(index).map(drop))?;
        }
        Ok(columns)
    }
}

struct OneField<'w, 'a, R> {
    wanted: usize,
    writer: &'w mut Writer<'a>,
    rules: PhantomData<R>,
}

impl<R: Rules> Visitor for OneField<'_, '_, R> {
    type Rules = R;

    #[inline(always)]
    fn member<T: DeviceData + ?Sized>(&mut self, place: Place, value: &T) {
        if place.index == self.wanted {
            encode::record::<T, R>(value, self.writer, const { T::TYPE.extent(R::SET).stride() });
        }
    }
}

/// [`Columns`] read in place. Indexing gathers one row.
pub struct ColumnsRef<'a, T, R = crate::rules::Natural> {
    /// At the first column.
    columns: Cursor<'a>,
    len: usize,
    row: PhantomData<fn() -> (T, R)>,
}

impl<'a, T: DeviceData, R: Rules> ColumnsRef<'a, T, R> {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The row at `index`, or `None` past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        if index < self.len { self.row(index).ok() } else { None }
    }

    /// Every row in order.
    pub fn iter(&self) -> impl Iterator<Item = T> + use<'a, T, R> {
        let columns = *self;
        (0..self.len).filter_map(move |index| columns.get(index))
    }

    fn locate(reader: &mut Reader<'a, R>, align: Alignment) -> Result<Self, Error> {
        let len = reader.cursor.count()?;
        reader.align(align)?;
        let columns = reader.cursor;
        for (align, stride) in shapes::<T, R>() {
            reader.cursor.elements(align, len, stride)?;
        }
        Ok(Self { columns, len, row: PhantomData })
    }

    #[inline(always)]
    fn row(&self, index: usize) -> Result<T, Error> {
        T::from_members(&mut Row {
            columns: self.columns,
            len: self.len,
            index,
            rules: PhantomData::<R>,
        })
        .map_err(|error| error.within(Step::Element(index)))
    }
}

impl<T, R> Clone for ColumnsRef<'_, T, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, R> Copy for ColumnsRef<'_, T, R> {}

impl<T: DeviceData + fmt::Debug, R: Rules> fmt::Debug for ColumnsRef<'_, T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

struct Row<'a, R> {
    columns: Cursor<'a>,
    len: usize,
    index: usize,
    rules: PhantomData<R>,
}

impl<R: Rules> Source for Row<'_, R> {
    type Rules = R;

    fn tag(&mut self, size: Alignment) -> Result<u64, Error> {
        // The solver allows only structs in columns.
        Err(self.invalid_tag(0, size))
    }

    fn invalid_tag(&self, tag: u64, _: Alignment) -> Error {
        Error::new(ErrorKind::InvalidTag { tag }, self.columns.offset)
    }

    #[inline(always)]
    fn member<T: DeviceData>(&mut self, place: Place) -> Result<T, Error> {
        let field = const { T::TYPE.extent(R::SET) };
        let column = self.columns.elements(field.column_align(), self.len, field.stride())?;
        Record::<R>::new(column).part(self.index * field.stride(), || Step::Field(place.name))
    }
}
