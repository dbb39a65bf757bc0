//! Workloads for the scoreboard and the criterion benches.
