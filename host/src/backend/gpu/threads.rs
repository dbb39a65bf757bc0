//! Knows which threads are inside some call.

use std::sync::Mutex;
use std::thread::{self, ThreadId};

use crate::backend::lock;

/// A thread is listed once for each time that it has entered.
#[derive(Default)]
pub(super) struct Threads(Mutex<Vec<ThreadId>>);

impl Threads {
    /// Lists this thread while `call` runs.
    pub fn during<T>(&self, call: impl FnOnce() -> T) -> T {
        let listed = Listed(self, thread::current().id());
        lock(&self.0).push(listed.1);
        call()
    }

    pub fn has_current(&self) -> bool {
        lock(&self.0).iter().any(|&listed| listed == thread::current().id())
    }
}

struct Listed<'a>(&'a Threads, ThreadId);

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        let mut threads = lock(&self.0.0);
        if let Some(index) = threads.iter().position(|&listed| listed == self.1) {
            threads.swap_remove(index);
        }
    }
}
