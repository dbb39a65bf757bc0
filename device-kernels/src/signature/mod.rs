//! What a kernel takes, and the forms it runs in.
//!
//! A [`Signature`] is the one description that binding declarations, argument checks and scratch
//! buffers come from. A [`Kernel`] adds the code: WGSL for a device, Rust for the host, or both.
//!
//! ```
//! use dunnage_kernels::{Kernel, Signature};
//!
//! let signature = Signature::new("double").in_out::<[f32]>("data");
//! let double = Kernel::new(signature)
//!     .wgsl("fn main(i: u32) { data_set(i, 2.0 * data(i)); }")
//!     .rust(|arguments| {
//!         let data: Vec<f32> = arguments.read("data")?;
//!         arguments.write("data", &data.iter().map(|x| 2.0 * x).collect::<Vec<_>>())
//!     });
//! assert_eq!(double.signature().slots()[0].name(), "data");
//! ```

mod arguments;
mod kernel;
mod shape;
mod slot;
mod tuning;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub use arguments::{Arguments, Failure, SlotBytes};
use dunnage::DeviceData;
use dunnage::layout::Layout;
use dunnage::rules::{Natural, Rules};
pub use kernel::{Grid, Kernel, KernelId, RustForm, Variant};
pub use shape::{Dim, Dims};
pub use slot::{Access, Slot};

/// A kernel's name, its slots, its parameter record and the sizes that they share.
#[derive(Clone, Debug)]
pub struct Signature {
    name: String,
    slots: Vec<Slot>,
    params: Option<Layout>,
    symbols: Vec<String>,
    items: Option<Vec<Dim>>,
    is_elementwise: bool,
    has_stray_shape: bool,
    pub(crate) tuning: tuning::TuningHints,
}

impl Signature {
    /// The name under which a shader finds the parameter record.
    pub const PARAMS: &'static str = "params";

    /// A signature with no slots. Errors and logs use `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            slots: Vec::new(),
            params: None,
            symbols: Vec::new(),
            items: None,
            is_elementwise: false,
            has_stray_shape: false,
            tuning: tuning::TuningHints::default(),
        }
    }

    /// Adds a slot that the kernel only reads.
    #[must_use]
    pub fn input<T: DeviceData + ?Sized>(self, name: &str) -> Self {
        self.slot(Slot::new::<T, Natural>(name, Access::Input))
    }

    /// Adds a slot that the kernel writes, and whose earlier elements it does not need.
    #[must_use]
    pub fn output<T: DeviceData + ?Sized>(self, name: &str) -> Self {
        self.slot(Slot::new::<T, Natural>(name, Access::Output))
    }

    /// Adds a slot that the kernel reads and writes.
    #[must_use]
    pub fn in_out<T: DeviceData + ?Sized>(self, name: &str) -> Self {
        self.slot(Slot::new::<T, Natural>(name, Access::InOut))
    }

    /// Adds working memory, which each launch gets zeroed. An array needs a [`shape`](Self::shape).
    #[must_use]
    pub fn scratch<T: DeviceData + ?Sized>(self, name: &str) -> Self {
        self.slot(Slot::new::<T, Natural>(name, Access::Scratch))
    }

    /// Adds any slot, such as one under `Storage` rules or with a layout made at run time.
    #[must_use]
    pub fn slot(mut self, slot: Slot) -> Self {
        self.slots.push(slot);
        self
    }

    /// Gives the last slot a shape, such as `[3, 4]`, `["rows", "columns"]` or `["n", "4"]`. A slot
    /// with none takes a buffer of any shape.
    #[must_use]
    pub fn shape(mut self, shape: impl IntoIterator<Item = impl Into<Dim>>) -> Self {
        let shape = self.learn(shape);
        match self.slots.last_mut() {
            Some(slot) => slot.shape = Some(shape),
            None => self.has_stray_shape = true,
        }
        self
    }

    /// Declares sizes that appear in no shape. Each launch sets them.
    #[must_use]
    pub fn dims<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.learn(names);
        self
    }

    /// Declares the parameter record: a fixed-size value that each launch passes.
    #[must_use]
    pub fn params<P: DeviceData>(self) -> Self {
        self.params_as::<Natural, P>()
    }

    /// As [`params`](Self::params) under other rules, for a shader that has `var<uniform> params`.
    #[must_use]
    pub fn params_as<R: Rules, P: DeviceData>(self) -> Self {
        self.params_of_layout(Layout::of::<P, R>())
    }

    /// As [`params`](Self::params), for a layout made at run time.
    #[must_use]
    pub fn params_of_layout(mut self, layout: Layout) -> Self {
        self.params = Some(layout);
        self
    }

    /// Sets how many items a launch has, along one to three axes. The default is one for each
    /// element of the first array that the kernel writes.
    #[must_use]
    pub fn items(mut self, axes: impl IntoIterator<Item = impl Into<Dim>>) -> Self {
        self.items = Some(self.learn(axes));
        self
    }

    /// Promises that item `i` touches only element `i` of any array that has an element for each
    /// item. Such an array may then be larger than one binding: it is processed in windows.
    #[must_use]
    pub fn elementwise(mut self) -> Self {
        self.is_elementwise = true;
        self
    }

    fn learn(&mut self, dims: impl IntoIterator<Item = impl Into<Dim>>) -> Vec<Dim> {
        let dims: Vec<Dim> = dims.into_iter().map(Into::into).collect();
        for dim in &dims {
            if let Dim::Symbol(symbol) = dim
                && !self.symbols.contains(symbol)
            {
                self.symbols.push(symbol.clone());
            }
        }
        dims
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The slots, in the order they were added.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// Where the slot of this name is in [`slots`](Self::slots).
    pub fn slot_index(&self, name: &str) -> Option<usize> {
        self.slots.iter().position(|slot| slot.name() == name)
    }

    /// The layout of the parameter record.
    pub fn params_layout(&self) -> Option<&Layout> {
        self.params.as_ref()
    }

    /// The names of the sizes, in the order they first appeared.
    pub fn symbols(&self) -> &[String] {
        &self.symbols
    }

    /// What [`items`](Self::items) was given.
    pub fn item_axes(&self) -> Option<&[Dim]> {
        self.items.as_deref()
    }

    /// Whether [`elementwise`](Self::elementwise) was called.
    pub fn is_elementwise(&self) -> bool {
        self.is_elementwise
    }

    /// What is wrong with the signature, if anything. A launch reports it as an error.
    pub fn problem(&self) -> Option<String> {
        let mut names = self.slots.iter().map(Slot::name).chain(self.symbols.iter().map(|s| &**s));
        if let Some(name) = names.find(|name| !is_identifier(name)) {
            return Some(format!(
                "{name:?} is not a name: use ASCII letters, digits and `_`, with a letter first"
            ));
        }
        for (index, slot) in self.slots.iter().enumerate() {
            let name = slot.name();
            if self.slot_index(name) != Some(index)
                || (name == Self::PARAMS && self.params.is_some())
            {
                return Some(format!("the name `{name}` is declared twice"));
            }
            if let Some(problem) = slot.problem() {
                return Some(format!("slot `{name}` {problem}"));
            }
        }
        let problem = if self.has_stray_shape {
            "`shape` was called before any slot was added"
        } else if self.params.as_ref().is_some_and(|layout| !layout.root().extent.is_fixed) {
            "its parameter record holds an array of variable length; put that in a slot"
        } else if self.items.as_ref().is_some_and(|axes| !(1..=3).contains(&axes.len())) {
            "`items` takes one to three axes"
        } else {
            return None;
        };
        Some(problem.into())
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
