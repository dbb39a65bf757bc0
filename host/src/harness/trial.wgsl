// The number of tasks, where each starts, and then for each its case, its place in `flat` and its indices.
@group(0) @binding(1) var<storage, read> tasks: array<u32>;
@group(0) @binding(2) var<storage, read_write> flat: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= tasks[0] {
        return;
    }
    data_open();
    let task = tasks[1u + id.x];
    let at = tasks[task + 1u];
    switch tasks[task] {
        // CASES
        default: {}
    }
}
