//! All layout arithmetic. It solves one type at a time, from the extents of its members.

use super::{Alignment, Kind, MemberOptions, Problem, Scalar};
use crate::rules::RuleSet;

/// Keeps every sum of two sizes within 32 bits.
const MAX_SIZE: usize = i32::MAX as usize;

/// What the solver finds for one type under one rule set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The type's kind, with the tag type that these rules give an enum.
    pub kind: Kind,
    /// The size of a fixed-size type. For a WGSL struct with a trailing array, that array's offset.
    pub size: usize,
    /// The alignment of a fixed-size type, or the largest that a variable-size one uses.
    pub align: Alignment,
    /// Whether every value has the same size.
    pub is_fixed: bool,
    /// Whether some bit patterns are not values.
    pub is_checked: bool,
    /// Whether it is of fixed size with no padding.
    pub is_dense: bool,
    /// Why the rules cannot hold it, and the index of the member concerned, if one is.
    pub problem: Option<(Problem, Option<usize>)>,
    /// Whether any scalar or tag is in it, so that it is more than padding.
    has_data: bool,
    /// The scalar of a scalar or a vector.
    component: Option<Scalar>,
}

impl Extent {
    /// The distance between such values in an array.
    #[inline]
    pub const fn stride(&self) -> usize {
        self.align.round_up(self.size)
    }

    /// Whether it holds nothing but padding, as `()` and `PhantomData` do.
    #[inline]
    pub const fn is_void(&self) -> bool {
        self.is_fixed && (!self.has_data || self.size == 0)
    }

    /// The alignment of a column of such values, which lets shaders use their widest loads.
    #[inline]
    pub const fn column_align(&self) -> Alignment {
        self.align.max(Alignment::VECTOR)
    }

    /// An enum's tag type.
    #[inline]
    pub const fn tag(&self) -> Option<Scalar> {
        if let Kind::Enum(tag) = self.kind { Some(tag) } else { None }
    }
}

/// Where a member lies in its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// Its offset in a fixed-size parent, or in any parent under WGSL's rules.
    pub offset: usize,
    /// What it is aligned to where members follow one another. An array applies this to its first element.
    pub align: Alignment,
    /// The bytes that a fixed-size member takes up, `#[dunnage(size)]` included.
    pub size: usize,
}

/// Give it each member in order, then call `finish`.
pub(super) struct Solver {
    rules: RuleSet,
    declared_align: Alignment,
    extent: Extent,
    members: usize,
    /// Where the members so far end.
    end: usize,
    /// The first offset that the next member may have, which in a uniform can lie past `end`.
    next: usize,
    length_member: Option<usize>,
    array_member: Option<usize>,
    /// Whether an enum's declared tag is signed, so that a discriminant below zero is meant so.
    has_signed_tag: bool,
    /// The first variant whose discriminant no `i32` holds.
    unsigned_member: Option<usize>,
}

impl Solver {
    pub(super) const fn new(rules: RuleSet, kind: Kind, align: Alignment) -> Self {
        let has_bad_tag = matches!(kind, Kind::Enum(tag) if !tag.is_integer() || tag.size() > 8);
        let has_signed_tag = matches!(kind, Kind::Enum(tag) if tag.is_signed_integer());
        let kind = match kind {
            Kind::Enum(_) if rules.is_wgsl() => Kind::Enum(Scalar::U32),
            other => other,
        };
        let mut solver = Self {
            rules,
            declared_align: if rules.is_wgsl() { Alignment::ONE } else { align },
            extent: Extent {
                kind,
                size: 0,
                align: Alignment::ONE,
                is_fixed: !kind.is_counted() && !matches!(kind, Kind::Fields),
                is_checked: matches!(kind, Kind::NonZero | Kind::Enum(_) | Kind::String),
                is_dense: true,
                problem: None,
                has_data: matches!(kind, Kind::Scalar(_) | Kind::Enum(_) | Kind::ArrayLength),
                component: None,
            },
            members: 0,
            end: 0,
            next: 0,
            length_member: None,
            array_member: None,
            has_signed_tag,
            unsigned_member: None,
        };
        let can_be_aligned = kind.has_named_members() || kind.repeats().is_some();
        solver.require(can_be_aligned || align.get() == 1, Problem::Malformed, None);
        solver.require(!has_bad_tag, Problem::Malformed, None);
        solver.start();
        solver
    }

    const fn start(&mut self) {
        let wgsl = self.rules.is_wgsl();
        match self.extent.kind {
            Kind::Scalar(scalar) => self.scalar(scalar),
            Kind::Enum(tag) => self.occupy(tag.size()),
            Kind::ArrayLength if wgsl => self.occupy(4),
            Kind::Atomic => self.require(!self.is_uniform(), Problem::UniformAtomic, None),
            Kind::Array if wgsl => self.require(!self.is_uniform(), Problem::UniformArray, None),
            Kind::Fields | Kind::String | Kind::Append | Kind::Columns if wgsl => {
                self.require(false, Problem::NaturalOnly, None);
            }
            Kind::Array | Kind::String | Kind::Append => self.extent.align = Alignment::WORD,
            Kind::Columns => self.extent.align = Alignment::VECTOR,
            _ => {}
        }
    }

