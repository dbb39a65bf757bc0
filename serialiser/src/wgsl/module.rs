//! What a module is asked to hold.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::generator::Generator;
use super::{Binding, Error, Generated};
use crate::layout::Layout;

/// Bindings that one shader uses. They share their types and their fault record.
#[derive(Clone, Debug, Default)]
pub struct Module<'a> {
    bindings: Vec<Binding<'a>>,
    source: Option<&'a str>,
}

impl<'a> Module<'a> {
    /// No bindings yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a binding.
    #[must_use]
    pub fn binding(mut self, mut binding: Binding<'a>) -> Self {
        binding.location.get_or_insert((0, self.bindings.len() as u32));
        self.bindings.push(binding);
        self
    }

    /// Generates only what `source` uses, keeps clear of its names, and gives each binding the widest words
    /// that its stores allow. A line `// dunnage_fault NAME: message` in it declares a constant that it can
    /// raise, as `dunnage_raise(NAME, index, 0u)`.
    #[must_use]
    pub fn used_by(mut self, source: &'a str) -> Self {
        self.source = Some(source);
        self
    }

    /// # Errors
    /// If two bindings share a name or a number, a layout does not suit its address space, or the text
    /// would be too large.
    pub fn generate(&self) -> Result<Generated, Error> {
        let mut generator = Generator::new(&self.bindings, self.source);
        let faults = self
            .source
            .unwrap_or_default()
            .lines()
            .filter_map(|line| line.trim().strip_prefix("// dunnage_fault ")?.split_once(": "));
        for (name, message) in faults {
            generator.fault(name, message);
        }
        for (index, binding) in self.bindings.iter().enumerate() {
            let refusal = |cause| Error::Binding(binding.name.into(), cause);
            binding.check(&self.bindings[..index]).map_err(refusal)?;
            generator.binding(index, binding)?;
        }
        Ok(generator.finish("dunnage_raise"))
    }
}

/// Only the `struct` declarations and enum constants of a layout, with no binding.
pub fn declarations(layout: &Layout) -> String {
    let mut generator = Generator::new(&[], None);
    generator.types(layout, true);
    generator.finish("").to_string()
}
