//! Writes byte ranges of a buffer, at any alignment, in as few runs as they allow.

use std::ops::Range;

use super::scatter::Scatter;
use crate::backend::{Destination, Memory};
use crate::{Client, Result};

type Encode<'a> = Box<dyn Fn(Destination<'_>) + 'a>;

/// Changes in the order they were made. Offsets are in the binding.
#[derive(Default)]
pub(super) struct Edits<'a>(Vec<(Range<usize>, Encode<'a>)>);

/// Edits that touch or overlap.
struct Run {
    bytes: Range<usize>,
    /// In the order they were made.
    edits: Vec<usize>,
}

impl<'a> Edits<'a> {
    pub fn encode(&mut self, range: Range<usize>, encode: impl Fn(Destination<'_>) + 'a) {
        if !range.is_empty() {
            self.0.push((range, Box::new(encode)));
        }
    }

    pub fn bytes(&mut self, at: usize, bytes: Vec<u8>) {
        self.encode(at..at + bytes.len(), move |memory| memory.copy(&bytes));
    }

    pub fn zeros(&mut self, range: Range<usize>) {
        self.encode(range, |memory| memory.zero());
    }

    pub fn apply(&self, client: &Client, memory: &Memory) -> Result<()> {
        let is_whole_words = |run: &Run| (run.bytes.start | run.bytes.end).is_multiple_of(4);
        let runs = self.runs();
        if runs.iter().all(is_whole_words) || memory.is_written_in_place() {
            return self.write(&runs, memory);
        }
        // A device copies whole words, so a shader sets the bytes on either side of them.
        let (whole, ragged): (Vec<_>, Vec<_>) = runs.into_iter().partition(is_whole_words);
        let (mut middles, mut edges) = (Edits::default(), Scatter::default());
        for run in ragged {
            let mut bytes = vec![0; run.bytes.len()];
            self.fill(&run, Destination::of_slice(&mut bytes));
            let Range { start, end } = run.bytes;
            let first_word = start.next_multiple_of(4).min(end);
            let tail = (end / 4 * 4).max(first_word);
            edges.set(start, &bytes[..first_word - start]);
            edges.set(tail, &bytes[tail - start..]);
            middles.bytes(first_word, bytes[first_word - start..tail - start].to_vec());
        }
        self.write(&whole, memory)?;
        middles.write(&middles.runs(), memory)?;
        edges.apply(client, memory, None)
    }

    fn runs(&self) -> Vec<Run> {
        let mut order: Vec<usize> = (0..self.0.len()).collect();
        order.sort_by_key(|&edit| self.0[edit].0.start);
        let mut runs: Vec<Run> = Vec::new();
        for edit in order {
            let bytes = self.0[edit].0.clone();
            match runs.last_mut() {
                Some(run) if bytes.start <= run.bytes.end => {
                    run.bytes.end = run.bytes.end.max(bytes.end);
                    run.edits.push(edit);
                }
                _ => runs.push(Run { bytes, edits: vec![edit] }),
            }
        }
        runs.iter_mut().for_each(|run| run.edits.sort_unstable());
        runs
    }

    fn write(&self, runs: &[Run], memory: &Memory) -> Result<()> {
        let ranges: Vec<_> =
            runs.iter().map(|run| run.bytes.start as u64..run.bytes.end as u64).collect();
        memory.write(&ranges, &mut |index, memory| self.fill(&runs[index], memory))
    }

    fn fill(&self, run: &Run, mut memory: Destination<'_>) {
        for (bytes, encode) in run.edits.iter().map(|&edit| &self.0[edit]) {
            encode(memory.part(bytes.start - run.bytes.start..bytes.end - run.bytes.start));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_are_merged_and_others_are_not() {
        let mut edits = Edits::default();
        for range in [8..12, 0..4, 20..24, 4..9, 13..13] {
            edits.zeros(range);
        }
        let runs: Vec<_> = edits.runs().into_iter().map(|run| (run.bytes, run.edits)).collect();
        assert_eq!(runs, [(0..12, vec![0, 1, 3]), (20..24, vec![2])]);
    }
}
