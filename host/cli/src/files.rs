//! Reading inputs, and writing outputs whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::{Context, Result};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).within(path.display())
}

/// Reads a file that another file named, and so must not be a device or a pipe that never ends.
pub fn read_companion(path: &Path) -> Result<Vec<u8>> {
    if !fs::metadata(path).within(path.display())?.is_file() {
        return Err("not an ordinary file").within(path.display());
    }
    read(path)
}

/// A file that takes its name only once it is complete. Make it before the work, so that a bad
/// path is found at once.
pub struct Output {
    path: PathBuf,
    /// To a file with no name, which the system removes if the command is killed.
    writer: BufWriter<File>,
    /// Where `path` leads. `None` for a device or a pipe, which is written directly: a rename would
    /// replace it.
    target: Option<PathBuf>,
}

impl Output {
    /// Fails if `path` is one of `inputs`, which it would destroy.
    pub fn create<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let open = || -> Result<_> {
            if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
                return Ok((File::create(path)?, None));
            }
            let target = resolve(path).ok_or("its folder does not exist")?;
            if inputs.into_iter().any(|input| resolve(input).as_ref() == Some(&target)) {
                return Err("that is an input too; choose another name for the output".into());
            }
            Ok((tempfile::tempfile_in(folder_of(&target))?, Some(target)))
        };
        let (file, target) = open().within(path.display())?;
        Ok(Self { path: path.into(), writer: BufWriter::new(file), target })
    }

    pub fn would_replace(&self, other: &Self) -> bool {
        self.target.is_some() && self.target == other.target
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).within(self.path.display())
    }

    pub fn finish(self) -> Result<()> {
        let finish = || -> Result<()> {
            let mut contents = self.writer.into_inner()?;
            let Some(target) = &self.target else { return Ok(()) };
            // `create_new` gives the permissions of any new file, where tempfile's own are private.
            let create = |name: &Path| File::create_new(name);
            let mut named = tempfile::Builder::new().make_in(folder_of(target), create)?;
            if let Ok(old) = fs::metadata(target) {
                named.as_file().set_permissions(old.permissions())?;
            }
            contents.rewind()?;
            io::copy(&mut contents, named.as_file_mut())?;
            named.as_file().sync_all()?;
            Ok(named.persist(target).map(drop)?)
        };
        finish().within(self.path.display())
    }
}

/// The one name of a file that need not exist, if its folder does.
fn resolve(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let folder = folder_of(&std::path::absolute(path).ok()?).canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    })
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
