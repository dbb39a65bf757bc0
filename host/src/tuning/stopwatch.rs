//! Times runs that may be far shorter than a tick of the clock.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::rehearsal::Rehearsal;
use crate::{Clock, Error, Result, Timing};

/// A sample on a coarse clock aims at this many of its ticks.
const TICKS: u32 = 16;
/// A batch grows no further once it takes this long, whatever the device's clock says of it.
const LONG_BATCH: Duration = Duration::from_millis(250);
const MOST_REPEATS: u32 = 1 << 16;

/// How runs are timed. The default uses the device's timestamps, or else the host's clock.
#[derive(Clone)]
pub struct Stopwatch {
    shortest_sample: Duration,
    clock: Option<Arc<dyn Fn() -> Duration + Send + Sync>>,
}

impl Default for Stopwatch {
    fn default() -> Self {
        Self { shortest_sample: Duration::from_millis(1), clock: None }
    }
}

impl Stopwatch {
    /// Sets how long a sample should last, which is 1 ms at first. A shorter run is repeated within
    /// it, and more often if the clock turns out to be coarse.
    #[must_use]
    pub fn shortest_sample(self, shortest_sample: Duration) -> Self {
        Self { shortest_sample, ..self }
    }

    /// Uses a clock of the caller's, such as a scripted one. It gives the time since any fixed
    /// moment, and is read before a batch and after that has finished.
    #[must_use]
    pub fn clock(self, now: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self { clock: Some(Arc::new(now)), ..self }
    }
}

impl fmt::Debug for Stopwatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stopwatch")
            .field("shortest_sample", &self.shortest_sample)
            .field("has_own_clock", &self.clock.is_some())
            .finish()
    }
}

/// The samples of one variant, which are all batches of the same length.
pub(super) struct Series {
    pub repeats: u32,
    pub batches: Vec<Timing>,
    /// Whether its batches are as long as they can be.
    is_at_limit: bool,
}

impl Default for Series {
    fn default() -> Self {
        Self { repeats: 1, batches: Vec::new(), is_at_limit: false }
    }
}

impl Series {
    fn runs(&self) -> impl Iterator<Item = Duration> {
        self.batches.iter().map(|batch| batch.elapsed / self.repeats)
    }

    pub fn minimum(&self) -> Duration {
        self.runs().min().unwrap_or_default()
    }

    /// The time of one run from each sample, in rising order.
    pub fn sorted_runs(&self) -> Vec<Duration> {
        let mut runs: Vec<_> = self.runs().collect();
        runs.sort();
        runs
    }

    /// How many times its minimum a typical sample is. Of two, the slower may include compiling.
    pub fn noise(&self) -> f64 {
        let runs = self.sorted_runs();
        match runs.first().filter(|least| !least.is_zero()) {
            Some(least) => runs[(runs.len() - 1) / 2].div_duration_f64(*least),
            None => 1.0,
        }
    }

    /// Whether its last two samples are both within a twentieth of its minimum.
    pub fn is_steady(&self) -> bool {
        let limit = self.minimum().mul_f64(1.05);
        self.batches
            .len()
            .checked_sub(2)
            .is_some_and(|older| self.runs().skip(older).all(|run| run <= limit))
    }

    fn restart(&mut self, repeats: u32) {
        self.repeats = repeats;
        self.batches.clear();
    }
}

/// A stopwatch in use, and what it has learnt of its clock.
pub(super) struct Sampler<'a> {
    stopwatch: &'a Stopwatch,
    /// Whether a run has ever seemed to take no time.
    is_coarse: bool,
    /// The least that it has read but zero, which a tick is no longer than.
    least_reading: Option<Duration>,
}

impl<'a> Sampler<'a> {
    pub fn new(stopwatch: &'a Stopwatch) -> Self {
        Self { stopwatch, is_coarse: false, least_reading: None }
    }

    /// Adds a batch of the series' present length, however short.
    pub async fn run_once(
        &mut self,
        rehearsal: &mut Rehearsal<'_>,
        variant: usize,
        series: &mut Series,
    ) -> Result<()> {
        self.add_batch(rehearsal, variant, series).await.map(drop)
    }

    /// Adds a sample. If that shows the batches to be too short, the series starts again.
    pub async fn sample(
        &mut self,
        rehearsal: &mut Rehearsal<'_>,
        variant: usize,
        series: &mut Series,
    ) -> Result<()> {
        loop {
            let waited = match self.add_batch(rehearsal, variant, series).await {
                // A kernel that appends, say, may not bear running on what it wrote.
                Err(Error::Fault(_) | Error::RustForm { .. }) if series.repeats > 1 => {
                    *series = Series { is_at_limit: true, ..Series::default() };
                    continue;
                }
                waited => waited?,
            };
            series.is_at_limit |= waited >= LONG_BATCH || series.repeats == MOST_REPEATS;
            if self.is_precise(series) {
                return Ok(());
            }
            let least = series.minimum() * series.repeats;
            let factor = if least.is_zero() { 2.0 } else { self.aim().div_duration_f64(least) };
            series.restart(
                (f64::from(series.repeats) * factor).ceil().min(MOST_REPEATS.into()) as u32
            );
        }
    }

    /// Whether its samples are long enough for the clock, or as long as they can be.
    pub fn is_precise(&self, series: &Series) -> bool {
        let is_long = |batch: &Timing| !batch.elapsed.is_zero() && batch.elapsed >= self.aim() / 2;
        series.is_at_limit || series.batches.iter().all(is_long)
    }

    fn aim(&self) -> Duration {
        let tick = self.least_reading.filter(|_| self.is_coarse).unwrap_or_default();
        self.stopwatch.shortest_sample.max(tick.saturating_mul(TICKS))
    }

    /// Returns how long the host waited for it.
    async fn add_batch(
        &mut self,
        rehearsal: &mut Rehearsal<'_>,
        variant: usize,
        series: &mut Series,
    ) -> Result<Duration> {
        rehearsal.reset()?;
        let (start, clock) = (Instant::now(), self.stopwatch.clock.as_ref());
        let now = || clock.map_or_else(|| start.elapsed(), |clock| clock());
        let before = now();
        let mut timing = rehearsal.time(variant, series.repeats).await?;
        let waited = now().saturating_sub(before);
        // Some drivers offer timestamps, and write the same one every time.
        if clock.is_some() || (timing.elapsed.is_zero() && waited >= LONG_BATCH) {
            timing = Timing { elapsed: waited, clock: Clock::Host };
        }
        if timing.elapsed.is_zero() {
            self.is_coarse = true;
        } else if self.least_reading.is_none_or(|least| timing.elapsed < least) {
            self.least_reading = Some(timing.elapsed);
        }
        series.batches.push(timing);
        Ok(waited)
    }
}
