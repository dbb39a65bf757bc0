fn main(item: u32) {
    let ray = rays(item);
    let hit = tree_closest(ray.origin, ray.direction, ray.t_min, ray.t_max);
    var normal = vec3f();
    if hit.found { normal = tree_normal(hit); }
    let found_any = tree_any(ray.origin, ray.direction, ray.t_min, ray.t_max);
    outcomes_set(item, Outcome(Hit(hit.t, hit.primitive, hit.uv, hit.instance, hit.slot), normal, found_any));
}
