//! What needs no device: sinks, containers, the inspector and random values.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::Write;
use std::sync::Mutex;
use std::time::Instant;

use dunnage::container::{self, Container};
use dunnage::layout::Layout;
use dunnage::random::Random;
use dunnage::rules::Natural;
use dunnage::sink::Slice;
use dunnage::{encode, inspect, to_vec};
use dunnage_benches::{Result, check};

use crate::Survey;
use crate::values::{Particle, jagged, particles};

/// Too large for a stack.
static HEAPLESS: Mutex<heapless::Vec<u8, { 32 << 20 }>> = Mutex::new(heapless::Vec::new());

/// A copy at the best of several offsets, since some are ten times slower than others.
fn memcpy(source: &[u8]) -> (&'static str, impl FnMut() -> Result) {
    let mut memory = vec![1; source.len() + 4096];
    let mut copy =
        move |at: usize| black_box(&mut memory[at..][..source.len()]).copy_from_slice(source);
    let time = |&offset: &usize| {
        let start = Instant::now();
        (0..4).for_each(|_| copy(offset));
        start.elapsed()
    };
    let best = [0, 16, 32, 48, 1040, 2048, 3104].into_iter().min_by_key(time).unwrap_or(0);
    ("`memcpy`", move || {
        copy(best);
        Ok(())
    })
}

pub fn sinks(survey: &mut Survey, len: usize) -> Result {
    let (value, rows) = (particles(len), jagged(len));
    let bytes = to_vec::<Natural>(&value)?;
    let (mut slice, mut kept) = (vec![0; bytes.len()], bytes.clone());
    let mut heapless = HEAPLESS.lock().map_err(|_| "poisoned")?;

    let ours = || Ok(encode::<Natural>(black_box(&value), &mut Slice::new(&mut slice))?);
    survey.race(("encode into a slice", ours), memcpy(&bytes))?;
    let ours = || {
        heapless.clear();
        Ok(encode::<Natural>(black_box(&value), &mut *heapless)?)
    };
    survey.race(("into a `heapless::Vec`", ours), memcpy(&bytes))?;
    let ours = || {
        kept.clear();
        Ok(encode::<Natural>(black_box(&value), &mut kept)?)
    };
    survey.race(("into a reused `AlignedBytes`", ours), memcpy(&bytes))?;
    survey.race(
        ("`to_vec`", || Ok(to_vec::<Natural>(black_box(&value))?)),
        ("a copy to a new `Vec`", || Ok(bytes.to_vec())),
    )?;
    let size = |row: &Vec<u32>| 8 + 4 * row.len();
    let (ours, theirs) = survey.race(
        ("`encoded_len` of jagged rows", || Ok(dunnage::encoded_len::<Natural>(black_box(&rows))?)),
        ("a sum of lengths", || Ok(4 + black_box(&rows).iter().map(size).sum::<usize>())),
    )?;
    let is_right = dunnage::from_bytes::<Natural, Vec<Particle>>(&bytes)? == value;
    check(
        is_right && bytes == slice && bytes == *heapless && bytes == kept && ours == theirs,
        "sinks",
    )
}

pub fn containers(survey: &mut Survey, len: usize) -> Result {
    let (value, folder) = (particles(len), tempfile::tempdir()?);
    let (path, plain_path) = (folder.path().join("ours"), folder.path().join("plain"));
    let bytes = container::to_vec::<Natural>(&value)?;
    survey.race(
        ("`container::to_vec`", || Ok(container::to_vec::<Natural>(black_box(&value))?)),
        ("a copy to a new `Vec`", || Ok(bytes.to_vec())),
    )?;
    let open = || Ok(Container::open(black_box(&bytes))?.view::<Natural, Vec<Particle>>()?.len());
    survey.race(("`Container::open`, `view`", open), memcpy(&bytes))?;
    let write = || {
        let mut file = File::create(&plain_path)?;
        file.write_all(&bytes)?;
        Ok(file.sync_all()?)
    };
    let save = || Ok(container::save::<Natural>(&path, &value)?);
    survey.race(("`container::save`", save), ("`write`, `fsync`", write))?;
    let (loaded, plain) = survey.race(
        ("`container::load`", || Ok(container::load(&path)?)),
        ("`fs::read`", || Ok(fs::read(&plain_path)?)),
    )?;
    check(loaded.container().read::<Natural, Vec<Particle>>()? == value && bytes == plain, "files")
}

pub fn inspection(survey: &mut Survey, len: usize) -> Result {
    let (value, layout) = (particles(len), Layout::of::<Vec<Particle>, Natural>());
    let bytes = to_vec::<Natural>(&value)?;
    let (checked, _) = survey.race(
        ("`inspect::validate`", || Ok(inspect::validate(&layout, black_box(&bytes))?)),
        ("the typed `view`", || Ok(dunnage::view::<Natural, Vec<Particle>>(black_box(&bytes))?)),
    )?;
    let (text, _) = survey.race(
        ("`inspect`, all as text", || Ok(inspect::inspect(&layout, &bytes)?.to_string())),
        ("`{:#?}`", || Ok(format!("{value:#?}"))),
    )?;
    check(checked == bytes.len() && text.matches("is_lit").count() == len, "inspection")
}

pub fn random(survey: &mut Survey, len: usize) -> Result {
    let random = Random::default().length("", len);
    let (ours, theirs) = survey.race(
        ("`Random::value`", || Ok(random.value::<Vec<Particle>>(1)?)),
        ("fastrand by hand", || Ok(particles(black_box(len)))),
    )?;
    check(ours.len() == theirs.len(), "random values")
}
