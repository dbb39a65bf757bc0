use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use dunnage::container::MAGIC;

use super::stored::{self, Section};
use super::{LibraryError, Row, Scope, text};

/// A table of measurements, used in place in its container. Clones are cheap.
///
/// [`as_bytes`](Self::as_bytes) gives the container and `to_string` the text form, and
/// [`open`](Self::open) reads either.
#[derive(Clone)]
pub struct Library(Arc<Opened>);

struct Opened {
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
    sections: Vec<Section>,
}

impl Library {
    /// The most bytes that either form may have.
    pub const MAX_BYTES: usize = 256 << 20;

    /// A library of these rows. Their order makes no difference to it.
    ///
    /// # Errors
    /// If a row does not fit its scope, or anything is past a limit.
    pub fn from_rows(rows: impl IntoIterator<Item = Row>) -> Result<Self, LibraryError> {
        let mut sections: BTreeMap<Arc<Scope>, Vec<Row>> = BTreeMap::new();
        let mut rows = rows.into_iter().enumerate().peekable();
        while let Some((first, Row { scope, .. })) = rows.peek() {
            let at = |index| {
                move |cause| LibraryError::Contents { place: format!("rows[{index}]"), cause }
            };
            let scope = scope.clone();
            scope.check().map_err(at(*first))?;
            let section = sections.entry(scope.clone()).or_default();
            while let Some((index, row)) = rows.next_if(|(_, row)| row.scope == scope) {
                row.check().map_err(at(index))?;
                section.push(row);
            }
        }
        Self::open(stored::write(sections)?)
    }

    /// Reads either form. A container is checked whole and then used where it is, at any address:
    /// `bytes` may be a memory map, or come from `include_bytes!`.
    ///
    /// # Errors
    /// With the line or section, if it is damaged; or if it is of a later version or too large.
    pub fn open(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, LibraryError> {
        let bytes = Box::new(bytes);
        let contents = (*bytes).as_ref();
        // No UTF-8 starts with this byte.
        if contents.first() != MAGIC.first() {
            return Self::parse(contents);
        }
        check_size(contents)?;
        Ok(Self(Arc::new(Opened { sections: stored::read(contents)?, bytes })))
    }

    /// As [`open`](Self::open), from a file.
    ///
    /// # Errors
    /// As that, or if the file cannot be read. The error has the path.
    #[cfg(feature = "std")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, LibraryError> {
        let path = path.as_ref();
        let load = || {
            let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            match usize::try_from(file.metadata()?.len()) {
                Ok(len @ ..=Self::MAX_BYTES) => bytes.reserve_exact(len),
                _ => return Err(LibraryError::TooLarge),
            }
            use std::io::Read;
            file.take(Self::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            Self::open(bytes)
        };
        load().map_err(|cause| LibraryError::File { path: path.into(), cause: cause.into() })
    }

    fn parse(text: &[u8]) -> Result<Self, LibraryError> {
        check_size(text)?;
        Self::from_rows(text::read(text)?)
    }

    /// The container.
    pub fn as_bytes(&self) -> &[u8] {
        (*self.0.bytes).as_ref()
    }

    /// A copy of every row, by section and then by size, with the fastest first.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        self.sections().iter().flat_map(|section| {
            let fields = section.fields(self.as_bytes());
            let mut rows: Vec<_> = (0..fields.len()).map(|row| section.row(&fields, row)).collect();
            rows.sort_by(Row::listing_order);
            rows
        })
    }

    pub(super) fn sections(&self) -> &[Section] {
        &self.0.sections
    }
}

fn check_size(bytes: &[u8]) -> Result<(), LibraryError> {
    if bytes.len() > Library::MAX_BYTES { Err(LibraryError::TooLarge) } else { Ok(()) }
}

/// Reads the text form.
impl FromStr for Library {
    type Err = LibraryError;

    fn from_str(text: &str) -> Result<Self, LibraryError> {
        Self::parse(text.as_bytes())
    }
}

/// Writes the text form.
impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::write(self.rows(), f)
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library")
            .field("sections", &self.sections().len())
            .field("bytes", &self.as_bytes().len())
            .finish()
    }
}
