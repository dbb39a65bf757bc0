#![expect(unsafe_code)]

use core::mem::MaybeUninit;

use heapless::LenType;
use heapless::vec::{VecInner, VecStorage};

use super::{Full, Sink, Writer};
use crate::layout::Alignment;

impl<L: LenType, S: VecStorage<u8> + ?Sized> Sink for VecInner<u8, L, S> {
    #[inline]
    fn position(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn append(
        &mut self,
        len: usize,
        _: Alignment,
        fill: impl FnOnce(&mut Writer<'_>),
    ) -> Result<(), Full> {
        // `spare_capacity_mut` gives the same bytes, but links a panic.
        let (used, left) = (self.len(), self.capacity() - self.len());
        let end = self.as_mut_ptr().wrapping_add(used).cast::<MaybeUninit<u8>>();
        // SAFETY: the pointer is to the vector's whole buffer, which has `left` bytes after its length and
        // stays borrowed mutably.
        let free = unsafe { core::slice::from_raw_parts_mut(end, left) };
        Writer::lend_uninit(free.get_mut(..len).ok_or(Full { left })?, fill);
        // SAFETY: `lend_uninit` initialised the first `len` spare bytes.
        unsafe { self.set_len(used + len) };
        Ok(())
    }
}
