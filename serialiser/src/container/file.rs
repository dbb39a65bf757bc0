//! Containers as files.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::vec::Vec;

use super::header::{self, Header};
use super::replace::Replacement;
use super::write::{before_stream, layout_of};
use super::{Container, Error, to_vec};
use crate::encode::in_chunks;
use crate::rules::Rules;
use crate::sink::AlignedBytes;
use crate::{Base, DeviceData};

/// Why a file could not be saved or loaded. It displays with the path.
#[derive(Debug)]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// What went wrong.
    pub cause: FileCause,
}

/// The cause of a [`FileError`].
#[derive(Debug)]
pub enum FileCause {
    /// The system could not read or write it.
    Io(io::Error),
    /// It is no sound container, or the value cannot be put in one.
    Container(Error),
}

/// A checked container in memory of its own, which is aligned for everything in it.
pub struct Loaded {
    header: Header,
    bytes: AlignedBytes,
}

impl Loaded {
    /// The container. This checks nothing again.
    pub fn container(&self) -> Container<'_> {
        Container { header: self.header, bytes: &self.bytes }
    }
}

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.container().fmt(f)
    }
}

/// Saves `value` under rules `R`, as [`write_atomically`](super::write_atomically) does. Unless the path is a pipe or a device, the
/// stream is encoded a chunk or one fixed-size value at a time.
///
/// # Errors
/// As [`to_vec`], or if the file cannot be written.
pub fn save<R: Rules>(
    path: impl AsRef<Path>,
    value: &(impl DeviceData + ?Sized),
) -> Result<(), FileError> {
    at_path(path.as_ref(), |path| match Replacement::of(path)? {
        Some(mut new) => {
            write_in_chunks::<R>(value, new.file())?;
            Ok(new.finish()?)
        }
        None => Ok(fs::write(path, to_vec::<R>(value)?)?),
    })
}

/// The checksum comes before what it covers, so the header is written again at the end.
fn write_in_chunks<R: Rules>(
    value: &(impl DeviceData + ?Sized),
    file: &mut File,
) -> Result<(), FileCause> {
    let layout = layout_of::<R, _>(value);
    let (base, (mut header, mut start)) = (layout.base_alignment(), before_stream(&layout)?);
    header.stream_len = Base(base).encoded_len::<R>(value).map_err(Error::from)? as u64;
    header.write(&mut start)?;
    file.write_all(&start)?;

    let mut checksum = crc32fast::Hasher::new();
    checksum.update(&start[header::CHECKED_FROM..]);
    in_chunks::<R>(value, R::SET.origin(base), &mut |chunk| {
        checksum.update(chunk);
        file.write_all(chunk)
    })?;

    header.checksum = checksum.finalize();
    header.write(&mut start)?;
    file.rewind()?;
    Ok(file.write_all(&start[..header::LEN])?)
}

/// Reads a container and checks it. Any other file is refused after its first bytes.
///
/// # Errors
/// As [`Container::open`], or if the file cannot be read.
pub fn load(path: impl AsRef<Path>) -> Result<Loaded, FileError> {
    at_path(path.as_ref(), |path| {
        let (file, mut start) = (File::open(path)?, Vec::new());
        (&file).take(header::LEN as u64).read_to_end(&mut start)?;
        let header = Header::read(&start)?;
        // Memory follows the bytes that are really there. One more than is due shows that some trail.
        let expected = header.end().min(file.metadata()?.len());
        let whole = start.chain(file).take(header.end().saturating_add(1));
        let bytes = AlignedBytes::read_from(whole, header.alignment, expected)?;
        Container::open(&bytes)?;
        Ok(Loaded { header, bytes })
    })
}

fn at_path<T>(
    path: &Path,
    work: impl FnOnce(&Path) -> Result<T, FileCause>,
) -> Result<T, FileError> {
    work(path).map_err(|cause| FileError { path: path.into(), cause })
}

impl From<io::Error> for FileCause {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Error> for FileCause {
    fn from(error: Error) -> Self {
        Self::Container(error)
    }
}

impl fmt::Display for FileCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Container(error) => error.fmt(f),
        }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.cause)
    }
}

impl core::error::Error for FileError {}
