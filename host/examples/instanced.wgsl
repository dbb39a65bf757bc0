struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) local: vec2<f32>,
    @location(1) @interpolate(flat, either) material: u32,
}

@vertex
fn vertex_main(vertex: VertexInput, instance: InstanceInput) -> Fragment {
    scene_open();
    let position = draw.offset + instance.centre + vertex.position * scene_scale();
    return Fragment(vec4(position, 0.0, 1.0), vertex.position, instance.material);
}

@fragment
fn fragment_main(fragment: Fragment) -> @location(0) vec4<f32> {
    scene_open();
    let material = scene_materials(fragment.material);
    if material.tag == Material_Flat {
        return material.Flat.colour;
    }
    return select(material.Split.left, material.Split.right, fragment.local.x > 0.0);
}
