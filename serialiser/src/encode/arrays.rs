//! Arrays of records, and arrays of variable-size elements behind a table of their ends.

use super::{Output, Writer};
use crate::layout::{Alignment, Extent};
use crate::rules::Rules;
use crate::{DeviceData, ErrorKind, memory};

/// Writes fixed-size elements, in one copy where their memory is their layout.
#[inline]
pub(crate) fn records<T: DeviceData, R: Rules>(items: &[T], writer: &mut Writer<'_>) {
    match memory::as_bytes::<T, R>(items) {
        Some(bytes) => writer.put_run(bytes),
        None if const { is_worth_gathering(T::TYPE.extent(R::SET)) } => {
            writer.parts(const { T::TYPE.extent(R::SET).stride() }, items, gathered::<T, R>)
        }
        None => {
            writer.parts(const { T::TYPE.extent(R::SET).stride() }, items, T::write_record::<R>)
        }
    }
}

const MOST_GATHERED: usize = 64;

/// A tag would keep the record out of registers, as a debug build does. Firmware would rather have less code.
const fn is_worth_gathering(record: Extent) -> bool {
    let fits = record.stride() <= MOST_GATHERED && record.stride().is_multiple_of(16);
    cfg!(all(feature = "std", not(debug_assertions))) && fits && !record.is_checked
}

/// Puts a record together in registers, so that a field and the padding after it are one store.
#[inline(always)]
fn gathered<T: DeviceData, R: Rules>(item: &T, writer: &mut Writer<'_>) {
    let mut record = [0; MOST_GATHERED];
    let record = record.get_mut(..const { T::TYPE.extent(R::SET).stride() }).unwrap_or_default();
    Writer::lend(record, |record| item.write_record::<R>(record));
    record.as_chunks().0.iter().for_each(|vector| writer.put_vector(vector));
}

/// Adds the count, which WGSL's rules leave to the binding's size.
#[inline(always)]
pub(crate) fn array_count<R: Rules, O: Output>(count: usize, output: &mut O) {
    if const { !R::SET.is_wgsl() } {
        output.count(count);
    } else if u32::try_from(count).is_err() {
        output.fail(ErrorKind::TooManyElements { count });
    } else {
        output.choose(count as u64);
    }
}

/// Adds room for `capacity` records, of which `items` are the first.
#[inline(always)]
pub(crate) fn slots<T: DeviceData, R: Rules, O: Output>(
    items: &[T],
    capacity: usize,
    output: &mut O,
    align: Alignment,
) {
    output.align(align.max(const { T::TYPE.extent(R::SET).align }));
    output.slots(capacity, const { T::TYPE.extent(R::SET).stride() }, |slots, writer| {
        let filled = items.get(slots.start..slots.end.min(items.len()));
        records::<T, R>(filled.unwrap_or_default(), writer);
    });
}

#[inline]
pub(crate) fn array<T: DeviceData, R: Rules, O: Output>(
    items: &[T],
    output: &mut O,
    align: Alignment,
) {
    array_count::<R, O>(items.len(), output);
    if const { T::TYPE.is_fixed() } {
        slots::<T, R, O>(items, items.len(), output, align);
    } else {
        output.rows::<T, R>(items, align.max(const { T::TYPE.extent(R::SET).align }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Natural;

    #[test]
    fn a_gathered_record_has_its_fields_in_place_and_its_padding_zeroed() {
        let (record, mut bytes) = ((1u8, 0x0302u16, 4u64, 5u8, 6u64), [0xAA; 32]);
        Writer::lend(&mut bytes, |writer| gathered::<_, Natural>(&record, writer));
        assert_eq!(bytes, *[0x0302_0001u64, 4, 5, 6].map(u64::to_le_bytes).as_flattened());
    }
}
