use crate::decode::{Reader, Source};
use crate::encode::Visitor;
use crate::layout::{Alignment, Kind, Type};
use crate::rules::Rules;
use crate::{DeviceData, Error, Variable};

/// A struct stored as [`write_fields`](crate::Serialiser::write_fields) stores it. Use it in a type that
/// describes a stream which was written a piece at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fields<T>(pub T);

impl<T: DeviceData> DeviceData for Fields<T> {
    const TYPE: &'static Type = {
        let is_record = matches!(T::TYPE.kind, Kind::Struct) && T::TYPE.is_fixed();
        assert!(
            is_record,
            "dunnage: Fields needs a struct of fixed size; any other is stored so already"
        );
        &Type::new(T::TYPE.name, Kind::Fields, 1, T::TYPE.members).with_arguments(T::TYPE.arguments)
    };
    type Schema = Fields<T::Schema>;
    type Size = Variable;
    type Parts<'a, R: Rules> = T;

    #[inline]
    fn members<V: Visitor>(&self, visitor: &mut V) {
        self.0.members(visitor);
    }

    #[inline]
    fn from_members<S: Source>(source: &mut S) -> Result<Self, Error> {
        T::from_members(source).map(Self)
    }

    #[inline]
    fn read_parts<'a, R: Rules>(
        reader: &mut Reader<'a, R>,
        align: Alignment,
    ) -> Result<Self::Parts<'a, R>, Error> {
        T::read_stream(reader, align)
    }
}
