//! Replaces files atomically.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Replaces a file all at once: after a failure, a kill or a power cut it is whole, old or new.
///
/// The bytes go to a hidden file beside it, which is then renamed, and which a kill leaves behind. A symbolic
/// link is followed, permissions are kept, and a pipe or a device is simply written to.
///
/// # Errors
/// If the file or its folder cannot be written.
pub fn write_atomically(path: &Path, mut contents: impl Read) -> io::Result<()> {
    let Some(mut new) = Replacement::of(path)? else {
        return io::copy(&mut contents, &mut File::create(path)?).map(drop);
    };
    io::copy(&mut contents, new.file())?;
    new.finish()
}

/// A hidden file that takes another's place when it is finished, and is removed if it never is.
pub(super) struct Replacement {
    new: NamedTempFile,
    path: PathBuf,
}

impl Replacement {
    /// `None` if the path is no ordinary file, and so must not be replaced.
    pub(super) fn of(path: &Path) -> io::Result<Option<Self>> {
        let (path, permissions) = match fs::metadata(path) {
            Ok(old) if !old.is_file() => return Ok(None),
            Ok(old) => (fs::canonicalize(path)?, Some(old.permissions())),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) => match fs::read_link(path) {
                Ok(target) => return Self::of(&path.with_file_name(target)),
                Err(_) => (std::path::absolute(path)?, None),
            },
        };
        // `create_new` gives the permissions of any new file, where tempfile's own are for the owner alone.
        let new = tempfile::Builder::new()
            .prefix(".dunnage-")
            .make_in(folder(&path), |at| File::create_new(at))?;
        if let Some(permissions) = permissions {
            new.as_file().set_permissions(permissions)?;
        }
        Ok(Some(Self { new, path }))
    }

    pub(super) fn file(&mut self) -> &mut File {
        self.new.as_file_mut()
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.new.as_file().sync_all()?;
        self.new.persist(&self.path)?;
        // This makes the rename last. Not every system can, and the file is whole either way.
        let _ = File::open(folder(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
