// obvhs's CwBvh, traversed as in Ylitie, Karras and Laine's paper of 2017.

struct Node {
    words: array<vec4u, 5>,
}

@group(0) @binding(0) var<storage> nodes: array<Node>;

fn bytes(word: u32) -> vec4u {
    return (vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
}

// The bits of the hit mask for four children.
fn four_children(links: u32, octant: u32, front: vec3u, back: vec3u, stride: vec3f, start: vec3f, span: vec2f) -> u32 {
    let inner = (((links & (links << 1u)) & 0x10101010u) >> 4u) * 255u;
    let bits = bytes((links >> 5u) & 0x07070707u) << bytes((links ^ (octant & inner)) & 0x1F1F1F1Fu);
    let near = max(
        max(vec4f(bytes(front.x)) * stride.x + start.x, vec4f(bytes(front.y)) * stride.y + start.y),
        max(vec4f(bytes(front.z)) * stride.z + start.z, span.xxxx),
    );
    let far = min(
        min(vec4f(bytes(back.x)) * stride.x + start.x, vec4f(bytes(back.y)) * stride.y + start.y),
        min(vec4f(bytes(back.z)) * stride.z + start.z, span.yyyy),
    );
    let entered = select(vec4u(), bits, near <= far);
    return entered.x | entered.y | entered.z | entered.w;
}

fn traverse(ray: Ray, inverse: vec3f, hit: ptr<function, Found>) {
    let flips = select(vec3u(0x04040404u, 0x02020202u, 0x01010101u), vec3u(), inverse < vec3f());
    let octant = flips.x | flips.y | flips.z;
    var stack: array<vec2u, DEPTH>;
    var depth = 0u;
    var group = vec2u(0u, 0x80000000u);
    var leaves = vec2u();
    loop {
        if leaves.y == 0u {
            let bit = firstLeadingBit(group.y);
            let rank = countOneBits(group.y & ~(0xFFFFFFFFu << ((bit - 24u) ^ (octant & 255u))));
            let words = nodes[group.x + rank].words;
            group.y &= ~(1u << bit);
            if group.y > 0xFFFFFFu {
                stack[depth] = group;
                depth++;
            }
            let stride = bitcast<vec3f>(bytes(words[0].w).xyz << vec3u(23u)) * inverse;
            let start = (bitcast<vec3f>(words[0].xyz) - ray.origin) * inverse;
            let x = select(words[2], words[2].zwxy, inverse.x < 0.0);
            let y = select(words[3], words[3].zwxy, inverse.y < 0.0);
            let z = select(words[4], words[4].zwxy, inverse.z < 0.0);
            let span = vec2f(ray.t_min, (*hit).t);
            let mask = four_children(words[1].z, octant, vec3u(x.x, y.x, z.x), vec3u(x.z, y.z, z.z), stride, start, span)
                | four_children(words[1].w, octant, vec3u(x.y, y.y, z.y), vec3u(x.w, y.w, z.w), stride, start, span);
            group = vec2u(words[1].x, (mask & 0xFF000000u) | (words[0].w >> 24u));
            leaves = vec2u(words[1].y, mask & 0xFFFFFFu);
        }
        LEAF_STEP leaves.y != 0u {
            let bit = firstLeadingBit(leaves.y);
            leaves.y &= ~(1u << bit);
            intersect(leaves.x + bit, ray, hit);
        }
        if (leaves.y == 0u) & (group.y <= 0xFFFFFFu) {
            if depth == 0u { break; }
            depth--;
            group = stack[depth];
        }
    }
}
