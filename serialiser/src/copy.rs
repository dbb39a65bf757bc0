//! Copies bytes, by a sink's own means or round a slow path of `memcpy`.
//!
//! Past about 2 KiB, glibc copies with `rep movsb` until the bytes outgrow the second cache. On AMD's Zen 3 that
//! takes over ten times as long if the destination lies 1 to 31 bytes further into its page than the source.
//! An array's count makes that common: it puts the elements four bytes into a buffer that the allocator has
//! placed just like their `Vec`. Such a copy is made in short pieces.
#![expect(unsafe_code)]

use core::ptr::NonNull;

/// Copies `source` to `destination`, which is valid for that many writes and does not overlap it. A sink's
/// owner can supply one to use threads or streaming stores. It must write every byte before it returns.
pub type BulkCopy = unsafe fn(destination: NonNull<u8>, source: &[u8]);

const HAS_SLOW_PATH: bool = cfg!(all(target_arch = "x86_64", target_env = "gnu"));

/// A copy of this many bytes or fewer needs nothing special, and a call would cost more than it could gain.
const SHORT: usize = 2048;

/// As `copy_from_nonoverlapping`, or as `bulk_copy` where there is one and the bytes are many.
///
/// # Safety
/// `destination` is valid for `source.len()` writes, and nothing else uses those bytes.
#[inline(always)]
pub(crate) unsafe fn copy(destination: NonNull<u8>, source: &[u8], bulk_copy: Option<BulkCopy>) {
    if source.len() > SHORT && (HAS_SLOW_PATH || bulk_copy.is_some()) {
        // SAFETY: this is the caller's promise.
        unsafe { long(destination, source, bulk_copy) }
    } else {
        // SAFETY: as above.
        unsafe { destination.as_ptr().copy_from_nonoverlapping(source.as_ptr(), source.len()) }
    }
}

/// # Safety
/// As [`copy`].
unsafe fn long(destination: NonNull<u8>, source: &[u8], bulk_copy: Option<BulkCopy>) {
    let ahead = destination.addr().get().wrapping_sub(source.as_ptr().addr()) % 4096;
    let is_slow = HAS_SLOW_PATH && (1..32).contains(&ahead) && source.len() <= 1 << 20;
    if let Some(bulk_copy) = bulk_copy.filter(|_| !is_slow) {
        // SAFETY: this is the caller's promise.
        return unsafe { bulk_copy(destination, source) };
    }
    let most = if is_slow { SHORT } else { usize::MAX };
    for (index, piece) in source.chunks(most).enumerate() {
        let destination = destination.as_ptr().wrapping_add(index * most);
        // SAFETY: each piece goes to its own part of what the caller promised.
        unsafe { destination.copy_from_nonoverlapping(piece.as_ptr(), piece.len()) };
    }
}
