//! Arrays of records, and arrays of variable-size elements behind a table of their ends.

use super::{Output, Writer};
use crate::layout::Alignment;
use crate::rules::Rules;
use crate::{DeviceData, ErrorKind, memory};

/// Writes fixed-size elements, in one copy where their memory is their layout.
#[inline]
pub(crate) fn records<T: DeviceData, R: Rules>(items: &[T], writer: &mut Writer<'_>) {
    match memory::as_bytes::<T, R>(items) {
        Some(bytes) => writer.put_run(bytes),
        None => {
            writer.parts(const { T::TYPE.extent(R::SET).stride() }, items, T::write_record::<R>)
        }
    }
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
