// Ray queries, generated for one shape of tree.

// dunnage_fault bvh_CUT_SHORT: the driver ended a ray's traversal early, as Mesa 22 does after 65,535 passes of an invocation's loops; trace fewer rays in each invocation, or on another device
// dunnage_fault bvh_WRONG_SHAPE: the tree is not of the shape that this shader was made for; call `wgsl` again on the tree that is bound

const bvh_LEVELS = DEPTH;

// The first hit with `t_min <= t <= t_max`. The direction may have any length.
fn bvh_closest(origin: vec3f, direction: vec3f, t_min: f32, t_max: f32) -> bvh_Hit {
    var hit = bvh_Hit(false, t_max, bvh_MISS, vec2f(), 0u, 0u);
    let probe = bvh_prepare(origin, direction, t_min, t_max, bvh_top_scale());
    let nearest = bvh_search(probe, false);
    if nearest.slot != bvh_MISS {
        hit.found = true;
        hit.t = nearest.distance / probe.unit;
        hit.slot = nearest.slot;
        hit.instance = nearest.instance;
        bvh_describe(nearest, &hit);
    }
    return hit;
}

// Whether there is any hit with `t_min <= t <= t_max`.
fn bvh_any(origin: vec3f, direction: vec3f, t_min: f32, t_max: f32) -> bool {
    return bvh_search(bvh_prepare(origin, direction, t_min, t_max, bvh_top_scale()), true).slot != bvh_MISS;
}

fn bvh_search(probe: bvh_Probe, any_hit: bool) -> bvh_Nearest {
    var nearest = bvh_Nearest(probe.far, bvh_MISS, vec2f(), 0u);
    let shape = bvh_shape();
    let root = select(0u, bvh_top_root(), INSTANCED);
    if shape.format.tag != FORMAT || shape.leaves.tag != LEAVES || shape.instanced != INSTANCED || shape.depth > bvh_LEVELS {
        dunnage_raise(bvh_WRONG_SHAPE, shape.depth, bvh_LEVELS);
    } else if probe.valid && root < bvh_NODES_len() {
        bvh_walk_top(root, probe, any_hit, &nearest);
    }
    return nearest;
}
