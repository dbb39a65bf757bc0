//! Copies large arrays into mapped memory.
//!
//! A copy that is too large for the caches is shared among threads, since one core cannot saturate
//! the memory bus. It also uses streaming stores, which do not first read the lines they replace.
#![expect(unsafe_code)]

use std::ptr::NonNull;

use rayon::prelude::*;

/// Below this, source and destination fit the last cache, and a plain copy is the fastest.
const LARGE: usize = 8 << 20;
/// Small enough that a thread which starts late still finds work.
const CHUNK: usize = 1 << 20;

struct Start(NonNull<u8>);

// SAFETY: each thread writes only the chunk that it was given.
unsafe impl Sync for Start {}

/// # Safety
/// `destination` is valid for `source.len()` writes, and nothing else uses those bytes.
pub(super) unsafe fn bulk_copy(destination: NonNull<u8>, source: &[u8]) {
    if source.len() < LARGE {
        // SAFETY: this is the caller's promise.
        return unsafe { plain(destination, source) };
    }
    let start = &Start(destination);
    source.par_chunks(CHUNK).enumerate().for_each(move |(index, chunk)| {
        // SAFETY: each chunk starts within `source`, so this lies within the destination.
        let destination = unsafe { start.0.add(index * CHUNK) };
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx") {
            // SAFETY: AVX is there, and the chunks are disjoint parts of what the caller promised.
            return unsafe { streaming(destination, chunk) };
        }
        // SAFETY: the chunks are disjoint parts of what the caller promised.
        unsafe { plain(destination, chunk) }
    });
}

/// # Safety
/// As [`bulk_copy`].
unsafe fn plain(destination: NonNull<u8>, source: &[u8]) {
    // SAFETY: the caller promises room, and exclusive use rules out overlap.
    unsafe { destination.as_ptr().copy_from_nonoverlapping(source.as_ptr(), source.len()) }
}

/// # Safety
/// As [`bulk_copy`], on a processor with AVX.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
unsafe fn streaming(destination: NonNull<u8>, source: &[u8]) {
    use std::arch::x86_64::{__m256i, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};

    // Whole cache lines are streamed, and what lies before and after them is copied plainly.
    let (head, rest) =
        source.split_at((destination.addr().get().wrapping_neg() % 64).min(source.len()));
    let (vectors, tail) = rest.as_chunks::<32>();
    // SAFETY: `head` is the start of `source`.
    unsafe { plain(destination, head) };
    // SAFETY: `head` is no longer than `source`.
    let mut at = unsafe { destination.add(head.len()) }.cast::<__m256i>();
    for vector in vectors {
        // SAFETY: `vector` is 32 readable bytes, and this load takes any alignment.
        let value = unsafe { _mm256_loadu_si256(vector.as_ptr().cast()) };
        // SAFETY: `at` is this vector's place in the destination, and `head` has aligned it.
        unsafe { _mm256_stream_si256(at.as_ptr(), value) };
        // SAFETY: that place ends within the destination or at its end.
        at = unsafe { at.add(1) };
    }
    // Streaming stores are not ordered with others until this thread fences them.
    _mm_sfence();
    // SAFETY: `at` is the place of `tail`, which is the end of `source`.
    unsafe { plain(at.cast(), tail) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_copy_writes_its_bytes_and_no_others_at_any_alignment() {
        let source = (0..251).collect::<Vec<u8>>().repeat(LARGE / 251 + 2);
        for (offset, extra) in [(0, 0), (1, 1), (4, 33), (37, 100), (63, 7)] {
            let (source, mut memory) = (&source[..LARGE + extra], vec![0xFF; LARGE + 256]);
            let destination = NonNull::from(&mut memory[offset..]).cast();
            // SAFETY: `memory` has room after `offset`, and is not otherwise borrowed.
            unsafe { bulk_copy(destination, source) };
            let (before, rest) = memory.split_at(offset);
            let (copied, after) = rest.split_at(source.len());
            assert!(copied == source && before.iter().chain(after).all(|&byte| byte == 0xFF));
        }
    }
}
