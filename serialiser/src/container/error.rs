use core::fmt;

use super::{MAX_DESCRIPTION, VERSION};
use crate::layout::Fingerprint;
use crate::rules::RuleSet;

/// Why a container could not be written or opened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Error {
    /// The bytes do not start with [`MAGIC`](super::MAGIC).
    NotAContainer,
    /// It is of the format version `found`, which a later release wrote.
    NewerVersion { found: u32 },
    /// It takes `needed` bytes, and there are `found`.
    Truncated { needed: u64, found: usize },
    /// It ends at `end`, and more bytes follow.
    TrailingBytes { end: usize },
    /// Its header has the checksum `stored`, and its bytes give `computed`.
    Checksum { stored: u32, computed: u32 },
    /// This part of its header is out of range, or does not agree with its description.
    Header(&'static str),
    /// Its type's description takes `len` bytes, which is past [`MAX_DESCRIPTION`].
    DescriptionTooLarge { len: usize },
    /// Its type's description is not a layout or is past a limit, for this reason.
    #[cfg(feature = "alloc")]
    Description(alloc::string::String),
    /// It was written under the rules `stored`, and opened under `wanted`.
    WrongRules { stored: RuleSet, wanted: RuleSet },
    /// It holds another type.
    WrongType(Mismatch),
    /// Its stream could not be written, or is not a value.
    Stream(crate::Error),
}

/// How the type in a container differs from the one that it was opened as.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Mismatch {
    /// The container's fingerprint.
    pub stored: Fingerprint,
    /// The fingerprint of the type that was asked for.
    pub wanted: Fingerprint,
    /// The first field that differs.
    #[cfg(feature = "alloc")]
    pub difference: Option<crate::layout::Difference>,
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Stream(error)
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "alloc")]
        if let Some(difference) = &self.difference {
            return difference.fmt(f);
        }
        write!(f, "its fingerprint is {}, and the type asked for has {}", self.stored, self.wanted)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAContainer => {
                f.write_str("not a dunnage container: it does not start with the magic bytes")
            }
            Self::NewerVersion { found } => write!(
                f,
                "the container has format version {found}, and this release reads up to version \
                 {VERSION}; update dunnage"
            ),
            Self::Truncated { needed, found } => {
                write!(f, "the container is cut short: it needs {needed} bytes and has {found}")
            }
            Self::TrailingBytes { end } => {
                write!(f, "the container ends at byte {end}, and more bytes follow it")
            }
            Self::Checksum { stored, computed } => write!(
                f,
                "the container is damaged: its checksum is {stored:08x}, and its bytes give \
                 {computed:08x}"
            ),
            Self::Header(part) => {
                write!(f, "the container's header has a bad value for its {part}")
            }
            Self::DescriptionTooLarge { len } => write!(
                f,
                "the type's description takes {len} bytes, and a container allows {MAX_DESCRIPTION}"
            ),
            #[cfg(feature = "alloc")]
            Self::Description(cause) => {
                write!(f, "the container's description is refused: {cause}")
            }
            Self::WrongRules { stored, wanted } => write!(
                f,
                "the container was written under {} rules, and is being opened under {}",
                stored.name(),
                wanted.name()
            ),
            Self::WrongType(mismatch) => write!(f, "the container holds another type: {mismatch}"),
            Self::Stream(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {}
