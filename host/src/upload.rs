//! Whole values to the device.

use std::sync::Arc;

use dunnage::inspect::validate;
use dunnage::layout::{Alignment, Layout};
use dunnage::outline::Outline;
use dunnage::rules::{Natural, Rules};
use dunnage::sink::{Full, Sink, Writer};
use dunnage::{Array, Base, DeviceData, Fixed, Serialiser};

use crate::backend::{Destination, Memory};
use crate::buffer::{Footprint, zeros};
use crate::{Buffer, Client, Error, RawBuffer, Result};

/// Writes a stream, then zeros.
type WriteStream<'a> = &'a mut dyn FnMut(Destination<'_>);

/// Hands `then` the length of a value's stream and the means to write it. So the encoder's own measure
/// also sizes the buffer, and a value of many rows is not measured twice.
fn with_encoder<R: Rules, T>(
    base: Base,
    value: &(impl DeviceData + ?Sized),
    then: impl FnOnce(usize, WriteStream<'_>) -> Result<T>,
) -> Result<T> {
    let mut sink = Deferred { then: Some(then), outcome: None };
    base.encode::<R>(value, &mut sink)?;
    sink.outcome.expect("the encoder appends every value")
}

/// A sink for one value, which has no memory until it is told the length.
struct Deferred<F, T> {
    then: Option<F>,
    outcome: Option<T>,
}

impl<F: FnOnce(usize, WriteStream<'_>) -> T, T> Sink for Deferred<F, T> {
    fn position(&self) -> usize {
        0
    }

    fn append(
        &mut self,
        len: usize,
        align: Alignment,
        fill: impl FnOnce(&mut Writer<'_>),
    ) -> Result<(), Full> {
        let (then, mut fill) = (self.then.take().ok_or(Full { left: 0 })?, Some(fill));
        self.outcome = Some(then(len, &mut |memory| {
            memory.fill(|sink| fill.take().map_or(Ok(()), |fill| sink.append(len, align, fill)));
        }));
        Ok(())
    }
}

fn write_stream(
    memory: &Memory,
    layout: &Layout,
    footprint: Footprint,
    write: WriteStream<'_>,
) -> Result<()> {
    memory.write_run(0..footprint.binding_len, |mut memory| {
        memory.take(layout.lead_in()).zero();
        write(memory);
    })
}

impl Client {
    /// Puts a value in a new buffer under `Natural` rules. It is encoded straight into mapped
    /// memory, with no copy on the host.
    ///
    /// # Errors
    /// If it is larger than a buffer can be, memory runs out, or the device is lost.
    pub fn upload<T: DeviceData + ?Sized>(&self, value: &T) -> Result<Buffer<T::Schema>> {
        self.upload_as::<Natural, T>(value)
    }

    /// As [`upload`](Self::upload) under other rules: `upload_as::<Storage, _>(&value)`.
    ///
    /// WGSL cannot bind less than a struct with one trailing element and its padding, so a shader
    /// may see more elements, of zeros. An `ArrayLength` field and a read both give the true length.
    ///
    /// # Errors
    /// As [`upload`](Self::upload).
    pub fn upload_as<R: Rules, T: DeviceData + ?Sized>(
        &self,
        value: &T,
    ) -> Result<Buffer<T::Schema, R>> {
        let layout = self.layout_of::<T, R>();
        with_encoder::<R, _>(Base(layout.base_alignment()), value, |len, write| {
            self.create(layout, Some(Outline::of::<R>(value)), len, write).map(Buffer::new)
        })
    }

    /// Uploads what a serialiser holds, as the `T` that describes it: a tuple or struct of the
    /// values written, with `Fields<U>` for each `write_fields`. A slot for it needs the buffer's
    /// [`layout`](RawBuffer::layout), unless `A` is 16.
    ///
    /// # Errors
    /// If the stream is not exactly one `T`, or as [`upload`](Self::upload).
    pub fn upload_stream<T: DeviceData, const A: usize>(
        &self,
        serialiser: &Serialiser<A, impl Sink + AsRef<[u8]>>,
    ) -> Result<Buffer<T::Schema>> {
        let bytes = serialiser.as_bytes();
        let mut deserialiser = dunnage::Deserialiser::<A>::new(bytes);
        deserialiser.view::<T>()?;
        let layout = Layout::of::<T, Natural>().with_base_alignment(const { Alignment::of(A) });
        if deserialiser.position() != bytes.len() {
            let (name, described, len) =
                (&layout.root().name, deserialiser.position(), bytes.len());
            return Err(Error::Buffer(format!(
                "{name} describes {described} of the stream's {len} bytes"
            )));
        }
        self.upload_bytes_unchecked(layout, bytes).map(Buffer::new)
    }

    /// Uploads a stream that is already encoded, without its lead-in.
    ///
    /// # Errors
    /// If the bytes are not a value of the layout, or as [`upload`](Self::upload).
    pub fn upload_bytes(&self, layout: impl Into<Arc<Layout>>, stream: &[u8]) -> Result<RawBuffer> {
        let layout = layout.into();
        validate(&layout, stream)?;
        self.upload_bytes_unchecked(layout, stream)
    }

    /// As [`upload_bytes`](Self::upload_bytes), for bytes that are trusted or wrong on purpose. With
    /// false counts or offsets a shader may see the wrong part of the buffer.
    ///
    /// # Errors
    /// As [`upload`](Self::upload).
    pub fn upload_bytes_unchecked(
        &self,
        layout: impl Into<Arc<Layout>>,
        stream: &[u8],
    ) -> Result<RawBuffer> {
        let layout = layout.into();
        let outline = Outline::of_bytes(&layout, stream);
        self.create(layout, outline, stream.len(), &mut |memory| memory.copy(stream))
    }

    /// Replaces a buffer's value with any of the same layout. Work already queued sees the old
    /// value and is not waited for. The buffer moves only if the value has outgrown it.
    ///
    /// # Errors
    /// As [`upload`](Self::upload), or if the buffer is another client's.
    pub fn write<S: DeviceData, R: Rules, T: DeviceData + ?Sized>(
        &self,
        buffer: &mut Buffer<S, R>,
        value: &T,
    ) -> Result<()> {
        const { dunnage::assert_same_layout::<T, S>() };
        with_encoder::<R, _>(buffer.base(), value, |len, write| {
            self.overwrite(buffer, Some(Outline::of::<R>(value)), len, write)
        })
    }

    /// As [`write`](Self::write), for a stream that is already encoded.
    ///
    /// # Errors
    /// If the bytes are not a value of the buffer's layout, or as that.
    pub fn write_bytes(&self, buffer: &mut RawBuffer, stream: &[u8]) -> Result<()> {
        validate(buffer.layout(), stream)?;
        self.write_bytes_unchecked(buffer, stream)
    }

    /// As [`write_bytes`](Self::write_bytes), for bytes that are trusted or wrong on purpose.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_bytes_unchecked(&self, buffer: &mut RawBuffer, stream: &[u8]) -> Result<()> {
        let outline = Outline::of_bytes(buffer.layout(), stream);
        self.overwrite(buffer, outline, stream.len(), &mut |memory| memory.copy(stream))
    }

    /// An array of `len` elements of zeros, which are never held on the host.
    ///
    /// # Errors
    /// As [`upload`](Self::upload).
    pub fn reserve<T: DeviceData<Size = Fixed>>(
        &self,
        len: usize,
    ) -> Result<Buffer<Array<T::Schema>>> {
        self.reserve_as::<Natural, T>(len)
    }

    /// As [`reserve`](Self::reserve) under other rules.
    ///
    /// # Errors
    /// As [`upload`](Self::upload).
    pub fn reserve_as<R: Rules, T: DeviceData<Size = Fixed>>(
        &self,
        len: usize,
    ) -> Result<Buffer<Array<T::Schema>, R>> {
        Error::check_limit(len as u64, u32::MAX, || "elements in an array".into(), "split it")?;
        self.reserve_raw(self.layout_of::<[T], R>(), len as u32).map(Buffer::new)
    }

    /// A value of zeros whose one array, if it has one, has `len` elements.
    ///
    /// # Errors
    /// If one length does not settle the layout's size, or as [`upload`](Self::upload).
    pub fn reserve_raw(&self, layout: impl Into<Arc<Layout>>, len: u32) -> Result<RawBuffer> {
        let layout = layout.into();
        let (outline, map) = zeros(&layout, len)?;
        let footprint = Footprint::of_stream(&layout, map.stream_len());
        let memory = self.backend().allocate(footprint.binding_len)?;
        memory.clear(footprint.binding_len)?;
        for piece in map.pieces() {
            let Some(word @ 1..) = piece.word else { continue };
            let at = (layout.lead_in() + piece.bytes.start) as u64;
            memory.write_run(at..at + 4, |memory| memory.copy(&word.to_le_bytes()))?;
        }
        Ok(RawBuffer::new(memory, layout, footprint, Some(outline)))
    }

    /// A new buffer with the same value and shape, copied on the device.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn duplicate(&self, buffer: &RawBuffer) -> Result<RawBuffer> {
        self.check_owns(buffer)?;
        let memory = self.backend().allocate(buffer.binding_len())?;
        let mut copy = RawBuffer::new(memory, buffer.layout().clone(), buffer.footprint(), None);
        self.copy(buffer, &mut copy)?;
        Ok(copy)
    }

    /// Gives `to` the value and shape of `from`, copied on the device.
    ///
    /// # Errors
    /// If their layouts differ, or as [`write`](Self::write).
    pub fn copy(&self, from: &RawBuffer, to: &mut RawBuffer) -> Result<()> {
        self.check_owns(from)?;
        let placed = |layout: &Layout| (layout.fingerprint(), layout.lead_in());
        if placed(from.layout()) != placed(to.layout()) {
            return Err(Error::Buffer(format!(
                "cannot copy {from:?} to {to:?}: their layouts differ"
            )));
        }
        let moved = self.room_for(to, from.binding_len())?;
        moved.as_ref().unwrap_or(&to.memory).copy_start_of(&from.memory, from.binding_len())?;
        to.replace(moved, from.footprint(), from.outline().cloned());
        if from.elements().is_some() { to.reshape(from.shape()) } else { Ok(()) }
    }

    fn create(
        &self,
        layout: Arc<Layout>,
        outline: Option<Outline>,
        len: usize,
        write: WriteStream<'_>,
    ) -> Result<RawBuffer> {
        let footprint = Footprint::of_stream(&layout, len);
        let memory = self.backend().allocate(footprint.binding_len)?;
        write_stream(&memory, &layout, footprint, write)?;
        Ok(RawBuffer::new(memory, layout, footprint, outline))
    }

    fn overwrite(
        &self,
        buffer: &mut RawBuffer,
        outline: Option<Outline>,
        len: usize,
        write: WriteStream<'_>,
    ) -> Result<()> {
        let footprint = Footprint::of_stream(buffer.layout(), len);
        let moved = self.room_for(buffer, footprint.binding_len)?;
        write_stream(moved.as_ref().unwrap_or(&buffer.memory), buffer.layout(), footprint, write)?;
        buffer.replace(moved, footprint, outline);
        Ok(())
    }

    /// New memory, if the buffer's own is too small.
    pub(crate) fn room_for(&self, buffer: &RawBuffer, bytes: u64) -> Result<Option<Memory>> {
        self.check_owns(buffer)?;
        (bytes > buffer.memory.capacity()).then(|| self.backend().allocate(bytes)).transpose()
    }
}
