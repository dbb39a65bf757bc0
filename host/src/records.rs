//! Small values that change from draw to draw: records at dynamic offsets, and immediates.

use std::fmt;
use std::marker::PhantomData;

use dunnage::rules::{RuleSet, Rules, Storage, Uniform};
use dunnage::sink::AlignedBytes;
use dunnage::{DeviceData, Fixed};

use crate::backend::Memory;
use crate::buffer::Footprint;
use crate::{Client, Error, RawBuffer, Result};

/// Many records in one buffer, for a binding that shows one at a time by a dynamic offset. They
/// are as far apart as the device's offset alignment asks.
pub struct Records<S, R = Uniform> {
    pub(crate) raw: RawBuffer,
    stride: u64,
    len: usize,
    types: PhantomData<fn() -> (S, R)>,
}

impl<S, R> Records<S, R> {
    /// The number of records.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The dynamic offset that shows a record, or `None` past the end.
    pub fn offset(&self, index: usize) -> Option<u32> {
        (index < self.len).then(|| (index as u64 * self.stride) as u32)
    }

    /// The dynamic offset of each record.
    pub fn offsets(&self) -> impl Iterator<Item = u32> {
        (0..self.len).filter_map(|index| self.offset(index))
    }

    /// As [`RawBuffer::generation`].
    pub fn generation(&self) -> u64 {
        self.raw.generation()
    }

    /// The bytes of one record that a shader sees.
    pub fn binding_len(&self) -> u64 {
        self.raw.binding_len()
    }
}

impl<S, R> fmt::Debug for Records<S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.raw.layout().root().name;
        f.debug_struct("Records")
            .field("type", name)
            .field("len", &self.len)
            .finish_non_exhaustive()
    }
}

impl Client {
    /// Puts records in one buffer at dynamic offsets: `upload_records::<Uniform, _>(&draws)`.
    ///
    /// # Errors
    /// If an offset would be past `u32`, or as [`upload`](Self::upload).
    pub fn upload_records<R: Rules, T: DeviceData<Size = Fixed>>(
        &self,
        values: &[T],
    ) -> Result<Records<T::Schema, R>> {
        let layout = self.layout_of::<T, R>();
        let limits = self.info().limits;
        let align = match R::SET {
            RuleSet::Uniform => limits.uniform_offset_alignment,
            RuleSet::Storage => limits.storage_offset_alignment,
            RuleSet::Natural => {
                limits.uniform_offset_alignment.max(limits.storage_offset_alignment)
            }
        };
        let footprint = Footprint::of_zeros(&layout, 0)?;
        let stride = footprint.binding_len.next_multiple_of(align.into());
        let memory = self.backend().allocate(bytes_for(values.len(), stride)?)?;
        let raw = RawBuffer::new(memory, layout, footprint, None);
        let records = Records { raw, stride, len: values.len(), types: PhantomData };
        records.write(&records.raw.memory, 0, values)?;
        Ok(records)
    }

    /// Replaces the records from index `start` on, and adds those that run past the end. The buffer
    /// moves only if they outgrow it.
    ///
    /// # Errors
    /// If `start` is past the end, or as [`upload_records`](Self::upload_records).
    pub fn write_records<S: DeviceData, R: Rules, T: DeviceData<Size = Fixed>>(
        &self,
        records: &mut Records<S, R>,
        start: usize,
        values: &[T],
    ) -> Result<()> {
        const { dunnage::assert_same_layout::<T, S>() };
        let (raw, stride, held) = (&records.raw, records.stride, records.len);
        if start > held {
            return Err(Error::Buffer(format!(
                "cannot write from record {start}: there are {held}"
            )));
        }
        let len = held.max(start + values.len());
        let moved = self.room_for(raw, bytes_for(len, stride)?)?;
        if let Some(moved) = moved.as_ref().filter(|_| start > 0) {
            moved.copy_start_of(&raw.memory, start as u64 * stride)?;
        }
        records.write(moved.as_ref().unwrap_or(&raw.memory), start, values)?;
        records.raw.replace(moved, records.raw.footprint(), None);
        records.len = len;
        Ok(())
    }

    /// A value's bytes for `set_immediates`, which a `var<immediate>` of its WGSL type reads. Their
    /// length is the pipeline layout's `immediate_size`.
    ///
    /// # Errors
    /// If they are more than the device takes. One without the feature `IMMEDIATES` takes none.
    pub fn immediates(&self, value: &impl DeviceData<Size = Fixed>) -> Result<AlignedBytes> {
        let mut bytes = dunnage::to_vec::<Storage>(value)?;
        if bytes.len() % 4 != 0 {
            dunnage::encode::<Storage>(&dunnage::f16::ZERO, &mut bytes)?;
        }
        let remedy =
            "ask for the wgpu feature IMMEDIATES and `max_immediate_size`, or use `upload_records`";
        let limit = self.info().limits.immediate_bytes;
        Error::check_limit(bytes.len() as u64, limit, || "bytes of immediates".into(), remedy)?;
        Ok(bytes)
    }
}

impl<S, R: Rules> Records<S, R> {
    fn write<T: DeviceData>(&self, memory: &Memory, start: usize, values: &[T]) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        let run = start as u64 * self.stride..(start + values.len()) as u64 * self.stride;
        memory.write_run(run, |mut memory| {
            for value in values {
                let mut record = memory.take(self.stride as usize);
                record.take(self.raw.layout().lead_in()).zero();
                record.fill(|sink| self.raw.base().encode::<R>(value, sink));
            }
        })
    }
}

/// With no records there is still room for one, so that the buffer can be bound.
fn bytes_for(len: usize, stride: u64) -> Result<u64> {
    let last = (len.max(1) as u64 - 1).saturating_mul(stride);
    Error::check_limit(last, u32::MAX, || "the last dynamic offset".into(), "use two buffers")?;
    Ok(last + stride)
}
