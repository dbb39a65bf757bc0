fn main(pixel: u32) {
    let across = vec2f(f32(pixel % 64u) / 24.0 - 1.33, 1.0 - f32(pixel / 64u) / 12.0);
    let direction = normalize(vec3f(across, 0.0) - scene_eye());
    let hit = scene_bvh_closest(scene_eye(), direction, 0.0, 100.0);
    if !hit.found { return; }

    let material = scene_materials(hit.primitive);
    if material.tag == Material_Glowing {
        pixels_set(pixel, material.Glowing.strength);
    } else {
        let facing = abs(dot(scene_bvh_normal(hit), direction));
        pixels_set(pixel, facing * f32(material.Diffuse.albedo) / 255.0);
    }
}
