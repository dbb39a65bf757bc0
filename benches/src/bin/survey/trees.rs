//! Building and refitting a BVH over a rippling sheet.

use std::time::Duration;

use dunnage_benches::{Result, check};
use dunnage_kernels::bvh::{Bounds, Builder, Geometry, Mesh};
use glam::{Vec3, vec3};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::builder::build_bvh2_from_tris;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::triangle::Triangle;

use crate::Survey;

fn triangle(mesh: Mesh<'_>, index: usize) -> Triangle {
    let [v0, v1, v2] = mesh.corners(index).map(Into::into);
    Triangle { v0, v1, v2 }
}

pub fn run(survey: &mut Survey, len: usize) -> Result {
    let side = (len / 2).isqrt() as u32 + 1;
    let poses = [0.0, 1.0].map(|time| {
        let point = |x: f32, z: f32| vec3(x, (0.3 * x + time).sin() * (0.2 * z).cos() * 3.0, z);
        (0..side * side).map(|at| point((at % side) as f32, (at / side) as f32)).collect::<Vec<_>>()
    });
    let cells = (0..side * (side - 1)).filter(|at| at % side < side - 1);
    let halves = |at| [[at, at + 1, at + side], [at + 1, at + side + 1, at + side]];
    let triangles: Vec<_> = cells.flat_map(halves).collect();
    let mesh = |frame: usize| Mesh { positions: &poses[frame % 2], triangles: &triangles };

    let soup: Vec<_> = (0..triangles.len()).map(|index| triangle(mesh(0), index)).collect();
    let (settings, time) = (BvhBuildParams::medium_build(), &mut Duration::default());
    survey.race(
        ("build a tree", || Ok(Builder::default().mesh(mesh(0))?)),
        ("obvhs's `CwBvh`", || Ok(build_cwbvh_from_tris(&soup, settings, time))),
    )?;

    let mut binary = build_bvh2_from_tris(&soup, settings, time);
    binary.reorder_in_stack_traversal_order();
    for (work, geometry) in [("refit", Geometry::Fast), ("refit, `Small`", Geometry::Small)] {
        let mut bvh = Builder { geometry, ..Builder::default() }.mesh(mesh(0))?;
        let (mut frame, mut their_frame, mut moved) = (0, 0, soup.clone());
        let ours = || {
            frame += 1;
            Ok(bvh.refit_mesh(0, mesh(frame))?)
        };
        // Like ours, it stores the moved triangles in the order of the leaves.
        let theirs = || {
            their_frame += 1;
            for leaf in binary.nodes.iter_mut().filter(|node| node.is_leaf()) {
                let mut bounds = Aabb::empty();
                for slot in
                    (leaf.first_index..leaf.first_index + leaf.prim_count).map(|at| at as usize)
                {
                    moved[slot] =
                        triangle(mesh(their_frame), binary.primitive_indices[slot] as usize);
                    bounds = bounds.union(&moved[slot].aabb());
                }
                leaf.set_aabb(bounds);
            }
            binary.refit_all();
            Ok(())
        };
        survey.race((work, ours), ("obvhs's binary `refit_all`", theirs))?;
        let around = |frame: usize| Bounds::around(poses[frame % 2].iter().copied());
        let their_top = Vec3::from(binary.nodes[0].aabb().max);
        check(bvh.bounds() == around(frame) && their_top == around(their_frame).max, work)?;
    }
    Ok(())
}
