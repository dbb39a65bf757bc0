//! Small inputs of the kinds that other tracers have got wrong.

use dunnage_kernels::bvh::reference::{self, Verdict};
use dunnage_kernels::bvh::{Mesh, Node, NodeList, Ray};
use fastrand::Rng;
use glam::{Vec3, vec3};

use crate::scenes::{Model, in_cube};
use crate::tracing::{BUILDERS, assert_model_agrees, everywhere, triangles_hit};

const CORNER: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

fn down(x: f32, y: f32) -> Ray {
    Ray::new(vec3(x, y, 2.0), Vec3::NEG_Z)
}

#[test]
fn none_to_five_triangles_agree_with_brute_force() {
    let mut rng = Rng::with_seed(2);
    assert_eq!(triangles_hit(&Model::default(), &[down(0.0, 0.0)]), [None]);
    for count in 1..=5 {
        let model = Model::scattered(&mut rng, count);
        assert!(assert_model_agrees(&model, &model.rays(&mut rng, 100)) > 50);
    }
}

#[test]
fn a_scene_too_wide_for_a_half_traces() {
    let mut rng = Rng::with_seed(3);
    let model = Model::scattered(&mut rng, 100).moved(|at| at * 35_000.0);
    assert!(assert_model_agrees(&model, &model.rays(&mut rng, 200)) > 100);
}

#[test]
fn a_speck_beside_a_mountain_is_hit() {
    let model = Model::from_iter([CORNER.map(|at| at * 1e-6), CORNER.map(|at| at * 1e5 + Vec3::X)]);
    assert_eq!(triangles_hit(&model, &[down(9e-7, 5e-8), down(2e-6, 2e-6)]), [Some(0), None]);
}

#[test]
fn rays_down_shared_edges_and_in_the_faces_of_flat_boxes_hit() {
    let rays: Vec<_> = (0..=16)
        .flat_map(|x| (0..=16).map(move |y| down(x as f32 / 2.0, y as f32 / 2.0)))
        .collect();
    assert_eq!(assert_model_agrees(&Model::flat(8), &rays), rays.len());
}

#[test]
fn a_ray_in_the_plane_of_a_floor_passes_over_it_to_the_wall() {
    let wall = [vec3(5.0, -9.0, -1.0), vec3(5.0, 9.0, -1.0), vec3(5.0, 0.0, 9.0)];
    let rays =
        [Vec3::X, vec3(1.0, 0.1, -0.0)].map(|direction| Ray::new(vec3(-1.0, 0.25, 0.0), direction));
    assert_eq!(triangles_hit(&Model::from_iter([CORNER, wall]), &rays), [Some(1); 2]);
}

#[test]
fn triangles_with_no_area_are_never_hit() {
    let [a, b] = [vec3(0.125, 0.125, 1.0), vec3(0.375, 0.375, 1.5)];
    let model = Model::from_iter([[a; 3], [a, a, b], [a, a.midpoint(b), b], CORNER]);
    let rays = [
        down(0.125, 0.125),
        down(0.25, 0.25),
        Ray::new(a + vec3(0.1, 0.1, 1.0), -vec3(0.1, 0.1, 1.0)),
    ];
    assert_eq!(triangles_hit(&model, &rays), [Some(3); 3]);
}

#[test]
fn thousands_of_copies_of_a_triangle_make_a_shallow_tree() {
    let model = Model::from_iter(vec![CORNER; 4000]);
    let depth = BUILDERS[1].mesh(model.mesh()).unwrap().shape().depth;
    assert!(depth < 40, "{depth} levels");
    assert_eq!(assert_model_agrees(&model, &[down(0.2, 0.2), down(0.8, 0.8)]), 1);
}

