//! `dunnage tune`, run as a user runs it.

#[expect(dead_code, reason = "the parts for meshes and rays are not needed here")]
#[path = "trace/sandbox.rs"]
mod sandbox;

use sandbox::{Sandbox, stderr};
use serde_json::Value;

fn counts(report: &Value) -> [u64; 2] {
    ["measured", "cached"].map(|count| report[count].as_u64().unwrap())
}

#[test]
fn sizes_are_measured_once_and_can_be_exported_and_predicted_from() {
    let sandbox = Sandbox::new();
    let first = sandbox.json("tune --cache my+cache --size 8x3x7 8x4x7");
    assert_eq!(counts(&first), [1, 1]);
    let variants = first["sizes"][0]["variants"].as_array().unwrap();
    assert_eq!(variants[0]["name"], first["sizes"][0]["variant"]);
    assert_eq!(variants.iter().filter(|it| it["nanoseconds"].is_u64()).count(), 7);
    assert_eq!(variants[9]["left_out"], "not eligible: needs k % 8 == 0, and k is 7");

    let second =
        sandbox.json("tune --cache my+cache --size 8x3x7 --size 7x3x5 --export library.txt");
    assert_eq!(counts(&second), [0, 2]);
    assert_eq!(sandbox.json("tune --library library.txt --export library.bin")["library_rows"], 8);
    sandbox.json("tune --library library.bin --export again.txt");
    assert_eq!(sandbox.read("again.txt"), sandbox.read("library.txt"));

    let predicted = sandbox.json("tune --library library.bin --size 5000x3x7");
    assert_eq!(
        (counts(&predicted), &predicted["sizes"][0]["variant"]),
        ([0, 0], &variants[0]["name"])
    );
    let transposed = sandbox.json("tune --library library.bin --size 8x3x7 --transpose b");
    assert_eq!(transposed["sizes"][0]["reason"], "the library's fallback");
}

#[test]
fn a_cache_that_cannot_be_written_is_only_a_warning() {
    let output = Sandbox::new().command("tune --cache square.obj --size 2x2x3").output().unwrap();
    assert!(
        output.status.success()
            && stderr(&output).contains("warning: the tuning cache cannot be written")
    );
    assert!(String::from_utf8(output.stdout).unwrap().contains("1 measured, 0 from the cache"));
}

#[test]
fn bad_sizes_and_libraries_are_refused_before_any_work() {
    let sandbox = Sandbox::new();
    for size in ["4x4", "4x4x4x4", "4x0x4", "4x4x99999999999"] {
        assert!(
            sandbox
                .failure(&format!("tune --cache c --size {size}"), 2)
                .contains("three whole numbers")
        );
    }
    let huge = sandbox.failure("tune --cache c --size 2x2x2 4000000000x2x4000000000", 1);
    assert!(huge.contains("`a` has 16000000000000000000 elements"), "{huge}");
    assert!(!sandbox.path("c").exists());
    sandbox.write("bad.txt", "dunnage-library 1\nkernel gemm\nsizes m\n4 tile_4x4 soon");
    assert!(
        sandbox
            .failure("tune --library bad.txt", 1)
            .contains("bad.txt: line 4: \"soon\" is not a time")
    );
}
