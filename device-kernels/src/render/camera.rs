use dunnage::DeviceData;
use glam::{UVec2, Vec2, Vec3};

use crate::bvh::{Bounds, Ray};

/// A pinhole camera with y up.
#[derive(Clone, Copy, Debug, PartialEq, DeviceData)]
pub struct Camera {
    /// Where it is.
    pub eye: Vec3,
    /// What it looks at.
    pub target: Vec3,
    /// From the top of the picture to the bottom, in degrees.
    pub fov: f32,
}

fn half_height(fov: f32) -> f32 {
    (fov.to_radians() / 2.0).tan()
}

impl Camera {
    /// The nearest point, above and to the right of the front, from which the whole box is in view.
    pub fn eye_that_frames(bounds: Bounds, target: Vec3, fov: f32, size: UVec2) -> Vec3 {
        let back = Vec3::new(0.45, 0.35, 1.0).normalize();
        let [forward, right, up] = Camera { eye: back, target: Vec3::ZERO, fov }.axes();
        let slopes = Vec2::new(size.x as f32 / size.y as f32, 1.0) * half_height(fov);
        let needed = |corner: Vec3| {
            let offset = corner - target;
            (Vec2::new(offset.dot(right), offset.dot(up)).abs() / slopes).max_element()
                - offset.dot(forward)
        };
        let distinct = (target.abs().max_element() * 1e-5).max(1e-30);
        target + back * 1.03 * bounds.corners().map(needed).into_iter().fold(distinct, f32::max)
    }

    /// Forward, right and up.
    pub fn axes(&self) -> [Vec3; 3] {
        let forward = (self.target - self.eye).as_dvec3().normalize().as_vec3();
        let right =
            if forward.y.abs() < 0.999_999 { forward.cross(Vec3::Y).normalize() } else { Vec3::X };
        [forward, right, right.cross(forward)]
    }

    /// The ray through the middle of each pixel, row by row.
    pub fn pixel_centres(&self, size: UVec2) -> impl Iterator<Item = Ray> + use<> {
        let centre = move |pixel| UVec2::new(pixel % size.x, pixel / size.x).as_vec2() + 0.5;
        (0..size.element_product()).map(centre).map(self.rays(size))
    }

    /// The rays through a picture's points, which are counted in pixels from its top left.
    pub fn rays(&self, size: UVec2) -> impl Fn(Vec2) -> Ray + Sync + use<> {
        let (eye, [forward, right, up]) = (self.eye, self.axes());
        let pixel = 2.0 * half_height(self.fov) / size.y as f32;
        move |point| {
            let offset = (point - size.as_vec2() / 2.0) * pixel;
            Ray::new(eye, (forward + right * offset.x - up * offset.y).normalize())
        }
    }
}
