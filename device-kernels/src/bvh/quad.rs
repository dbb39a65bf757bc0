//! Pairs of triangles, and the watertight test.
//!
//! The corners are sheared so that the ray becomes the z axis, which leaves a question in the
//! plane: does the triangle cover the origin? The textbook answer takes the signs of three edge
//! functions, and is watertight only if two triangles compute their shared edge identically. A
//! shader compiler that fuses a multiply and an add breaks that. Here a sign counts only when it
//! exceeds a bound on every rounding made so far, which gives three cases:
//!
//! - two edges disagree beyond doubt: a miss;
//! - all three agree beyond doubt: a hit in the interior;
//! - otherwise the ray is close to an edge's line, and hits if the nearest edge is within reach.
//!
//! So a ray that meets the triangle in exact arithmetic is never refused, in whatever order a
//! device rounds. `wgsl/quad.wgsl` is the same test.

use dunnage::DeviceData;
use glam::{Vec3, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::ray::Probe;

/// A hit point is never farther from its triangle than this fraction of the distance from the
/// ray's origin to the triangle's farthest corner. It bounds both the error in `t` and how far
/// outside an edge a ray can pass and still hit.
pub const TOLERANCE: f32 = 1.0 / (1 << 16) as f32;

/// 16 roundings. Shearing and an edge function make 6, and a device may round each the wrong way.
const DOUBT: f32 = 1.0 / (1 << 20) as f32;

/// Two triangles that share an edge, with corners `(0, 1, 2)` and `(3, 1, 2)`.
///
/// One box and twelve words serve both. A lone triangle repeats corner 0 as corner 3.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceData)]
#[repr(C)]
pub struct Quad {
    /// The x of each corner.
    pub x: Vec4,
    /// The y of each corner.
    pub y: Vec4,
    /// The z of each corner.
    pub z: Vec4,
}

/// A hit on one half of a quad.
pub(super) struct QuadHit {
    pub distance: f32,
    pub half: u32,
    /// The weights of the half's corners, in the quad's order.
    pub weights: Vec3A,
}

impl Quad {
    #[inline]
    pub(super) fn from_corners([a, b, c, d]: [Vec3; 4]) -> Self {
        let along = |axis: usize| Vec4::new(a[axis], b[axis], c[axis], d[axis]);
        Self { x: along(0), y: along(1), z: along(2) }
    }

    #[inline]
    pub(super) fn corners(&self) -> [Vec3; 4] {
        core::array::from_fn(|corner| Vec3::new(self.x[corner], self.y[corner], self.z[corner]))
    }

    /// The nearer hit that is no farther than `far`.
    #[inline(always)]
    pub(super) fn intersect(&self, probe: &Probe, mut far: f32) -> Option<QuadHit> {
        let offsets = [self.x - probe.origin.x, self.y - probe.origin.y, self.z - probe.origin.z];
        let (across, up, along) =
            (offsets[probe.axes[0]], offsets[probe.axes[1]], offsets[probe.axes[2]]);
        let x = across * probe.shear.z - along * probe.shear.x;
        let y = up * probe.shear.z - along * probe.shear.y;
        let z = along * probe.inverse[probe.axes[2]];
        let doubts = (x.abs().max(y.abs()) + z.abs() * probe.slant) * DOUBT;

        let mut nearest = None;
        for half in 0..2 {
            let pick = |all: Vec4| Vec3A::from_vec4(if half == 0 { all } else { all.wyzx() });
            let triangle = Sheared::new(pick(x), pick(y), pick(doubts).max_element());
            if triangle.is_clear_miss() {
                continue;
            }
            let Some(weights) = triangle.weights(probe) else { continue };
            let distance = weights.dot(pick(z));
            if probe.near <= distance && distance <= far && !self.is_collapsed() {
                far = distance;
                nearest = Some(QuadHit { distance, half, weights });
            }
        }
        nearest
    }

    /// A triangle with no area is stored as a point, and is never hit.
    fn is_collapsed(&self) -> bool {
        self.x.y == self.x.z && self.y.y == self.y.z && self.z.y == self.z.z
    }
}

/// A triangle seen along the ray. Edge `i` is opposite corner `i` and starts at corner `i + 1`.
struct Sheared {
    x: Vec3A,
    y: Vec3A,
    edge_x: Vec3A,
    edge_y: Vec3A,
    /// Twice the signed area between each edge and the ray.
    areas: Vec3A,
    /// How far rounding may have moved a corner.
    doubt: f32,
    /// How far it may have moved each of `areas`.
    margins: Vec3A,
}

impl Sheared {
    #[inline(always)]
    fn new(x: Vec3A, y: Vec3A, doubt: f32) -> Self {
        let (edge_x, edge_y) = (x.zxy() - x.yzx(), y.zxy() - y.yzx());
        let areas = x.yzx() * edge_y - y.yzx() * edge_x;
        let margins = (edge_x.abs() + edge_y.abs()) * doubt;
        Self { x, y, edge_x, edge_y, areas, doubt, margins }
    }

    #[inline(always)]
    fn is_clear_miss(&self) -> bool {
        self.areas.cmpgt(self.margins).any() & self.areas.cmplt(-self.margins).any()
    }

    /// The point of the triangle that is on the ray, for a triangle that is not a clear miss.
    #[inline(always)]
    fn weights(&self, probe: &Probe) -> Option<Vec3A> {
        let lengths = self.edge_x * self.edge_x + self.edge_y * self.edge_y;
        if self.areas.abs().cmpgt(self.margins).all() {
            Some(self.interior(lengths))
        } else {
            self.nearest_edge(probe, lengths)
        }
    }

    /// On a needle, the ratios of the areas name a point some way along it from the ray. Sliding
    /// back along the edges removes that error, and does nothing to a rounder triangle.
    #[inline(always)]
    fn interior(&self, lengths: Vec3A) -> Vec3A {
        let weights = self.areas / self.areas.element_sum();
        let overshoot = self.edge_x * weights.dot(self.x) + self.edge_y * weights.dot(self.y);
        weights + (overshoot.zxy() - overshoot.yzx()) / lengths.element_sum()
    }

    #[cold]
    fn nearest_edge(&self, probe: &Probe, lengths: Vec3A) -> Option<Vec3A> {
        let in_plane = |offsets, slope| slope == 0.0 && offsets == Vec3A::ZERO;
        if in_plane(self.x, probe.shear.x) || in_plane(self.y, probe.shear.y) {
            return None;
        }
        let (x, y) = (self.x.yzx(), self.y.yzx());
        let along = -(x * self.edge_x + y * self.edge_y) / lengths.max(Vec3A::splat(1e-37));
        let along = along.clamp(Vec3A::ZERO, Vec3A::ONE);
        let gaps = (x + along * self.edge_x).abs().max((y + along * self.edge_y).abs());
        let edge = gaps.min_position();
        let mut weights = [0.0; 3];
        weights[(edge + 1) % 3] = 1.0 - along[edge];
        weights[(edge + 2) % 3] = along[edge];
        (gaps[edge] <= 4.0 * self.doubt).then_some(weights.into())
    }
}

/// Which triangle a half of a quad is: its index in the top 28 bits, and then, two bits each,
/// where the half keeps the triangle's third and second corners.
#[derive(Clone, Copy)]
pub(super) struct Label(pub u32);

impl Label {
    pub fn triangle(self) -> u32 {
        self.0 >> 4
    }

    /// Where the half keeps each of the triangle's own corners.
    #[inline]
    pub fn places(self) -> [usize; 3] {
        let (second, third) = ((self.0 & 3).min(2) as usize, (self.0 >> 2 & 3).min(2) as usize);
        [(3 ^ second ^ third).min(2), second, third]
    }
}
