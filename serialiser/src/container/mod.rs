//! A stream that is stored or sent, together with all that is needed to check it and to read it.
//!
//! ```
//! use dunnage::container::{self, Container};
//! use dunnage::{DeviceData, rules::Natural};
//!
//! #[derive(DeviceData)]
//! struct Terrain { scale: f32, heights: Vec<u16> }
//!
//! let bytes = container::to_vec::<Natural>(&Terrain { scale: 0.5, heights: vec![3, 4] })?;
//! let terrain = Container::open(&bytes)?.view::<Natural, Terrain>()?;
//! assert_eq!(terrain.heights.as_slice()?, [3, 4]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Opening and viewing need no allocator. `save` and `load` work on files, and
//! [`include_aligned!`](crate::include_aligned) puts a file in a program. `docs/format.md` gives the bytes.

mod checksum;
#[cfg(feature = "alloc")]
mod description;
mod embed;
mod error;
#[cfg(feature = "std")]
mod file;
mod header;
#[cfg(feature = "std")]
mod replace;
#[cfg(feature = "alloc")]
mod write;

pub use error::{Error, Mismatch};
#[cfg(feature = "std")]
pub use file::{FileCause, FileError, Loaded, load, save};
pub use header::{MAGIC, MAX_DESCRIPTION, VERSION};
#[cfg(feature = "std")]
pub use replace::write_atomically;
#[cfg(feature = "alloc")]
pub use write::{from_stream, to_vec};

#[cfg(feature = "alloc")]
use crate::layout::Layout;
use crate::layout::{Alignment, Fingerprint};
use crate::rules::{RuleSet, Rules};
use crate::{Base, DeviceData, View};
use header::Header;

/// A container whose length and checksum are right. It borrows its bytes, which may be at any address.
///
/// Where they start at a multiple of [`alignment`](Self::alignment), as in a memory map, every value in them
/// is truly aligned.
#[derive(Clone, Copy)]
pub struct Container<'a> {
    header: Header,
    bytes: &'a [u8],
}

impl<'a> Container<'a> {
    /// Checks that `bytes` are one whole container.
    ///
    /// # Errors
    /// If they are no container, of a newer version, cut short, damaged, or followed by more.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let container = Self::open_prefix(bytes)?;
        if container.bytes.len() < bytes.len() {
            return Err(Error::TrailingBytes { end: container.bytes.len() });
        }
        Ok(container)
    }

    /// As [`open`](Self::open), for a container at the start of something longer, such as a flash partition.
    ///
    /// # Errors
    /// As [`open`](Self::open), but for what follows.
    pub fn open_prefix(bytes: &'a [u8]) -> Result<Self, Error> {
        let header = Header::read(bytes)?;
        let whole = usize::try_from(header.end()).ok().and_then(|end| bytes.get(..end));
        let bytes = whole.ok_or(Error::Truncated { needed: header.end(), found: bytes.len() })?;
        let computed = header::checksum(bytes);
        if computed != header.checksum {
            return Err(Error::Checksum { stored: header.checksum, computed });
        }
        Ok(Self { header, bytes })
    }

    /// The value in place. `T` may be any form of the type that was stored, owned or borrowed.
    ///
    /// # Errors
    /// If the container holds another type or other rules, or its stream is not a value.
    pub fn view<R: Rules, T: DeviceData>(&self) -> Result<View<'a, T, R>, Error> {
        self.check_type::<R, T>()?;
        Ok(Base(self.base_alignment()).view::<R, T>(self.stream())?)
    }

    /// The value, owned.
    ///
    /// # Errors
    /// As [`view`](Self::view).
    pub fn read<R: Rules, T: DeviceData>(&self) -> Result<T, Error> {
        self.check_type::<R, T>()?;
        Ok(Base(self.base_alignment()).read::<R, T>(self.stream())?)
    }

    /// Checks that it holds a `T` under rules `R`, without looking at the stream.
    ///
    /// # Errors
    /// If it does not. With the `alloc` feature the error names the first field that differs.
    pub fn check_type<R: Rules, T: DeviceData + ?Sized>(&self) -> Result<(), Error> {
        let (stored, wanted) = (self.fingerprint(), const { T::TYPE.fingerprint(R::SET) });
        if self.rules() != R::SET {
            return Err(Error::WrongRules { stored: self.rules(), wanted: R::SET });
        }
        if stored == wanted {
            return Ok(());
        }
        Err(Error::WrongType(Mismatch {
            stored,
            wanted,
            #[cfg(feature = "alloc")]
            difference: self.layout()?.difference(&Layout::of::<T, R>()),
        }))
    }

    /// The layout that it describes itself by, for `inspect` and `wgsl`.
    ///
    /// # Errors
    /// If the description is not a layout, is past a limit, or does not agree with the header.
    #[cfg(feature = "alloc")]
    pub fn layout(&self) -> Result<Layout, Error> {
        let bytes = self.bytes.get(header::LEN..header::LEN + self.header.description_len);
        let layout = description::read(bytes.unwrap_or_default(), self.rules())?
            .with_base_alignment(self.base_alignment());
        if layout.fingerprint() != self.fingerprint() {
            return Err(Error::Header("fingerprint"));
        }
        let expected = Header::describing(&layout, self.header.description_len)?;
        if (expected.alignment, expected.stream_offset) != (self.alignment(), self.stream_offset())
        {
            return Err(Error::Header("alignment or stream offset"));
        }
        Ok(layout)
    }

    /// The stream, not yet checked against any type. No padding follows a trailing WGSL array.
    pub fn stream(&self) -> &'a [u8] {
        self.bytes.get(self.stream_offset()..).unwrap_or_default()
    }

    /// Where the stream starts in the container.
    pub fn stream_offset(&self) -> usize {
        self.header.stream_offset
    }

    /// The whole container.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The rules that the stream was written under.
    pub fn rules(&self) -> RuleSet {
        self.header.rules
    }

    /// The `A` of the stream, which is 16 under WGSL's rules and means nothing there.
    pub fn base_alignment(&self) -> Alignment {
        self.header.base_alignment
    }

    /// What its first byte must be aligned to, for its arrays to be borrowed as slices.
    pub fn alignment(&self) -> Alignment {
        self.header.alignment
    }

    /// The fingerprint of the type that it holds.
    pub fn fingerprint(&self) -> Fingerprint {
        self.header.fingerprint
    }

    /// Its CRC-32.
    pub fn checksum(&self) -> u32 {
        self.header.checksum
    }
}

impl core::fmt::Debug for Container<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Container").field(&self.header).finish()
    }
}
