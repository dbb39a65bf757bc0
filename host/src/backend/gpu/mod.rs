//! The wgpu back end.
//!
//! Commands gather in a numbered batch, which is submitted when something waits for it or it grows
//! large. Each block of memory remembers the last batch that uses it. Once the device has completed
//! that batch the block is idle: the host may map it, and the pool may hand it out again.
//!
//! Locks are taken in this order: the batch, a block's last use, then the pool or a cache. None is
//! held during a wait. wgpu runs its owner's callbacks inside a submission or a poll, when a lock may
//! be held, so a call of the client from there is refused.

mod batch;
mod commands;
mod connect;
mod faults;
mod interop;
mod memory;
mod pipeline;
mod scopes;
mod threads;
mod timing;
mod vertex;
mod waiting;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use batch::Batch;
pub(crate) use connect::{list_adapters, open_device};
use faults::Faults;
use memory::Block;
pub(crate) use memory::{Mapped, Memory};
use pipeline::Pipelines;
use scopes::Scopes;
use threads::Threads;
pub use vertex::VertexLayout;
use waiting::Waiter;

use super::pool::Pool;
use super::{MemoryStats, Wait, lock};
use crate::{DeviceInfo, Error, LaunchStats, Options, Result};

pub(crate) struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub(super) info: DeviceInfo,
    /// Whether the caller has the queue too, and may submit work that no batch knows of.
    is_shared: AtomicBool,
    is_lost: AtomicBool,
    batch: Mutex<Batch>,
    /// The number of the last batch submitted. It changes only while `batch` is locked, as `launches` does.
    submitted: AtomicU64,
    launches: AtomicU64,
    /// Those inside `Client::batch`, whose work is to be kept together.
    batching: Threads,
    /// Those on which wgpu may be running a callback.
    in_wgpu: Arc<Threads>,
    /// The last batch that the device is known to have completed.
    completed: Arc<AtomicU64>,
    /// Holds the arguments of one batch's dispatches.
    arguments: wgpu::Buffer,
    faults: Faults,
    pool: Mutex<Pool<Block>>,
    pipelines: Pipelines,
    last_id: AtomicU64,
    scopes: Scopes,
    waiter: Waiter,
}

impl Gpu {
    pub fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        options: &Options,
        is_shared: bool,
    ) -> Result<Self> {
        let (adapter, limits) = (device.adapter_info(), device.limits());
        let info = connect::describe(adapter, device.features(), &limits, options.upload_path)?;
        let scopes = Scopes::default();
        let (arguments, faults) =
            scopes.catch(&device, || (batch::argument_buffer(&device), Faults::new(&device)))?;
        Ok(Self {
            device,
            queue,
            info,
            is_shared: AtomicBool::new(is_shared),
            is_lost: AtomicBool::new(false),
            batch: Mutex::default(),
            submitted: AtomicU64::new(0),
            launches: AtomicU64::new(0),
            batching: Threads::default(),
            in_wgpu: Arc::default(),
            completed: Arc::default(),
            arguments,
            faults,
            pool: Mutex::new(Pool::new(options.pool_bytes)),
            pipelines: Pipelines::default(),
            last_id: AtomicU64::new(0),
            scopes,
            waiter: Waiter::default(),
        })
    }

    pub(super) fn flush(&self) -> Result<()> {
        self.submit(&mut *self.lock_batch()?)
    }

    pub(super) async fn finish(self: &Arc<Self>, wait: Wait) -> Result<()> {
        let (fault_check, serial, submission) = {
            let mut batch = self.lock_batch()?;
            batch.has_queue_work |= self.is_shared.load(Ordering::Relaxed);
            let fault_check = self.submit_with_fault_check(&mut batch, &self.faults.inbox)?;
            (fault_check, self.submitted.load(Ordering::Relaxed), batch.last_submission.clone())
        };
        self.note_loss(self.waiter.until(&self.device, submission, wait, &self.in_wgpu).await)?;
        self.completed.fetch_max(serial, Ordering::AcqRel);
        self.scopes.hear_pending().await?;
        if let Some(checked) = fault_check {
            // The outcome is with `faults`, where it stays if this future is dropped.
            _ = checked.await;
        }
        self.note_loss(self.faults.inbox.take())
    }

    pub(super) fn memory_stats(&self) -> MemoryStats {
        lock(&self.pool).stats()
    }

    pub fn launch_stats(&self) -> LaunchStats {
        let (pipelines, bind_groups) = self.pipelines.made();
        LaunchStats {
            launches: self.launches.load(Ordering::Relaxed),
            submissions: self.submitted.load(Ordering::Relaxed),
            pipelines,
            bind_groups,
        }
    }

    pub(super) fn trim(&self) {
        let idle = lock(&self.pool).shrink_to(0);
        self.free(idle);
    }

    fn lock_batch(&self) -> Result<MutexGuard<'_, Batch>> {
        self.check_outside_callback().map(|()| lock(&self.batch))
    }

    fn check_outside_callback(&self) -> Result<()> {
        if self.in_wgpu.has_current() { Err(Error::InCallback) } else { Ok(()) }
    }

    /// The number of the batch that is being gathered.
    fn open_batch(&self) -> u64 {
        self.submitted.load(Ordering::Relaxed) + 1
    }

    /// Runs wgpu calls, and returns the first error that they raise.
    fn catch<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        self.check_alive()?;
        self.scopes.catch(&self.device, calls)
    }

    fn check_alive(&self) -> Result<()> {
        if self.is_lost.load(Ordering::Relaxed) { Err(Error::DeviceLost) } else { Ok(()) }
    }

    /// The device's own callback for loss may be the caller's, so loss is learnt from results.
    fn note_loss<T>(&self, result: Result<T>) -> Result<T> {
        if matches!(result, Err(Error::DeviceLost)) {
            self.is_lost.store(true, Ordering::Relaxed);
        }
        result
    }

    fn has_completed(&self, serial: u64) -> bool {
        let is_known = || serial <= self.completed.load(Ordering::Acquire);
        is_known() || (self.poll().is_ok() && is_known())
    }

    fn poll(&self) -> Result<()> {
        self.note_loss(self.in_wgpu.during(|| waiting::poll_now(&self.device)))
    }

    fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }
}

impl Drop for Gpu {
    /// Commands that the caller recorded may write to the caller's own resources.
    fn drop(&mut self) {
        _ = self.flush();
    }
}
