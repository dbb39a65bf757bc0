// One sample of one pixel. `shading.rs` is the same in Rust.

const BOUNCES = 4;
const SUNLIGHT = vec3f(1.25, 1.1, 0.88);

fn main(item: u32) {
    let frame = params();
    let pixel = frame.first_pixel + item / frame.samples;
    let random = randoms(pixel, item % frame.samples);

    let camera = scene_camera();
    let forward = scene_bvh_unit(camera.target_ - camera.eye);
    let right = select(vec3f(1.0, 0.0, 0.0), scene_bvh_unit(cross(forward, vec3f(0.0, 1.0, 0.0))), abs(forward.y) < 0.999999);
    let point = vec2f(vec2u(pixel % frame.size.x, pixel / frame.size.x)) + random.xy;
    let offset = (point - vec2f(frame.size) / 2.0) * 2.0 * tan(radians(camera.fov) / 2.0) / f32(frame.size.y);
    let direction = normalize(forward + right * offset.x - cross(right, forward) * offset.y);
    let sun = normalize(vec3f(0.0, 0.8, 0.0) - 0.75 * right - 0.45 * forward);
    colours_set(item, radiance(camera.eye, direction, sun, on_sphere(random.zw)));
}

fn radiance(eye: vec3f, heading: vec3f, sun: vec3f, scatter: vec3f) -> vec3f {
    var origin = eye;
    var direction = heading;
    var normal = vec3f();
    var tint = vec3f(1.0);
    var travelled = 0.0;
    for (var bounce = 0; bounce < BOUNCES; bounce++) {
        let hit = scene_bvh_closest(origin, direction, 0.0, 3e38);
        if !hit.found { return tint * sky(direction); }
        normal = scene_bvh_normal(hit);
        normal = select(normal, -normal, dot(normal, direction) > 0.0);
        travelled += hit.t;
        origin += direction * hit.t;
        origin += normal * (1e-4 * travelled + 4e-7 * scene_bvh_greatest(abs(origin)));

        let material = scene_materials(scene_triangle_materials(hit.primitive));
        if material.tag == Material_Diffuse {
            let albedo = material.Diffuse.albedo;
            let root = vec3f(vec3u(albedo[0], albedo[1], albedo[2])) / 255.0;
            tint *= root * root;
            break;
        }
        tint *= vec3f(material.Metal.tint[0], material.Metal.tint[1], material.Metal.tint[2]);
        direction = scene_bvh_unit(reflect(direction, normal) + scatter * material.Metal.roughness);
    }

    // One call serves both rays, because a driver compiles the whole traversal again for each.
    let facing = dot(normal, sun);
    var ray = vec4f(scene_bvh_unit(normal + scatter), 0.2 * travelled);
    var hidden = vec2(true);
    for (var index = 0; index < select(1, 2, facing > 0.0); index++) {
        let is_hit = scene_bvh_any(origin, ray.xyz, 0.0, ray.w);
        hidden = select(hidden, vec2(is_hit), vec2(index) == vec2(0, 1));
        ray = vec4f(sun + 0.04 * scatter, 3e38);
    }
    return tint * (ambient(normal) * select(1.0, 0.25, hidden.x) + SUNLIGHT * select(facing, 0.0, hidden.y));
}

fn sky(direction: vec3f) -> vec3f {
    let distant = select(vec3f(0.02, 0.04, 0.08), vec3f(0.22, 0.42, 0.95), direction.y > 0.0);
    return mix(vec3f(0.8, 0.95, 1.2), distant, sqrt(min(2.0 * abs(direction.y), 1.0)));
}

// It differs on every axis, so that the walls of a closed room can be told apart.
fn ambient(normal: vec3f) -> vec3f {
    return vec3f(0.46, 0.5, 0.58) * (1.0 + dot(normal, vec3f(0.1, 0.25, -0.06)));
}

fn on_sphere(random: vec2f) -> vec3f {
    let height = 2.0 * random.x - 1.0;
    let angle = 6.2831855 * random.y;
    return vec3f(vec2f(cos(angle), sin(angle)) * sqrt(max(1.0 - height * height, 0.0)), height);
}

// A sequence that fills four dimensions evenly, started from another place in each pixel.
fn randoms(pixel: u32, index: u32) -> vec4f {
    var start = vec4u(pixel) * vec4u(0x9E3779B1u, 0x85EBCA77u, 0xC2B2AE3Du, 0x27D4EB2Fu);
    start = (start ^ (start >> vec4u(15u))) * 0x2C1B3C6Du;
    let place = start + index * vec4u(0xC13FA9A9u, 0x91E10DA5u, 0x9E3779B9u, 0x6A09E667u);
    return vec4f(place >> vec4u(8u)) * 0x1p-24f;
}
