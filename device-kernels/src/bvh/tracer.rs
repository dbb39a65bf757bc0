//! Ray queries in Rust, on serialised bytes in place.

use core::ops::ControlFlow;

use fearless_simd::{Level, dispatch};
use glam::{Vec2, Vec3, Vec3A};

use super::quad::Label;
use super::ray::Probe;
use super::records::BLOCK;
use super::{BvhView, Error, Format, Hit, Leaves, Quad, Ray, Shape, Tree, compact, validate, wide};

/// A validated tree that answers ray queries. It needs neither `std` nor an allocator.
#[derive(Clone, Copy)]
pub struct Tracer<'a> {
    bvh: BvhView<'a>,
    /// The widest vector instructions that this processor has.
    level: Level,
}

/// Whether a query wants the closest hit, or stops at the first that it finds.
#[derive(Clone, Copy)]
enum Query {
    Closest,
    Any,
}

impl Query {
    #[inline(always)]
    fn after_hit(self, distance: f32) -> ControlFlow<(), f32> {
        match self {
            Self::Closest => ControlFlow::Continue(distance),
            Self::Any => ControlFlow::Break(()),
        }
    }
}

impl<'a> Tracer<'a> {
    /// Opens the view of a [`Bvh`](super::Bvh), in one pass over its nodes.
    ///
    /// # Errors
    /// [`Error::Damaged`] if an index is out of range, the nodes do not form a tree, or the tree is
    /// deeper than it says. Do this before a shader sees a tree that came from a file.
    pub fn new(bvh: BvhView<'a>) -> Result<Self, Error> {
        validate::stored_tree(&bvh)?;
        Ok(Self { bvh, level: Level::try_detect().unwrap_or(Level::baseline()) })
    }

    /// What the tree's WGSL depends on.
    pub fn shape(&self) -> Shape {
        self.bvh.shape
    }

    /// The first triangle along the ray. Both faces count.
    pub fn closest(&self, ray: &Ray) -> Option<Hit> {
        self.triangles(ray, Query::Closest)
    }

    /// Whether the ray meets any triangle.
    pub fn any(&self, ray: &Ray) -> bool {
        self.triangles(ray, Query::Any).is_some()
    }

    /// The first of your own primitives along the ray, in a tree built from boxes.
    ///
    /// `test` gets a primitive's index and the ray, cut back to the nearest hit so far, and returns
    /// the `t` at which they meet. A `t` outside the ray's range is ignored.
    pub fn closest_with(
        &self,
        ray: &Ray,
        test: impl FnMut(u32, &Ray) -> Option<f32>,
    ) -> Option<Hit> {
        self.custom(ray, Query::Closest, test)
    }

    /// Whether the ray meets any of your own primitives. See [`Self::closest_with`].
    pub fn any_with(&self, ray: &Ray, test: impl FnMut(u32, &Ray) -> Option<f32>) -> bool {
        self.custom(ray, Query::Any, test).is_some()
    }

    /// The unit normal, in world space, of the triangle that was hit, on the side from which its
    /// corners run anticlockwise in its mesh. Zero if the hit is not on a triangle of this tree.
    pub fn normal(&self, hit: &Hit) -> Vec3 {
        let normal = || {
            let [a, b, c] = self.corners(hit.slot)?;
            let local = unit(unit(b - a).cross(unit(c - a)));
            let placement = self.bvh.instances.get(hit.instance as usize);
            Some(placement.map_or(local, |placement| unit(placement.normal_to_world(local))))
        };
        normal().unwrap_or_default()
    }

    /// Each triangle's index and corners, in no particular order and some more than once. One with
    /// no area comes back as a point. A tree of instances or of your own primitives gives none.
    pub fn stored_triangles(&self) -> impl Iterator<Item = (u32, [Vec3; 3])> {
        let halves = if self.bvh.shape.instanced { 0 } else { 2 * self.bvh.top.slots };
        (0..halves).filter_map(|half| Some((self.label(half)?.triangle(), self.corners(half)?)))
    }

    fn corners(&self, half: u32) -> Option<[Vec3; 3]> {
        let [first, b, c, second] = self.quad(half / 2)?.corners();
        let corners = [if half.is_multiple_of(2) { first } else { second }, b, c];
        Some(self.label(half)?.places().map(|place| corners[place]))
    }

    fn triangles(&self, ray: &Ray, query: Query) -> Option<Hit> {
        if !self.bvh.shape.instanced {
            return self.mesh(&self.bvh.top, ray, query);
        }
        self.primitives(ray, query, |instance, ray| {
            let placement = self.bvh.instances.get(instance as usize)?;
            let mesh = self.bvh.meshes.get(placement.mesh as usize)?;
            Some(Hit { instance, ..self.mesh(&mesh, &placement.to_local(ray), query)? })
        })
    }

    fn mesh(&self, tree: &Tree, ray: &Ray, query: Query) -> Option<Hit> {
        let probe = Probe::new(ray, tree.scale)?;
        let mut nearest = None;
        self.walk(
            tree,
            &probe,
            #[inline(always)]
            |slot, far| {
                let Some(quad) = self.quad(slot) else { return ControlFlow::Continue(far) };
                let Some(hit) = quad.intersect(&probe, far) else {
                    return ControlFlow::Continue(far);
                };
                nearest = Some((2 * slot + hit.half, hit.distance, hit.weights));
                query.after_hit(hit.distance)
            },
        );
        let (slot, distance, weights): (_, _, Vec3A) = nearest?;
        let label = self.label(slot)?;
        let [_, u, v] = label.places().map(|place| weights[place]);
        let t = distance / probe.unit;
        Some(Hit { t, primitive: label.triangle(), uv: Vec2::new(u, v), instance: 0, slot })
    }

