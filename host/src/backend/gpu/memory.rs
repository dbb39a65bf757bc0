//! Pooled device buffers, and the paths that bytes take into and out of them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use futures_channel::oneshot;
use wgpu::BufferUsages as Usages;

use super::Gpu;
use super::commands::Command;
use crate::backend::pool::{Class, Role};
use crate::backend::{Destination, Fill, Region, Wait, lock};
use crate::{Error, Result, UploadPath};

/// Up to this size, the staging that the queue makes for a write costs less than a submission.
const LARGEST_QUEUED_WRITE: u64 = 64 << 10;

#[derive(Clone)]
pub(super) struct Block {
    pub id: u64,
    raw: wgpu::Buffer,
}

pub(crate) struct Memory {
    pub(in crate::backend) gpu: Arc<Gpu>,
    pub(super) block: Block,
    class: Class,
    /// The last batch that uses it. The host holds this lock while it has the block mapped.
    pub(super) last_use: Mutex<u64>,
    /// Whether the caller has its wgpu handle. They may then use it at any time, unknown to any
    /// batch, so it is never mapped or pooled again.
    lent: AtomicBool,
}

impl Gpu {
    pub(in crate::backend) fn allocate(self: &Arc<Self>, role: Role, bytes: u64) -> Result<Memory> {
        self.check_alive()?;
        self.check_outside_callback()?;
        let class = Class::holding(role, bytes, self.info.limits.buffer_bytes);
        let take = || lock(&self.pool).take(class, self.completed.load(Ordering::Acquire));
        let block = match take().or_else(|| self.poll().ok().and_then(|()| take())) {
            Some(block) => block,
            None => self.create_block(class).or_else(|error| {
                if !matches!(error, Error::OutOfMemory) {
                    return Err(error);
                }
                self.trim();
                self.create_block(class)
            })?,
        };
        let (last_use, lent) = (Mutex::new(0), AtomicBool::new(false));
        Ok(Memory { gpu: self.clone(), block, class, last_use, lent })
    }

    fn create_block(&self, class: Class) -> Result<Block> {
        let bindable = Usages::STORAGE | Usages::UNIFORM | Usages::VERTEX | Usages::INDEX;
        let data = bindable | Usages::COPY_SRC | Usages::COPY_DST;
        let (label, usage) = match (class.role, self.info.upload_path) {
            (Role::Data, UploadPath::Staged) => ("dunnage buffer", data),
            (Role::Data, _) => ("dunnage buffer", data | Usages::MAP_READ | Usages::MAP_WRITE),
            (Role::Upload, _) => ("dunnage upload", Usages::MAP_WRITE | Usages::COPY_SRC),
            (Role::Readback, _) => ("dunnage readback", Usages::MAP_READ | Usages::COPY_DST),
        };
        let (label, size) = (Some(label), class.capacity);
        let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        let raw = self.catch(|| self.device.create_buffer(&descriptor))?;
        lock(&self.pool).count_allocation(class);
        Ok(Block { id: self.next_id(), raw })
    }

    /// wgpu frees each once the device is done with it, unless a cached bind group holds it.
    pub(super) fn free(&self, blocks: Vec<Block>) {
        if !blocks.is_empty() {
            self.pipelines.forget_blocks(&blocks.iter().map(|block| block.id).collect());
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let (block, last_use) = (self.block.clone(), *lock(&self.last_use));
        let evicted = if self.is_lent() {
            lock(&self.gpu.pool).forget(self.class);
            vec![block]
        } else {
            lock(&self.gpu.pool).release(block, self.class, last_use)
        };
        self.gpu.free(evicted);
    }
}

/// Ends a mapping, or withdraws the request for one.
struct Unmap(wgpu::Buffer);

impl Drop for Unmap {
    fn drop(&mut self) {
        self.0.unmap();
    }
}

/// The fields are dropped in this order, which is the only valid one.
pub(crate) struct Mapped {
    pub(in crate::backend) view: wgpu::BufferView,
    _unmap: Unmap,
    staging: Option<Memory>,
}

impl Memory {
    pub(in crate::backend) fn capacity(&self) -> u64 {
        self.class.capacity
    }

    pub(super) fn raw(&self) -> &wgpu::Buffer {
        &self.block.raw
    }

    pub(super) fn staging_bytes(&self) -> u64 {
        if self.class.role == Role::Data { 0 } else { self.capacity() }
    }

    pub(super) fn is_lent(&self) -> bool {
        self.lent.load(Ordering::Relaxed)
    }

    /// Hands out the wgpu handle, after submitting whatever uses it.
    pub(super) fn lend(&self) -> Result<&wgpu::Buffer> {
        if !self.is_lent() {
            let mut batch = self.gpu.lock_batch()?;
            let last_use = lock(&self.last_use);
            self.gpu.is_shared.store(true, Ordering::Relaxed);
            self.lent.store(true, Ordering::Relaxed);
            batch.uses_lent |= *last_use == self.gpu.open_batch();
            drop(last_use);
            self.gpu.submit_if_due(&mut batch)?;
        }
        Ok(self.raw())
    }

    fn may_map(&self) -> bool {
        self.gpu.info.upload_path == UploadPath::Direct && !self.is_lent()
    }

    /// While the guard lives the block stays idle, and the host may map it without waiting.
    fn claim(&self) -> Option<MutexGuard<'_, u64>> {
        let last_use = lock(&self.last_use);
        (self.may_map() && self.gpu.has_completed(*last_use)).then_some(last_use)
    }

    pub(in crate::backend) fn is_mappable(&self) -> bool {
        self.claim().is_some()
    }