    const fn scalar(&mut self, scalar: Scalar) {
        self.extent.component = Some(scalar);
        self.extent.is_checked = matches!(scalar, Scalar::Bool | Scalar::Char);
        let wgsl = self.rules.is_wgsl();
        let size = if wgsl && matches!(scalar, Scalar::Bool) { 4 } else { scalar.size() };
        self.occupy(size);
        self.require(
            !wgsl || size >= 4 || matches!(scalar, Scalar::F16),
            Problem::NarrowScalar,
            None,
        );
        self.require(!wgsl || size <= 4, Problem::WideScalar, None);
    }

    const fn occupy(&mut self, size: usize) {
        self.end = size;
        self.extent.align = Alignment::of(size);
    }

    const fn is_uniform(&self) -> bool {
        matches!(self.rules, RuleSet::Uniform)
    }

    const fn require(&mut self, holds: bool, problem: Problem, member: Option<usize>) {
        if !holds && self.extent.problem.is_none() {
            self.extent.problem = Some((problem, member));
        }
    }

    pub(super) const fn member(&mut self, member: &Extent, options: MemberOptions) -> Placement {
        let index = self.members;
        self.members += 1;
        self.require(member.problem.is_none(), Problem::InMember, Some(index));
        self.extent.is_checked |= member.is_checked;
        self.extent.has_data |= !member.is_void();
        self.extent.is_dense &= member.is_dense;
        self.extent.is_fixed &= member.is_fixed;
        let is_field = matches!(self.extent.kind, Kind::Struct | Kind::Fields);
        self.require(
            is_field || (options.align.get() == 1 && options.size == 0),
            Problem::Malformed,
            None,
        );
        self.require(
            is_field || !matches!(member.kind, Kind::ArrayLength),
            Problem::StrayLength,
            None,
        );
        let is_variant = matches!(self.extent.kind, Kind::Enum(_));
        self.require(is_variant || options.discriminant == 0, Problem::Malformed, None);
        match self.extent.kind {
            Kind::Struct | Kind::Fields => self.field(index, member, options),
            Kind::Enum(tag) => self.variant(index, tag, member, options),
            _ => self.element(member),
        }
    }

    const fn field(&mut self, index: usize, field: &Extent, options: MemberOptions) -> Placement {
        let asked = options.size as usize;
        self.require(asked == 0 || field.is_fixed, Problem::SizeOnVariable, Some(index));
        self.require(asked == 0 || asked >= field.size, Problem::SizeTooSmall, Some(index));
        let size = if asked > field.size { asked } else { field.size };
        let mut align = field.align.max(options.align);
        self.extent.align = self.extent.align.max(align);

        let mut offset = align.round_up(self.next);
        if self.rules.is_wgsl() {
            self.wgsl_field(index, field);
            self.require(
                !field.is_void() || (size == 0 && align.get() == 1),
                Problem::EmptyField,
                Some(index),
            );
            let is_composite = matches!(field.kind, Kind::Struct | Kind::FixedArray(_));
            if self.is_uniform() && is_composite && field.size > 0 {
                offset = Alignment::VECTOR.round_up(offset);
                self.next = offset.saturating_add(Alignment::VECTOR.round_up(field.size));
            }
        } else if !field.is_fixed {
            // Its own parts are aligned one by one.
            align = options.align;
        }
        self.extent.is_dense &= offset == self.end && size == field.size;
        self.end = offset.saturating_add(size);
        if self.next < self.end {
            self.next = self.end;
        }
        Placement { offset, align, size }
    }

    const fn wgsl_field(&mut self, index: usize, field: &Extent) {
        self.require(self.array_member.is_none(), Problem::ArrayNotLast, self.array_member);
        match field.kind {
            Kind::Array => self.array_member = Some(index),
            Kind::ArrayLength => self.length_member = Some(index),
            _ => self.require(field.is_fixed, Problem::NestedArray, Some(index)),
        }
    }

    const fn variant(
        &mut self,
        index: usize,
        tag: Scalar,
        payload: &Extent,
        options: MemberOptions,
    ) -> Placement {
        self.require(matches!(payload.kind, Kind::Struct), Problem::Malformed, Some(index));
        if self.rules.is_wgsl() {
            self.wgsl_discriminant(index, options.discriminant);
        } else {
            self.require(tag.holds(options.discriminant), Problem::Malformed, Some(index));
        }
        let is_plain = payload.is_fixed && payload.size == 0;
        self.require(is_plain || !self.rules.is_wgsl(), Problem::EnumPayload, Some(index));
        self.extent.is_dense &= is_plain;
        self.extent.align = self.extent.align.max(payload.align);
        let offset = payload.align.round_up(tag.size());
        if self.end < offset.saturating_add(payload.size) {
            self.end = offset.saturating_add(payload.size);
        }
        Placement { offset, align: payload.align, size: payload.size }
    }

