//! Byte addresses in a buffer, with what is known of them before the shader runs.

use alloc::format;
use alloc::string::String;

use super::Words;

/// A constant, or a variable plus a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Address {
    pub(super) base: Option<String>,
    pub(super) offset: usize,
    /// The variable is `residue` more than a multiple of `modulus`, a power of two.
    modulus: usize,
    residue: usize,
}

/// Larger than any alignment.
const EXACT: usize = 1 << 30;

impl Address {
    pub(super) fn constant(offset: usize) -> Self {
        Self { base: None, offset, modulus: EXACT, residue: 0 }
    }

    pub(super) fn aligned(variable: &str, align: usize) -> Self {
        Self { base: Some(variable.into()), offset: 0, modulus: align, residue: 0 }
    }

    pub(super) fn plus(&self, bytes: usize) -> Self {
        // Shaders' addresses wrap at 32 bits too. No buffer holds a stream that long.
        Self { offset: (self.offset as u32).wrapping_add(bytes as u32) as usize, ..self.clone() }
    }

    /// This address once it is kept in `variable`.
    pub(super) fn held_in(&self, variable: &str) -> Self {
        let residue = self.residue.wrapping_add(self.offset) % self.modulus;
        Self { base: Some(variable.into()), offset: 0, modulus: self.modulus, residue }
    }

    /// This address plus any multiple of `stride`, kept in `variable`.
    pub(super) fn stepped(&self, stride: usize, variable: &str) -> Self {
        let modulus = self.modulus.min(1 << (stride | EXACT).trailing_zeros());
        Self { modulus, ..self.clone() }.held_in(variable)
    }

    /// What is known of an address, kept in `variable`, that is this one or `other`.
    pub(super) fn or(&self, other: &Self, variable: &str) -> Self {
        let difference = self.held_in(variable).residue ^ other.held_in(variable).residue;
        self.stepped(difference | other.modulus, variable)
    }

    /// The remainder by `size`, a power of two, if it is known.
    pub(super) fn phase(&self, size: usize) -> Option<usize> {
        (self.modulus >= size).then(|| self.residue.wrapping_add(self.offset) % size)
    }

    /// The widest words that `size` bytes here consist of.
    pub(super) fn whole_words(&self, size: usize) -> Words {
        let fits = |words: &Words| {
            self.phase(words.size()) == Some(0) && size.is_multiple_of(words.size())
        };
        [Words::Vec4, Words::Vec2, Words::U32].into_iter().find(fits).unwrap_or(Words::Atomic)
    }

    /// The widest words of which `size` bytes here are sure to cover one.
    pub(super) fn covered_words(&self, size: usize) -> Words {
        let covers = |words: &Words| {
            self.phase(words.size())
                .is_some_and(|phase| (words.size() - phase) % words.size() + words.size() <= size)
        };
        [Words::Vec4, Words::Vec2].into_iter().find(covers).unwrap_or(Words::U32)
    }

    /// As a WGSL expression.
    pub(super) fn bytes(&self) -> String {
        match (&self.base, self.offset) {
            (None, offset) => format!("{offset}u"),
            (Some(base), 0) => base.clone(),
            (Some(base), offset) => format!("{base} + {offset}u"),
        }
    }

    /// The index of the word of `size` bytes that holds it, whose phase must be known.
    pub(super) fn index(&self, size: usize) -> String {
        let shift = size.trailing_zeros();
        match (&self.base, (self.residue % size).wrapping_add(self.offset) / size) {
            (None, words) => format!("{words}u"),
            (Some(base), 0) => format!("{base} >> {shift}u"),
            (Some(base), words) => format!("({base} >> {shift}u) + {words}u"),
        }
    }
}
