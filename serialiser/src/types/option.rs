//! `Option`: an enum of `None` and `Some`, or for a `NonZero` the integer itself, with zero for `None`.

use crate::decode::{Reader, Record, Source};
use crate::encode::{self, Visitor, Writer};
use crate::layout::{Alignment, Kind, Member, Place, Tag, Type};
use crate::rules::{RuleSet, Rules};
use crate::{DeviceData, Error, View};

struct Variants<T>(T);

impl<T: DeviceData> Variants<T> {
    const HAS_NICHE: bool = matches!(T::TYPE.kind, Kind::NonZero);
    const TYPE: &'static Type = &Type::enumeration(
        "Option",
        None,
        1,
        &[
            Member::variant("None", &Type::new("None", Kind::Struct, 1, &[]), 0),
            Member::variant(
                "Some",
                &Type::new("Some", Kind::Struct, 1, &[Member::field("0", T::TYPE, 1, 0)])
                    .with_arguments(&[T::TYPE]),
                1,
            ),
        ],
    )
    .with_arguments(&[T::TYPE]);

    const fn some(rules: RuleSet) -> (Tag, [Place; 1]) {
        Self::TYPE.variant(rules, 1)
    }

    #[inline(always)]
    fn read<S: Source, V>(
        source: &mut S,
        some: impl FnOnce(&mut S, Place) -> Result<V, Error>,
    ) -> Result<Option<V>, Error> {
        let (tag, [place]) = const { Self::some(S::Rules::SET) };
        match source.tag(tag.size)? {
            0 => Ok(None),
            1 => some(source, place).map(Some),
            other => Err(source.invalid_tag(other, tag.size)),
        }
    }
}

impl<T: DeviceData> DeviceData for Option<T> {
    const TYPE: &'static Type =
        if Variants::<T>::HAS_NICHE { T::TYPE.members[0].ty } else { Variants::<T>::TYPE };
    type Schema = Option<T::Schema>;
    type Size = T::Size;
    type Parts<'a, R: Rules> = Option<View<'a, T, R>>;

    #[inline(always)]
    fn members<V: Visitor>(&self, visitor: &mut V) {
        let (tag, [place]) = const { Variants::<T>::some(V::Rules::SET) };
        visitor.tag(Tag { bits: self.is_some().into(), ..tag });
        if let Some(value) = self {
            visitor.member(place, value);
        }
    }

    #[inline(always)]
    fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
        if const { !Variants::<T>::HAS_NICHE } {
            encode::members_as_record::<Self, R>(self, writer);
        } else if let Some(value) = self {
            value.write_record::<R>(writer);
        }
    }

    #[inline(always)]
    fn from_members<S: Source>(source: &mut S) -> Result<Self, Error> {
        Variants::<T>::read(source, S::member)
    }

    #[inline(always)]
    fn read_record<R: Rules>(mut record: Record<'_, R>) -> Result<Self, Error> {
        if const { !Variants::<T>::HAS_NICHE } {
            Self::from_members(&mut record)
        } else if record.is_zero() {
            Ok(None)
        } else {
            T::read_record(record).map(Some)
        }
    }

    #[inline]
    fn read_parts<'a, R: Rules>(
        reader: &mut Reader<'a, R>,
        align: Alignment,
    ) -> Result<Self::Parts<'a, R>, Error> {
        reader.align(align)?;
        Variants::<T>::read(reader, Reader::view_member::<T>)
    }
}
