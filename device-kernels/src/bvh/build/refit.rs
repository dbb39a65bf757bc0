//! Moves the contents of a tree and keeps its links.

use alloc::vec::Vec;

use super::super::{Bounds, Bvh, Error, Leaves, Place, Placement, Tree};
use super::{Changes, Instance, Mesh, check_boxes};

/// A refit is much quicker than a build and as exact, but tracing slows as things drift from where
/// they were built. On an error the tree is unchanged.
///
/// A tree that was decoded from bytes you do not trust may make these panic, unless
/// [`Tracer::new`](super::super::Tracer::new) has accepted those bytes.
impl Bvh {
    /// Follows the moved vertices of mesh `index`, which is 0 in a tree without instances. The
    /// triangles must be those that it was built from.
    pub fn refit_mesh(&mut self, index: usize, mesh: Mesh<'_>) -> Result<Changes, Error> {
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
        let mut changes = Changes::default();
        if !self.shape.instanced {
            self.top = self.fit_mesh(tree, quads, &mut changes);
            return Ok(changes);
        }

        let mut meshes = self.meshes.clone();
        if !quads.is_empty() {
            meshes[index].bounds = Bounds::around(quads.iter().flat_map(|quad| quad.corners()));
        }
        let boxes = instance_boxes(&self.instances, &meshes)?;
        let tree = self.fit_mesh(tree, quads, &mut changes);
        changes.meshes.overwrite(&mut self.meshes, index, [tree]);
        self.fit_top(&boxes, &mut changes);
        Ok(changes)
    }

    /// Follows instances that have moved, or now place another mesh. Their number must not change.
    pub fn refit_instances(&mut self, instances: &[Instance]) -> Result<Changes, Error> {
        unchanged(self.shape.instanced && instances.len() == self.instances.len(), "instances")?;
        let placements = placements(instances)?;
        let mut changes = Changes::default();
        self.fit_top(&instance_boxes(&placements, &self.meshes)?, &mut changes);
        changes.instances.overwrite(&mut self.instances, 0, placements);
        Ok(changes)
    }

    /// Follows your own primitives' new boxes. Their number must not change.
    pub fn refit_boxes(&mut self, boxes: &[Bounds]) -> Result<Changes, Error> {
        unchanged(
            self.shape.leaves == Leaves::Custom && boxes.len() == self.top.primitives as usize,
            "boxes",
        )?;
        check_boxes(boxes)?;
        let mut changes = Changes::default();
        self.fit_top(boxes, &mut changes);
        Ok(changes)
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
