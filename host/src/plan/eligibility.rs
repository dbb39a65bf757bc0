//! Which variants can run a launch at all.

use dunnage_kernels::Variant;
use dunnage_kernels::selection::Problem;

use super::{Extent, Planner, Request};
use crate::{LaunchProblem, Result};

pub(crate) fn has_form(variant: &Variant, runs_shaders: bool) -> bool {
    variant.rust_form().is_some() || (runs_shaders && variant.wgsl_source().is_some())
}

impl Planner {
    /// The variant that the request names, or else the first that is eligible.
    pub(crate) fn choose_variant(&self, request: &Request<'_>) -> Result<usize> {
        let variants = request.kernel.variants();
        let allowed = request.variant.map_or(0..variants.len(), |index| index..index + 1);
        let mut causes = Vec::new();
        for index in allowed.filter(|&index| has_form(&variants[index], self.runs_shaders)) {
            let variant = &variants[index];
            let has_requirements = !variant.requirements().is_empty();
            match has_requirements.then(|| request.problem().objection(variant)).flatten() {
                None => return Ok(index),
                Some(cause) => causes.push(format!("{:?} {cause}", variant.name())),
            }
        }
        Err(request.error(match self.runs_shaders {
            _ if !causes.is_empty() => LaunchProblem::Ineligible { causes },
            true => LaunchProblem::NoForm("code; give it some with `wgsl` or `rust`"),
            false => LaunchProblem::NoForm("Rust form, which the CPU back end needs"),
        }))
    }
}

impl Request<'_> {
    pub fn problem(&self) -> Problem {
        let length =
            |slot: &Extent| slot.elements.unwrap_or(slot.bytes.min(u32::MAX.into()) as u32);
        let values = self.dims.iter().copied().chain(self.slots.iter().map(length));
        Problem::from_values(self.kernel, values.collect())
    }
}
