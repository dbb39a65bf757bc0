//! Scenes from containers, which are trusted no further than they are checked.

use dunnage::container::Container;
use dunnage::rules::Natural;
use dunnage_kernels::bvh::reference::Corners;
use dunnage_kernels::bvh::{Leaves, Tracer};

use super::Scene;
use crate::Result;
use crate::model::Model;

pub struct Baked<'a> {
    pub scene: Scene,
    tracer: Tracer<'a>,
}

impl<'a> Baked<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let container = Container::open(bytes)?;
        let tracer = Tracer::new(container.view::<Natural, Scene>()?.bvh)?;
        let scene = container.read::<Natural, Scene>()?;
        let (shape, triangles) = (scene.bvh.shape(), scene.bvh.primitive_count());
        if shape.instanced || shape.leaves == Leaves::Custom {
            return Err("its tree is not over one mesh, so `dunnage bake` did not write it".into());
        }
        let materials = &scene.triangle_materials;
        if materials.len() != triangles as usize {
            return Err(format!(
                "it has materials for {} triangles, not {triangles}",
                materials.len()
            )
            .into());
        }
        match materials.iter().position(|&material| usize::from(material) >= scene.materials.len())
        {
            Some(triangle) => {
                Err(format!("triangle {triangle} names a material that is not there").into())
            }
            None => Ok(Self { scene, tracer }),
        }
    }

    /// In the order of the file that was baked.
    pub fn triangles(&self) -> Vec<Corners> {
        let mut triangles = vec![Corners::default(); self.scene.triangle_materials.len()];
        for (index, corners) in self.tracer.stored_triangles() {
            triangles[index as usize] = corners;
        }
        triangles
    }

    pub fn into_model(self) -> Model {
        let positions = self.triangles().into_flattened();
        let triangles = (0..positions.len() as u32).step_by(3).map(|n| [n, n + 1, n + 2]).collect();
        let Scene { camera, materials, triangle_materials, .. } = self.scene;
        Model { positions, triangles, triangle_materials, materials, camera: Some(camera) }
    }
}
