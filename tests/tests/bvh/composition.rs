//! Instances, primitives of one's own, and refits.

use dunnage_kernels::bvh::reference;
use dunnage_kernels::bvh::{Bvh, Instance, Ray};
use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};

use crate::scenes::{Model, in_cube};
use crate::tracing::{BUILDERS, assert_agree, everywhere};

fn strewn(rng: &mut Rng, centre: Vec3) -> Vec<Instance> {
    let instance = |n: u32| {
        let scale = (in_cube(rng) * 0.4 + 1.0) * in_cube(rng).signum();
        let turn = Quat::from_scaled_axis(in_cube(rng) * 3.0);
        Instance {
            mesh: n % 3,
            transform: Affine3A::from_scale_rotation_translation(
                scale,
                turn,
                centre + in_cube(rng) * 4.0,
            ),
        }
    };
    (0..20).map(instance).collect()
}

/// Compares with brute force over each instance's triangles, moved into the world about `centre`.
fn assert_instances_agree(
    bvh: &Bvh,
    models: &[Model],
    instances: &[Instance],
    centre: Vec3,
    rng: &mut Rng,
) {
    let placed = |instance: &Instance| {
        let transform = Affine3A::from_translation(-centre) * instance.transform;
        models[instance.mesh as usize].moved(|at| transform.transform_point3(at)).corners()
    };
    let placed: Vec<_> = instances.iter().map(placed).collect();
    let ray = |_| {
        let origin = centre + in_cube(rng) * 6.0;
        Ray::new(origin, centre + in_cube(rng) * 3.0 - origin)
    };
    let rays: Vec<_> = (0..80).map(ray).collect();
    let exact = |ray: &Ray| {
        let ray = Ray { origin: ray.origin - centre, ..*ray };
        let hits = placed
            .iter()
            .zip(0..)
            .filter_map(|(corners, instance)| Some((reference::closest(&ray, corners)?, instance)));
        hits.min_by(|a, b| a.0.0.total_cmp(&b.0.0))
    };
    let exact: Vec<_> = rays.iter().map(exact).collect();
    assert!(exact.iter().flatten().count() > 20);
    for (back_end, outcomes) in everywhere(bvh, &rays) {
        for (outcome, exact) in outcomes.iter().zip(&exact) {
            assert_eq!(
                [outcome.any, outcome.answer().is_some()],
                [exact.is_some(); 2],
                "{back_end}"
            );
            let Some(((t, triangle), instance)) = *exact else { continue };
            assert_eq!(
                (outcome.hit.instance, outcome.hit.primitive),
                (instance, triangle),
                "{back_end}"
            );
            assert!(
                (f64::from(outcome.hit.t) - t).abs() < 1e-4,
                "{back_end}: {outcome:?}, not {t}"
            );
            let [a, b, c] = placed[instance as usize][triangle as usize];
            let mirror = instances[instance as usize].transform.matrix3.determinant().signum();
            assert!(
                (b - a).cross(c - a).normalize().dot(outcome.normal) * mirror > 0.999,
                "{back_end}"
            );
        }
    }
}

#[test]
fn instances_trace_as_their_moved_triangles_do_and_refit() {
    let mut rng = Rng::with_seed(30);
    for (builder, distance) in BUILDERS.into_iter().zip([0.0, 1e6, 1e6, 0.0]) {
        let centre = Vec3::splat(distance);
        let mut models = [Model::closed(5), Model::default(), Model::scattered(&mut rng, 30)];
        let instances = strewn(&mut rng, centre);
        let mut bvh = builder.instances(&models.each_ref().map(Model::mesh), &instances).unwrap();
        assert_instances_agree(&bvh, &models, &instances, centre, &mut rng);

        models[0] = models[0].moved(|at| at * 1.5 + at.yzx() * 0.2);
        bvh.refit_mesh(0, models[0].mesh()).unwrap();
        assert_instances_agree(&bvh, &models, &instances, centre, &mut rng);

        let instances = strewn(&mut rng, centre);
        bvh.refit_instances(&instances).unwrap();
        assert_instances_agree(&bvh, &models, &instances, centre, &mut rng);
    }
}

#[test]
fn a_bad_instance_is_an_error_with_its_index() {
    let model = Model::flat(1);
    let message = |mesh, scale| {
        let instances = [(0, Vec3::ONE), (mesh, scale)]
            .map(|(mesh, scale)| Instance { mesh, transform: Affine3A::from_scale(scale) });
        BUILDERS[0].instances(&[model.mesh()], &instances).unwrap_err().to_string()
    };
    assert_eq!(message(1, Vec3::ONE), "instance 1 names mesh 1, but there are only 1");
    assert_eq!(message(0, Vec3::X), "instance 1 has a transform that cannot be inverted");
    assert_eq!(message(0, Vec3::NAN), "instance 1 has a coordinate that is NaN or infinite");
}

#[test]
fn a_refit_follows_vertices_that_grow_part_and_collapse() {
    let mut rng = Rng::with_seed(31);
    let squashed = Model::closed(7).moved(|at| at.with_z(0.0));
    let mut trees = BUILDERS.map(|builder| builder.mesh(squashed.mesh()).unwrap());
    for model in
        [Model::closed(7).moved(|at| at * 1e5), Model::closed(7).moved(|at| at.max(Vec3::ZERO))]
    {
        for bvh in &mut trees {
            bvh.refit_mesh(0, model.mesh()).unwrap();
        }
        assert!(assert_agree(&trees, &model.corners(), &model.rays(&mut rng, 150)) > 50);
    }
}

#[test]
fn a_refit_with_other_triangles_is_refused_and_changes_nothing() {
    let mut model = Model::flat(3);
    let mut bvh = BUILDERS[0].mesh(model.mesh()).unwrap();
    let before = format!("{bvh:?}");
    model.triangles.swap(0, 17);
    let error = bvh.refit_mesh(0, model.moved(|at| at * 2.0).mesh()).unwrap_err();
    assert!(
        error.to_string().starts_with("a refit needs the triangles that the tree was built from")
    );
    assert!(
        bvh.refit_mesh(1, model.mesh()).is_err()
            && bvh.refit_boxes(&[]).is_err()
            && bvh.refit_instances(&[]).is_err()
    );
    assert_eq!(format!("{bvh:?}"), before);
}
