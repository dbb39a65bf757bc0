//! A small renderer, which `dunnage trace` and the example page share. It shows a whole scene as one value.

mod built_in;
mod camera;
mod model;
mod shading;

use alloc::vec::Vec;

pub use camera::Camera;
use dunnage::{DeviceData, f16};
use glam::Vec3;
pub use model::Model;
pub use shading::{Frame, develop, kernel};

use crate::bvh::Bvh;

/// Everything that the kernel reads, in one binding.
#[derive(DeviceData)]
pub struct Scene {
    /// Where it is seen from.
    pub camera: Camera,
    /// What its surfaces are made of.
    pub materials: Vec<Material>,
    /// An index into `materials` for each triangle.
    pub triangle_materials: Vec<u16>,
    /// Its triangles.
    pub bvh: Bvh,
}

/// What a surface does with light.
#[derive(Clone, Copy, Debug, PartialEq, DeviceData)]
pub enum Material {
    /// Scatters it.
    Diffuse {
        /// Each byte is the square root of a reflectance, which keeps dark colours apart.
        albedo: [u8; 3],
    },
    /// Reflects it.
    Metal {
        /// The share of each colour that is reflected.
        tint: [f16; 3],
        /// 0 for a mirror.
        roughness: f16,
    },
}

impl Material {
    /// From a linear colour.
    pub fn diffuse(colour: Vec3) -> Self {
        Self::Diffuse { albedo: colour.to_array().map(|part| (part.sqrt() * 255.0).round() as u8) }
    }

    /// From a linear colour, and a roughness from 0 to 1.
    pub fn metal(colour: Vec3, roughness: f32) -> Self {
        let half = |value: f32| f16::from_f32(value.clamp(0.0, 1.0));
        Self::Metal { tint: colour.to_array().map(half), roughness: half(roughness) }
    }
}
