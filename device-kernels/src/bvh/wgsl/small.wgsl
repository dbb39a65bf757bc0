// The x, y and z of a quad's four corners. Vertices are welded in blocks of 2^14 quads.
fn bvh_corners(slot: u32) -> mat3x4f {
    let first = bvh_blocks(slot >> 14u);
    let corners = bvh_short_quads(slot);
    return transpose(mat4x3f(
        bvh_vertices(first + corners[0]),
        bvh_vertices(first + corners[1]),
        bvh_vertices(first + corners[2]),
        bvh_vertices(first + corners[3]),
    ));
}
