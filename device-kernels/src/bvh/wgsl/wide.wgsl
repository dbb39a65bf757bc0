// At module scope, so that it is zeroed once an invocation and not once a ray.
var<private> bvh_WALK_stack: array<array<u32, 3>, bvh_LEVELS>;

// Walks a tree of `wide` nodes, nearest child first. Each pass takes at most one node and then one
// leaf, so that neighbouring rays never wait long for each other.
fn bvh_WALK(root: u32, probe: bvh_Probe, any_hit: bool, nearest: ptr<function, bvh_Nearest>) {
    var group = bvh_Group(root | 0x11000000u, 0u, 8u, 0);
    var depth = 0u;
    var finished = false;
    loop {
        // Always written and only sometimes kept, which is quicker than a branch.
        let rest = bvh_pack(bvh_Group(group.children, group.first_slot, group.order >> 3u, group.bound));
        bvh_WALK_stack[depth] = array(rest.x, rest.y, rest.z);
        if (group.order != 1u) & ((group.order & 7u) < ((group.children >> 24u) & 15u)) {
            depth += u32(group.order > 15u);
            group = bvh_enter((group.children & 0xFFFFFFu) + (group.order & 7u), probe, (*nearest).distance);
        }

        let child = group.order & 7u;
        let inner_count = (group.children >> 24u) & 15u;
        if (group.order != 1u) & (child >= inner_count) {
            group.order >>= 3u;
            // The slack can make the inverted box of an absent child look entered.
            if child < (group.children >> 28u) {
                bvh_TEST(group.first_slot + child - inner_count, probe, any_hit, nearest);
            }
        }

        let far = max(bitcast<i32>((*nearest).distance), 0);
        if (group.order == 1u) | (group.bound > far) {
            finished = depth == 0u;
            depth -= u32(!finished);
            let top = bvh_WALK_stack[depth];
            group = bvh_unpack(vec3u(top[0], top[1], top[2]));
            group.order = select(group.order, 1u, group.bound > far);
        }
        finished |= any_hit & ((*nearest).slot != bvh_MISS);
        continuing { break if finished; }
    }
    if !finished { dunnage_raise(bvh_CUT_SHORT, root, 0u); }
}
