// Rays and hits. `ray.rs` explains the constants.

// The `primitive` of a ray that hit nothing.
const bvh_MISS = 0xFFFFFFFFu;

struct bvh_Hit {
    found: bool,
    t: f32,
    // The triangle's index within its mesh, or your own primitive's.
    primitive: u32,
    // The weights of the triangle's second and third corners.
    uv: vec2f,
    instance: u32,
    slot: u32,
}

// A ray prepared for one tree. Distances along it are `t * unit`.
struct bvh_Probe {
    origin: vec3f,
    direction: vec3f,
    inverse: vec3f,
    slack: vec3f,
    // The rows of the shear that turns the ray into the z axis.
    across: vec3f,
    up: vec3f,
    along: vec3f,
    slant: f32,
    // Whether the ray has no slope at all across, and none up.
    level: vec2<bool>,
    scale: f32,
    unit: f32,
    near: f32,
    far: f32,
    valid: bool,
}

// The nearest hit so far, while a tree is walked.
struct bvh_Nearest {
    distance: f32,
    slot: u32,
    weights: vec2f,
    instance: u32,
}

fn bvh_greatest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn bvh_least(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

// Exact, which a division need not be.
fn bvh_reciprocal(power_of_two: f32) -> f32 {
    return bitcast<f32>(0x7F000000u - bitcast<u32>(power_of_two));
}

fn bvh_prepare(origin: vec3f, direction: vec3f, t_min: f32, t_max: f32, scale: f32) -> bvh_Probe {
    let exponent = vec3u(0x7F800000u);
    let exponents = bitcast<vec3u>(direction) & exponent;
    let length = bitcast<f32>(min(max(exponents.x, max(exponents.y, exponents.z)), 0x7E800000u));
    let finite = all(max(exponents, bitcast<vec3u>(origin) & exponent) != exponent);

    let heading = direction * bvh_reciprocal(length);
    let size = abs(heading);
    let tilted = max(size, vec3f(0x1p-26f));
    let shrink = bvh_reciprocal(scale);
    var axis = vec3f(0.0, 0.0, 1.0);
    if size.y >= size.z { axis = vec3f(0.0, 1.0, 0.0); }
    if size.x >= max(size.y, size.z) { axis = vec3f(1.0, 0.0, 0.0); }
    let sorted = vec3f(dot(heading, axis.zxy), dot(heading, axis.yzx), dot(heading, axis));

    var probe: bvh_Probe;
    probe.origin = origin;
    probe.direction = direction;
    probe.inverse = shrink / select(tilted, -tilted, heading < vec3f());
    probe.slack = abs(probe.inverse) * 0x1p-19f;
    probe.across = (axis.zxy * sorted.z - axis * sorted.x) * shrink;
    probe.up = (axis.yzx * sorted.z - axis * sorted.y) * shrink;
    probe.along = axis * probe.inverse;
    probe.slant = max(abs(sorted.x), abs(sorted.y)) * abs(sorted.z);
    probe.level = sorted.xy == vec2f();
    probe.scale = scale;
    probe.unit = length * shrink;
    // Clamped first, because a device need not overflow to infinity.
    let end = 1e37 / max(probe.unit, 0x1p-5f);
    probe.near = max(t_min, -end) * probe.unit;
    probe.far = min(t_max, end) * probe.unit;
    probe.valid = finite && length > 0.0 && t_min <= t_max;
    return probe;
}
