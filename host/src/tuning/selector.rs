//! Every way to choose a variant that needs no device.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dunnage_kernels::{Kernel, KernelId, Variant};

use super::records::Records;
use super::{
    Choice, Hardware, Library, Outcome, Policy, Problem, Reason, Row, Trial, Tuning, checksum,
    runs_shaders,
};
use crate::backend::lock;
use crate::cache::Cache;
use crate::plan::has_form;

/// Says why a variant, by its place, cannot run a launch.
pub(crate) type Vet<'a> = &'a dyn Fn(usize) -> Option<String>;

#[derive(Clone)]
struct Remembered {
    choice: Arc<Choice>,
    /// Whether a launch has shown that the device can run it.
    is_vetted: bool,
}

/// Answers problems from the cache and from a library. Each client has one, and one can be made for
/// a device that is not there.
pub struct Selector {
    pub(super) tuning: Tuning,
    pub(super) hardware: Hardware,
    folder: Option<PathBuf>,
    /// Keyed by whole problems, so that no two can be mistaken for one another.
    exact: Mutex<Cache<Problem, Remembered>>,
    /// Spares a kernel its checksum after the first time.
    by_kernel: Mutex<Cache<KernelId, Arc<Records>>>,
    by_checksum: Mutex<HashMap<String, Arc<Records>>>,
}

impl Selector {
    /// A selector that has read nothing yet.
    pub fn new(tuning: Tuning, hardware: Hardware) -> Self {
        Self {
            folder: tuning.cache.folder(),
            tuning,
            hardware,
            exact: Mutex::new(Cache::new(2048)),
            by_kernel: Mutex::new(Cache::new(256)),
            by_checksum: Mutex::default(),
        }
    }

    /// The device that it chooses for.
    pub fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    /// The choice for a problem, or `None` if the variants would have to be measured or none is
    /// eligible. The last 2,048 to 4,096 problems are answered by one hash lookup.
    #[inline]
    pub fn select(&self, problem: &Problem) -> Option<Arc<Choice>> {
        let remembered = lock(&self.exact).get(problem).map(|it| it.choice);
        remembered.or_else(|| Some(self.remember(problem, self.decide(problem, &|_| None)?, false)))
    }

    /// Every row that the cache has for a kernel on this device, to make a [`Library`] of.
    pub fn measurements(&self, kernel: &Kernel) -> Vec<Row> {
        self.records(kernel).rows()
    }

    /// The file for a kernel's measurements, unless they stay in memory. Its name has a checksum of
    /// the shaders, the layouts, the variants, the adapter and the driver.
    pub fn cache_file(&self, kernel: &Kernel) -> Option<PathBuf> {
        self.records(kernel).file.clone()
    }

    #[inline]
    pub(crate) fn select_vetted(&self, problem: &Problem, vet: Vet<'_>) -> Option<Arc<Choice>> {
        let remembered = lock(&self.exact).get(problem).filter(|it| it.is_vetted);
        let afresh = || Some(self.remember(problem, self.decide(problem, vet)?, true));
        remembered.map(|it| it.choice).or_else(afresh)
    }

    fn decide(&self, problem: &Problem, vet: Vet<'_>) -> Option<Choice> {
        let eligible = self.eligible(problem);
        Some(match eligible[..] {
            [] => return None,
            [only] => Choice::new(problem.kernel(), only, Reason::Only)
                .with_trials(self.ineligible(problem)),
            _ => {
                let records = self.records(problem.kernel());
                let cached = self.look_up(&records, problem, &eligible, vet);
                let choice = match &self.tuning.policy {
                    Policy::Tune => cached?,
                    Policy::Predict(library) => {
                        cached.unwrap_or_else(|| self.predict(library, problem, &eligible, vet))
                    }
                };
                Choice { warnings: records.damage().into_iter().collect(), ..choice }
            }
        })
    }

    pub(super) fn remember(
        &self,
        problem: &Problem,
        choice: Choice,
        is_vetted: bool,
    ) -> Arc<Choice> {
        choice.warnings.iter().for_each(|warning| log::warn!("{problem}: {warning}"));
        let choice = Arc::new(choice);
        lock(&self.exact).insert(problem.clone(), Remembered { choice: choice.clone(), is_vetted });
        choice
    }

