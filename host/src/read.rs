//! Values back from the device.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use dunnage::rules::{Natural, Rules};
use dunnage::{Base, DeviceData, View};

use crate::backend::{Mapped, Wait};
use crate::{Buffer, Client, RawBuffer, Result};

impl Client {
    /// Waits for all work so far, and decodes the buffer as any type of its layout.
    ///
    /// # Errors
    /// If the bytes are not a value of the type, if the buffer is another client's, or as
    /// [`sync`](Self::sync).
    pub fn read<T: DeviceData>(&self, buffer: &Buffer<impl DeviceData, impl Rules>) -> Result<T> {
        pollster::block_on(self.decode(buffer, Wait::Blocking))
    }

    /// As [`read`](Self::read), without blocking.
    ///
    /// # Errors
    /// As that.
    pub async fn read_async<T: DeviceData>(
        &self,
        buffer: &Buffer<impl DeviceData, impl Rules>,
    ) -> Result<T> {
        self.decode(buffer, Wait::Yielding).await
    }

    /// As [`read`](Self::read), for the stream itself, without its lead-in.
    ///
    /// # Errors
    /// If the buffer is another client's, or as [`sync`](Self::sync).
    pub fn read_bytes(&self, buffer: &RawBuffer) -> Result<Vec<u8>> {
        pollster::block_on(self.with_stream(buffer, Wait::Blocking, <[u8]>::to_vec))
    }

    /// As [`read_bytes`](Self::read_bytes), without blocking.
    ///
    /// # Errors
    /// As that.
    pub async fn read_bytes_async(&self, buffer: &RawBuffer) -> Result<Vec<u8>> {
        self.with_stream(buffer, Wait::Yielding, <[u8]>::to_vec).await
    }

    /// Waits for all work so far, and lends the value in place. On unified memory that is the
    /// buffer itself, with no copy, which is why the device may not use it meanwhile.
    ///
    /// ```
    /// # let gpu = dunnage_host::Client::cpu();
    /// let mut buffer = gpu.upload(&vec![1.5f32, 2.5])?;
    /// let view = gpu.view(&mut buffer)?;
    /// assert_eq!(view.get()?.as_slice()?, [1.5, 2.5]);
    /// # Ok::<(), dunnage_host::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`read_bytes`](Self::read_bytes).
    pub fn view<'a, S, R>(&self, buffer: &'a mut Buffer<S, R>) -> Result<BufferView<'a, S, R>> {
        pollster::block_on(self.map(buffer, Wait::Blocking))
    }

    /// As [`view`](Self::view), without blocking.
    ///
    /// # Errors
    /// As that.
    pub async fn view_async<'a, S, R>(
        &self,
        buffer: &'a mut Buffer<S, R>,
    ) -> Result<BufferView<'a, S, R>> {
        self.map(buffer, Wait::Yielding).await
    }

    async fn decode<T: DeviceData, S: DeviceData, R: Rules>(
        &self,
        buffer: &Buffer<S, R>,
        wait: Wait,
    ) -> Result<T> {
        const { dunnage::assert_same_layout::<T, S>() };
        Ok(self.with_stream(buffer, wait, |stream| buffer.base().read::<R, T>(stream)).await??)
    }

    pub(crate) async fn with_stream<T>(
        &self,
        buffer: &RawBuffer,
        wait: Wait,
        decode: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.check_owns(buffer)?;
        buffer
            .memory
            .read(buffer.binding_len(), wait, |bytes| decode(&bytes[buffer.stream_range()]))
            .await
    }

    async fn map<'a, S, R>(
        &self,
        buffer: &'a mut Buffer<S, R>,
        wait: Wait,
    ) -> Result<BufferView<'a, S, R>> {
        self.check_owns(buffer)?;
        let mapped = buffer.memory.view(buffer.binding_len(), wait).await?;
        Ok(BufferView {
            mapped,
            stream: buffer.stream_range(),
            base: buffer.base(),
            buffer: PhantomData,
        })
    }
}

/// A buffer's value where the host can read it. [`Client::view`] makes one.
pub struct BufferView<'a, S, R = Natural> {
    mapped: Mapped,
    stream: Range<usize>,
    base: Base,
    buffer: PhantomData<&'a mut Buffer<S, R>>,
}

impl<S, R> BufferView<'_, S, R> {
    /// The stream, without its lead-in.
    pub fn bytes(&self) -> &[u8] {
        &self.mapped[self.stream.clone()]
    }
}

impl<S: DeviceData, R: Rules> BufferView<'_, S, R> {
    /// The value in place, with no allocation.
    ///
    /// # Errors
    /// If the bytes are not a value of the type.
    pub fn get(&self) -> Result<View<'_, S, R>> {
        Ok(self.base.view::<R, S>(self.bytes())?)
    }
}

/// Without this the borrow of the buffer would end at the view's last use, while it is still mapped.
impl<S, R> Drop for BufferView<'_, S, R> {
    fn drop(&mut self) {}
}

impl<S, R> fmt::Debug for BufferView<'_, S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BufferView").field("stream_len", &self.stream.len()).finish_non_exhaustive()
    }
}
