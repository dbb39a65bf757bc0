//! Finds the fastest of the variants that are right.
//!
//! Each runs once, which compiles it and gives an output to check. Then they take turns, so that a
//! device that warms up or is interrupted treats all alike. Noise only ever adds time, so a variant
//! is judged by its best sample.

use super::outputs::difference;
use super::rehearsal::{Outputs, Rehearsal};
use super::stopwatch::{Sampler, Series};
use super::{Outcome, Stopwatch, Trial};
use crate::backend::Wait;
use crate::{Error, Launch, Result};

/// After each round, how many times the leader's time a variant may take and stay in. The first
/// are wide, since a busy machine can double a sample and only the slowest variants cost much.
const MARGINS: [f64; 8] = [4.0, 3.0, 2.0, 1.5, 1.3, 1.2, 1.1, 1.0];
/// The margin between two variants whose samples both repeat, which shows that the machine is quiet.
const STEADY_MARGIN: f64 = 1.2;

pub(super) struct Verdict {
    pub winner: usize,
    pub trials: Vec<Trial>,
    /// Why the result may hold for these inputs only.
    pub doubt: Option<String>,
}

struct Entrant {
    variant: usize,
    series: Series,
    is_racing: bool,
    /// Why it cannot win.
    rejection: Option<Outcome>,
}

struct Race<'a> {
    rehearsal: Rehearsal<'a>,
    sampler: Sampler<'a>,
    /// The first variant that ran, and what it wrote.
    reference: Option<(usize, Outputs)>,
    first_error: Option<Error>,
    doubt: Option<String>,
}

pub(super) async fn run(
    launch: &Launch<'_>,
    eligible: &[usize],
    stopwatch: &Stopwatch,
    wait: Wait,
) -> Result<Verdict> {
    // A fault of the caller's earlier work is theirs to hear of, and no variant's.
    launch.client()?.backend().finish(wait).await?;
    let mut rehearsal = Rehearsal::new(launch, wait)?;
    if launch.kernel().signature().output_tolerance().is_some() {
        rehearsal.spoil_outputs().await?;
    }
    let sampler = Sampler::new(stopwatch);
    let mut race = Race { rehearsal, sampler, reference: None, first_error: None, doubt: None };

    let mut entrants = Vec::new();
    for &variant in eligible {
        let mut entrant =
            Entrant { variant, series: Series::default(), is_racing: true, rejection: None };
        let checked = race.check(&mut entrant).await;
        race.settle(&mut entrant, checked)?;
        entrants.push(entrant);
    }
    for margin in MARGINS {
        for entrant in entrants.iter_mut().filter(|entrant| entrant.is_racing) {
            let sampled = race
                .sampler
                .sample(&mut race.rehearsal, entrant.variant, &mut entrant.series)
                .await;
            race.settle(entrant, sampled)?;
        }
        if race.drop_losers(&mut entrants, margin) <= 1 {
            break;
        }
    }
    race.verdict(entrants)
}

impl Race<'_> {
    fn name(&self, variant: usize) -> &str {
        self.rehearsal.kernel().variants()[variant].name()
    }

    async fn check(&mut self, entrant: &mut Entrant) -> Result<()> {
        self.sampler.run_once(&mut self.rehearsal, entrant.variant, &mut entrant.series).await?;
        let signature = self.rehearsal.kernel().signature();
        let Some(tolerance) = signature.output_tolerance() else { return Ok(()) };
        let outputs = self.rehearsal.outputs().await?;
        let Some((reference, expected)) = &self.reference else {
            self.reference = Some((entrant.variant, outputs));
            return Ok(());
        };
        let found =
            outputs.into_iter().zip(expected).find_map(|((slot, actual), (_, expected))| {
                difference(&signature.slots()[slot], expected, actual, tolerance)
            });
        if let Some(found) = found {
            entrant.reject(Outcome::Wrong(format!(
                "{found} from the reference, {:?}",
                self.name(*reference)
            )));
        }
        Ok(())
    }

    /// Puts an error down to the variant, unless it is not the variant's own.
    fn settle(&mut self, entrant: &mut Entrant, outcome: Result<()>) -> Result<()> {
        let signature = self.rehearsal.kernel().signature();
        let error = match outcome {
            Ok(()) => return Ok(()),
            Err(Error::Fault(fault)) if fault.kernel != signature.name() => {
                return Err(Error::Fault(fault));
            }
            Err(error @ (Error::DeviceLost | Error::OutOfMemory | Error::CannotBlock)) => {
                return Err(error);
            }
            Err(error) => error,
        };
        let may_be_the_inputs = matches!(error, Error::Fault(_) | Error::RustForm { .. });
        if may_be_the_inputs && self.reference.is_none() && signature.output_tolerance().is_some() {
            let name = self.name(entrant.variant);
            self.doubt =
                Some(format!("the result is not cached, since the reference, {name:?}, failed"));
        }
        entrant.reject(Outcome::Failed(match &error {
            // The launch that it names is none of the caller's.
            Error::Fault(fault) => fault.site.describe(fault.index, fault.limit).to_string(),
            other => other.to_string(),
        }));
        self.first_error.get_or_insert(error);
        Ok(())
    }

    /// Returns how many are left. Nothing is told apart more finely than the samples are steady.
    fn drop_losers(&self, entrants: &mut [Entrant], margin: f64) -> usize {
        let known = |entrant: &Entrant| {
            let is_known = entrant.rejection.is_none() && self.sampler.is_precise(&entrant.series);
            is_known.then(|| (entrant.series.minimum(), entrant.series.is_steady()))
        };
        let racing = entrants.iter().filter(|entrant| entrant.is_racing);
        let margin = racing.map(|entrant| entrant.series.noise()).fold(margin, f64::max);
        if let Some((lead, is_lead_steady)) = entrants.iter().filter_map(known).min() {
            let stays = |(time, is_steady)| match is_steady && is_lead_steady {
                true => time <= lead.mul_f64(margin.min(STEADY_MARGIN)),
                false => time <= lead.mul_f64(margin),
            };
            entrants.iter_mut().for_each(|it| it.is_racing &= known(it).is_none_or(stays));
        }
        entrants.iter().filter(|entrant| entrant.is_racing).count()
    }

    fn verdict(mut self, entrants: Vec<Entrant>) -> Result<Verdict> {
        let finishers = entrants.iter().filter(|entrant| entrant.rejection.is_none());
        let winner = finishers.min_by_key(|entrant| entrant.series.minimum()).map(|it| it.variant);
        let nothing_ran = || Error::Unsupported("no variant is eligible".into());
        let winner = winner.ok_or_else(|| self.first_error.take().unwrap_or_else(nothing_ran))?;
        let trial = |entrant: Entrant| Trial {
            variant: self.name(entrant.variant).into(),
            outcome: entrant.rejection.unwrap_or(Outcome::Took(entrant.series.minimum())),
        };
        Ok(Verdict { winner, trials: entrants.into_iter().map(trial).collect(), doubt: self.doubt })
    }
}

impl Entrant {
    fn reject(&mut self, why: Outcome) {
        (self.is_racing, self.rejection) = (false, Some(why));
    }
}