    /// Maps an idle block. A native device answers at the next poll.
    fn map_idle(&self, mode: wgpu::MapMode, len: u64) -> Result<Unmap> {
        let unmap = Unmap(self.raw().clone());
        self.gpu.catch(|| self.raw().map_async(mode, ..len, drop))?;
        self.gpu.poll()?;
        Ok(unmap)
    }

    /// Only the loss of the device makes a valid mapping fail.
    fn mapped<V>(&self, view: Result<V, wgpu::MapRangeError>) -> Result<V> {
        self.gpu.note_loss(view.map_err(|_| Error::DeviceLost))
    }

    fn write_idle(
        &self,
        runs: impl Iterator<Item = Range<u64>>,
        end: u64,
        fill: Fill<'_>,
    ) -> Result<()> {
        let _unmap = self.map_idle(wgpu::MapMode::Write, end)?;
        let mut view = self.mapped(self.raw().get_mapped_range_mut(..end))?;
        for (index, run) in runs.enumerate() {
            fill(index, Destination(view.slice(run.start as usize..run.end as usize)));
        }
        Ok(())
    }

    pub(in crate::backend) fn write(&self, runs: &[Range<u64>], fill: Fill<'_>) -> Result<()> {
        let Some(last) = runs.last() else { return Ok(()) };
        if let Some(_idle) = self.claim() {
            return self.write_idle(runs.iter().cloned(), last.end.next_multiple_of(4), fill);
        }
        let mut total = 0;
        let region = |run: &Range<u64>| {
            let len = run.end - run.start;
            total += len;
            Region { from: total - len, to: run.start, len }
        };
        let regions: Vec<Region> = runs.iter().map(region).collect();
        // A browser maps nothing without a wait, and does its own staging well.
        if cfg!(target_family = "wasm") || (self.is_lent() && total <= LARGEST_QUEUED_WRITE) {
            return self.write_through_queue(&regions, fill);
        }
        let staging = self.gpu.allocate(Role::Upload, total)?;
        let packed = regions.iter().map(|region| region.from..region.from + region.len);
        staging.write_idle(packed, total, fill)?;
        self.copy_from(&staging, regions)
    }

    /// The queue runs such a write before the next submission, whoever makes that.
    fn write_through_queue(&self, regions: &[Region], fill: Fill<'_>) -> Result<()> {
        let gpu = &self.gpu;
        let mut batch = gpu.lock_batch()?;
        if !batch.commands.is_empty() {
            gpu.submit(&mut batch)?;
        }
        batch.has_queue_work = true;
        *lock(&self.last_use) = gpu.open_batch();
        let mut write = |(index, region): (usize, &Region)| {
            let Some(len) = wgpu::BufferSize::new(region.len) else { return Ok(()) };
            let view = gpu.queue.write_buffer_with(self.raw(), region.to, len);
            fill(index, Destination(view.ok_or(Error::DeviceLost)?.slice(..)));
            Ok(())
        };
        gpu.note_loss(gpu.catch(|| regions.iter().enumerate().try_for_each(&mut write))?)
    }

    pub(in crate::backend) fn clear(&self, len: u64) -> Result<()> {
        self.gpu.record(Command::Clear { buffer: self.raw().clone(), len }, &[self])
    }

    pub(in crate::backend) fn copy_from(&self, source: &Self, regions: Vec<Region>) -> Result<()> {
        let (from, to) = (source.raw().clone(), self.raw().clone());
        self.gpu.record(Command::Copy { from, to, regions }, &[source, self])
    }

    pub(in crate::backend) async fn read<T>(
        &self,
        len: u64,
        wait: Wait,
        decode: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        if self.may_map() {
            self.gpu.finish(wait).await?;
            // Another thread may have launched on it since.
            if let Some(_idle) = self.claim() {
                return Ok(decode(&self.view_idle(len)?.view));
            }
        }
        Ok(decode(&self.snapshot(len, wait).await?.view))
    }

    pub(in crate::backend) async fn view(&self, len: u64, wait: Wait) -> Result<Mapped> {
        if !self.may_map() {
            return self.snapshot(len, wait).await;
        }
        self.gpu.finish(wait).await?;
        self.view_idle(len)
    }

    fn view_idle(&self, len: u64) -> Result<Mapped> {
        let unmap = self.map_idle(wgpu::MapMode::Read, len)?;
        let view = self.mapped(self.raw().get_mapped_range(..len))?;
        Ok(Mapped { view, _unmap: unmap, staging: None })
    }

    pub(in crate::backend) async fn snapshot(&self, len: u64, wait: Wait) -> Result<Mapped> {
        let staging = self.gpu.allocate(Role::Readback, len)?;
        staging.copy_from(self, vec![Region { from: 0, to: 0, len }])?;
        let mut mapped = staging.map_for_reading(len, wait).await?;
        mapped.staging = Some(staging);
        Ok(mapped)
    }

    /// Maps readback staging once all work so far is done.
    pub(super) async fn map_for_reading(&self, len: u64, wait: Wait) -> Result<Mapped> {
        self.gpu.finish(wait).await?;
        if !cfg!(target_family = "wasm") {
            return self.view_idle(len);
        }
        let (done, answered) = oneshot::channel();
        let unmap = Unmap(self.raw().clone());
        let answer = move |_| _ = done.send(());
        self.gpu.catch(|| self.raw().map_async(wgpu::MapMode::Read, ..len, answer))?;
        _ = answered.await;
        let view = self.mapped(self.raw().get_mapped_range(..len))?;
        Ok(Mapped { view, _unmap: unmap, staging: None })
    }
}
