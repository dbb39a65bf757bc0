//! The first 48 bytes.

use super::Error;
use super::checksum::crc32;
use crate::from_bytes;
#[cfg(feature = "alloc")]
use crate::layout::Layout;
use crate::layout::{Alignment, Fingerprint};
use crate::rules::{Natural, RuleSet};

/// How every container starts. The high bit and the line ends show up a transfer in text mode.
pub const MAGIC: [u8; 8] = *b"\x89DUNN\r\n\n";

/// The format version that this release writes, and the newest that it reads.
pub const VERSION: u32 = 1;

/// The most bytes that a type's description may take.
pub const MAX_DESCRIPTION: usize = 1 << 20;

pub(super) const LEN: usize = 48;

/// Magic, version, checksum, fingerprint, stream length, stream offset, description length, and then a byte
/// each for the rules and the logarithms of the two alignments, and five of zero.
type Stored = (u64, u32, u32, u64, u64, u32, u32, u64);

#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub(super) checksum: u32,
    pub(super) fingerprint: Fingerprint,
    pub(super) stream_len: u64,
    pub(super) stream_offset: usize,
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "only a `Layout` needs it"))]
    pub(super) description_len: usize,
    pub(super) rules: RuleSet,
    pub(super) base_alignment: Alignment,
    pub(super) alignment: Alignment,
}

/// The checksum covers all that follows it, from here. What comes before has only one right value.
pub(super) const CHECKED_FROM: usize = 16;

pub(super) fn checksum(container: &[u8]) -> u32 {
    crc32(container.get(CHECKED_FROM..).unwrap_or_default())
}

fn alignment(log2: u8, field: &'static str) -> Result<Alignment, Error> {
    let alignment = 1usize.checked_shl(log2.into()).and_then(Alignment::new);
    alignment.filter(|alignment| *alignment <= Alignment::MAX_STORED).ok_or(Error::Header(field))
}

impl Header {
    pub(super) fn read(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.iter().zip(&MAGIC).any(|(found, magic)| found != magic) {
            return Err(Error::NotAContainer);
        }
        // The version comes first, since a later one may change all that follows it.
        match from_bytes::<Natural, [u32; 3]>(bytes) {
            Ok([_, _, 0]) => return Err(Error::Header("version")),
            Ok([_, _, found]) if found > VERSION => return Err(Error::NewerVersion { found }),
            _ => {}
        }
        let (_, _, checksum, fingerprint, stream_len, stream_offset, description_len, small) =
            from_bytes::<Natural, Stored>(bytes)
                .map_err(|_| Error::Truncated { needed: LEN as u64, found: bytes.len() })?;
        let [rules, base_alignment, largest_alignment, 0, 0, 0, 0, 0] = small.to_le_bytes() else {
            return Err(Error::Header("reserved bytes"));
        };
        let (stream_offset, description_len) = (stream_offset as usize, description_len as usize);
        if description_len > MAX_DESCRIPTION {
            return Err(Error::DescriptionTooLarge { len: description_len });
        }
        if stream_offset < LEN + description_len {
            return Err(Error::Header("stream offset"));
        }
        Ok(Self {
            checksum,
            fingerprint: Fingerprint(fingerprint),
            stream_len,
            stream_offset,
            description_len,
            rules: *RuleSet::ALL.get(usize::from(rules)).ok_or(Error::Header("rules"))?,
            base_alignment: alignment(base_alignment, "base alignment")?,
            alignment: alignment(largest_alignment, "alignment")?,
        })
    }

    /// The length of the whole container.
    pub(super) fn end(&self) -> u64 {
        self.stream_len.saturating_add(self.stream_offset as u64)
    }
}

#[cfg(feature = "alloc")]
impl Header {
    /// All but the stream's length and the checksum.
    pub(super) fn describing(layout: &Layout, description_len: usize) -> Result<Self, Error> {
        let alignment = layout.root().extent.align.max(Alignment::VECTOR);
        if description_len > MAX_DESCRIPTION {
            return Err(Error::DescriptionTooLarge { len: description_len });
        }
        if layout.base_alignment() > Alignment::MAX_STORED {
            return Err(Error::Header("base alignment"));
        }
        Ok(Self {
            checksum: 0,
            fingerprint: layout.fingerprint(),
            stream_len: 0,
            stream_offset: alignment.round_up(LEN + description_len) + layout.lead_in(),
            description_len,
            rules: layout.rules(),
            base_alignment: layout.base_alignment(),
            alignment,
        })
    }

    pub(super) fn write(&self, container: &mut [u8]) -> Result<(), Error> {
        let [base, largest] =
            [self.base_alignment, self.alignment].map(|align| align.get().ilog2() as u8);
        let stored: Stored = (
            u64::from_le_bytes(MAGIC),
            VERSION,
            self.checksum,
            self.fingerprint.0,
            self.stream_len,
            self.stream_offset as u32,
            self.description_len as u32,
            u64::from_le_bytes([self.rules as u8, base, largest, 0, 0, 0, 0, 0]),
        );
        crate::encode::<Natural>(&stored, &mut crate::sink::Slice::new(container))?;
        Ok(())
    }
}
