// Ray queries, generated for one shape of tree.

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
    if shape.format != FORMAT || shape.leaves != LEAVES || shape.instanced != INSTANCED || shape.depth > bvh_LEVELS {
        bvh_wrong_shape();
    } else if probe.valid && bvh_top_nodes() != 0u {
        bvh_walk_top(bvh_top_root(), probe, any_hit, &nearest);
    }
    return nearest;
}
