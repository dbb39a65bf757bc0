//! The array of words that a binding is declared as.

use alloc::format;
use alloc::string::String;

use super::{Binding, Space};

/// The element type of a binding's array of words. A store may rewrite a whole word, so a writable binding
/// needs words no wider than its smallest store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Words {
    /// `atomic<u32>`: for atomics, appends, and stores that share a word with a neighbour.
    Atomic,
    /// `u32`
    U32,
    /// `vec2<u32>`
    Vec2,
    /// `vec4<u32>`
    Vec4,
}

impl Words {
    pub(super) fn size(self) -> usize {
        match self {
            Self::Atomic | Self::U32 => 4,
            Self::Vec2 => 8,
            Self::Vec4 => 16,
        }
    }

    pub(super) fn wgsl(self) -> &'static str {
        match self {
            Self::Atomic => "atomic<u32>",
            Self::U32 => "u32",
            Self::Vec2 => "vec2u",
            Self::Vec4 => "vec4u",
        }
    }
}

/// A binding's array of words and its helper functions, by name.
#[derive(Clone, Debug)]
pub(super) struct Buffer {
    pub(super) words: Words,
    pub(super) array: String,
    pub(super) load_word: String,
    pub(super) load_bits: String,
    pub(super) store_bits: String,
}

impl Buffer {
    /// `len` is the bytes that the binding has at least, which are all of a uniform's.
    pub(super) fn declaration(&self, binding: &Binding<'_>, len: usize) -> String {
        let count = match binding.space {
            Space::Uniform => format!(", {}", len.div_ceil(self.words.size()).max(1)),
            _ => String::new(),
        };
        format!("{} {}: array<{}{count}>;\n", binding.declaration(), self.array, self.words.wgsl())
    }

    /// The paragraphs of `buffer.wgsl` for this binding.
    pub(super) fn helpers(&self) -> String {
        let word = match self.words {
            Words::Atomic => "atomicLoad(&WORDS[at >> 2u])",
            Words::U32 => "WORDS[at >> 2u]",
            Words::Vec2 => "WORDS[at >> 3u][(at >> 2u) & 1u]",
            Words::Vec4 => "WORDS[at >> 4u][(at >> 2u) & 3u]",
        };
        let template = include_str!("buffer.wgsl").replace("WORD_AT", word);
        let mut text = String::new();
        let mut copied = 0;
        for token in super::tokens(&template) {
            let name = match token.text {
                "WORDS" => &self.array,
                "LOAD_WORD" => &self.load_word,
                "LOAD_BITS" => &self.load_bits,
                "STORE_BITS" => &self.store_bits,
                _ => continue,
            };
            text.extend([&template[copied..token.offset], name]);
            copied = token.offset + token.text.len();
        }
        text + &template[copied..]
    }
}
