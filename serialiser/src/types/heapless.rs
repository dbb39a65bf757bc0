use heapless::{LenType, String, Vec};

use super::arrays::array_items;
use super::strings::string_items;
use crate::decode::Reader;
use crate::encode::{self, Output};
use crate::layout::{Alignment, Kind, Type};
use crate::rules::Rules;
use crate::{Array, ArrayRef, DeviceData, Error, ErrorKind, Variable};

impl<T: DeviceData, const N: usize, L: LenType> DeviceData for Vec<T, N, L> {
    const TYPE: &'static Type =
        &Type::new("array", Kind::Array, 1, <[T]>::TYPE.members).with_lengths(0, N);
    array_items!(view);
    array_items!(write);

    #[inline]
    fn read_stream<R: Rules>(reader: &mut Reader<'_, R>, align: Alignment) -> Result<Self, Error> {
        let array = ArrayRef::<T, R>::locate(reader, align)?;
        let mut items = Self::new();
        for index in 0..array.len() {
            items.push(array.owned(index)?).map_err(|_| {
                Error::new(
                    ErrorKind::OverCapacity { count: array.len(), capacity: N },
                    array.offset(),
                )
            })?;
        }
        Ok(items)
    }
}

impl<const N: usize, L: LenType> DeviceData for String<N, L> {
    string_items!(N);

    #[inline]
    fn read_stream<R: Rules>(reader: &mut Reader<'_, R>, align: Alignment) -> Result<Self, Error> {
        let text = str::read_parts(reader, align)?;
        let kind = ErrorKind::OverCapacity { count: text.len(), capacity: N };
        Self::try_from(text).map_err(|_| Error::new(kind, reader.cursor.offset - text.len()))
    }
}
