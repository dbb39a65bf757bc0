//! A type's description as a constant, solved while the program is compiled.

use super::fingerprint::TypeHash;
use super::message::Message;
use super::solver::Solver;
use super::{Alignment, Extent, Fingerprint, Kind, MemberOptions, Placement, Problem, Scalar};
use crate::rules::RuleSet;

/// The description of a Rust type, which is [`DeviceData::TYPE`](crate::DeviceData::TYPE).
#[derive(Debug)]
pub struct Type {
    pub(crate) name: &'static str,
    /// Generic arguments, which only tell types of one name apart.
    pub(crate) arguments: &'static [&'static Type],
    pub(crate) kind: Kind,
    pub(crate) align: Alignment,
    pub(crate) members: &'static [Member],
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "only a `Layout` needs it"))]
    pub(crate) lengths: (usize, usize),
    extents: [Extent; 3],
}

/// A field, a variant or an element of a [`Type`].
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub(crate) name: &'static str,
    pub(crate) ty: &'static Type,
    pub(crate) options: MemberOptions,
}

impl Member {
    /// A field, with `align` 1 and `size` 0 where it has no such attribute.
    pub const fn field(name: &'static str, ty: &'static Type, align: usize, size: u32) -> Self {
        Self {
            name,
            ty,
            options: MemberOptions { align: Alignment::of(align), size, discriminant: 0 },
        }
    }

    /// A variant, whose payload is a struct.
    pub const fn variant(name: &'static str, payload: &'static Type, discriminant: i64) -> Self {
        Self { name, ty: payload, options: MemberOptions { discriminant, ..MemberOptions::NONE } }
    }

    /// The one member of an array, a vector or a wrapper.
    pub const fn element(ty: &'static Type) -> Self {
        Self::field("", ty, 1, 0)
    }
}

/// One field as the encoder and decoder see it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub(crate) name: &'static str,
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "only `Columns` needs it"))]
    pub(crate) index: usize,
    pub(crate) at: Placement,
}

/// One variant's tag as the encoder and decoder see it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Tag {
    pub bits: u64,
    pub size: Alignment,
}

impl Type {
    /// Describes a type and solves it under every rule set. `align` is its `repr(align)`, or 1.
    pub const fn new(
        name: &'static str,
        kind: Kind,
        align: usize,
        members: &'static [Member],
    ) -> Self {
        let align = Alignment::of(align);
        let extents = [
            solve(RuleSet::Natural, kind, align, members),
            solve(RuleSet::Storage, kind, align, members),
            solve(RuleSet::Uniform, kind, align, members),
        ];
        Self { name, arguments: &[], kind, align, members, lengths: (0, usize::MAX), extents }
    }

    /// Describes an enum. Without a `repr`, its tag is the smallest integer that holds every discriminant.
    pub const fn enumeration(
        name: &'static str,
        repr: Option<Scalar>,
        align: usize,
        variants: &'static [Member],
    ) -> Self {
        let tag = match repr {
            Some(tag) => tag,
            None => smallest_tag(variants),
        };
        Self::new(name, Kind::Enum(tag), align, variants)
    }

