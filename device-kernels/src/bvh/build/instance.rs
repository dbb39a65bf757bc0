//! Instances as the builder takes them.

use glam::{Affine3A, DMat3, DVec3, Vec3};

use super::super::{Bounds, Error, Place, Placement, Tree};
use super::mesh::check_point;

/// A mesh placed in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// The mesh's index.
    pub mesh: u32,
    /// From the mesh's space to the world's. It may scale, shear and mirror, but not flatten.
    pub transform: Affine3A,
}

impl Instance {
    pub(super) fn placement(&self, instance: usize) -> Result<Placement, Error> {
        if !self.transform.is_finite() {
            return Err(Error::NotFinite { place: Place::Instance(instance) });
        }
        let linear = self.transform.as_daffine3().matrix3;
        let rows = (linear.determinant() != 0.0).then(|| linear.inverse().transpose().as_mat3());
        let rows = rows.filter(|rows| rows.is_finite() && rows.as_dmat3().determinant() != 0.0);
        let rows = rows.ok_or(Error::Singular { instance })?;
        let rows = [0, 1, 2].map(|axis| rows.col(axis).extend(self.transform.translation[axis]));
        Ok(Placement { rows, mesh: self.mesh })
    }
}

impl Placement {
    /// The box of the mesh as rays see it: through the stored matrix, not the one it was rounded from.
    pub(super) fn bounds(&self, instance: usize, meshes: &[Tree]) -> Result<Bounds, Error> {
        let place = Place::Instance(instance);
        let stray =
            Error::OutOfRange { place, kind: "mesh", index: self.mesh.into(), count: meshes.len() };
        let mesh = meshes.get(self.mesh as usize).ok_or(stray)?;
        let [x, y, z] = self.rows.map(|row| row.truncate().as_dvec3());
        let to_world = DMat3::from_cols(x, y, z).transpose().inverse();
        let offsets = mesh.bounds.corners().map(|corner| to_world * corner.as_dvec3());
        let [min, max] =
            [DVec3::min, DVec3::max].map(|pick| offsets.into_iter().fold(offsets[0], pick));

        // Turning a ray into the mesh's space rounds it, as though the mesh had moved a little.
        let margin = min.abs().max(max.abs()).max_element() / f64::from(1 << 19);
        let position = self.position().as_dvec3();
        let min = Vec3::from((position + min - margin).as_vec3().to_array().map(f32::next_down));
        let max = Vec3::from((position + max + margin).as_vec3().to_array().map(f32::next_up));
        check_point(min, place).and(check_point(max, place))?;
        Ok(Bounds { min, max })
    }
}
