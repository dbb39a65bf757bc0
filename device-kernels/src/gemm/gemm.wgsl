// c = alpha * a * b + beta * c. Each variant puts its own constants after this text.
//
// An invocation sums a tile of ROWS by COLUMNS, each 1, 2, 4 or 8. With SPLIT above 1, that many
// invocations share a tile and take turns along k. With STAGED, a square workgroup fetches each
// element once and shares it through workgroup memory. Tiles are vectors and matrices with no loops
// over them, so that they stay in registers and the lanes that a variant does not use fold away.

// One element from each of up to eight rows of a, or columns of b.
alias Strip = mat2x4f;

// Where the rows or columns of a strip start, and how far apart their elements are.
struct Lines { low: vec4u, high: vec4u, step: u32 }

// Four blocks, each of which has a vector for each of its rows.
struct Tile { top_left: mat4x4f, top_right: mat4x4f, bottom_left: mat4x4f, bottom_right: mat4x4f }

const GROUP = GROUP_X * GROUP_Y * SPLIT;
const HALVES = select(1u, 2u, ROWS > 4u || COLUMNS > 4u);

// A strip of a for each invocation, then one of b for each, and then their second halves if any.
var<workgroup> staged: array<vec4f, select(1u, 2u * GROUP * HALVES, STAGED)>;
var<workgroup> shares: array<f32, select(1u, GROUP, SPLIT > 1u)>;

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

// The sum over the invocations that share a tile. Only the first of them gets it.
fn combined(share: f32, index: u32) -> f32 {
    if SPLIT == 1u { return share; }
    shares[index] = share;
    workgroupBarrier();
    var sum = 0.0;
    var other = index;
    let end = select(0u, GROUP, index < GROUP_X * GROUP_Y);
    for (; other < end; other += GROUP_X * GROUP_Y) {
        sum += shares[other];
    }
    check_finished(other, end);
    workgroupBarrier();
    return sum;
}

@compute @workgroup_size(GROUP_X, GROUP_Y, SPLIT)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) index: u32,
) {
    let top = (group.y * GROUP_Y + local.y) * ROWS;
    let left = (group.x * GROUP_X + local.x) * COLUMNS;
    let rows = lines(group.z * dim_a_batch_stride(), top, dim_m(), dim_a_stride(), dim_a_transposed() != 0u);
    let columns = lines(group.z * dim_b_batch_stride(), left, dim_n(), dim_b_stride(), dim_b_transposed() == 0u);

    var tile: Tile;
    if STAGED {
        tile = sum_staged(rows, columns, local.xy);
    } else {
        tile = sum_directly(rows, columns, local.z, select(0u, dim_k(), top < dim_m() && left < dim_n()));
    }

    var blocks = array(tile.top_left, tile.top_right, tile.bottom_left, tile.bottom_right);
    let scale = params();
    var place = 0u;
    for (; place < ROWS * COLUMNS; place++) {
        let row = place / COLUMNS;
        let column = place % COLUMNS;
        var value = scale.alpha * combined(blocks[row / 4u * 2u + column / 4u][row % 4u][column % 4u], index);
        if local.z == 0u && top + row < dim_m() && left + column < dim_n() {
            let at = group.z * dim_c_batch_stride() + (top + row) * dim_c_stride() + left + column;
            // As in BLAS, a beta of 0 means that c is not read, so it may hold NaN.
            if scale.beta != 0.0 { value += scale.beta * c(at); }
            c_set(at, value);
        }
    }
    check_finished(place, ROWS * COLUMNS);
}
