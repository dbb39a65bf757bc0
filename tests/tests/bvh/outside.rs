//! Trees from other builders, and from damaged bytes.

use dunnage::rules::Natural;
use dunnage_kernels::bvh::{Bvh, Format, Instance, Node, NodeList, Ray, Tracer};
use fastrand::Rng;
use glam::{Affine3A, Vec3, vec3};

use crate::scenes::Model;
use crate::tracing::{BUILDERS, assert_agree};

/// Triangles along z with the same outline to their boxes, and for each a ray that hits it. The
/// rays come from the deep end of a chain, so a walk must remember a node at every level.
fn gauntlet(count: u32) -> (Model, Vec<Ray>) {
    let inset = |n: u32| 1.0 - n as f32 / (2 * count) as f32;
    let triangle = |n: u32| {
        [vec3(0.0, inset(n), 0.0), vec3(inset(n), 0.0, 0.0), Vec3::ONE]
            .map(|at| at.with_z(n as f32))
    };
    let ray = |n| Ray::new(Vec3::splat(inset(n) / 2.0 + 1e-4).with_z(1e3), Vec3::NEG_Z);
    ((0..count).map(triangle).collect(), (0..count).map(ray).collect())
}

fn chain(leaves: u32) -> Vec<Node> {
    let leaf = |first| Node::Leaf { first, count: 1 };
    (0..leaves - 1)
        .flat_map(|n| [Node::Inner(2 * n + 1, 2 * n + 2), leaf(n)])
        .chain([leaf(leaves - 1)])
        .collect()
}

fn assert_each_is_found(count: u32, nodes: &[Node]) -> [Bvh; 4] {
    let (model, rays) = gauntlet(count);
    let list = NodeList { nodes, order: &Vec::from_iter(0..count) };
    let trees = BUILDERS.map(|builder| builder.mesh_with_tree(model.mesh(), list).unwrap());
    let own_level = |(n, ray): (u32, &Ray)| Ray { t_min: 999.5 - n as f32, ..*ray };
    let rays: Vec<_> = (0..).zip(&rays).map(own_level).chain(rays.iter().copied()).collect();
    assert_eq!(assert_agree(&trees, &model.corners(), &rays), rays.len());
    trees
}

#[test]
fn the_deepest_leaf_of_a_hundred_levels_is_found() {
    for bvh in assert_each_is_found(100, &chain(100)) {
        let least = if bvh.shape().format == Format::Wide { 14 } else { 84 };
        assert!(bvh.shape().depth >= least, "{:?}", bvh.shape());
    }
}

#[test]
fn a_leaf_too_large_for_a_node_is_split() {
    assert_each_is_found(70, &[Node::Leaf { first: 0, count: 70 }]);
}

#[test]
fn a_primitive_may_be_in_several_leaves_and_siblings_are_paired() {
    let model = Model::flat(2);
    let nodes =
        [Node::Inner(1, 2), Node::Leaf { first: 0, count: 8 }, Node::Leaf { first: 7, count: 2 }];
    let list = NodeList { nodes: &nodes, order: &[0, 1, 2, 3, 4, 5, 6, 7, 0] };
    let trees = BUILDERS.map(|builder| builder.mesh_with_tree(model.mesh(), list).unwrap());
    assert!(assert_agree(&trees, &model.corners(), &model.rays(&mut Rng::with_seed(20), 100)) > 50);
}

#[test]
fn a_bad_node_list_is_refused_with_its_place() {
    let model = Model::flat(1);
    let leaf = |first, count| Node::Leaf { first, count };
    let message = |nodes: &[Node], order: &[u32]| {
        BUILDERS[0].mesh_with_tree(model.mesh(), NodeList { nodes, order }).unwrap_err().to_string()
    };
    let not_a_tree =
        |node| format!("node {node} is reached twice, so the nodes do not form a tree");
    assert_eq!(message(&[Node::Inner(1, 0), leaf(0, 2)], &[0, 1]), not_a_tree(0));
    assert_eq!(message(&[Node::Inner(1, 1), leaf(0, 2)], &[0, 1]), not_a_tree(1));
    assert_eq!(
        message(&[Node::Inner(1, 2), leaf(0, 2)], &[0, 1]),
        "node 0 names node 2, but there are only 2"
    );
    assert_eq!(
        message(&[leaf(1, u32::MAX)], &[0, 1]),
        "node 0 names entry 4294967295, but there are only 2"
    );
    assert_eq!(
        message(&[leaf(0, 2)], &[0, 2]),
        "entry 1 of the order names primitive 2, but there are only 2"
    );
    assert_eq!(message(&[leaf(0, 0)], &[]), "node 0 is a leaf with nothing in it");
    assert_eq!(message(&[leaf(0, 1)], &[0]), "no leaf holds primitive 1, so no ray could hit it");
    assert_eq!(message(&chain(129), &[0; 129]), "node 255 is deeper than the limit of 128 levels");
}

#[test]
fn a_tree_with_any_one_byte_changed_is_refused_or_safe_to_walk() {
    let mut rng = Rng::with_seed(21);
    let model = Model::scattered(&mut rng, 10);
    let rays = model.rays(&mut rng, 3);
    let instances = [0.0, 0.5]
        .map(|x| Instance { mesh: 0, transform: Affine3A::from_translation(Vec3::X * x) });
    for builder in [BUILDERS[0], BUILDERS[3]] {
        let mut bytes =
            dunnage::to_vec::<Natural>(&builder.instances(&[model.mesh()], &instances).unwrap())
                .unwrap()
                .to_vec();
        let mut refused = 0;
        for (at, flip) in (0..bytes.len()).flat_map(|at| [(at, 0x01), (at, 0x90)]) {
            bytes[at] ^= flip;
            match dunnage::view::<Natural, Bvh>(&bytes).map(Tracer::new) {
                Ok(Ok(tracer)) => {
                    for hit in rays.iter().filter_map(|ray| tracer.closest(ray)) {
                        assert!(hit.instance < 2, "byte {at}");
                        tracer.normal(&hit);
                    }
                }
                Ok(Err(_)) => refused += 1,
                Err(_) => {}
            }
            bytes[at] ^= flip;
        }
        assert!(refused > 150, "{refused}");
    }
}
