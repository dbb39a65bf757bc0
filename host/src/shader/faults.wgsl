// One record serves all launches. The first invocation to fault claims it, and no other touches it.
struct DunnageFaults {
    // The dispatch's entry in the log, above the site.
    claim: atomic<u32>,
    index: u32,
    limit: u32,
}

// Older software drivers pay for each memory operation here, taken or not, so there are only three.
fn dunnage_report() {
    var is_pending = dunnage_fault.site != 0u;
    while is_pending {
        let claim = (dunnage_launch.log_entry << 16u) | min(dunnage_fault.site, 0xffffu);
        let tried = atomicCompareExchangeWeak(&dunnage_faults.claim, 0u, claim);
        if tried.exchanged {
            dunnage_faults.index = dunnage_fault.index;
            dunnage_faults.limit = dunnage_fault.limit;
        }
        is_pending = !tried.exchanged && tried.old_value == 0u;
    }
}
