//! New buffers, values that are not one bulk copy, and the CPU back end.

use std::hint::black_box;

use dunnage::DeviceData;
use dunnage::rules::Natural;
use dunnage_benches::{Result, check};
use dunnage_host::Client;
use dunnage_host::wgpu::util::{BufferInitDescriptor, DeviceExt};
use dunnage_host::wgpu::{BufferUsages, PollType};
use dunnage_kernels::elementwise;

use crate::Survey;
use crate::values::{jagged, particles};

pub fn uploads(survey: &mut Survey, len: usize) -> Result {
    let (gpu, plain) = (Client::new()?, Client::new()?);
    let ((device, queue), records) = (plain.wgpu()?, vec![[1.5f32; 8]; len]);
    let create = || {
        let contents = bytemuck::cast_slice(&records);
        let descriptor =
            BufferInitDescriptor { label: None, contents, usage: BufferUsages::STORAGE };
        let buffer = device.create_buffer_init(&descriptor);
        queue.submit([]);
        device.poll(PollType::wait_indefinitely())?;
        Ok(buffer)
    };
    for (work, is_pooled) in [("`upload`, empty pool", false), ("`upload`, pooled", true)] {
        let upload = || {
            if !is_pooled {
                gpu.trim();
            }
            let buffer = gpu.upload(&records)?;
            gpu.sync()?;
            Ok(buffer)
        };
        let (buffer, _) = survey.race((work, upload), ("`create_buffer_init`", create))?;
        check(gpu.read::<Vec<[f32; 8]>>(&buffer)? == records, work)?;
    }
    write(survey, "`write` of padded records", &gpu, &particles(len))?;
    write(survey, "`write` of jagged rows", &gpu, &jagged(len))
}

/// The limit is the same bytes as one array, which is a bulk copy.
fn write<T>(survey: &mut Survey, work: &'static str, gpu: &Client, value: &T) -> Result
where
    T: DeviceData + PartialEq,
{
    let bytes = dunnage::to_vec::<Natural>(value)?;
    let (mut ours, mut bulk) = (gpu.upload(value)?, gpu.upload(&bytes[..])?);
    survey.race(
        (work, || Ok(gpu.write(&mut ours, value).and_then(|()| gpu.sync())?)),
        ("as many plain bytes", || {
            Ok(gpu.write(&mut bulk, &bytes[..]).and_then(|()| gpu.sync())?)
        }),
    )?;
    check(gpu.read::<T>(&ours)? == *value, work)
}

pub fn cpu(survey: &mut Survey, len: usize) -> Result {
    let (cpu, add) = (Client::cpu(), elementwise::add::<f32>());
    let numbers: Vec<f32> = (0..len).map(|number| number as f32).collect();
    let (others, mut sums) = (numbers.clone(), vec![0.0; len]);
    let (a, _) = survey.race(
        ("CPU back end, `upload`", || Ok(cpu.upload(&numbers)?)),
        ("a copy to a new `Vec`", || Ok(numbers.clone())),
    )?;
    let (b, mut sum) = (cpu.upload(&others)?, cpu.reserve::<f32>(len)?);
    let launch =
        || Ok(cpu.launch(&add).bind("a", &a)?.bind("b", &b)?.bind("sum", &mut sum)?.run()?);
    let by_hand = || {
        let pairs = numbers.iter().zip(&others);
        black_box(&mut sums).iter_mut().zip(pairs).for_each(|(sum, (a, b))| *sum = a + b);
        Ok(())
    };
    survey.race(("CPU back end, `add`", launch), ("a plain loop", by_hand))?;
    check(cpu.read::<Vec<f32>>(&sum)? == sums, "add")
}
