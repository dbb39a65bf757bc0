/// Why a rule set cannot hold a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`message` describes each")]
pub enum Problem {
    InMember,
    Malformed,
    TooLarge,
    ZeroSizeElement,
    VariableElement,
    SizeTooSmall,
    SizeOnVariable,
    ColumnsOfNonStruct,
    NarrowScalar,
    WideScalar,
    IntegerMatrix,
    EnumPayload,
    WideTag,
    NaturalOnly,
    EmptyArray,
    EmptyField,
    ArrayNotLast,
    NestedArray,
    StrayLength,
    UniformStride,
    UniformArray,
    UniformAtomic,
}

impl Problem {
    /// The cause and the remedy.
    pub const fn message(self) -> &'static str {
        match self {
            Self::InMember => "one of its members cannot be laid out",
            Self::Malformed => "its members do not fit its kind",
            Self::TooLarge => "a fixed-size value must be smaller than 2 GiB; use a Vec",
            Self::ZeroSizeElement => {
                "an array's elements must not be of zero size; store a count instead"
            }
            Self::VariableElement => {
                "its elements must be of fixed size; use a plain Vec, or indices into one"
            }
            Self::SizeTooSmall => {
                "#[dunnage(size)] is less than the field needs; raise it or remove it"
            }
            Self::SizeOnVariable => "#[dunnage(size)] needs a field of fixed size; remove it",
            Self::ColumnsOfNonStruct => "Columns needs a struct of fixed size; use a Vec",
            Self::NarrowScalar => {
                "WGSL's only type under 32 bits is f16; widen it to u32, i32 or f32, or use Natural rules"
            }
            Self::WideScalar => {
                "WGSL has no type over 32 bits; split it into u32 words, or use Natural rules"
            }
            Self::IntegerMatrix => "WGSL's matrices hold f32 or f16; use an array of vectors",
            Self::EnumPayload => {
                "WGSL has no enums with payloads; use a struct with a tag, or Natural rules"
            }
            Self::WideTag => {
                "a discriminant does not fit 32 bits; renumber it, or use Natural rules"
            }
            Self::NaturalOnly => "WGSL has no such type; use Natural rules",
            Self::EmptyArray => "WGSL has no array of length 0; remove it",
            Self::EmptyField => {
                "WGSL cannot declare a field that holds nothing; move its align or size to a neighbour"
            }
            Self::ArrayNotLast => {
                "WGSL allows one array of variable length, as the last field; move it there, or use Natural rules"
            }
            Self::NestedArray => {
                "WGSL allows an array of variable length only in the outermost struct; move it there, or use \
                 Natural rules"
            }
            Self::StrayLength => {
                "ArrayLength needs a struct whose last field is a Vec; add one or remove it"
            }
            Self::UniformStride => {
                "a uniform array's stride must be a multiple of 16; use four-component vectors such as \
                 Vector<u32, 4>, pad the element with #[dunnage(size = 16)], or use Storage rules"
            }
            Self::UniformArray => {
                "a uniform has no array of variable length; use [T; N] or Storage rules"
            }
            Self::UniformAtomic => "a uniform has no atomics; use Storage rules",
        }
    }
}
