//! Options, outputs and exit statuses.

use std::io::{Cursor, Write};
use std::process::Stdio;

use serde_json::Value;

use crate::sandbox::{SQUARE, SQUARE_HITS, Sandbox, floats, stderr};

pub fn pixels(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    let mut reader = png::Decoder::new(Cursor::new(sandbox.read(name))).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

#[test]
fn a_file_of_rays_gives_the_hits_worked_out_on_paper() {
    let sandbox = Sandbox::new();
    for options in ["gpu --format wide", "gpu --format compact --geometry small", "cpu"] {
        for (hit, expected) in
            sandbox.hits(&format!("square.obj --device {options}")).into_iter().zip(SQUARE_HITS)
        {
            let close = |a: f32, b: f32| a == b || (a - b).abs() < 1e-6;
            let same = hit.1 == expected.1
                && close(hit.0, expected.0)
                && close(hit.2, expected.2)
                && close(hit.3, expected.3);
            assert!(same, "{options}: {hit:?}");
        }
    }
    assert!(!sandbox.path("trace.png").exists());
    sandbox.write("rays.bin", []);
    assert_eq!(sandbox.hits("square.obj --device gpu"), []);
}

#[test]
fn the_built_in_scene_passes_its_check_and_looks_the_same_on_both_devices() {
    let sandbox = Sandbox::new();
    sandbox.json("bake -o cargo.dun");
    let report =
        sandbox.json("trace cargo.dun --device gpu --size 16x12 --samples 4 --check --out gpu.png");
    assert_eq!([&report["device"], &report["format"]], ["gpu", "wide"]);
    assert_eq!([&report["rays"], &report["mismatches"]], [192, 0]);
    assert!(
        report["hits"].as_u64() > Some(100)
            && report["scene_bytes"].as_u64() > report["node_bytes"].as_u64()
    );

    assert_eq!(
        sandbox.json("trace cargo.dun --device cpu --size 16x12 --samples 4 --out cpu.png")["device"],
        "cpu"
    );
    let (gpu, cpu) = (pixels(&sandbox, "gpu.png"), pixels(&sandbox, "cpu.png"));
    let differing = gpu.iter().zip(&cpu).filter(|(a, b)| a.abs_diff(**b) > 2).count();
    assert!(gpu.len() == 192 * 3 && differing < 20, "{differing} bytes differ");
    assert!(gpu.iter().max().unwrap() - gpu.iter().min().unwrap() > 120);
}

#[test]
fn the_default_camera_sees_all_of_a_mesh_of_any_size() {
    let sandbox = Sandbox::new();
    for (side, size) in [("1e-12", "24x24"), ("1", "12x48"), ("1e20", "48x12")] {
        sandbox.write(
            "a.obj",
            format!("v 0 0 0\nv {side} 0 0\nv {side} {side} 0\nv 0 {side} 0\nf 1 2 3 4"),
        );
        let report = sandbox
            .json(&format!("trace a.obj --device cpu --check --size {size} --hits hits.bin"));
        assert!((70..500).contains(&report["hits"].as_u64().unwrap()), "{report}");
    }
}

#[test]
fn with_no_adapter_auto_falls_back_and_says_how_to_get_one() {
    let sandbox = Sandbox::new();
    let run =
        |line| sandbox.command(line).env("WGPU_ADAPTER_NAME", "no such adapter").output().unwrap();
    let (auto, gpu) =
        (run("trace square.obj --size 4x4 --json"), run("trace square.obj --device gpu"));
    assert!(
        auto.status.success()
            && String::from_utf8_lossy(&auto.stdout).contains(r#""device":"cpu""#)
    );
    assert_eq!(gpu.status.code(), Some(1));
    assert!(
        [auto, gpu]
            .iter()
            .all(|output| stderr(output).contains("apt-get install mesa-vulkan-drivers"))
    );
}

#[test]
fn bad_usage_exits_with_2() {
    let sandbox = Sandbox::new();
    for option in [
        "--size 0x5",
        "--size 99999x1",
        "--fov 180",
        "--eye 1,2",
        "--eye nan,0,0",
        "--samples 0",
        "--format bvh",
    ] {
        sandbox.failure(&format!("trace square.obj {option}"), 2);
    }
}

#[test]
fn a_failure_names_its_cause_and_leaves_every_file_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("short.bin", [0; 33]);
    sandbox.write("nan.bin", [sandbox.read("rays.bin"), floats(&[f32::NAN; 8])].concat());
    sandbox.write("hits.bin", "earlier");
    for (arguments, message) in [
        ("gone.obj", "gone.obj: "),
        ("rays.bin", "rays.bin: not a .obj"),
        ("square.obj --rays short.bin", "short.bin: 33 bytes are not whole rays"),
        ("square.obj --rays nan.bin", "nan.bin: ray 3 has a NaN"),
        ("square.obj --out nowhere/a.png", "its folder does not exist"),
        ("square.obj --out new/", "that names a folder"),
        ("square.obj --out square.obj", "that is an input too"),
        ("square.obj --out ./hits.bin", "cannot go to the same file"),
        ("square.obj --eye -1,0,0 --target -1,0,0", "no camera can look from"),
    ] {
        let said = sandbox.failure(&format!("trace {arguments} --device cpu --hits hits.bin"), 1);
        assert!(said.contains(message), "{said}");
    }
    assert_eq!(
        [sandbox.read("hits.bin"), sandbox.read("square.obj")],
        [b"earlier", SQUARE.as_bytes()]
    );
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 5);

    let output = sandbox.command("trace gone.obj --device cpu --json").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["error"].as_str().unwrap().starts_with("gone.obj: "));
}

#[cfg(unix)]
#[test]
fn a_trace_that_is_killed_leaves_no_file() {
    let sandbox = Sandbox::new();
    let mut command =
        sandbox.command("trace square.obj --device cpu --rays /dev/stdin --hits hits.bin -o a.png");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the command is at work when this returns.
    child.stdin.as_mut().unwrap().write_all(&vec![0; 4 << 20]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn the_check_gives_brute_force_only_a_sample_of_rays_from_a_pipe() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", SQUARE.to_owned() + &"f 1 2 3\n".repeat(49_998));
    let mut command = sandbox.command("trace a.obj --device cpu --rays /dev/stdin --check --json");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let away = floats(&[5.0, 5.0, 4.0, 0.0, 0.0, 0.0, 1.0, 9.0]);
    child.stdin.take().unwrap().write_all(&away.repeat(4000)).unwrap();
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    // 100 million tests of 50,000 triangles.
    assert!((1900..2100).contains(&report["brute_force_rays"].as_u64().unwrap()), "{report}");
}

#[test]
fn devices_lists_an_adapter_with_its_limits() {
    let adapter = &Sandbox::new().json("devices")["adapters"][0];
    assert!(["direct", "staged"].contains(&adapter["upload_path"].as_str().unwrap()));
    assert!(adapter["limits"]["storage_binding_bytes"].as_u64() >= Some(128 << 20));
}
