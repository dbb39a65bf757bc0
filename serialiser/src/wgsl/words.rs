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
}

/// A binding's array of words and its helper functions, by name.
#[derive(Clone, Debug)]
pub(super) struct Buffer {
    pub(super) words: Words,
    /// Whether each pair of a vector's components is declared as one `u64`.
    pub(super) is_paired: bool,
    pub(super) array: String,
    pub(super) load_pair: String,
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
        let word = match (self.words, self.is_paired) {
            (Words::Atomic, _) => "atomic<u32>",
            (Words::U32, _) => "u32",
            (Words::Vec2, false) => "vec2u",
            (Words::Vec2, true) => "u64",
            (Words::Vec4, false) => "vec4u",
            (Words::Vec4, true) => "vec2<u64>",
        };
        format!("{} {}: array<{word}{count}>;\n", binding.declaration(), self.array)
    }

    /// The word at `index` as a `vec2u` or a `vec4u`, if the words are vectors.
    pub(super) fn load_vector(&self, index: &str) -> String {
        let word = format!("{}[{index}]", self.array);
        match self.is_paired {
            true => format!("dunnage_split{}({word})", self.words.size() / 4),
            false => word,
        }
    }

    /// What makes such a word from its 32-bit parts.
    pub(super) fn vector_constructor(&self) -> String {
        match (self.is_paired, self.words.size() / 4) {
            (true, parts) => format!("dunnage_join{parts}"),
            (false, parts) => format!("vec{parts}u"),
        }
    }

    /// The paragraphs of `buffer.wgsl` for this binding.
    pub(super) fn helpers(&self) -> String {
        let word = match self.words {
            Words::Atomic => "atomicLoad(&WORDS[at >> 2u])",
            Words::U32 => "WORDS[at >> 2u]",
            _ if self.is_paired => "LOAD_PAIR(at)[(at >> 2u) & 1u]",
            Words::Vec2 => "WORDS[at >> 3u][(at >> 2u) & 1u]",
            Words::Vec4 => "WORDS[at >> 4u][(at >> 2u) & 3u]",
        };
        let pair = match self.words {
            Words::Vec4 => "WORDS[at >> 4u][(at >> 3u) & 1u]",
            _ => "WORDS[at >> 3u]",
        };
        let template =
            include_str!("buffer.wgsl").replace("WORD_AT", word).replace("PAIR_AT", pair);
        let mut text = String::new();
        let mut copied = 0;
        for token in super::tokens(&template) {
            let name = match token.text {
                "WORDS" => &self.array,
                "LOAD_PAIR" => &self.load_pair,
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
