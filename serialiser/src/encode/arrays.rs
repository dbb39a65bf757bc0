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

/// Adds room for `slots` records, which `fill` writes.
#[inline(always)]
pub(crate) fn slots<T: DeviceData, R: Rules, O: Output>(
    slots: usize,
    output: &mut O,
    align: Alignment,
    fill: impl FnOnce(&mut Writer<'_>),
) {
    output.align(align.max(const { T::TYPE.extent(R::SET).align }));
    output.write(slots.saturating_mul(const { T::TYPE.extent(R::SET).stride() }), fill);
}

#[inline]
pub(crate) fn array<T: DeviceData, R: Rules, O: Output>(
    items: &[T],
    output: &mut O,
    align: Alignment,
) {
    array_count::<R, O>(items.len(), output);
    if const { T::TYPE.is_fixed() } {
        return slots::<T, R, O>(items.len(), output, align, |writer| {
            records::<T, R>(items, writer)
        });
    }
    let element_align = const { T::TYPE.extent(R::SET).align };
    output.write_table(items.len().saturating_mul(4), |output, table| {
        output.align(align.max(element_align));
        let first = output.position();
        for (index, item) in items.iter().enumerate() {
            output.align(element_align);
            output.row(index, |output| item.write_stream::<R, O>(output, Alignment::ONE));
            table.put(&(output.position().wrapping_sub(first) as u32).to_le_bytes());
        }
        if u32::try_from(output.position().wrapping_sub(first)).is_err() {
            output.fail(ErrorKind::TooManyBytes);
        }
    });
}
