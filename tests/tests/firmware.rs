//! A Cortex-M4 under QEMU traces a scene that the host baked, and a shader reads what it wrote.

#[path = "../firmware/src/messages.rs"]
mod messages;

use std::path::Path;
use std::process::Command;

use dunnage::layout::Layout;
use dunnage::rules::Natural;
use dunnage::{container, from_bytes};
use dunnage_host::{Client, Kernel, Signature};
use dunnage_kernels::bvh::{Builder, Format, Geometry, Hit, Mesh, Ray};
use glam::{Vec3, vec3};
use messages::{Job, Report};

/// The scene is a ramp of this many unit squares each way, on which `z = x / 2`.
const SIDE: u32 = 48;
const RAM: std::ops::Range<u32> = 0x2000_0000..0x2000_8000;

/// Where each ray comes down. Some fall beside the ramp, and none on an edge.
fn spots() -> impl Iterator<Item = (f32, f32)> {
    (0..64u16).map(|ray| {
        (
            f32::from(ray * 7 % 52) + 0.25,
            f32::from(ray * 11 % 50) + [0.125, 0.75][usize::from(ray % 2)],
        )
    })
}

/// Each ray's `t` and triangle by plain geometry, for one tree and then for the other.
fn expected() -> Vec<Option<(f32, u32)>> {
    let hit = |(x, y): (f32, f32)| {
        let triangle = 2 * (y as u32 * SIDE + x as u32) + u32::from(y.fract() > x.fract());
        (x.max(y) < SIDE as f32).then_some((100.0 - x / 2.0, triangle))
    };
    spots().chain(spots()).map(hit).collect()
}

fn bake(path: &Path) {
    let point = |n: u32| (n % (SIDE + 1), n / (SIDE + 1));
    let positions =
        (0..(SIDE + 1).pow(2)).map(point).map(|(x, y)| vec3(x as f32, y as f32, x as f32 / 2.0));
    let corners = (0..SIDE * SIDE).map(|square| square + square / SIDE);
    let triangles =
        corners.flat_map(|n| [[n, n + 1, n + SIDE + 2], [n, n + SIDE + 2, n + SIDE + 1]]);
    let mesh =
        Mesh { positions: &Vec::from_iter(positions), triangles: &Vec::from_iter(triangles) };
    let trees = [(Format::Compact, Geometry::Small), (Format::Wide, Geometry::Fast)]
        .map(|(format, geometry)| Builder { format, geometry }.mesh(mesh).unwrap());
    let rays: Vec<_> = spots().map(|(x, y)| Ray::new(vec3(x, y, 100.0), Vec3::NEG_Z)).collect();
    container::save::<Natural>(path, &Job { rays: &rays, trees: &trees }).unwrap();
}

/// The size of the job, and the bytes that the image wrote.
fn run_image() -> (u64, Vec<u8>) {
    let job = Path::new(env!("CARGO_TARGET_TMPDIR")).join("firmware-job.dunnage");
    bake(&job);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/firmware");
    let output =
        Command::new("bash").args([script, "run"]).arg(&job).output().expect("bash is missing");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (job.metadata().unwrap().len(), output.stdout)
}

#[test]
fn a_scene_larger_than_ram_is_traced_in_place_and_a_shader_reads_the_hits_unchanged() {
    let (job_len, bytes) = &run_image();
    let report = from_bytes::<Natural, Report>(bytes).unwrap();
    assert!(*job_len > 4 * RAM.len() as u64 && report.rays_address < RAM.start);
    assert_eq!(report.hits.len(), expected().len());
    assert!(expected().contains(&None) && expected().iter().flatten().count() > 100);
    for (ray, (hit, expected)) in report.hits.iter().zip(expected()).enumerate() {
        assert_eq!(hit.map(|hit| hit.primitive), expected.map(|hit| hit.1), "ray {ray}");
        assert!(
            hit.zip(expected).is_none_or(|(hit, (t, _))| (hit.t - t).abs() < 1e-4),
            "ray {ray}"
        );
    }

    let signature =
        Signature::new("unpack").input::<Report>("report").in_out::<[(f32, u32)]>("seen");
    let unpack = Kernel::new(signature).wgsl(
        "fn main(i: u32) {
            let hit = report_hits(i);
            if hit.tag == Option_Hit_Some {
                seen_0_set(i, hit.Some._0.t);
                seen_1_set(i, hit.Some._0.primitive);
            }
        }",
    );
    let (gpu, miss) = (Client::new().unwrap(), (0.0f32, Hit::MISS));
    let uploaded = gpu.upload_bytes(Layout::of::<Report, Natural>(), bytes).unwrap();
    let mut seen = gpu.upload(&vec![miss; report.hits.len()]).unwrap();
    let mut launch = gpu.launch(&unpack);
    launch.bind("report", &uploaded).unwrap().bind("seen", &mut seen).unwrap().run().unwrap();
    let written = report.hits.iter().map(|hit| hit.map_or(miss, |hit| (hit.t, hit.primitive)));
    assert_eq!(gpu.read::<Vec<(f32, u32)>>(&seen).unwrap(), Vec::from_iter(written));

    assert_eq!(report.refusals.len(), REFUSALS.len());
    for (refusal, expected) in report.refusals.iter().zip(REFUSALS) {
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}

/// For counts and lengths that wrap at 32 bits, a wrong checksum and the wrong type.
const REFUSALS: [&str; 6] = [
    "needs 4294967295 bytes at offset 8, the stream has 8 left",
    "needs 4294967295 bytes at offset 4, the stream has 8 left",
    "the table entry at offset 4 does not say where its element ends",
    "the container is cut short: it needs 4294967344 bytes and has 48",
    "the container is damaged: its checksum is",
    "the container holds another type: its fingerprint is",
];
