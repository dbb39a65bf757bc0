//! Living in someone else's wgpu program.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use dunnage::wgsl::Space;

use super::Gpu;
use super::commands::Command;
use super::pipeline::layout_entry;
use crate::backend::{Backend, no_device};
use crate::{Client, Error, Options, RawBuffer, Records, Result};

impl Client {
    /// A client on the caller's device, whose error and loss handlers it leaves alone. Uploads take
    /// the direct path on unified memory if the device has `MAPPABLE_PRIMARY_BUFFERS`.
    ///
    /// wgpu may run the caller's callbacks inside the client's calls. There, a call of the client that
    /// needs the queue fails with [`Error::InCallback`].
    ///
    /// # Errors
    /// If the device is out of memory, or cannot make storage buffers.
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        Self::from_device_with_options(device, queue, &Options::default())
    }

    /// As [`from_device`](Self::from_device). Only the upload path and the pool's size apply.
    ///
    /// # Errors
    /// As that, or if the device lacks the path that is forced.
    pub fn from_device_with_options(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        options: &Options,
    ) -> Result<Self> {
        let gpu = Gpu::new(device.clone(), queue.clone(), options, true)?;
        Ok(Self::on(Backend::Gpu(Arc::new(gpu))))
    }

    /// The wgpu device and its queue.
    ///
    /// # Errors
    /// On the CPU back end.
    pub fn wgpu(&self) -> Result<(&wgpu::Device, &wgpu::Queue)> {
        let gpu = self.backend().require_gpu()?;
        gpu.is_shared.store(true, Ordering::Relaxed);
        Ok((&gpu.device, &gpu.queue))
    }

    /// Records the caller's own commands, to run after the client's work so far and before what
    /// follows. They are submitted at once, or with the rest of a [`batch`](Self::batch).
    ///
    /// # Errors
    /// On the CPU back end, or as [`flush`](Self::flush). Mistakes in the commands go to the
    /// device's own error handlers first.
    pub fn record<T>(&self, commands: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> Result<T> {
        let gpu = self.backend().require_gpu()?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let value = commands(&mut encoder);
        let recorded = Command::Recorded(encoder.finish());
        let mut batch = gpu.lock_batch()?;
        if !gpu.batching.has_current() {
            // wgpu refuses a whole submission for one bad command, and other work must not go with it.
            gpu.submit(&mut batch)?;
        }
        batch.commands.push(recorded);
        batch.uses_lent = true;
        gpu.submit_if_due(&mut batch)?;
        Ok(value)
    }

    /// Runs `work`, then submits all of it together.
    ///
    /// Outside this call, work on a buffer whose [wgpu handle](RawBuffer::wgpu_buffer) has been
    /// taken is submitted at once, so that it is in order with the caller's own submissions.
    ///
    /// # Errors
    /// What `work` returns, or as [`flush`](Self::flush).
    pub fn batch<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = match self.backend().gpu() {
            Some(gpu) => gpu.batching.during(work),
            None => work(),
        };
        let flushed = self.flush();
        outcome.and_then(|value| flushed.map(|()| value))
    }
}

impl RawBuffer {
    /// The wgpu buffer, which can be used as storage, uniform, vertex, index or copy memory. It is
    /// usually longer than [`binding_len`](Self::binding_len), and is replaced only when the value
    /// outgrows it, which [`generation`](Self::generation) shows.
    ///
    /// The client cannot see what is done with the handle. So from now on it writes this memory
    /// only through the queue, and never gives it to another buffer.
    ///
    /// # Errors
    /// On the CPU back end, or if the device is lost.
    pub fn wgpu_buffer(&self) -> Result<&wgpu::Buffer> {
        self.memory.on_device().ok_or_else(no_device)?.lend()
    }

    /// The buffer as a resource for the caller's bind group, at its exact length.
    ///
    /// # Errors
    /// As [`wgpu_buffer`](Self::wgpu_buffer).
    pub fn binding(&self) -> Result<wgpu::BindingResource<'_>> {
        let (buffer, size) = (self.wgpu_buffer()?, wgpu::BufferSize::new(self.binding_len()));
        Ok(wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size }))
    }

    /// The elements of the array at `path`, as a vertex or index buffer. A path is written as for an
    /// [`Update`](crate::Update), so the empty one is the value itself.
    ///
    /// # Errors
    /// If the path names anything but an array of records, or as [`wgpu_buffer`](Self::wgpu_buffer).
    pub fn elements_slice(&self, path: &str) -> Result<wgpu::BufferSlice<'_>> {
        let array = self.map()?.elements(self.layout(), path)?;
        let [lane] = array.lanes[..] else {
            return Err(Error::Buffer(format!(
                "path {path:?}: columns are not one run of elements"
            )));
        };
        let start = (self.layout().lead_in() + lane.start) as u64;
        Ok(self.wgpu_buffer()?.slice(start..start + (array.count * lane.stride) as u64))
    }

    /// An entry for the caller's bind group layout, in the space that the shader declares.
    pub fn layout_entry(
        &self,
        binding: u32,
        visibility: wgpu::ShaderStages,
        space: Space,
    ) -> wgpu::BindGroupLayoutEntry {
        layout_entry(binding, visibility, space, false)
    }
}

impl<S, R> Records<S, R> {
    /// The first record as a resource for the caller's bind group. [`offset`](Self::offset) gives
    /// the dynamic offset of any other.
    ///
    /// # Errors
    /// As [`RawBuffer::wgpu_buffer`].
    pub fn binding(&self) -> Result<wgpu::BindingResource<'_>> {
        self.raw.binding()
    }

    /// As [`RawBuffer::layout_entry`], with a dynamic offset.
    pub fn layout_entry(
        &self,
        binding: u32,
        visibility: wgpu::ShaderStages,
        space: Space,
    ) -> wgpu::BindGroupLayoutEntry {
        layout_entry(binding, visibility, space, true)
    }
}
