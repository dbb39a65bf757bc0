//! The one value that a trace uploads.

mod baked;
mod camera;
pub mod format;
mod source;

use dunnage::{DeviceData, f16};
use dunnage_kernels::bvh::Bvh;
use glam::Vec3;

pub use camera::Camera;
pub use source::{Loaded, Needs, Source};

#[derive(DeviceData)]
pub struct Scene {
    pub camera: Camera,
    pub materials: Vec<Material>,
    /// An index into `materials` for each triangle.
    pub triangle_materials: Vec<u16>,
    pub bvh: Bvh,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceData)]
pub enum Material {
    /// Each byte is the square root of a reflectance, which keeps dark colours apart.
    Diffuse {
        albedo: [u8; 3],
    },
    Metal {
        tint: [f16; 3],
        roughness: f16,
    },
}

impl Material {
    pub fn diffuse(colour: Vec3) -> Self {
        Self::Diffuse { albedo: colour.to_array().map(|part| (part.sqrt() * 255.0).round() as u8) }
    }

    pub fn metal(colour: Vec3, roughness: f32) -> Self {
        let half = |value: f32| f16::from_f32(value.clamp(0.0, 1.0));
        Self::Metal { tint: colour.to_array().map(half), roughness: half(roughness) }
    }
}
