// At module scope, so that they are zeroed once an invocation and not once a ray.
var<private> bvh_WALK_nodes: array<u32, bvh_LEVELS>;
var<private> bvh_WALK_entries: array<f32, bvh_LEVELS>;

// Walks a tree of `compact` nodes, nearer child first. Leaves are a small share of the steps, so
// neighbouring rays each find one and then test them together.
fn bvh_WALK(root: u32, probe: bvh_Probe, any_hit: bool, nearest: ptr<function, bvh_Nearest>) {
    var next = bvh_Entered(root | select(bvh_LEAF, 0u, bvh_compact_geometry(root) == 0xFFFFu), probe.near);
    var slots = vec2u();
    var depth = 0u;
    var finished = false;
    loop {
        let far = (*nearest).distance;
        loop {
            var farther = bvh_Entered(0u, bvh_NOT_ENTERED);
            if next.entry <= far {
                let link = bvh_compact_link(next.node & ~bvh_LEAF);
                if next.node < bvh_LEAF {
                    let first = bvh_enter(next.node + 1u, probe, far);
                    let second = bvh_enter(link, probe, far);
                    let swap = second.entry < first.entry;
                    next = bvh_Entered(select(first.node, second.node, swap), min(first.entry, second.entry));
                    farther = bvh_Entered(select(second.node, first.node, swap), max(first.entry, second.entry));
                } else {
                    slots = (link & 0x0FFFFFFFu) + vec2u(0u, (link >> 28u) + 1u);
                    next.entry = bvh_NOT_ENTERED;
                }
            }
            // Always written and only sometimes kept, which is quicker than a branch.
            bvh_WALK_nodes[depth] = farther.node;
            bvh_WALK_entries[depth] = farther.entry;
            depth += u32(farther.entry != bvh_NOT_ENTERED);
            if next.entry > far {
                finished = depth == 0u;
                depth -= u32(!finished);
                next = bvh_Entered(bvh_WALK_nodes[depth], bvh_WALK_entries[depth]);
            }
            continuing { break if finished | (slots.x != slots.y); }
        }
        if slots.x != slots.y {
            loop {
                bvh_TEST(slots.x, probe, any_hit, nearest);
                slots.x++;
                continuing { break if slots.x == slots.y; }
            }
        }
        finished |= any_hit & ((*nearest).slot != bvh_MISS);
        // Slots are left over only if the driver ended their loop.
        continuing { break if finished | (slots.x != slots.y); }
    }
    if !finished | (slots.x != slots.y) { dunnage_raise(bvh_CUT_SHORT, root, 0u); }
}
