//! Decoded boxes contain the true ones.

use dunnage::rules::Natural;
use dunnage_kernels::bvh::{Bounds, CompactNode, WideNode};
use fastrand::Rng;
use glam::{Vec3, vec3};

use crate::scenes::in_cube;

fn compact(min: f32, max: f32) -> CompactNode {
    let mut node = CompactNode::default();
    node.set_bounds(Bounds { min: Vec3::splat(min), max: Vec3::splat(max) }, 1.0);
    node
}

#[test]
fn extents_round_up_until_the_decoded_maximum_is_enough() {
    let bits = |min, max| compact(min, max).extent[0].to_bits();
    assert_eq!(bits(-1024.0, 1e-5), 0x6401);
    assert_eq!(bits(-1024.0, 1e-30), 0x6401);
    assert_eq!(bits(-1024.0, 0.0), 0x6400);
    assert_eq!([bits(0.0, 1.0001), bits(0.0, 2049.0), bits(0.0, 1.0)], [0x3C01, 0x6801, 0x3C00]);
}

#[test]
fn no_extent_is_subnormal() {
    assert_eq!(compact(0.0, 1e-6).extent[0].to_bits(), 0x0400);
    assert_eq!(compact(3.0, 3.0).extent[0].to_bits(), 0);
}

#[test]
fn a_compact_node_is_the_specified_24_bytes() {
    let node = CompactNode {
        min: vec3(1.0, 2.0, -2.0),
        link: 0x0403_0201,
        geometry: 0xFFFF,
        ..compact(0.0, 1.0)
    };
    let expected =
        [0x3F80_0000u32, 0x4000_0000, 0xC000_0000, 0x0403_0201, 0x3C00_3C00, 0xFFFF_3C00];
    assert_eq!(
        *dunnage::to_vec::<Natural>(&node).unwrap(),
        *expected.map(u32::to_le_bytes).as_flattened()
    );
}

#[test]
fn decoded_boxes_contain_their_contents_and_little_more() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let size = 2f32.powi(rng.i32(-60..60));
        let centre = in_cube(&mut rng) * size * 10f32.powi(rng.i32(-2..7));
        let mut point = || centre + in_cube(&mut rng) * size;
        let children = [(); WideNode::WIDTH].map(|()| Bounds::around([point(), point()]));
        let scale = size / 8192.0;
        let assert_fits = |decoded: Bounds, exact: Bounds, excess: f32| {
            assert_eq!(decoded.union(exact), decoded, "{exact:?}");
            let allowed = exact.extent() + excess * size + centre.abs() * 3e-7;
            assert!(decoded.extent().cmple(allowed).all(), "{decoded:?} for {exact:?}");
        };
        let (mut wide, mut compact) = (WideNode::new(0..3, 0..5), CompactNode::default());
        wide.set_bounds(&children, scale);
        for (child, &exact) in children.iter().enumerate() {
            assert_fits(wide.child_bounds(child, scale), exact, 0.04);
            compact.set_bounds(exact, scale);
            assert_fits(compact.bounds(scale), exact, 0.003);
        }
    }
}
