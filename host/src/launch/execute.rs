//! The one place where plans are run.

use std::sync::Arc;
use std::time::Duration;

use dunnage::sink::AlignedBytes;
use dunnage_kernels::{Arguments, RustForm, SlotBytes};
use web_time::Instant;

use super::{Bound, Launch};
use crate::backend::{Mapped, Memory, Wait, aligned_zeros, lock};
use crate::plan::Few;
use crate::{Client, Error, LaunchProblem, Plan, RawBuffer, Result};

/// What measured a [`Timing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clock {
    /// Timestamps that the device wrote around its own work.
    Device,
    /// The host's clock, which includes submitting the work and waking afterwards.
    Host,
}

/// What [`Launch::time`] measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// The time of all the repeats together.
    pub elapsed: Duration,
    /// What measured it.
    pub clock: Clock,
}

impl Launch<'_> {
    /// Runs the kernel. A shader is queued after all earlier work and not waited for, and its
    /// faults come from the next read or sync. A Rust form has run when this returns. It waits
    /// if variants have to be measured.
    ///
    /// # Errors
    /// As [`choice`](Self::choice), or if the device or the Rust form fails.
    pub fn run(&mut self) -> Result<()> {
        let plan = match self.is_open_to_choice() {
            true => pollster::block_on(self.selected_plan(Wait::Blocking))?,
            false => self.plan()?,
        };
        let (client, scratch) = (self.client()?, self.fill_scratch(&plan)?);
        let buffers = self.buffers(&scratch)?;
        match plan.program() {
            // The common case never waits, so it is spared the cost of an executor.
            Some(_) => client.queue_shader(&plan, &buffers),
            None => pollster::block_on(client.execute(&plan, &buffers, Wait::Blocking)),
        }
    }

    /// As [`run`](Self::run). It waits only for variants to be measured, and for the buffers of a
    /// Rust form to leave the device.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub async fn run_async(&mut self) -> Result<()> {
        let plan = self.selected_plan(Wait::Yielding).await?;
        let scratch = self.fill_scratch(&plan)?;
        self.client()?.execute(&plan, &self.buffers(&scratch)?, Wait::Yielding).await
    }

    /// Runs the kernel `repeats` times in a row, waits, and says how long that took. Scratch is
    /// zeroed once, before the first. The first run of a shader includes the driver's own set-up.
    ///
    /// # Errors
    /// As [`run`](Self::run) and [`Client::sync`].
    pub fn time(&mut self, repeats: u32) -> Result<Timing> {
        let plan = pollster::block_on(self.selected_plan(Wait::Blocking))?;
        pollster::block_on(self.measure(&plan, repeats, Wait::Blocking))
    }

    /// As [`time`](Self::time), without blocking.
    ///
    /// # Errors
    /// As [`time`](Self::time).
    pub async fn time_async(&mut self, repeats: u32) -> Result<Timing> {
        self.measure(&self.selected_plan(Wait::Yielding).await?, repeats, Wait::Yielding).await
    }

    pub(crate) async fn measure(&self, plan: &Plan, repeats: u32, wait: Wait) -> Result<Timing> {
        let (client, scratch) = (self.client()?, self.fill_scratch(plan)?);
        let buffers = self.buffers(&scratch)?;
        let memories: Vec<_> = buffers.iter().map(|buffer| &buffer.memory).collect();
        if let Some(timing) = client.backend().time(plan, &memories, repeats, wait).await? {
            return Ok(timing);
        }
        client.backend().finish(wait).await?;
        let start = Instant::now();
        for _ in 0..repeats {
            client.execute(plan, &buffers, wait).await?;
        }
        client.backend().finish(wait).await?;
        Ok(Timing { elapsed: start.elapsed(), clock: Clock::Host })
    }

    pub(crate) fn client(&self) -> Result<&Client> {
        let unsupported =
            || Error::Unsupported("a planner has no device; launch on a client".into());
        self.client.ok_or_else(unsupported)
    }

    /// They go back to the pool when dropped, which holds them until the device is done.
    fn fill_scratch(&self, plan: &Plan) -> Result<Vec<RawBuffer>> {
        let slots = self.signature().slots().iter().enumerate();
        let open =
            slots.filter_map(|(index, slot)| Some((slot.layout(), plan.scratch_len(index)?)));
        open.map(|(layout, len)| self.client()?.reserve_raw(layout.clone(), len)).collect()
    }

    fn buffers<'b>(&'b self, scratch: &'b [RawBuffer]) -> Result<Few<&'b RawBuffer>> {
        let mut scratch = scratch.iter();
        let buffer = |(slot, bound): (usize, &'b Bound<'_>)| {
            let buffer = match bound {
                Bound::Buffer(buffer) => Some(*buffer),
                Bound::Nothing => scratch.next(),
                Bound::Assumed(_) => None,
            };
            let missing = || LaunchProblem::Missing { names: vec![self.name_of(slot).into()] };
            buffer.ok_or_else(|| self.error(missing()))
        };
        self.bound.iter().enumerate().map(buffer).collect()
    }
}

