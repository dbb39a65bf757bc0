// The x, y and z of a quad's four corners.
fn bvh_corners(slot: u32) -> mat3x4f {
    let quad = bvh_quads(slot);
    return mat3x4f(quad.x, quad.y, quad.z);
}
