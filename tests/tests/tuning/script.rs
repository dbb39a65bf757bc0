//! Kernels whose Rust forms advance a scripted clock, and clients that keep out of the user's cache.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use dunnage_host::tuning::{Choice, Stopwatch, Store, Tuning};
use dunnage_host::{Client, Kernel, Options, Signature, Variant};

/// The time in nanoseconds, which passes only while a variant runs.
#[derive(Clone, Default)]
pub struct Script(Arc<AtomicU64>);

impl Script {
    pub fn spend(&self, micros: u64) {
        self.0.fetch_add(1000 * micros, Ordering::Relaxed);
    }

    pub fn micros(&self) -> u64 {
        self.0.load(Ordering::Relaxed) / 1000
    }

    /// A clock that advances in steps of `tick` nanoseconds.
    pub fn stopwatch(&self, tick: u64) -> Stopwatch {
        let time = self.0.clone();
        Stopwatch::default()
            .clock(move || Duration::from_nanos(time.load(Ordering::Relaxed) / tick * tick))
    }

    pub fn tuning(&self, cache: Store) -> Tuning {
        Tuning { cache, stopwatch: self.stopwatch(1), ..Tuning::default() }
    }

    pub fn client(&self, cache: Store) -> Client {
        Client::cpu().with_tuning(self.tuning(cache))
    }

    /// Doubles `data` in this many microseconds.
    pub fn variant(&self, name: &str, micros: u64) -> Variant {
        let script = self.clone();
        Variant::new(name).rust(move |arguments| {
            script.spend(micros);
            let data: Vec<u32> = arguments.read("data")?;
            arguments.write("data", &data.iter().map(|x| x.wrapping_mul(2)).collect::<Vec<_>>())
        })
    }

    pub fn slow_and_fast(&self) -> Kernel {
        doubling([self.variant("slow", 5000), self.variant("fast", 1000)])
    }
}

pub fn kernel_of(signature: Signature, variants: impl IntoIterator<Item = Variant>) -> Kernel {
    variants.into_iter().fold(Kernel::new(signature), Kernel::variant)
}

pub fn doubling(variants: impl IntoIterator<Item = Variant>) -> Kernel {
    kernel_of(Signature::new("double").in_out::<[u32]>("data").shape(["height", "width"]), variants)
}

/// Launches a [`doubling`] kernel on one row, checks the result, and says what was chosen.
pub fn double(client: &Client, kernel: &Kernel, width: u32) -> Arc<Choice> {
    let row: Vec<u32> = (1..=width).collect();
    let mut data = client.upload(&row).unwrap().with_shape([1, width]).unwrap();
    let mut launch = client.launch(kernel);
    let choice = launch.bind("data", &mut data).unwrap().choice().unwrap();
    launch.run().unwrap();
    assert_eq!(
        client.read::<Vec<u32>>(&data).unwrap(),
        row.iter().map(|x| 2 * x).collect::<Vec<_>>()
    );
    choice
}

/// A device under WebGPU's default limits, with a cold cache.
pub fn gpu() -> Client {
    let client = Client::with_options(&Options { default_limits: true, ..Options::default() });
    client.unwrap().with_tuning(Tuning { cache: Store::Memory, ..Tuning::default() })
}

#[track_caller]
pub fn assert_says(message: impl Display, parts: &[&str]) {
    let message = message.to_string();
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "not all of {parts:?} are in: {message}"
    );
}
