//! Reading inputs, and writing outputs whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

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
    writer: BufWriter<File>,
    /// `None` for a device or a pipe, which is written directly: a rename would replace it.
    temporary: Option<tempfile::TempPath>,
}

impl Output {
    /// Fails if `path` is one of `inputs`, which it would destroy.
    pub fn create<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let open = || -> Result<Self> {
            if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
                let writer = BufWriter::new(File::create(path)?);
                return Ok(Self { path: path.into(), writer, temporary: None });
            }
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            if inputs
                .into_iter()
                .any(|input| input.canonicalize().is_ok_and(|input| input == target))
            {
                return Err("that is an input too; choose another name for the output".into());
            }
            let folder = target
                .parent()
                .filter(|folder| folder.is_dir())
                .ok_or("its folder does not exist")?;
            let made = tempfile::Builder::new().make_in(folder, |name| File::create_new(name));
            let (file, temporary) = made.map(NamedTempFile::into_parts)?;
            Ok(Self { path: target, writer: BufWriter::new(file), temporary: Some(temporary) })
        };
        open().within(path.display())
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).within(self.path.display())
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.flush().within(self.path.display())?;
        let Some(temporary) = self.temporary else { return Ok(()) };
        self.writer.get_ref().sync_all().within(self.path.display())?;
        temporary.persist(&self.path).within(self.path.display())
    }
}
