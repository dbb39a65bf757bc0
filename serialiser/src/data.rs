//! The one trait.

use crate::decode::{Reader, Record, Source};
use crate::encode::{self, Output, Visitor, Writer};
use crate::layout::{Alignment, Type};
use crate::rules::{Natural, RuleSet, Rules};
use crate::{Error, Memory};

/// A type that can be laid out for a device. Derive it, or use [`stored_as!`](crate::stored_as).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be laid out for a device",
    label = "this type does not implement `DeviceData`",
    note = "for your own type, add `#[derive(DeviceData)]`; for another crate's, wrap it and use `dunnage::stored_as!`",
    note = "`usize`, `isize` and pointers differ between targets: use `u32` or `u64`, or an index into an array",
    note = "glam, mint and heapless types need the dunnage feature of that name"
)]
pub trait DeviceData {
    /// The description that its layouts are solved from.
    const TYPE: &'static Type;

    /// The `'static` type that the owned and borrowed forms of a value share.
    type Schema: DeviceData + 'static;

    /// [`Fixed`] or [`Variable`].
    type Size: Size;

    // The rest is what the derive writes. A struct or enum lists its members; a scalar or an array
    // replaces the methods that would visit them.

    #[doc(hidden)]
    const MEMORY: Memory<Self> = Memory::UNKNOWN;

    /// The view of a variable-size type.
    #[doc(hidden)]
    type Parts<'a, R: Rules>;

    #[doc(hidden)]
    #[inline]
    fn members<V: Visitor>(&self, _visitor: &mut V) {}

    #[doc(hidden)]
    #[inline]
    fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
        encode::members_as_record::<Self, R>(self, writer);
    }

    #[doc(hidden)]
    #[inline]
    fn write_stream<R: Rules, O: Output>(&self, output: &mut O, align: Alignment) {
        encode::members_in_turn::<Self, R, O>(self, output, align);
    }

    /// The length of an array.
    #[doc(hidden)]
    #[inline]
    fn count(&self) -> usize {
        0
    }

    #[doc(hidden)]
    #[inline]
    fn from_members<S: Source>(source: &mut S) -> Result<Self, Error>
    where
        Self: Sized,
    {
        Err(source.invalid_tag(0, Alignment::ONE))
    }

    #[doc(hidden)]
    #[inline]
    fn read_record<R: Rules>(mut record: Record<'_, R>) -> Result<Self, Error>
    where
        Self: Sized,
    {
        Self::from_members(&mut record)
    }

    #[doc(hidden)]
    #[inline]
    fn read_stream<R: Rules>(reader: &mut Reader<'_, R>, align: Alignment) -> Result<Self, Error>
    where
        Self: Sized,
    {
        reader.align(align)?;
        Self::from_members(reader)
    }

    #[doc(hidden)]
    fn read_parts<'a, R: Rules>(
        reader: &mut Reader<'a, R>,
        align: Alignment,
    ) -> Result<Self::Parts<'a, R>, Error>;
}

/// A value read in place, with no allocation.
///
/// The view of a fixed-size type is the type itself. That of an array is an [`ArrayRef`](crate::ArrayRef),
/// and that of a string a `&str`. Any other struct or enum has a view with the same field and variant
/// names, whose fields are views in turn.
pub type View<'a, T, R = Natural> =
    <<T as DeviceData>::Size as Size>::Pick<T, <T as DeviceData>::Parts<'a, R>>;

/// Whether all values of a type have one size. Bound a generic record by `DeviceData<Size = Fixed>`.
pub trait Size {
    #[doc(hidden)]
    type Pick<Whole, Parts>;
    #[doc(hidden)]
    type And<Other: Size>: Size;

    #[doc(hidden)]
    fn pick<C, Whole, Parts>(
        context: C,
        whole: impl FnOnce(C) -> Result<Whole, Error>,
        parts: impl FnOnce(C) -> Result<Parts, Error>,
    ) -> Result<Self::Pick<Whole, Parts>, Error>;
}

#[doc(hidden)]
#[derive(Debug)]
pub enum IsFixed<const FIXED: bool> {}

/// The [`Size`] of a type with no array of variable length in it.
pub type Fixed = IsFixed<true>;

/// The [`Size`] of a type that is or holds an array of variable length.
pub type Variable = IsFixed<false>;

impl Size for Fixed {
    type Pick<Whole, Parts> = Whole;
    type And<Other: Size> = Other;

    #[inline(always)]
    fn pick<C, Whole, Parts>(
        context: C,
        whole: impl FnOnce(C) -> Result<Whole, Error>,
        _: impl FnOnce(C) -> Result<Parts, Error>,
    ) -> Result<Whole, Error> {
        whole(context)
    }
}

impl Size for Variable {
    type Pick<Whole, Parts> = Parts;
    type And<Other: Size> = Variable;

    #[inline(always)]
    fn pick<C, Whole, Parts>(
        context: C,
        _: impl FnOnce(C) -> Result<Whole, Error>,
        parts: impl FnOnce(C) -> Result<Parts, Error>,
    ) -> Result<Parts, Error> {
        parts(context)
    }
}

/// Fails unless the two types have one fingerprint. Call it in a constant, to get a build error.
#[track_caller]
pub const fn assert_same_layout<A: DeviceData + ?Sized, B: DeviceData + ?Sized>() {
    if A::TYPE.fingerprint(RuleSet::Natural).0 != B::TYPE.fingerprint(RuleSet::Natural).0 {
        let mut message = crate::layout::message::Message::new();
        message.push(&[
            "dunnage: `",
            A::TYPE.name,
            "` is not laid out as `",
            B::TYPE.name,
            "` is: ",
        ]);
        message.push(&["their fields must have the same names, types and order"]);
        message.fail();
    }
}

/// The items of a `DeviceData` impl that every fixed-size type without a view of its own shares.
#[doc(hidden)]
#[macro_export]
macro_rules! __fixed_size {
    () => {
        type Size = $crate::Fixed;
        type Parts<'__bytes, __R: $crate::rules::Rules> = ();

        #[inline]
        fn read_parts<'__bytes, __R: $crate::rules::Rules>(
            _: &mut $crate::__private::Reader<'__bytes, __R>,
            _: $crate::layout::Alignment,
        ) -> ::core::result::Result<<Self as $crate::DeviceData>::Parts<'__bytes, __R>, $crate::Error> {
            ::core::result::Result::Ok(())
        }
    };
}
