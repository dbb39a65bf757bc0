// Two trees in one shader: balls of our own, and a floor of triangles.
fn main(item: u32) {
    let ray = rays(item);
    let hit = tree_ball_tree_closest(ray.origin, ray.direction, ray.t_min, ray.t_max);
    let floor_hit = tree_floor_closest(ray.origin, ray.direction, ray.t_min, ray.t_max);
    let found_any = tree_ball_tree_any(ray.origin, ray.direction, ray.t_min, ray.t_max);
    outcomes_set(item, Outcome(Hit(hit.t, hit.primitive, hit.uv, 0u, floor_hit.primitive), vec3f(), found_any));
}

fn tree_ball_tree_intersect(primitive: u32, origin: vec3f, direction: vec3f, t_min: f32, t_max: f32) -> f32 {
    let ball = tree_balls(primitive);
    let middle = dot(ball.xyz - origin, direction) / dot(direction, direction);
    let gap = origin + middle * direction - ball.xyz;
    let depth = ball.w * ball.w - dot(gap, gap);
    return select(-1.0, middle - sqrt(abs(depth) / dot(direction, direction)), depth >= 0.0);
}
