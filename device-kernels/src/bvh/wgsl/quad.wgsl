// The watertight test on a pair of triangles. `quad.rs` explains it.

// A triangle seen along the ray. Edge i is opposite corner i and starts at corner i + 1.
struct bvh_Sheared {
    x: vec3f,
    y: vec3f,
    edge_x: vec3f,
    edge_y: vec3f,
    areas: vec3f,
    doubt: f32,
    margins: vec3f,
}

fn bvh_shear(x: vec3f, y: vec3f, doubts: vec3f) -> bvh_Sheared {
    let edge_x = x.zxy - x.yzx;
    let edge_y = y.zxy - y.yzx;
    let areas = x.yzx * edge_y - y.yzx * edge_x;
    let doubt = bvh_greatest(doubts);
    return bvh_Sheared(x, y, edge_x, edge_y, areas, doubt, (abs(edge_x) + abs(edge_y)) * doubt);
}

fn bvh_is_clear_miss(triangle: bvh_Sheared) -> bool {
    return any(triangle.areas > triangle.margins) & any(triangle.areas < -triangle.margins);
}

// The weights of the point that is on the ray, then 1; or zeros if there is none.
fn bvh_weights(triangle: bvh_Sheared, level: vec2<bool>) -> vec4f {
    let lengths = triangle.edge_x * triangle.edge_x + triangle.edge_y * triangle.edge_y;
    if all(abs(triangle.areas) > triangle.margins) {
        let weights = triangle.areas * (1.0 / dot(triangle.areas, vec3f(1.0)));
        let overshoot = triangle.edge_x * dot(weights, triangle.x) + triangle.edge_y * dot(weights, triangle.y);
        return vec4f(weights + (overshoot.zxy - overshoot.yzx) * (1.0 / dot(lengths, vec3f(1.0))), 1.0);
    }
    let x = triangle.x.yzx;
    let y = triangle.y.yzx;
    let along = saturate(-(x * triangle.edge_x + y * triangle.edge_y) / max(lengths, vec3f(1e-37)));
    let gaps = max(abs(x + along * triangle.edge_x), abs(y + along * triangle.edge_y));
    let gap = bvh_least(gaps);
    var weights = vec3f(1.0 - along.z, along.z, 0.0);
    weights = select(weights, vec3f(along.y, 0.0, 1.0 - along.y), gap == gaps.y);
    weights = select(weights, vec3f(0.0, 1.0 - along.x, along.x), gap == gaps.x);
    let in_plane = any(level & vec2(all(x == vec3f()), all(y == vec3f())));
    return vec4f(weights, f32((gap <= 4.0 * triangle.doubt) & !in_plane));
}

fn bvh_test_quad(slot: u32, probe: bvh_Probe, any_hit: bool, nearest: ptr<function, bvh_Nearest>) {
    let quad = bvh_corners(slot);
    let offsets = mat3x4f(quad[0] - probe.origin.x, quad[1] - probe.origin.y, quad[2] - probe.origin.z);
    let x = offsets * probe.across;
    let y = offsets * probe.up;
    let z = offsets * probe.along;
    let doubts = (max(abs(x), abs(y)) + abs(z) * probe.slant) * 0x1p-20f;

    let first = !bvh_is_clear_miss(bvh_shear(x.xyz, y.xyz, doubts.xyz));
    let second = !bvh_is_clear_miss(bvh_shear(x.wyz, y.wyz, doubts.wyz));
    let collapsed = (quad[0].y == quad[0].z) & (quad[1].y == quad[1].z) & (quad[2].y == quad[2].z);
    if collapsed | !(first | second) { return; }

    // Nearly always one half is left, so neighbouring rays share one pass whichever half is theirs.
    var half = u32(!first);
    loop {
        let is_second = half == 1u;
        let triangle = bvh_shear(
            select(x.xyz, x.wyz, is_second),
            select(y.xyz, y.wyz, is_second),
            select(doubts.xyz, doubts.wyz, is_second),
        );
        let weights = bvh_weights(triangle, probe.level);
        let distance = dot(weights.xyz, select(z.xyz, z.wyz, is_second));
        if (weights.w != 0.0) & (probe.near <= distance) & (distance <= (*nearest).distance) {
            *nearest = bvh_Nearest(distance, 2u * slot + half, weights.yz, 0u);
        }
        half++;
        // Not a `let` from the body: on OpenGL that would be worked out again from the new `half`.
        continuing { break if half > u32(second); }
    }
    if half <= u32(second) { dunnage_raise(bvh_CUT_SHORT, slot, 0u); }
}

// Turns the quad's own order of corners back into the triangle's.
fn bvh_describe(nearest: bvh_Nearest, hit: ptr<function, bvh_Hit>) {
    let label = bvh_labels(nearest.slot);
    let weights = nearest.weights;
    let places = vec2u(label, label >> 2u) & vec2u(3u);
    let later = select(weights.xx, weights.yy, places == vec2u(2u));
    (*hit).uv = select(later, vec2f(1.0 - weights.x - weights.y), places == vec2u());
    (*hit).primitive = label >> 4u;
}

// The normal in the mesh's own space, on the side from which the corners run anticlockwise.
fn bvh_local_normal(slot: u32) -> vec3f {
    let corners = transpose(bvh_corners(slot / 2u));
    let apex = select(corners[0], corners[3], (slot & 1u) != 0u);
    let normal = cross(bvh_unit(corners[1] - apex), bvh_unit(corners[2] - apex));
    let label = bvh_labels(slot);
    let reversed = ((label & 3u) + 1u) % 3u != ((label >> 2u) & 3u);
    return bvh_unit(select(normal, -normal, reversed));
}

// As `normalize`, for vectors of any length. Zero stays zero.
fn bvh_unit(v: vec3f) -> vec3f {
    let shrunk = v / max(bvh_greatest(abs(v)), 1e-37);
    return shrunk * inverseSqrt(max(dot(shrunk, shrunk), 1e-37));
}
