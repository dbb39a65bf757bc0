use super::header::{self, Header};
use super::{Error, description};
use crate::layout::{Alignment, Layout};
use crate::rules::Rules;
use crate::sink::{AlignedBytes, Sink};
use crate::{Base, DeviceData, ErrorKind, inspect};

/// A container that holds `value` under rules `R`, in a new buffer that is aligned for it.
///
/// # Errors
/// If an array is too long for its `u32` count, or the type is past a limit of the format.
pub fn to_vec<R: Rules>(value: &(impl DeviceData + ?Sized)) -> Result<AlignedBytes, Error> {
    // The buffer's length already counts the lead-in, so values align as if there were no base.
    let base = Base(Alignment::MAX_STORED);
    wrap(&layout_of::<R, _>(value), |bytes| base.encode::<R>(value, bytes).map(drop))
}

pub(super) fn layout_of<R: Rules, T: DeviceData + ?Sized>(_: &T) -> Layout {
    Layout::of::<T, R>()
}

/// A container for a stream that is written already, such as a [`Serialiser`](crate::Serialiser)'s. Bytes
/// after the value are left out.
///
/// # Errors
/// If the stream is not a value of the layout, or the layout is past a limit of the format.
pub fn from_stream(layout: &Layout, stream: &[u8]) -> Result<AlignedBytes, Error> {
    let stream = &stream[..inspect::validate(layout, stream)?];
    wrap(layout, |bytes| append(bytes, stream.len(), stream))
}

fn wrap(
    layout: &Layout,
    add_stream: impl FnOnce(&mut AlignedBytes) -> Result<(), crate::Error>,
) -> Result<AlignedBytes, Error> {
    let (mut header, mut bytes) = before_stream(layout)?;
    add_stream(&mut bytes)?;
    header.stream_len = (bytes.len() - header.stream_offset) as u64;
    header.write(&mut bytes)?;
    header.checksum = header::checksum(&bytes);
    header.write(&mut bytes)?;
    Ok(bytes)
}

/// A header, and a container as far as its stream, in which that header is still to be written.
pub(super) fn before_stream(layout: &Layout) -> Result<(Header, AlignedBytes), Error> {
    let description = description::write(layout)?;
    let header = Header::describing(layout, description.len())?;
    // A type that every reader would refuse is refused now, while the data still exists.
    description::read(&description, layout.rules())?;

    let mut bytes = AlignedBytes::with_capacity(header.alignment, header.stream_offset);
    append(&mut bytes, header::LEN, &[])?;
    append(&mut bytes, header.stream_offset - header::LEN, &description)?;
    Ok((header, bytes))
}

/// Adds `content`, and zeros up to `len` bytes.
fn append(bytes: &mut AlignedBytes, len: usize, content: &[u8]) -> Result<(), crate::Error> {
    let offset = bytes.len();
    bytes.append(len, Alignment::ONE, |writer| writer.put(content)).map_err(|full| {
        crate::Error::new(ErrorKind::SinkFull { needed: len, left: full.left }, offset)
    })
}
