use super::framing::{FieldByField, Unpadded, Whole, append, measure};
use crate::layout::Alignment;
use crate::rules::{Natural, Rules};
#[cfg(feature = "alloc")]
use crate::sink::AlignedBytes;
use crate::sink::{DefaultSink, Sink};
use crate::{DeviceData, Error};

/// Writes values one after another under `Natural` rules, with base alignment `A`.
///
/// A value of alignment `a` starts at the next offset `n` for which `(A + n) % a == 0`. A write that fails
/// leaves the sink as it was.
///
/// ```
/// use dunnage::Serialiser;
///
/// let mut growing = Serialiser::<2>::new();
/// assert_eq!(growing.write(&1.0f32)?, 6);
///
/// let mut memory = [0; 8];
/// let mut bounded = Serialiser::<16>::over_slice(&mut memory);
/// bounded.write(&[7u16, 8][..])?;
/// assert_eq!(bounded.as_bytes(), [2, 0, 0, 0, 7, 0, 8, 0]);
/// assert!(bounded.write(&0u8).is_err());
/// # Ok::<(), dunnage::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Serialiser<const A: usize = 16, S = DefaultSink> {
    sink: S,
}

impl<const A: usize> Serialiser<A> {
    /// Over a growable buffer in which every value is truly aligned.
    #[cfg(feature = "alloc")]
    pub fn new() -> Self {
        Self::with_capacity(0)
    }

    /// As [`new`](Self::new), with room for `capacity` bytes.
    #[cfg(feature = "alloc")]
    pub fn with_capacity(capacity: usize) -> Self {
        Self { sink: AlignedBytes::with_capacity(const { Alignment::of(A) }, capacity) }
    }

    /// Over any [`Sink`], after what it holds already.
    pub fn over<S: Sink>(sink: S) -> Serialiser<A, S> {
        Serialiser { sink }
    }

    /// Over the caller's bytes, from their start.
    pub fn over_slice(bytes: &mut [u8]) -> Serialiser<A, crate::sink::Slice<'_>> {
        Self::over(crate::sink::Slice::new(bytes))
    }
}

#[cfg(feature = "alloc")]
impl<const A: usize> Default for Serialiser<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const A: usize, S: Sink> Serialiser<A, S> {
    const BASE: usize = Alignment::of(A).get();

    /// Writes a value, and returns the bytes added, padding included.
    ///
    /// # Errors
    /// If the sink is full, or an array is too long for its `u32` count.
    #[inline]
    pub fn write<T: DeviceData + ?Sized>(&mut self, value: &T) -> Result<usize, Error> {
        append::<T, Natural, Whole>(value, Self::BASE, &mut self.sink)
    }

    /// Writes a struct's fields one after another, with no padding for the struct itself.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    #[inline]
    pub fn write_fields<T: DeviceData + ?Sized>(&mut self, value: &T) -> Result<usize, Error> {
        append::<T, Natural, FieldByField>(value, Self::BASE, &mut self.sink)
    }

    /// `A`.
    pub const fn base_alignment(&self) -> usize {
        Self::BASE
    }

    /// The length of the stream.
    pub fn len(&self) -> usize {
        self.sink.position()
    }

    /// Whether nothing is written yet.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The stream, for a sink that can be read.
    pub fn as_bytes(&self) -> &[u8]
    where
        S: AsRef<[u8]>,
    {
        self.sink.as_ref()
    }

    /// Gives the sink back.
    pub fn into_sink(self) -> S {
        self.sink
    }
}

/// Adds a value to any sink under rules `R`, and returns the bytes added.
///
/// ```
/// use dunnage::{Vector, rules::Storage, sink::Slice};
///
/// let mut memory = [0xFF; 32];
/// let written = dunnage::encode::<Storage>(&[Vector([1u32, 2, 3]); 2], &mut Slice::new(&mut memory))?;
/// assert_eq!((written, &memory[8..20]), (32, &[3, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0][..]));
/// # Ok::<(), dunnage::Error>(())
/// ```
///
/// # Errors
/// If the sink is full, or an array is too long for its `u32` count.
#[inline]
pub fn encode<R: Rules>(
    value: &(impl DeviceData + ?Sized),
    sink: &mut impl Sink,
) -> Result<usize, Error> {
    append::<_, R, Whole>(value, R::SET.origin(Alignment::VECTOR), sink)
}

/// A value's bytes under rules `R`, in a new buffer.
///
/// # Errors
/// If an array is too long for its `u32` count, or memory runs out.
#[cfg(feature = "alloc")]
pub fn to_vec<R: Rules>(value: &(impl DeviceData + ?Sized)) -> Result<AlignedBytes, Error> {
    let mut bytes = AlignedBytes::new(Alignment::VECTOR);
    encode::<R>(value, &mut bytes)?;
    Ok(bytes)
}

/// The number of bytes that [`encode`] adds to an empty sink. It takes one step for each array.
///
/// # Errors
/// If an array is too long for its `u32` count.
#[inline]
pub fn encoded_len<R: Rules>(value: &(impl DeviceData + ?Sized)) -> Result<usize, Error> {
    measure::<_, R, Whole>(value, R::SET.origin(Alignment::VECTOR), 0)
}

/// [`encoded_len`] without the padding that follows a trailing array under `Storage` rules. A shader's
/// `arrayLength` would count that padding as elements, so this is the length to bind.
///
/// # Errors
/// As [`encoded_len`].
#[inline]
pub fn unpadded_len<R: Rules>(value: &(impl DeviceData + ?Sized)) -> Result<usize, Error> {
    measure::<_, R, Unpadded>(value, R::SET.origin(Alignment::VECTOR), 0)
}
