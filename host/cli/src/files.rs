//! Reading inputs, and writing outputs whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::{Context, Result};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).within(path.display())
}

/// The files beside a mesh that it names, such as materials and buffers.
#[derive(Default)]
pub struct Companions {
    folder: PathBuf,
    pub opened: Vec<PathBuf>,
}

impl Companions {
    pub fn of(mesh: &Path) -> Self {
        Self { folder: folder_of(mesh).into(), opened: Vec::new() }
    }

    pub fn exists(&self, name: &str) -> bool {
        self.folder.join(name).exists()
    }

    /// Since a file chose the name, it must not be a device or a pipe that never ends.
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let path = self.folder.join(name);
        if !fs::metadata(&path).within(path.display())?.is_file() {
            return Err("not an ordinary file").within(path.display());
        }
        read(self.opened.push_mut(path))
    }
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
            if path.to_string_lossy().ends_with(std::path::is_separator) {
                return Err("that names a folder; add a file name".into());
            }
            let target = resolve(path).ok_or("its folder does not exist")?;
            Ok((tempfile::tempfile_in(folder_of(&target))?, Some(target)))
        };
        let (file, target) = open().within(path.display())?;
        let output = Self { path: path.into(), writer: BufWriter::new(file), target };
        output.spare(inputs).map(|()| output)
    }

    /// As `create` does, for inputs that are learnt of later.
    pub fn spare<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        if self.target.is_some() && inputs.into_iter().any(|input| resolve(input) == self.target) {
            return Err("that is an input too; choose another name for the output")
                .within(self.path.display());
        }
        Ok(())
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
            if let Some(target) = &self.target {
                contents.rewind()?;
                dunnage::container::write_atomically(target, contents)?;
            }
            Ok(())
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
