//! Random layouts, which have no Rust type.

use dunnage::layout::{Alignment, Kind, Layout, LayoutBuilder, MemberOptions, NodeId, Scalar};
use dunnage::rules::RuleSet;
use fastrand::Rng;

/// Names that WGSL reserves, that clash once joined into a path, or that generated code uses itself.
const NAMES: [&str; 12] =
    ["a", "b", "meta", "len", "set", "tag", "a_b", "at", "0", "__x", "größe", "value"];

/// A random struct that `rules` can hold. Under `Natural` rules it draws on every kind of type.
pub fn random_layout(rules: RuleSet, seed: u64) -> Layout {
    let mut maker = Maker { builder: LayoutBuilder::new(rules), rng: Rng::with_seed(seed), rules };
    let root = loop {
        if let Some(root) = maker.root() {
            break root;
        }
    };
    maker.builder.finish(root).expect("the root was added")
}

struct Maker {
    builder: LayoutBuilder,
    rng: Rng,
    rules: RuleSet,
}

impl Maker {
    fn root(&mut self) -> Option<NodeId> {
        let is_natural = self.rules == RuleSet::Natural;
        let mut fields: Vec<_> =
            (0..self.rng.usize(1..6)).map(|_| self.any(3, is_natural)).collect();
        if self.rules == RuleSet::Storage && self.rng.bool() {
            if self.rng.bool() {
                fields.insert(
                    0,
                    self.builder.add("ArrayLength", Kind::ArrayLength, Alignment::ONE, &[]).ok()?,
                );
            }
            let element = self.any(2, false);
            fields.push(self.one(Kind::Array, element)?);
        }
        self.structure("Root", Kind::Struct, &fields)
            .filter(|root| !self.builder.node(*root).unwrap().extent.is_void())
    }

    /// Tries until the rules accept one.
    fn any(&mut self, depth: u32, may_vary: bool) -> NodeId {
        loop {
            if let Some(node) = self.attempt(depth, may_vary) {
                return node;
            }
        }
    }

    fn attempt(&mut self, depth: u32, may_vary: bool) -> Option<NodeId> {
        let kinds = match (depth, may_vary) {
            (0, _) => 4,
            (_, false) => 8,
            (_, true) => 15,
        };
        let below = depth.saturating_sub(1);
        let (kind, member) = match self.rng.u32(..kinds) {
            0 | 1 => return self.scalar(Scalar::ALL),
            2 => (Kind::Vector(self.rng.u32(2..5)), self.scalar(Scalar::ALL)?),
            3 => match self.rng.u32(..4) {
                0 => (Kind::NonZero, self.scalar(Scalar::ALL)?),
                1 => (Kind::Atomic, self.scalar(&[Scalar::U32, Scalar::I32])?),
                _ => {
                    let (rows, scalar) =
                        (self.rng.u32(2..5), self.scalar(&[Scalar::F16, Scalar::F32, Scalar::I8])?);
                    (Kind::Matrix(self.rng.u32(2..5)), self.one(Kind::Vector(rows), scalar)?)
                }
            },
            4 => (Kind::FixedArray(self.rng.u32(1..4)), self.any(below, false)),
            5 | 6 => return self.fields("Record", Kind::Struct, below, may_vary),
            7 => return self.enumeration(below, may_vary),
            8..=10 => (Kind::Array, self.any(below, true)),
            11 => (Kind::String, self.scalar(&[Scalar::U8])?),
            12 => (Kind::Append, self.any(below, false)),
            13 => (Kind::Columns, self.fields("Row", Kind::Struct, below, false)?),
            _ => return self.fields("Loose", Kind::Fields, below, false),
        };
        self.one(kind, member)
    }

    fn scalar(&mut self, choices: &[Scalar]) -> Option<NodeId> {
        let scalar = *self.rng.choice(choices)?;
        self.builder.add(scalar.name(), Kind::Scalar(scalar), Alignment::ONE, &[]).ok()
    }

    fn one(&mut self, kind: Kind, member: NodeId) -> Option<NodeId> {
        self.builder.add("Of", kind, Alignment::ONE, &[("", member, MemberOptions::NONE)]).ok()
    }

    fn alignment(&mut self) -> Alignment {
        Alignment::of(if self.rng.u32(..6) == 0 { 1 << self.rng.u32(1..7) } else { 1 })
    }

    fn fields(&mut self, name: &str, kind: Kind, depth: u32, may_vary: bool) -> Option<NodeId> {
        let fields: Vec<_> = (0..self.rng.usize(..4)).map(|_| self.any(depth, may_vary)).collect();
        self.structure(name, kind, &fields)
    }

    fn names(&mut self) -> [&'static str; 12] {
        let mut names = NAMES;
        self.rng.shuffle(&mut names);
        names
    }

    fn structure(&mut self, name: &str, kind: Kind, fields: &[NodeId]) -> Option<NodeId> {
        let mut members = Vec::new();
        for (name, &field) in self.names().into_iter().zip(fields) {
            let extent = self.builder.node(field)?.extent;
            let is_padded = extent.is_fixed && self.rng.u32(..8) == 0;
            let size = if is_padded { extent.size as u32 + 4 * self.rng.u32(..3) } else { 0 };
            members.push((
                name,
                field,
                MemberOptions { align: self.alignment(), size, discriminant: 0 },
            ));
        }
        let align = self.alignment();
        self.builder.add(name, kind, align, &members).ok()
    }

    fn enumeration(&mut self, depth: u32, may_vary: bool) -> Option<NodeId> {
        let tag = *self.rng.choice(&[
            Scalar::U8,
            Scalar::U8,
            Scalar::I8,
            Scalar::U16,
            Scalar::I32,
            Scalar::I64,
        ])?;
        let mut variants = Vec::new();
        for name in self.names().into_iter().take(self.rng.usize(1..4)) {
            let payload = self.fields("Payload", Kind::Struct, depth, may_vary)?;
            variants.push((
                name,
                payload,
                MemberOptions { discriminant: self.rng.i64(-3..100), ..MemberOptions::NONE },
            ));
        }
        self.builder.add("Choice", Kind::Enum(tag), Alignment::ONE, &variants).ok()
    }
}
