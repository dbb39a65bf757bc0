//! The scoreboard's rows against CubeCL on wgpu. It takes `--json` and a prefix of ids.

// Depending on dunnage-benches would also build every other peer.
#[expect(dead_code, reason = "these rows are all races")]
#[path = "../../src/bench.rs"]
mod bench;
#[expect(dead_code, reason = "rows are not counted here")]
#[path = "../../src/scoreboard.rs"]
mod scoreboard;

use std::hint::black_box;

use bench::{Bench, Result, Row, Work, check};
use cubecl::bytes::Bytes;
use cubecl::client::Client as Cube;
use cubecl::future::block_on;
use dunnage_host::{Client, Kernel, Signature};

const LARGE: usize = 64 << 20;
const LAUNCHES: u32 = 1000;
const ITEMS: usize = 64;

/// Position, normal and texture coordinates.
type Vertex = [f32; 8];

mod kernels {
    use cubecl::prelude::*;

    #[cube(launch)]
    fn count(data: &mut [u32]) {
        if ABSOLUTE_POS < data.len() {
            data[ABSOLUTE_POS] += 1;
        }
    }

    pub fn launch_count(cube: &Client, data: &cubecl::server::Handle) {
        // SAFETY: the handle holds this many `u32`.
        let data = unsafe { BufferArg::from_raw_parts(data.clone(), super::ITEMS) };
        count::launch(cube, CubeCount::Static(1, 1, 1), CubeDim::new_1d(super::ITEMS as u32), data);
    }
}

fn vertices(bytes: usize) -> Vec<Vertex> {
    (0..bytes / size_of::<Vertex>()).map(|index| [index as f32; 8]).collect()
}

fn uploads(bench: &mut dyn Bench, gpu: &Client, cube: &Cube) -> Result {
    for (case, size) in [("1 MiB", 1 << 20), ("64 MiB", LARGE)] {
        let vertices = vertices(size);
        let bytes: &[u8] = bytemuck::cast_slice(&vertices);
        let (mut buffer, handle) = (gpu.reserve::<Vertex>(vertices.len())?, cube.empty(size));
        let mut ours = || Ok(gpu.write(&mut buffer, &vertices).and_then(|()| gpu.sync())?);
        let write = |bytes| {
            cube.write(&handle, bytes);
            Ok(block_on(cube.sync())?)
        };
        // CubeCL takes ownership of what it uploads. Its quickest way shares bytes that never
        // change, and a caller who keeps the value to change it must hand over a copy.
        let shared = Bytes::from_elems(vertices.clone()).shared();
        let row = |peer| Row { id: "cubecl-upload", case, peer, target: Some(8.0) };
        bench.race(row("CubeCL, shared Bytes"), &mut ours, &mut || write(shared.clone()))?;
        check(*cube.read_one(handle.clone())? == *bytes, "CubeCL's write")?;
        let mut copied = || write(Bytes::from_elems(vertices.clone()));
        let case = &format!("{case}, copied");
        bench.race(Row { case, ..row("CubeCL, a copy of the value") }, &mut ours, &mut copied)?;
        check(*cube.read_one(handle)? == *bytes, "CubeCL's write")?;
        check(gpu.read::<Vec<Vertex>>(&buffer)? == vertices, "our write")?;
    }
    Ok(())
}

fn read(bench: &mut dyn Bench, gpu: &Client, cube: &Cube) -> Result {
    let visit = |vertices: &[Vertex]| {
        black_box(vertices.iter().fold(0u32, |sum, vertex| sum.wrapping_add(vertex[7].to_bits())))
    };
    let vertices = vertices(LARGE);
    let (mut buffer, expected) = (gpu.upload(&vertices)?, visit(&vertices));
    let handle = cube.create(Bytes::from_elems(vertices));
    let row =
        Row { id: "cubecl-read", case: "64 MiB", peer: "CubeCL, read_one", target: Some(2.0) };
    bench.race(
        row,
        &mut || check(visit(gpu.view(&mut buffer)?.get()?.as_slice()?) == expected, row.id),
        &mut || {
            check(
                visit(bytemuck::cast_slice(&cube.read_one(handle.clone())?)) == expected,
                row.peer,
            )
        },
    )
}

fn launches(bench: &mut dyn Bench, gpu: &Client, cube: &Cube) -> Result {
    let kernel = Kernel::new(Signature::new("count").in_out::<[u32]>("data"))
        .wgsl("fn main(i: u32) { data_set(i, data(i) + 1u); }");
    let mut data = gpu.reserve::<u32>(ITEMS)?;
    let handle = cube.create(Bytes::from_elems(vec![0u32; ITEMS]));
    let (mut our_count, mut their_count) = (0, 0);
    let mut ours = || {
        for _ in 0..LAUNCHES {
            gpu.launch(&kernel).bind("data", &mut data)?.run()?;
        }
        our_count += LAUNCHES;
        Ok(gpu.sync()?)
    };
    let mut peer = || {
        (0..LAUNCHES).for_each(|_| kernels::launch_count(cube, &handle));
        their_count += LAUNCHES;
        Ok(block_on(cube.sync())?)
    };
    let row = Row { id: "cubecl-launch", case: "1,000 alike", peer: "CubeCL", target: Some(1.3) };
    bench.race(row, &mut ours, &mut peer)?;
    check(gpu.read::<Vec<u32>>(&data)? == [our_count; ITEMS], row.id)?;
    check(*cube.read_one(handle)? == *bytemuck::bytes_of(&[their_count; ITEMS]), row.peer)
}

fn main() -> Result {
    let (flags, prefix): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|word| word == "--json");
    let (gpu, cube) = (Client::new()?, cubecl::Device::Wgpu(Default::default()).client());
    let adapter = format!("{}, {}", gpu.info(), gpu.info().driver);
    let mut board = scoreboard::Scoreboard::new(
        std::io::stdout(),
        &prefix.concat(),
        !flags.is_empty(),
        &adapter,
    );
    [uploads, read, launches].iter().try_for_each(|rows| rows(&mut board, &gpu, &cube))
}
