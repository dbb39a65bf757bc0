//! Which row of a library answers a problem, and why the others do not.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;

use super::nearest::{Seeker, magnitude};
use super::row::MOST_AXES;
use super::stored::{Fields, Section};
use super::words::Name;
use super::{Hardware, Library, Problem, Row, Scope};
use crate::Variant;

/// The row that answers a problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Match {
    /// The row.
    pub row: Row,
    /// The product, over its axes, of the larger size over the smaller. It is 1 if the sizes are
    /// the problem's own, and infinite for a fallback.
    pub distance: f64,
}

/// Why a section of a library, or one variant in it, is not eligible.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The section.
    pub scope: Arc<Scope>,
    /// The variant, unless the whole section is refused.
    pub variant: Option<Arc<str>>,
    /// Such as `needs k % 4 == 0, and k is 7`.
    pub cause: String,
}

/// No row is eligible.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NoMatch {
    /// What was asked.
    pub problem: Problem,
    /// What stands against each section for the problem's kernel. Empty if there is none.
    pub refusals: Vec<Refusal>,
}

/// Says why a variant is not to be used, if it is not.
type Veto<'a> = &'a dyn Fn(&Variant) -> Option<String>;

impl Library {
    /// The nearest eligible row: one whose conditions hold, and whose variant the kernel has and
    /// the problem admits.
    ///
    /// Of rows that are equally near, the one with more conditions wins, then the faster, the
    /// smaller, and the one whose variant's name sorts first.
    ///
    /// # Errors
    /// If no row is eligible, with every refusal.
    pub fn find(&self, hardware: &Hardware, problem: &Problem) -> Result<Match, NoMatch> {
        self.find_except(hardware, problem, &|_| None)
    }

    /// As [`find`](Self::find), leaving out each variant that `veto` gives a reason against.
    ///
    /// # Errors
    /// As that.
    pub fn find_except(
        &self,
        hardware: &Hardware,
        problem: &Problem,
        veto: Veto<'_>,
    ) -> Result<Match, NoMatch> {
        let query = Query { library: self, hardware, problem, types: problem.types(), veto };
        query
            .nearest()
            .ok_or_else(|| NoMatch { problem: problem.clone(), refusals: query.refusals() })
    }

    /// The log of a [`find`](Self::find): all that it passes over for the problem's kernel, and why.
    pub fn refusals(&self, hardware: &Hardware, problem: &Problem) -> Vec<Refusal> {
        Query { library: self, hardware, problem, types: problem.types(), veto: &|_| None }
            .refusals()
    }
}

struct Query<'a> {
    library: &'a Library,
    hardware: &'a Hardware,
    problem: &'a Problem,
    types: u64,
    veto: Veto<'a>,
}

