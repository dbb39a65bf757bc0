//! Saving and loading.

use std::fs;

use dunnage::container::{Error, FileCause, load, save, to_vec};
use dunnage::random::Random;
use dunnage::rules::{Natural, Rules, Storage};
use dunnage::{Append, Columns, DeviceData};
use dunnage_tests::version_1::{every_kind, lit};

use crate::{Log, log, small};

#[test]
fn a_loaded_file_is_aligned_for_slices() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("año 1.dunnage");
    for len in [0, 3, 100_000] {
        let samples: Vec<u32> = (0..len).collect();
        save::<Natural>(&path, &Log { is_closed: false, samples: samples.clone() }).unwrap();
        let loaded = load(&path).unwrap();
        let view = loaded.container().view::<Natural, Log>().unwrap();
        assert_eq!(view.samples.as_slice().unwrap(), samples);
        assert_eq!(view.samples.as_bytes().as_ptr().addr() % 64, 0);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_file_saved_in_chunks_has_the_bytes_of_one_made_in_memory() {
    fn same<R: Rules>(value: &impl DeviceData) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("value");
        save::<R>(&path, value).unwrap();
        assert!(to_vec::<R>(value).unwrap() == fs::read(&path).unwrap());
    }
    type Arrays = (Vec<(bool, u64)>, Vec<Vec<(String, u64)>>);
    let random = Random::default().max_len(3).length("0", 9).length("", 20_000);
    let (records, rows): Arrays = (random.value(1).unwrap(), random.value(2).unwrap());
    let append = Append { items: records.clone(), capacity: 70_000 };
    let value = (every_kind(), Columns(records.clone()), append, records, rows, "é".repeat(99_999));
    same::<Natural>(&value);
    let stream = dunnage::to_vec::<Natural>(&(&value.3[..], &value.4[..])).unwrap();
    same::<Natural>(&dunnage::view::<Natural, Arrays>(&stream).unwrap());
    same::<Storage>(&lit());
}

#[test]
fn errors_name_the_file_and_a_claimed_length_reserves_no_memory() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge");
    assert!(load(&path).unwrap_err().to_string().starts_with(&format!("{}: ", path.display())));
    let mut bytes = small();
    bytes[24..32].fill(0xFF);
    fs::write(&path, &bytes).unwrap();
    let expected = Error::Truncated { needed: u64::MAX, found: bytes.len() };
    assert!(matches!(load(&path).unwrap_err().cause, FileCause::Container(e) if e == expected));
    fs::write(&path, [small(), vec![0]].concat()).unwrap();
    assert!(load(&path).unwrap_err().to_string().ends_with("more bytes follow it"));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use super::*;

    #[test]
    fn an_endless_file_is_refused_at_once() {
        let error = load("/dev/zero").unwrap_err();
        assert!(matches!(error.cause, FileCause::Container(Error::NotAContainer)));
    }

    #[test]
    fn saving_follows_a_link_and_keeps_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let [real, link, plain] = ["real", "link", "plain"].map(|name| folder.path().join(name));
        let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        save::<Natural>(&real, &1u8).unwrap();
        fs::write(&plain, "").unwrap();
        assert_eq!(mode(&real), mode(&plain));

        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        save::<Natural>(&link, &log()).unwrap();
        assert_eq!((fs::read(&real).unwrap(), mode(&real)), (small(), 0o640));
        assert!(link.is_symlink());
    }

    #[test]
    fn saving_through_a_link_to_nothing_makes_its_target() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        symlink("real", &link).unwrap();
        save::<Natural>(&link, &log()).unwrap();
        assert!(link.is_symlink() && fs::read(folder.path().join("real")).unwrap() == small());
    }

    /// The test runs itself under a limit on file sizes. That kills it in the middle of its write or, with
    /// the signal ignored, makes the write fail.
    #[test]
    fn a_failed_or_killed_save_leaves_the_old_file_whole() {
        const PATH: &str = "DUNNAGE_TEST_SAVE_TO";
        if let Some(path) = std::env::var_os(PATH) {
            let error = save::<Natural>(path, &vec![0u8; 1 << 20]).unwrap_err();
            assert!(error.to_string().contains("too large"), "{error}");
            return;
        }
        for is_killed in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("log");
            save::<Natural>(&path, &log()).unwrap();
            let ignore = if is_killed { "" } else { "trap '' XFSZ;" };
            let output = Command::new("sh")
                .args(["-c", &format!("{ignore} ulimit -c 0; ulimit -f 64; exec \"$0\" \"$1\"")])
                .arg(std::env::current_exe().unwrap())
                .arg("a_failed_or_killed_save")
                .env(PATH, &path)
                .output()
                .unwrap();
            let (status, stdout) = (output.status, String::from_utf8_lossy(&output.stdout));
            assert!(if is_killed {
                status.signal().is_some()
            } else {
                stdout.contains("1 passed")
            });
            assert_eq!(fs::read(&path).unwrap(), small());
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1 + usize::from(is_killed));
        }
    }
}
