//! What happens to each member that a struct or an enum lists.

use core::marker::PhantomData;

use super::{Output, Writer};
use crate::error::Step;
use crate::layout::{Alignment, Kind, Place, Tag};
use crate::rules::Rules;
use crate::{DeviceData, memory};

/// Is shown a value's tag, if it has one, and then its fields.
#[doc(hidden)]
pub trait Visitor {
    type Rules: Rules;

    #[inline(always)]
    fn tag(&mut self, _tag: Tag) {}

    fn member<T: DeviceData + ?Sized>(&mut self, place: Place, value: &T);
}

/// Writes a fixed-size value as the next `size` bytes.
#[inline(always)]
pub(crate) fn record<T: DeviceData + ?Sized, R: Rules>(
    value: &T,
    writer: &mut Writer<'_>,
    size: usize,
) {
    writer.part(size, |record| value.write_record::<R>(record));
}

/// Adds any value to a stream. `align` is for a variable-size one, or for more than a fixed one needs.
#[inline(always)]
pub(crate) fn value<T: DeviceData + ?Sized, R: Rules, O: Output>(
    value: &T,
    output: &mut O,
    align: Alignment,
) {
    if const { T::TYPE.is_fixed() } {
        output.align(align.max(const { T::TYPE.extent(R::SET).align }));
        output
            .write(const { T::TYPE.extent(R::SET).size }, |record| value.write_record::<R>(record));
    } else {
        value.write_stream::<R, O>(output, align);
    }
}

#[inline(always)]
pub(crate) fn members_as_record<T: DeviceData + ?Sized, R: Rules>(
    value: &T,
    writer: &mut Writer<'_>,
) {
    value.members(&mut AtOffsets { writer, rules: PhantomData::<R> });
}

#[inline(always)]
pub(crate) fn members_in_turn<T: DeviceData + ?Sized, R: Rules, O: Output>(
    value: &T,
    output: &mut O,
    align: Alignment,
) {
    let mut last = LastCount { count: 0, rules: PhantomData::<R> };
    if const { R::SET.is_wgsl() && T::TYPE.has_length_field() } {
        value.members(&mut last);
    }
    output.align(align);
    value.members(&mut InTurn { output, trailing_count: last.count, rules: PhantomData::<R> });
}

#[inline(always)]
fn put_tag(writer: &mut Writer<'_>, tag: Tag) {
    writer.put(tag.bits.to_le_bytes().get(..tag.size.get()).unwrap_or_default());
}

struct AtOffsets<'w, 'a, R> {
    writer: &'w mut Writer<'a>,
    rules: PhantomData<R>,
}

impl<R: Rules> Visitor for AtOffsets<'_, '_, R> {
    type Rules = R;

    #[inline(always)]
    fn tag(&mut self, tag: Tag) {
        put_tag(self.writer, tag);
    }

    #[inline(always)]
    fn member<T: DeviceData + ?Sized>(&mut self, place: Place, value: &T) {
        self.writer.zero_to(place.at.offset);
        match memory::bytes_of::<T, R>(value) {
            Some(bytes) => self.writer.put(bytes),
            None => record::<T, R>(value, self.writer, const { T::TYPE.extent(R::SET).size }),
        }
    }
}

struct InTurn<'o, O, R> {
    output: &'o mut O,
    trailing_count: usize,
    rules: PhantomData<R>,
}

impl<O: Output, R: Rules> Visitor for InTurn<'_, O, R> {
    type Rules = R;

    #[inline(always)]
    fn tag(&mut self, tag: Tag) {
        self.output.choose(tag.bits);
        self.output.align(tag.size);
        self.output.write(tag.size.get(), |writer| put_tag(writer, tag));
    }

    #[inline(always)]
    fn member<T: DeviceData + ?Sized>(&mut self, place: Place, value: &T) {
        if const { !T::TYPE.is_fixed() } {
            return self.output.within(Step::Field(place.name), |output| {
                value.write_stream::<R, O>(output, place.at.align);
            });
        }
        self.output.align(place.at.align);
        self.output.write(place.at.size, |writer| {
            if const { matches!(T::TYPE.kind, Kind::ArrayLength) } {
                writer.put(&(self.trailing_count as u32).to_le_bytes());
            } else {
                record::<T, R>(value, writer, const { T::TYPE.extent(R::SET).size });
            }
        });
    }
}

/// Finds the length of the last field, which an `ArrayLength` before it holds.
struct LastCount<R> {
    count: usize,
    rules: PhantomData<R>,
}

impl<R: Rules> Visitor for LastCount<R> {
    type Rules = R;

    #[inline(always)]
    fn member<T: DeviceData + ?Sized>(&mut self, _: Place, value: &T) {
        self.count = value.count();
    }
}
