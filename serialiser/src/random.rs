//! Seeded random values of any type, made from its layout alone.
//!
//! ```
//! let first: Vec<(bool, String)> = dunnage::random::value(7)?;
//! assert_eq!(first, dunnage::random::value::<Vec<(bool, String)>>(7)?);
//! # Ok::<(), dunnage::Error>(())
//! ```

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use half::{bf16, f16};

use crate::layout::{Alignment, Kind, Layout, Node, Scalar};
use crate::rules::Natural;
use crate::{DeviceData, Error};

/// Past this many bytes, arrays whose length is free are left as short as they may be.
const SOFT_LIMIT: usize = 1 << 20;

/// Which floating-point values to make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Floats {
    /// Any bit pattern.
    Any,
    /// Any but NaN, so that a value equals itself.
    #[default]
    NotNan,
    /// From -1 to 1, for arithmetic.
    Unit,
}

/// Makes valid streams of a layout. Typed indices are in range, and extreme numbers are common.
#[derive(Clone, Debug)]
pub struct Random {
    max_len: usize,
    floats: Floats,
    lengths: BTreeMap<String, usize>,
}

impl Default for Random {
    fn default() -> Self {
        Self { max_len: 6, floats: Floats::default(), lengths: BTreeMap::new() }
    }
}

impl Random {
    /// Sets the greatest length of an array, which is 6 at first.
    #[must_use]
    pub fn max_len(self, max_len: usize) -> Self {
        Self { max_len, ..self }
    }

    /// Sets which floats are made.
    #[must_use]
    pub fn floats(self, floats: Floats) -> Self {
        Self { floats, ..self }
    }

    /// Fixes the length of each array field of this name, and so the range of indices into it. The empty name
    /// is an outermost array.
    #[must_use]
    pub fn length(mut self, field: &str, len: usize) -> Self {
        self.lengths.insert(field.into(), len);
        self
    }

    /// The stream for this seed. Under `Storage` rules, no padding follows a trailing array.
    pub fn bytes(&self, layout: &Layout, seed: u64) -> Vec<u8> {
        let mut generator = fastrand::Rng::with_seed(seed);
        self.bytes_from(layout, &mut || generator.u64(..))
    }

    /// The value for this seed.
    ///
    /// # Errors
    /// If a length that was fixed does not fit the type.
    pub fn value<T: DeviceData>(&self, seed: u64) -> Result<T, Error> {
        crate::from_bytes::<Natural, T>(&self.bytes(&Layout::of::<T, Natural>(), seed))
    }

    /// A proptest strategy, which shrinks towards empty arrays, first variants and zeros.
    #[cfg(feature = "proptest")]
    pub fn strategy<T: DeviceData + core::fmt::Debug>(
        &self,
    ) -> impl proptest::strategy::Strategy<Value = T> + use<T> {
        use proptest::prelude::*;
        let (random, layout) = (self.clone(), Layout::of::<T, Natural>());
        proptest::collection::vec(any::<u64>(), 0..512).prop_filter_map(
            "a fixed length does not fit the type",
            move |draws| {
                let mut draws = draws.into_iter();
                crate::from_bytes::<Natural, T>(
                    &random.bytes_from(&layout, &mut || draws.next().unwrap_or(0)),
                )
                .ok()
            },
        )
    }

    fn bytes_from(&self, layout: &Layout, draw: &mut dyn FnMut() -> u64) -> Vec<u8> {
        let base = if layout.rules().is_wgsl() { 0 } else { layout.base_alignment().get() };
        let mut filler = Filler {
            layout,
            random: self.clone(),
            draw,
            bytes: Vec::new(),
            base,
            length_field: None,
        };
        filler.settle_indexed_lengths();
        filler.value(layout.root(), Some(""), Alignment::ONE, layout.root().extent.size);
        filler.bytes
    }
}

/// [`Random::value`] with the default settings.
///
/// # Errors
/// If a hand-written impl refuses a value of the type that it is stored as.
pub fn value<T: DeviceData>(seed: u64) -> Result<T, Error> {
    Random::default().value(seed)
}

