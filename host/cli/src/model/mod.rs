//! Triangles and their materials, as they come from a file.

mod built_in;
mod gltf;
mod obj;

use std::path::Path;

use dunnage_kernels::bvh::{MAX_SLOTS, Mesh};
use glam::Vec3;

use crate::Result;
use crate::scene::{Camera, Material};

/// The most triangles that a tree can hold, if every one of them pairs up.
const MAX_TRIANGLES: usize = 2 * MAX_SLOTS;

/// Triangles in the order of their file, with polygons as fans.
#[derive(Debug, PartialEq)]
pub struct Model {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub triangle_materials: Vec<u16>,
    /// The first is for triangles that have none.
    pub materials: Vec<Material>,
    pub camera: Option<Camera>,
    /// What was wrong but did not stop the load.
    pub warnings: Vec<String>,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            positions: Vec::new(),
            triangles: Vec::new(),
            triangle_materials: Vec::new(),
            materials: vec![Material::diffuse(Vec3::new(0.72, 0.62, 0.5))],
            camera: None,
            warnings: Vec::new(),
        }
    }
}

impl Model {
    /// Reads the contents of `path`. Material files and buffers are looked for beside it.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let model = match extension.to_str() {
            Some("obj") => obj::parse(bytes, folder)?,
            Some("gltf" | "glb") => gltf::parse(bytes, folder)?,
            _ => {
                return Err(
                    "not a .obj, .gltf or .glb file, nor one that `dunnage bake` wrote".into()
                );
            }
        };
        if model.triangles.is_empty() {
            return Err("there are no triangles in it".into());
        }
        Ok(model)
    }

    pub fn mesh(&self) -> Mesh<'_> {
        Mesh { positions: &self.positions, triangles: &self.triangles }
    }

    /// Materials past the 65,536th get the default, which changes only their colour.
    fn add_material(&mut self, material: Material) -> u16 {
        let index = u16::try_from(self.materials.len());
        self.materials.extend(index.is_ok().then_some(material));
        index.unwrap_or(0)
    }

    fn add_triangle(&mut self, vertices: [u32; 3], material: u16) -> Result<()> {
        if self.triangles.len() == MAX_TRIANGLES {
            return Err(
                format!("there are more than the limit of {MAX_TRIANGLES} triangles").into()
            );
        }
        self.triangles.push(vertices);
        self.triangle_materials.push(material);
        Ok(())
    }
}
