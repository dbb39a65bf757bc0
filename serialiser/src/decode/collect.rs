//! Builds arrays and vectors of elements that may fail.
#![expect(unsafe_code)]

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::mem::MaybeUninit;

use crate::Error;

/// `core::array::try_from_fn`, which is not stable.
#[inline(always)]
pub(crate) fn try_from_fn<T, const N: usize>(
    mut element: impl FnMut(usize) -> Result<T, Error>,
) -> Result<[T; N], Error> {
    /// The first `len` slots are initialised.
    struct Filled<'a, T> {
        slots: &'a mut [MaybeUninit<T>],
        len: usize,
    }

    impl<T> Drop for Filled<'_, T> {
        fn drop(&mut self) {
            for slot in self.slots.iter_mut().take(self.len) {
                // SAFETY: the slot is initialised, and nothing reads it after this.
                unsafe { slot.assume_init_drop() };
            }
        }
    }

    let mut slots = [const { MaybeUninit::uninit() }; N];
    let mut filled = Filled { slots: &mut slots, len: 0 };
    while let Some(slot) = filled.slots.get_mut(filled.len) {
        slot.write(element(filled.len)?);
        filled.len += 1;
    }
    core::mem::forget(filled);
    // SAFETY: every slot is initialised, `MaybeUninit<T>` is laid out as `T` is, and it drops nothing.
    Ok(unsafe { slots.as_ptr().cast::<[T; N]>().read() })
}

/// `collect`, in one allocation and with no test for room at each element. An element may take far more
/// memory than bytes, so the allocation may fail for a small stream, which starts at `offset`.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn try_collect<T>(
    elements: impl ExactSizeIterator<Item = Result<T, Error>>,
    offset: usize,
) -> Result<Vec<T>, Error> {
    let (mut items, mut len, mut outcome) = (Vec::new(), 0, Ok(()));
    if items.try_reserve_exact(elements.len()).is_err() {
        let kind = crate::ErrorKind::OutOfMemory { count: elements.len() };
        return Err(Error::new(kind, offset));
    }
    for (element, slot) in elements.zip(items.spare_capacity_mut()) {
        match element {
            Ok(element) => _ = slot.write(element),
            Err(error) => {
                outcome = Err(error);
                break;
            }
        }
        len += 1;
    }
    // SAFETY: the first `len` slots were just written.
    unsafe { items.set_len(len) };
    outcome.map(|()| items)
}
