//! Fills in the boxes and corners of a tree whose links are laid out. Building and refitting both
//! end here.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use super::super::quad::Label;
use super::super::{Bounds, Bvh, Error, Format, Leaves, Quad, SCALES, Tree};
use super::changes::{Changes, Runs};
use super::mesh::Mesh;

/// Fewer take less time than waking a thread does.
const QUADS_FOR_A_THREAD: usize = 1 << 13;

/// The scale at which the box's longest side is at most 2^15, half the range of an `f16`.
pub(super) fn scale_for(bounds: Bounds) -> f32 {
    let side = bounds.extent().max_element().max(0.0);
    let power_of_two = ((side / 32768.0).to_bits() + 0x7F_FFFF) & 0x7F80_0000;
    f32::from_bits(power_of_two).clamp(*SCALES.start(), *SCALES.end())
}

fn box_of(&Quad { x, y, z }: &Quad) -> Bounds {
    Bounds {
        min: Vec3::new(x.min_element(), y.min_element(), z.min_element()),
        max: Vec3::new(x.max_element(), y.max_element(), z.max_element()),
    }
}

fn indices(range: Range<u32>, from: u32) -> Range<usize> {
    (range.start - from) as usize..(range.end - from) as usize
}

impl Bvh {
    pub(super) fn quads_of(&self, tree: &Tree, mesh: &Mesh<'_>) -> Result<Vec<Quad>, Error> {
        let slots = indices(tree.first_slot..tree.first_slot + tree.slots, 0);
        let pairs = &self.labels.as_chunks().0[slots];
        let mut quads = vec![Quad::default(); pairs.len()];
        let each = quads.par_iter_mut().zip(pairs).with_min_len(QUADS_FOR_A_THREAD);
        each.try_for_each(|(quad, pair)| mesh.quad(pair.map(Label)).map(|found| *quad = found))
            .ok_or(Error::Changed { kind: "triangles" })?;
        Ok(quads)
    }

    pub(super) fn fit_mesh(&mut self, tree: Tree, quads: Vec<Quad>, changes: &mut Changes) -> Tree {
        let boxes: Vec<_> = quads.iter().map(box_of).collect();
        let first = tree.first_slot as usize;
        match self.shape.leaves {
            Leaves::Small => self.store_welded(first, &quads, changes),
            _ => changes.quads.overwrite(&mut self.quads, first, quads),
        }
        self.fit(tree, &boxes, &mut changes.nodes)
    }

    /// `boxes` is in the caller's order, not the slots'.
    pub(super) fn fit_top(&mut self, boxes: &[Bounds], changes: &mut Changes) {
        let boxes: Vec<_> =
            self.primitives.iter().map(|&primitive| boxes[primitive as usize]).collect();
        self.top = self.fit(self.top, &boxes, &mut changes.nodes);
    }

    /// Children come after their parents in both formats, so one pass backwards does it.
    fn fit(&mut self, tree: Tree, slots: &[Bounds], changed: &mut Runs) -> Tree {
        let bounds = slots.iter().copied().reduce(Bounds::union).unwrap_or_default();
        let scale = scale_for(bounds);
        let mut exact = vec![Bounds::EMPTY; tree.nodes as usize];
        let mut children = Vec::new();
        for offset in (0..exact.len()).rev() {
            let index = tree.root as usize + offset;
            exact[offset] = match self.shape.format {
                Format::Wide => {
                    let mut node = self.wide[index];
                    children.clear();
                    children.extend_from_slice(&exact[indices(node.inner(), tree.root)]);
                    children.extend_from_slice(&slots[indices(node.slots(), tree.first_slot)]);
                    let bounds = node.set_bounds(&children, scale);
                    changed.overwrite(&mut self.wide, index, [node]);
                    bounds
                }
                Format::Compact => {
                    let mut node = self.compact[index];
                    let bounds = match node.slots() {
                        Some(own) => slots[indices(own, tree.first_slot)].iter().copied().collect(),
                        None => exact[offset + 1].union(exact[(node.link - tree.root) as usize]),
                    };
                    node.set_bounds(bounds, scale);
                    changed.overwrite(&mut self.compact, index, [node]);
                    bounds
                }
            };
        }
        Tree { bounds, scale, ..tree }
    }
}