impl<'a> Query<'a> {
    fn sections(&self) -> impl Iterator<Item = &'a Section> {
        let kernel = self.problem.kernel().signature().name();
        self.library.sections().iter().filter(move |section| section.scope.kernel == kernel)
    }

    fn variant(&self, name: &str) -> Option<&'a Variant> {
        self.problem.kernel().variants().iter().find(|variant| variant.name() == name)
    }

    /// Where the problem lies in a scope, if it is in it.
    fn point(&self, scope: &Scope) -> Option<heapless::Vec<f64, MOST_AXES>> {
        let is_inside = scope.types.is_none_or(|types| types == self.types)
            && self.problem.meets(&scope.problem)
            && scope.device.iter().all(|it| it.holds(self.hardware.value(&it.name)));
        let sizes = scope.axes.iter().map(|axis| self.problem.get(axis).map(magnitude));
        is_inside.then(|| sizes.collect()).flatten()
    }

    fn nearest(&self) -> Option<Match> {
        let (bytes, mut best) = (self.library.as_bytes(), None);
        for section in self.sections() {
            let Some(point) = self.point(&section.scope) else { continue };
            let is_eligible = |name: &Arc<str>| {
                let variant = self.variant(name);
                variant.is_some_and(|it| self.problem.admits(it) && (self.veto)(it).is_none())
            };
            let eligible: Vec<bool> = section.variants.iter().map(is_eligible).collect();
            if eligible.contains(&true) {
                let fields = &section.fields(bytes);
                let mut search = Search { bytes, section, fields, eligible, best };
                section.index.search(&fields.sizes, &point, &mut search);
                best = search.best;
            }
        }
        best.map(|Candidate { section, row, distance }| Match {
            row: section.row(&section.fields(bytes), row),
            distance,
        })
    }

    fn refusals(&self) -> Vec<Refusal> {
        let mut refusals = Vec::new();
        for section in self.sections() {
            let mut refuse = |variant: Option<&Arc<str>>, cause| {
                refusals.push(Refusal {
                    scope: section.scope.clone(),
                    variant: variant.cloned(),
                    cause,
                });
            };
            if let Some(cause) = self.objection(&section.scope) {
                refuse(None, cause);
                continue;
            }
            let fields = section.fields(self.library.as_bytes());
            for (index, name) in section.variants.iter().enumerate() {
                let has_run =
                    |row| fields.variant(row) == index && fields.nanoseconds(row).is_finite();
                let failed =
                    || (!(0..fields.len()).any(has_run)).then(|| "has only ever failed".into());
                let cause = match self.variant(name) {
                    None => Some("is not a variant of this kernel".into()),
                    Some(it) => {
                        self.problem.objection(it).or_else(|| (self.veto)(it)).or_else(failed)
                    }
                };
                cause.into_iter().for_each(|cause| refuse(Some(name), cause));
            }
        }
        refusals
    }

    fn objection(&self, scope: &Scope) -> Option<String> {
        let other_types = scope.types.filter(|types| *types != self.types);
        let missing_axis = || scope.axes.iter().find(|axis| self.problem.get(axis).is_none());
        other_types
            .map(|types| {
                format!("is for types {types:016x}, and the kernel has {:016x}", self.types)
            })
            .or_else(|| {
                scope.device.iter().find_map(|it| it.objection(self.hardware.value(&it.name)))
            })
            .or_else(|| self.problem.objection_among(&scope.problem))
            .or_else(|| {
                Some(format!("has the size {}, which the kernel lacks", Name(missing_axis()?)))
            })
    }
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    section: &'a Section,
    row: usize,
    distance: f64,
}

impl Candidate<'_> {
    fn break_tie(&self, other: &Self, bytes: &[u8]) -> Ordering {
        let (ours, theirs) = (self.section.fields(bytes), other.section.fields(bytes));
        let name = &self.section.variants[ours.variant(self.row)];
        (other.section.scope.conditions().cmp(&self.section.scope.conditions()))
            .then_with(|| ours.nanoseconds(self.row).total_cmp(&theirs.nanoseconds(other.row)))
            .then_with(|| ours.sizes_of(self.row).cmp(theirs.sizes_of(other.row)))
            .then_with(|| name.cmp(&other.section.variants[theirs.variant(other.row)]))
    }
}

/// The search of one section, which starts from the best row of those before it.
struct Search<'a, 'f> {
    bytes: &'a [u8],
    section: &'a Section,
    fields: &'f Fields<'a>,
    /// For each of the section's variants.
    eligible: Vec<bool>,
    best: Option<Candidate<'a>>,
}

impl Seeker for Search<'_, '_> {
    #[inline]
    fn reach(&self) -> f64 {
        self.best.map_or(f64::INFINITY, |best| best.distance)
    }

    fn offer(&mut self, row: usize, distance: f64) {
        let offered = Candidate { section: self.section, row, distance };
        let beats = |best: Candidate<'_>| match distance.total_cmp(&best.distance) {
            Ordering::Equal => offered.break_tie(&best, self.bytes).is_lt(),
            order => order.is_lt(),
        };
        if self.eligible[self.fields.variant(row)]
            && self.fields.nanoseconds(row).is_finite()
            && self.best.is_none_or(beats)
        {
            self.best = Some(offered);
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.variant {
            Some(variant) => write!(f, "{} {}", Name(variant), self.cause),
            None => write!(f, "a section {}", self.cause),
        }
    }
}

impl fmt::Display for NoMatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "none of the library's rows is eligible for {}", self.problem)?;
        if self.refusals.is_empty() {
            return write!(f, ": it has none for this kernel");
        }
        self.refusals.iter().try_for_each(|refusal| write!(f, "\n  {refusal}"))
    }
}

impl core::error::Error for NoMatch {}
