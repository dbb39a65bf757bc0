//! Arrays of variable length. All have one layout and one fingerprint.

use core::convert::Infallible;
use core::marker::PhantomData;

use crate::decode::Reader;
use crate::encode::{self, Output};
use crate::layout::{Alignment, Kind, Member, Type};
use crate::rules::Rules;
use crate::{ArrayRef, DeviceData, Error, Variable};

/// The [schema](DeviceData::Schema) of `Vec<T>`, `[T]` and every other array of variable length. It only
/// names their layout, and has no values.
#[derive(Debug, PartialEq, Eq)]
pub struct Array<T>(Infallible, PhantomData<fn() -> T>);

impl<T> Clone for Array<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Array<T> {}

/// What every array of `T` has in its impl.
macro_rules! array_items {
    () => {
        const TYPE: &'static Type = <[T]>::TYPE;
        array_items!(view);
    };
    (view) => {
        type Schema = Array<T::Schema>;
        type Size = Variable;
        type Parts<'a, R: Rules> = ArrayRef<'a, T, R>;

        #[inline(always)]
        fn read_parts<'a, R: Rules>(
            reader: &mut Reader<'a, R>,
            align: Alignment,
        ) -> Result<Self::Parts<'a, R>, Error> {
            ArrayRef::open(reader, align)
        }
    };
    (write) => {
        #[inline]
        fn write_stream<R: Rules, O: Output>(&self, output: &mut O, align: Alignment) {
            encode::array::<T, R, O>(self, output, align);
        }

        #[inline]
        fn count(&self) -> usize {
            self.len()
        }
    };
}
#[cfg(any(feature = "alloc", feature = "heapless"))]
pub(super) use array_items;

#[track_caller]
pub(super) const fn refuse_owned(_: crate::rules::RuleSet) -> ! {
    panic!(
        "dunnage: a borrowed form cannot be read owned; use `view`, or a type with Vec and String"
    )
}

/// Makes reading a borrowed form as an owned value a build error.
macro_rules! not_owned {
    () => {
        fn read_stream<R: Rules>(_: &mut Reader<'_, R>, _: Alignment) -> Result<Self, Error> {
            // Naming `R` defers the failure until something calls this.
            const { $crate::types::arrays::refuse_owned(R::SET) }
        }
    };
}
pub(super) use not_owned;

impl<T: DeviceData> DeviceData for [T] {
    const TYPE: &'static Type = &Type::new("array", Kind::Array, 1, &[Member::element(T::TYPE)]);
    array_items!(view);
    array_items!(write);
}

impl<T: DeviceData> DeviceData for &[T] {
    array_items!();
    array_items!(write);
    not_owned!();
}

impl<T: DeviceData> DeviceData for Array<T> {
    array_items!();
    not_owned!();
}

impl<T: DeviceData, From: Rules> DeviceData for ArrayRef<'_, T, From> {
    array_items!();
    not_owned!();

    fn write_stream<R: Rules, O: Output>(&self, output: &mut O, align: Alignment) {
        self.write::<R, O>(output, align);
    }

    fn count(&self) -> usize {
        self.len()
    }
}
