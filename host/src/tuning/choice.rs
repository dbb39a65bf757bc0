//! What was chosen, and why.

use std::fmt;
use std::time::Duration;

use super::{Match, NoMatch};

/// The variant that a launch runs. It displays as an explanation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// Its name.
    pub variant: String,
    /// Why it was chosen.
    pub reason: Reason,
    /// What is known of the variants, with the fastest first.
    pub trials: Vec<Trial>,
    /// Trouble that did not stop the launch, such as a cache that cannot be written. These, and
    /// variants that were left out, also go to the `log` crate as warnings.
    pub warnings: Vec<String>,
    /// Its place among the kernel's variants.
    pub(crate) index: usize,
}

/// Why a variant was chosen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reason {
    /// The launch named it.
    Forced,
    /// No other can run the launch.
    Only,
    /// It was the fastest when this very call measured them.
    Measured,
    /// It is the fastest eligible one of an earlier measurement.
    Cached,
    /// It is the variant of a library's nearest eligible row.
    Predicted(Match),
    /// It is the first eligible one, since the library has no answer.
    Unmatched(NoMatch),
    /// It is the first eligible one, since nothing was measured.
    Unmeasured,
}

/// What is known of one variant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trial {
    /// Its name.
    pub variant: String,
    /// How it did.
    pub outcome: Outcome,
}

/// How a variant did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// The least time for one run.
    Took(Duration),
    /// Its output is not the reference's, in this way.
    Wrong(String),
    /// It did not compile or did not run, for this reason.
    Failed(String),
    /// It is not for this problem or back end, for this reason.
    Ineligible(String),
}

impl Choice {
    pub(crate) fn new(kernel: &crate::Kernel, index: usize, reason: Reason) -> Self {
        let variant = kernel.variants()[index].name().into();
        Self { variant, reason, trials: Vec::new(), warnings: Vec::new(), index }
    }

    /// How the variant of this name did, if that is known.
    pub fn outcome(&self, variant: &str) -> Option<&Outcome> {
        self.trials.iter().find(|trial| trial.variant == variant).map(|trial| &trial.outcome)
    }

    pub(super) fn with_trials(self, mut trials: Vec<Trial>) -> Self {
        trials.sort_by_key(|trial| trial.outcome.time().unwrap_or(Duration::MAX));
        Self { trials, ..self }
    }
}

impl Outcome {
    /// The time of one run, if it has one.
    pub fn time(&self) -> Option<Duration> {
        if let Self::Took(time) = self { Some(*time) } else { None }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.variant.escape_debug(), self.reason)?;
        let names = || self.trials.iter().map(|trial| trial.variant.escape_debug().to_string());
        let width = names().map(|name| name.chars().count()).max().unwrap_or(0);
        for (name, trial) in names().zip(&self.trials) {
            write!(f, "\n  {name:width$}  {}", trial.outcome)?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\n  warning: {warning}"))
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forced => f.write_str("named by the launch"),
            Self::Only => f.write_str("the only eligible variant"),
            Self::Measured => f.write_str("the fastest, measured just now"),
            Self::Cached => f.write_str("the fastest, from the cache"),
            Self::Predicted(found) if found.row.sizes.is_empty() => {
                f.write_str("the library's fallback")
            }
            Self::Predicted(Match { row, distance, .. }) => {
                write!(
                    f,
                    "the library's nearest row, at sizes {:?} and distance {distance:.3}",
                    row.sizes
                )
            }
            Self::Unmatched(none) => write!(f, "the first eligible variant, since {none}"),
            Self::Unmeasured => f.write_str("the first eligible variant, since none was measured"),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Took(time) => write!(f, "{time:.2?}"),
            Self::Wrong(cause) => write!(f, "wrong: {cause}"),
            Self::Failed(cause) => write!(f, "failed: {cause}"),
            Self::Ineligible(cause) => write!(f, "not eligible: {cause}"),
        }
    }
}
