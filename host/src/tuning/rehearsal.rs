//! A launch that can be run again and again, and never writes to the caller's buffers.

use dunnage_kernels::{Access, Kernel};

use super::outputs::spoilt;
use crate::backend::Wait;
use crate::{Client, Launch, RawBuffer, Result, Timing};

/// Slots by their places, each with its stream.
pub(super) type Outputs = Vec<(usize, Vec<u8>)>;

pub(super) struct Rehearsal<'a> {
    original: &'a Launch<'a>,
    client: &'a Client,
    wait: Wait,
    /// For each slot, what a run starts from in place of the caller's buffer.
    pub stand_ins: Vec<Option<RawBuffer>>,
    /// In place of a parameter record that the caller has not set.
    pub params: Option<Vec<u8>>,
    /// For each slot that the kernel writes, what it writes to.
    working: Vec<Option<RawBuffer>>,
}

impl<'a> Rehearsal<'a> {
    pub fn new(original: &'a Launch<'a>, wait: Wait) -> Result<Self> {
        let none = || original.kernel().signature().slots().iter().map(|_| None).collect();
        let client = original.client()?;
        Ok(Self { original, client, wait, stand_ins: none(), params: None, working: none() })
    }

    pub fn kernel(&self) -> &'a Kernel {
        self.original.kernel()
    }

    /// Starts each output from numbers that no variant would write, since the caller's buffer may
    /// hold the right answer already.
    pub async fn spoil_outputs(&mut self) -> Result<()> {
        for (index, slot) in self.kernel().signature().slots().iter().enumerate() {
            let output = self.original.buffer_at(index).filter(|_| slot.access() == Access::Output);
            let Some(buffer) = output else { continue };
            let bytes = self
                .client
                .with_stream(buffer, self.wait, |bytes| spoilt(slot.layout(), bytes))
                .await?;
            let mut stand_in =
                self.client.upload_bytes_unchecked(buffer.layout().clone(), &bytes)?;
            if buffer.elements().is_some() {
                stand_in.reshape(buffer.shape())?;
            }
            self.stand_ins[index] = Some(stand_in);
        }
        Ok(())
    }

    /// Undoes what earlier runs wrote.
    pub fn reset(&mut self) -> Result<()> {
        for (index, slot) in self.kernel().signature().slots().iter().enumerate() {
            let start = self.stand_ins[index].as_ref().or(self.original.buffer_at(index));
            match (start.filter(|_| slot.access().writes()), &mut self.working[index]) {
                (None, _) => {}
                (Some(start), Some(working)) => self.client.copy(start, working)?,
                (Some(start), unmade) => *unmade = Some(self.client.duplicate(start)?),
            }
        }
        Ok(())
    }

    /// The launch, once it has been [`reset`](Self::reset).
    pub fn launch(&mut self) -> Result<Launch<'_>> {
        let mut launch = self.original.rehearsal();
        let slots = self.original.kernel().signature().slots();
        for ((slot, stand_in), working) in slots.iter().zip(&self.stand_ins).zip(&mut self.working)
        {
            match (working, stand_in) {
                (Some(working), _) => _ = launch.bind(slot.name(), working)?,
                (None, Some(input)) => _ = launch.bind(slot.name(), input)?,
                (None, None) => {}
            }
        }
        if let Some(params) = &self.params {
            launch.params_bytes(params)?;
        }
        Ok(launch)
    }

    pub async fn time(&mut self, variant: usize, repeats: u32) -> Result<Timing> {
        let (wait, launch) = (self.wait, self.launch()?);
        launch.measure(&launch.plan_for(variant)?.internal(), repeats, wait).await
    }

    /// What the last run left in each slot that the kernel writes, but for scratch.
    pub async fn outputs(&self) -> Result<Outputs> {
        let mut outputs = Vec::new();
        for (index, slot) in self.kernel().signature().slots().iter().enumerate() {
            if let Some(buffer) =
                self.working[index].as_ref().filter(|_| slot.access() != Access::Scratch)
            {
                outputs.push((
                    index,
                    self.client.with_stream(buffer, self.wait, <[u8]>::to_vec).await?,
                ));
            }
        }
        Ok(outputs)
    }

    /// The buffers that it made, by the kernel's names for their slots.
    pub fn into_buffers(self) -> Vec<(String, RawBuffer)> {
        let slots = self.kernel().signature().slots().iter();
        let buffers =
            self.working.into_iter().zip(self.stand_ins).map(|(ours, input)| ours.or(input));
        slots
            .zip(buffers)
            .filter_map(|(slot, buffer)| Some((slot.name().into(), buffer?)))
            .collect()
    }
}
