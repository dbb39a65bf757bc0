use alloc::vec::Vec;

use crate::decode::Reader;
use crate::encode::{self, Output};
use crate::layout::{Alignment, Kind, Member, Type};
use crate::rules::Rules;
use crate::{ArrayRef, DeviceData, Error, ErrorKind, Variable};

/// An array of records that shaders add to, up to its capacity. Its view is an [`ArrayRef`] of the items.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Append<T> {
    /// The records so far. Those that shaders add come in no fixed order.
    pub items: Vec<T>,
    /// How many records the stream has room for. Having more than this is an error when it is written.
    pub capacity: usize,
}

impl<T> Append<T> {
    /// Empty, with room for `capacity` records. The room takes no host memory.
    pub const fn with_capacity(capacity: usize) -> Self {
        Self { items: Vec::new(), capacity }
    }
}

fn locate<'a, T: DeviceData, R: Rules>(
    reader: &mut Reader<'a, R>,
    align: Alignment,
) -> Result<(ArrayRef<'a, T, R>, usize), Error> {
    let (count, capacity) = reader.cursor.count_and_capacity()?;
    let element = const { T::TYPE.extent(R::SET) };
    let slots = reader.cursor.elements(align.max(element.align), capacity, element.stride())?;
    Ok((ArrayRef::of_records(slots, count), capacity))
}

impl<T: DeviceData> DeviceData for Append<T> {
    const TYPE: &'static Type = &Type::new("Append", Kind::Append, 1, &[Member::element(T::TYPE)]);
    type Schema = Append<T::Schema>;
    type Size = Variable;
    type Parts<'a, R: Rules> = ArrayRef<'a, T, R>;

    fn write_stream<R: Rules, O: Output>(&self, output: &mut O, align: Alignment) {
        if self.items.len() > self.capacity {
            output
                .fail(ErrorKind::OverCapacity { count: self.items.len(), capacity: self.capacity });
        }
        output.count(self.items.len());
        output.count(self.capacity);
        encode::slots::<T, R, O>(&self.items, self.capacity, output, align);
    }

    fn read_stream<R: Rules>(reader: &mut Reader<'_, R>, align: Alignment) -> Result<Self, Error> {
        let (items, capacity) = locate::<T, R>(reader, align)?;
        Ok(Self { items: items.to_vec()?, capacity })
    }

    fn read_parts<'a, R: Rules>(
        reader: &mut Reader<'a, R>,
        align: Alignment,
    ) -> Result<Self::Parts<'a, R>, Error> {
        locate(reader, align)?.0.checked(reader)
    }
}
