//! Generated WGSL on a device, under WebGPU's default limits.

mod faults;
mod harness;
mod loads;
mod standalone;
mod stores;

use dunnage::DeviceData;
use dunnage_host::{Buffer, Client, Kernel, Options, Result, Signature};

fn gpu() -> Client {
    Client::with_options(&Options { default_limits: true, ..Options::default() }).unwrap()
}

/// Runs `body` for `items` items, with the value as `data` and the item as `i`.
fn run<S: DeviceData>(gpu: &Client, data: &mut Buffer<S>, items: u32, body: &str) -> Result<()> {
    let kernel = Kernel::new(Signature::new("test").in_out::<S>("data"))
        .wgsl(format!("fn main(i: u32) {{ {body} }}"));
    gpu.launch(&kernel).bind("data", data)?.items(items).run()?;
    gpu.sync()
}

/// The value after `body` has run on it.
fn after<T: DeviceData>(value: &T, items: u32, body: &str) -> T {
    let gpu = gpu();
    let mut data = gpu.upload(value).unwrap();
    run(&gpu, &mut data, items, body).unwrap();
    gpu.read(&data).unwrap()
}
