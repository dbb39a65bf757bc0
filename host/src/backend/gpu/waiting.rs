//! Waiting for the device, on the caller's thread or off it.
//!
//! A native device reports progress only to a thread that polls it. A blocking call polls for
//! itself, which spares two thread switches. An async call hands the job to one background thread,
//! started on first use, so it works under any executor. Browsers report progress unasked.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use futures_channel::oneshot;

use super::threads::Threads;
use crate::backend::{Wait, lock};
use crate::{Error, Result};

/// OpenGL keeps every other thread out of the device during a wait, so waits are cut in slices.
const SLICE: Duration = Duration::from_millis(10);

#[cfg_attr(
    target_family = "wasm",
    expect(dead_code, reason = "a browser has no thread to hand it to")
)]
struct Request {
    device: wgpu::Device,
    submission: Option<wgpu::SubmissionIndex>,
    in_wgpu: Arc<Threads>,
    done: oneshot::Sender<Result<()>>,
}

#[derive(Default)]
pub(super) struct Waiter {
    thread: Mutex<Option<mpsc::Sender<Request>>>,
}

impl Waiter {
    /// Returns once `submission` has run and every mapping asked for so far that needed nothing
    /// later has been answered.
    pub async fn until(
        &self,
        device: &wgpu::Device,
        submission: Option<wgpu::SubmissionIndex>,
        wait: Wait,
        in_wgpu: &Arc<Threads>,
    ) -> Result<()> {
        let (done, outcome) = match wait {
            Wait::Blocking if cfg!(target_family = "wasm") => return Err(Error::CannotBlock),
            Wait::Blocking => return in_wgpu.during(|| block_until(device, submission)),
            Wait::Yielding => oneshot::channel(),
        };
        if cfg!(target_family = "wasm") {
            device.queue().on_submitted_work_done(move || drop(done.send(Ok(()))));
        } else {
            let (device, in_wgpu) = (device.clone(), in_wgpu.clone());
            self.hand_over(Request { device, submission, in_wgpu, done })?;
        }
        outcome.await.unwrap_or(Err(Error::DeviceLost))
    }

    fn hand_over(&self, request: Request) -> Result<()> {
        let mut thread = lock(&self.thread);
        let requests = match &mut *thread {
            Some(requests) => requests,
            none => none.insert(start_thread()?),
        };
        requests.send(request).map_err(|_| Error::DeviceLost)
    }
}

#[cfg(not(target_family = "wasm"))]
fn start_thread() -> Result<mpsc::Sender<Request>> {
    let (sender, requests) = mpsc::channel();
    let serve = move || {
        for Request { device, submission, in_wgpu, done } in requests {
            let outcome = in_wgpu.during(|| block_until(&device, submission));
            // Were this the last handle, the driver would be torn down while the program exits.
            drop(device);
            drop(done.send(outcome));
        }
    };
    match std::thread::Builder::new().name("dunnage waiter".into()).spawn(serve) {
        Ok(_) => Ok(sender),
        Err(cause) => Err(Error::Device(format!("cannot start a thread to wait on: {cause}"))),
    }
}

#[cfg(target_family = "wasm")]
fn start_thread() -> Result<mpsc::Sender<Request>> {
    Err(Error::CannotBlock)
}

fn block_until(device: &wgpu::Device, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
    if submission.is_none() {
        return poll_now(device);
    }
    let slice = wgpu::PollType::Wait { submission_index: submission, timeout: Some(SLICE) };
    while !poll(device, slice.clone())? {}
    Ok(())
}

/// Runs the callbacks of whatever has finished, without waiting.
pub(super) fn poll_now(device: &wgpu::Device) -> Result<()> {
    poll(device, wgpu::PollType::Poll).map(drop)
}

/// False if the time ran out.
fn poll(device: &wgpu::Device, kind: wgpu::PollType) -> Result<bool> {
    match catch_unwind(AssertUnwindSafe(|| device.poll(kind))) {
        Ok(Ok(_)) => Ok(true),
        Ok(Err(wgpu::PollError::Timeout)) => Ok(false),
        Ok(Err(refusal)) => Err(Error::Device(refusal.to_string())),
        Err(panic) => Err(explain(&*panic)),
    }
}

/// wgpu panics when the driver reports a lost device during a poll. A poll also runs the callbacks
/// of the device's owner, whose panics say nothing of the device.
fn explain(panic: &dyn Any) -> Error {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    match formatted.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or_default() {
        message if message.starts_with("Error in Device::poll") => Error::DeviceLost,
        message => Error::Device(format!("a callback panicked: {message}")),
    }
}
