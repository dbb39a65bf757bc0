//! The launch context, which gathers a kernel's arguments until they can be planned.

mod execute;
mod params;
mod select;
mod shapes;
mod slots;

use std::fmt;

use dunnage_kernels::{Access, Grid, Kernel, Signature};
pub use execute::{Clock, Timing};
pub use slots::Argument;

use crate::plan::{Few, Params, Request};
use crate::shader::Constants;
use crate::{Client, Error, LaunchProblem, Plan, Planner, RawBuffer, Result};

#[derive(Clone, Debug)]
enum Bound<'a> {
    Nothing,
    Buffer(&'a RawBuffer),
    Assumed(Vec<u32>),
}

impl Bound<'_> {
    fn shape(&self) -> Option<&[u32]> {
        match self {
            Self::Nothing => None,
            Self::Buffer(buffer) => Some(buffer.shape()),
            Self::Assumed(shape) => Some(shape),
        }
    }
}

/// One launch of a kernel, being put together. [`Client::launch`] starts one.
///
/// A call that fails changes nothing, so the launch can be corrected and tried again. It can also
/// be run many times, with some arguments replaced in between.
pub struct Launch<'a> {
    planner: &'a Planner,
    client: Option<&'a Client>,
    kernel: &'a Kernel,
    /// The caller's name, then the kernel's.
    names: Vec<(&'a str, &'a str)>,
    /// A `Vec`, because dropping a `SmallVec` would keep the buffers borrowed to the end of the scope.
    bound: Vec<Bound<'a>>,
    /// Symbols, by index, that the caller has set.
    set_dims: Few<(usize, u32)>,
    params: Option<Params>,
    constants: Constants,
    variant: Option<usize>,
    grid: Option<Grid>,
}

impl<'a> Launch<'a> {
    pub(crate) fn new(
        planner: &'a Planner,
        client: Option<&'a Client>,
        kernel: &'a Kernel,
    ) -> Self {
        Self {
            planner,
            client,
            kernel,
            names: Vec::new(),
            bound: vec![Bound::Nothing; kernel.signature().slots().len()],
            set_dims: Few::new(),
            params: None,
            constants: Constants::new(),
            variant: None,
            grid: None,
        }
    }

    /// Sets the number of items, in place of what the kernel would work out.
    pub fn items(&mut self, items: u32) -> &mut Self {
        self.grid(Grid::Items([items, 1, 1]))
    }

    /// As [`items`](Self::items), along three axes or in workgroups.
    pub fn grid(&mut self, grid: Grid) -> &mut Self {
        self.grid = Some(grid);
        self
    }

    /// Forces the variant to run, in place of [choosing](Self::choice) one.
    ///
    /// # Errors
    /// If the kernel has none of that name.
    pub fn variant(&mut self, name: &str) -> Result<&mut Self> {
        let known = self.kernel.variants().iter().map(|variant| variant.name());
        self.variant = Some(self.find("variant", name, known)?);
        Ok(self)
    }

    /// The kernel being launched.
    pub fn kernel(&self) -> &'a Kernel {
        self.kernel
    }

    /// A copy of this launch that cannot change the caller's buffers: the slots that the kernel
    /// writes are open again, to be bound to stand-ins. It uses the kernel's own names.
    pub fn rehearsal(&self) -> Launch<'_> {
        let slots = self.signature().slots().iter().zip(&self.bound);
        let keep = |(slot, bound): (&dunnage_kernels::Slot, &Bound<'a>)| match slot.access() {
            Access::Input => bound.clone(),
            _ => Bound::Nothing,
        };
        let (set_dims, params) = (self.set_dims.clone(), self.params.clone());
        let (bound, constants) = (slots.map(keep).collect(), self.constants.clone());
        Launch { names: Vec::new(), bound, set_dims, params, constants, ..*self }
    }

    /// Works out what [`run`](Self::run) would do. It touches no device and changes nothing, so
    /// where variants have yet to be measured it takes the first that is eligible.
    ///
    /// # Errors
    /// If a slot, a size or the parameter record is missing; if the shader does not compile or
    /// does not match its slots; or if anything is past a limit.
    pub fn plan(&self) -> Result<Plan> {
        let mut request = self.request()?;
        if let Some(choice) = self.known_choice(&request) {
            request.variant = Some(choice.index);
        }
        self.planner.plan(request)
    }

    fn request(&self) -> Result<Request<'a>> {
        self.check_complete()?;
        if !self.constants.is_empty() && self.is_open_to_choice() {
            return Err(Error::Unsupported(format!(
                "kernel {:?} has several variants, which are not measured for each `constant`; name one \
                 with `variant`, or make the value a size or a parameter",
                self.signature().name()
            )));
        }
        let dims = self.sizes()?;
        let extent = |slot| self.extent(slot, &dims);
        let slots = (0..self.bound.len()).map(extent).collect::<Result<_>>()?;
        let (kernel, variant, grid) = (self.kernel, self.variant, self.grid);
        let (params, constants) = (self.params.clone().unwrap_or_default(), self.constants.clone());
        Ok(Request { kernel, variant, grid, dims, params, constants, slots })
    }

    fn check_complete(&self) -> Result<()> {
        let signature = self.signature();
        let is_missing = |&slot: &usize| {
            self.bound[slot].shape().is_none()
                && signature.slots()[slot].access() != Access::Scratch
        };
        let missing = (0..self.bound.len()).filter(is_missing);
        let mut names: Vec<String> = missing.map(|slot| self.name_of(slot).into()).collect();
        if signature.params_layout().is_some() && self.params.is_none() {
            names.push(Signature::PARAMS.into());
        }
        if names.is_empty() { Ok(()) } else { Err(self.error(LaunchProblem::Missing { names })) }
    }

    fn signature(&self) -> &'a Signature {
        self.kernel.signature()
    }

    fn error(&self, problem: LaunchProblem) -> Error {
        Error::launch(self.signature(), problem)
    }

    fn find<'n>(
        &self,
        what: &'static str,
        name: &str,
        known: impl Iterator<Item = &'n str> + Clone,
    ) -> Result<usize> {
        known.clone().position(|candidate| candidate == name).ok_or_else(|| {
            let known = known.map(String::from).collect();
            self.error(LaunchProblem::UnknownName { what, name: name.into(), known })
        })
    }
}

impl fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Launch")
            .field("kernel", &self.signature().name())
            .field("open_slots", &self.open_slots())
            .finish_non_exhaustive()
    }
}