    fn custom(
        &self,
        ray: &Ray,
        query: Query,
        mut test: impl FnMut(u32, &Ray) -> Option<f32>,
    ) -> Option<Hit> {
        if self.bvh.shape.leaves != Leaves::Custom {
            return None;
        }
        self.primitives(ray, query, |primitive, ray| {
            let t = test(primitive, ray).filter(|t| (ray.t_min..=ray.t_max).contains(t))?;
            Some(Hit { t, primitive, uv: Vec2::ZERO, instance: 0, slot: 0 })
        })
    }

    /// Walks a top tree whose slots name instances or the caller's primitives.
    fn primitives(
        &self,
        ray: &Ray,
        query: Query,
        mut test: impl FnMut(u32, &Ray) -> Option<Hit>,
    ) -> Option<Hit> {
        let probe = Probe::new(ray, self.bvh.top.scale)?;
        let mut nearest = None;
        self.walk(&self.bvh.top, &probe, |slot, far| {
            let rest = Ray { t_max: nearest.map_or(ray.t_max, |hit: Hit| hit.t), ..*ray };
            let found = self.bvh.primitives.get(slot as usize).and_then(|index| test(index, &rest));
            let Some(hit) = found else { return ControlFlow::Continue(far) };
            nearest = Some(hit);
            query.after_hit((hit.t * probe.unit).min(probe.far))
        });
        nearest
    }

    #[inline(always)]
    fn walk(
        &self,
        tree: &Tree,
        probe: &Probe,
        visit: impl FnMut(u32, f32) -> ControlFlow<(), f32>,
    ) {
        if tree.nodes == 0 {
            return;
        }
        let finished = match self.bvh.shape.format {
            Format::Wide => {
                dispatch!(self.level, simd => wide::walk(simd, &self.bvh.wide, (tree.root, tree.scale), probe, visit))
            }
            Format::Compact => {
                compact::walk(&self.bvh.compact, (tree.root, tree.scale), probe, visit)
            }
        };
        debug_assert!(finished.is_some(), "validation bounds every index and the stack");
    }

    #[inline(always)]
    fn quad(&self, slot: u32) -> Option<Quad> {
        match self.bvh.shape.leaves {
            Leaves::Fast => self.bvh.quads.get(slot as usize),
            Leaves::Small => welded_quad(&self.bvh, slot as usize),
            Leaves::Custom => None,
        }
    }

    fn label(&self, slot: u32) -> Option<Label> {
        self.bvh.labels.get(slot as usize).map(Label)
    }
}

#[inline(always)]
pub(super) fn welded_quad(bvh: &BvhView<'_>, slot: usize) -> Option<Quad> {
    let first = bvh.blocks.get(slot / BLOCK)? as usize;
    let vertex = |index: u16| bvh.vertices.get(first.checked_add(index.into())?);
    let [a, b, c, d] = bvh.short_quads.get(slot)?;
    Some(Quad::from_corners([vertex(a)?, vertex(b)?, vertex(c)?, vertex(d)?]))
}

/// As `normalize_or_zero`, for vectors of any length.
fn unit(v: Vec3) -> Vec3 {
    (v / v.abs().max_element()).normalize_or_zero()
}

#[cfg(all(test, feature = "obvhs"))]
mod tests {
    use alloc::vec::Vec;

    use dunnage::rules::Natural;

    use super::super::{Builder, Bvh, Mesh, reference};
    use super::*;

    /// The other suites run only the widest that the processor has.
    #[test]
    fn each_set_of_vector_instructions_finds_what_brute_force_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut point = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5;
        let corners: Vec<_> = (0..500).map(|_| [point(); 3].map(|at| at + point() * 0.2)).collect();
        let triangles: Vec<_> = (0..500).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
        let mesh = Mesh { positions: corners.as_flattened(), triangles: &triangles };
        let bytes = dunnage::to_vec::<Natural>(&Builder::default().mesh(mesh).unwrap()).unwrap();
        let tracer = Tracer::new(dunnage::view::<Natural, Bvh>(&bytes).unwrap()).unwrap();

        let mut levels = Vec::from([Level::baseline(), tracer.level]);
        #[cfg(target_arch = "x86_64")]
        {
            levels.extend(tracer.level.as_sse4_2().map(Level::Sse4_2));
            levels.extend(tracer.level.as_avx2().map(Level::Avx2));
        }
        let mut hits = 0;
        for _ in 0..500 {
            let ray = Ray { t_min: -0.1, ..Ray::new(point(), point()) };
            let expected = reference::closest(&ray, &corners).map(|(_, triangle)| triangle);
            hits += usize::from(expected.is_some());
            for &level in &levels {
                let found = Tracer { level, ..tracer }.closest(&ray).map(|hit| hit.primitive);
                assert_eq!(found, expected, "{level:?}, {ray:?}");
            }
        }
        assert!(hits > 100);
    }
}
