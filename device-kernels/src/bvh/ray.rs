//! Rays, hits, and the form of a ray that the box and triangle tests work on.

use dunnage::DeviceData;
use glam::{Vec2, Vec3, Vec3A};

/// The points `origin + t * direction` for `t_min <= t <= t_max`.
///
/// The direction may have any length. A ray with a zero or non-finite direction, or a non-finite
/// origin, hits nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceData)]
#[repr(C, align(16))]
pub struct Ray {
    /// The point at `t = 0`.
    pub origin: Vec3,
    /// Hits before this are ignored.
    pub t_min: f32,
    /// The step from `t = 0` to `t = 1`.
    pub direction: Vec3,
    /// Hits beyond this are ignored. It may be infinite.
    pub t_max: f32,
}

impl Ray {
    /// The half-line that starts at `origin`.
    pub const fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, t_min: 0.0, direction, t_max: f32::INFINITY }
    }

    /// The point at `t`.
    pub fn at(&self, t: f32) -> Vec3 {
        self.origin + t * self.direction
    }
}

/// Where a ray met a primitive.
#[derive(Clone, Copy, Debug, PartialEq, DeviceData)]
#[repr(C)]
pub struct Hit {
    /// The ray's parameter at the hit.
    pub t: f32,
    /// The index of the triangle within its mesh, or of your own primitive.
    pub primitive: u32,
    /// The weights of the triangle's second and third corners. Zero for your own primitives.
    pub uv: Vec2,
    /// The index of the instance. Zero in a tree without instances.
    pub instance: u32,
    /// Where the tree keeps the primitive, which is how `normal` finds it again.
    pub slot: u32,
}

impl Hit {
    /// The `primitive` of a ray that hit nothing, in shaders and in files.
    pub const MISS: u32 = u32::MAX;
}

/// A slab's planes are widened by this much of the box's distance from the ray's origin: 32
/// roundings, where the test makes at most 12 and a device may round each the wrong way.
const BOX_SLACK: f32 = 1.0 / (1 << 19) as f32;

/// Flatter directions are tilted to this slope for the box test, which keeps its reciprocals
/// finite. The tilt is a quarter of a rounding, so `BOX_SLACK` covers it.
const LEAST_SLOPE: f32 = 1.0 / (1 << 26) as f32;

/// Stands in for an infinite end of a ray.
const FAR: f32 = 1e37;

const EXPONENT: u32 = 0x7F80_0000;

/// A ray prepared for one tree.
///
/// Distances along it are `t * unit`, and lengths across it are multiples of the tree's scale.
/// Both factors are powers of two, so they cost no accuracy, and no product overflows or
/// underflows however large the scene or long the direction.
pub(super) struct Probe {
    pub origin: Vec3A,
    /// Distance along the ray for each step along an axis.
    pub inverse: Vec3A,
    /// `inverse`, made positive, times the box slack.
    pub slack: Vec3A,
    /// The axes, with the one that the ray follows most closely last.
    pub axes: [usize; 3],
    /// The direction, in the order of `axes`.
    pub shear: Vec3A,
    /// How much of a point's distance along the ray is cancelled to find its offset across it.
    pub slant: f32,
    pub unit: f32,
    pub near: f32,
    pub far: f32,
}

impl Probe {
    /// `None` for a ray that can hit nothing.
    #[inline]
    pub fn new(ray: &Ray, scale: f32) -> Option<Self> {
        let (origin, direction) = (Vec3A::from(ray.origin), Vec3A::from(ray.direction));
        let size = direction.abs();
        let length = f32::from_bits((size.max_element().to_bits() & EXPONENT).min(253 << 23));
        if !(origin.is_finite() && direction.is_finite() && length > 0.0 && ray.t_min <= ray.t_max)
        {
            return None;
        }
        let direction = direction * reciprocal(length);
        let shrink = reciprocal(scale);
        let tilted = direction.abs().max(Vec3A::splat(LEAST_SLOPE)).copysign(direction);
        let inverse = shrink / tilted;
        let axes = [[1, 2, 0], [2, 0, 1], [0, 1, 2]][size.max_position().min(2)];
        let sorted = Vec3A::from(axes.map(|axis| direction[axis]));
        let unit = length * shrink;
        Some(Self {
            origin,
            inverse,
            slack: inverse.abs() * BOX_SLACK,
            axes,
            shear: sorted * shrink,
            slant: sorted.x.abs().max(sorted.y.abs()) * sorted.z.abs(),
            unit,
            near: (ray.t_min * unit).max(-FAR),
            far: (ray.t_max * unit).min(FAR),
        })
    }
}

fn reciprocal(power_of_two: f32) -> f32 {
    f32::from_bits((254u32 << 23).wrapping_sub(power_of_two.to_bits()))
}