/// [`Random::strategy`] with the default settings.
#[cfg(feature = "proptest")]
pub fn strategy<T: DeviceData + core::fmt::Debug>() -> impl proptest::strategy::Strategy<Value = T>
{
    Random::default().strategy()
}

struct Filler<'a> {
    layout: &'a Layout,
    random: Random,
    draw: &'a mut dyn FnMut() -> u64,
    bytes: Vec<u8>,
    base: usize,
    length_field: Option<usize>,
}

impl Filler<'_> {
    fn below(&mut self, limit: usize) -> usize {
        ((u128::from((self.draw)()) * limit as u128) >> 64) as usize
    }

    /// An index can come before its array, so every indexed array gets its length first.
    fn settle_indexed_lengths(&mut self) {
        let layout = self.layout;
        for index in layout.nodes().iter().filter(|node| node.kind == Kind::Index) {
            let name = &index.members[0].name;
            let fields = layout
                .nodes()
                .iter()
                .filter(|node| node.kind.has_named_members())
                .flat_map(|node| &node.members);
            let arrays =
                fields.filter(|field| field.name == *name).map(|field| &layout[field.node]);
            let chosen = 1 + self.below(self.random.max_len);
            let len = arrays
                .map(|array| {
                    array.kind.repeats().unwrap_or(chosen.clamp(array.lengths.0, array.lengths.1))
                })
                .min();
            self.random.lengths.entry(name.clone()).or_insert(len.unwrap_or(1));
        }
    }

    /// Adds `len` zeros at a multiple of `align`, and returns their offset.
    fn room(&mut self, align: Alignment, len: usize) -> usize {
        let offset = self.bytes.len() + align.padding(self.base.wrapping_add(self.bytes.len()));
        self.bytes.resize(offset + len, 0);
        offset
    }

    fn put(&mut self, offset: usize, size: usize, bits: u128) {
        self.bytes[offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }

    fn count(&mut self, count: usize) {
        let offset = self.room(Alignment::WORD, 4);
        self.put(offset, 4, count as u128);
    }

    fn value(&mut self, node: &Node, name: Option<&str>, align: Alignment, size: usize) {
        if node.extent.is_fixed {
            let offset = self.room(align.max(node.extent.align), size);
            return self.record(node, offset);
        }
        if node.kind.is_counted() {
            let most = if self.bytes.len() < SOFT_LIMIT { self.random.max_len } else { 0 };
            let len = name.and_then(|name| self.random.lengths.get(name).copied());
            let len =
                len.unwrap_or_else(|| self.below(most + 1).clamp(node.lengths.0, node.lengths.1));
            return self.array(node, len, align);
        }
        self.room(align, 0);
        let fields = match node.extent.tag() {
            Some(tag) => {
                let offset = self.room(Alignment::of(tag.size()), tag.size());
                &self.layout[node.members[self.tag(node, tag, offset)].node]
            }
            None => node,
        };
        for field in &fields.members {
            self.value(
                &self.layout[field.node],
                Some(&field.name),
                field.placement.align,
                field.placement.size,
            );
        }
    }

    fn array(&mut self, node: &Node, len: usize, align: Alignment) {
        let element = self.layout.element(node);
        let (first_align, stride) = (align.max(element.extent.align), element.extent.stride());
        match self.length_field {
            Some(offset) => self.put(offset, 4, len as u128),
            None if self.layout.rules().is_wgsl() => {}
            None => self.count(len),
        }
        match node.kind {
            Kind::String => self.text(len, align),
            Kind::Columns => {
                self.room(align, 0);
                for field in element.members.iter().map(|field| &self.layout[field.node]) {
                    let first = self.room(field.extent.column_align(), len * field.extent.stride());
                    self.records(field, first, len);
                }
            }
            _ if element.extent.is_fixed => {
                let mut capacity = len;
                if node.kind == Kind::Append {
                    capacity += self.below(3);
                    self.count(capacity);
                }
                let first = self.room(first_align, capacity * stride);
                self.records(element, first, len);
            }
            _ => {
                let (table, first) =
                    (self.room(Alignment::WORD, 4 * len), self.room(first_align, 0));
                for index in 0..len {
                    self.room(element.extent.align, 0);
                    self.value(element, None, Alignment::ONE, 0);
                    self.put(table + 4 * index, 4, (self.bytes.len() - first) as u128);
                }
            }
        }
    }

    fn text(&mut self, len: usize, align: Alignment) {
        let end = self.room(align, 0) + len;
        while self.bytes.len() < end {
            let letter = self.letter();
            let letter = if letter.len_utf8() <= end - self.bytes.len() { letter } else { 'a' };
            self.bytes.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }

    fn letter(&mut self) -> char {
        let limit = [0x80, 0x800, 0x1_0000, 0x11_0000][self.below(4)];
        char::from_u32(self.below(limit) as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    /// Chooses a variant and writes its tag.
    fn tag(&mut self, node: &Node, tag: Scalar, offset: usize) -> usize {
        let index = self.below(node.members.len());
        self.put(offset, tag.size(), tag.tag_bits(node.members[index].options.discriminant).into());
        index
    }

    fn records(&mut self, element: &Node, first: usize, len: usize) {
        for index in 0..if element.extent.is_void() { 0 } else { len } {
            self.record(element, first + index * element.extent.stride());
        }
    }

    fn record(&mut self, node: &Node, offset: usize) {
        let layout = self.layout;
        let bits = match node.extent.kind {
            _ if node.extent.is_void() => return,
            Kind::Scalar(scalar) => self.scalar(scalar),
            Kind::NonZero => self.bits(node.extent.size).max(1),
            Kind::Atomic => self.bits(4),
            Kind::Index => {
                let len = self.random.lengths.get(&node.members[0].name).copied().unwrap_or(1);
                self.below((len as u64).min(1 << (8 * node.extent.size)) as usize) as u128
            }
            Kind::ArrayLength => return self.length_field = Some(offset),
            Kind::Enum(tag) => {
                let variant = &node.members[self.tag(node, tag, offset)];
                return self.record(&layout[variant.node], offset + variant.placement.offset);
            }
            kind => {
                return match kind.repeats() {
                    Some(len) => self.records(layout.element(node), offset, len),
                    None => node.members.iter().for_each(|field| {
                        self.record(&layout[field.node], offset + field.placement.offset)
                    }),
                };
            }
        };
        self.put(offset, node.extent.size, bits);
    }

    fn bits(&mut self, size: usize) -> u128 {
        let ones = u128::MAX >> (128 - 8 * size);
        let draw = (self.draw)();
        match draw >> 59 {
            0 => u128::from(draw >> 56),
            1 => ones,
            2 => ones >> 1,
            3 => ones ^ (ones >> 1),
            _ if size <= 4 => u128::from(draw) & ones,
            _ => (u128::from((self.draw)()) | (u128::from(draw) << 64)) & ones,
        }
    }

    fn scalar(&mut self, scalar: Scalar) -> u128 {
        let infinity: u128 = match scalar {
            Scalar::Bool => return self.below(2) as u128,
            Scalar::Char => return u32::from(self.letter()).into(),
            Scalar::F16 => 0x7C00,
            Scalar::Bf16 => 0x7F80,
            Scalar::F32 => 0x7F80_0000,
            Scalar::F64 => 0x7FF0 << 48,
            _ => return self.bits(scalar.size()),
        };
        if self.random.floats == Floats::Unit {
            let unit = ((self.draw)() as i64 >> 40) as f32 / (1 << 23) as f32;
            return match scalar {
                Scalar::F16 => f16::from_f32(unit).to_bits().into(),
                Scalar::Bf16 => bf16::from_f32(unit).to_bits().into(),
                Scalar::F32 => unit.to_bits().into(),
                _ => f64::from(unit).to_bits().into(),
            };
        }
        let (bits, sign) = (self.bits(scalar.size()), 1 << (8 * scalar.size() - 1));
        if self.random.floats == Floats::NotNan && bits & !sign > infinity {
            (bits & sign) | infinity
        } else {
            bits
        }
    }
}
