// Both sides of every row read rays and write hits in this way.

struct Ray {
    origin: vec3f,
    t_min: f32,
    direction: vec3f,
    t_max: f32,
}

struct Found {
    t: f32,
    triangle: u32,
    uv: vec2f,
}

@group(0) @binding(2) var<storage> rays: array<Ray>;
@group(0) @binding(3) var<storage, read_write> hits: array<Found>;
