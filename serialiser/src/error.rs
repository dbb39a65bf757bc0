//! What encoding and decoding report.

use core::fmt;

/// Why bytes could not be written or read, and where.
///
/// It displays as `scene.meshes[2].indices: needs 24 bytes at offset 1040, the stream has 8 left`. Without
/// the `alloc` feature the path is the innermost field alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Error(Held);

/// A box keeps results small enough for registers, which makes decoding records several times faster.
#[cfg(feature = "alloc")]
type Held = alloc::boxed::Box<Details>;
#[cfg(not(feature = "alloc"))]
type Held = Details;

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
struct Details {
    kind: ErrorKind,
    offset: usize,
    path: Path,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum ErrorKind {
    /// The value takes `needed` bytes and the stream has `left`.
    Truncated { needed: usize, left: usize },
    /// The value takes `needed` bytes and the sink has room for `left`.
    SinkFull { needed: usize, left: usize },
    /// An array has `count` elements, which is more than a `u32` counts.
    TooManyElements { count: usize },
    /// An array of variable-size elements is larger than its `u32` offsets reach.
    TooManyBytes,
    /// A bool is neither 0 nor 1, a char is no Unicode scalar, or a `NonZero` is zero.
    InvalidValue { bits: u32, expected: &'static str },
    /// No variant has this tag.
    InvalidTag { tag: u64 },
    /// A string is not UTF-8.
    InvalidUtf8,
    /// An offset table does not agree with the elements that follow it.
    InvalidOffsets,
    /// There are `count` elements, and room for `capacity`.
    OverCapacity { count: usize, capacity: usize },
    /// There are `count` elements where the type has exactly `expected`.
    WrongCount { count: usize, expected: usize },
    /// A conversion was given `from` numbers and room for `to`.
    LengthsDiffer { from: usize, to: usize },
    /// The last elements of a trailing array cannot be told from the padding that ends its struct.
    AmbiguousLength,
    /// A slice was asked for at an address that is not a multiple of `align`.
    Misaligned { align: usize },
    /// A slice was asked for, but the type's memory differs from its layout.
    NotInPlace,
    /// There is no memory for `count` owned elements.
    OutOfMemory { count: usize },
}

/// One step from a value to a part of it.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Field(&'static str),
    Element(usize),
    /// The outermost type, by name.
    Root(&'static str),
}

#[cfg(feature = "alloc")]
type Path = alloc::string::String;
#[cfg(not(feature = "alloc"))]
type Path = &'static str;

impl Error {
    #[cfg_attr(feature = "alloc", cold)]
    #[cfg_attr(not(feature = "alloc"), inline)]
    pub(crate) fn new(kind: ErrorKind, offset: usize) -> Self {
        Self(Held::from(Details { kind, offset, path: Path::default() }))
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where in the stream it arose.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// The field concerned, such as `scene.meshes[2].indices`.
    pub fn path(&self) -> &str {
        AsRef::as_ref(&self.0.path)
    }

    /// For an error whose offset was counted from a later start than the stream's.
    #[inline]
    pub(crate) fn later_by(mut self, start: usize) -> Self {
        self.0.offset = self.0.offset.saturating_add(start);
        self
    }

    /// Puts `step` before the path so far.
    #[cfg(feature = "alloc")]
    #[cold]
    pub(crate) fn inside(mut self, step: impl fmt::Display) -> Self {
        self.0.path = alloc::format!("{step}{}", self.0.path);
        self
    }

    /// Notes that the error arose within `step`. Steps come innermost first.
    #[cfg(feature = "alloc")]
    #[cold]
    pub(crate) fn within(self, step: Step) -> Self {
        match step {
            Step::Field(name) => self.inside(format_args!(".{name}")),
            Step::Element(index) => self.inside(format_args!("[{index}]")),
            Step::Root(name) => self.inside(root_name(name)),
        }
    }

    #[cfg(not(feature = "alloc"))]
    #[inline]
    pub(crate) fn within(self, step: Step) -> Self {
        match step {
            Step::Field(path) if self.0.path.is_empty() => Self(Details { path, ..self.0 }),
            _ => self,
        }
    }
}

/// What a variable of this type would be called: `MeshPart<T>` gives `mesh_part`.
#[cfg(feature = "alloc")]
pub(crate) fn root_name(type_name: &str) -> alloc::string::String {
    let mut name = alloc::string::String::new();
    let mut after_lower = false;
    for letter in type_name.chars().take_while(|letter| letter.is_alphanumeric() || *letter == '_')
    {
        if letter.is_uppercase() && after_lower {
            name.push('_');
        }
        after_lower = letter.is_lowercase();
        name.extend(letter.to_lowercase());
    }
    if name.is_empty() { "array".into() } else { name }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.path.is_empty() {
            write!(f, "{}: ", self.path().trim_start_matches('.').escape_debug())?;
        }
        let offset = self.0.offset;
        match self.0.kind {
            ErrorKind::Truncated { needed, left } => {
                write!(f, "needs {needed} bytes at offset {offset}, the stream has {left} left")
            }
            ErrorKind::SinkFull { needed, left } => {
                write!(f, "needs {needed} bytes at offset {offset}, the sink has room for {left}")
            }
            ErrorKind::TooManyElements { count } => {
                write!(f, "has {count} elements, and an array holds at most {}; split it", u32::MAX)
            }
            ErrorKind::TooManyBytes => f.write_str("an array of variable-size elements holds under 4 GiB; split it"),
            ErrorKind::InvalidValue { bits, expected } => write!(f, "{bits:#x} at offset {offset} is not {expected}"),
            ErrorKind::InvalidTag { tag } => write!(f, "no variant has the tag {tag} at offset {offset}"),
            ErrorKind::InvalidUtf8 => write!(f, "the text at offset {offset} is not UTF-8"),
            ErrorKind::InvalidOffsets => {
                write!(f, "the table entry at offset {offset} does not say where its element ends")
            }
            ErrorKind::OverCapacity { count, capacity } => {
                write!(f, "has {count} elements at offset {offset}, and room for {capacity}")
            }
            ErrorKind::WrongCount { count, expected } => {
                write!(f, "has {count} elements at offset {offset}, and its type has {expected}")
            }
            ErrorKind::LengthsDiffer { from, to } => write!(f, "cannot convert {from} numbers into a slice of {to}"),
            ErrorKind::AmbiguousLength => write!(
                f,
                "the zeros that end at offset {offset} may be elements or padding; add an ArrayLength field"
            ),
            ErrorKind::Misaligned { align } => write!(
                f,
                "the elements at offset {offset} are not at a multiple of {align} in memory, so they cannot be a \
                 slice; align the bytes, or use get or iter"
            ),
            ErrorKind::OutOfMemory { count } => write!(f, "there is no memory for the {count} elements at offset {offset}; read them in place with view"),
            ErrorKind::NotInPlace => f.write_str(
                "the type's memory differs from its layout, so its elements cannot be a slice; make it #[repr(C)], \
                 or use get or iter",
            ),
        }
    }
}

impl core::error::Error for Error {}
