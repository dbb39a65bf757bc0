//! Whole values to the device.

use std::sync::Arc;

use dunnage::inspect::validate;
use dunnage::layout::{Alignment, Layout};
use dunnage::outline::Outline;
use dunnage::rules::{Natural, Rules};
use dunnage::sink::Sink;
use dunnage::{Array, Base, DeviceData, Fixed, Serialiser};

use crate::backend::{Destination, Memory};
use crate::buffer::{Footprint, zeros};
use crate::{Buffer, Client, Error, RawBuffer, Result};

/// A stream that is ready to be written.
struct Contents<F> {
    footprint: Footprint,
    outline: Option<Outline>,
    /// Writes the stream, then zeros.
    write: F,
}

trait WriteStream: FnMut(Destination<'_>) -> Result<()> {}
impl<F: FnMut(Destination<'_>) -> Result<()>> WriteStream for F {}

fn of_value<R: Rules>(
    layout: &Layout,
    value: &(impl DeviceData + ?Sized),
) -> Result<Contents<impl WriteStream>> {
    let base = Base(layout.base_alignment());
    Ok(Contents {
        footprint: Footprint::of_stream(layout, base.encoded_len::<R>(value)?),
        outline: Some(Outline::of::<R>(value)),
        write: move |memory: Destination<'_>| {
            Ok(memory.fill(|sink| base.encode::<R>(value, sink)).map(drop)?)
        },
    })
}

fn of_bytes(layout: &Layout, bytes: &[u8]) -> Contents<impl WriteStream> {
    Contents {
        footprint: Footprint::of_stream(layout, bytes.len()),
        outline: Outline::of_bytes(layout, bytes),
        write: move |memory: Destination<'_>| {
            memory.copy(bytes);
            Ok(())
        },
    }
}

impl<F: WriteStream> Contents<F> {
    fn write_to(&mut self, memory: &Memory, layout: &Layout) -> Result<()> {
        memory.write_all(self.footprint.binding_len, |mut memory| {
            memory.take(layout.lead_in()).zero();
            (self.write)(memory)
        })
    }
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
        let layout = Arc::new(Layout::of::<T, R>());
        self.create(of_value::<R>(&layout, value)?, layout.clone()).map(Buffer::new)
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
        self.create(of_bytes(&layout, stream), layout.clone())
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
        let layout = buffer.layout().clone();
        self.overwrite(buffer, of_value::<R>(&layout, value)?)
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
        let layout = buffer.layout().clone();
        self.overwrite(buffer, of_bytes(&layout, stream))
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
        self.reserve_raw(Layout::of::<[T], R>(), len as u32).map(Buffer::new)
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
            memory.write(std::slice::from_ref(&(at..at + 4)), &mut |_, memory| {
                memory.copy(&word.to_le_bytes());
                Ok(())
            })?;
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
        let moved = self.room_for(to, from.footprint())?;
        moved.as_ref().unwrap_or(&to.memory).copy_start_of(&from.memory, from.binding_len())?;
        to.replace(moved, from.footprint(), from.outline().cloned());
        if from.elements().is_some() { to.reshape(from.shape()) } else { Ok(()) }
    }

    fn create(
        &self,
        mut contents: Contents<impl WriteStream>,
        layout: Arc<Layout>,
    ) -> Result<RawBuffer> {
        let memory = self.backend().allocate(contents.footprint.binding_len)?;
        contents.write_to(&memory, &layout)?;
        Ok(RawBuffer::new(memory, layout, contents.footprint, contents.outline))
    }

    fn overwrite(
        &self,
        buffer: &mut RawBuffer,
        mut contents: Contents<impl WriteStream>,
    ) -> Result<()> {
        let moved = self.room_for(buffer, contents.footprint)?;
        contents.write_to(moved.as_ref().unwrap_or(&buffer.memory), buffer.layout())?;
        buffer.replace(moved, contents.footprint, contents.outline);
        Ok(())
    }

    /// New memory, if the buffer's own is too small.
    pub(crate) fn room_for(
        &self,
        buffer: &RawBuffer,
        footprint: Footprint,
    ) -> Result<Option<Memory>> {
        self.check_owns(buffer)?;
        let has_outgrown = footprint.binding_len > buffer.memory.capacity();
        has_outgrown.then(|| self.backend().allocate(footprint.binding_len)).transpose()
    }
}