    /// The tag is a `u32` until a discriminant is negative.
    const fn wgsl_discriminant(&mut self, index: usize, discriminant: i64) {
        if self.has_signed_tag && discriminant < 0 {
            self.extent.kind = Kind::Enum(Scalar::I32);
        }
        if self.unsigned_member.is_none() && !Scalar::I32.holds(discriminant) {
            self.unsigned_member = Some(index);
        }
        if matches!(self.extent.kind, Kind::Enum(Scalar::I32)) {
            self.require(self.unsigned_member.is_none(), Problem::WideTag, self.unsigned_member);
        } else {
            self.require(Scalar::U32.holds(discriminant), Problem::WideTag, Some(index));
        }
    }

    const fn element(&mut self, element: &Extent) -> Placement {
        let kind = self.extent.kind;
        self.require(self.members == 1 && accepts(kind, element), Problem::Malformed, None);
        self.require(
            !element.is_fixed || (element.has_data && element.size > 0),
            Problem::ZeroSizeElement,
            None,
        );
        self.require(
            element.is_fixed || matches!(kind, Kind::Array),
            Problem::VariableElement,
            None,
        );
        if matches!(kind, Kind::Columns) {
            self.require(matches!(element.kind, Kind::Struct), Problem::ColumnsOfNonStruct, None);
        }
        self.extent.align = self.extent.align.max(element.align);
        self.extent.is_dense &= element.stride() == element.size;
        self.end = match kind.repeats() {
            Some(len) => element.stride().saturating_mul(len),
            None if kind.is_wrapper() => element.size,
            None => 0,
        };
        if matches!(kind, Kind::Vector(_)) {
            self.extent.component = element.component;
        }
        if self.rules.is_wgsl() {
            self.wgsl_element(element);
        }
        Placement { offset: 0, align: element.align, size: element.size }
    }

    const fn wgsl_element(&mut self, element: &Extent) {
        match self.extent.kind {
            Kind::Vector(len) if self.extent.problem.is_none() => {
                self.extent.align = Alignment::of(element.size * len.next_power_of_two() as usize);
            }
            Kind::Matrix(_) => {
                let is_float = matches!(element.component, Some(Scalar::F16 | Scalar::F32));
                self.require(is_float, Problem::IntegerMatrix, None);
            }
            Kind::FixedArray(len) => {
                self.require(len > 0, Problem::EmptyArray, None);
                self.require(
                    !self.is_uniform() || element.stride().is_multiple_of(16),
                    Problem::UniformStride,
                    None,
                );
            }
            Kind::Array => self.require(element.is_fixed, Problem::NestedArray, None),
            _ => {}
        }
    }

    pub(super) const fn finish(mut self) -> Extent {
        let kind = self.extent.kind;
        let may_be_empty =
            matches!(kind, Kind::Scalar(_) | Kind::ArrayLength | Kind::Struct | Kind::Fields);
        self.require(self.members > 0 || may_be_empty, Problem::Malformed, None);
        let has_stray_length = self.length_member.is_some() && self.array_member.is_none();
        self.require(!has_stray_length, Problem::StrayLength, self.length_member);

        if self.extent.is_fixed {
            self.extent.align = self.extent.align.max(self.declared_align);
            // A WGSL vec3 is the one type whose size is not a multiple of its alignment.
            let keeps_size = self.rules.is_wgsl() && matches!(kind, Kind::Vector(_));
            self.extent.size =
                if keeps_size { self.end } else { self.extent.align.round_up(self.end) };
            self.extent.is_dense &= self.extent.size == self.end;
        } else {
            self.extent.size = if self.rules.is_wgsl() { self.end } else { 0 };
            self.extent.is_dense = false;
        }
        self.require(self.extent.size <= MAX_SIZE && self.end <= MAX_SIZE, Problem::TooLarge, None);
        self.extent
    }
}

/// Whether a kind with one member can have this one.
const fn accepts(kind: Kind, member: &Extent) -> bool {
    match (kind, member.kind) {
        (Kind::NonZero, Kind::Scalar(scalar)) => scalar.is_integer(),
        (Kind::Vector(2..=4), Kind::Scalar(_))
        | (Kind::Atomic, Kind::Scalar(Scalar::U32 | Scalar::I32))
        | (Kind::Index, Kind::Scalar(Scalar::U8 | Scalar::U16 | Scalar::U32))
        | (Kind::String, Kind::Scalar(Scalar::U8))
        | (Kind::Matrix(2..=4), Kind::Vector(_))
        | (Kind::FixedArray(_) | Kind::Array | Kind::Append | Kind::Columns, _) => true,
        _ => false,
    }
}
