//! `inspect` and `wgsl`, on types that the command was not built with.

use std::process::Command;

use dunnage::layout::{Alignment, Kind, LayoutBuilder, MemberOptions, Scalar};
use dunnage::rules::{Natural, RuleSet, Storage};
use dunnage::{DeviceData, container};
use serde_json::{Value, json};

#[derive(DeviceData)]
enum Mode {
    Idle,
    Moving { speed: f32 },
}

#[derive(DeviceData)]
struct DataLog {
    serial: u64,
    modes: Vec<Mode>,
}

fn log() -> Vec<u8> {
    let modes = [f32::NAN, 0.5].map(|speed| Mode::Moving { speed }).into_iter().chain([Mode::Idle]);
    container::to_vec::<Natural>(&DataLog { serial: u64::MAX, modes: modes.collect() })
        .unwrap()
        .to_vec()
}

/// The exit status, standard output and standard error of a command on a file of these bytes.
fn dunnage(arguments: &str, bytes: &[u8]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a file"), bytes).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dunnage"));
    let output =
        command.current_dir(&folder).args(arguments.split(' ')).arg("a file").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn printed(arguments: &str, bytes: &[u8]) -> String {
    let (status, stdout, stderr) = dunnage(arguments, bytes);
    assert_eq!((status, stderr.as_str()), (0, ""));
    stdout
}

fn object(arguments: &str, bytes: &[u8]) -> Value {
    serde_json::from_str(&printed(&format!("{arguments} --json"), bytes)).unwrap()
}

fn parsed(wgsl: &str) -> naga::Module {
    naga::front::wgsl::parse_str(wgsl)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)))
}

#[test]
fn inspect_shows_values_types_and_padding() {
    let text = printed("inspect --elements 2 --types --map", &log());
    for expected in [
        "rules        Natural, base alignment 16\n",
        "       0        8    serial: u64 = 18446744073709551615\n",
        "      24        4        speed: f32 = 0.5\n                       and 1 more\n",
        "Mode: size 8, alignment 4\n       1  Idle = 0\n       4  Moving = 1\n",
        "       0  ########+++++...####+...####\n",
    ] {
        assert!(text.contains(expected), "{expected}is not in\n{text}");
    }
}

#[test]
fn inspect_gives_json_that_loses_nothing() {
    let json = object("inspect --types --map", &log());
    let (serial, modes) = (&json["value"]["parts"][0], &json["value"]["parts"][1]);
    let speed = |index: usize| &modes["parts"][index]["parts"][0]["parts"][0]["value"];
    assert_eq!(
        *serial,
        json!({ "name": "serial", "type": "u64", "offset": 0, "size": 8, "value": "18446744073709551615" })
    );
    assert_eq!([speed(0), speed(1)], [&json!("NaN"), &json!(0.5)]);
    assert_eq!([&modes["length"], &modes["parts"][2]["variant"]], [&json!(3), &json!("Idle")]);
    assert_eq!([&json["stream_bytes"], &json["types"][1]["size"]], [36, 8]);
    assert_eq!(json["map"][2], json!({ "offset": 13, "size": 3, "use": "padding" }));
}

#[test]
fn wgsl_is_named_after_the_type_or_as_asked() {
    let json = object("wgsl", &log());
    let shader = "fn f() -> bool { data_log_open(); return data_log_modes(0).tag == Mode_Idle; }";
    parsed(&format!("{}{shader}", json["wgsl"].as_str().unwrap()));
    assert_eq!(json["open"], "data_log_open");
    assert_eq!(
        log()[json["bind_offset"].as_u64().unwrap() as usize..][..9],
        *b"\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x03"
    );

    let text = printed("wgsl --name out --group 2 --binding 5 --writable", &log());
    assert!(text.contains("@group(2) @binding(5) var<storage, read_write> out_words"));
    parsed(&format!("{text}fn f() {{ out_serial_set(vec2u()); }}"));

    let plain = container::to_vec::<Storage>(&(1u32, vec![2.0f32])).unwrap();
    parsed(&format!("{}fn f() -> f32 {{ return p._1[0]; }}", printed("wgsl --name p", &plain)));
}

#[test]
fn names_and_strings_from_a_file_stay_text() {
    let hostile = "\"}\nfn injected() {} \u{1b}[2J\u{202e}";
    let mut builder = LayoutBuilder::new(RuleSet::Natural);
    let mut node = builder.add(hostile, Kind::Scalar(Scalar::U8), Alignment::ONE, &[]).unwrap();
    for kind in [Kind::String, Kind::Struct, Kind::Enum(Scalar::U32)] {
        node = builder
            .add(hostile, kind, Alignment::ONE, &[(hostile, node, MemberOptions::NONE)])
            .unwrap();
    }
    let stream = dunnage::to_vec::<Natural>(&(0u32, hostile)).unwrap();
    let bytes = container::from_stream(&builder.finish(node).unwrap(), &stream).unwrap();

    let (text, wgsl) = (printed("inspect --types", &bytes), printed("wgsl", &bytes));
    assert!(!(text + &wgsl).contains(['\u{1b}', '\u{202e}']));
    assert!(parsed(&wgsl).functions.iter().all(|(_, f)| f.name.as_deref() != Some("injected")));
    let field = &object("inspect", &bytes)["value"]["parts"][0]["parts"][0];
    assert_eq!([&field["name"], &field["value"]], [hostile; 2]);
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let (mut damaged, mut newer) = (log(), log());
    (damaged[60], newer[8]) = (0xAA, 7);
    for (bytes, fault) in [
        (&b"v 0 0 0"[..], "not a dunnage container"),
        (&log()[..100], "the container is cut short"),
        (&damaged, "the container is damaged"),
        (&newer, "the container has format version 7"),
    ] {
        for command in ["inspect", "wgsl"] {
            let (status, stdout, stderr) = dunnage(command, bytes);
            assert_eq!((status, stdout.as_str()), (1, ""));
            assert!(stderr.starts_with(&format!("error: a file: {fault}")), "{stderr}");
        }
    }
}
