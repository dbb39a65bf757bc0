// Walks a tree of `wide` nodes, nearest child first.
fn bvh_WALK(root: u32, probe: bvh_Probe, any_hit: bool, nearest: ptr<function, bvh_Nearest>) {
    // The children of one node that are still to be visited: the node's `children` word, its first
    // slot, their numbers from 1 with the nearest in the lowest four bits, and a distance that
    // none but the nearest is nearer than.
    var children = root | 0x11000000u;
    var slots = 0u;
    var order = 1u;
    var bound = 0;
    var stack: array<vec3u, bvh_LEVELS>;
    var bounds: array<i32, bvh_LEVELS>;
    var depth = 0u;
    var finished = false;
    loop {
        let child = (order & 15u) - 1u;
        if child < ((children >> 24u) & 15u) {
            stack[depth] = vec3u(children, slots, order >> 4u);
            bounds[depth] = bound;
            depth += u32(order > 15u);
            let node = bvh_wide((children & 0xFFFFFFu) + child);
            let x = vec4u(node.planes[0][0], node.planes[0][1], node.planes[0][2], node.planes[0][3]);
            let y = vec4u(node.planes[1][0], node.planes[1][1], node.planes[1][2], node.planes[1][3]);
            let z = vec4u(node.planes[2][0], node.planes[2][1], node.planes[2][2], node.planes[2][3]);
            let entered = bvh_enter(node.origin, x, y, z, probe, (*nearest).distance);
            children = node.children;
            slots = (x.w >> 24u) | ((y.w >> 24u) << 8u) | ((z.w >> 24u) << 16u);
            order = entered.order;
            bound = entered.bound;
        }
        let leaf = (order & 15u) - 1u;
        let inner_count = (children >> 24u) & 15u;
        if (order != 0u) & (leaf >= inner_count) {
            order >>= 4u;
            // The slack can make the inverted box of an absent child look entered.
            if leaf < (children >> 28u) {
                bvh_TEST(slots + leaf - inner_count, probe, any_hit, nearest);
            }
        }
        let far = max(bitcast<i32>((*nearest).distance), 0);
        if (order == 0u) | (bound > far) {
            loop {
                finished = depth == 0u;
                depth -= u32(!finished);
                bound = bounds[depth];
                continuing { break if finished | (bound <= far); }
            }
            let group = stack[depth];
            children = group.x;
            slots = group.y;
            order = group.z;
        }
        finished |= any_hit & ((*nearest).slot != bvh_MISS);
        continuing { break if finished; }
    }
    if !finished { bvh_cut_short(); }
}
