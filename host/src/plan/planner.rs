//! Checks a launch against a device's limits, and works out its plan.

use std::sync::{Arc, Mutex};

use dunnage::layout::{Kind, Layout};
use dunnage::outline::Outline;
use dunnage::rules::RuleSet;
use dunnage::wgsl::Space;
use dunnage_kernels::{Access, Dims, Grid, Kernel, KernelId, Variant};

use super::{EachDispatch, Few, Packing, Params, Plan, grid};
use crate::backend::lock;
use crate::cache::Cache;
use crate::shader::{Constants, Program, Resource, Special};
use crate::{DeviceInfo, Error, Launch, LaunchProblem, Limits, Result};

/// The kernel, the variant, and what the launch changes about it.
type ProgramKey = (KernelId, usize, Vec<Special>);

/// Plans launches for a device that need not be there. Each client has one of its own.
///
/// ```
/// use dunnage_host::{Kernel, Limits, Planner, Signature};
///
/// let clear = Kernel::new(Signature::new("clear").output::<[u32]>("data"))
///     .wgsl("fn main(i: u32) { data_set(i, 0u); }");
/// let planner = Planner::new(Limits::default());
/// let plan = planner.launch(&clear).assume("data", [5_000_000])?.plan()?;
/// assert_eq!(plan.dispatches().len(), 2);
/// # Ok::<(), dunnage_host::Error>(())
/// ```
pub struct Planner {
    limits: Limits,
    pub(super) runs_shaders: bool,
    u64_words: bool,
    programs: Mutex<Cache<ProgramKey, Arc<Program>>>,
}

/// What a plan needs to know of the buffer in one slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// Where its binding starts.
    pub start: u64,
    /// The length of its binding.
    pub bytes: u64,
    /// Its elements, if it is an array.
    pub elements: Option<u32>,
    /// The elements to reserve, if the pool is to fill the slot.
    pub scratch_len: Option<u32>,
    /// Whether its counts are known to describe its bytes.
    pub is_consistent: bool,
    /// Set by the planner if it is bound in windows.
    pub rows: Option<Rows>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rows {
    /// Where element 0 is in the buffer.
    pub first: u64,
    pub stride: u64,
}

/// A launch whose slots, sizes and parameters are all known.
pub(crate) struct Request<'a> {
    pub kernel: &'a Kernel,
    pub variant: Option<usize>,
    pub grid: Option<Grid>,
    pub dims: Few<u32>,
    pub params: Params,
    pub constants: Constants,
    pub slots: Few<Extent>,
}

impl Planner {
    /// A planner for a device with these limits.
    pub fn new(limits: Limits) -> Self {
        Self { limits, runs_shaders: true, u64_words: false, programs: Mutex::new(Cache::new(256)) }
    }

    pub(crate) fn for_device(info: &DeviceInfo) -> Self {
        Self { runs_shaders: info.is_gpu, u64_words: info.u64_words, ..Self::new(info.limits) }
    }

    /// Starts a launch that can be planned but not run. Give it shapes with [`Launch::assume`].
    pub fn launch<'a>(&'a self, kernel: &'a Kernel) -> Launch<'a> {
        Launch::new(self, None, kernel)
    }

    pub(crate) fn plan(&self, mut request: Request<'_>) -> Result<Plan> {
        let kernel = request.kernel;
        let signature = kernel.signature();
        let variant = self.choose_variant(&request)?;
        let grid = request.grid(&kernel.variants()[variant])?;
        for (slot, extent) in signature.slots().iter().zip(&request.slots) {
            let what = || format!("bytes in {:?} of kernel {:?}", slot.name(), signature.name());
            Error::check_limit(extent.bytes, self.limits.buffer_bytes, what, "split the work")?;
        }
        let (mut program, mut dispatches) = (None, EachDispatch::new());
        let items;
        if self.runs_shaders && kernel.variants()[variant].wgsl_source().is_some() {
            let grid = grid.ok_or_else(|| request.error(LaunchProblem::NoGrid))?;
            self.mark_windows(&mut request, grid);
            let shader = self.program(&request, variant)?;
            self.check_bindings(&request, &shader)?;
            let size = shader.group_size;
            items = grid::items(grid, size, shader.item_axes.unwrap_or(3))?;
            let window = self.window_len(&request, size[0])?;
            dispatches = grid::dispatches(items, size, self.limits.groups_per_axis, window)?;
            program = Some(shader);
        } else {
            if let Some(problem) = signature.problem() {
                return Err(request.error(LaunchProblem::Signature(problem)));
            }
            items = if let Some(Grid::Items(items)) = grid { items } else { [1; 3] };
        }
        let packing = Packing::new(signature, request.params.len(), &self.limits)?;
        let Request { dims, params, slots, .. } = request;
        let kernel = kernel.clone();
        Ok(Plan {
            kernel,
            variant,
            program,
            dims,
            items,
            params,
            slots,
            dispatches,
            packing,
            is_internal: false,
        })
    }

