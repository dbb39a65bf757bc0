//! Tuples, which are structs with fields `0`, `1` and so on, and the types with no fields at all.
#![expect(unsafe_code)]

use core::marker::PhantomData;
use core::mem::offset_of;

use crate::decode::{Reader, Source};
use crate::encode::Visitor;
use crate::layout::{Alignment, Kind, Member, Type};
use crate::rules::Rules;
use crate::{DeviceData, Error, Fixed, Memory, Size, View};

macro_rules! all_fixed {
    () => { Fixed };
    ($first:ident $($rest:ident)*) => { <$first::Size as Size>::And<all_fixed!($($rest)*)> };
}

macro_rules! tuple {
    ($($field:ident $index:tt)+) => {
        impl<$($field: DeviceData),+> DeviceData for ($($field,)+) {
            const TYPE: &'static Type =
                &Type::new("Tuple", Kind::Struct, 1, &[$(Member::field(stringify!($index), $field::TYPE, 1, 0)),+])
                    .with_arguments(&[$($field::TYPE),+]);
            // SAFETY: these are all its fields, in order, and `from_members` reads each.
            const MEMORY: Memory<Self> = unsafe {
                Memory::structure(Self::TYPE, &[$(offset_of!(Self, $index)),+], &[$($field::MEMORY.as_field()),+])
            };
            type Schema = ($($field::Schema,)+);
            type Size = all_fixed!($($field)+);
            type Parts<'a, R: Rules> = ($(View<'a, $field, R>,)+);

            #[inline]
            fn members<V: Visitor>(&self, visitor: &mut V) {
                let places = const { Self::TYPE.places::<{ [$($index),+].len() }>(V::Rules::SET) };
                $(visitor.member(places[$index], &self.$index);)+
            }

            #[inline]
            fn from_members<S: Source>(source: &mut S) -> Result<Self, Error> {
                let places = const { Self::TYPE.places::<{ [$($index),+].len() }>(S::Rules::SET) };
                Ok(($(source.member(places[$index])?,)+))
            }

            #[inline]
            fn read_parts<'a, R: Rules>(reader: &mut Reader<'a, R>, align: Alignment) -> Result<Self::Parts<'a, R>, Error> {
                let places = const { Self::TYPE.places::<{ [$($index),+].len() }>(R::SET) };
                reader.align(align)?;
                Ok(($(reader.view_member::<$field>(places[$index])?,)+))
            }
        }
    };
}

/// Implements each tuple from one field up.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $field:ident $index:tt $($rest:tt)*) => {
        tuple!($($done)* $field $index);
        tuples!([$($done)* $field $index] $($rest)*);
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

macro_rules! empty_items {
    ($value:expr) => {
        const TYPE: &'static Type = &Type::new("Unit", Kind::Struct, 1, &[]);
        // SAFETY: it has no fields.
        const MEMORY: Memory<Self> = unsafe { Memory::structure(Self::TYPE, &[], &[]) };
        type Schema = ();
        crate::__fixed_size!();

        #[inline(always)]
        fn from_members<S: Source>(_: &mut S) -> Result<Self, Error> {
            Ok($value)
        }
    };
}

impl DeviceData for () {
    empty_items!(());
}

impl<T: ?Sized> DeviceData for PhantomData<T> {
    empty_items!(PhantomData);
}
