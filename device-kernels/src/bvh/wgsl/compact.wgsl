// At module scope, so that it is zeroed once an invocation and not once a ray.
var<private> bvh_WALK_stack: array<array<u32, 2>, bvh_LEVELS>;
var<private> bvh_WALK_entries: array<f32, bvh_LEVELS>;

// Walks a tree of `compact` nodes, nearer child first. Each pass takes at most one pair of nodes
// and then one slot, so that neighbouring rays never wait long for each other.
fn bvh_WALK(root: u32, probe: bvh_Probe, any_hit: bool, nearest: ptr<function, bvh_Nearest>) {
    var next = bvh_enter(root, probe, (*nearest).distance);
    if next.entry == bvh_NOT_ENTERED { return; }
    var depth = 0u;
    var finished = false;
    loop {
        var farther = bvh_Entered(vec2u(), bvh_NOT_ENTERED);
        if (next.contents.x < bvh_LEAF) & (next.entry <= (*nearest).distance) {
            let first = bvh_enter(next.contents.x, probe, (*nearest).distance);
            let second = bvh_enter(next.contents.y, probe, (*nearest).distance);
            let swap = second.entry < first.entry;
            next = bvh_Entered(select(first.contents, second.contents, swap), min(first.entry, second.entry));
            farther = bvh_Entered(select(second.contents, first.contents, swap), max(first.entry, second.entry));
        }
        // Always written and only sometimes kept, which is quicker than a branch.
        bvh_WALK_stack[depth] = array(farther.contents.x, farther.contents.y);
        bvh_WALK_entries[depth] = farther.entry;
        depth += u32(farther.entry != bvh_NOT_ENTERED);

        if (next.contents.x >= bvh_LEAF) & (next.entry <= (*nearest).distance) {
            bvh_TEST(next.contents.x - bvh_LEAF, probe, any_hit, nearest);
            next.entry = select(next.entry, bvh_NOT_ENTERED, next.contents.x == next.contents.y);
            next.contents.x += 1u;
        }

        if next.entry > (*nearest).distance {
            finished = depth == 0u;
            depth -= u32(!finished);
            let top = bvh_WALK_stack[depth];
            next = bvh_Entered(vec2u(top[0], top[1]), bvh_WALK_entries[depth]);
        }
        finished |= any_hit & ((*nearest).slot != bvh_MISS);
        continuing { break if finished; }
    }
    if !finished { dunnage_raise(bvh_CUT_SHORT, root, 0u); }
}
