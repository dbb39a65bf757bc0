// The unit normal of the triangle that was hit, on the side from which its corners run anticlockwise.
fn bvh_normal(hit: bvh_Hit) -> vec3f {
    return bvh_local_normal(hit.slot);
}

fn bvh_walk_top(root: u32, probe: bvh_Probe, any_hit: bool, nearest: ptr<function, bvh_Nearest>) {
    bvh_walk_mesh(root, probe, any_hit, nearest);
}
