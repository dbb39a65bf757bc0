fn main(item: u32) {
    let ray = rays[item];
    let hit = bvh_closest(ray.origin, ray.direction, ray.t_min, ray.t_max);
    hits[item] = Found(hit.t, hit.primitive, hit.uv);
}
