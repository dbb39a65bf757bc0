//! Vertices to a buffer that exists already, and back.

use std::hint::black_box;

use dunnage::DeviceData;
use dunnage_host::{Client, wgpu};
use glam::{Vec2, Vec3};

use super::plain_wgpu::{PlainWgpu, staged_client};
use crate::{Bench, Result, Row, Work, check};
pub(super) use vertex::Vertex;

pub(super) const LARGE: usize = 64 << 20;

#[allow(dead_code, reason = "encase's derive leaves functions that nothing calls")]
mod vertex {
    use super::*;

    #[derive(
        DeviceData, encase::ShaderType, bytemuck::Pod, bytemuck::Zeroable, Clone, Copy, PartialEq,
    )]
    #[repr(C)]
    pub struct Vertex {
        pub position: Vec3,
        pub normal: Vec3,
        pub uv: Vec2,
    }
}

pub(super) fn vertices(bytes: usize, seed: u64) -> Vec<Vertex> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut floats = || std::array::from_fn::<f32, 8, _>(|_| random.f32());
    (0..bytes / size_of::<Vertex>()).map(|_| bytemuck::cast(floats())).collect()
}

pub(super) fn encase_bytes(vertices: &Vec<Vertex>, bytes: &mut Vec<u8>) -> Result {
    Ok(encase::StorageBuffer::new(bytes).write(vertices)?)
}

fn encase_read(plain: &PlainWgpu, buffer: &wgpu::Buffer) -> Result<Vec<Vertex>> {
    Ok(plain.read(buffer, |bytes| encase::StorageBuffer::new(bytes).create())??)
}

/// Races our write of `vertices` against a peer's, and checks what ours left on the device.
fn race_upload(
    bench: &mut dyn Bench,
    row: Row<'_>,
    gpu: &Client,
    vertices: &[Vertex],
    peer: Work<'_>,
) -> Result {
    let mut buffer = gpu.reserve::<Vertex>(vertices.len())?;
    let mut ours = || {
        gpu.write(&mut buffer, vertices)?;
        Ok(gpu.sync()?)
    };
    bench.race(row, &mut ours, peer)?;
    check(gpu.view(&mut buffer)?.get()?.as_slice()? == vertices, row.id)
}

pub fn uploads(bench: &mut dyn Bench) -> Result {
    if !bench.wants("upload-") {
        return Ok(());
    }
    let (gpu, plain) = (Client::new()?, PlainWgpu::new()?);
    let staged = plain.client()?;
    let sizes =
        [("32 KiB", 32 << 10, 2.0, 1.6), ("1 MiB", 1 << 20, 4.0, 2.0), ("64 MiB", LARGE, 8.0, 2.0)];
    for (case, size, encase_target, bytes_target) in sizes {
        let row = |id, peer, target| Row { id, case, peer, target: Some(target) };
        let vertices = vertices(size, 1);
        let bytes: &[u8] = bytemuck::cast_slice(&vertices);
        let write_buffer = |buffer: &wgpu::Buffer, bytes: &[u8]| {
            plain.queue.write_buffer(buffer, 0, bytes);
            plain.queue.submit([]);
            plain.wait()
        };

        if bench.wants("upload-encase") {
            // The peer keeps its vector, which spares it an allocation.
            let mut encoded = Vec::new();
            encase_bytes(&vertices, &mut encoded)?;
            let buffer = plain.storage(encoded.len());
            let mut peer = || {
                encase_bytes(&vertices, &mut encoded).and_then(|()| write_buffer(&buffer, &encoded))
            };
            let row = row("upload-encase", "encase into a Vec, write_buffer", encase_target);
            race_upload(bench, row, &gpu, &vertices, &mut peer)?;
            check(encase_read(&plain, &buffer)? == vertices, row.peer)?;
        }
        if bench.wants("upload-bytes") {
            let (buffer, row) =
                (plain.storage(size), row("upload-bytes", "bytemuck, write_buffer", bytes_target));
            race_upload(bench, row, &gpu, &vertices, &mut || write_buffer(&buffer, bytes))?;
            check(plain.read(&buffer, |read| read == bytes)?, row.peer)?;
        }
        for (id, gpu, target) in [("upload-belt", &gpu, 2.0), ("upload-staged", &staged, 0.95)] {
            if bench.wants(id) {
                let (buffer, row) = (plain.storage(size), row(id, "bytemuck, StagingBelt", target));
                let mut belt = wgpu::util::StagingBelt::new(plain.device.clone(), size as u64);
                race_upload(bench, row, gpu, &vertices, &mut || {
                    write_by_belt(&plain, &mut belt, &buffer, bytes)
                })?;
                check(plain.read(&buffer, |read| read == bytes)?, row.peer)?;
            }
        }
    }
    Ok(())
}

