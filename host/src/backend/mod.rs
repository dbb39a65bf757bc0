//! The two back ends behind one interface. Nothing outside this module names wgpu.

mod bulk_copy;
mod cpu;
mod destination;
pub(crate) mod gpu;
mod pool;

use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use cpu::aligned_zeros;
pub(crate) use destination::Destination;
use dunnage::sink::AlignedBytes;
pub use pool::MemoryStats;

use crate::plan::Few;
use crate::{DeviceInfo, Error, Plan, Result, Timing};

/// How the one async body of a call waits for the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wait {
    /// On the caller's thread.
    Blocking,
    /// By returning to the executor.
    Yielding,
}

/// No invariant here spans a call that can panic, so a poisoned lock is still good.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn no_device() -> Error {
    Error::Unsupported("the CPU back end has no wgpu device".into())
}

fn on_device<'m>(memories: impl IntoIterator<Item = &'m Memory>) -> Few<&'m gpu::Memory> {
    memories.into_iter().filter_map(Memory::on_device).collect()
}

pub(crate) enum Backend {
    Cpu(Arc<cpu::Cpu>),
    Gpu(Arc<gpu::Gpu>),
}

impl Backend {
    pub fn cpu(pool_bytes: u64) -> Self {
        Self::Cpu(Arc::new(cpu::Cpu::new(pool_bytes)))
    }

    pub fn info(&self) -> &DeviceInfo {
        match self {
            Self::Cpu(cpu) => &cpu.info,
            Self::Gpu(gpu) => &gpu.info,
        }
    }

    pub fn gpu(&self) -> Option<&Arc<gpu::Gpu>> {
        if let Self::Gpu(gpu) = self { Some(gpu) } else { None }
    }

    pub fn require_gpu(&self) -> Result<&Arc<gpu::Gpu>> {
        self.gpu().ok_or_else(no_device)
    }

    /// At least `bytes` bytes, which may hold anything.
    pub fn allocate(&self, bytes: u64) -> Result<Memory> {
        let limit = self.info().limits.buffer_bytes;
        Error::check_limit(bytes, limit, || "bytes in one buffer".into(), "split the value")?;
        match self {
            Self::Cpu(cpu) => cpu.allocate(bytes).map(Memory::Cpu),
            Self::Gpu(gpu) => gpu.allocate(pool::Role::Data, bytes).map(Memory::Gpu),
        }
    }

    pub fn owns(&self, memory: &Memory) -> bool {
        match (self, memory) {
            (Self::Cpu(cpu), Memory::Cpu(memory)) => Arc::ptr_eq(cpu, &memory.cpu),
            (Self::Gpu(gpu), Memory::Gpu(memory)) => Arc::ptr_eq(gpu, &memory.gpu),
            _ => false,
        }
    }

    /// Queues a shader. `memories` are this back end's, one for each slot.
    pub fn launch<'m>(
        &self,
        plan: &Plan,
        memories: impl IntoIterator<Item = &'m Memory>,
    ) -> Result<()> {
        self.require_gpu()?.launch(plan, &on_device(memories))
    }

    /// The time of `repeats` launches in a row, if they are a shader's.
    pub async fn time(
        &self,
        plan: &Plan,
        memories: &[&Memory],
        repeats: u32,
        wait: Wait,
    ) -> Result<Option<Timing>> {
        match self.gpu() {
            Some(gpu) if repeats > 0 && !plan.dispatches().is_empty() => {
                gpu.time(plan, &on_device(memories.iter().copied()), repeats, wait).await.map(Some)
            }
            _ => Ok(None),
        }
    }

    pub fn flush(&self) -> Result<()> {
        match self {
            Self::Cpu(_) => Ok(()),
            Self::Gpu(gpu) => gpu.flush(),
        }
    }

    /// Waits for all work so far, and reports its faults.
    pub async fn finish(&self, wait: Wait) -> Result<()> {
        match self {
            Self::Cpu(_) => Ok(()),
            Self::Gpu(gpu) => gpu.finish(wait).await,
        }
    }

    pub fn memory_stats(&self) -> MemoryStats {
        match self {
            Self::Cpu(cpu) => lock(&cpu.pool).stats(),
            Self::Gpu(gpu) => gpu.memory_stats(),
        }
    }

    pub fn trim(&self) {
        match self {
            Self::Cpu(cpu) => drop(lock(&cpu.pool).shrink_to(0)),
            Self::Gpu(gpu) => gpu.trim(),
        }
    }
}

