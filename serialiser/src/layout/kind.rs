use super::Alignment;

macro_rules! scalars {
    ($($variant:ident = $code:literal, $name:literal, $size:literal;)*) => {
        /// A single number. Its discriminant is its code in fingerprints and files.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Scalar {
            $(#[doc = concat!("`", $name, "`")] $variant = $code,)*
        }

        impl Scalar {
            /// Every scalar, in the order of their codes.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name of the Rust type.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Its size and alignment under `Natural` rules.
            pub const fn size(self) -> usize {
                match self { $(Self::$variant => $size,)* }
            }
        }
    };
}

scalars! {
    Bool = 0, "bool", 1;
    U8 = 1, "u8", 1;
    I8 = 2, "i8", 1;
    U16 = 3, "u16", 2;
    I16 = 4, "i16", 2;
    U32 = 5, "u32", 4;
    I32 = 6, "i32", 4;
    U64 = 7, "u64", 8;
    I64 = 8, "i64", 8;
    U128 = 9, "u128", 16;
    I128 = 10, "i128", 16;
    F16 = 11, "f16", 2;
    Bf16 = 12, "bf16", 2;
    F32 = 13, "f32", 4;
    F64 = 14, "f64", 8;
    Unorm8 = 15, "Unorm8", 1;
    Snorm8 = 16, "Snorm8", 1;
    Unorm16 = 17, "Unorm16", 2;
    Snorm16 = 18, "Snorm16", 2;
    Char = 19, "char", 4;
}

impl Scalar {
    /// Whether it is one of `i8` to `i128`.
    pub const fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128)
    }

    /// Whether it is a signed or unsigned integer.
    pub const fn is_integer(self) -> bool {
        self.is_signed_integer()
            || matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::U128)
    }

    /// Whether a tag of this type can hold `discriminant`. A `u64` is kept as its bits.
    pub(crate) const fn holds(self, discriminant: i64) -> bool {
        if self.size() >= 8 {
            return true;
        }
        let bits = 8 * self.size() as u32;
        if self.is_signed_integer() {
            matches!(discriminant >> (bits - 1), 0 | -1)
        } else {
            discriminant >> bits == 0
        }
    }

    /// The bytes of `discriminant` in a tag of this type, as a little-endian number.
    pub const fn tag_bits(self, discriminant: i64) -> u64 {
        let unused = 64usize.saturating_sub(8 * self.size());
        (discriminant as u64) << unused >> unused
    }
}

/// What a type is, apart from its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// No members.
    Scalar(Scalar),
    /// One integer member, which may not be zero.
    NonZero,
    /// One `u32` or `i32` member, which shaders change atomically.
    Atomic,
    /// One unsigned member, named after the array that it indexes.
    Index,
    /// Two to four of its one scalar member.
    Vector(u32),
    /// Two to four columns of its one vector member.
    Matrix(u32),
    /// This many of its one fixed-size member.
    FixedArray(u32),
    /// Named members: a record if all are of fixed size, and otherwise one after another.
    Struct,
    /// Named members, always one after another, as `write_fields` writes them.
    Fields,
    /// A tag of this type, then one of its members, each of which is a struct.
    Enum(Scalar),
    /// Any number of its one member.
    Array,
    /// An array of its one `u8` member that holds UTF-8.
    String,
    /// An array with a capacity, which shaders add to.
    Append,
    /// An array of its one struct member, stored field by field.
    Columns,
    /// No members: the length of the struct's trailing array, under WGSL's rules.
    ArrayLength,
}

impl Kind {
    /// The code and parameter that stand for this kind in fingerprints and files.
    pub const fn code(self) -> (u8, u32) {
        match self {
            Self::Scalar(scalar) => (0, scalar as u32),
            Self::NonZero => (1, 0),
            Self::Atomic => (2, 0),
            Self::Index => (3, 0),
            Self::Vector(len) => (4, len),
            Self::Matrix(columns) => (5, columns),
            Self::FixedArray(len) => (6, len),
            Self::Struct => (7, 0),
            Self::Fields => (8, 0),
            Self::Enum(tag) => (9, tag as u32),
            Self::Array => (10, 0),
            Self::String => (11, 0),
            Self::Append => (12, 0),
            Self::Columns => (13, 0),
            Self::ArrayLength => (14, 0),
        }
    }

    /// The kind that has this [`code`](Self::code), if one has.
    pub fn from_code(code: u32, parameter: u32) -> Option<Self> {
        let scalar = Scalar::ALL.get(parameter as usize).copied().unwrap_or(Scalar::Bool);
        let kinds = [
            Self::Scalar(scalar),
            Self::NonZero,
            Self::Atomic,
            Self::Index,
            Self::Vector(parameter),
            Self::Matrix(parameter),
            Self::FixedArray(parameter),
            Self::Struct,
            Self::Fields,
            Self::Enum(scalar),
            Self::Array,
            Self::String,
            Self::Append,
            Self::Columns,
            Self::ArrayLength,
        ];
        kinds.get(code as usize).copied().filter(|kind| kind.code().1 == parameter)
    }

    /// How often the one member repeats, for vectors, matrices and fixed arrays.
    pub const fn repeats(self) -> Option<usize> {
        match self {
            Self::Vector(len) | Self::Matrix(len) | Self::FixedArray(len) => Some(len as usize),
            _ => None,
        }
    }

    /// Whether the number of elements is part of the value.
    pub const fn is_counted(self) -> bool {
        matches!(self, Self::Array | Self::String | Self::Append | Self::Columns)
    }

    /// Whether it is laid out just as its one scalar member is.
    pub const fn is_wrapper(self) -> bool {
        matches!(self, Self::NonZero | Self::Atomic | Self::Index)
    }

    /// Whether its members are fields or variants, with names of their own.
    pub const fn has_named_members(self) -> bool {
        matches!(self, Self::Struct | Self::Fields | Self::Enum(_))
    }
}

/// What a member's declaration says beyond its name and type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberOptions {
    /// `#[dunnage(align = N)]`. On an array of variable length it aligns the first element.
    pub align: Alignment,
    /// `#[dunnage(size = N)]`, or 0.
    pub size: u32,
    /// A variant's discriminant, or 0.
    pub discriminant: i64,
}

impl MemberOptions {
    /// A member with no attributes.
    pub const NONE: Self = Self { align: Alignment::ONE, size: 0, discriminant: 0 };
}
