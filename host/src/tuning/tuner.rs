//! Measures a problem once, however many threads ask, and files the result.

use std::sync::Arc;

use super::race::{self, Verdict};
use super::{Choice, Outcome, Problem, Reason, Row, Selector, Trial};
use crate::backend::Wait;
use crate::{Error, Launch, Result};

impl Selector {
    /// `problem` is the launch's, and at least one variant is eligible for it.
    pub(crate) async fn tune(
        &self,
        launch: &Launch<'_>,
        problem: &Problem,
        wait: Wait,
    ) -> Result<Arc<Choice>> {
        let (kernel, records) = (problem.kernel(), self.records(problem.kernel()));
        let _turn = records.take_turn().await;
        // Another thread or another process may have measured it meanwhile.
        records.refresh();
        if let Some(choice) = self.select_vetted(problem, &|index| launch.vet(index)) {
            return Ok(choice);
        }

        let eligible = self.eligible(problem);
        let mut warnings: Vec<_> = records.damage().into_iter().collect();
        let Verdict { winner, mut trials, doubt } =
            match race::run(launch, &eligible, &self.tuning.stopwatch, wait).await {
                Err(Error::OutOfMemory) => {
                    warnings
                        .push("there is no memory for copies of the buffers to measure on".into());
                    let first = Choice::new(kernel, eligible[0], Reason::Unmeasured);
                    return Ok(self.remember(problem, Choice { warnings, ..first }, true));
                }
                verdict => verdict?,
            };
        for Trial { variant, outcome } in
            trials.iter().filter(|trial| trial.outcome.time().is_none())
        {
            log::warn!("{problem}: variant {variant:?} is left out: {outcome}");
        }
        warnings.extend(doubt.or_else(|| records.add(self.rows(problem, &trials)).err()));
        trials.extend(self.ineligible(problem));
        let choice =
            Choice { warnings, ..Choice::new(kernel, winner, Reason::Cached) }.with_trials(trials);
        let measured = Choice { reason: Reason::Measured, ..choice.clone() };
        self.remember(problem, choice, true);
        Ok(Arc::new(measured))
    }

    fn rows(&self, problem: &Problem, trials: &[Trial]) -> Vec<Row> {
        let scope = Arc::new(problem.scope(&self.hardware));
        let sizes = problem.sizes(&scope.axes).unwrap_or_default();
        let row = |Trial { variant, outcome }: &Trial| Row {
            scope: scope.clone(),
            sizes: sizes.clone(),
            variant: variant.as_str().into(),
            nanoseconds: match outcome {
                Outcome::Took(time) => time.as_nanos() as f32,
                _ => f32::INFINITY,
            },
        };
        trials.iter().map(row).collect()
    }
}
