//! The step between binding and planning: which variant runs.

use std::sync::Arc;

use super::{Bound, Launch};
use crate::backend::Wait;
use crate::plan::{Few, Request};
use crate::tuning::{Choice, Problem, Reason};
use crate::{LaunchProblem, Plan, RawBuffer, Result};

impl Launch<'_> {
    /// The variant that [`run`](Self::run) uses, and why. If the variants have to be measured, that
    /// is done now, on copies of the buffers that the kernel writes.
    ///
    /// # Errors
    /// As [`plan`](Self::plan); if every variant fails, with the first one's error; or with a fault
    /// of earlier work.
    pub fn choice(&self) -> Result<Arc<Choice>> {
        pollster::block_on(self.choose(Wait::Blocking))
    }

    /// As [`choice`](Self::choice), without blocking.
    ///
    /// # Errors
    /// As that.
    pub async fn choice_async(&self) -> Result<Arc<Choice>> {
        self.choose(Wait::Yielding).await
    }

    /// The kernel and the sizes that its variant is chosen by.
    ///
    /// # Errors
    /// If a slot, a size or the parameter record is missing.
    pub fn problem(&self) -> Result<Problem> {
        Ok(self.request()?.problem())
    }

    pub(crate) async fn choose(&self, wait: Wait) -> Result<Arc<Choice>> {
        self.choose_for(&self.request()?, wait).await
    }

    /// Whether there is anything to choose.
    pub(super) fn is_open_to_choice(&self) -> bool {
        self.variant.is_none() && self.kernel.variants().len() > 1 && self.client.is_some()
    }

    /// The choice that can be made without measuring.
    pub(super) fn known_choice(&self, request: &Request<'_>) -> Option<Arc<Choice>> {
        let client = self.client.filter(|_| self.is_open_to_choice())?;
        client.selector().select_vetted(&request.problem(), &|index| self.vet(index))
    }

    /// As [`plan`](Self::plan), having measured the variants if need be.
    pub(super) async fn selected_plan(&self, wait: Wait) -> Result<Plan> {
        let mut request = self.request()?;
        if self.is_open_to_choice() {
            request.variant = Some(self.choose_for(&request, wait).await?.index);
        }
        self.planner.plan(request)
    }

    async fn choose_for(&self, request: &Request<'_>, wait: Wait) -> Result<Arc<Choice>> {
        if let Some(choice) = self.known_choice(request) {
            return Ok(choice);
        }
        let first = self.planner.choose_variant(request)?;
        if let Some(client) = self.client.filter(|_| self.is_open_to_choice()) {
            self.check_names()?;
            // Boxed, so that the future of every other launch stays small.
            return Box::pin(client.selector().tune(self, &request.problem(), wait)).await;
        }
        let reason = match self.variant {
            Some(_) => Reason::Forced,
            None if self.kernel.variants().len() == 1 => Reason::Only,
            None => Reason::Unmeasured,
        };
        Ok(Arc::new(Choice::new(self.kernel, first, reason)))
    }

    /// Results are filed by name.
    fn check_names(&self) -> Result<()> {
        let mut seen = std::collections::HashSet::new();
        let mut names = self.kernel.variants().iter().map(|variant| variant.name());
        names.find(|name| !seen.insert(*name)).map_or(Ok(()), |name| {
            Err(self.error(LaunchProblem::Signature(format!("two variants are named {name:?}"))))
        })
    }

    pub(crate) fn plan_for(&self, variant: usize) -> Result<Plan> {
        self.planner.plan(Request { variant: Some(variant), ..self.request()? })
    }

    /// Why a variant cannot be planned, if it cannot.
    pub(crate) fn vet(&self, variant: usize) -> Option<String> {
        self.plan_for(variant).err().map(|error| error.to_string())
    }

    /// The value of each of the signature's symbols.
    pub(crate) fn sizes(&self) -> Result<Few<u32>> {
        self.solve(None)?.complete().map_err(|problem| self.error(problem))
    }

    pub(crate) fn buffer_at(&self, slot: usize) -> Option<&RawBuffer> {
        if let Bound::Buffer(buffer) = self.bound[slot] { Some(buffer) } else { None }
    }

    pub(crate) fn has_params(&self) -> bool {
        self.params.is_some()
    }
}
