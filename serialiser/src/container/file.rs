//! Containers as files.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::vec::Vec;

use super::header::{self, Header};
use super::{Container, Error, to_vec};
use crate::DeviceData;
use crate::rules::Rules;
use crate::sink::AlignedBytes;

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

/// Saves `value` under rules `R`, by [`write_atomically`].
///
/// # Errors
/// As [`to_vec`], or if the file cannot be written.
pub fn save<R: Rules>(
    path: impl AsRef<Path>,
    value: &(impl DeviceData + ?Sized),
) -> Result<(), FileError> {
    at_path(path.as_ref(), |path| Ok(write_atomically(path, &to_vec::<R>(value)?)?))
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

/// Replaces a file all at once: after a failure, a kill or a power cut it is whole, old or new.
///
/// The bytes go to a hidden file beside it, which is then renamed, and which a kill leaves behind. A symbolic
/// link is followed, permissions are kept, and a pipe or a device is simply written to.
///
/// # Errors
/// If the file or its folder cannot be written.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    let path = match &old {
        Some(old) if !old.is_file() => return fs::write(path, bytes),
        Some(_) => fs::canonicalize(path)?,
        None => std::path::absolute(path)?,
    };
    let folder = path.parent().unwrap_or(&path);
    // `create_new` gives the permissions of any new file, where tempfile's own are for the owner alone.
    let mut new =
        tempfile::Builder::new().prefix(".dunnage-").make_in(folder, |at| File::create_new(at))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(&path)?;
    // This makes the rename last. Not every system can, and the file is whole either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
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
