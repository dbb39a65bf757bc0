//! Times both sides of a row in turn, and prints the median of their ratios.

use std::io::Write;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::{Bench, Result, Row, Work};

/// Work that is quicker than this is repeated within a sample.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(2);
const TIME_FOR_A_ROW: Duration = Duration::from_millis(1500);
const FEWEST_PAIRS: usize = 7;

/// Prints a line for each row as soon as it is measured.
pub struct Scoreboard<W> {
    output: W,
    prefix: String,
    is_json: bool,
    adapter: String,
    rows: usize,
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    case: &'a str,
    peer: &'a str,
    ours_ns: Option<f64>,
    peer_ns: Option<f64>,
    speedup: f64,
    target: Option<f64>,
    met: bool,
    adapter: &'a str,
}

impl<W: Write> Scoreboard<W> {
    /// A scoreboard for the rows whose ids start with `prefix`.
    pub fn new(output: W, prefix: &str, is_json: bool, adapter: &str) -> Self {
        Self { output, prefix: prefix.into(), is_json, adapter: adapter.into(), rows: 0 }
    }

    /// How many rows have been printed.
    pub fn rows(&self) -> usize {
        self.rows
    }

    fn print(&mut self, row: Row<'_>, times: Option<(f64, f64)>, speedup: f64) -> Result {
        let Row { id, case, peer, target } = row;
        if !id.starts_with(&self.prefix) {
            return Ok(());
        }
        let (ours_ns, peer_ns) = times.unzip();
        let (met, adapter) = (target.is_none_or(|target| speedup >= target), &self.adapter);
        self.rows += 1;
        if self.is_json {
            let line = Line { id, case, peer, ours_ns, peer_ns, speedup, target, met, adapter };
            return Ok(writeln!(self.output, "{}", serde_json::to_string(&line)?)?);
        }
        if self.rows == 1 {
            writeln!(self.output, "adapter: {adapter}")?;
            self.print_cells([
                "id", "case", "ours_ns", "peer_ns", "speedup", "target", "met", "peer",
            ])?;
        }
        let [ours_ns, peer_ns] =
            [ours_ns, peer_ns].map(|ns| ns.map_or("-".into(), |ns| format!("{ns:.0}")));
        let (speedup, met) = (format!("{speedup:.2}"), if met { "yes" } else { "NO" });
        let target = target.map_or("-".into(), |target| target.to_string());
        self.print_cells([id, case, &ours_ns, &peer_ns, &speedup, &target, met, peer])
    }

    fn print_cells(
        &mut self,
        [id, case, ours, theirs, speedup, target, met, peer]: [&str; 8],
    ) -> Result {
        let line = format!(
            "{id:16} {case:30} {ours:>11} {theirs:>11} {speedup:>10} {target:>6}  {met:3}  {peer}"
        );
        Ok(writeln!(self.output, "{line}")?)
    }
}

impl<W: Write> Bench for Scoreboard<W> {
    fn prefix(&self) -> &str {
        &self.prefix
    }

    fn race(&mut self, row: Row<'_>, ours: Work<'_>, peer: Work<'_>) -> Result {
        if !row.id.starts_with(&self.prefix) {
            return ours().and_then(|()| peer());
        }
        let race = Race::run(ours, peer, TIME_FOR_A_ROW)?;
        self.print(row, Some((race.ours_ns, race.peer_ns)), race.speedup)
    }

    fn times(&mut self, row: Row<'_>, ours_ns: f64, peer_ns: f64) -> Result {
        self.print(row, Some((ours_ns, peer_ns)), peer_ns / ours_ns)
    }

    fn ratio(&mut self, row: Row<'_>, ratio: f64) -> Result {
        self.print(row, None, ratio)
    }
}

/// The medians of pairs of samples, taken in turn.
#[derive(Clone, Copy, Debug)]
pub struct Race {
    /// One run of ours.
    pub ours_ns: f64,
    /// One run of the peer.
    pub peer_ns: f64,
    /// The peer's time over ours.
    pub speedup: f64,
}

impl Race {
    /// Samples both sides for at least `duration`.
    pub fn run(ours: Work<'_>, peer: Work<'_>, duration: Duration) -> Result<Self> {
        let (our_runs, peer_runs) = (runs_in_a_sample(ours)?, runs_in_a_sample(peer)?);
        let (start, mut pairs) = (Instant::now(), Vec::new());
        while pairs.len() < FEWEST_PAIRS || start.elapsed() < duration {
            pairs.push((sample(ours, our_runs)?, sample(peer, peer_runs)?));
        }
        let middle = |of: fn(&(f64, f64)) -> f64| median(pairs.iter().map(of).collect());
        Ok(Self {
            ours_ns: middle(|pair| pair.0),
            peer_ns: middle(|pair| pair.1),
            speedup: middle(|(ours, peer)| peer / ours),
        })
    }
}

/// This also warms up: the first run may compile shaders and touch new memory. One slow sample may
/// be a stall, and would leave this side with shorter samples than the other, so it takes three.
fn runs_in_a_sample(work: Work<'_>) -> Result<u32> {
    let (mut runs, mut long_enough) = (1, 0);
    while long_enough < 3 {
        if sample(work, runs)? * f64::from(runs) < SHORTEST_SAMPLE.as_nanos() as f64 {
            (runs, long_enough) = (2 * runs, 0);
        } else {
            long_enough += 1;
        }
    }
    Ok(runs)
}

/// Nanoseconds for one run.
fn sample(work: Work<'_>, runs: u32) -> Result<f64> {
    let start = Instant::now();
    (0..runs).try_for_each(|_| work())?;
    Ok(start.elapsed().as_nanos() as f64 / f64::from(runs))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_wanted_rows_are_printed_and_a_miss_is_marked() {
        let mut output = Vec::new();
        let mut board = Scoreboard::new(&mut output, "up", true, "an adapter");
        assert!(board.wants("upload-") && board.wants("u") && !board.wants("read"));
        let row = |id| Row { id, case: "a \"case\"", peer: "p", target: Some(2.0) };
        board.times(row("upload"), 10.0, 15.0).unwrap();
        board.ratio(row("read"), 3.0).unwrap();
        let line: serde_json::Value = serde_json::from_slice(&output).unwrap();
        assert_eq!((&line["speedup"], &line["met"]), (&1.5.into(), &false.into()));
        assert_eq!(line["case"], "a \"case\"");
    }
}
