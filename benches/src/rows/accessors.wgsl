// The peers of generated accessors: arrays of WGSL's own structs, and atomics by hand.

struct Body {
    position: vec3f,
    mass: f32,
    velocity: vec3f,
    id: u32,
}

struct Vertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
    colour: vec4f,
}

@group(0) @binding(0) var<storage, read> bodies: array<Body>;
@group(0) @binding(0) var<storage, read> vertices: array<Vertex>;
@group(0) @binding(0) var<storage, read_write> new_bodies: array<Body>;
@group(0) @binding(0) var<storage, read_write> bytes: array<atomic<u32>>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(64)
fn read_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&out) {
        let body = bodies[element(id.x)];
        out[id.x] = dot(body.position, body.velocity) + body.mass + f32(body.id);
    }
}

@compute @workgroup_size(64)
fn write_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&new_bodies) {
        let x = f32(id.x);
        new_bodies[element(id.x)] = Body(vec3f(x, 1.0, 2.0), 3.0, vec3f(4.0, x, 5.0), id.x);
    }
}

@compute @workgroup_size(64)
fn write_bytes(@builtin(global_invocation_id) id: vec3u) {
    if id.x < 4u * arrayLength(&bytes) {
        let at = element(id.x);
        let shift = (at & 3u) * 8u;
        atomicAnd(&bytes[at >> 2u], ~(0xffu << shift));
        atomicOr(&bytes[at >> 2u], (id.x & 0xffu) << shift);
    }
}

@compute @workgroup_size(64)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&out) {
        let vertex = vertices[element(id.x)];
        out[id.x] = dot(vertex.position, vertex.normal) + vertex.u * vertex.v + dot(vertex.colour, vertex.colour);
    }
}