    /// The places of the variants that can run a problem.
    pub(super) fn eligible(&self, problem: &Problem) -> Vec<usize> {
        let variants = problem.kernel().variants();
        let can_run = |variant| problem.admits(variant) && self.lack_of_code(variant).is_none();
        (0..variants.len()).filter(|&index| can_run(&variants[index])).collect()
    }

    /// What stands against each of the others.
    pub(super) fn ineligible(&self, problem: &Problem) -> Vec<Trial> {
        let trial = |variant: &Variant| {
            let cause = self.lack_of_code(variant).or_else(|| problem.objection(variant))?;
            Some(Trial { variant: variant.name().into(), outcome: Outcome::Ineligible(cause) })
        };
        problem.kernel().variants().iter().filter_map(trial).collect()
    }

    fn lack_of_code(&self, variant: &Variant) -> Option<String> {
        let has_code = has_form(variant, runs_shaders(&self.hardware));
        (!has_code).then(|| "has no code for this back end".into())
    }

    pub(super) fn records(&self, kernel: &Kernel) -> Arc<Records> {
        if let Some(records) = lock(&self.by_kernel).get(&kernel.id()) {
            return records;
        }
        let name = checksum::file_name(kernel, &self.hardware);
        let open =
            |name: &String| Arc::new(Records::open(self.folder.as_ref().map(|at| at.join(name))));
        let records = lock(&self.by_checksum).entry(name).or_insert_with_key(open).clone();
        lock(&self.by_kernel).insert(kernel.id(), records.clone());
        records
    }

    fn look_up(
        &self,
        records: &Records,
        problem: &Problem,
        eligible: &[usize],
        vet: Vet<'_>,
    ) -> Option<Choice> {
        if records.is_empty() {
            return None;
        }
        let (kernel, scope) = (problem.kernel(), problem.scope(&self.hardware));
        let names: Vec<_> = eligible.iter().map(|&index| kernel.variants()[index].name()).collect();
        let (mut winner, mut trials) = (None, Vec::new());
        for row in records.measurement(&scope, &problem.sizes(&scope.axes)?, &names)? {
            let Some(at) = names.iter().position(|name| **name == *row.variant) else { continue };
            let outcome = if row.has_failed() {
                Outcome::Failed("it was left out when it was measured".into())
            } else if let Some(cause) = winner.is_none().then(|| vet(eligible[at])).flatten() {
                Outcome::Failed(cause)
            } else {
                winner.get_or_insert(eligible[at]);
                Outcome::Took(Duration::from_nanos(row.nanoseconds as u64))
            };
            trials.push(Trial { variant: names[at].into(), outcome });
        }
        trials.extend(self.ineligible(problem));
        Some(Choice::new(kernel, winner?, Reason::Cached).with_trials(trials))
    }

    /// Only a variant that would be chosen is vetted, since that compiles it.
    fn predict(
        &self,
        library: &Library,
        problem: &Problem,
        eligible: &[usize],
        vet: Vet<'_>,
    ) -> Choice {
        let (kernel, first, mut trials) = (problem.kernel(), eligible[0], Vec::<Trial>::new());
        loop {
            let veto = |variant: &Variant| {
                let failed = trials.iter().find(|trial| trial.variant == variant.name());
                failed.map(|trial| trial.outcome.to_string()).or_else(|| self.lack_of_code(variant))
            };
            let found = match library.find_except(&self.hardware, problem, &veto) {
                Ok(found) => found,
                Err(none) => {
                    let usable = eligible.iter().copied().find(|&index| vet(index).is_none());
                    return Choice::new(kernel, usable.unwrap_or(first), Reason::Unmatched(none))
                        .with_trials(trials);
                }
            };
            let is_it = |variant: &Variant| variant.name() == &*found.row.variant;
            let index = kernel.variants().iter().position(is_it).unwrap_or(first);
            let Some(cause) = vet(index) else {
                return Choice::new(kernel, index, Reason::Predicted(found)).with_trials(trials);
            };
            trials.push(Trial {
                variant: found.row.variant.to_string(),
                outcome: Outcome::Failed(cause),
            });
        }
    }
}

impl fmt::Debug for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Selector")
            .field("tuning", &self.tuning)
            .field("hardware", &self.hardware)
            .finish_non_exhaustive()
    }
}
