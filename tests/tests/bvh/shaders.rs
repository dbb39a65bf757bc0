//! Trees as parts of a user's own value and shader.

use dunnage::DeviceData;
use dunnage_host::{Client, Kernel, Options, Signature};
use dunnage_kernels::bvh::reference::{Verdict, closest, judge};
use dunnage_kernels::bvh::{Bounds, Bvh, Hit, Node, NodeList, Ray, Shape};
use fastrand::Rng;
use glam::{Vec3, Vec4, vec3};

use crate::scenes::{Model, in_cube};
use crate::tracing::{BUILDERS, DEVICE, Outcome, in_rust, kernel, launch, with_tracer};

#[derive(DeviceData)]
struct Playground {
    name: Vec<u8>,
    ball_tree: Bvh,
    balls: Vec<Vec4>,
    floor: Bvh,
}

fn meet(ball: Vec4, ray: &Ray) -> Option<f32> {
    let middle = (ball.truncate() - ray.origin).dot(ray.direction) / ray.direction.length_squared();
    let depth = ball.w * ball.w - ray.at(middle).distance_squared(ball.truncate());
    Some(middle - (depth / ray.direction.length_squared()).sqrt()).filter(|&t| t >= 0.0)
}

#[test]
fn own_primitives_and_triangles_are_traced_by_one_shader() {
    let mut rng = Rng::with_seed(40);
    let mut strew =
        || Vec::from_iter((0..60).map(|_| (in_cube(&mut rng) * 3.0).extend(0.1 + 0.4 * rng.f32())));
    let boxes =
        |balls: &[Vec4]| {
            Vec::from_iter(balls.iter().map(|ball| Bounds {
                min: ball.truncate() - ball.w,
                max: ball.truncate() + ball.w,
            }))
        };
    let (before, balls) = (strew(), strew());
    let rays = Vec::from_iter(
        (0..200).map(|_| Ray::new(in_cube(&mut rng).with_z(5.0), in_cube(&mut rng).with_z(-3.0))),
    );
    let nearest = |ray| {
        let hits =
            balls.iter().zip(0..).filter_map(|(&ball, index)| Some((meet(ball, ray)?, index)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    };
    assert!(rays.iter().filter_map(nearest).count() > 50);

    for builders in BUILDERS[..3].windows(2) {
        let mut ball_tree = builders[0].boxes(&boxes(&before)).unwrap();
        ball_tree.refit_boxes(&boxes(&balls)).unwrap();
        let floor = builders[1].mesh(Model::flat(3).mesh()).unwrap();
        let source = include_str!("balls.wgsl").to_owned()
            + &ball_tree.wgsl("tree_ball_tree")
            + &floor.wgsl("tree_floor");
        let signature = Signature::new("balls").input::<Playground>("tree").input::<[Ray]>("rays");
        let kernel = Kernel::new(signature.output::<[Outcome]>("outcomes")).wgsl(source);
        let value = Playground { name: b"odd".to_vec(), ball_tree, balls: balls.clone(), floor };
        let outcomes = launch(&DEVICE, &kernel, &DEVICE.upload(&value).unwrap(), &rays).unwrap();

        with_tracer(&value.ball_tree, |tracer| {
            for ((ray, outcome), on_floor) in
                rays.iter().zip(outcomes).zip(in_rust(&value.floor, &rays))
            {
                let test = |ball: u32, ray: &Ray| meet(balls[ball as usize], ray);
                let expected = nearest(ray);
                assert_eq!(
                    tracer.closest_with(ray, test).map(|hit| (hit.t, hit.primitive)),
                    expected
                );
                assert_eq!([tracer.any_with(ray, test), outcome.any], [expected.is_some(); 2]);
                assert_eq!(outcome.hit.primitive, expected.map_or(Hit::MISS, |(_, ball)| ball));
                assert!(expected.is_none_or(|(t, _)| (t - outcome.hit.t).abs() < 1e-4));
                assert_eq!(outcome.hit.slot, on_floor.hit.primitive);
            }
        });
    }
}

/// A fault is reported to whoever reads next, so these tests each have a client of their own.
#[test]
fn a_shader_refuses_a_tree_of_another_shape() {
    let (client, model) = (Client::new().unwrap(), Model::flat(8));
    let trees = BUILDERS.map(|builder| builder.mesh(model.mesh()).unwrap());
    let too_shallow = kernel(Shape { depth: trees[0].shape().depth - 1, ..trees[0].shape() });
    for bvh in &trees {
        let outcome = launch(
            &client,
            &too_shallow,
            &client.upload(bvh).unwrap(),
            &[Ray::new(Vec3::ONE, Vec3::NEG_Z)],
        );
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains("not of the shape that this shader was made for"), "{message}");
    }
}

/// Mesa 22 stops this walk part of the way. A driver with no such limit must finish it.
#[test]
fn a_walk_of_seventy_thousand_steps_is_right_or_an_error_and_never_a_miss() {
    let triangle = |z: f32, flip: f32| [vec3(0.0, 0.0, z), vec3(flip, 0.0, z), vec3(0.0, flip, z)];
    let veils = (0..70_000).map(|n| triangle(n as f32, 1.0));
    let model: Model = veils.chain([triangle(-1.0, 4.0)]).collect();
    let rays = [Ray::new(vec3(0.9, 0.9, 1e5), Vec3::NEG_Z)];
    let client = Client::new().unwrap();
    let order = Vec::from_iter(0..70_001);
    let list = NodeList { nodes: &[Node::Leaf { first: 0, count: 70_001 }], order: &order };
    for builder in &BUILDERS[..2] {
        let bvh = builder.mesh_with_tree(model.mesh(), list).unwrap();
        assert_eq!(in_rust(&bvh, &rays)[0].hit.primitive, 70_000);
        match launch(&client, &kernel(bvh.shape()), &client.upload(&bvh).unwrap(), &rays) {
            Ok(outcomes) => {
                assert_eq!((outcomes[0].hit.primitive, outcomes[0].any), (70_000, true))
            }
            Err(error) => {
                assert!(error.to_string().contains("ended a ray's traversal early"), "{error}")
            }
        }
    }
}

/// Another shader compiler. Rays near the outline cross both halves of folded pairs.
#[test]
#[cfg(target_os = "linux")]
fn opengl_finds_the_hits_that_brute_force_does() {
    let options = Options { backend: Some("gl".into()), ..Options::default() };
    assert_pleats_agree(&Client::with_options(&options).unwrap());
}

#[test]
fn a_device_with_every_feature_finds_the_hits_that_brute_force_does() {
    assert_pleats_agree(&Client::new().unwrap());
}

fn assert_pleats_agree(client: &Client) {
    let pleats = Model::grid(6, |x, y| vec3(x as f32, y as f32, 3.0 * ((x + y) % 2) as f32));
    let (rays, triangles) = (pleats.rays(&mut Rng::with_seed(41), 600), pleats.corners());
    for builder in [BUILDERS[0], BUILDERS[3]] {
        let bvh = builder.mesh(pleats.mesh()).unwrap();
        let outcomes = launch(client, &kernel(bvh.shape()), &client.upload(&bvh).unwrap(), &rays);
        for (ray, outcome) in rays.iter().zip(outcomes.unwrap()) {
            let verdict = judge(ray, &triangles, outcome.answer(), closest(ray, &triangles));
            assert_ne!(verdict, Verdict::Mismatch, "{builder:?} {ray:?}");
        }
    }
}
