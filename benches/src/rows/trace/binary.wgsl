// obvhs's binary tree in 32-byte nodes, nearer child first.

struct Node {
    low: vec3f,
    count: u32,
    high: vec3f,
    first: u32,
}

@group(0) @binding(0) var<storage> nodes: array<Node>;

fn traverse(ray: Ray, inverse: vec3f, hit: ptr<function, Found>) {
    var stack: array<vec2u, DEPTH>;
    var depth = 0u;
    var next = vec2u(nodes[0].first, nodes[0].count);
    loop {
        var exhausted = false;
        if next.y == 0u {
            let left = nodes[next.x];
            let right = nodes[next.x + 1u];
            let entries = vec2f(entry(left.low, left.high, ray, inverse, (*hit).t), entry(right.low, right.high, ray, inverse, (*hit).t));
            let swap = entries.y < entries.x;
            next = select(vec2u(left.first, left.count), vec2u(right.first, right.count), swap);
            if max(entries.x, entries.y) != NEVER {
                stack[depth] = select(vec2u(right.first, right.count), vec2u(left.first, left.count), swap);
                depth++;
            }
            exhausted = min(entries.x, entries.y) == NEVER;
        }
        if (next.y != 0u) & !exhausted {
            intersect(next.x, ray, hit);
            next += vec2u(1u, 0xFFFFFFFFu);
            exhausted = next.y == 0u;
        }
        if exhausted {
            if depth == 0u { break; }
            depth--;
            next = stack[depth];
        }
    }
}
