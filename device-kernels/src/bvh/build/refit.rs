//! Moves the contents of a tree and keeps its links.

use alloc::vec::Vec;

use super::super::{Bounds, Bvh, Error, Leaves, Place, Placement, Tree};
use super::{Instance, Mesh, check_boxes};

/// A refit is much quicker than a build and as exact, but tracing slows as things drift from where
/// they were built. On an error the tree is unchanged.
impl Bvh {
    /// Follows the moved vertices of mesh `index`, which is 0 in a tree without instances. The
    /// triangles must be those that it was built from.
    pub fn refit_mesh(&mut self, index: usize, mesh: Mesh<'_>) -> Result<(), Error> {
        let trees = match self.shape.leaves {
            Leaves::Custom => &[],
            _ if self.shape.instanced => &self.meshes[..],
            _ => core::slice::from_ref(&self.top),
        };
        let stray = Error::OutOfRange {
            place: Place::Refit,
            kind: "mesh",
            index: index as u64,
            count: trees.len(),
        };
        let tree = *trees.get(index).ok_or(stray)?;
        unchanged(mesh.triangles.len() == tree.primitives as usize, "triangles")?;
        mesh.check(Place::Triangle)?;
        let quads = self.quads_of(&tree, &mesh)?;
        if !self.shape.instanced {
            self.top = self.fit_mesh(tree, quads);
            return Ok(());
        }

        let mut meshes = self.meshes.clone();
        if !quads.is_empty() {
            meshes[index].bounds = Bounds::around(quads.iter().flat_map(|quad| quad.corners()));
        }
        let boxes = instance_boxes(&self.instances, &meshes)?;
        self.meshes[index] = self.fit_mesh(tree, quads);
        self.fit_top(&boxes);
        Ok(())
    }

    /// Follows instances that have moved, or now place another mesh. Their number must not change.
    pub fn refit_instances(&mut self, instances: &[Instance]) -> Result<(), Error> {
        unchanged(self.shape.instanced && instances.len() == self.instances.len(), "instances")?;
        let placements = placements(instances)?;
        self.fit_top(&instance_boxes(&placements, &self.meshes)?);
        self.instances = placements;
        Ok(())
    }

    /// Follows your own primitives' new boxes. Their number must not change.
    pub fn refit_boxes(&mut self, boxes: &[Bounds]) -> Result<(), Error> {
        unchanged(
            self.shape.leaves == Leaves::Custom && boxes.len() == self.top.primitives as usize,
            "boxes",
        )?;
        check_boxes(boxes)?;
        self.fit_top(boxes);
        Ok(())
    }
}

fn unchanged(holds: bool, kind: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Changed { kind }) }
}

pub(super) fn placements(instances: &[Instance]) -> Result<Vec<Placement>, Error> {
    instances.iter().enumerate().map(|(index, instance)| instance.placement(index)).collect()
}

pub(super) fn instance_boxes(
    placements: &[Placement],
    meshes: &[Tree],
) -> Result<Vec<Bounds>, Error> {
    placements
        .iter()
        .enumerate()
        .map(|(index, placement)| placement.bounds(index, meshes))
        .collect()
}
