#![expect(unsafe_code)]

use crate::decode::Record;
use crate::encode::Writer;
use crate::layout::{Kind, Member, Type};
use crate::rules::Rules;
use crate::{DeviceData, Error, Memory};

/// A `u32` or `i32` that shaders change atomically. On the host it is a plain number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Atomic<T>(pub T);

macro_rules! atomics {
    ($($integer:ty => $host:ident),*) => {$(
        impl DeviceData for Atomic<$integer> {
            const TYPE: &'static Type = &Type::new("Atomic", Kind::Atomic, 1, &[Member::element(<$integer>::TYPE)]);
            // SAFETY: it is a transparent wrapper of an integer.
            const MEMORY: Memory<Self> = unsafe { Memory::scalar(Self::TYPE) };
            type Schema = Self;
            crate::__fixed_size!();

            #[inline(always)]
            fn write_record<R: Rules>(&self, writer: &mut Writer<'_>) {
                self.0.write_record::<R>(writer);
            }

            #[inline(always)]
            fn read_record<R: Rules>(record: Record<'_, R>) -> Result<Self, Error> {
                record.read(0).map(Self)
            }
        }

        #[cfg(target_has_atomic = "32")]
        crate::stored_as! {
            impl core::sync::atomic::$host as Atomic<$integer>,
            to: |atomic| Atomic(atomic.load(core::sync::atomic::Ordering::Relaxed)),
            from: |stored| Self::new(stored.0),
        }
    )*};
}

atomics!(u32 => AtomicU32, i32 => AtomicI32);
