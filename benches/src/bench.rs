//! What a workload and the thing that measures it say to each other.

/// A workload fails on any error, and on a wrong result.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// One run of a workload, which waits for any device work that it starts.
pub type Work<'a> = &'a mut dyn FnMut() -> Result;

/// What one row compares.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// Such as `upload-encase`.
    pub id: &'a str,
    /// Such as `1 MiB`.
    pub case: &'a str,
    /// What we are compared with.
    pub peer: &'a str,
    /// The least speed-up that is good enough, if there is one.
    pub target: Option<f64>,
}

/// Something that measures workloads.
pub trait Bench {
    /// What the ids of the wanted rows start with.
    fn prefix(&self) -> &str;

    /// Whether any row whose id starts with `prefix` is wanted. Ask before any slow set-up.
    fn wants(&self, prefix: &str) -> bool {
        prefix.starts_with(self.prefix()) || self.prefix().starts_with(prefix)
    }

    /// Times both sides. Each is run at least once, so its results can be checked afterwards.
    fn race(&mut self, row: Row<'_>, ours: Work<'_>, peer: Work<'_>) -> Result;

    /// Reports times that the workload took for itself.
    fn times(&mut self, row: Row<'_>, ours_ns: f64, peer_ns: f64) -> Result;

    /// Reports a ratio of sizes or counts, in which more is better for us.
    fn ratio(&mut self, row: Row<'_>, ratio: f64) -> Result;
}

/// Fails unless a workload's result is right.
pub fn check(is_right: bool, what: &str) -> Result {
    if is_right { Ok(()) } else { Err(format!("wrong result: {what}").into()) }
}
