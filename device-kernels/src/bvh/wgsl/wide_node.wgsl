// The box test for the seven children of a `wide` node. `wide.rs` gives the layout.

struct bvh_Entered {
    order: u32,
    bound: i32,
}

fn bvh_bytes(word: u32) -> vec4f {
    return vec4f(vec4i((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)));
}

// A key orders as its distance does, and has the child's number in its lowest four bits.
const bvh_NOT_ENTERED = 0x7FFFFFF0;

fn bvh_keys(front: vec3u, back: vec3u, stride: vec3f, early: vec3f, late: vec3f, span: vec2f, first: i32) -> vec4i {
    let entry = max(
        max(bvh_bytes(front.x) * stride.x + early.x, bvh_bytes(front.y) * stride.y + early.y),
        max(bvh_bytes(front.z) * stride.z + early.z, span.xxxx),
    );
    let exit = min(
        min(bvh_bytes(back.x) * stride.x + late.x, bvh_bytes(back.y) * stride.y + late.y),
        min(bvh_bytes(back.z) * stride.z + late.z, span.yyyy),
    );
    let keys = (bitcast<vec4i>(entry) & vec4i(-16)) | (vec4i(0, 1, 2, 3) + first);
    return select(vec4i(bvh_NOT_ENTERED), keys, entry <= exit);
}

fn bvh_sorted(a: i32, b: i32) -> vec2i {
    return vec2i(min(a, b), max(a, b));
}

fn bvh_enter(origin: vec3f, x: vec4u, y: vec4u, z: vec4u, probe: bvh_Probe, far: f32) -> bvh_Entered {
    let steps = bitcast<vec3f>((vec3u(x.y, y.y, z.y) >> vec3u(24u)) << vec3u(23u));
    let offset = origin - probe.origin;
    let slack = probe.slack * bvh_greatest(abs(offset) + steps * 255.0);
    let stride = steps * probe.inverse;
    let early = offset * probe.inverse - slack;
    let late = offset * probe.inverse + slack;
    let fx = select(x, x.zwxy, probe.inverse.x < 0.0);
    let fy = select(y, y.zwxy, probe.inverse.y < 0.0);
    let fz = select(z, z.zwxy, probe.inverse.z < 0.0);
    let span = vec2f(probe.near, far);
    let low = bvh_keys(vec3u(fx.x, fy.x, fz.x), vec3u(fx.z, fy.z, fz.z), stride, early, late, span, 1);
    let high = bvh_keys(vec3u(fx.y, fy.y, fz.y), vec3u(fx.w, fy.w, fz.w), stride, early, late, span, 5);

    // A sorting network: each name gives the two places that it has put in order.
    let a06 = bvh_sorted(low.x, high.z);
    let a23 = bvh_sorted(low.z, low.w);
    let a45 = bvh_sorted(high.x, high.y);
    let b02 = bvh_sorted(a06.x, a23.x);
    let b14 = bvh_sorted(low.y, a45.x);
    let b36 = bvh_sorted(a23.y, a06.y);
    let c01 = bvh_sorted(b02.x, b14.x);
    let c25 = bvh_sorted(b02.y, a45.y);
    let c34 = bvh_sorted(b36.x, b14.y);
    let d12 = bvh_sorted(c01.y, c25.x);
    let d46 = bvh_sorted(c34.y, b36.y);
    let e23 = bvh_sorted(d12.y, c34.x);
    let e45 = bvh_sorted(d46.x, c25.y);
    let f12 = bvh_sorted(d12.x, e23.x);
    let f34 = bvh_sorted(e23.y, e45.x);
    let f56 = bvh_sorted(e45.y, d46.y);

    let numbers = (vec4i(c01.x, f12, f34.x) & vec4i(15)) | ((vec4i(f34.y, f56, 0) & vec4i(15)) << vec4u(16u));
    let order = numbers.x | (numbers.y << 4u) | (numbers.z << 8u) | (numbers.w << 12u);
    return bvh_Entered(u32(order), select(f12.x & -16, 0, f12.x == bvh_NOT_ENTERED));
}
