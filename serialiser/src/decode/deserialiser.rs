use super::{ArrayRef, Cursor, Reader};
use crate::error::Step;
use crate::layout::{Alignment, Kind};
use crate::rules::{Natural, Rules};
use crate::{DeviceData, Error, ErrorKind, View};

/// Reads what a [`Serialiser<A>`](crate::Serialiser) wrote, from any address.
///
/// A read that fails leaves the position as it was. Each method fails if the stream is short or holds
/// something that is not a value of the type, and the error names the field.
#[derive(Clone, Debug)]
pub struct Deserialiser<'a, const A: usize = 16> {
    cursor: Cursor<'a>,
}

impl<'a, const A: usize> Deserialiser<'a, A> {
    /// At the start of `bytes`.
    #[inline]
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self { cursor: Cursor::new(bytes, const { Alignment::of(A).get() }) }
    }

    /// The next value, owned.
    #[inline]
    pub fn read<T: DeviceData>(&mut self) -> Result<T, Error> {
        advance::<T, Natural, _>(&mut self.cursor, Reader::read)
    }

    /// The next value, which `write_fields` wrote.
    #[inline]
    pub fn read_fields<T: DeviceData>(&mut self) -> Result<T, Error> {
        advance::<T, Natural, _>(&mut self.cursor, |reader| {
            if const { matches!(T::TYPE.kind, Kind::Struct) } {
                T::read_stream(reader, Alignment::ONE)
            } else {
                reader.read()
            }
        })
    }

    /// The next array, in place.
    #[inline]
    pub fn read_array<T: DeviceData>(&mut self) -> Result<ArrayRef<'a, T>, Error> {
        advance::<[T], Natural, _>(&mut self.cursor, |reader| {
            ArrayRef::open(reader, Alignment::ONE)
        })
    }

    /// The next value, in place. Only elements that can be invalid are looked at.
    #[inline]
    pub fn view<T: DeviceData>(&mut self) -> Result<View<'a, T>, Error> {
        advance::<T, Natural, _>(&mut self.cursor, Reader::view::<T>)
    }

    /// `A`.
    pub const fn base_alignment(&self) -> usize {
        A
    }

    /// The bytes read so far.
    pub const fn position(&self) -> usize {
        self.cursor.offset
    }

    /// The bytes not read yet.
    pub const fn remaining(&self) -> &'a [u8] {
        self.cursor.rest
    }
}

#[inline(always)]
pub(crate) fn advance<'a, T: DeviceData + ?Sized, R: Rules, V>(
    cursor: &mut Cursor<'a>,
    read: impl FnOnce(&mut Reader<'a, R>) -> Result<V, Error>,
) -> Result<V, Error> {
    const { T::TYPE.assert_fits(R::SET) };
    let mut reader = Reader::new(*cursor, true);
    let value =
        read(&mut reader).map_err(|error| error.within(Step::Root(const { T::TYPE.name })))?;
    *cursor = reader.cursor;
    Ok(value)
}

/// Reads a whole value whose bytes may end in the padding of a WGSL struct.
#[inline(always)]
fn whole<'a, T: DeviceData, R: Rules, V>(
    bytes: &'a [u8],
    read: impl FnOnce(&mut Reader<'a, R>) -> Result<V, Error>,
) -> Result<V, Error> {
    advance::<T, R, V>(&mut Cursor::new(bytes, R::SET.origin(Alignment::VECTOR)), |reader| {
        let value = read(reader)?;
        if const { R::SET.is_wgsl() && !T::TYPE.is_fixed() }
            && let Some(count @ 1..) = reader.inferred_count
        {
            let extent = const { T::TYPE.extent(R::SET) };
            let end = reader.cursor.offset;
            let last = end - (end - extent.size) / count;
            let could_be_padding = extent.align.round_up(last) == bytes.len()
                && bytes.get(last..).is_some_and(|tail| tail.iter().all(|&byte| byte == 0));
            if could_be_padding {
                return Err(Error::new(ErrorKind::AmbiguousLength, end));
            }
        }
        Ok(value)
    })
}

/// Decodes what [`encode`](crate::encode()) wrote under rules `R`. Bytes after the value are ignored.
///
/// # Errors
/// If the bytes are too few or not a value of the type, or if a trailing array ends in zeros that may be
/// its struct's padding and no [`ArrayLength`](crate::ArrayLength) field settles it.
#[inline]
pub fn from_bytes<R: Rules, T: DeviceData>(bytes: &[u8]) -> Result<T, Error> {
    whole::<T, R, _>(bytes, Reader::read)
}

/// As [`from_bytes`], in place.
///
/// # Errors
/// As [`from_bytes`].
#[inline]
pub fn view<R: Rules, T: DeviceData>(bytes: &[u8]) -> Result<View<'_, T, R>, Error> {
    whole::<T, R, _>(bytes, Reader::view::<T>)
}
