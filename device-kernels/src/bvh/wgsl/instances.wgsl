// The unit normal, in world space, of the triangle that was hit, on the side from which its
// corners run anticlockwise in its mesh.
fn bvh_normal(hit: bvh_Hit) -> vec3f {
    let rows = bvh_instances(hit.instance).rows;
    return bvh_unit(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz) * bvh_local_normal(hit.slot));
}

fn bvh_test_instance(slot: u32, probe: bvh_Probe, any_hit: bool, nearest: ptr<function, bvh_Nearest>) {
    let index = bvh_primitives(slot);
    let instance = bvh_instances(index);
    let rows = instance.rows;
    let turn = mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz);
    let origin = (probe.origin - vec3f(rows[0].w, rows[1].w, rows[2].w)) * turn;
    let span = vec2f(probe.near, (*nearest).distance) / probe.unit;
    let local = bvh_prepare(origin, probe.direction * turn, span.x, span.y, bvh_meshes_scale(instance.mesh));
    if !local.valid || bvh_meshes_nodes(instance.mesh) == 0u { return; }

    var found = bvh_Nearest(local.far, bvh_MISS, vec2f(), 0u);
    bvh_walk_mesh(bvh_meshes_root(instance.mesh), local, any_hit, &found);
    if found.slot != bvh_MISS {
        *nearest = bvh_Nearest(found.distance / local.unit * probe.unit, found.slot, found.weights, index);
    }
}
