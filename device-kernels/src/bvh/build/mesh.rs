//! Triangle meshes as the builder takes them.

use alloc::vec::Vec;

use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::super::quad::Label;
use super::super::{Bounds, Error, MAX_COORDINATE, MAX_SLOTS, Place, Quad};
use super::at_most;

/// Triangles as indices into positions.
///
/// Triangles that share two indices are stored and tested in pairs, which nearly halves both the
/// size and the time. If yours repeat their vertices, [`weld`] them first.
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    /// The vertices.
    pub positions: &'a [Vec3],
    /// Three indices for each triangle.
    pub triangles: &'a [[u32; 3]],
}

/// The labels of a quad's halves. A lone triangle is both halves.
pub(super) type Pair = [Label; 2];

impl Mesh<'_> {
    /// The corners of a triangle.
    ///
    /// # Panics
    /// If the triangle or one of its indices is out of range.
    #[inline]
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[triangle];
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    pub(super) fn check(&self, place: impl Fn(usize) -> Place) -> Result<(), Error> {
        at_most("triangles", self.triangles.len(), 2 * MAX_SLOTS)?;
        // Folds with no early exit become vector code. Only a mesh that fails them is searched.
        let last = self.triangles.as_flattened().iter().fold(0, |last, &index| last.max(index));
        let all_near = self.positions.iter().fold(true, |all, &point| all & is_near(point));
        if all_near && (last as usize) < self.positions.len() {
            return Ok(());
        }
        for (triangle, vertices) in self.triangles.iter().enumerate() {
            let (place, count) = (place(triangle), self.positions.len());
            for &index in vertices {
                let stray = Error::OutOfRange { place, kind: "vertex", index: index.into(), count };
                check_point(*self.positions.get(index as usize).ok_or(stray)?, place)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn has_area(&self, triangle: u32) -> bool {
        has_area(self.corners(triangle as usize))
    }

    /// The vertices of half a quad, in the quad's order.
    #[inline]
    fn vertices(&self, label: Label) -> [u32; 3] {
        let mut vertices = [0; 3];
        for (place, vertex) in
            label.places().into_iter().zip(self.triangles[label.triangle() as usize])
        {
            vertices[place] = vertex;
        }
        vertices
    }

    /// `None` if the halves do not share their edge in this mesh.
    #[inline]
    pub(super) fn quad(&self, pair: Pair) -> Option<Quad> {
        let [[a, b, c], [d, shared @ ..]] = [self.vertices(pair[0]), self.vertices(pair[1])];
        let is_joined = shared == [b, c];
        let at = |vertex: u32| self.positions[vertex as usize];
        let [a, b, c, d] = [at(a), at(b), at(c), at(d)];
        let is_seen = has_area([a, b, c]) || has_area([d, b, c]);
        is_joined.then(|| Quad::from_corners(if is_seen { [a, b, c, d] } else { [a; 4] }))
    }

    pub(super) fn bounds(&self, triangles: [u32; 2]) -> Bounds {
        Bounds::around(triangles.into_iter().flat_map(|triangle| self.corners(triangle as usize)))
    }
}

#[inline]
fn has_area([a, b, c]: [Vec3; 3]) -> bool {
    (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3()) != DVec3::ZERO
}

#[inline]
fn is_near(point: Vec3) -> bool {
    Vec3A::from(point).abs().cmple(Vec3A::splat(MAX_COORDINATE)).all()
}

pub(super) fn check_point(point: Vec3, place: Place) -> Result<(), Error> {
    match point {
        _ if is_near(point) => Ok(()),
        _ if point.is_finite() => Err(Error::TooFar { place }),
        _ => Err(Error::NotFinite { place }),
    }
}

/// Makes triangles that have a corner at the same position use the same index for it.
///
/// Indices that are out of range are left for the builder to report.
pub fn weld(positions: &[Vec3], triangles: &mut [[u32; 3]]) {
    let mut sorted: Vec<_> = positions.iter().map(bits).zip(0u32..).collect();
    sorted.par_sort_unstable();
    let mut first = alloc::vec![0; positions.len()];
    for same in sorted.chunk_by(|a, b| a.0 == b.0) {
        for &(_, vertex) in same {
            first[vertex as usize] = same[0].1;
        }
    }
    for vertex in triangles.as_flattened_mut() {
        *vertex = first.get(*vertex as usize).copied().unwrap_or(*vertex);
    }
}

pub(super) fn bits(position: &Vec3) -> [u32; 3] {
    position.to_array().map(f32::to_bits)
}
