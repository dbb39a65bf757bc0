//! Axis-aligned boxes.

use dunnage::DeviceData;
use glam::Vec3;

/// An axis-aligned box, faces included.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceData)]
#[repr(C)]
pub struct Bounds {
    /// The least coordinate on each axis.
    pub min: Vec3,
    /// The greatest coordinate on each axis.
    pub max: Vec3,
}

impl Bounds {
    /// Contains nothing, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box that holds all the points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().map(|point| Self { min: point, max: point }).collect()
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The length of each side.
    pub fn extent(&self) -> Vec3 {
        self.max - self.min
    }

    /// The midpoint.
    pub fn centre(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// Half the surface area, to which the chance that a ray enters the box is proportional.
    pub fn half_area(&self) -> f64 {
        let side = self.extent().as_dvec3();
        side.x * side.y + side.y * side.z + side.z * side.x
    }

    /// The eight corners.
    pub fn corners(&self) -> [Vec3; 8] {
        core::array::from_fn(|corner| {
            let upper = glam::BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
            Vec3::select(upper, self.max, self.min)
        })
    }
}

impl FromIterator<Bounds> for Bounds {
    fn from_iter<I: IntoIterator<Item = Bounds>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}
