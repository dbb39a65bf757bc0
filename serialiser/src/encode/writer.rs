//! A cursor over memory that is written and never read.
//!
//! A writer is only ever lent to a closure, and what the closure leaves unwritten is zeroed afterwards. So
//! every byte gets written whatever an impl does, which lets sinks hand out uninitialised or recycled
//! memory. A write that does not fit is dropped, so no path panics; sizes are measured first, so none is.
#![expect(unsafe_code)]

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use crate::copy::{BulkCopy, copy};
use crate::layout::Alignment;

/// The memory that a [`Sink`](crate::sink::Sink) lends to the encoder.
#[derive(Debug)]
pub struct Writer<'a> {
    start: NonNull<u8>,
    len: usize,
    /// Never more than `len`.
    written: usize,
    /// What `start` counts as when values are aligned.
    origin: usize,
    bulk_copy: Option<BulkCopy>,
    memory: PhantomData<&'a mut [MaybeUninit<u8>]>,
}

impl Writer<'_> {
    /// Lends `bytes` to `fill`, and zeroes what it leaves.
    #[inline(always)]
    pub fn lend(bytes: &mut [u8], fill: impl FnOnce(&mut Writer<'_>)) {
        let len = bytes.len();
        // SAFETY: the slice is borrowed mutably for the call, and a writer stores only initialised bytes.
        unsafe { Writer::lend_raw(NonNull::from(bytes).cast(), len, 0, None, fill) }
    }

    /// Lends `bytes` to `fill`. All are initialised when this returns.
    #[cfg(any(feature = "alloc", feature = "heapless"))]
    #[inline(always)]
    pub(crate) fn lend_uninit(bytes: &mut [MaybeUninit<u8>], fill: impl FnOnce(&mut Writer<'_>)) {
        let len = bytes.len();
        // SAFETY: the slice is borrowed mutably for the call.
        unsafe { Writer::lend_raw(NonNull::from(bytes).cast(), len, 0, None, fill) }
    }

    /// # Safety
    /// `start` is valid for `len` writes, and nothing else uses those bytes during the call.
    #[inline(always)]
    pub(crate) unsafe fn lend_raw(
        start: NonNull<u8>,
        len: usize,
        origin: usize,
        bulk_copy: Option<BulkCopy>,
        fill: impl FnOnce(&mut Writer<'_>),
    ) {
        let mut writer = Writer { start, len, written: 0, origin, bulk_copy, memory: PhantomData };
        fill(&mut writer);
        writer.zero_to(len);
    }

    /// The next `len` bytes, if there are so many.
    #[inline(always)]
    fn room(&self, len: usize) -> Option<NonNull<u8>> {
        if len > self.len - self.written {
            return None;
        }
        // SAFETY: `written` is within the memory or at its end.
        Some(unsafe { self.start.add(self.written) })
    }

    /// The next `len` bytes, which the caller must write itself. An impl's code may panic, and the panic be
    /// caught, so bytes that are lent to it count as written only once it has returned.
    #[inline(always)]
    fn claim(&mut self, len: usize) -> Option<NonNull<u8>> {
        let at = self.room(len)?;
        self.written += len;
        Some(at)
    }

    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        self.origin.wrapping_add(self.written)
    }

    #[inline(always)]
    pub(crate) fn set_origin(&mut self, origin: usize) {
        self.origin = origin;
    }

    /// Writes bytes that are encoded already. If they do not all fit, none is written.
    #[inline(always)]
    pub fn put(&mut self, bytes: &[u8]) {
        let Some(at) = self.claim(bytes.len()) else { return };
        // SAFETY: `at` has room, and the writer's memory is not borrowed by anyone else.
        unsafe { copy(at, bytes, self.bulk_copy) }
    }

    /// As `put`, in one store. A plain copy would be split up again into the stores that made `bytes`.
    #[inline(always)]
    pub(crate) fn put_vector(&mut self, bytes: &[u8; 16]) {
        #[cfg(target_arch = "x86_64")]
        type Vector = core::arch::x86_64::__m128i;
        #[cfg(not(target_arch = "x86_64"))]
        type Vector = u128;

        let Some(at) = self.claim(bytes.len()) else { return };
        // SAFETY: a vector is any 16 bytes, and this read takes any alignment.
        let vector = unsafe { bytes.as_ptr().cast::<Vector>().read_unaligned() };
        // SAFETY: `at` has room for 16 bytes, and this write takes any alignment.
        unsafe { at.cast::<Vector>().write_unaligned(vector) };
    }

    /// As `put`, for bytes whose length is not a constant. A few are two overlapping moves, which costs
    /// less than a call to `memcpy`. Firmware would rather have the smaller code.
    #[inline(always)]
    pub(crate) fn put_run(&mut self, bytes: &[u8]) {
        match bytes.len() {
            _ if !cfg!(feature = "std") => self.put(bytes),
            16..=32 => self.put_ends::<16>(bytes),
            8..16 => self.put_ends::<8>(bytes),
            4..8 => self.put_ends::<4>(bytes),
            _ => self.put(bytes),
        }
    }

    /// Writes `N` to `2 * N` bytes as their first `N` and their last.
    #[inline(always)]
    fn put_ends<const N: usize>(&mut self, bytes: &[u8]) {
        let (Some(first), Some(last)) = (bytes.first_chunk::<N>(), bytes.last_chunk::<N>()) else {
            return;
        };
        let Some(at) = self.claim(bytes.len().min(2 * N)) else { return };
        for (offset, chunk) in [(0, first), (bytes.len().min(2 * N) - N, last)] {
            // SAFETY: each chunk ends within the bytes claimed, and the two cover them all.
            unsafe { at.as_ptr().wrapping_add(offset).cast::<[u8; N]>().write(*chunk) };
        }
    }

    /// Writes zeros until `offset` bytes are written in all.
    #[inline(always)]
    pub(crate) fn zero_to(&mut self, offset: usize) {
        if offset > self.written {
            let len = offset - self.written;
            let Some(at) = self.claim(len) else { return };
            // SAFETY: `at` has room.
            unsafe { at.write_bytes(0, len) };
        }
    }

    #[inline(always)]
    pub(crate) fn zeros(&mut self, len: usize) {
        self.zero_to(self.written.wrapping_add(len));
    }

    /// Pads to a constant alignment. Zeroing all of it and keeping what is due is one store, where the
    /// padding alone is a call with a length that no branch predicts. Firmware would rather have less code.
    #[inline(always)]
    pub(crate) fn pad_without_branching(&mut self, align: Alignment) {
        let (start, padding) = (self.written, align.padding(self.position()));
        if cfg!(feature = "std") && align <= Alignment::VECTOR && align.get() <= self.len - start {
            self.zeros(align.get());
            self.written = start + padding;
        } else {
            self.zeros(padding);
        }
    }

    /// Lets `fill` go on from here as if from position zero, which makes its first paddings constants.
    #[inline(always)]
    pub(crate) fn counted_from_zero(&mut self, fill: impl FnOnce(&mut Writer<'_>)) {
        // SAFETY: `written` is within the memory or at its end.
        let start = unsafe { self.start.add(self.written) };
        let mut rest =
            Writer { start, len: self.len - self.written, written: 0, origin: 0, ..*self };
        fill(&mut rest);
        self.written += rest.written;
    }

    /// Lends the next `len` bytes to `fill`. With a constant `len`, this is a record's only bounds check.
    #[inline(always)]
    pub(crate) fn part(&mut self, len: usize, fill: impl FnOnce(&mut Writer<'_>)) {
        self.reserve(len, |_, part| fill(part));
    }

    /// Lends `len` bytes to `fill` for each item, with one bounds check for them all.
    #[inline(always)]
    pub(crate) fn parts<T>(&mut self, len: usize, items: &[T], fill: impl Fn(&T, &mut Writer<'_>)) {
        let bulk_copy = self.bulk_copy;
        let Some(first) = len.checked_mul(items.len()).and_then(|all| self.room(all)) else {
            return;
        };
        for (index, item) in items.iter().enumerate() {
            // SAFETY: this item's bytes lie within the room.
            let at = unsafe { first.add(index * len) };
            // SAFETY: they are this item's alone, and `self` is not used meanwhile.
            unsafe { Writer::lend_raw(at, len, 0, bulk_copy, |part| fill(item, part)) }
        }
        self.written += len * items.len();
    }

    /// Lends the next `len` bytes, and a writer for what follows them.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, len: usize, fill: impl FnOnce(&mut Self, &mut Writer<'_>)) {
        let (origin, bulk_copy) = (self.position(), self.bulk_copy);
        let Some(at) = self.room(len) else { return };
        let mut after = Writer { written: self.written + len, ..*self };
        // SAFETY: `at` has room, and `after` is past those bytes.
        unsafe { Writer::lend_raw(at, len, origin, bulk_copy, |part| fill(&mut after, part)) };
        self.written = after.written;
    }
}
