//! What is remembered, where, and what happens when that goes wrong.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use dunnage_host::tuning::{Hardware, Library, Policy, Problem, Reason, Selector, Store, Tuning};
use dunnage_host::{Client, Kernel, Variant};

use crate::script::{Script, assert_says, double, doubling, gpu};

fn at(folder: &Path) -> Store {
    Store::Folder(folder.into())
}

fn cache_file(script: &Script, folder: &Path) -> PathBuf {
    script.client(at(folder)).selector().cache_file(&script.slow_and_fast()).unwrap()
}

/// A new client and a newly made kernel, which share nothing with earlier ones but the folder.
fn afresh(
    script: &Script,
    folder: &Path,
    width: u32,
) -> std::sync::Arc<dunnage_host::tuning::Choice> {
    double(&script.client(at(folder)), &script.slow_and_fast(), width)
}

#[test]
fn no_file_is_a_quiet_miss_and_the_folder_is_made() {
    let (script, temporary) = (Script::default(), tempfile::tempdir().unwrap());
    let folder = temporary.path().join("not/yet");
    let first = afresh(&script, &folder, 3);
    assert_eq!((&first.reason, first.warnings.len()), (&Reason::Measured, 0));
    let second = afresh(&script, &folder, 4);
    assert_eq!((&second.reason, &second.trials), (&Reason::Cached, &first.trials));
}

#[test]
fn a_changed_shader_variant_set_or_driver_is_a_miss() {
    let (folder, device) = (tempfile::tempdir().unwrap(), gpu());
    let tuning = || Tuning { cache: at(folder.path()), ..Tuning::default() };
    let kernel = |comment: &str, names: &[&str]| -> Kernel {
        let source = format!("fn main(i: u32) {{ data_set(i, 2u * data(i)); }} // {comment}");
        doubling(names.iter().map(|name| Variant::new(*name).wgsl(&*source)))
    };
    let reason = |kernel| double(&device.with_tuning(tuning()), &kernel, 3).reason.clone();
    assert_eq!(reason(kernel("x", &["a", "b"])), Reason::Measured);
    assert_eq!(reason(kernel("x", &["a", "b"])), Reason::Cached);
    assert_eq!(reason(kernel("y", &["a", "b"])), Reason::Measured);
    assert_eq!(reason(kernel("x", &["a", "b", "c"])), Reason::Measured);

    let problem = Problem::new(&kernel("x", &["a", "b"]), [("height", 1), ("width", 3)]).unwrap();
    let hits = |hardware| Selector::new(tuning(), hardware).select(&problem).is_some();
    let this = Hardware::from(device.info());
    assert!(hits(this.clone()));
    assert!(!hits(Hardware { driver: format!("{} and a patch", this.driver), ..this.clone() }));
    assert!(!hits(Hardware { device_id: this.device_id + 1, ..this }));
}

#[test]
fn a_damaged_cache_is_a_reported_miss_and_is_replaced() {
    let (script, folder) = (Script::default(), tempfile::tempdir().unwrap());
    let file = cache_file(&script, folder.path());
    let damages: [fn(&mut Vec<u8>); 3] =
        [|it| it.truncate(100), |it| *it.last_mut().unwrap() ^= 1, Vec::clear];
    for damage in damages {
        afresh(&script, folder.path(), 3);
        let mut bytes = fs::read(&file).unwrap();
        damage(&mut bytes);
        fs::write(&file, bytes).unwrap();
        let choice = afresh(&script, folder.path(), 3);
        assert_says(choice, &["measured just now", "cannot be read", file.to_str().unwrap()]);
        let mended = afresh(&script, folder.path(), 3);
        assert_eq!((&mended.reason, mended.warnings.len()), (&Reason::Cached, 0));
    }
}

#[test]
fn an_unwritable_cache_is_a_warning_and_memory_takes_its_place() {
    let (script, file) = (Script::default(), tempfile::NamedTempFile::new().unwrap());
    let (client, kernel) =
        (script.client(at(&file.path().join("below a file"))), script.slow_and_fast());
    let choice = double(&client, &kernel, 3);
    assert_eq!((&*choice.variant, choice.warnings.len()), ("fast", 1));
    assert_says(&choice.warnings[0], &["cannot be written", "below a file"]);
    assert_eq!(double(&client, &kernel, 4).reason, Reason::Cached);
}

#[test]
fn a_cache_file_is_a_library_that_predicts_other_sizes() {
    let (script, folder) = (Script::default(), tempfile::tempdir().unwrap());
    afresh(&script, folder.path(), 3);
    let policy = Policy::Predict(Library::load(cache_file(&script, folder.path())).unwrap());
    let client = Client::cpu().with_tuning(Tuning { policy, ..script.tuning(Store::Memory) });
    assert_says(
        double(&client, &script.slow_and_fast(), 300),
        &["fast: the library's nearest row, at sizes [1, 3]"],
    );
}

/// These processes find the user's cache folder by their environment, which Windows ignores.
#[cfg(unix)]
#[test]
fn processes_share_the_users_cache_and_lose_none_of_each_others_rows() {
    const WIDTHS: &str = "TUNING_TEST_WIDTHS";
    if let Ok(widths) = std::env::var(WIDTHS) {
        let script = Script::default();
        let (client, kernel) = (script.client(Store::default()), script.slow_and_fast());
        widths.split(' ').for_each(|width| drop(double(&client, &kernel, width.parse().unwrap())));
        return println!("spent {} us", script.micros());
    }
    let home = tempfile::tempdir().unwrap();
    let start_from = |program: &Path, widths: &str| {
        let mut command = Command::new(program);
        command.args(["processes_share_the_users_cache", "--nocapture"]).stdout(Stdio::piped());
        command
            .env(WIDTHS, widths)
            .env("HOME", home.path())
            .env_remove("XDG_CACHE_HOME")
            .spawn()
            .unwrap()
    };
    let this = std::env::current_exe().unwrap();
    let start = |widths: &str| start_from(&this, widths);
    let finish =
        |child: Child| String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let shares = ["1 16 256", "2 32 512", "4 64 1024", "8 128 2048"];
    for output in shares.map(start).map(finish) {
        assert_says(output, &["spent 39000 us"]);
    }
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 1);
    // Twelve launches of the fast variant, and nothing else.
    assert_says(finish(start(&shares.join(" "))), &["spent 12000 us"]);

    // Another program's Rust forms may differ under the same names, so it measures for itself.
    let other = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    assert!(
        Command::new("cp").arg(&this).arg(other.path().join("copy")).status().unwrap().success()
    );
    assert_says(finish(start_from(&other.path().join("copy"), "1")), &["spent 13000 us"]);
}
