// The closest hit of each ray.
fn main(item: u32) {
    let ray = rays(item);
    let hit = scene_bvh_closest(ray.origin, ray.direction, ray.t_min, ray.t_max);
    hits_set(item, HitRecord(hit.t, hit.primitive, hit.uv));
}
