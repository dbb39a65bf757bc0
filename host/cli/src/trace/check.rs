//! `--check`: every ray against the Rust traversal, and a sample against brute force in `f64`.

use dunnage_kernels::bvh::reference::{self, Corners, Verdict};
use dunnage_kernels::bvh::{Ray, Tracer};
use rayon::prelude::*;

use super::cast::HitRecord;

/// Brute force stops at about this many triangle tests, a second or so of one core.
const BUDGET: u64 = 100_000_000;

pub struct Check<'a> {
    tracer: Tracer<'a>,
    triangles: &'a [Corners],
    /// Too few, if they come from a pipe.
    expected_rays: u64,
    rays: u64,
    pub tally: Tally,
}

#[derive(Default)]
pub struct Tally {
    pub mismatches: u64,
    pub first_mismatch: Option<u64>,
    pub ties: u64,
    pub grazes: u64,
    pub brute_force_rays: u64,
}

impl<'a> Check<'a> {
    pub fn new(tracer: Tracer<'a>, triangles: &'a [Corners], expected_rays: u64) -> Self {
        Self { tracer, triangles, expected_rays, rays: 0, tally: Tally::default() }
    }

    /// Judges the next rays.
    pub fn add(&mut self, rays: &[Ray], hits: &[HitRecord]) {
        let sample = (BUDGET / self.triangles.len().max(1) as u64).max(64);
        let known_rays = self.expected_rays.max(self.rays + rays.len() as u64);
        let sparseness = known_rays.div_ceil(sample).max(1);
        let judge = |(offset, (ray, hit)): (usize, (&Ray, &HitRecord))| {
            let in_rust = HitRecord::trace(&self.tracer, ray).answer();
            let against_rust = reference::judge_peers(ray, self.triangles, hit.answer(), in_rust);
            let against_exact = is_sampled(self.rays + offset as u64, sparseness).then(|| {
                reference::judge(
                    ray,
                    self.triangles,
                    hit.answer(),
                    reference::closest(ray, self.triangles),
                )
            });
            (against_rust, against_exact)
        };
        let verdicts: Vec<_> = rays.par_iter().zip(hits).enumerate().map(judge).collect();
        for (against_rust, against_exact) in verdicts {
            self.tally.brute_force_rays += u64::from(against_exact.is_some());
            match against_rust.max(against_exact.unwrap_or(Verdict::Same)) {
                Verdict::Same => {}
                Verdict::Tie => self.tally.ties += 1,
                Verdict::Grazed => self.tally.grazes += 1,
                Verdict::Mismatch => {
                    self.tally.mismatches += 1;
                    self.tally.first_mismatch.get_or_insert(self.rays);
                }
            }
            self.rays += 1;
        }
    }
}

/// One ray in `sparseness`, by steps of the golden ratio, which never fall into step with a
/// picture's rows.
fn is_sampled(ray: u64, sparseness: u64) -> bool {
    ray.wrapping_mul(0x9E37_79B9_7F4A_7C15) <= u64::MAX / sparseness
}
