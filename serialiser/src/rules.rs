//! The rule sets that decide where each field lies.
//!
//! A rule set is data for the [solver](crate::layout). The marker types choose one at compile time.

use crate::layout::Alignment;

/// A rule set as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum RuleSet {
    /// See [`Natural`].
    Natural = 0,
    /// See [`Storage`].
    Storage = 1,
    /// See [`Uniform`].
    Uniform = 2,
}

impl RuleSet {
    /// Every rule set, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Natural, Self::Storage, Self::Uniform];

    /// The name of the marker type.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Natural => "Natural",
            Self::Storage => "Storage",
            Self::Uniform => "Uniform",
        }
    }

    /// Whether these are WGSL's own rules, which a plain `struct` declaration can bind.
    #[inline]
    pub const fn is_wgsl(self) -> bool {
        !matches!(self, Self::Natural)
    }

    /// What a stream's offset 0 counts as when values are aligned. WGSL's rules have no base alignment.
    #[inline]
    pub(crate) const fn origin(self, base_alignment: Alignment) -> usize {
        if self.is_wgsl() { 0 } else { base_alignment.get() }
    }
}

/// A rule set as a type: [`Natural`], [`Storage`] or [`Uniform`].
pub trait Rules: Copy + core::fmt::Debug + Send + Sync + 'static {
    /// The same rules as a value.
    const SET: RuleSet;
}

/// C layout with length-prefixed arrays. It holds every type, and shaders use generated accessors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Natural {}

/// WGSL's layout for `var<storage>`, which an existing shader binds as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {}

/// WGSL's layout for `var<uniform>`: [`Storage`] with nested structs and arrays on 16-byte boundaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uniform {}

impl Rules for Natural {
    const SET: RuleSet = RuleSet::Natural;
}

impl Rules for Storage {
    const SET: RuleSet = RuleSet::Storage;
}

impl Rules for Uniform {
    const SET: RuleSet = RuleSet::Uniform;
}
