use alloc::string::String;
use core::fmt;

use super::budget::MOST_MIB;

/// Why a module could not be generated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The binding of this name cannot be declared, for this reason.
    Binding(String, &'static str),
    /// The shader calls this store, which is not safe with the word type that was fixed.
    WordsTooWide(String),
    /// The accessors would take more than 32 MiB.
    TooLarge,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binding(name, cause) => {
                write!(f, "cannot declare `{}`: {cause}", name.escape_debug())
            }
            Self::WordsTooWide(name) => {
                write!(
                    f,
                    "`{name}` writes less than one of the binding's words; choose narrower words, or none"
                )
            }
            Self::TooLarge => write!(
                f,
                "the accessors would take more than {MOST_MIB} MiB; use fewer fields or shorter names",
            ),
        }
    }
}

impl core::error::Error for Error {}
