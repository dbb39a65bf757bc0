//! The clients that the tests run on. Each test opens its own, so no fault reaches another.

use dunnage_host::{Client, Options, Result, UploadPath};

pub fn open(options: &Options) -> Client {
    Client::with_options(options).unwrap()
}

/// WebGPU's default limits catch what a software driver's generous ones hide.
pub fn gpu() -> Client {
    open(&Options { default_limits: true, ..Options::default() })
}

/// One client for each upload path that the adapter has. OpenGL has only the staged one.
pub fn gpu_paths() -> Vec<Client> {
    let on = |path| Options { upload_path: Some(path), default_limits: true, ..Options::default() };
    let mut clients = vec![open(&on(UploadPath::Staged))];
    if clients[0].info().backend != "gl" {
        clients.push(open(&on(UploadPath::Direct)));
    }
    clients
}

pub fn every_client() -> Vec<Client> {
    gpu_paths().into_iter().chain([Client::cpu()]).collect()
}

#[track_caller]
pub fn assert_fails_with<T>(result: Result<T>, parts: &[&str]) {
    let Err(error) = result else { panic!("expected an error that says {parts:?}") };
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
