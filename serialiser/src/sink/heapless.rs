#![expect(unsafe_code)]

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
        let free = self.spare_capacity_mut();
        let left = free.len();
        Writer::lend_uninit(free.get_mut(..len).ok_or(Full { left })?, fill);
        // SAFETY: `lend_uninit` initialised the first `len` spare bytes.
        unsafe { self.set_len(self.len() + len) };
        Ok(())
    }
}
