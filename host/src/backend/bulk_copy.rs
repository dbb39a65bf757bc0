//! Copies large arrays into mapped memory. One core cannot saturate the memory bus, so a copy that
//! is too large for the caches is shared among threads.
#![expect(unsafe_code)]

use std::ptr::NonNull;

use rayon::prelude::*;

/// Below this, waking a thread costs more than it saves.
const PARALLEL_FROM: usize = 4 << 20;
/// Small enough that a thread which starts late still finds work.
const CHUNK: usize = 1 << 20;

#[derive(Clone, Copy)]
struct Start(NonNull<u8>);

// SAFETY: each thread writes only the chunk that it was given.
unsafe impl Sync for Start {}

impl Start {
    /// # Safety
    /// The bytes from `offset` are valid for `source.len()` writes, and nothing else uses them.
    unsafe fn copy_at(&self, offset: usize, source: &[u8]) {
        // SAFETY: the caller promises that `offset` lies in the memory.
        let at = unsafe { self.0.add(offset) };
        // SAFETY: the caller promises room, and exclusive use rules out overlap.
        unsafe { at.as_ptr().copy_from_nonoverlapping(source.as_ptr(), source.len()) };
    }
}

/// # Safety
/// `destination` is valid for `source.len()` writes, and nothing else uses those bytes.
pub(super) unsafe fn bulk_copy(destination: NonNull<u8>, source: &[u8]) {
    let start = Start(destination);
    if source.len() < PARALLEL_FROM {
        // SAFETY: this is the caller's promise.
        return unsafe { start.copy_at(0, source) };
    }
    source.par_chunks(CHUNK).enumerate().for_each(|(index, chunk)| {
        // SAFETY: the chunks are disjoint parts of what the caller promised.
        unsafe { start.copy_at(index * CHUNK, chunk) }
    });
}
