//! Brute force in `f64`, and the rule for whether a traversal's answer agrees with it.
//!
//! Nothing here shares code with the traversal.

use glam::{DVec3, Vec3};

use super::{Ray, TOLERANCE};

/// The three corners of a triangle.
pub type Corners = [Vec3; 3];

/// An answer to a closest-hit query: a `t` and a triangle's index, or nothing.
pub type Answer = Option<(f64, u32)>;

/// How an answer compares with the expected one, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The same triangle at the same place, or the same miss.
    Same,
    /// Another triangle, at the same place to within [`TOLERANCE`].
    Tie,
    /// The two differ over a triangle whose edge, or the end of whose range, the ray passes within
    /// [`TOLERANCE`] of.
    Grazed,
    /// A lost hit, or a reported point that is not on its triangle.
    Mismatch,
}

/// The first of all the triangles along the ray.
pub fn closest(ray: &Ray, triangles: &[Corners]) -> Answer {
    let hit = |(corners, index)| Some((Seen::new(ray, corners).crossing()?, index));
    let in_range = |(t, _): &(f64, u32)| (ray.t_min.into()..=ray.t_max.into()).contains(t);
    triangles.iter().zip(0..).filter_map(hit).filter(in_range).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Judges an answer against [`closest`]'s. A hit on an edge may not be lost.
pub fn judge(ray: &Ray, triangles: &[Corners], answer: Answer, exact: Answer) -> Verdict {
    compare(ray, triangles, answer, exact, |_| false)
}

/// Judges one traversal's answer against another's, either of which may have grazed an edge.
pub fn judge_peers(ray: &Ray, triangles: &[Corners], answer: Answer, other: Answer) -> Verdict {
    let only_grazed = |seen: &Seen| seen.crossing().is_none();
    match other {
        Some(other) if !is_on_its_triangle(ray, triangles, other) => Verdict::Mismatch,
        _ => compare(ray, triangles, answer, other, only_grazed),
    }
}

fn is_on_its_triangle(ray: &Ray, triangles: &[Corners], (t, index): (f64, u32)) -> bool {
    let in_range = (ray.t_min.into()..=ray.t_max.into()).contains(&t);
    in_range
        && triangles.get(index as usize).is_some_and(|corners| Seen::new(ray, corners).is_near(t))
}

fn compare(
    ray: &Ray,
    triangles: &[Corners],
    answer: Answer,
    expected: Answer,
    may_lose: fn(&Seen) -> bool,
) -> Verdict {
    if answer.is_some_and(|answer| !is_on_its_triangle(ray, triangles, answer)) {
        return Verdict::Mismatch;
    }
    let Some((expected_t, expected_index)) = expected else {
        return if answer.is_some() { Verdict::Grazed } else { Verdict::Same };
    };
    let wanted = Seen::new(ray, &triangles[expected_index as usize]);
    match answer {
        Some((_, index)) if index == expected_index => Verdict::Same,
        Some((t, _)) if wanted.is_near(t) => Verdict::Tie,
        Some((t, _)) if t < expected_t => Verdict::Grazed,
        _ if may_lose(&wanted)
            || wanted.is_near(ray.t_min.into())
            || wanted.is_near(ray.t_max.into()) =>
        {
            Verdict::Grazed
        }
        _ => Verdict::Mismatch,
    }
}

/// A triangle as seen from a ray's origin.
struct Seen {
    corners: [DVec3; 3],
    direction: DVec3,
}

impl Seen {
    fn new(ray: &Ray, corners: &Corners) -> Self {
        let corners = corners.map(|corner| corner.as_dvec3() - ray.origin.as_dvec3());
        Self { corners, direction: ray.direction.as_dvec3() }
    }

    fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b - a), (b, c - b), (c, a - c)]
    }

    fn normal(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }

    /// Where the ray's line passes through the triangle, edges included.
    fn crossing(&self) -> Option<f64> {
        let sides =
            DVec3::from(self.edges().map(|(start, edge)| start.cross(edge).dot(self.direction)));
        if sides.min_element() < 0.0 && sides.max_element() > 0.0 {
            return None;
        }
        let t = self.normal().dot(self.corners[0]) / self.normal().dot(self.direction);
        self.is_near(t).then_some(t)
    }

    /// Whether the ray's point at `t` is within the tolerance of the triangle.
    fn is_near(&self, t: f64) -> bool {
        let (point, normal) = (self.direction * t, self.normal());
        let over_face =
            self.edges().iter().all(|&(start, edge)| edge.cross(point - start).dot(normal) > 0.0);
        let to_edge = |(start, edge): (DVec3, DVec3)| {
            let along = (point - start).dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE);
            point.distance(start + edge * along.clamp(0.0, 1.0))
        };
        let gap = match over_face {
            true => (point - self.corners[0]).dot(normal.normalize()).abs(),
            false => DVec3::from(self.edges().map(to_edge)).min_element(),
        };
        let reach = DVec3::from(self.corners.map(DVec3::length)).max_element();
        t.is_finite() && gap <= f64::from(TOLERANCE) * reach
    }
}
