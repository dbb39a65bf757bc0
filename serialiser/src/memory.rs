//! Types whose memory already is their layout, and the casts that this allows.
//!
//! The claim is made by `unsafe` constructors that only the derive and this crate call, and it is typed by
//! its subject, so a safe impl can neither make one nor borrow another type's.
#![expect(unsafe_code)]

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use crate::decode::check_records;
use crate::layout::Type;
use crate::layout::message::Message;
use crate::rules::{RuleSet, Rules};
use crate::{DeviceData, Error, ErrorKind};

/// For each rule set, `None` if memory is the layout, or else the field that differs, if it is known.
type Differences = [Option<&'static str>; 3];

/// The claim that `T`'s memory is its layout, that it has no interior mutability, and that bytes which
/// `read_record` accepts are a `T`.
#[derive(Debug)]
#[doc(hidden)]
pub struct Memory<T: ?Sized> {
    differences: Differences,
    subject: PhantomData<fn(&T) -> &T>,
}

/// A field's [`Memory`] without its type.
#[derive(Clone, Copy, Debug)]
pub struct FieldMemory(Differences);

impl<T: ?Sized> Memory<T> {
    pub(crate) const UNKNOWN: Self = Self { differences: [Some(""); 3], subject: PhantomData };

    pub const fn as_field(&self) -> FieldMemory {
        FieldMemory(self.differences)
    }
}

impl<T> Memory<T> {
    /// # Safety
    /// `T` is an integer, float, bool or char, a transparent wrapper of one, or an enum with no fields and an
    /// integer `repr`. `ty` is its `TYPE`, and its `read_record` refuses every invalid pattern.
    pub const unsafe fn scalar(ty: &Type) -> Self {
        let is_in_order = cfg!(target_endian = "little") || size_of::<T>() == 1;
        // An enum's `repr(align)` pads it, and the padding could pass for the rest of a wider tag.
        let is_same = is_in_order && ty.align.get() == 1;
        Self::sized(ty, [if is_same { None } else { Some("") }; 3])
    }

    /// # Safety
    /// `T` is a struct of just these fields, in the order of `ty`, which is its `TYPE`. Its `read_record`
    /// reads every field.
    pub const unsafe fn structure(ty: &Type, offsets: &[usize], fields: &[FieldMemory]) -> Self {
        let mut differences = [None; 3];
        let mut set = 0;
        while set < 3 {
            let mut field = 0;
            differences[set] = ty.first_misplaced(RuleSet::ALL[set], offsets);
            while field < fields.len() && differences[set].is_none() {
                if fields[field].0[set].is_some() {
                    differences[set] = Some(ty.members[field].name);
                }
                field += 1;
            }
            set += 1;
        }
        Self::sized(ty, differences)
    }

    /// # Safety
    /// `T` is one `Part` and tail padding, or is an array of them with none, as `ty`, its `TYPE`, says. It
    /// accepts the same values, and its `read_record` reads every part.
    pub const unsafe fn made_of<Part: DeviceData>(ty: &Type) -> Self {
        Self::sized(ty, Part::MEMORY.differences)
    }

    const fn sized(ty: &Type, mut differences: Differences) -> Self {
        let mut set = 0;
        while set < 3 {
            let extent = ty.extent(RuleSet::ALL[set]);
            let same_size =
                extent.is_fixed && extent.problem.is_none() && extent.size == size_of::<T>();
            if !same_size && differences[set].is_none() {
                differences[set] = Some("");
            }
            set += 1;
        }
        Self { differences, subject: PhantomData }
    }
}

/// Whether `T`'s memory already is its layout under `R`, on this target. Its padding may be anything.
pub const fn memory_is_layout<T: DeviceData + ?Sized, R: Rules>() -> bool {
    T::MEMORY.differences[R::SET as usize].is_none()
}

/// Fails, naming the first field that differs, unless [`memory_is_layout`]. Call it in a constant.
///
/// ```
/// use dunnage::{DeviceData, Vector, rules::Storage};
///
/// #[derive(DeviceData)]
/// #[repr(C)]
/// struct Light { position: Vector<f32, 3>, power: f32 }
///
/// const _: () = dunnage::assert_memory_is_layout::<Light, Storage>();
/// ```
#[track_caller]
pub const fn assert_memory_is_layout<T: DeviceData, R: Rules>() {
    T::TYPE.assert_fits(R::SET);
    if let Some(field) = T::MEMORY.differences[R::SET as usize] {
        let mut message = Message::new();
        message.push(&[
            "dunnage: the memory of `",
            T::TYPE.name,
            "` is not its ",
            R::SET.name(),
            " layout: ",
        ]);
        if field.is_empty() {
            message
                .push(&["its size or representation differs; make it #[repr(C)] and pad its end"]);
        } else {
            message.push(&[
                "`",
                field,
                "` differs in offset or size; make the type #[repr(C)] and pad the field",
            ]);
        }
        message.fail();
    }
}

/// Whether an array of `T` in memory is an array of `T` in a stream.
pub(crate) const fn is_in_place<T: DeviceData, R: Rules>() -> bool {
    memory_is_layout::<T, R>()
        && T::TYPE.extent(R::SET).stride() == size_of::<T>()
        && size_of::<T>() > 0
}

/// The encoded form of a record, if that is just its memory.
#[inline(always)]
pub(crate) fn bytes_of<T: DeviceData + ?Sized, R: Rules>(value: &T) -> Option<&[u8]> {
    if const { memory_is_layout::<T, R>() && T::TYPE.extent(R::SET).is_dense } {
        let len = const { T::TYPE.extent(R::SET).size };
        // SAFETY: by the claim the value has this size and every field lies where the layout has it. A dense
        // layout leaves no byte between or after them, so all are initialised, and none can change meanwhile.
        Some(unsafe { &*core::ptr::slice_from_raw_parts(core::ptr::from_ref(value).cast(), len) })
    } else {
        None
    }
}

/// The encoded form of `items`, if that is just their memory.
#[inline(always)]
pub(crate) fn as_bytes<T: DeviceData, R: Rules>(items: &[T]) -> Option<&[u8]> {
    if const { is_in_place::<T, R>() && T::TYPE.extent(R::SET).is_dense } {
        // SAFETY: as in `bytes_of`, and there is no byte between the items.
        Some(unsafe { core::slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) })
    } else {
        None
    }
}

