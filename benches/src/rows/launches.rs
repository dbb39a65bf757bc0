//! A thousand launches of one workgroup each, so that little but the cost of launching is left.

use dunnage_host::wgpu::{self, BufferBindingType, BufferUsages};
use dunnage_host::{Client, Kernel, Signature};

use super::plain_wgpu::PlainWgpu;
use crate::{Bench, Result, Row, check};

const LAUNCHES: u32 = 1000;
const ITEMS: usize = 64;
/// The offset alignment that every device accepts.
const STEP_STRIDE: usize = 256;

/// The peer: everything is made once, and only the commands are timed.
struct ByHand<'a> {
    plain: &'a PlainWgpu,
    data: wgpu::Buffer,
    steps: Option<wgpu::Buffer>,
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
}

impl<'a> ByHand<'a> {
    fn new(plain: &'a PlainWgpu, has_steps: bool) -> Self {
        let (device, data) = (&plain.device, plain.storage(4 * ITEMS));
        let uniform = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let steps = has_steps.then(|| plain.buffer(STEP_STRIDE * LAUNCHES as usize, uniform));
        let layout_entry = |binding, ty, has_dynamic_offset| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None },
            count: None,
        };
        let mut layout =
            vec![layout_entry(0, BufferBindingType::Storage { read_only: false }, false)];
        let mut entries =
            vec![wgpu::BindGroupEntry { binding: 0, resource: data.as_entire_binding() }];
        if let Some(buffer) = &steps {
            let first = wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(4) };
            layout.push(layout_entry(1, BufferBindingType::Uniform, true));
            entries.push(wgpu::BindGroupEntry {
                binding: 1,
                resource: wgpu::BindingResource::Buffer(first),
            });
        }
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &layout,
        });
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        let layouts = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layouts)),
            module: &device.create_shader_module(wgpu::include_wgsl!("count.wgsl")),
            entry_point: Some(if has_steps { "by_step" } else { "by_one" }),
            compilation_options: Default::default(),
            cache: None,
        });
        Self { plain, data, steps, pipeline, bind_group }
    }

    fn run(&self, per_submit: u32) -> Result {
        if let Some(buffer) = &self.steps {
            let mut words = vec![0; STEP_STRIDE / 4 * LAUNCHES as usize];
            words
                .iter_mut()
                .step_by(STEP_STRIDE / 4)
                .zip(0u32..)
                .for_each(|(word, step)| *word = step);
            self.plain.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&words));
        }
        for first in (0..LAUNCHES).step_by(per_submit as usize) {
            let mut encoder = self.plain.encoder();
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            for launch in first..first + per_submit {
                if self.steps.is_some() {
                    pass.set_bind_group(0, &self.bind_group, &[launch * STEP_STRIDE as u32]);
                } else if launch == first {
                    pass.set_bind_group(0, &self.bind_group, &[]);
                }
                pass.dispatch_workgroups(1, 1, 1);
            }
            drop(pass);
            self.plain.queue.submit([encoder.finish()]);
        }
        self.plain.wait()
    }
}

pub fn run(bench: &mut dyn Bench) -> Result {
    if !bench.wants("launch-") {
        return Ok(());
    }
    let plain = PlainWgpu::new()?;
    let gpu = plain.client()?;
    let row = |id, case, peer, target| Row { id, case, peer, target: Some(target) };
    for (case, has_steps) in [("1,000 alike", false), ("1,000 with own parameters", true)] {
        let naive = row("launch-naive", case, "wgpu, a submit each", 2.5);
        let batched = row("launch-batched", case, "wgpu, one pass, one bind group", 0.9);
        for (row, per_submit) in [(naive, 1), (batched, LAUNCHES)] {
            if bench.wants(row.id) {
                race(bench, row, &gpu, &ByHand::new(&plain, has_steps), per_submit)?;
            }
        }
    }
    Ok(())
}

fn race(
    bench: &mut dyn Bench,
    row: Row<'_>,
    gpu: &Client,
    by_hand: &ByHand<'_>,
    per_submit: u32,
) -> Result {
    let has_steps = by_hand.steps.is_some();
    let signature = Signature::new("count").in_out::<[u32]>("data");
    let kernel = match has_steps {
        true => Kernel::new(signature.params::<u32>())
            .wgsl("fn main(i: u32) { data_set(i, data(i) + params()); }"),
        false => Kernel::new(signature).wgsl("fn main(i: u32) { data_set(i, data(i) + 1u); }"),
    };
    let mut data = gpu.reserve::<u32>(ITEMS)?;
    let (mut our_rounds, mut peer_rounds) = (0u32, 0u32);
    let mut ours = || {
        for step in 0..LAUNCHES {
            let mut launch = gpu.launch(&kernel);
            if has_steps {
                launch.params(&step)?;
            }
            launch.bind("data", &mut data)?.run()?;
        }
        our_rounds += 1;
        Ok(gpu.sync()?)
    };
    let mut peer = || {
        peer_rounds += 1;
        by_hand.run(per_submit)
    };
    bench.race(row, &mut ours, &mut peer)?;

    let round = if has_steps { (0..LAUNCHES).sum() } else { LAUNCHES };
    check(gpu.read::<Vec<u32>>(&data)? == [our_rounds.wrapping_mul(round); ITEMS], row.id)?;
    let theirs = by_hand.plain.read(&by_hand.data, bytemuck::pod_read_unaligned::<[u32; ITEMS]>)?;
    check(theirs == [peer_rounds.wrapping_mul(round); ITEMS], row.peer)
}
