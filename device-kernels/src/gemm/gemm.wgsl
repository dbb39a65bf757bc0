// c = alpha * a * b + beta * c. Each variant puts its own constants after this text.
//
// An invocation sums a tile of ROWS by COLUMNS, each 1, 2, 4 or 8. With SPLIT above 1, that many
// invocations share a tile and take turns along k. With STAGED, a square workgroup fetches each
// element once and shares it through workgroup memory. Tiles are vectors and matrices with no loops
// over them, so that they stay in registers and the lanes that a variant does not use fold away.

// dunnage_fault UNFINISHED: the driver ended a sum early; use a newer one, or a smaller k

// One element from each of up to eight rows of a, or columns of b.
alias Strip = mat2x4f;

// Where the rows or columns of a strip start, and how far apart their elements are.
struct Lines { low: vec4u, high: vec4u, step: u32 }

// Four blocks, each of which has a vector for each of its rows.
struct Tile { top_left: mat4x4f, top_right: mat4x4f, bottom_left: mat4x4f, bottom_right: mat4x4f }

// The same, to be indexed once the sums are done.
alias Blocks = array<mat4x4f, 4>;

const TILES = GROUP_X * GROUP_Y;
const GROUP = TILES * SPLIT;
const LANES = min(COLUMNS, 4u);
const ROW_VECTORS = COLUMNS / LANES;
const VECTORS = ROWS * ROW_VECTORS;
const HALVES = select(1u, 2u, ROWS > 4u || COLUMNS > 4u);

// A strip of a for each invocation, then one of b for each, and then their second halves if any.
var<workgroup> staged: array<vec4f, select(1u, 2u * GROUP * HALVES, STAGED)>;
// The first vector of each invocation's tile, then the second of each, and so on.
var<workgroup> shares: array<vec4f, select(1u, VECTORS * GROUP, SPLIT > 1u)>;

// Lines past the edge repeat the last one, so loads need no branch. Their sums are never stored.
fn lines(start: u32, first: u32, count: u32, stride: u32, is_across: bool) -> Lines {
    let apart = select(stride, 1u, is_across);
    let low = first + vec4u(0u, 1u, 2u, 3u);
    let last = vec4u(count - 1u);
    return Lines(start + min(low, last) * apart, start + min(low + 4u, last) * apart, select(1u, stride, is_across));
}

fn fetch(is_a: bool, at: u32) -> f32 {
    if is_a { return a(at); }
    return b(at);
}

fn strip(is_a: bool, lines: Lines, depth: u32) -> Strip {
    let width = select(COLUMNS, ROWS, is_a);
    let low = lines.low + depth * lines.step;
    let high = lines.high + depth * lines.step;
    var found = Strip();
    found[0].x = fetch(is_a, low.x);
    if width > 1u { found[0].y = fetch(is_a, low.y); }
    if width > 2u { found[0] = vec4f(found[0].xy, fetch(is_a, low.z), fetch(is_a, low.w)); }
    if width > 4u { found[1] = vec4f(fetch(is_a, high.x), fetch(is_a, high.y), fetch(is_a, high.z), fetch(is_a, high.w)); }
    return found;
}

fn outer(down: vec4f, along: vec4f) -> mat4x4f {
    return mat4x4f(down.x * along, down.y * along, down.z * along, down.w * along);
}

fn accumulate(tile: ptr<function, Tile>, down: Strip, along: Strip) {
    (*tile).top_left += outer(down[0], along[0]);
    if COLUMNS > 4u { (*tile).top_right += outer(down[0], along[1]); }
    if ROWS > 4u { (*tile).bottom_left += outer(down[1], along[0]); }
    if ROWS > 4u && COLUMNS > 4u { (*tile).bottom_right += outer(down[1], along[1]); }
}

// Some software drivers end long loops early and say nothing, so each loop's count is checked.
fn check_finished(reached: u32, end: u32) {
    if reached < end { dunnage_raise(UNFINISHED, reached, end); }
}

fn sum_directly(rows: Lines, columns: Lines, first: u32, end: u32) -> Tile {
    var tile = Tile();
    var depth = first;
    for (; depth < end; depth += SPLIT * UNROLL) {
        accumulate(&tile, strip(true, rows, depth), strip(false, columns, depth));
        if UNROLL == 4u {
            accumulate(&tile, strip(true, rows, depth + 1u), strip(false, columns, depth + 1u));
            accumulate(&tile, strip(true, rows, depth + 2u), strip(false, columns, depth + 2u));
            accumulate(&tile, strip(true, rows, depth + 3u), strip(false, columns, depth + 3u));
        }
    }
    check_finished(depth, end);
    return tile;
}

