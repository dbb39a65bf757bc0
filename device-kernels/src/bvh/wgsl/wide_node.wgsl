// The box test for the eight children of a `wide` node. `wide/mod.rs` gives the layout.

// The children of one node that are still to be visited.
struct bvh_Group {
    children: u32,
    first_slot: u32,
    // Their numbers, three bits each with the nearest lowest, under a single 1.
    order: u32,
    // The bits of a distance that none but the nearest is nearer than.
    bound: i32,
}

// A key orders as its distance does, and has the child's number in its lowest three bits.
const bvh_NOT_ENTERED = 0x7FFFFFF8;

fn bvh_planes(word: u32) -> vec4f {
    return vec4f(vec4i((vec4u(word) >> vec4u(0u, 7u, 14u, 21u)) & vec4u(127u)));
}

fn bvh_spare_bytes(low: vec3u, high: vec3u) -> vec3u {
    return (low >> vec3u(28u)) | ((high >> vec3u(28u)) << vec3u(4u));
}

fn bvh_keys(front: vec3u, back: vec3u, stride: vec3f, early: vec3f, late: vec3f, span: vec2f, first: i32) -> vec4i {
    let entry = max(
        max(bvh_planes(front.x) * stride.x + early.x, bvh_planes(front.y) * stride.y + early.y),
        max(bvh_planes(front.z) * stride.z + early.z, span.xxxx),
    );
    let exit = min(
        min(bvh_planes(back.x) * stride.x + late.x, bvh_planes(back.y) * stride.y + late.y),
        min(bvh_planes(back.z) * stride.z + late.z, span.yyyy),
    );
    let keys = (bitcast<vec4i>(entry) & vec4i(-8)) | (vec4i(0, 1, 2, 3) + first);
    return select(vec4i(bvh_NOT_ENTERED), keys, entry <= exit);
}

// Batcher's merge sort for eight keys, in 19 comparisons.
fn bvh_sort(a: vec4i, b: vec4i) -> array<vec4i, 2> {
    let lower = min(a, b);
    let upper = max(a, b);
    let c = min(vec4i(lower.xy, upper.xy), vec4i(lower.zw, upper.zw));
    let d = max(vec4i(lower.xy, upper.xy), vec4i(lower.zw, upper.zw));
    // Two sorted runs of four: c.x, e.x, f.x, d.z and c.y, e.y, f.y, d.w.
    let e = min(c.zw, d.xy);
    let f = max(c.zw, d.xy);
    let g = min(vec4i(c.x, e.x, f.x, d.z), vec4i(c.y, e.y, f.y, d.w));
    let h = max(vec4i(c.x, e.x, f.x, d.z), vec4i(c.y, e.y, f.y, d.w));
    let i = min(g.zw, h.xy);
    let j = max(g.zw, h.xy);
    let k = min(vec3i(g.y, i.y, j.y), vec3i(i.x, j.x, h.z));
    let l = max(vec3i(g.y, i.y, j.y), vec3i(i.x, j.x, h.z));
    return array(vec4i(g.x, k.x, l.x, k.y), vec4i(l.y, k.z, l.z, h.w));
}

fn bvh_enter(index: u32, probe: bvh_Probe, far: f32) -> bvh_Group {
    let node = bvh_wide(index);
    let x = vec4u(node.planes[0][0], node.planes[0][1], node.planes[0][2], node.planes[0][3]);
    let y = vec4u(node.planes[1][0], node.planes[1][1], node.planes[1][2], node.planes[1][3]);
    let z = vec4u(node.planes[2][0], node.planes[2][1], node.planes[2][2], node.planes[2][3]);
    let codes = bvh_spare_bytes(vec3u(x.x, y.x, z.x), vec3u(x.y, y.y, z.y));
    let slot = bvh_spare_bytes(vec3u(x.z, y.z, z.z), vec3u(x.w, y.w, z.w)) << vec3u(0u, 8u, 16u);

    let least_step = max(bitcast<u32>(probe.scale), 62u << 23u) - (45u << 23u);
    let steps = bitcast<vec3f>(least_step + (codes << vec3u(21u)));
    let offset = node.origin - probe.origin;
    let slack = probe.slack * bvh_greatest(abs(offset) + steps * 127.0);
    let stride = steps * probe.inverse;
    let early = offset * probe.inverse - slack;
    let late = offset * probe.inverse + slack;
    let fx = select(x, x.zwxy, probe.inverse.x < 0.0);
    let fy = select(y, y.zwxy, probe.inverse.y < 0.0);
    let fz = select(z, z.zwxy, probe.inverse.z < 0.0);
    let span = vec2f(probe.near, far);
    let low = bvh_keys(vec3u(fx.x, fy.x, fz.x), vec3u(fx.z, fy.z, fz.z), stride, early, late, span, 0);
    let high = bvh_keys(vec3u(fx.y, fy.y, fz.y), vec3u(fx.w, fy.w, fz.w), stride, early, late, span, 4);

    let sorted = bvh_sort(low, high);
    let numbers = ((sorted[0] & vec4i(7)) | ((sorted[1] & vec4i(7)) << vec4u(12u))) << vec4u(0u, 3u, 6u, 9u);
    let entered = vec4u(low != vec4i(bvh_NOT_ENTERED)) + vec4u(high != vec4i(bvh_NOT_ENTERED));
    let count = entered.x + entered.y + entered.z + entered.w;
    let order = u32(numbers.x | numbers.y | numbers.z | numbers.w) | (1u << (3u * count));
    let bound = select(0, max(sorted[0].y & -8, 0), count > 1u);
    return bvh_Group(node.children, slot.x | slot.y | slot.z, order, bound);
}

// Three words for the stack. The bound is rounded down to the 18 bits that the others leave.
fn bvh_pack(group: bvh_Group) -> vec3u {
    let bound = u32(group.bound) >> 13u;
    return vec3u(group.children, group.first_slot | (bound << 24u), group.order | ((bound >> 8u) << 22u));
}

fn bvh_unpack(words: vec3u) -> bvh_Group {
    let bound = (words.y >> 24u) | ((words.z >> 22u) << 8u);
    return bvh_Group(words.x, words.y & 0xFFFFFFu, words.z & 0x3FFFFFu, i32(bound << 13u));
}