/// Whether any bytes of its size are a `T`, as they lie.
pub(crate) const fn is_plain<T: DeviceData, R: Rules>() -> bool {
    memory_is_layout::<T, R>() && !T::TYPE.extent(R::SET).is_checked
}

/// Makes `place` the plain record at the start of `bytes`, or zeros if they are too few.
#[inline(always)]
fn fill<T: DeviceData, R: Rules>(place: &mut MaybeUninit<T>, bytes: &[u8]) {
    assert!(const { is_plain::<T, R>() });
    let place = place.as_mut_ptr().cast::<u8>();
    if bytes.len() >= size_of::<T>() {
        // SAFETY: both have room for a `T`, and `place` is borrowed mutably.
        unsafe { place.copy_from_nonoverlapping(bytes.as_ptr(), size_of::<T>()) };
    } else {
        // SAFETY: it has room for a `T`.
        unsafe { place.write_bytes(0, size_of::<T>()) };
    }
}

/// The record at the start of `bytes` as one copy. `T` must be [plain](is_plain).
#[inline]
pub(crate) fn copy_of<T: DeviceData, R: Rules>(bytes: &[u8]) -> T {
    let mut value = MaybeUninit::uninit();
    fill::<T, R>(&mut value, bytes);
    // SAFETY: every byte is written. By the claim, a record that has nothing to check is a value of `T`.
    unsafe { value.as_ptr().read() }
}

/// As [`copy_of`], straight to the heap.
#[cfg(feature = "alloc")]
pub(crate) fn boxed_copy_of<T: DeviceData, R: Rules>(bytes: &[u8]) -> Box<T> {
    let mut value = Box::new_uninit();
    fill::<T, R>(&mut value, bytes);
    // SAFETY: as in `copy_of`.
    unsafe { value.assume_init() }
}

/// Borrows the records in `bytes`, which start at `offset` in their stream.
#[inline]
pub(crate) fn as_slice<T: DeviceData, R: Rules>(
    bytes: &[u8],
    offset: usize,
) -> Result<&[T], Error> {
    let first = bytes.as_ptr().cast::<T>();
    if const { !is_in_place::<T, R>() } {
        Err(Error::new(ErrorKind::NotInPlace, offset))
    } else if bytes.is_empty() {
        Ok(&[])
    } else if first.is_aligned() {
        check_records::<T, R>(bytes, offset)?;
        // SAFETY: the pointer is aligned and the bytes stay borrowed. By the claim, records that passed the
        // check are values of `T`, and a `T` cannot change them.
        Ok(unsafe { core::slice::from_raw_parts(first, bytes.len() / size_of::<T>()) })
    } else {
        Err(Error::new(ErrorKind::Misaligned { align: align_of::<T>() }, offset))
    }
}

/// Copies the records in `bytes` in bulk, from any address. `T` must be [in place](is_in_place).
#[cfg(feature = "alloc")]
#[inline]
pub(crate) fn to_vec<T: DeviceData, R: Rules>(
    bytes: &[u8],
    offset: usize,
) -> Result<Vec<T>, Error> {
    assert!(const { is_in_place::<T, R>() });
    check_records::<T, R>(bytes, offset)?;
    let count = bytes.len() / size_of::<T>();
    let mut items = Vec::<T>::with_capacity(count);
    let room = core::ptr::NonNull::from(items.spare_capacity_mut()).cast();
    // SAFETY: the new allocation has room for `count` values.
    unsafe { crate::copy::copy(room, &bytes[..count * size_of::<T>()], None) };
    // SAFETY: by the claim, the checked records just copied are values of `T`.
    unsafe { items.set_len(count) };
    Ok(items)
}