fn stage(at: u32, strip: Strip) {
    staged[at] = strip[0];
    if HALVES == 2u { staged[at + 2u * GROUP] = strip[1]; }
}

fn staged_strip(at: u32) -> Strip {
    if HALVES == 2u { return Strip(staged[at], staged[at + 2u * GROUP]); }
    return Strip(staged[at], vec4f());
}

fn sum_staged(rows: Lines, columns: Lines, local: vec2u) -> Tile {
    var tile = Tile();
    var summed = 0u;
    for (var depth = 0u; depth < dim_k(); depth += GROUP_X) {
        stage(local.x * GROUP_X + local.y, strip(true, rows, depth + local.x));
        stage(GROUP + local.y * GROUP_X + local.x, strip(false, columns, depth + local.y));
        workgroupBarrier();
        for (var step = 0u; step < GROUP; step += GROUP_X) {
            accumulate(&tile, staged_strip(step + local.y), staged_strip(GROUP + step + local.x));
            summed++;
        }
        workgroupBarrier();
    }
    check_finished(summed, dim_k());
    return tile;
}

// The column and the row at which one of a workgroup's tiles starts.
fn corner_of(group: vec3u, tile: u32) -> vec2u {
    return (group.xy * vec2u(GROUP_X, GROUP_Y) + vec2u(tile % GROUP_X, tile / GROUP_X)) * vec2u(COLUMNS, ROWS);
}

// A tile's vectors are numbered row by row.
fn vector_of(blocks: ptr<function, Blocks>, vector: u32) -> vec4f {
    let row = vector / ROW_VECTORS;
    return (*blocks)[row / 4u * 2u + vector % ROW_VECTORS][row % 4u];
}

fn store(product: u32, corner: vec2u, vector: u32, lane: u32, sum: f32) {
    let row = corner.y + vector / ROW_VECTORS;
    let column = corner.x + vector % ROW_VECTORS * 4u + lane;
    if row >= dim_m() || column >= dim_n() { return; }
    let at = product * dim_c_batch_stride() + row * dim_c_stride() + column;
    let scale = params();
    var value = scale.alpha * sum;
    // As in BLAS, a beta of 0 means that c is not read, so it may hold NaN.
    if scale.beta != 0.0 { value += scale.beta * c(at); }
    c_set(at, value);
}

fn store_own(blocks: ptr<function, Blocks>, product: u32, corner: vec2u) {
    var place = 0u;
    for (; place < VECTORS * LANES; place++) {
        let vector = place / LANES;
        store(product, corner, vector, place % LANES, vector_of(blocks, vector)[place % LANES]);
    }
    check_finished(place, VECTORS * LANES);
}

// Each invocation shows its tile. Then they take the workgroup's vectors in turn, and add up their shares.
fn store_shared(blocks: ptr<function, Blocks>, group: vec3u, index: u32) {
    var vector = 0u;
    for (; vector < VECTORS; vector++) {
        shares[vector * GROUP + index] = vector_of(blocks, vector);
    }
    check_finished(vector, VECTORS);
    workgroupBarrier();

    var place = index;
    for (; place < TILES * VECTORS; place += GROUP) {
        var sums = vec4f();
        var share = 0u;
        for (; share < SPLIT; share++) {
            sums += shares[place * SPLIT + share];
        }
        check_finished(share, SPLIT);
        var lane = 0u;
        for (; lane < LANES; lane++) {
            store(group.z, corner_of(group, place % TILES), place / TILES, lane, sums[lane]);
        }
        check_finished(lane, LANES);
    }
    check_finished(place, TILES * VECTORS);
}

// The workgroup has one axis, because some drivers fill their vectors only along the first.
@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    let corner = corner_of(group, index / SPLIT);
    let rows = lines(group.z * dim_a_batch_stride(), corner.y, dim_m(), dim_a_stride(), dim_a_transposed() != 0u);
    let columns = lines(group.z * dim_b_batch_stride(), corner.x, dim_n(), dim_b_stride(), dim_b_transposed() == 0u);

    var tile: Tile;
    if STAGED {
        tile = sum_staged(rows, columns, vec2u(index % GROUP_X, index / GROUP_X));
    } else {
        let is_inside = corner.y < dim_m() && corner.x < dim_n();
        tile = sum_directly(rows, columns, index % SPLIT, select(0u, dim_k(), is_inside));
    }

    var blocks = Blocks(tile.top_left, tile.top_right, tile.bottom_left, tile.bottom_right);
    if SPLIT == 1u {
        store_own(&blocks, group.z, corner);
    } else {
        store_shared(&blocks, group, index);
    }
}
