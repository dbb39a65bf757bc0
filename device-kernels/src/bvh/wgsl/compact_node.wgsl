// The box test for a `compact` node. `compact.rs` gives the layout.

const bvh_LEAF = 0x80000000u;
const bvh_NOT_ENTERED = 3e38f;

struct bvh_Entered {
    // The node's index, with `bvh_LEAF` set if it is a leaf.
    node: u32,
    entry: f32,
}

// Half of all boxes are missed, so the link is left to be loaded when the node is visited.
fn bvh_enter(index: u32, probe: bvh_Probe, far: f32) -> bvh_Entered {
    let node = bvh_compact(index);
    let sides = vec3f(node.extent[0], node.extent[1], node.extent[2]) * probe.scale;
    let low = node.min - probe.origin;
    let slack = probe.slack * bvh_greatest(abs(low) + sides);
    let first = low * probe.inverse;
    let second = (low + sides) * probe.inverse;
    let entry = max(bvh_greatest(min(first, second) - slack), probe.near);
    let exit = min(bvh_least(max(first, second) + slack), far);
    let kind = select(bvh_LEAF, 0u, node.geometry == 0xFFFFu);
    return bvh_Entered(index | kind, select(bvh_NOT_ENTERED, entry, entry <= exit));
}
