// What the peers share: 48-byte triangles and the Moller-Trumbore test, which is not watertight.

struct Triangle {
    corner: vec3f,
    index: u32,
    first_edge: vec3f,
    second_edge: vec3f,
}

@group(0) @binding(1) var<storage> triangles: array<Triangle>;

fn main(item: u32) {
    let ray = rays[item];
    var hit = Found(ray.t_max, 0xFFFFFFFFu, vec2f());
    traverse(ray, 1.0 / select(ray.direction, vec3f(1e-20), ray.direction == vec3f()), &hit);
    if hit.triangle != 0xFFFFFFFFu { hit.triangle = triangles[hit.triangle].index; }
    hits[item] = hit;
}

fn intersect(slot: u32, ray: Ray, hit: ptr<function, Found>) {
    let first_edge = triangles[slot].first_edge;
    let second_edge = triangles[slot].second_edge;
    let offset = ray.origin - triangles[slot].corner;
    let p = cross(ray.direction, second_edge);
    let q = cross(offset, first_edge);
    let found = vec3f(dot(offset, p), dot(ray.direction, q), dot(second_edge, q)) * (1.0 / dot(first_edge, p));
    if (min(found.x, found.y) >= 0.0) & (found.x + found.y <= 1.0) & (found.z >= ray.t_min) & (found.z < (*hit).t) {
        *hit = Found(found.z, slot, found.xy);
    }
}

const NEVER = 3e38f;

fn entry(low: vec3f, high: vec3f, ray: Ray, inverse: vec3f, far: f32) -> f32 {
    let first = (low - ray.origin) * inverse;
    let second = (high - ray.origin) * inverse;
    let entries = min(first, second);
    let exits = max(first, second);
    let near = max(max(entries.x, entries.y), max(entries.z, ray.t_min));
    return select(NEVER, near, near <= min(min(exits.x, exits.y), min(exits.z, far)));
}
