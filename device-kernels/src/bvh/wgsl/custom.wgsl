// You write the test, which returns the `t` of the hit, or anything outside the range for none:
//
//     fn bvh_intersect(primitive: u32, origin: vec3f, direction: vec3f, t_min: f32, t_max: f32) -> f32

fn bvh_test_custom(slot: u32, probe: bvh_Probe, any_hit: bool, nearest: ptr<function, bvh_Nearest>) {
    let primitive = bvh_primitives(slot);
    let span = vec2f(probe.near, (*nearest).distance) / probe.unit;
    let t = bvh_intersect(primitive, probe.origin, probe.direction, span.x, span.y);
    if span.x <= t && t <= span.y {
        *nearest = bvh_Nearest(t * probe.unit, primitive, vec2f(), 0u);
    }
}

fn bvh_describe(nearest: bvh_Nearest, hit: ptr<function, bvh_Hit>) {
    (*hit).primitive = nearest.slot;
    (*hit).slot = 0u;
}
