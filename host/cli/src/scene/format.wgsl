fn main(item: u32) {
    let ray = rays(item);
    found_set(item, u32(TREE_closest(ray.origin, ray.direction, ray.t_min, ray.t_max).found));
}
