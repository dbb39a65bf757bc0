// One record serves all launches. The first invocation to fault claims it, and no other touches it.
struct DunnageFaults {
    site: atomic<u32>,
    index: u32,
    limit: u32,
    log_entry: u32,
}

fn dunnage_report() {
    if dunnage_fault.site != 0u {
        if atomicOr(&dunnage_faults.site, 0x80000000u) == 0u {
            atomicOr(&dunnage_faults.site, dunnage_fault.site);
            dunnage_faults.index = dunnage_fault.index;
            dunnage_faults.limit = dunnage_fault.limit;
            dunnage_faults.log_entry = dunnage_launch.log_entry;
        }
    }
}
