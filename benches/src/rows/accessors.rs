//! Shaders that go through generated accessors, bounds checks and fault reports included, against the same
//! shaders over WGSL's own arrays on plain wgpu.

use dunnage::{Columns, DeviceData, Snorm8, Unorm8, Vector, f16};
use dunnage_host::{Buffer, Client, Kernel, Signature, wgpu};
use glam::Vec3;

use super::plain_wgpu::PlainWgpu;
use super::words::with_each_width;
use crate::{Bench, Result, Row, check};

const ITEMS: usize = 1 << 20;

/// Each order's name, and the WGSL for the element that an item takes. Both are permutations.
const ORDERS: [(&str, &str); 2] = [
    ("streaming", "fn element(i: u32) -> u32 { return i; }"),
    ("random", "fn element(i: u32) -> u32 { return ((i ^ (i >> 10u)) * 2654435761u) & 0xfffffu; }"),
];

#[derive(DeviceData, bytemuck::Pod, bytemuck::Zeroable, Clone, Copy)]
#[repr(C, align(16))]
struct Body {
    position: Vec3,
    mass: f32,
    velocity: Vec3,
    id: u32,
}

/// An array's count puts every other `Body` across two cache lines, and none of these.
#[derive(DeviceData, bytemuck::Pod, bytemuck::Zeroable, Clone, Copy)]
#[repr(C, align(32))]
struct Aligned {
    body: Body,
}

#[derive(DeviceData)]
#[repr(C, align(16))]
struct PackedVertex {
    position: Vector<f16, 3>,
    uv: Vector<Unorm8, 2>,
    normal: Vector<Snorm8, 3>,
    colour: Vector<Unorm8, 4>,
}

impl PackedVertex {
    fn unpacked(&self) -> [f32; 12] {
        let ([x, y, z], [u, v]) = (self.position.map(f32::from), self.uv.map(f32::from));
        let ([nx, ny, nz], [r, g, b, a]) = (self.normal.map(f32::from), self.colour.map(f32::from));
        [x, y, z, u, nx, ny, nz, v, r, g, b, a]
    }
}

/// One entry of `accessors.wgsl`, with everything made beforehand.
struct Native<'a> {
    plain: &'a PlainWgpu,
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    buffers: Vec<wgpu::Buffer>,
}

impl<'a> Native<'a> {
    fn new(plain: &'a PlainWgpu, entry: &str, order: &str, contents: &[&[u8]]) -> Self {
        let source =
            wgpu::ShaderSource::Wgsl(format!("{}{order}", include_str!("accessors.wgsl")).into());
        let pipeline = plain.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &plain
                .device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        });
        let buffers: Vec<_> = contents.iter().map(|bytes| plain.storage(bytes.len())).collect();
        buffers
            .iter()
            .zip(contents)
            .for_each(|(buffer, bytes)| plain.queue.write_buffer(buffer, 0, bytes));
        let entries = (0..).zip(&buffers).map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        });
        let (layout, entries) = (&pipeline.get_bind_group_layout(0), &entries.collect::<Vec<_>>());
        let bind_group = plain.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries,
        });
        Self { plain, pipeline, bind_group, buffers }
    }

    fn run(&self) -> Result {
        let mut encoder = self.plain.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(ITEMS as u32 / 64, 1, 1);
        drop(pass);
        self.plain.queue.submit([encoder.finish()]);
        self.plain.wait()
    }

    /// What is in its last buffer.
    fn result<T: bytemuck::Pod>(&self) -> Result<Vec<T>> {
        self.plain.read(&self.buffers[self.buffers.len() - 1], bytemuck::pod_collect_to_vec)
    }
}

/// A kernel that makes one float of each item of `data`.
struct Reader<'a, S> {
    gpu: &'a Client,
    kernel: Kernel,
    data: Buffer<S>,
    out: Buffer<dunnage::Array<f32>>,
}

impl<'a, S: DeviceData> Reader<'a, S> {
    fn new(gpu: &'a Client, data: Buffer<S>, source: String) -> Result<Self> {
        let kernel = Kernel::new(Signature::new("read").input::<S>("data").output::<[f32]>("out"))
            .wgsl(source);
        Ok(Self { gpu, kernel, data, out: gpu.reserve::<f32>(ITEMS)? })
    }

    fn run(&mut self) -> Result {
        self.gpu
            .launch(&self.kernel)
            .bind("data", &self.data)?
            .bind("out", &mut self.out)?
            .run()?;
        Ok(self.gpu.sync()?)
    }

    fn check(&self, expected: &[f32], what: &str) -> Result {
        let is_close =
            |(ours, theirs): (&f32, &f32)| (ours - theirs).abs() <= 1e-4 * theirs.abs().max(1.0);
        check(
            expected.iter().any(|x| *x != 0.0)
                && self.gpu.read::<Vec<f32>>(&self.out)?.iter().zip(expected).all(is_close),
            what,
        )
    }
}

fn random<T: DeviceData>() -> Result<Vec<T>> {
    Ok(dunnage::random::Random::default()
        .floats(dunnage::random::Floats::Unit)
        .length("", ITEMS)
        .value(1)?)
}

