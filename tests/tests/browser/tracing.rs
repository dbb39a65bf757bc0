//! The BVH's traversal, without the runtime.

use dunnage::DeviceData;
use dunnage::layout::Layout;
use dunnage::rules::Natural;
use dunnage::wgsl::{Binding, Module, device_bytes};
use dunnage_kernels::bvh::reference::{Verdict, closest, judge};
use dunnage_kernels::bvh::{Builder, Bvh, Format, Geometry, Instance, Mesh, Ray};
use dunnage_tests::words;
use glam::{Affine3A, Vec3, vec3};
use serde_json::json;

use crate::shaders::{numbers, run};

#[derive(DeviceData)]
struct Job {
    rays: Vec<Ray>,
    bvh: Bvh,
}

const SOURCE: &str = "
@group(0) @binding(1) var<storage, read_write> hits: array<vec4u>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    job_open();
    let ray = job_rays(id.x);
    let hit = job_bvh_closest(ray.origin, ray.direction, ray.t_min, ray.t_max);
    let agrees = job_bvh_any(ray.origin, ray.direction, ray.t_min, ray.t_max) && length(job_bvh_normal(hit)) > 0.99;
    hits[id.x] = vec4u(bitcast<u32>(hit.t), hit.primitive, u32(agrees), dunnage_fault.site);
}
";

#[test]
fn rays_aimed_at_shared_vertices_and_edges_all_hit() {
    let point = |n: u32| vec3((n % 10) as f32, (n / 10) as f32, (n * n % 7) as f32) * 0.37 + 1e3;
    let positions = Vec::from_iter((0..100).map(point));
    let cells = (0..90).filter(|n| n % 10 != 9);
    let triangles = Vec::from_iter(cells.flat_map(|n| [[n, n + 1, n + 11], [n, n + 11, n + 10]]));
    let mesh = Mesh { positions: &positions, triangles: &triangles };
    let corners = Vec::from_iter((0..triangles.len()).map(|triangle| mesh.corners(triangle)));
    let eye = point(44) + Vec3::Z * 50.0;
    let inner = (1..9).flat_map(|row| (1..9).map(move |column| 10 * row + column));
    let targets = inner.flat_map(|n| [point(n), point(n).midpoint(point(n + 1))]);
    let rays = Vec::from_iter(targets.map(|target| Ray::new(eye, target - eye)));

    let unmoved = [Instance { mesh: 0, transform: Affine3A::IDENTITY }];
    let trees = [Format::Wide, Format::Compact].into_iter().flat_map(|format| {
        let small = Builder { format, geometry: Geometry::Small };
        [Builder { format, ..Builder::default() }.mesh(mesh), small.instances(&[mesh], &unmoved)]
    });
    let layout = Layout::of::<Job, Natural>();
    let jobs = Vec::from_iter(trees.map(|bvh| {
        let job = Job { rays: rays.clone(), bvh: bvh.unwrap() };
        let source = SOURCE.to_owned() + &job.bvh.wgsl("job_bvh");
        let accessors = Module::new().binding(Binding::new("job", &layout)).used_by(&source).generate();
        let bytes = device_bytes(&layout, &dunnage::to_vec::<Natural>(&job).unwrap());
        let wgsl = format!("{source}{}", accessors.unwrap());
        json!({ "wgsl": wgsl, "invocations": rays.len(), "buffers": [words(&bytes), vec![0; 4 * rays.len()]] })
    }));

    let results = run(&jobs);
    assert_eq!(results.len(), 4);
    for result in results {
        assert!(result["error"].is_null(), "{}", result["error"]);
        let hits = numbers(&result["buffers"][1]);
        for (ray, &[t, triangle, agrees, fault]) in rays.iter().zip(hits.as_chunks().0) {
            let answer = Some((f32::from_bits(t).into(), triangle));
            assert_ne!(judge(ray, &corners, answer, closest(ray, &corners)), Verdict::Mismatch);
            assert_eq!([agrees, fault], [1, 0]);
        }
    }
}
