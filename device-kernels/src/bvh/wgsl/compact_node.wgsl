// The box test for a `compact` node. `compact.rs` gives the layout.

const bvh_LEAF = 0x80000000u;
const bvh_NOT_ENTERED = 3e38f;

struct bvh_Entered {
    // Both children of an inner node, or a leaf's first and last slots with `bvh_LEAF` set.
    contents: vec2u,
    entry: f32,
}

fn bvh_enter(index: u32, probe: bvh_Probe, far: f32) -> bvh_Entered {
    let node = bvh_compact(index);
    let sides = vec3f(node.extent[0], node.extent[1], node.extent[2]) * probe.scale;
    let low = node.min - probe.origin;
    let slack = probe.slack * bvh_greatest(abs(low) + sides);
    let first = low * probe.inverse;
    let second = (low + sides) * probe.inverse;
    let entry = max(bvh_greatest(min(first, second) - slack), probe.near);
    let exit = min(bvh_least(max(first, second) + slack), far);

    let slot = (node.link & 0x0FFFFFFFu) | bvh_LEAF;
    let leaf = vec2u(slot, slot + (node.link >> 28u));
    let contents = select(leaf, vec2u(index + 1u, node.link), node.geometry == 0xFFFFu);
    return bvh_Entered(contents, select(bvh_NOT_ENTERED, entry, entry <= exit));
}
