use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;
use core::hash::{Hash, Hasher};

use fnv::FnvHasher;

use super::condition::Value;
use super::words::Name;
use super::{Condition, Hardware, Scope, Test, UnknownSize};
use crate::{Kernel, Signature, Variant};

/// A kernel and the sizes of one launch of it: all that a variant is chosen by.
///
/// Two are equal if their sizes are, and their kernels are clones of one another.
#[derive(Clone, Debug)]
pub struct Problem {
    kernel: Kernel,
    /// The signature's symbols, then the length of each slot.
    values: Vec<u32>,
}

impl Problem {
    /// A problem with these sizes, and 0 for the rest. A slot's length is named `NAME.len`.
    ///
    /// # Errors
    /// If the kernel has no size of one of the names.
    pub fn new<'a>(
        kernel: &Kernel,
        sizes: impl IntoIterator<Item = (&'a str, u32)>,
    ) -> Result<Self, UnknownSize> {
        let signature = kernel.signature();
        let mut values = vec![0; signature.symbols().len() + signature.slots().len()];
        for (name, size) in sizes {
            let unknown = || UnknownSize { name: name.into(), known: signature.symbols().into() };
            values[place_of(signature, name).ok_or_else(unknown)?] = size;
        }
        Ok(Self { kernel: kernel.clone(), values })
    }

    /// For back ends: the value of each symbol, then the length of each slot, in the signature's
    /// order. A length counts an array's elements, or any other value's bytes.
    pub fn from_values(kernel: &Kernel, values: Vec<u32>) -> Self {
        Self { kernel: kernel.clone(), values }
    }

    /// The kernel.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The size of this name, if there is one.
    pub fn get(&self, name: &str) -> Option<u32> {
        self.values.get(place_of(self.kernel.signature(), name)?).copied()
    }

    /// Whether it meets all that the variant [`requires`](Variant::requires).
    pub fn admits(&self, variant: &Variant) -> bool {
        self.meets(variant.requirements())
    }

    /// The first of the variant's requirements that it does not meet, in words.
    pub fn objection(&self, variant: &Variant) -> Option<String> {
        self.objection_among(variant.requirements())
    }

    /// What a measurement of this problem on this kind of device is filed under.
    pub fn scope(&self, hardware: &Hardware) -> Scope {
        let signature = self.kernel.signature();
        let is = |name, text: &String| Condition::new(name, Test::Is(text.clone()));
        let switch =
            |name: &String| Condition::new(name, Test::Equals(self.get(name).unwrap_or(0)));
        Scope {
            kernel: signature.name().into(),
            types: Some(self.types()),
            device: vec![is("name", &hardware.name), is("backend", &hardware.backend)],
            problem: signature.tuning.switches.iter().map(switch).collect(),
            axes: signature.tuning_axes(),
        }
    }

    /// Its sizes along these axes, if it has them all.
    pub fn sizes(&self, axes: &[String]) -> Option<Vec<u32>> {
        axes.iter().map(|axis| self.get(axis)).collect()
    }

    /// The hash of the kernel's types. Libraries store it, so it never changes.
    pub(super) fn types(&self) -> u64 {
        let signature = self.kernel.signature();
        let layouts = signature.slots().iter().map(|slot| &**slot.layout());
        let mut hasher = FnvHasher::default();
        for layout in layouts.chain(signature.params_layout()) {
            hasher.write(&layout.fingerprint().0.to_le_bytes());
        }
        hasher.finish()
    }

    pub(super) fn meets(&self, conditions: &[Condition]) -> bool {
        conditions.iter().all(|condition| condition.holds(self.value(condition)))
    }

    pub(super) fn objection_among(&self, conditions: &[Condition]) -> Option<String> {
        conditions.iter().find_map(|condition| condition.objection(self.value(condition)))
    }

    fn value(&self, condition: &Condition) -> Option<Value<'_>> {
        self.get(&condition.name).map(Value::Number)
    }
}

fn place_of(signature: &Signature, name: &str) -> Option<usize> {
    let symbols = signature.symbols();
    let slot = || Some(symbols.len() + signature.slot_index(name.strip_suffix(".len")?)?);
    symbols.iter().position(|symbol| symbol == name).or_else(slot)
}

impl PartialEq for Problem {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.kernel.signature(), other.kernel.signature())
            && self.values == other.values
    }
}

impl Eq for Problem {}

impl Hash for Problem {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        core::ptr::hash(self.kernel.signature(), state);
        u32::hash_slice(&self.values, state);
    }
}

/// The kernel, and the sizes that it is tuned by.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signature = self.kernel.signature();
        let names = signature.tuning_axes().into_iter().chain(signature.tuning.switches.clone());
        let size = |name: String| format!("{} = {}", Name(&name), self.get(&name).unwrap_or(0));
        write!(f, "{}({})", Name(signature.name()), names.map(size).collect::<Vec<_>>().join(", "))
    }
}
