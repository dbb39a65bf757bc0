//! What a library is made of, and what makes a row sound.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Ordering;

use super::words::{Name, check_length};
use super::{Condition, Hardware};

/// With more, a product of sizes could overflow an `f64`.
pub(super) const MOST_AXES: usize = 31;
const MOST_CONDITIONS: usize = 64;

/// The launches that some rows are about. Rows that share a scope make one section of a library.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope {
    /// The kernel's name.
    pub kernel: String,
    /// The hash of its slots' and parameters' types, or `None` for any types.
    pub types: Option<u64>,
    /// What must hold of the [`Hardware`].
    pub device: Vec<Condition>,
    /// What must hold of the [`Problem`](super::Problem).
    pub problem: Vec<Condition>,
    /// The names of the rows' sizes. With none, the rows are fallbacks: they answer only when no
    /// row that has sizes is eligible.
    pub axes: Vec<String>,
}

/// One measurement.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Where it applies.
    pub scope: Arc<Scope>,
    /// One size for each of the scope's axes.
    pub sizes: Vec<u32>,
    /// The variant's name.
    pub variant: Arc<str>,
    /// The time of one run. Infinity records that the variant failed, and is never eligible.
    pub nanoseconds: f32,
}

impl Scope {
    /// Any launch of the kernel of this name. Its rows are general fallbacks.
    pub fn any(kernel: impl Into<String>) -> Self {
        Self { kernel: kernel.into(), ..Self::default() }
    }

    pub(super) fn conditions(&self) -> usize {
        self.device.len() + self.problem.len()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let limit = |count: usize, most: usize, what: &str| match count <= most {
            true => Ok(()),
            false => Err(format!("{count} {what} are past the limit of {most} in a section")),
        };
        limit(self.axes.len(), MOST_AXES, "sizes")?;
        limit(self.conditions(), MOST_CONDITIONS, "conditions")?;
        let conditions = self.device.iter().chain(&self.problem);
        let texts = conditions.flat_map(|it| [Some(&*it.name), it.test.text()]).flatten();
        let axes = self.axes.iter().map(String::as_str);
        texts.chain(axes).chain([&*self.kernel]).try_for_each(check_length)?;
        self.device.iter().try_for_each(Hardware::check)?;
        if let Some(condition) = self.problem.iter().find(|it| it.test.is_of_text()) {
            return Err(format!("{} is a size, not text", Name(&condition.name)));
        }
        match self.axes.iter().enumerate().find(|(at, axis)| self.axes[..*at].contains(axis)) {
            Some((_, axis)) => Err(format!("the size {} is named twice", Name(axis))),
            None => Ok(()),
        }
    }
}

impl Row {
    /// Whether it records a failure, and not a time.
    pub fn has_failed(&self) -> bool {
        self.nanoseconds == f32::INFINITY
    }

    /// Checks all but the scope.
    pub(super) fn check(&self) -> Result<(), String> {
        let (sizes, axes) = (self.sizes.len(), self.scope.axes.len());
        if sizes != axes {
            return Err(format!("it has {sizes} sizes, and its scope names {axes}"));
        }
        if !is_time(self.nanoseconds.to_bits()) {
            return Err(format!("{} is not a time", self.nanoseconds));
        }
        check_length(&self.variant)
    }

    /// The order that a section's rows are shown in.
    pub(super) fn listing_order(&self, other: &Self) -> Ordering {
        let by_time = || self.nanoseconds.total_cmp(&other.nanoseconds);
        self.sizes
            .cmp(&other.sizes)
            .then_with(by_time)
            .then_with(|| self.variant.cmp(&other.variant))
    }
}

/// Whether these are the bits of an `f32` from +0 to infinity.
pub(super) fn is_time(bits: u32) -> bool {
    bits <= f32::INFINITY.to_bits()
}
