// One record serves all launches. The first invocation to fault claims it, and no other touches it.
struct DunnageFaults {
    // The dispatch's entry in the log, then the site, the index and the limit.
    record: vec4<u32>,
    is_claimed: atomic<u32>,
}

// Older software drivers pay for each memory operation in a branch, taken or not. So there are only two,
// and the entry is loaded before them.
fn dunnage_report() {
    let entry = dunnage_launch.log_entry;
    if dunnage_fault.site != 0u {
        if atomicExchange(&dunnage_faults.is_claimed, 1u) == 0u {
            dunnage_faults.record = vec4(entry, dunnage_fault.site, dunnage_fault.index, dunnage_fault.limit);
        }
    }
}