/// One slot's bytes, where a Rust form can reach them.
enum OnHost<'b> {
    Input(Mapped),
    /// Fetched from the device, and sent back afterwards.
    Fetched(AlignedBytes),
    InPlace(&'b std::sync::Mutex<Arc<AlignedBytes>>),
}

impl Client {
    /// `buffers` are this client's, one for each slot.
    async fn execute(&self, plan: &Plan, buffers: &[&RawBuffer], wait: Wait) -> Result<()> {
        let Some(form) = plan.variant().rust_form().filter(|_| plan.program().is_none()) else {
            return self.queue_shader(plan, buffers);
        };
        let mut held = Few::new();
        for (slot, buffer) in plan.kernel().signature().slots().iter().zip(buffers) {
            held.push(
                bring_to_host(&buffer.memory, buffer.binding_len(), slot.access().writes(), wait)
                    .await?,
            );
        }
        call(form, plan, buffers, &mut held)?;
        buffers.iter().zip(&held).try_for_each(|(buffer, held)| match held {
            OnHost::Fetched(bytes) => {
                buffer.memory.write_run(0..buffer.binding_len(), |memory| memory.copy(bytes))
            }
            _ => Ok(()),
        })
    }

    fn queue_shader(&self, plan: &Plan, buffers: &[&RawBuffer]) -> Result<()> {
        self.backend().launch(plan, buffers.iter().map(|buffer| &buffer.memory))
    }
}

async fn bring_to_host(
    memory: &Memory,
    len: u64,
    is_written: bool,
    wait: Wait,
) -> Result<OnHost<'_>> {
    if !is_written {
        return memory.snapshot(len, wait).await.map(OnHost::Input);
    }
    if let Some(bytes) = memory.on_host() {
        return Ok(OnHost::InPlace(bytes));
    }
    let mut copy = aligned_zeros(len as usize)?;
    memory.read(len, wait, |bytes| copy.copy_from_slice(bytes)).await?;
    Ok(OnHost::Fetched(copy))
}

fn call<'b>(
    form: &RustForm,
    plan: &Plan,
    buffers: &[&RawBuffer],
    held: &mut [OnHost<'b>],
) -> Result<()> {
    let lock_in_place = |held: &OnHost<'b>| match *held {
        OnHost::InPlace(bytes) => Some(lock(bytes)),
        _ => None,
    };
    let mut guards: Few<_> = held.iter().map(lock_in_place).collect();
    let slots = held.iter_mut().zip(&mut guards).zip(buffers).map(|((held, guard), buffer)| {
        let stream = buffer.stream_range();
        match (held, guard) {
            (OnHost::Input(bytes), _) => SlotBytes::Shared(&bytes[stream]),
            (OnHost::Fetched(bytes), _) => SlotBytes::Exclusive(&mut bytes[stream]),
            (_, guard) => SlotBytes::Exclusive(
                guard.as_mut().map_or(&mut [], |bytes| &mut Arc::make_mut(bytes)[stream]),
            ),
        }
    });
    let signature = plan.kernel().signature();
    let mut arguments =
        Arguments::new(signature, slots, plan.params(), plan.dim_values(), plan.items());
    form(&mut arguments).map_err(|cause| Error::RustForm { kernel: signature.name().into(), cause })
}
