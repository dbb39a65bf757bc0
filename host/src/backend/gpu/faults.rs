//! Brings shaders' faults to the host.
//!
//! All launches share one small buffer, which the first invocation to fault claims. A check copies
//! it out and clears it. The log that goes with the check turns its numbers back into names.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use futures_channel::oneshot;

use super::Gpu;
use super::batch::Batch;
use super::commands::Command;
use crate::backend::{Region, lock};
use crate::shader::{FaultRecord, Program};
use crate::{Error, Result};

const RECORD_BYTES: u64 = FaultRecord::BYTES;
/// A program that never reads or syncs still has its log checked and emptied.
const LONGEST_LOG: usize = 4096;

/// The launches since the last check. Each passes its place here to its shader.
#[derive(Default)]
pub(super) struct LaunchLog {
    entries: Vec<(Arc<Program>, RangeInclusive<u64>)>,
}

impl LaunchLog {
    /// The entry for a dispatch of the launch of this number. All of its dispatches share one.
    pub fn add(&mut self, program: &Arc<Program>, launch: u64) -> u32 {
        let is_listed = self.entries.last().is_some_and(|(_, last)| *last.end() == launch);
        if !is_listed || self.last_entry_of(program).is_none() {
            self.entries.push((program.clone(), launch..=launch));
        }
        self.entries.len() as u32 - 1
    }

    pub fn last_entry_of(&self, program: &Arc<Program>) -> Option<u32> {
        let (last, _) = self.entries.last()?;
        Arc::ptr_eq(last, program).then(|| self.entries.len() as u32 - 1)
    }

    pub fn repeat_last(&mut self, launch: u64) {
        if let Some((_, launches)) = self.entries.last_mut() {
            *launches = *launches.start()..=launch;
        }
    }

    pub fn is_long(&self) -> bool {
        self.entries.len() >= LONGEST_LOG
    }
}

/// Holds the first fault that some checks have found. Their callbacks share it, and must not keep
/// the client alive.
#[derive(Clone, Default)]
pub(super) struct Inbox(Arc<Mutex<Option<Error>>>);

impl Inbox {
    /// Fails with that fault, once.
    pub fn take(&self) -> Result<()> {
        lock(&self.0).take().map_or(Ok(()), Err)
    }
}

/// Woken when a check's outcome is in its inbox. `None` if no launch could have faulted.
pub(super) type Check = Option<oneshot::Receiver<()>>;

pub(super) struct Faults {
    pub record: wgpu::Buffer,
    /// For the next read or sync, on any thread.
    pub inbox: Inbox,
    spare_readback: Arc<Mutex<Option<wgpu::Buffer>>>,
}

fn record_buffer(device: &wgpu::Device, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("dunnage faults"),
        size: RECORD_BYTES,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

impl Faults {
    pub fn new(device: &wgpu::Device) -> Self {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let record = record_buffer(device, usage);
        Self { record, inbox: Inbox::default(), spare_readback: Arc::default() }
    }
}

impl Gpu {
    /// Submits the batch, with a check of the launches since the last one.
    pub(super) fn submit_with_fault_check(
        &self,
        batch: &mut Batch,
        inbox: &Inbox,
    ) -> Result<Check> {
        if !batch.log.entries.iter().any(|(program, _)| program.can_fault()) {
            batch.log.entries.clear();
            return self.submit(batch).map(|()| None);
        }
        let (record, spare_readback) = (&self.faults.record, self.faults.spare_readback.clone());
        let spare = lock(&spare_readback).take();
        let create = || self.catch(|| record_buffer(&self.device, wgpu::BufferUsages::MAP_READ));
        let readback = spare.map_or_else(create, Ok)?;
        // The log keeps its room, so that launches need not allocate.
        let entries: Vec<_> = batch.log.entries.drain(..).collect();
        let regions = vec![Region { from: 0, to: 0, len: RECORD_BYTES }];
        batch.commands.push(Command::Copy { from: record.clone(), to: readback.clone(), regions });
        batch.commands.push(Command::Clear { buffer: record.clone(), len: RECORD_BYTES });
        self.submit(batch)?;

        let (done, checked) = oneshot::channel();
        let (mapped, inbox) = (readback.clone(), inbox.clone());
        let check = move |_| {
            let record =
                mapped.get_mapped_range(..).map(|view| bytemuck::pod_read_unaligned(&view));
            mapped.unmap();
            let error = match record.map(FaultRecord::from_words) {
                Err(_) => Some(Error::DeviceLost),
                Ok(record) => record.and_then(|record| {
                    let (program, launches) = entries.get(record.entry as usize)?;
                    Some(Error::Fault(program.explain(record, launches.clone()).into()))
                }),
            };
            if let Some(error) = error {
                lock(&inbox.0).get_or_insert(error);
            }
            *lock(&spare_readback) = Some(mapped);
            _ = done.send(());
        };
        self.catch(|| readback.map_async(wgpu::MapMode::Read, .., check))?;
        Ok(Some(checked))
    }
}
