use alloc::string::String;
use alloc::vec::Vec;

/// Why a library could not be made or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LibraryError {
    /// The bytes are no sound container of a library.
    #[error(transparent)]
    Container(#[from] dunnage::container::Error),
    /// A line of the text form is wrong.
    #[error("line {line}: {cause}")]
    Line {
        /// Its number, counting from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A stored section, or a row that was given, is wrong.
    #[error("{place}: {cause}")]
    Contents {
        /// Such as `sections[2]` or `rows[7]`.
        place: String,
        /// What is wrong with it.
        cause: String,
    },
    /// It has more bytes than [`Library::MAX_BYTES`](super::Library::MAX_BYTES).
    #[error("a library may have {} MiB, and this has more; split it", super::Library::MAX_BYTES >> 20)]
    TooLarge,
    /// Its file could not be read.
    #[cfg(feature = "std")]
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Any of the others, and the file that it is about.
    #[cfg(feature = "std")]
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: std::path::PathBuf,
        /// What went wrong.
        cause: alloc::boxed::Box<Self>,
    },
}

/// A [`Problem`](super::Problem) was given a size that its kernel does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no size is named {name:?}; the known names are {known:?}, and SLOT.len for any slot")]
pub struct UnknownSize {
    /// The name that was given.
    pub name: String,
    /// The signature's symbols.
    pub known: Vec<String>,
}