    /// Adds generic arguments, which appear in the type's name.
    #[must_use]
    pub const fn with_arguments(self, arguments: &'static [&'static Type]) -> Self {
        Self { arguments, ..self }
    }

    /// Says how few and how many elements the Rust type of an array holds, which its layout does not.
    #[must_use]
    pub const fn with_lengths(self, fewest: usize, most: usize) -> Self {
        Self { lengths: (fewest, most), ..self }
    }

    /// Its size and alignment under `rules`.
    pub const fn extent(&self, rules: RuleSet) -> Extent {
        self.extents[rules as usize]
    }

    /// Whether every value has the same size.
    pub const fn is_fixed(&self) -> bool {
        self.extents[0].is_fixed
    }

    /// The fingerprint of its layout under `rules`.
    pub const fn fingerprint(&self, rules: RuleSet) -> Fingerprint {
        self.hash().under(rules)
    }

    const fn hash(&self) -> TypeHash {
        let mut hash = TypeHash::new(self.kind, self.align, self.members.len());
        let mut members = self.members;
        while let [member, rest @ ..] = members {
            hash = hash.member(member.name, member.options, member.ty.hash());
            members = rest;
        }
        hash
    }

    /// Fails, naming the field and the remedy, unless `rules` can hold the type. Call it in a constant.
    #[track_caller]
    pub const fn assert_fits(&self, rules: RuleSet) {
        if self.extent(rules).problem.is_none() {
            return;
        }
        let mut message = Message::new();
        message.push(&["dunnage: ", rules.name(), " rules cannot hold `", self.name]);
        let mut ty = self;
        while let Some((problem, member)) = ty.extent(rules).problem {
            if let Some(index) = member {
                let member = &ty.members[index];
                if ty.kind.has_named_members() {
                    message.push(&[".", member.name]);
                } else {
                    message.push(&["[]"]);
                }
                ty = member.ty;
            }
            if !matches!(problem, Problem::InMember) {
                message.push(&["`: ", problem.message()]);
                break;
            }
        }
        message.fail()
    }

    /// The places of a struct's first `N` fields.
    #[doc(hidden)]
    pub const fn places<const N: usize>(&self, rules: RuleSet) -> [Place; N] {
        let nowhere = Placement { offset: 0, align: Alignment::ONE, size: 0 };
        let mut places = [Place { name: "", index: 0, at: nowhere }; N];
        let mut solver = self.solver(rules);
        let mut index = 0;
        while index < N {
            let member = &self.members[index];
            let at = solver.member(&member.ty.extents[rules as usize], member.options);
            places[index] = Place { name: member.name, index, at };
            index += 1;
        }
        places
    }

    /// A variant's tag, and the places of its `N` fields from the start of the enum.
    #[doc(hidden)]
    pub const fn variant<const N: usize>(&self, rules: RuleSet, index: usize) -> (Tag, [Place; N]) {
        let variant = &self.members[index];
        let extent = self.extent(rules);
        let mut solver = Solver::new(RuleSet::Natural, extent.kind, Alignment::ONE);
        let start = solver.member(&variant.ty.extents[rules as usize], variant.options).offset;
        let mut places = variant.ty.places::<N>(rules);
        let mut field = 0;
        while field < N {
            places[field].at.offset += start;
            field += 1;
        }
        let tag = extent.tag().expect("only an enum has variants");
        (
            Tag {
                bits: tag.tag_bits(variant.options.discriminant),
                size: Alignment::of(tag.size()),
            },
            places,
        )
    }

    const fn solver(&self, rules: RuleSet) -> Solver {
        Solver::new(rules, self.kind, self.align)
    }

    /// Whether the field at each offset in `memory` is where `rules` put it, or else the first that is not.
    pub(crate) const fn first_misplaced(
        &self,
        rules: RuleSet,
        memory: &[usize],
    ) -> Option<&'static str> {
        let mut solver = self.solver(rules);
        let mut index = 0;
        while index < self.members.len() {
            let member = &self.members[index];
            if solver.member(&member.ty.extents[rules as usize], member.options).offset
                != memory[index]
            {
                return Some(member.name);
            }
            index += 1;
        }
        None
    }

    /// Whether a struct has an `ArrayLength` field.
    pub(crate) const fn has_length_field(&self) -> bool {
        let mut members = self.members;
        while let [member, rest @ ..] = members {
            if matches!(member.ty.kind, Kind::ArrayLength) {
                return true;
            }
            members = rest;
        }
        false
    }
}

const fn solve(rules: RuleSet, kind: Kind, align: Alignment, mut members: &[Member]) -> Extent {
    let mut solver = Solver::new(rules, kind, align);
    while let [member, rest @ ..] = members {
        solver.member(&member.ty.extents[rules as usize], member.options);
        members = rest;
    }
    solver.finish()
}

const fn has_negative(mut variants: &[Member]) -> bool {
    while let [variant, rest @ ..] = variants {
        if variant.options.discriminant < 0 {
            return true;
        }
        variants = rest;
    }
    false
}

const fn smallest_tag(mut variants: &[Member]) -> Scalar {
    let mut candidates: &[Scalar] = if has_negative(variants) {
        &[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64]
    } else {
        &[Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64]
    };
    while let ([variant, rest @ ..], [tag, wider @ ..]) = (variants, candidates) {
        if tag.holds(variant.options.discriminant) {
            variants = rest;
        } else {
            candidates = wider;
        }
    }
    candidates[0]
}
