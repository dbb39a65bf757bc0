//! Buffers in the host's memory. Everything happens at once, so nothing ever waits.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use dunnage::layout::Alignment;
use dunnage::sink::{AlignedBytes, Sink};

use super::pool::{Class, Pool, Role};
use super::{Destination, Fill, Region, lock};
use crate::{DeviceInfo, Error, Limits, Result, UploadPath};

/// Streams count their offsets in 32 bits.
const LARGEST_BUFFER: u64 = u32::MAX as u64 / 16 * 16;

pub(crate) struct Cpu {
    pub(super) info: DeviceInfo,
    pub(super) pool: Mutex<Pool<Arc<AlignedBytes>>>,
}

impl Cpu {
    pub(super) fn new(pool_bytes: u64) -> Self {
        let info = DeviceInfo {
            name: "host processor".into(),
            is_gpu: false,
            is_software: true,
            backend: "cpu".into(),
            driver: String::new(),
            vendor_id: 0,
            device_id: 0,
            upload_path: UploadPath::Direct,
            timestamps: false,
            u64_words: false,
            limits: Limits {
                buffer_bytes: LARGEST_BUFFER,
                storage_binding_bytes: LARGEST_BUFFER,
                ..Limits::default()
            },
        };
        Self { info, pool: Mutex::new(Pool::new(pool_bytes)) }
    }

    pub(super) fn allocate(self: &Arc<Self>, bytes: u64) -> Result<Memory> {
        let class = Class::holding(Role::Data, bytes, LARGEST_BUFFER);
        let pooled = lock(&self.pool).take(class, 0);
        let bytes = match pooled {
            Some(bytes) => bytes,
            None => {
                let bytes = aligned_zeros(class.capacity as usize)?;
                lock(&self.pool).count_allocation(class);
                Arc::new(bytes)
            }
        };
        Ok(Memory { cpu: self.clone(), class, bytes: Mutex::new(bytes) })
    }
}

/// Zeros that are aligned as a device buffer is.
pub(crate) fn aligned_zeros(len: usize) -> Result<AlignedBytes> {
    let mut bytes = AlignedBytes::new(const { Alignment::of(256) });
    bytes.append(len, Alignment::ONE, |_| {}).map_err(|_| Error::OutOfMemory)?;
    Ok(bytes)
}

pub(crate) struct Memory {
    pub(super) cpu: Arc<Cpu>,
    pub(super) class: Class,
    /// Readers share the `Arc`. Writers borrow their buffer mutably, so they find it unshared.
    pub(super) bytes: Mutex<Arc<AlignedBytes>>,
}

impl Memory {
    pub(super) fn share(&self) -> Arc<AlignedBytes> {
        lock(&self.bytes).clone()
    }

    pub(super) fn write(&self, runs: &[Range<u64>], fill: Fill<'_>) {
        let mut bytes = lock(&self.bytes);
        let bytes = Arc::make_mut(&mut bytes);
        for (index, run) in runs.iter().enumerate() {
            fill(index, Destination::of_slice(&mut bytes[run.start as usize..run.end as usize]));
        }
    }

    pub(super) fn copy_from(&self, source: &Self, regions: &[Region]) {
        let source = source.share();
        let mut bytes = lock(&self.bytes);
        let bytes = Arc::make_mut(&mut bytes);
        for region in regions {
            let [from, to, len] = [region.from, region.to, region.len].map(|n| n as usize);
            Destination::of_slice(&mut bytes[to..to + len]).copy(&source[from..from + len]);
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let evicted = lock(&self.cpu.pool).release(self.share(), self.class, 0);
        drop(evicted);
    }
}
