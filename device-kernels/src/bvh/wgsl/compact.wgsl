// Walks a tree of `compact` nodes, nearer child first.
fn bvh_WALK(root: u32, probe: bvh_Probe, any_hit: bool, nearest: ptr<function, bvh_Nearest>) {
    var next = bvh_enter(root, probe, (*nearest).distance);
    var stack: array<vec2u, bvh_LEVELS>;
    var entries: array<f32, bvh_LEVELS>;
    var depth = 0u;
    var finished = next.entry == bvh_NOT_ENTERED;
    if finished { return; }
    loop {
        if next.contents.x < bvh_LEAF {
            let first = bvh_enter(next.contents.x, probe, (*nearest).distance);
            let second = bvh_enter(next.contents.y, probe, (*nearest).distance);
            let swap = second.entry < first.entry;
            let farther = max(first.entry, second.entry);
            stack[depth] = select(second.contents, first.contents, swap);
            entries[depth] = farther;
            depth += u32(farther != bvh_NOT_ENTERED);
            next = bvh_Entered(select(first.contents, second.contents, swap), min(first.entry, second.entry));
        }
        if (next.contents.x >= bvh_LEAF) & (next.entry != bvh_NOT_ENTERED) {
            bvh_TEST(next.contents.x - bvh_LEAF, probe, any_hit, nearest);
            next.entry = select(next.entry, bvh_NOT_ENTERED, next.contents.x == next.contents.y);
            next.contents.x += 1u;
        }
        if next.entry > (*nearest).distance {
            loop {
                finished = depth == 0u;
                depth -= u32(!finished);
                next.entry = entries[depth];
                continuing { break if finished | (next.entry <= (*nearest).distance); }
            }
            next.contents = stack[depth];
        }
        finished |= any_hit & ((*nearest).slot != bvh_MISS);
        continuing { break if finished; }
    }
    if !finished { bvh_cut_short(); }
}
