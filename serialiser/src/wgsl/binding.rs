//! One buffer of a module, and how it is declared.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Words;
use crate::layout::{Alignment, Kind, Layout};
use crate::rules::RuleSet;

/// Where a binding lives, and whether shaders may write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// `var<storage, read>`
    Read,
    /// `var<storage, read_write>`
    ReadWrite,
    /// `var<uniform>`, for `Uniform` rules or a fixed-size `Natural` value.
    Uniform,
    /// `var<immediate>`, for a fixed-size value under `Storage` rules.
    Immediate,
}

/// One buffer that a [`Module`](super::Module) declares.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    pub(super) name: &'a str,
    pub(super) layout: &'a Layout,
    pub(super) location: Option<(u32, u32)>,
    pub(super) space: Space,
    pub(super) words: Option<Words>,
    pub(super) may_use_u64: bool,
    pub(super) checks_size: bool,
    pub(super) window: Option<Window<'a>>,
}

/// The part of an array that is bound, as WGSL expressions of type `u32`.
#[derive(Clone, Copy, Debug)]
pub struct Window<'a> {
    /// The first element in the window. It must lie where element 0 would.
    pub start: &'a str,
    /// The element after its last.
    pub end: &'a str,
    /// The length of the whole array.
    pub len: &'a str,
}

impl<'a> Binding<'a> {
    /// A read-only binding, or a uniform one for `Uniform` rules. Its accessors' names start with `name`.
    pub fn new(name: &'a str, layout: &'a Layout) -> Self {
        let is_uniform = layout.rules() == RuleSet::Uniform;
        let space = if is_uniform { Space::Uniform } else { Space::Read };
        Self {
            name,
            layout,
            location: None,
            space,
            words: None,
            may_use_u64: false,
            checks_size: true,
            window: None,
        }
    }

    /// Sets `@group` and `@binding`. Without this, the module's nth binding is binding n of group 0.
    #[must_use]
    pub fn at(self, group: u32, binding: u32) -> Self {
        Self { location: Some((group, binding)), ..self }
    }

    /// Lets shaders write it.
    #[must_use]
    pub fn writable(self) -> Self {
        self.space(Space::ReadWrite)
    }

    /// Sets the address space.
    #[must_use]
    pub fn space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// Fixes the word type, and leaves out the stores that it cannot make safely. Without this it is the
    /// widest that serves every accessor generated.
    #[must_use]
    pub fn words(self, words: Words) -> Self {
        Self { words: Some(words), ..self }
    }

    /// Lets storage words of 8 and 16 bytes be declared as `u64` and `vec2<u64>`, which needs wgpu's
    /// `SHADER_INT64`. A software driver moves one component at a time, and so has half as many to move.
    #[must_use]
    pub fn u64_words(self, may_use_u64: bool) -> Self {
        Self { may_use_u64, ..self }
    }

    /// Leaves out `open`'s check that the buffer holds the whole stream, for a host that makes sure of it.
    #[must_use]
    pub fn size_checked_by_host(self) -> Self {
        Self { checks_size: false, ..self }
    }

    /// Binds only a window of a `Natural` array of records, which may then be larger than a binding.
    /// Accessors still take indices into the whole array, and fault outside the window.
    #[must_use]
    pub fn window(self, window: Window<'a>) -> Self {
        Self { window: Some(window), ..self.size_checked_by_host() }
    }

    /// Why it cannot be declared after `earlier`, if it cannot.
    pub(super) fn check(&self, earlier: &[Binding<'_>]) -> Result<(), &'static str> {
        let (rules, root) = (self.layout.rules(), self.layout.root().extent);
        let is_bound = |it: &Binding<'_>| it.space != Space::Immediate;
        let shares_number = |other: &Binding<'_>| {
            is_bound(other) && is_bound(self) && other.location == self.location
        };
        match self.space {
            _ if earlier.iter().any(|other| other.name == self.name) => {
                Err("another binding has its name")
            }
            _ if earlier.iter().any(shares_number) => {
                Err("another binding has its group and number")
            }
            _ if rules.is_wgsl() && root.is_void() => Err("WGSL has no type that holds nothing"),
            _ if self.window.is_some() && !is_natural_records(self.layout) => {
                Err("only a Natural array of fixed-size elements has windows")
            }
            Space::Uniform if rules == RuleSet::Storage => {
                Err("a uniform needs Uniform or Natural rules")
            }
            Space::Immediate if !rules.is_wgsl() => Err("an immediate needs Storage rules"),
            Space::Uniform | Space::Immediate if !root.is_fixed => {
                Err("only storage holds an array of variable length")
            }
            _ => Ok(()),
        }
    }

    /// The start of its `var` declaration.
    pub(super) fn declaration(&self) -> String {
        let (group, binding) = self.location.unwrap_or_default();
        let space = match self.space {
            Space::Read => "storage",
            Space::ReadWrite => "storage, read_write",
            Space::Uniform => "uniform",
            Space::Immediate => return "var<immediate>".into(),
        };
        format!("@group({group}) @binding({binding}) var<{space}>")
    }
}

fn is_natural_records(layout: &Layout) -> bool {
    let root = layout.root();
    !layout.rules().is_wgsl() && root.kind == Kind::Array && layout.element(root).extent.is_fixed
}

/// What to put in a buffer for generated accessors: the lead-in, a `Natural` stream, and zeros up to a whole
/// number of the widest words. The runtime's uploads do this without the copy.
pub fn device_bytes(layout: &Layout, stream: &[u8]) -> Vec<u8> {
    let mut bytes = alloc::vec![0; layout.lead_in()];
    bytes.extend_from_slice(stream);
    bytes.resize(Alignment::VECTOR.round_up(bytes.len().max(1)), 0);
    bytes
}
