//! What the fuzz targets and their seeded tests do with any bytes.

/// Puts right a container's checksum, as an attacker would.
pub fn reseal(container: &mut [u8]) {
    if let Some((start, rest)) = container.split_at_mut_checked(16) {
        start[12..].copy_from_slice(&crc32fast::hash(rest).to_le_bytes());
    }
}
