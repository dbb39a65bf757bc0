//! The CRC-32 of zlib, PNG and Ethernet.

/// On the processor's own instructions, chosen at run time.
#[cfg(feature = "std")]
pub(super) use crc32fast::hash as crc32;

/// Half a byte at a time, from a table of 64 bytes where crc32fast's would take 16 KiB of flash.
#[cfg(not(feature = "std"))]
pub(super) fn crc32(bytes: &[u8]) -> u32 {
    const TABLE: [u32; 16] = {
        let mut table = [0; 16];
        let mut step = 0;
        while step < 4 * 16 {
            let crc = if step % 4 == 0 { step as u32 / 4 } else { table[step / 4] };
            table[step / 4] = (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
            step += 1;
        }
        table
    };
    let half = |crc: u32| (crc >> 4) ^ TABLE[(crc & 15) as usize];
    !bytes.iter().fold(!0, |crc, &byte| half(half(crc ^ u32::from(byte))))
}
