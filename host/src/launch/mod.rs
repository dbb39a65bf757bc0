//! The launch context: arguments bound by name, and checked as they are bound.

mod execute;
mod select;
mod shapes;

use std::fmt;

use dunnage::layout::Layout;
use dunnage::rules::{Natural, Rules};
use dunnage::{Base, DeviceData, sink};
use dunnage_kernels::{Access, Grid, Kernel, Signature};
pub use execute::{Clock, Timing};

use crate::buffer::Footprint;
use crate::plan::Request;
use crate::{Buffer, Client, Error, LaunchProblem, Plan, Planner, RawBuffer, Result};

/// A buffer for a slot: `&buffer` if the kernel only reads it, and `&mut buffer` if it may write.
///
/// So the compiler rules out a buffer that is written through one slot and used through another:
///
/// ```compile_fail,E0502
/// # fn launch(gpu: &dunnage_host::Client, copy: &dunnage_host::Kernel) -> dunnage_host::Result<()> {
/// let mut data = gpu.upload(&[1u32, 2][..])?;
/// gpu.launch(copy).bind("from", &data)?.bind("to", &mut data)?.run()
/// # }
/// ```
#[derive(Debug)]
pub struct Argument<'a> {
    buffer: &'a RawBuffer,
    is_exclusive: bool,
}

impl<'a> From<&'a RawBuffer> for Argument<'a> {
    fn from(buffer: &'a RawBuffer) -> Self {
        Self { buffer, is_exclusive: false }
    }
}

impl<'a> From<&'a mut RawBuffer> for Argument<'a> {
    fn from(buffer: &'a mut RawBuffer) -> Self {
        Self { buffer, is_exclusive: true }
    }
}

impl<'a, S, R> From<&'a Buffer<S, R>> for Argument<'a> {
    fn from(buffer: &'a Buffer<S, R>) -> Self {
        (&**buffer).into()
    }
}

