//! Gathers commands in program order, and decides when to submit them.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::commands::{self, Command, Dispatch, Stopwatch};
use super::faults::{Check, Inbox, LaunchLog};
use super::{Gpu, Memory};
use crate::backend::lock;
use crate::plan::{ARGUMENT_BYTES, EachDispatch, Plan};
use crate::shader::Program;
use crate::{Error, Result};

/// The device starts on a long run of launches while the host records the rest.
const MOST_COMMANDS: usize = 256;
/// Memory that a batch holds on to cannot be reused until it is submitted.
const MOST_HELD_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub(super) struct Batch {
    pub last_submission: Option<wgpu::SubmissionIndex>,
    /// Whether the queue may hold work that is not in `commands`.
    pub has_queue_work: bool,
    /// Whether a command uses a buffer that the caller's own commands may use too.
    pub uses_lent: bool,
    pub held_bytes: u64,
    pub commands: Vec<Command>,
    pub log: LaunchLog,
    arguments: Vec<u8>,
    stopwatch: Option<Stopwatch>,
}

impl Batch {
    /// Notes that the open batch uses `memory`.
    pub fn uses(&mut self, memory: &Memory) {
        *lock(&memory.last_use) = memory.gpu.open_batch();
        self.uses_lent |= memory.is_lent();
    }
}

/// One buffer serves every batch, so that bind groups stay valid. The queue fills it between them.
pub(super) fn argument_buffer(device: &wgpu::Device) -> wgpu::Buffer {
    use wgpu::BufferUsages as Usages;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("dunnage arguments"),
        size: ARGUMENT_BYTES as u64,
        usage: Usages::UNIFORM | Usages::STORAGE | Usages::COPY_DST,
        mapped_at_creation: false,
    })
}

impl Gpu {
    pub(super) fn record(&self, command: Command, uses: &[&Memory]) -> Result<()> {
        self.check_alive()?;
        let mut batch = self.lock_batch()?;
        for memory in uses {
            batch.uses(memory);
            batch.held_bytes += memory.staging_bytes();
        }
        batch.commands.push(command);
        self.submit_if_due(&mut batch)
    }

    /// `memories` has one entry for each slot.
    pub fn launch(self: &Arc<Self>, plan: &Plan, memories: &[&Memory]) -> Result<()> {
        self.record_launches(plan, memories, 1, None).map(drop)
    }

    pub(super) fn record_launches(
        self: &Arc<Self>,
        plan: &Plan,
        memories: &[&Memory],
        repeats: u32,
        timed: Option<(Option<wgpu::QuerySet>, &Inbox)>,
    ) -> Result<Check> {
        self.check_alive()?;
        self.check_outside_callback()?;
        let Some(program) = plan.program() else { return Ok(None) };
        let dispatches = self.prepare(program, plan, memories)?;
        // A read in place is waited out first, so that other threads can go on recording meanwhile.
        memories.iter().for_each(|memory| drop(lock(&memory.last_use)));
        let mut batch = lock(&self.batch);
        let Some((stamps, inbox)) = timed else {
            self.push_launch(&mut batch, program, plan, memories, dispatches)?;
            return self.submit_after_launch(&mut batch).map(|()| None);
        };
        // The lock is kept throughout, so that no other thread's work is timed or checked.
        self.submit_with_fault_check(&mut batch, &self.faults.inbox)?;
        batch.stopwatch = stamps.map(|stamps| Stopwatch { stamps, has_started: false });
        let outcome = (0..repeats)
            .try_for_each(|_| {
                self.push_launch(&mut batch, program, plan, memories, dispatches.clone())
            })
            .and_then(|()| self.submit(&mut batch));
        batch.stopwatch = None;
        outcome.and(self.submit_with_fault_check(&mut batch, inbox))
    }

    fn push_launch(
        &self,
        batch: &mut Batch,
        program: &Arc<Program>,
        plan: &Plan,
        memories: &[&Memory],
        dispatches: EachDispatch<Dispatch>,
    ) -> Result<()> {
        let step = u64::from(!plan.is_internal());
        let launch = self.launches.fetch_add(step, Ordering::Relaxed) + step;
        for (index, mut dispatch) in dispatches.into_iter().enumerate() {
            if batch.arguments.len() + plan.argument_stride() > ARGUMENT_BYTES {
                self.submit(batch)?;
            }
            dispatch.arguments_at = batch.add_arguments(program, launch, plan, index, &dispatch)?;
            memories.iter().for_each(|memory| batch.uses(memory));
            batch.commands.push(Command::Dispatch(dispatch));
        }
        batch.held_bytes += plan.scratch_bytes();
        Ok(())
    }

    fn submit_after_launch(self: &Arc<Self>, batch: &mut Batch) -> Result<()> {
        if batch.log.is_long() {
            self.submit_with_fault_check(batch, &self.faults.inbox).map(drop)
        } else {
            self.submit_if_due(batch)
        }
    }

    pub(super) fn submit_if_due(&self, batch: &mut Batch) -> Result<()> {
        // The caller may submit commands that use a lent buffer at any time, and expects order.
        let is_due = (batch.uses_lent && !self.batching.has_current())
            || batch.commands.len() >= MOST_COMMANDS
            || batch.held_bytes >= MOST_HELD_BYTES;
        if is_due { self.submit(batch) } else { Ok(()) }
    }

    pub(super) fn submit(&self, batch: &mut Batch) -> Result<()> {
        if batch.commands.is_empty() && !batch.has_queue_work {
            return self.check_alive();
        }
        let serial = self.submitted.fetch_add(1, Ordering::Relaxed) + 1;
        let completed = self.completed.clone();
        let submission = self.catch(|| {
            if !batch.arguments.is_empty() {
                self.queue.write_buffer(&self.arguments, 0, &batch.arguments);
            }
            let commands = batch.commands.drain(..);
            let encoded = commands::encode(&self.device, commands, batch.stopwatch.as_mut());
            let submission = self.in_wgpu.during(|| self.queue.submit(encoded));
            self.queue.on_submitted_work_done(move || {
                completed.fetch_max(serial, Ordering::AcqRel);
            });
            submission
        });
        batch.commands.clear();
        batch.arguments.clear();
        (batch.has_queue_work, batch.uses_lent, batch.held_bytes) = (false, false, 0);
        batch.last_submission = submission?;
        // A browser never numbers a submission. Any other device stops once it is lost.
        if batch.last_submission.is_none() && !cfg!(target_family = "wasm") {
            return self.note_loss(Err(Error::DeviceLost));
        }
        Ok(())
    }
}

impl Batch {
    /// Packs a dispatch's arguments, and returns their offset. A dispatch that repeats the one
    /// before shares its arguments, which spares the pass a change of bindings.
    fn add_arguments(
        &mut self,
        program: &Arc<Program>,
        launch: u64,
        plan: &Plan,
        index: usize,
        dispatch: &Dispatch,
    ) -> Result<u32> {
        let start = self.arguments.len();
        if let Some(Command::Dispatch(last)) = self.commands.last()
            && Arc::ptr_eq(&last.bind_groups, &dispatch.bind_groups)
            && let Some(entry) = self.log.last_entry_of(program)
        {
            plan.pack(index, entry, &mut self.arguments)?;
            let (earlier, packed) = self.arguments.split_at(start);
            let repeats = earlier[last.arguments_at as usize..] == *packed;
            self.arguments.truncate(start);
            if repeats {
                self.log.repeat_last(launch);
                return Ok(last.arguments_at);
            }
        }
        plan.pack(index, self.log.add(program, launch), &mut self.arguments)?;
        Ok(start as u32)
    }
}
