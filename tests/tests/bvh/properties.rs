//! Seeded scenes of every size and place.

use dunnage_kernels::bvh::{Bounds, Ray};
use fastrand::Rng;
use glam::{Vec3, vec3};

use crate::scenes::{Model, in_cube};
use crate::tracing::{BUILDERS, assert_model_agrees, everywhere};

/// A scale, and a distance from the origin in multiples of it.
const PLACES: [(f32, f32); 9] = [
    (1.0, 0.0),
    (1e-6, 0.0),
    (1e-3, 30.0),
    (1e3, 0.0),
    (1e6, 0.0),
    (1.0, 1e5),
    (1e6, 1e4),
    (1e-20, 0.0),
    (1e25, 0.0),
];

fn placed(at: Vec3, (scale, distance): (f32, f32)) -> Vec3 {
    (at + vec3(1.0, -0.7, 0.3) * distance) * scale
}

fn agrees_everywhere(seed: u64, model: impl Fn(&mut Rng) -> Model) {
    let mut rng = Rng::with_seed(seed);
    for place in PLACES {
        let model = model(&mut rng).moved(|at| placed(at, place));
        let hits = assert_model_agrees(&model, &model.rays(&mut rng, 120));
        assert!(hits >= 10, "only {hits} hits at {place:?}");
    }
}

#[test]
fn scattered_triangles_agree_with_brute_force() {
    agrees_everywhere(10, |rng| Model::scattered(rng, 150));
}

#[test]
fn needles_agree_with_brute_force() {
    agrees_everywhere(11, |rng| Model::needles(rng, 60));
}

#[test]
fn flat_meshes_agree_with_brute_force() {
    agrees_everywhere(12, |_| Model::flat(7));
}

#[test]
fn stacked_triangles_agree_with_brute_force() {
    agrees_everywhere(13, |_| Model::stacked(45));
}

#[test]
fn closed_meshes_agree_with_brute_force() {
    agrees_everywhere(14, |_| Model::closed(9));
}

#[test]
fn no_ray_escapes_a_closed_mesh_through_a_vertex_or_an_edge() {
    let mut rng = Rng::with_seed(15);
    for place in PLACES {
        let model = Model::closed(16).moved(|at| placed(at, place));
        let targets = model.corners().into_iter().flat_map(|[a, b, c]| [a, b.lerp(c, 0.37)]);
        let from_inside = |target| {
            let origin = placed(in_cube(&mut rng) * 0.3, place);
            Ray::new(origin, target - origin)
        };
        let rays: Vec<_> = targets.map(from_inside).collect();
        for builder in &BUILDERS[..2] {
            for (back_end, outcomes) in everywhere(&builder.mesh(model.mesh()).unwrap(), &rays) {
                let escaped = outcomes
                    .iter()
                    .filter(|outcome| !outcome.any || outcome.answer().is_none())
                    .count();
                assert_eq!(escaped, 0, "{back_end}, {builder:?} at {place:?}");
            }
        }
    }
}

/// Counts of boxes entered stand in for time, which a test cannot measure reliably.
#[test]
fn neither_distance_from_the_origin_nor_a_parallel_ray_widens_the_search() {
    for builder in &BUILDERS[..2] {
        for (place, slope) in PLACES.into_iter().flat_map(|place| [(place, 0.0), (place, 0.01)]) {
            let cell = |n: u32| placed(vec3((n % 16) as f32, (n / 16) as f32, 0.0), place);
            let boxes: Vec<_> =
                (0..256).map(|n| Bounds { min: cell(n), max: cell(n) + 0.5 * place.0 }).collect();
            let mut tested = 0;
            crate::tracing::with_tracer(&builder.boxes(&boxes).unwrap(), |tracer| {
                for bounds in &boxes {
                    let ray = Ray::new(
                        bounds.centre() + Vec3::Z * 3.0 * place.0,
                        vec3(slope, slope, -1.0),
                    );
                    tracer.any_with(&ray, |_, _| {
                        tested += 1;
                        None
                    });
                }
            });
            assert_eq!(tested, boxes.len(), "{builder:?} at {place:?}, slope {slope}");
        }
    }
}
