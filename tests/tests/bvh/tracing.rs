//! Runs the same queries on the same bytes in Rust and in a shader.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use dunnage::DeviceData;
use dunnage::rules::Natural;
use dunnage_host::{Buffer, Client, Kernel, Options, Signature};
use dunnage_kernels::bvh::reference::{self, Corners, Verdict};
use dunnage_kernels::bvh::{Builder, Bvh, Format, Geometry, Hit, Ray, Shape, TOLERANCE, Tracer};
use glam::{Vec2, Vec3};

use crate::scenes::Model;

pub const BUILDERS: [Builder; 4] = [
    Builder { format: Format::Wide, geometry: Geometry::Fast },
    Builder { format: Format::Compact, geometry: Geometry::Fast },
    Builder { format: Format::Wide, geometry: Geometry::Small },
    Builder { format: Format::Compact, geometry: Geometry::Small },
];

#[derive(Clone, Copy, Debug, PartialEq, DeviceData)]
pub struct Outcome {
    pub hit: Hit,
    pub normal: Vec3,
    pub any: bool,
}

impl Outcome {
    pub fn answer(&self) -> reference::Answer {
        (self.hit.primitive != Hit::MISS).then_some((self.hit.t.into(), self.hit.primitive))
    }
}

pub fn with_tracer<T>(bvh: &Bvh, work: impl FnOnce(Tracer<'_>) -> T) -> T {
    let bytes = dunnage::to_vec::<Natural>(bvh).unwrap();
    work(Tracer::new(dunnage::view::<Natural, Bvh>(&bytes).unwrap()).unwrap())
}

pub fn in_rust(bvh: &Bvh, rays: &[Ray]) -> Vec<Outcome> {
    let miss = Hit { t: 0.0, primitive: Hit::MISS, uv: Vec2::ZERO, instance: 0, slot: 0 };
    with_tracer(bvh, |tracer| {
        let outcome = |ray| {
            let hit = tracer.closest(ray).unwrap_or(miss);
            Outcome { hit, normal: tracer.normal(&hit), any: tracer.any(ray) }
        };
        rays.iter().map(outcome).collect()
    })
}

/// Held to WebGPU's default limits and features.
pub static DEVICE: LazyLock<Client> = LazyLock::new(|| {
    Client::with_options(&Options { default_limits: true, ..Options::default() }).unwrap()
});

pub fn kernel(shape: Shape) -> Kernel {
    let signature = Signature::new("query").input::<Bvh>("tree").input::<[Ray]>("rays");
    Kernel::new(signature.output::<[Outcome]>("outcomes"))
        .wgsl(include_str!("query.wgsl").to_owned() + &shape.wgsl("tree"))
}

pub fn launch<T: DeviceData>(
    client: &Client,
    kernel: &Kernel,
    tree: &Buffer<T>,
    rays: &[Ray],
) -> dunnage_host::Result<Vec<Outcome>> {
    let (mut outcomes, rays) = (client.reserve::<Outcome>(rays.len())?, client.upload(rays)?);
    client
        .launch(kernel)
        .bind("tree", tree)?
        .bind("rays", &rays)?
        .bind("outcomes", &mut outcomes)?
        .run()?;
    client.read(&outcomes)
}

/// Shallow trees share a shader, since compiling takes longer than tracing. A deep tree's stack
/// has not one level to spare.
pub fn shared_kernel(shape: Shape) -> Kernel {
    static KERNELS: LazyLock<Mutex<HashMap<Shape, Kernel>>> = LazyLock::new(Mutex::default);
    let shallow = if shape.format == Format::Wide { 12 } else { 32 };
    let shape = Shape { depth: shape.depth.max(shallow), ..shape };
    KERNELS.lock().unwrap().entry(shape).or_insert_with(|| kernel(shape)).clone()
}

pub fn everywhere(bvh: &Bvh, rays: &[Ray]) -> [(&'static str, Vec<Outcome>); 2] {
    let on_device =
        launch(&DEVICE, &shared_kernel(bvh.shape()), &DEVICE.upload(bvh).unwrap(), rays);
    [("Rust", in_rust(bvh, rays)), ("WGSL", on_device.unwrap())]
}

/// The triangle that each ray hits, which must be the same in every format and on every back end.
pub fn triangles_hit(model: &Model, rays: &[Ray]) -> Vec<Option<u32>> {
    let runs =
        BUILDERS.iter().flat_map(|builder| everywhere(&builder.mesh(model.mesh()).unwrap(), rays));
    let mut runs: Vec<Vec<_>> = runs
        .map(|(_, run)| run.iter().map(|outcome| Some(outcome.answer()?.1)).collect())
        .collect();
    runs.dedup();
    assert_eq!(runs.len(), 1, "the runs disagree: {runs:?}");
    runs.remove(0)
}

/// Asserts that each tree's answers agree with brute force, and returns the fewest hits of any.
pub fn assert_agree(trees: &[Bvh], triangles: &[Corners], rays: &[Ray]) -> usize {
    let exact: Vec<_> = rays.iter().map(|ray| reference::closest(ray, triangles)).collect();
    let mut fewest = usize::MAX;
    for bvh in trees {
        for (back_end, outcomes) in everywhere(bvh, rays) {
            for ((ray, outcome), &exact) in rays.iter().zip(&outcomes).zip(&exact) {
                let context = || {
                    format!("{back_end}, {:?}\n{ray:?}\n{outcome:?}\nexact: {exact:?}", bvh.shape())
                };
                assert_ne!(
                    reference::judge(ray, triangles, outcome.answer(), exact),
                    Verdict::Mismatch,
                    "{}",
                    context()
                );
                assert_eq!(outcome.any, outcome.answer().is_some(), "{}", context());
                let described = !outcome.any
                    || describes(ray, outcome, triangles[outcome.hit.primitive as usize]);
                assert!(described, "wrong weights or normal: {}", context());
            }
            fewest = fewest.min(outcomes.iter().filter(|outcome| outcome.any).count());
        }
    }
    fewest
}

pub fn assert_model_agrees(model: &Model, rays: &[Ray]) -> usize {
    assert_agree(
        &BUILDERS.map(|builder| builder.mesh(model.mesh()).unwrap()),
        &model.corners(),
        rays,
    )
}

/// Whether the weights name the point at `t`, and the normal is the triangle's.
fn describes(ray: &Ray, Outcome { hit, normal, .. }: &Outcome, corners: Corners) -> bool {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - ray.origin.as_dvec3());
    let by_weights = a + (b - a) * f64::from(hit.uv.x) + (c - a) * f64::from(hit.uv.y);
    let reach = a.length().max(b.length()).max(c.length());
    let gap = by_weights.distance(ray.direction.as_dvec3() * f64::from(hit.t));
    let exact = (b - a).cross(c - a);
    let is_needle = exact.length() < 1e-4 * (b - a).length_squared().max((c - a).length_squared());
    gap <= f64::from(TOLERANCE) * reach
        && (is_needle || exact.normalize().dot(normal.as_dvec3()) > 0.999)
}
