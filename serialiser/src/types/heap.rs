//! What owns a value on the heap is stored as that value. Sharing is not kept.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::arrays::array_items;
use super::strings::string_items;
use crate::decode::{Reader, Record, Source};
use crate::encode::{self, Output, Visitor, Writer};
use crate::layout::{Alignment, Kind, Type};
use crate::rules::Rules;
use crate::{Array, ArrayRef, DeviceData, Error, Variable, memory};

macro_rules! array_and_string {
    ($array:ty $(where T: $bound:path)?, $string:ty) => {
        impl<T: DeviceData $(+ $bound)?> DeviceData for $array {
            array_items!();
            array_items!(write);

            #[inline]
            fn read_stream<R: Rules>(reader: &mut Reader<'_, R>, align: Alignment) -> Result<Self, Error> {
                ArrayRef::<T, R>::locate(reader, align)?.to_vec().map(Self::from)
            }
        }

        impl DeviceData for $string {
            string_items!(usize::MAX);

            #[inline]
            fn read_stream<R: Rules>(reader: &mut Reader<'_, R>, align: Alignment) -> Result<Self, Error> {
                str::read_parts(reader, align).map(String::from).map(Self::from)
            }
        }
    };
}

array_and_string!(Vec<T>, String);
array_and_string!(Cow<'_, [T]> where T: Clone, Cow<'_, str>);

macro_rules! pointer {
    ($pointer:ident) => {
        array_and_string!($pointer<[T]>, $pointer<str>);

        impl<T: DeviceData> DeviceData for $pointer<T> {
            const TYPE: &'static Type = T::TYPE;
            type Schema = T::Schema;
            type Size = T::Size;
            type Parts<'a, R: Rules> = T::Parts<'a, R>;

            #[inline]
            fn members<V: Visitor>(&self, visitor: &mut V) {
                T::members(self, visitor);
            }

            #[inline]
            fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
                T::write_record::<R>(self, writer);
            }

            #[inline]
            fn write_stream<R: Rules, O: Output>(&self, output: &mut O, align: Alignment) {
                T::write_stream::<R, O>(self, output, align);
            }

            #[inline]
            fn count(&self) -> usize {
                T::count(self)
            }

            #[inline]
            fn from_members<S: Source>(source: &mut S) -> Result<Self, Error> {
                T::from_members(source).map(Self::new)
            }

            #[inline]
            fn read_record<R: Rules>(record: Record<'_, R>) -> Result<Self, Error> {
                // What is boxed is often too large for the stack.
                if const { memory::is_plain::<T, R>() } {
                    Ok(Self::from(record.boxed::<T>()))
                } else {
                    T::read_record(record).map(Self::new)
                }
            }

            #[inline]
            fn read_stream<R: Rules>(
                reader: &mut Reader<'_, R>,
                align: Alignment,
            ) -> Result<Self, Error> {
                T::read_stream(reader, align).map(Self::new)
            }

            #[inline]
            fn read_parts<'a, R: Rules>(
                reader: &mut Reader<'a, R>,
                align: Alignment,
            ) -> Result<Self::Parts<'a, R>, Error> {
                T::read_parts(reader, align)
            }
        }
    };
}

pointer!(Box);
pointer!(Rc);
#[cfg(target_has_atomic = "ptr")]
pointer!(Arc);
