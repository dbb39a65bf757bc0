//! The rows nearest to a point, by log-ratio distance.
//!
//! That distance is the sum of `|log(a / b)|` over the axes. It is kept as its exponential, the
//! product of each larger size over the product of each smaller. That needs no logarithm, rounds
//! alike on every machine, and makes equal ratios tie exactly.
//!
//! The rows stay where they are stored. Each run of [`LEAF`] gets a bounding box, and each two boxes
//! another, up to one. Any order of rows gives the right answer; [`arrange`] gives one in which the
//! boxes are small. Rounding never reverses an inequality, so no row is nearer than its box.

use alloc::vec::Vec;

use super::Row;

const LEAF: usize = 32;

/// The sizes along one axis, as little-endian `u32`s at any address.
pub(super) type Column<'a> = &'a [[u8; 4]];

/// The least and the greatest size along one axis.
type Span = [u32; 2];

/// A size of 0 counts as a half, so that every ratio is finite.
#[inline]
pub(super) fn magnitude(size: u32) -> f64 {
    larger(size.into(), 0.5)
}

/// `f64::max` would spend instructions on NaN, which no size is.
#[inline]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// Orders rows so that those in one box are near one another.
pub(super) fn arrange(rows: &mut [Row]) {
    if rows.len() <= LEAF {
        return;
    }
    let spread = |axis: usize| {
        let [least, most] = span(rows.iter().map(|row| row.sizes[axis]));
        magnitude(most) / magnitude(least)
    };
    let spreads = (0..rows[0].sizes.len()).map(|axis| (spread(axis), axis));
    let Some((_, widest)) = spreads.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    // A stable sort, so that the same rows always give the same bytes.
    rows.sort_by_key(|row| row.sizes[widest]);
    let (low, high) = rows.split_at_mut(rows.len().next_power_of_two() / 2);
    arrange(low);
    arrange(high);
}

#[inline]
fn span(sizes: impl Iterator<Item = u32>) -> Span {
    sizes.fold([u32::MAX, 0], |[least, most], size| [least.min(size), most.max(size)])
}

/// Baseline x86-64 has vector minima only for `i16`, which most sizes fit.
fn stored_span(column: Column<'_>) -> Span {
    let sizes = column.iter().map(|size| u32::from_le_bytes(*size));
    let (mut least, mut most, mut bits) = (i16::MAX, 0, 0);
    for size in sizes.clone() {
        (least, most, bits) = (least.min(size as i16), most.max(size as i16), bits | size);
    }
    if bits <= i16::MAX as u32 { [least as u32, most as u32] } else { span(sizes) }
}

/// What a search tells of the rows that it meets.
pub(super) trait Seeker {
    /// The distance past which rows are of no interest.
    fn reach(&self) -> f64;

    /// Offers a row that is within reach.
    fn offer(&mut self, row: usize, distance: f64);
}

/// The boxes over one section's rows.
pub(super) struct Index {
    rows: usize,
    /// From the leaves up. Each box is one span for each axis.
    levels: Vec<Vec<Span>>,
}

impl Index {
    pub fn new(columns: &[Column<'_>], rows: usize) -> Self {
        let axes = columns.len();
        let mut level = Vec::with_capacity(rows.div_ceil(LEAF) * axes);
        for first in (0..rows).step_by(LEAF) {
            let leaf = first..rows.min(first + LEAF);
            level.extend(columns.iter().map(|column| stored_span(&column[leaf.clone()])));
        }
        let mut levels = Vec::new();
        while level.len() > axes {
            let mut above = Vec::with_capacity(level.len() / 2 + axes);
            for pair in level.chunks(2 * axes) {
                let both = pair[..axes].iter().zip(&pair[pair.len() - axes..]);
                above.extend(both.map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]));
            }
            levels.push(core::mem::replace(&mut level, above));
        }
        levels.push(level);
        Self { rows, levels }
    }

    /// Offers every row that may be the nearest. `point` has a [`magnitude`] for each column.
    pub fn search(&self, columns: &[Column<'_>], point: &[f64], seeker: &mut impl Seeker) {
        if columns.is_empty() {
            return (0..self.rows).for_each(|row| seeker.offer(row, f64::INFINITY));
        }
        let top = self.levels.len() - 1;
        if self.distance(top, 0, point).is_some_and(|distance| distance <= seeker.reach()) {
            self.descend(top, 0, columns, point, seeker);
        }
    }

    fn descend(
        &self,
        level: usize,
        at: usize,
        columns: &[Column<'_>],
        point: &[f64],
        seeker: &mut impl Seeker,
    ) {
        let Some(below) = level.checked_sub(1) else {
            return self.scan(at * LEAF, columns, point, seeker);
        };
        let child = |at| (self.distance(below, at, point).unwrap_or(f64::NAN), at);
        let (first, second) = (child(2 * at), child(2 * at + 1));
        // A box that is not there is at NaN, which is neither nearer nor within reach.
        for (distance, at) in if second.0 < first.0 { [second, first] } else { [first, second] } {
            if distance <= seeker.reach() {
                self.descend(below, at, columns, point, seeker);
            }
        }
    }

    #[inline]
    fn distance(&self, level: usize, at: usize, point: &[f64]) -> Option<f64> {
        let spans = self.levels[level].get(at * point.len()..(at + 1) * point.len())?;
        let (mut over, mut under) = (1.0, 1.0);
        for (&[least, most], &size) in spans.iter().zip(point) {
            over *= larger(size, least.into());
            under *= smaller(size, magnitude(most));
        }
        Some(over / under)
    }

    fn scan(&self, first: usize, columns: &[Column<'_>], point: &[f64], seeker: &mut impl Seeker) {
        let (mut over, mut under) = ([1.0; LEAF], [1.0; LEAF]);
        for (column, &wanted) in columns.iter().zip(point) {
            for ((over, under), size) in over.iter_mut().zip(&mut under).zip(&column[first..]) {
                let size = magnitude(u32::from_le_bytes(*size));
                *over *= larger(size, wanted);
                *under *= smaller(size, wanted);
            }
        }
        let distances: [f64; LEAF] = core::array::from_fn(|row| over[row] / under[row]);
        for (row, distance) in (first..self.rows).zip(distances) {
            if distance <= seeker.reach() {
                seeker.offer(row, distance);
            }
        }
    }
}