    fn program(&self, request: &Request<'_>, variant: usize) -> Result<Arc<Program>> {
        let special = request.slots.iter().enumerate().filter_map(|(slot, extent)| match extent {
            Extent { rows: Some(_), .. } => Some(Special::Windowed(slot)),
            Extent { is_consistent: false, .. } => Some(Special::Unverified(slot)),
            _ => None,
        });
        let constants = request.constants.iter();
        let constants = constants.map(|(name, &bits)| Special::Constant(name.clone(), bits));
        let kernel = request.kernel;
        let key = (kernel.id(), variant, special.chain(constants).collect());
        if let Some(program) = lock(&self.programs).get(&key) {
            return Ok(program);
        }
        let program =
            Program::new(kernel.signature(), &kernel.variants()[variant], &key.2, self.u64_words)?;
        program.check_limits(&self.limits)?;
        let program = Arc::new(program);
        lock(&self.programs).insert(key, program.clone());
        Ok(program)
    }

    /// Finds the slots that are too large for a binding and can be cut into windows.
    fn mark_windows(&self, request: &mut Request<'_>, grid: Grid) {
        let signature = request.kernel.signature();
        for (index, extent) in request.slots.iter_mut().enumerate() {
            if extent.bytes > self.limits.storage_binding_bytes
                && signature.is_elementwise()
                && extent.elements.is_some_and(|elements| grid == Grid::Items([elements, 1, 1]))
            {
                extent.rows = Rows::of(signature.slots()[index].layout());
            }
        }
    }

    fn check_bindings(&self, request: &Request<'_>, program: &Program) -> Result<()> {
        let signature = request.kernel.signature();
        for binding in program.shader.bindings() {
            let Resource::Slot(slot) = binding.resource else { continue };
            let (limit, remedy) = match binding.space {
                _ if request.slots[slot].rows.is_some() => continue,
                Space::Uniform => (self.limits.uniform_binding_bytes, "use a storage binding"),
                _ => (
                    self.limits.storage_binding_bytes,
                    "only a `Natural` array of records, with an element for each item of an \
                     `elementwise` kernel, can be larger",
                ),
            };
            let name = signature.slots()[slot].name();
            let what = || format!("bytes bound to {name:?} of kernel {:?}", signature.name());
            let (given, needed) = (request.slots[slot].bytes, binding.least_bytes.into());
            Error::check_limit(given, limit, what, remedy)?;
            // wgpu would find this only at submission, and refuse the whole batch.
            if given < needed {
                let name = name.into();
                return Err(request.error(LaunchProblem::TooSmall { name, needed, given }));
            }
        }
        Ok(())
    }

    /// The most elements in a window, if any slot has windows. Each window must start at an offset
    /// that can be bound, and with a whole workgroup.
    fn window_len(&self, request: &Request<'_>, group_size: u32) -> Result<Option<u32>> {
        let Limits { storage_binding_bytes: limit, storage_offset_alignment, .. } = self.limits;
        let mut windowed = request.slots.iter().filter_map(|extent| extent.rows).peekable();
        if windowed.peek().is_none() {
            return Ok(None);
        }
        let align = u64::from(storage_offset_alignment);
        let shared_twos = group_size.trailing_zeros().min(align.trailing_zeros());
        let unit = u64::from(group_size) * (align >> shared_twos);
        let mut len = u64::from(self.limits.groups_per_axis) * u64::from(group_size);
        for Rows { first, stride } in windowed {
            let what = || format!("bytes in the smallest window, of {unit} elements");
            let overhead = first + 16;
            Error::check_limit(overhead + unit * stride, limit, what, "use smaller elements")?;
            len = len.min((limit - overhead) / stride);
        }
        Ok(Some((len.min(u32::MAX.into()) / unit * unit) as u32))
    }
}

impl Extent {
    pub fn whole(bytes: u64, elements: Option<u32>) -> Self {
        Self { start: 0, bytes, elements, scratch_len: None, is_consistent: true, rows: None }
    }
}

impl Rows {
    fn of(layout: &Layout) -> Option<Self> {
        if layout.rules() != RuleSet::Natural || layout.root().kind != Kind::Array {
            return None;
        }
        let map = Outline::of_zeros(layout, 0)?.map(layout)?;
        let lane = *map.elements(layout, "").ok()?.lanes.first()?;
        Some(Self { first: (layout.lead_in() + lane.start) as u64, stride: lane.stride as u64 })
    }
}

impl Request<'_> {
    pub(super) fn error(&self, problem: LaunchProblem) -> Error {
        Error::launch(self.kernel.signature(), problem)
    }

    /// The launch's own grid, or the variant's, or the signature's, or that of the first output.
    fn grid(&self, variant: &Variant) -> Result<Option<Grid>> {
        let signature = self.kernel.signature();
        let dims = Dims::new(signature.symbols(), &self.dims);
        if self.grid.is_some() {
            Ok(self.grid)
        } else if let Some(rule) = variant.grid_rule() {
            let problem = "its grid rule needs a size that the signature does not declare";
            rule(dims).map(Some).ok_or_else(|| self.error(LaunchProblem::Signature(problem.into())))
        } else if let Some(axes) = signature.item_axes() {
            let size = |axis| axes.get(axis).and_then(|dim| dims.size(dim)).unwrap_or(1);
            Ok(Some(Grid::Items(std::array::from_fn(size))))
        } else {
            let mut slots = signature.slots().iter().zip(&self.slots);
            let elements = slots.find_map(|(slot, extent)| {
                let is_result = slot.access().writes() && slot.access() != Access::Scratch;
                extent.elements.filter(|_| is_result && slot.layout().root().kind != Kind::Append)
            });
            Ok(elements.map(|elements| Grid::Items([elements, 1, 1])))
        }
    }
}
