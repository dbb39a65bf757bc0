//! Pairs triangles that share an edge, best fit first.

#[cfg(feature = "obvhs")]
use alloc::vec::Vec;

use super::super::quad::Label;
use super::mesh::{Mesh, Pair};

impl Label {
    fn new(triangle: u32, second: usize, third: usize) -> Self {
        Self(triangle << 4 | (third as u32) << 2 | second as u32)
    }
}

pub(super) fn alone(triangle: u32) -> Pair {
    [Label::new(triangle, 1, 2); 2]
}

/// The pair, if the two share an edge and both have an area.
pub(super) fn join(mesh: &Mesh<'_>, triangles: [u32; 2]) -> Option<Pair> {
    let [first, second] = triangles.map(|triangle| mesh.triangles[triangle as usize]);
    let mut shared = first.into_iter().filter(|vertex| second.contains(vertex));
    let edge = [shared.next()?, shared.next()?];
    let place = |vertex| edge.iter().position(|&end| end == vertex).map_or(0, |end| end + 1);
    let label = |triangle: u32| {
        let [_, second, third] = mesh.triangles[triangle as usize].map(place);
        Label::new(triangle, second, third)
    };
    triangles.iter().all(|&triangle| mesh.has_area(triangle)).then(|| triangles.map(label))
}

/// Every triangle, once.
#[cfg(feature = "obvhs")]
pub(super) fn pair_up(mesh: &Mesh<'_>) -> Vec<Pair> {
    use rayon::prelude::*;

    /// A pair's box may have this much area for each unit that the two have apart. Beyond it, the
    /// rays that enter in vain cost more than the shared box and corners save.
    const WORST_FIT: f32 = 1.25;

    let mut edges = Vec::with_capacity(3 * mesh.triangles.len());
    for (&[a, b, c], triangle) in mesh.triangles.iter().zip(0u32..) {
        edges.extend(
            [(a, b), (b, c), (c, a)].map(|(from, to)| ([from.min(to), from.max(to)], triangle)),
        );
    }
    edges.par_sort_unstable();

    let area = |triangles| mesh.bounds(triangles).half_area();
    let candidate = |neighbours: &[([u32; 2], u32)]| {
        let [(edge, a), (other_edge, b)] = *neighbours else { return None };
        let fit =
            (edge == other_edge).then(|| (area([a, b]) / (area([a, a]) + area([b, b]))) as f32)?;
        (fit <= WORST_FIT).then_some((fit.to_bits(), [a, b]))
    };
    let mut candidates: Vec<_> = edges.par_windows(2).filter_map(candidate).collect();
    drop(edges);
    candidates.par_sort_unstable();

    let mut taken = alloc::vec![false; mesh.triangles.len()];
    let mut pairs = Vec::new();
    for (_, triangles) in candidates {
        let [a, b] = triangles.map(|triangle| triangle as usize);
        if let Some(pair) = (!taken[a] && !taken[b]).then(|| join(mesh, triangles)).flatten() {
            (taken[a], taken[b]) = (true, true);
            pairs.push(pair);
        }
    }
    pairs.extend((0..).zip(taken).filter(|(_, taken)| !taken).map(|(triangle, _)| alone(triangle)));
    pairs
}