fn race_reads<T: DeviceData>(
    bench: &mut dyn Bench,
    gpu: &Client,
    row: Row<'_>,
    orders: &[(&str, &str)],
    ours: (&[T], &str),
    native: (&[u8], &str),
) -> Result {
    let plain = PlainWgpu::new()?;
    for &(case, order) in orders {
        let source = format!(
            "{order} fn main(i: u32) {{ let it = data(element(i)); out_set(i, {}); }}",
            ours.1
        );
        let mut reader = Reader::new(gpu, gpu.upload(ours.0)?, source)?;
        let native = Native::new(&plain, native.1, order, &[native.0, &vec![0; 4 * ITEMS]]);
        bench.race(Row { case, ..row }, &mut || reader.run(), &mut || native.run())?;
        reader.check(&native.result()?, row.id)?;
    }
    Ok(())
}

pub fn reads(bench: &mut dyn Bench) -> Result {
    let row =
        Row { id: "shader-read", case: "", peer: "a native struct array", target: Some(0.95) };
    with_each_width(bench, row, |bench, gpu, row| {
        let (bodies, sum) =
            (random::<Body>()?, "dot(it.position, it.velocity) + it.mass + f32(it.id)");
        let native = (bytemuck::cast_slice(&bodies), "read_bodies");
        race_reads(bench, gpu, row, &ORDERS, (&bodies, sum), native)?;
        let aligned: Vec<_> = bodies.iter().map(|&body| Aligned { body }).collect();
        let (order, sum) = (("random, aligned to 32", ORDERS[1].1), sum.replace("it.", "it.body."));
        race_reads(bench, gpu, row, &[order], (&aligned, &sum), native)
    })?;
    let row =
        Row { id: "shader-packed", case: "", peer: "a native f32 struct array", target: Some(1.5) };
    with_each_width(bench, row, |bench, gpu, row| {
        let packed = random::<PackedVertex>()?;
        let unpacked: Vec<_> = packed.iter().map(PackedVertex::unpacked).collect();
        let sum = "dot(it.position, it.normal) + it.uv.x * it.uv.y + dot(it.colour, it.colour)";
        let native = (bytemuck::cast_slice(&unpacked), "shade");
        race_reads(bench, gpu, row, &ORDERS, (&packed, sum), native)
    })
}

fn race_writes<T>(
    bench: &mut dyn Bench,
    gpu: &Client,
    row: Row<'_>,
    orders: &[(&str, &str)],
    value: &str,
    entry: &str,
) -> Result
where
    T: DeviceData<Size = dunnage::Fixed, Schema = T> + bytemuck::Pod,
{
    let plain = PlainWgpu::new()?;
    for (name, order) in orders {
        let source =
            format!("{order} fn main(i: u32) {{ let x = f32(i); data_set(element(i), {value}); }}");
        let kernel = Kernel::new(Signature::new("write").output::<[T]>("data")).wgsl(source);
        let (mut data, native) = (
            gpu.reserve::<T>(ITEMS)?,
            Native::new(&plain, entry, order, &[&vec![0; size_of::<T>() * ITEMS]]),
        );
        let mut ours = || {
            gpu.launch(&kernel).bind("data", &mut data)?.run()?;
            Ok(gpu.sync()?)
        };
        let row = Row { case: &format!("{name}, {}", row.case), ..row };
        bench.race(row, &mut ours, &mut || native.run())?;
        check(
            bytemuck::cast_slice::<T, u8>(&gpu.read::<Vec<T>>(&data)?) == native.result::<u8>()?,
            row.id,
        )?;
    }
    Ok(())
}

pub fn writes(bench: &mut dyn Bench) -> Result {
    let row = Row {
        id: "shader-write",
        case: "records",
        peer: "a native struct array",
        target: Some(0.95),
    };
    with_each_width(bench, row, |bench, gpu, row| {
        let body = "Body(vec3f(x, 1.0, 2.0), 3.0, vec3f(4.0, x, 5.0), i)";
        race_writes::<Body>(bench, gpu, row, &ORDERS, body, "write_bodies")?;
        let (aligned, body) = (Row { case: "aligned to 32", ..row }, &format!("Aligned({body})"));
        race_writes::<Aligned>(bench, gpu, aligned, &ORDERS[1..], body, "write_bodies")
    })?;
    if !bench.wants(row.id) {
        return Ok(());
    }
    // Atomic words are of 32 bits everywhere.
    let bytes = Row { case: "bytes", peer: "atomics by hand", ..row };
    race_writes::<u8>(bench, &Client::new()?, bytes, &ORDERS, "i", "write_bytes")
}

type Twelve = (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32);

pub fn columns(bench: &mut dyn Bench) -> Result {
    if !bench.wants("shader-columns") {
        return Ok(());
    }
    let (gpu, records) = (Client::new()?, Columns(random::<Twelve>()?));
    let source = "fn main(i: u32) { out_set(i, data_2(i) * data_9(i)); }";
    let mut by_columns = Reader::new(&gpu, gpu.upload(&records)?, source.into())?;
    let mut by_rows = Reader::new(&gpu, gpu.upload(&records.0)?, source.into())?;
    let row = Row {
        id: "shader-columns",
        case: "two fields of twelve",
        peer: "our own rows",
        target: None,
    };
    bench.race(row, &mut || by_columns.run(), &mut || by_rows.run())?;
    let expected: Vec<_> = records.iter().map(|record| record.2 * record.9).collect();
    by_columns.check(&expected, row.id).and(by_rows.check(&expected, row.peer))
}
