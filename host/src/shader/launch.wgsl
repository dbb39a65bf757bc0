// Where this dispatch lies in its launch. A launch has several if its grid or an array is too large for one.
struct DunnageLaunch {
    first_item: vec3<u32>,
    log_entry: u32,
    first_group: vec3<u32>,
    window_start: u32,
    groups: vec3<u32>,
    window_end: u32,
    items: vec3<u32>,
    reserved: u32,
    // DIMS
}

// The items along each axis. Invocations at or past them should do nothing.
fn launch_items() -> vec3<u32> {
    return dunnage_launch.items;
}
