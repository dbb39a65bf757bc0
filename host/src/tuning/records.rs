//! The cache of one kernel on one device: its rows, and the file that processes share them by.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dunnage::container::write_atomically;
use dunnage_kernels::Failure;
use futures_channel::oneshot;

use super::{Library, LibraryError, Row, Scope};
use crate::backend::lock;

pub(super) struct Records {
    pub file: Option<PathBuf>,
    known: Mutex<Known>,
    /// Ends when the last tuning that has asked for a turn does.
    last_turn: Mutex<Option<oneshot::Receiver<()>>>,
}

#[derive(Default)]
struct Known {
    /// In a library's order: by scope, then size, then time.
    rows: Vec<Row>,
    /// What was wrong with the file when it was last read.
    damage: Option<String>,
}

impl Records {
    pub fn open(file: Option<PathBuf>) -> Self {
        let records = Self { file, known: Mutex::default(), last_turn: Mutex::default() };
        records.refresh();
        records
    }

    /// Waits for other tunings of this kernel. The turn lasts until the result is dropped.
    pub async fn take_turn(&self) -> oneshot::Sender<()> {
        let (turn, ended) = oneshot::channel();
        let earlier = lock(&self.last_turn).replace(ended);
        if let Some(earlier) = earlier {
            _ = earlier.await;
        }
        turn
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.known).rows.is_empty()
    }

    pub fn rows(&self) -> Vec<Row> {
        lock(&self.known).rows.clone()
    }

    pub fn damage(&self) -> Option<String> {
        lock(&self.known).damage.clone()
    }

    /// One measurement, fastest first, whose sizes round up to the same powers of two as `sizes`
    /// and which tried all of `variants`.
    pub fn measurement(&self, scope: &Scope, sizes: &[u32], variants: &[&str]) -> Option<Vec<Row>> {
        let rounded = |size: &u32| (*size > 0).then(|| u64::from(*size).next_power_of_two());
        let fits = |rows: &&[Row]| {
            rows[0].sizes.iter().map(rounded).eq(sizes.iter().map(rounded))
                && *rows[0].scope == *scope
                && variants.iter().all(|name| rows.iter().any(|row| *row.variant == **name))
        };
        let known = lock(&self.known);
        let found = known.rows.chunk_by(is_same_problem).filter(fits);
        found.min_by_key(|rows| rows[0].sizes != sizes).map(<[Row]>::to_vec)
    }

    /// Learns what other processes have measured.
    pub fn refresh(&self) {
        let Some(file) = &self.file else { return };
        let merged = match Library::load(file) {
            Ok(library) => self.merge(library.rows().collect()).map(drop),
            Err(LibraryError::File { cause, .. }) if is_absence(&cause) => Ok(()),
            Err(error) => Err(error),
        };
        lock(&self.known).damage = merged
            .err()
            .map(|error| format!("the tuning cache cannot be read, and is ignored: {error}"));
    }

    /// Keeps new rows. They are kept in memory even if the file cannot be written.
    pub fn add(&self, rows: Vec<Row>) -> Result<(), String> {
        let Some(file) = &self.file else {
            return self
                .merge(rows)
                .map(drop)
                .map_err(|error| format!("the result is not kept: {error}"));
        };
        let save = || -> Result<(), Failure> {
            let guard = lock_folder(file);
            self.refresh();
            let library = self.merge(rows)?;
            let _held = guard?;
            write_atomically(file, library.as_bytes())?;
            lock(&self.known).damage = None;
            Ok(())
        };
        save().map_err(|error| {
            format!("the tuning cache cannot be written: {}: {error}", file.display())
        })
    }

    /// Each new row replaces any of the same problem and variant.
    fn merge(&self, new: Vec<Row>) -> Result<Library, LibraryError> {
        let mut known = lock(&self.known);
        let rows = known.rows.iter().cloned().chain(new);
        let key = |row: Row| ((row.scope.clone(), row.sizes.clone(), row.variant.clone()), row);
        let latest: BTreeMap<_, _> = rows.map(key).collect();
        let library = Library::from_rows(latest.into_values())?;
        known.rows = library.rows().collect();
        Ok(library)
    }
}

fn is_same_problem(a: &Row, b: &Row) -> bool {
    a.sizes == b.sizes && a.scope == b.scope
}

fn is_absence(error: &LibraryError) -> bool {
    matches!(error, LibraryError::Io(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}

/// Keeps other writers out until the result is dropped. The cache file itself cannot carry the
/// lock, since each write replaces it.
fn lock_folder(file: &Path) -> std::io::Result<File> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    let guard = File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(file.with_file_name(".lock"))?;
    guard.lock()?;
    Ok(guard)
}
