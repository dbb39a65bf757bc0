//! `dunnage selftest`, as a binary with no file beside it.

use std::process::Command;

use serde_json::Value;

fn selftest(backend: &str, arguments: &[&str]) -> (Option<i32>, Value) {
    let empty = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dunnage"));
    command
        .args(["selftest", "--json"])
        .args(arguments)
        .env("WGPU_BACKEND", backend)
        .current_dir(&empty);
    let output = command.output().unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

fn assert_passes(backend: &str, arguments: &[&str]) {
    let (status, report) = selftest(backend, arguments);
    assert_eq!(
        (status, &report["failed"], report["backend"].as_str()),
        (Some(0), &0.into(), Some(backend)),
        "{report:#}"
    );
    assert!(report["passed"].as_u64() > Some(20));
}

#[test]
fn it_passes_on_vulkan_under_default_limits() {
    assert_passes("vulkan", &["--default-limits"]);
}

#[test]
fn it_passes_on_opengl() {
    assert_passes("gl", &[]);
}

#[test]
fn with_no_adapter_it_fails_with_the_remedy() {
    let (status, report) = selftest("webgpu", &[]);
    assert_eq!(status, Some(1));
    assert!(report["error"].as_str().unwrap().contains("Install a driver"), "{report}");
}
