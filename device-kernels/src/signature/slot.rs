use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use dunnage::DeviceData;
use dunnage::layout::{Kind, Layout};
use dunnage::rules::{RuleSet, Rules};

use super::Dim;

/// What a kernel does with a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Reads it.
    Input,
    /// Writes it, and does not need its earlier elements.
    Output,
    /// Reads and writes it.
    InOut,
    /// Uses it as working memory. Left unbound, it is zeroed memory from the pool.
    Scratch,
}

impl Access {
    /// Whether the kernel may change the slot.
    pub fn writes(self) -> bool {
        self != Self::Input
    }
}

/// A named place for one buffer.
#[derive(Clone, Debug)]
pub struct Slot {
    name: String,
    access: Access,
    layout: Arc<Layout>,
    pub(super) shape: Option<Vec<Dim>>,
}

impl Slot {
    /// A slot for a `T` under rules `R`.
    pub fn new<T: DeviceData + ?Sized, R: Rules>(name: &str, access: Access) -> Self {
        Self::of_layout(name, access, Layout::of::<T, R>())
    }

    /// A slot for bytes of this layout, which need have no Rust type.
    pub fn of_layout(name: &str, access: Access, layout: impl Into<Arc<Layout>>) -> Self {
        Self { name: name.into(), access, layout: layout.into(), shape: None }
    }

    /// The name that launches bind and shaders use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the kernel does with it.
    pub fn access(&self) -> Access {
        self.access
    }

    /// The layout that a buffer must have.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// The shape that a buffer must have, if any.
    pub fn shape(&self) -> Option<&[Dim]> {
        self.shape.as_deref()
    }

    pub(super) fn problem(&self) -> Option<&'static str> {
        let root = self.layout.root();
        if self.access.writes() && self.layout.rules() == RuleSet::Uniform {
            Some("is written, which a uniform cannot be; use `Storage` rules")
        } else if !root.kind.is_counted() && self.shape().is_some_and(|shape| !shape.is_empty()) {
            Some("has a shape, but its type is not an array")
        } else if self.access != Access::Scratch || root.extent.is_fixed {
            None
        } else if root.kind != Kind::Array || !self.layout.element(root).extent.is_fixed {
            Some("is scratch, so it must hold a fixed-size type or an array of one")
        } else if self.shape.is_none() {
            Some("is a scratch array, so it needs a shape")
        } else {
            None
        }
    }
}
