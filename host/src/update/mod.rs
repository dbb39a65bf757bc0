//! Changes a part of a buffer's value without sending the rest.

mod edits;
mod extend;
mod scatter;

use std::fmt;
use std::marker::PhantomData;

use dunnage::layout::Layout;
use dunnage::outline::{Lane, Map, PathError, Records};
use dunnage::rules::Rules;
use dunnage::{DeviceData, Fixed, encode_elements};
use dunnage_kernels::PartialUpdate;
use edits::Edits;
pub(crate) use scatter::scatter_kernel;

use crate::backend::Destination;
use crate::{Buffer, Client, Error, Result};

impl Client {
    /// Changes the parts that `changes` sets, and sends nothing else. Parts that touch are merged
    /// into one copy, and where they overlap the later wins. If `changes` fails, nothing is changed.
    ///
    /// ```
    /// #[derive(dunnage::DeviceData)]
    /// struct World { gravity: f32, heights: Vec<u8> }
    ///
    /// # let gpu = dunnage_host::Client::cpu();
    /// let mut world = gpu.upload(&World { gravity: 9.8, heights: vec![0; 4] })?;
    /// gpu.update(&mut world, |update| {
    ///     update.set("gravity", &1.6f32)?;
    ///     update.set("heights[0]", &5u8)?;
    ///     update.set_range("heights", 2, &[6u8, 7])
    /// })?;
    /// assert_eq!(gpu.read::<World>(&world)?.heights, [5, 0, 6, 7]);
    /// # Ok::<(), dunnage_host::Error>(())
    /// ```
    ///
    /// # Errors
    /// What `changes` returns, or as [`write`](Self::write).
    pub fn update<'a, S, R: Rules>(
        &self,
        buffer: &'a mut Buffer<S, R>,
        changes: impl FnOnce(&mut Update<'a, R>) -> Result<()>,
    ) -> Result<()> {
        self.check_owns(buffer)?;
        let buffer: &'a Buffer<S, R> = buffer;
        let mut update = Update::new(buffer.layout(), buffer.map()?);
        changes(&mut update)?;
        update.edits.apply(self, &buffer.memory)
    }
}

/// The changes of one [`Client::update`].
///
/// A path is written as in Rust, from the buffer's value: `camera.position.x`, `meshes[2].indices`.
/// The empty path is the value itself.
pub struct Update<'a, R> {
    layout: &'a Layout,
    map: &'a Map,
    edits: Edits<'a>,
    rules: PhantomData<R>,
}

impl<'a, R: Rules> Update<'a, R> {
    fn new(layout: &'a Layout, map: &'a Map) -> Self {
        Self { layout, map, edits: Edits::default(), rules: PhantomData }
    }

    /// Sets a field or an element of fixed size.
    ///
    /// # Errors
    /// If the path names nothing, or something of another type.
    pub fn set<T: DeviceData<Size = Fixed>>(&mut self, path: &str, value: &T) -> Result<()> {
        let target = self.typed::<T>(path, self.map.value(self.layout, path))?;
        self.copy(&target.lanes, 0, std::slice::from_ref(value));
        Ok(())
    }

    /// Sets the elements of an array from index `start` on. They are encoded straight into mapped
    /// memory, and so are borrowed until the update ends.
    ///
    /// # Errors
    /// If the path names anything but an array of `T`, or the range runs past its end.
    pub fn set_range<T: DeviceData<Size = Fixed>>(
        &mut self,
        path: &str,
        start: usize,
        values: &'a [T],
    ) -> Result<()> {
        let array = self.typed::<T>(path, self.map.elements(self.layout, path))?;
        let (end, len) = (start.saturating_add(values.len()), array.count);
        if end > len {
            return Err(Error::Buffer(format!(
                "path {path:?}: elements {start}..{end} are out of range for length {len}; `extend` adds elements"
            )));
        }
        let stride = const { T::TYPE.extent(R::SET).stride() };
        match array.lanes[..] {
            [lane] if (lane.len, lane.stride) == (stride, stride) => {
                let at = self.layout.lead_in() + lane.start + start * stride;
                self.edits.encode(at..at + values.len() * stride, move |memory| {
                    memory.fill(|sink| encode_elements::<R, T>(values, sink));
                });
            }
            _ => self.copy(&array.lanes, start, values),
        }
        Ok(())
    }

    /// Empties an [`Append`](dunnage::Append), and keeps its capacity.
    ///
    /// # Errors
    /// If the path names anything else.
    pub fn clear(&mut self, path: &str) -> Result<()> {
        let at = self.layout.lead_in() + self.map.append_count(self.layout, path)?;
        self.edits.zeros(at..at + 4);
        Ok(())
    }

    /// Encodes records on the host, and deals their bytes out among the lanes.
    fn copy<T: DeviceData<Size = Fixed>>(&mut self, lanes: &[Lane], start: usize, values: &[T]) {
        let stride = const { T::TYPE.extent(R::SET).stride() };
        let mut records = vec![0; values.len() * stride];
        Destination::of_slice(&mut records).fill(|sink| encode_elements::<R, T>(values, sink));
        for lane in lanes {
            let mut bytes = vec![0; values.len() * lane.stride];
            for index in 0..values.len() {
                let part = &records[index * stride + lane.in_record..][..lane.len];
                bytes[index * lane.stride..][..lane.len].copy_from_slice(part);
            }
            self.edits.bytes(self.layout.lead_in() + lane.start + start * lane.stride, bytes);
        }
    }

    fn typed<T: DeviceData>(
        &self,
        path: &str,
        found: Result<Records, PathError>,
    ) -> Result<Records> {
        let records = found?;
        if self.layout.fingerprint_of(records.node) == const { T::TYPE.fingerprint(R::SET) } {
            return Ok(records);
        }
        let (held, given) = (&self.layout[records.node].name, Layout::of::<T, R>());
        Err(Error::Buffer(format!(
            "path {path:?} holds {held}, but was given {}",
            given.root().name
        )))
    }
}

impl<'a, R: Rules> PartialUpdate<'a> for Update<'a, R> {
    type Error = Error;

    fn set<T: DeviceData<Size = Fixed>>(&mut self, path: &str, value: &T) -> Result<()> {
        self.set(path, value)
    }

    fn set_range<T: DeviceData<Size = Fixed>>(
        &mut self,
        path: &str,
        start: usize,
        values: &'a [T],
    ) -> Result<()> {
        self.set_range(path, start, values)
    }
}

impl<R> fmt::Debug for Update<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Update").field("type", &self.layout.root().name).finish_non_exhaustive()
    }
}