impl<'a, S, R> From<&'a mut Buffer<S, R>> for Argument<'a> {
    fn from(buffer: &'a mut Buffer<S, R>) -> Self {
        (&mut **buffer).into()
    }
}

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
    bound: Vec<Bound<'a>>,
    /// Symbols, by index, that the caller has set.
    set_dims: Vec<(usize, u32)>,
    params: Option<Vec<u8>>,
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
            set_dims: Vec::new(),
            params: None,
            variant: None,
            grid: None,
        }
    }

    /// Maps the caller's own names onto the kernel's, as `(yours, the kernel's)`. A name that is
    /// mapped to one that the kernel lacks is known, but not [used](Self::uses).
    pub fn map_names(&mut self, names: impl IntoIterator<Item = (&'a str, &'a str)>) -> &mut Self {
        self.names.extend(names);
        self
    }

    /// Whether the kernel has a slot for this name.
    pub fn uses(&self, name: &str) -> bool {
        self.slot_named(name).is_ok()
    }

    /// The slots with nothing bound, by the caller's names. Scratch slots are among them, though
    /// they may stay open.
    pub fn open_slots(&self) -> Vec<&'a str> {
        let open = (0..self.bound.len()).filter(|&slot| self.bound[slot].shape().is_none());
        open.map(|slot| self.name_of(slot)).collect()
    }

    /// Binds a buffer, in place of any bound before. It is used where it is, never copied.
    ///
    /// # Errors
    /// If the name is unknown or unused; if the buffer's type or shape is not the slot's; if the
    /// kernel writes the slot and the borrow is shared; or if the buffer is another client's.
    pub fn bind(&mut self, name: &str, buffer: impl Into<Argument<'a>>) -> Result<&mut Self> {
        self.bind_argument(name, buffer.into())
    }

    fn bind_argument(&mut self, name: &str, argument: Argument<'a>) -> Result<&mut Self> {
        let index = self.slot_named(name).map_err(|problem| self.error(problem))?;
        let (slot, buffer) = (&self.signature().slots()[index], argument.buffer);
        let owned = || name.to_owned();
        if self.client.is_some_and(|client| !client.owns(buffer)) {
            return Err(self.error(LaunchProblem::ForeignBuffer { name: owned() }));
        }
        let (wanted, given) = (slot.layout(), buffer.layout());
        if wanted.fingerprint() != given.fingerprint() || wanted.lead_in() != given.lead_in() {
            let difference = given.difference(wanted).map(|difference| format!(": {difference}"));
            let (expected, given) =
                (describe(wanted), describe(given) + &difference.unwrap_or_default());
            return Err(self.error(LaunchProblem::Type { name: owned(), expected, given }));
        }
        if slot.access().writes() && !argument.is_exclusive {
            let is_same =
                |bound: &Bound<'_>| matches!(bound, Bound::Buffer(b) if std::ptr::eq(*b, buffer));
            return Err(self.error(match self.bound.iter().position(is_same) {
                Some(other) => {
                    LaunchProblem::Aliased { name: owned(), other: self.name_of(other).into() }
                }
                None => LaunchProblem::Access { name: owned() },
            }));
        }
        self.put(index, Bound::Buffer(buffer))
    }

    /// Stands in for a buffer of this shape, in a launch that is only [planned](Self::plan).
    ///
    /// # Errors
    /// If the name is unknown or unused, or the shape is not the slot's.
    pub fn assume(&mut self, name: &str, shape: impl Into<Vec<u32>>) -> Result<&mut Self> {
        let index = self.slot_named(name).map_err(|problem| self.error(problem))?;
        self.put(index, Bound::Assumed(shape.into()))
    }

    fn put(&mut self, slot: usize, bound: Bound<'a>) -> Result<&mut Self> {
        if self.signature().slots()[slot].shape().is_some() {
            let mut solution = self.solve(Some(slot))?;
            let fits = solution.fit(slot, self.name_of(slot), bound.shape().unwrap_or_default());
            fits.map_err(|problem| self.error(problem))?;
        }
        self.bound[slot] = bound;
        Ok(self)
    }

    /// Sets a size that no bound buffer gives.
    ///
    /// # Errors
    /// If the signature has no such symbol, or the buffers bound give it another value.
    pub fn dim(&mut self, symbol: &str, size: u32) -> Result<&mut Self> {
        let symbols = self.signature().symbols();
        let index = self.find("size", symbol, symbols.iter().map(String::as_str))?;
        let earlier = self.set_dims.clone();
        self.set_dims.retain(|&(set, _)| set != index);
        if let Some(solved) = self.solve(None)?.get(index).filter(|&solved| solved != size) {
            self.set_dims = earlier;
            let symbol = symbol.into();
            return Err(self.error(LaunchProblem::DimConflict { symbol, set: size, solved }));
        }
        self.set_dims.push((index, size));
        Ok(self)
    }

    /// As [`dim`](Self::dim), for several sizes.
    ///
    /// # Errors
    /// As that. The sizes before the one that failed stay set.
    pub fn dims<'n>(
        &mut self,
        sizes: impl IntoIterator<Item = (&'n str, u32)>,
    ) -> Result<&mut Self> {
        sizes.into_iter().try_fold(self, |launch, (symbol, size)| launch.dim(symbol, size))
    }

    /// Sets the parameter record.
    ///
    /// # Errors
    /// If the signature declares another type, or none.
    pub fn params(&mut self, params: &impl DeviceData) -> Result<&mut Self> {
        self.params_as::<Natural, _>(params)
    }

    /// As [`params`](Self::params), for a signature that declares other rules.
    ///
    /// # Errors
    /// If the signature declares another type or other rules, or no record.
    pub fn params_as<R: Rules, P: DeviceData>(&mut self, params: &P) -> Result<&mut Self> {
        let fingerprint = const { P::TYPE.fingerprint(R::SET) };
        let layout = self.signature().params_layout();
        let Some(layout) = layout.filter(|layout| layout.fingerprint() == fingerprint) else {
            return Err(self.wrong_params(describe(&Layout::of::<P, R>())));
        };
        let base = Base(layout.base_alignment());
        let mut bytes = vec![0; base.encoded_len::<R>(params)?];
        base.encode::<R>(params, &mut sink::Slice::new(&mut bytes))?;
        self.params = Some(bytes);
        Ok(self)
    }

    /// Sets the parameter record from its encoded bytes.
    ///
    /// # Errors
    /// If the signature declares no record, or one of another size.
    pub fn params_bytes(&mut self, bytes: &[u8]) -> Result<&mut Self> {
        let footprint =
            self.signature().params_layout().and_then(|l| Footprint::of_zeros(l, 0).ok());
        if footprint.is_none_or(|footprint| footprint.stream_len != bytes.len()) {
            return Err(self.wrong_params(format!("{} bytes", bytes.len())));
        }
        self.params = Some(bytes.into());
        Ok(self)
    }

    fn wrong_params(&self, given: String) -> Error {
        let expected = self.signature().params_layout().map_or("nothing".into(), describe);
        self.error(LaunchProblem::Type { name: Signature::PARAMS.into(), expected, given })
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

    /// The buffer bound to a name, if any.
    pub fn buffer(&self, name: &str) -> Option<&RawBuffer> {
        match self.bound[self.slot_named(name).ok()?] {
            Bound::Buffer(buffer) => Some(buffer),
            _ => None,
        }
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
        Launch { names: Vec::new(), bound: slots.map(keep).collect(), set_dims, params, ..*self }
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
        let dims = self.sizes()?;
        let extent = |slot| self.extent(slot, &dims);
        let slots = (0..self.bound.len()).map(extent).collect::<Result<_>>()?;
        let (kernel, variant, grid) = (self.kernel, self.variant, self.grid);
        let params = self.params.clone().unwrap_or_default();
        Ok(Request { kernel, variant, grid, dims, params, slots })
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

    fn slot_named(&self, name: &str) -> Result<usize, LaunchProblem> {
        let mapped =
            self.names.iter().rfind(|(yours, _)| *yours == name).map(|&(_, theirs)| theirs);
        self.signature().slot_index(mapped.unwrap_or(name)).ok_or_else(|| {
            let known = (0..self.bound.len()).map(|slot| self.name_of(slot).into()).collect();
            match mapped {
                Some(_) => LaunchProblem::UnusedName { name: name.into(), known },
                None => LaunchProblem::UnknownName { what: "slot", name: name.into(), known },
            }
        })
    }

    /// The caller's name for a slot.
    fn name_of(&self, slot: usize) -> &'a str {
        let name = self.signature().slots()[slot].name();
        self.names.iter().rfind(|(_, theirs)| *theirs == name).map_or(name, |&(yours, _)| yours)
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

fn describe(layout: &Layout) -> String {
    let (name, rules) = (layout.root().name.escape_debug(), layout.rules().name());
    let base = match layout.base_alignment().get() {
        16 => String::new(),
        base => format!(", base alignment {base}"),
    };
    format!("{name} ({rules} rules{base}, fingerprint {})", layout.fingerprint())
}
