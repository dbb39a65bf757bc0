// 24-byte nodes with one triangle in each leaf, always first child first.

struct Node {
    words: array<vec2u, 3>,
}

@group(0) @binding(0) var<storage> nodes: array<Node>;

fn traverse(ray: Ray, inverse: vec3f, hit: ptr<function, Found>) {
    var stack: array<u32, DEPTH>;
    var depth = 0u;
    var index = 0u;
    loop {
        let words = nodes[index].words;
        let low = bitcast<vec3f>(vec3u(words[0], words[1].x));
        let extent = vec3f(unpack2x16float(words[2].x), unpack2x16float(words[2].y).x);
        if entry(low, low + extent, ray, inverse, (*hit).t) != NEVER {
            if (words[2].y >> 16u) == 0xFFFFu {
                stack[depth] = words[1].y;
                depth++;
                index++;
                continue;
            }
            intersect(words[1].y, ray, hit);
        }
        if depth == 0u { break; }
        depth--;
        index = stack[depth];
    }
}
