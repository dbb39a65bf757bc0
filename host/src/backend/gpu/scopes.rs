//! Catches wgpu's errors, which would otherwise panic or reach the owner of the device.

use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use crate::backend::lock;
use crate::{Error, Result};

trait Verdict: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend {}
impl<F: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend> Verdict for F {}

#[derive(Default)]
pub(super) struct Scopes {
    /// A browser gives its verdict later than the call. These wait for the next read or sync.
    pending: Mutex<Vec<Pin<Box<dyn Verdict>>>>,
}

impl Scopes {
    /// Runs `calls`, and fails with the first error that they raise on this thread.
    pub fn catch<T>(&self, device: &wgpu::Device, calls: impl FnOnce() -> T) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [outer, middle, inner] =
            [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
        let value = calls();
        // Running out of memory comes first, as it causes validation errors further on.
        let verdicts = [inner, middle, outer].map(|scope| self.hear(Box::pin(scope.pop())));
        verdicts.into_iter().flatten().next().map_or(Ok(value), Err)
    }

    fn hear(&self, mut verdict: Pin<Box<dyn Verdict>>) -> Option<Error> {
        match verdict.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(error) => error.map(convert),
            Poll::Pending => {
                lock(&self.pending).push(verdict);
                None
            }
        }
    }

    pub async fn hear_pending(&self) -> Result<()> {
        let pending = std::mem::take(&mut *lock(&self.pending));
        for verdict in pending {
            if let Some(error) = verdict.await {
                return Err(convert(error));
            }
        }
        Ok(())
    }
}

fn convert(error: wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory,
        other => Error::Device(other.to_string().trim_end().to_owned()),
    }
}