/// Writes the run of this index. It must write every byte.
pub(crate) type Fill<'a> = &'a mut dyn FnMut(usize, Destination<'_>);

/// Bytes to copy from one memory to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub from: u64,
    pub to: u64,
    pub len: u64,
}

/// One block from a pool, which goes back when this is dropped. All offsets and lengths are
/// multiples of 4, and all changes take effect in the order they were asked for.
pub(crate) enum Memory {
    Cpu(cpu::Memory),
    Gpu(gpu::Memory),
}

impl Memory {
    pub fn capacity(&self) -> u64 {
        match self {
            Self::Cpu(memory) => memory.class.capacity,
            Self::Gpu(memory) => memory.capacity(),
        }
    }

    /// `runs` ascend, and do not overlap.
    pub fn write(&self, runs: &[Range<u64>], fill: Fill<'_>) -> Result<()> {
        match self {
            Self::Cpu(memory) => {
                memory.write(runs, fill);
                Ok(())
            }
            Self::Gpu(memory) => memory.write(runs, fill),
        }
    }

    /// Writes one run.
    pub fn write_run(&self, run: Range<u64>, mut fill: impl FnMut(Destination<'_>)) -> Result<()> {
        self.write(&[run], &mut |_, memory| fill(memory))
    }

    /// Whether `write` goes straight to the bytes just now, so that runs need not be whole words.
    /// That lasts for as long as nothing else uses this memory.
    pub fn is_written_in_place(&self) -> bool {
        self.on_device().is_none_or(gpu::Memory::is_mappable)
    }

    pub fn clear(&self, len: u64) -> Result<()> {
        match self {
            Self::Gpu(memory) if !memory.is_mappable() => memory.clear(len),
            _ => self.write_run(0..len, |memory| memory.zero()),
        }
    }

    pub fn copy_from(&self, source: &Self, regions: Vec<Region>) -> Result<()> {
        match (self, source) {
            (Self::Cpu(memory), Self::Cpu(source)) => {
                memory.copy_from(source, &regions);
                Ok(())
            }
            (Self::Gpu(memory), Self::Gpu(source)) => memory.copy_from(source, regions),
            _ => Err(Error::Buffer("the buffers belong to different clients".into())),
        }
    }

    /// Copies the first `len` bytes of `source` to the same place here.
    pub fn copy_start_of(&self, source: &Self, len: u64) -> Result<()> {
        self.copy_from(source, vec![Region { from: 0, to: 0, len }])
    }

    /// Shows the first `len` bytes to `decode`, which must not call the client.
    pub async fn read<T>(
        &self,
        len: u64,
        wait: Wait,
        decode: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        match self {
            Self::Cpu(memory) => Ok(decode(&memory.share())),
            Self::Gpu(memory) => memory.read(len, wait, decode).await,
        }
    }

    /// At least the first `len` bytes, which others may go on reading meanwhile.
    pub async fn snapshot(&self, len: u64, wait: Wait) -> Result<Mapped> {
        match self {
            Self::Cpu(memory) => Ok(Mapped::Cpu(memory.share())),
            Self::Gpu(memory) => memory.snapshot(len, wait).await.map(Mapped::Gpu),
        }
    }

    /// As `snapshot`, in place where possible. Nothing may use this memory while the result lives.
    pub async fn view(&self, len: u64, wait: Wait) -> Result<Mapped> {
        match self {
            Self::Cpu(memory) => Ok(Mapped::Cpu(memory.share())),
            Self::Gpu(memory) => memory.view(len, wait).await.map(Mapped::Gpu),
        }
    }

    pub fn on_device(&self) -> Option<&gpu::Memory> {
        if let Self::Gpu(memory) = self { Some(memory) } else { None }
    }

    /// The bytes themselves, if they are the host's.
    pub fn on_host(&self) -> Option<&Mutex<Arc<AlignedBytes>>> {
        match self {
            Self::Cpu(memory) => Some(&memory.bytes),
            Self::Gpu(_) => None,
        }
    }
}

/// Memory that the host can read.
pub(crate) enum Mapped {
    Cpu(Arc<AlignedBytes>),
    Gpu(gpu::Mapped),
}

impl Deref for Mapped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Cpu(bytes) => bytes,
            Self::Gpu(mapped) => &mapped.view,
        }
    }
}