#[test]
fn both_ends_of_a_range_count_and_unusable_rays_miss() {
    let ray = down(0.25, 0.25);
    let hits = [(2.0, 2.0), (f32::NEG_INFINITY, f32::INFINITY)].map(|(t_min, t_max)| Ray {
        t_min,
        t_max,
        ..ray
    });
    let lengths = [1e-30, 1e30].map(|length| Ray::new(ray.origin, ray.direction * length));
    let model = Model::from_iter([CORNER]);
    assert_eq!(triangles_hit(&model, &[hits, lengths].concat()), [Some(0); 4]);
    let misses = [
        Ray { t_max: 1.999, ..ray },
        Ray { t_min: 2.001, ..ray },
        Ray { t_min: 3.0, t_max: 1.0, ..ray },
        Ray { direction: Vec3::ZERO, ..ray },
        Ray { direction: vec3(f32::NAN, 0.0, -1.0), ..ray },
        Ray { origin: Vec3::INFINITY, ..ray },
    ];
    assert_eq!(triangles_hit(&model, &misses), [None; 6]);
}

#[test]
fn a_bad_triangle_is_an_error_with_its_index() {
    let message = |change: fn(&mut Model)| {
        let mut model = Model::scattered(&mut Rng::with_seed(4), 8);
        change(&mut model);
        BUILDERS[0].mesh(model.mesh()).unwrap_err().to_string()
    };
    assert_eq!(
        message(|model| model.positions[16].y = f32::NAN),
        "triangle 5 has a coordinate that is NaN or infinite"
    );
    assert!(message(|model| model.positions[0].x = f32::INFINITY).starts_with("triangle 0 has"));
    assert_eq!(
        message(|model| model.positions[23].x = 2e30),
        "triangle 7 has a coordinate beyond the limit of 1e30"
    );
    assert_eq!(
        message(|model| model.triangles[2][1] = 24),
        "triangle 2 names vertex 24, but there are only 24"
    );
    assert!(BUILDERS[0].mesh(Mesh { positions: &[Vec3::NAN], triangles: &[] }).is_ok());
}

#[test]
fn rays_that_pass_outside_an_edge_by_more_than_the_tolerance_miss() {
    let mut rng = Rng::with_seed(5);
    let past_edge = |_| {
        let (target, origin) = (vec3(rng.f32(), -1e-4, 0.0), in_cube(&mut rng).with_z(1.0));
        Ray::new(origin, target - origin)
    };
    let rays: Vec<_> = (0..200).map(past_edge).collect();
    assert_eq!(triangles_hit(&Model::from_iter([CORNER]), &rays), [None; 200]);
}

#[test]
fn the_judge_tells_mistakes_from_ties_and_grazes() {
    let triangles = [CORNER, CORNER, CORNER.map(|at| at - Vec3::Z)];
    let judge = |ray: Ray, answer| {
        reference::judge(&ray, &triangles, answer, reference::closest(&ray, &triangles))
    };
    let inside = down(0.25, 0.25);
    assert_eq!(judge(inside, Some((2.0, 0))), Verdict::Same);
    assert_eq!(judge(inside, Some((2.0, 1))), Verdict::Tie);
    assert_eq!(judge(down(0.25, -1e-6), Some((2.0, 0))), Verdict::Grazed);
    for wrong in [None, Some((2.001, 0)), Some((3.0, 2)), Some((2.0, 3)), Some((f64::NAN, 0))] {
        assert_eq!(judge(inside, wrong), Verdict::Mismatch, "{wrong:?}");
    }
    assert_eq!(judge(down(0.25, 0.0), None), Verdict::Mismatch);
    assert_eq!(judge(down(0.25, -1e-3), Some((2.0, 0))), Verdict::Mismatch);
}

#[test]
fn small_geometry_is_right_beyond_the_reach_of_16_bits() {
    let mut rng = Rng::with_seed(6);
    let lone =
        |n: u32| CORNER.map(|at| at * 0.5 + vec3((n % 150) as f32, (n / 150) as f32, rng.f32()));
    let model: Model = (0..22_500).map(lone).collect();
    let leaf = [Node::Leaf { first: 0, count: 22_500 }];
    let list = NodeList { nodes: &leaf, order: &Vec::from_iter(0..22_500) };
    let bvh = BUILDERS[2].mesh_with_tree(model.mesh(), list).unwrap();
    let chosen = [0, 16_383, 16_384, 22_499];
    let rays = chosen.map(|n| down((n % 150) as f32 + 0.1, (n / 150) as f32 + 0.1));
    for (back_end, outcomes) in everywhere(&bvh, &rays) {
        assert!(outcomes.iter().map(|outcome| outcome.hit.primitive).eq(chosen), "{back_end}");
    }
}
