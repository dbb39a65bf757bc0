use alloc::vec::Vec;

use glam::Vec3;

use super::{Camera, Material, Scene};
use crate::bvh::{Bvh, Mesh};

/// A scene before its tree is built.
#[derive(Debug, PartialEq)]
pub struct Model {
    /// The corners of its triangles.
    pub positions: Vec<Vec3>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// An index into `materials` for each triangle.
    pub triangle_materials: Vec<u16>,
    /// The first is for triangles that have none.
    pub materials: Vec<Material>,
    /// The view that it comes with, if any.
    pub camera: Option<Camera>,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            positions: Vec::new(),
            triangles: Vec::new(),
            triangle_materials: Vec::new(),
            materials: alloc::vec![Material::diffuse(Vec3::new(0.72, 0.62, 0.5))],
            camera: None,
        }
    }
}

impl Model {
    /// What to build its tree from.
    pub fn mesh(&self) -> Mesh<'_> {
        Mesh { positions: &self.positions, triangles: &self.triangles }
    }

    /// Returns the material's index. Those past the 65,536th get the default, which changes only their colour.
    pub fn add_material(&mut self, material: Material) -> u16 {
        let index = u16::try_from(self.materials.len());
        self.materials.extend(index.is_ok().then_some(material));
        index.unwrap_or(0)
    }

    /// With the tree of its [`mesh`](Self::mesh).
    pub fn into_scene(self, camera: Camera, bvh: Bvh) -> Scene {
        Scene {
            camera,
            materials: self.materials,
            triangle_materials: self.triangle_materials,
            bvh,
        }
    }
}
