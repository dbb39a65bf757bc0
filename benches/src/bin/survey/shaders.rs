//! Generating WGSL, making pipelines, and round trips.

use std::time::SystemTime;

use dunnage::layout::Layout;
use dunnage::rules::Natural;
use dunnage::wgsl::{Binding, Module};
use dunnage::{DeviceData, f16};
use dunnage_benches::{Result, check};
use dunnage_host::{Client, Kernel, Signature, round_trip, wgpu};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::Survey;
use crate::values::{Particle, particles};

type Ten<T> = (T, T, T, T, T, T, T, T, T, T);
type Fields = (u8, f32, Vec<u16>, Option<f16>, [i16; 3], u64, Vec<f32>, bool, i32, u32);

pub fn generation(survey: &mut Survey, fields: usize) -> Result {
    fn layout<T: DeviceData>() -> Layout {
        Layout::of::<T, Natural>()
    }
    let layout = match fields {
        10 => layout::<Fields>(),
        100 => layout::<Ten<Fields>>(),
        _ => layout::<Ten<Ten<Fields>>>(),
    };
    let generate = || {
        Ok(Module::new().binding(Binding::new("data", &layout).writable()).generate()?.to_string())
    };
    let wgsl: Result<String> = generate();
    let (wgsl, mut validator) =
        (wgsl?, Validator::new(ValidationFlags::all(), Capabilities::empty()));
    let compile = || Ok(validator.validate(&naga::front::wgsl::parse_str(&wgsl)?).map(drop)?);
    survey
        .race(("generate every accessor", generate), ("naga reading the result", compile))
        .map(drop)
}

/// A body that no cache has seen, in this run or an earlier one. It stores `data(i) + statements`.
fn new_body(statements: usize, load: &str) -> Result<String> {
    let salt = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos() as u32 | 1 << 31;
    let step = |step| format!("x += u32(x != {}u);", salt ^ step as u32);
    Ok(format!("var x = {load}; {}", (0..statements).map(step).collect::<String>()))
}

pub fn pipelines(survey: &mut Survey, statements: usize) -> Result {
    let (gpu, plain) = (Client::new()?, Client::new()?);
    let (mut data, mut launches) = (gpu.reserve::<u32>(64)?, 0);
    let ours = || {
        let wgsl =
            format!("fn main(i: u32) {{ {} data_set(i, x); }}", new_body(statements, "data(i)")?);
        let kernel = Kernel::new(Signature::new("new").in_out::<[u32]>("data")).wgsl(wgsl);
        gpu.launch(&kernel).bind("data", &mut data)?.run()?;
        launches += 1;
        Ok(gpu.sync()?)
    };

    let (device, queue) = plain.wgpu()?;
    let (label, usage) = (None, wgpu::BufferUsages::STORAGE);
    let buffer = wgpu::BufferDescriptor { label, size: 256, usage, mapped_at_creation: false };
    let buffer = device.create_buffer(&buffer);
    let by_hand = || {
        let wgsl = format!(
            "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
             @compute @workgroup_size(64)
             fn main(@builtin(local_invocation_index) i: u32) {{ {} data[i] = x; }}",
            new_body(statements, "data[i]")?
        );
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);
        Ok(device.poll(wgpu::PollType::wait_indefinitely())?)
    };
    survey.race(("a new kernel's first launch", ours), ("wgpu by hand", by_hand))?;
    check(gpu.read::<Vec<u32>>(&data)? == [launches * statements as u32; 64], "new kernels")
}

pub fn harness(survey: &mut Survey, len: usize) -> Result {
    let (gpu, value) = (Client::new()?, particles(len));
    let signature = Signature::new("copy").in_out::<[Particle]>("data");
    let copy = Kernel::new(signature).wgsl("fn main(i: u32) { data_set(i, data(i)); }");
    let three_trips = || {
        (0..3).try_for_each(|_| {
            let mut data = gpu.upload(&value)?;
            gpu.launch(&copy).bind("data", &mut data)?.run()?;
            check(gpu.read::<Vec<Particle>>(&data)? == value, "a copy")
        })
    };
    let ours = || Ok(round_trip(&gpu, &value)?);
    survey.race(("`round_trip`", ours), ("upload, launch and read, thrice", three_trips)).map(drop)
}
