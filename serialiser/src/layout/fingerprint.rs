use super::{Alignment, Kind, MemberOptions};
use crate::rules::RuleSet;

/// A hash of everything that decides a layout's bytes and their meaning: rules, kinds, attributes, and the
/// names of fields and variants. It leaves out the names of types, and never changes between releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Fingerprint(pub u64);

impl core::fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// The hash of one type, which does not depend on the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TypeHash(u64);

impl TypeHash {
    const fn mix(self, word: u64) -> Self {
        let product = (self.0 ^ word).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Self(product ^ (product >> 32))
    }

    pub(super) const fn new(kind: Kind, align: Alignment, members: usize) -> Self {
        let (code, parameter) = kind.code();
        Self(0).mix(code as u64).mix(parameter as u64).mix(align.get() as u64).mix(members as u64)
    }

    pub(super) const fn member(mut self, name: &str, options: MemberOptions, member: Self) -> Self {
        self = self.mix(name.len() as u64);
        let mut bytes = name.as_bytes();
        while let [byte, rest @ ..] = bytes {
            self = self.mix(*byte as u64);
            bytes = rest;
        }
        self.mix(options.align.get() as u64)
            .mix(options.size as u64)
            .mix(options.discriminant as u64)
            .mix(member.0)
    }

    pub(super) const fn under(self, rules: RuleSet) -> Fingerprint {
        Fingerprint(self.mix(rules as u64).0)
    }
}