fn write_by_belt(
    plain: &PlainWgpu,
    belt: &mut wgpu::util::StagingBelt,
    buffer: &wgpu::Buffer,
    bytes: &[u8],
) -> Result {
    let (mut encoder, size) = (plain.encoder(), (bytes.len() as u64).try_into()?);
    belt.write_buffer(&mut encoder, buffer, 0, size).copy_from_slice(bytes);
    belt.finish();
    plain.queue.submit([encoder.finish()]);
    belt.recall();
    plain.wait()
}

pub fn update(bench: &mut dyn Bench) -> Result {
    const RUNS: usize = 100;
    if !bench.wants("update") {
        return Ok(());
    }
    let (before, mut after) = (vertices(LARGE, 1), vertices(LARGE, 1));
    let (spacing, len) = (before.len() / RUNS, before.len() / RUNS / 100);
    let runs = || (0..RUNS).map(|run| run * spacing..run * spacing + len);
    runs().for_each(|run| after[run].iter_mut().for_each(|vertex| vertex.position += 1.0));

    for (case, gpu) in
        [("1% of 64 MiB in 100 runs", Client::new()?), ("the same, staged", staged_client()?)]
    {
        let (mut updated, mut rewritten) = (gpu.upload(&before)?, gpu.upload(&before)?);
        let mut ours = || {
            gpu.update(&mut updated, |update| {
                runs().try_for_each(|run| update.set_range("", run.start, &after[run]))
            })?;
            Ok(gpu.sync()?)
        };
        let mut peer = || {
            gpu.write(&mut rewritten, &after)?;
            Ok(gpu.sync()?)
        };
        let row = Row { id: "update", case, peer: "our own full write", target: Some(20.0) };
        bench.race(row, &mut ours, &mut peer)?;
        for buffer in [&mut updated, &mut rewritten] {
            check(gpu.view(buffer)?.get()?.as_slice()? == after, row.id)?;
        }
    }
    Ok(())
}

pub fn read(bench: &mut dyn Bench) -> Result {
    if !bench.wants("read-encase") {
        return Ok(());
    }
    let (gpu, plain, vertices) = (Client::new()?, PlainWgpu::new()?, vertices(LARGE, 1));
    let visit = |vertices: &[Vertex]| {
        black_box(vertices.iter().fold(0u32, |sum, vertex| sum.wrapping_add(vertex.uv.y.to_bits())))
    };
    let mut encoded = Vec::new();
    encase_bytes(&vertices, &mut encoded)?;
    let (mut ours, theirs) = (gpu.upload(&vertices)?, plain.storage(encoded.len()));
    plain.queue.write_buffer(&theirs, 0, &encoded);

    let expected = visit(&vertices);
    let row = Row {
        id: "read-encase",
        case: "64 MiB, a view",
        peer: "new staging buffer, encase",
        target: Some(8.0),
    };
    let mut peer = || check(visit(&encase_read(&plain, &theirs)?) == expected, row.peer);
    let mut view = || check(visit(gpu.view(&mut ours)?.get()?.as_slice()?) == expected, row.id);
    bench.race(row, &mut view, &mut peer)?;
    let mut owned = || check(visit(&gpu.read::<Vec<Vertex>>(&ours)?) == expected, row.id);
    bench.race(Row { case: "64 MiB, owned", target: None, ..row }, &mut owned, &mut peer)
}
