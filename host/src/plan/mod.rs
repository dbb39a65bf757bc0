//! Turns a launch into dispatches and packed arguments, with no device.

mod arguments;
mod eligibility;
mod grid;
mod log;
mod planner;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use arguments::{ARGUMENT_BYTES, Packing};
use dunnage_kernels::{Dims, Kernel, Variant};
pub(crate) use eligibility::has_form;
pub use grid::Dispatch;
pub use log::{ArgumentLog, LogEntry};
pub use planner::Planner;
pub(crate) use planner::{Extent, Request};
use smallvec::SmallVec;

use crate::shader::Program;

/// A list with an item for each slot or size, which for nearly every kernel takes no allocation.
pub(crate) type Few<T> = SmallVec<[T; 8]>;

/// The bytes of a parameter record.
pub(crate) type Params = SmallVec<[u8; 64]>;

/// A list with an item for each dispatch. Only a very large launch has more than one.
pub(crate) type EachDispatch<T> = SmallVec<[T; 1]>;

/// What a launch will do. [`Launch::plan`](crate::Launch::plan) makes one.
#[derive(Clone, Debug)]
pub struct Plan {
    kernel: Kernel,
    variant: usize,
    /// `None` if the Rust form runs.
    program: Option<Arc<Program>>,
    dims: Few<u32>,
    items: [u32; 3],
    params: Params,
    slots: Few<Extent>,
    dispatches: EachDispatch<Dispatch>,
    packing: Packing,
    /// Whether the runtime makes it for its own ends, so that faults do not count it.
    is_internal: bool,
}

impl Plan {
    /// The variant that runs.
    pub fn variant(&self) -> &Variant {
        &self.kernel.variants()[self.variant]
    }

    /// The sizes, as solved from the shapes.
    pub fn dims(&self) -> Dims<'_> {
        Dims::new(self.kernel.signature().symbols(), &self.dims)
    }

    /// The items along each axis.
    pub fn items(&self) -> [u32; 3] {
        self.items
    }

    /// The dispatches in order. There are none for a Rust form, or if there are no items.
    pub fn dispatches(&self) -> &[Dispatch] {
        &self.dispatches
    }

    /// The whole shader: the kernel's source, then what was generated. `None` for a Rust form.
    pub fn wgsl(&self) -> Option<&str> {
        self.program.as_ref().map(|program| program.shader.text())
    }

    /// The bytes that the pool lends to scratch slots.
    pub fn scratch_bytes(&self) -> u64 {
        self.slots.iter().filter(|slot| slot.scratch_len.is_some()).map(|slot| slot.bytes).sum()
    }

    pub(crate) fn internal(self) -> Self {
        Self { is_internal: true, ..self }
    }

    pub(crate) fn is_internal(&self) -> bool {
        self.is_internal
    }

    pub(crate) fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    pub(crate) fn program(&self) -> Option<&Arc<Program>> {
        self.program.as_ref()
    }

    pub(crate) fn dim_values(&self) -> &[u32] {
        &self.dims
    }

    pub(crate) fn params(&self) -> &[u8] {
        &self.params
    }

    /// The number of elements of a slot that the pool is to fill.
    pub(crate) fn scratch_len(&self, slot: usize) -> Option<u32> {
        self.slots[slot].scratch_len
    }

    /// The bytes of a slot's buffer that one dispatch sees.
    pub(crate) fn bound_range(&self, dispatch: usize, slot: usize) -> Range<u64> {
        let extent = &self.slots[slot];
        let (Some(window), Some(rows)) = (&self.dispatches[dispatch].window, extent.rows) else {
            return extent.start..extent.start + extent.bytes;
        };
        // The window starts where its first element would be element 0.
        let end = rows.first + u64::from(window.end) * rows.stride;
        let start = u64::from(window.start) * rows.stride;
        start..(start + (end - start).next_multiple_of(16)).min(extent.bytes)
    }
}
