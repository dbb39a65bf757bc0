//! Trees from obvhs.

use alloc::vec::Vec;

use glam::Vec3;
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::PlocBuilder;
use rayon::prelude::*;

use super::super::{Bounds, Error};
use super::binary::{Binary, Node};
use super::fit::scale_for;

/// Real scenes stay well under this, and a shader's stack is sized by it at worst.
const LEVELS: usize = 64;

pub(super) fn cluster(boxes: &[Bounds]) -> Result<Binary, Error> {
    // These are the steps of obvhs's `build_bvh2`, which also reads a clock that a browser does not have.
    let settings = BvhBuildParams::medium_build();
    let mut tree = PlocBuilder::with_capacity(boxes.len()).build(
        settings.ploc_search_distance,
        &conditioned(boxes),
        (0..boxes.len() as u32).collect(),
        settings.sort_precision,
        settings.search_depth_threshold,
    );
    let mut optimiser = ReinsertionOptimizer::default();
    for share in [1.0, settings.post_collapse_reinsertion_batch_ratio_multiplier] {
        optimiser.run(&mut tree, settings.reinsertion_batch_ratio * share, None);
    }
    let node_at = |index: usize| match tree.nodes[index] {
        node if node.is_leaf() => Node::Leaf { first: node.first_index, count: node.prim_count },
        node => Node::Inner(node.first_index, node.first_index + 1),
    };
    Ok(Binary::flatten(tree.nodes.len(), node_at, &tree.primitive_indices, usize::MAX)?
        .no_deeper_than(LEVELS))
}

/// Brings the boxes to a size whose areas fit an `f32`, and moves each by a trifle of its own.
/// Among equal boxes, clustering merges one pair a round: quadratic time, and a chain for a tree.
fn conditioned(boxes: &[Bounds]) -> Vec<Aabb> {
    let whole: Bounds = boxes.iter().copied().collect();
    let anchor = Vec3::ZERO.max(whole.min).min(whole.max);
    let scale = scale_for(whole);
    // Sorting stretches each axis to the scene's extent, so a flat scene has to stay flat.
    let most = if whole.min == whole.max { Vec3::ONE } else { whole.extent() / scale * 1e-3 };
    let condition = |(index, bounds): (usize, &Bounds)| {
        let [min, max] = [bounds.min, bounds.max].map(|at| (at - anchor) / scale);
        let trifle = ((max - min) * 1e-3 + min.abs() * 1e-5 + 1e-9).min(most);
        let mut rng = fastrand::Rng::with_seed(index as u64);
        let shift = trifle * Vec3::new(rng.f32(), rng.f32(), rng.f32());
        Aabb::new((min + shift - 1e-12).into(), (max + shift + 1e-12).into())
    };
    boxes.par_iter().enumerate().map(condition).collect()
}
