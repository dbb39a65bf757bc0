//! The text of a module, and what a host needs to know of it.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::{FaultSite, Operation, Words};

/// The WGSL of a [`Module`](super::Module). It displays as text to put before a shader's own.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Generated {
    /// All but the directive, for those who put their own text first.
    pub declarations: String,
    /// Whether the shader must start with `enable f16;`, as only f16 under WGSL's own rules needs.
    pub needs_f16: bool,
    /// For each binding, the function to call once an invocation before any accessor, if it has one.
    pub open_functions: Vec<Option<String>>,
    /// For each binding, the name of its `var`.
    pub variables: Vec<String>,
    /// For each binding, its word type, if it has accessors.
    pub words: Vec<Option<Words>>,
    /// For each binding, the WGSL type of each node of its layout.
    pub type_names: Vec<Vec<String>>,
    /// Every accessor in the text.
    pub accessors: Vec<Accessor>,
    pub(super) faults: Vec<FaultSite>,
}

/// One generated function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Accessor {
    /// What a shader calls it.
    pub name: String,
    /// Its binding's place in the module.
    pub binding: usize,
    /// The place of each member on the way from the root. An array's element is member 0.
    pub path: Vec<usize>,
    /// What it does.
    pub operation: Operation,
}

impl Generated {
    /// What the `site` of a shader's `dunnage_fault` stands for. `None` for 0, which is no fault.
    pub fn fault(&self, site: u32) -> Option<&FaultSite> {
        self.faults.get((site as usize).checked_sub(1)?)
    }

    /// Every site, the first being number 1.
    pub fn faults(&self) -> &[FaultSite] {
        &self.faults
    }
}

impl fmt::Display for Generated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.needs_f16 {
            f.write_str("enable f16;\n\n")?;
        }
        f.write_str(&self.declarations)
    }
}
