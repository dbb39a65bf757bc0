//! Strings: arrays of bytes that hold UTF-8.

use super::arrays::not_owned;
use crate::decode::Reader;
use crate::encode::{self, Output};
use crate::layout::{Alignment, Kind, Type};
use crate::rules::Rules;
use crate::{DeviceData, Error, Variable};

/// What every string has in its impl.
macro_rules! string_items {
    ($capacity:expr) => {
        const TYPE: &'static Type =
            &Type::new("String", Kind::String, 1, <[u8]>::TYPE.members).with_lengths(0, $capacity);
        type Schema = &'static str;
        type Size = Variable;
        type Parts<'a, R: Rules> = &'a str;

        #[inline]
        fn write_stream<R: Rules, O: Output>(&self, output: &mut O, align: Alignment) {
            encode::array::<u8, R, O>(self.as_bytes(), output, align);
        }

        #[inline]
        fn read_parts<'a, R: Rules>(
            reader: &mut Reader<'a, R>,
            align: Alignment,
        ) -> Result<&'a str, Error> {
            let len = reader.cursor.count()?;
            reader.cursor.take(align, len)?.text()
        }
    };
}
#[cfg(any(feature = "alloc", feature = "heapless"))]
pub(super) use string_items;

impl DeviceData for str {
    string_items!(usize::MAX);
}

impl DeviceData for &str {
    string_items!(usize::MAX);
    not_owned!();
}
