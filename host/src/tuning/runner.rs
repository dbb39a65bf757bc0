//! Times a kernel, making up the arguments that it is not given.

use std::fmt;
use std::time::Duration;

use dunnage::random::{Floats, Random};
use dunnage_kernels::{Access, Dims};

use super::Stopwatch;
use super::rehearsal::Rehearsal;
use super::stopwatch::{Sampler, Series};
use crate::backend::Wait;
use crate::buffer::element_count;
use crate::{Clock, Launch, RawBuffer, Result};

/// Measures a launch. Slots that are open and a parameter record that is not set are filled from a
/// seed, and the caller's buffers are never written.
///
/// ```
/// use dunnage_host::{Client, tuning::Runner};
///
/// let (gpu, kernel) = (Client::new()?, dunnage_kernels::elementwise::add_relu());
/// let cost = Runner::new(5).measure(gpu.launch(&kernel).dim("rows", 32)?.dim("columns", 24)?)?;
/// assert!(cost.minimum <= cost.median);
/// # Ok::<(), dunnage_host::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Runner {
    /// How many samples to take, and at least one. A sample is one run, or a batch of short ones.
    pub repeats: u32,
    /// Decides the values that are made up.
    pub seed: u64,
    /// The length of a made-up array whose slot has no shape: 1,024 at first.
    pub length: u32,
    /// Makes the values. At first its floats are from -1 to 1. A typed index that is named after
    /// another slot is within that slot's length.
    pub random: Random,
    /// How runs are timed.
    pub stopwatch: Stopwatch,
}

/// What a kernel costs. It displays as one line.
#[derive(Debug)]
#[non_exhaustive]
pub struct Measurement {
    /// The variant that ran.
    pub variant: String,
    /// The time of one run, in the middle sample.
    pub median: Duration,
    /// The time of one run, in the fastest sample.
    pub minimum: Duration,
    /// How much longer a run took in the slowest sample than in the fastest.
    pub spread: Duration,
    /// The time of all the samples together, without compiling and warming up.
    pub total: Duration,
    /// How many runs those were.
    pub runs: u64,
    /// What timed them.
    pub clock: Clock,
    buffers: Vec<(String, RawBuffer)>,
}

impl Measurement {
    /// By the kernel's name for it, a slot that was made up or that the kernel writes, as one run
    /// leaves it.
    pub fn buffer(&self, name: &str) -> Option<&RawBuffer> {
        self.buffers.iter().find(|(slot, _)| slot == name).map(|(_, buffer)| buffer)
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { median, minimum, spread, total, runs, .. } = self;
        let clock = if self.clock == Clock::Device { "device" } else { "host" };
        write!(
            f,
            "{}: {median:.2?} a run (minimum {minimum:.2?}, spread {spread:.2?}); {runs} runs in \
             {total:.2?}, by the {clock}'s clock",
            self.variant.escape_debug()
        )
    }
}

impl Runner {
    /// A runner that takes this many samples.
    pub fn new(repeats: u32) -> Self {
        let random = Random::default().floats(Floats::Unit);
        Self { repeats, seed: 0, length: 1024, random, stopwatch: Stopwatch::default() }
    }

    /// Compiles, warms up and times the variant that the launch would run.
    ///
    /// # Errors
    /// If a size is neither set nor given by a buffer, or as [`Launch::time`].
    pub fn measure(&self, launch: &Launch<'_>) -> Result<Measurement> {
        pollster::block_on(self.run(launch, Wait::Blocking))
    }

    /// As [`measure`](Self::measure), without blocking.
    ///
    /// # Errors
    /// As that.
    pub async fn measure_async(&self, launch: &Launch<'_>) -> Result<Measurement> {
        self.run(launch, Wait::Yielding).await
    }

    async fn run(&self, launch: &Launch<'_>, wait: Wait) -> Result<Measurement> {
        let mut rehearsal = Rehearsal::new(launch, wait)?;
        self.make_up(launch, &mut rehearsal)?;
        rehearsal.reset()?;
        let choice = rehearsal.launch()?.choose(wait).await?;
        rehearsal.time(choice.index, 1).await?;

        let (mut sampler, mut series) = (Sampler::new(&self.stopwatch), Series::default());
        while series.batches.len() < self.repeats.max(1) as usize {
            sampler.sample(&mut rehearsal, choice.index, &mut series).await?;
        }
        if series.repeats > 1 {
            rehearsal.reset()?;
            rehearsal.time(choice.index, 1).await?;
        }
        let runs = series.sorted_runs();
        Ok(Measurement {
            variant: choice.variant.clone(),
            median: (runs[(runs.len() - 1) / 2] + runs[runs.len() / 2]) / 2,
            minimum: runs[0],
            spread: runs[runs.len() - 1] - runs[0],
            total: series.batches.iter().map(|batch| batch.elapsed).sum(),
            runs: runs.len() as u64 * u64::from(series.repeats),
            clock: series.batches[0].clock,
            buffers: rehearsal.into_buffers(),
        })
    }

    fn make_up(&self, launch: &Launch<'_>, rehearsal: &mut Rehearsal<'_>) -> Result<()> {
        let (client, signature, sizes) =
            (launch.client()?, launch.kernel().signature(), launch.sizes()?);
        let dims = Dims::new(signature.symbols(), &sizes);
        let (mut random, mut open) = (self.random.clone(), Vec::new());
        for (index, slot) in signature.slots().iter().enumerate() {
            let shape: Vec<u32> = match (launch.buffer_at(index), slot.shape()) {
                (Some(buffer), _) => buffer.shape().into(),
                (None, Some(shape)) => shape.iter().filter_map(|dim| dims.size(dim)).collect(),
                (None, None) => vec![self.length],
            };
            let len = slot
                .layout()
                .root()
                .kind
                .is_counted()
                .then(|| element_count(&shape))
                .transpose()?;
            if let Some(len) = len {
                random = random.length(slot.name(), len as usize);
            }
            if launch.buffer_at(index).is_none() && slot.access() != Access::Scratch {
                open.push((index, slot.layout(), len.map(|len| (len, shape))));
            }
        }
        // Each slot has a stream of its own, so presetting one does not change the others.
        let seed = |place: usize| self.seed.wrapping_mul(1 << 16).wrapping_add(place as u64);
        for (index, layout, array) in open {
            let len = array.as_ref().map_or(0, |(len, _)| *len);
            // Zeros of that length are refused at once if they are past a limit.
            let zeros = dunnage::outline::Outline::of_zeros(layout, len)
                .map(|_| client.reserve_raw(layout.clone(), len));
            let is_output = signature.slots()[index].access() == Access::Output;
            let mut buffer = match zeros.transpose()? {
                Some(zeros) if is_output => zeros,
                _ => client.upload_bytes_unchecked(
                    layout.clone(),
                    &random.clone().length("", len as usize).bytes(layout, seed(index)),
                )?,
            };
            if let Some((_, shape)) = array.filter(|_| signature.slots()[index].shape().is_some()) {
                buffer.reshape(shape)?;
            }
            rehearsal.stand_ins[index] = Some(buffer);
        }
        let params = signature.params_layout().filter(|_| !launch.has_params());
        rehearsal.params = params.map(|layout| random.bytes(layout, seed(signature.slots().len())));
        Ok(())
    }
}
