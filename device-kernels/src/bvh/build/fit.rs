//! Fills in the boxes and corners of a tree whose links are laid out. Building and refitting both
//! end here.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;
use std::collections::HashMap;

use glam::Vec3;
use rayon::prelude::*;

use super::super::quad::Label;
use super::super::records::BLOCK;
use super::super::{Bounds, Bvh, Error, Format, Leaves, Quad, SCALES, Tree};
use super::changes::{Changes, Runs};
use super::mesh::{Mesh, bits};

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
        let quads: Option<_> = pairs
            .par_iter()
            .with_min_len(QUADS_FOR_A_THREAD)
            .map(|pair| mesh.quad(pair.map(Label)))
            .collect();
        quads.ok_or(Error::Changed { kind: "triangles" })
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
                    children.extend_from_slice(&exact[indices(node.inner(), tree.root)]);
                    children.extend_from_slice(&slots[indices(node.slots(), tree.first_slot)]);
                    node.set_bounds(&children, scale);
                    changed.overwrite(&mut self.wide, index, [node]);
                    children.drain(..).collect()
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

    /// Vertices that were one may have parted, so every block from the first touched is welded anew.
    /// If there are fewer than before, the spare ones stay, and the array keeps its length.
    fn store_welded(&mut self, first: usize, quads: &[Quad], changes: &mut Changes) {
        let first_block = first / BLOCK;
        let unweld = |slot: usize| {
            let vertices = &self.vertices[self.blocks[slot / BLOCK] as usize..];
            Quad::from_corners(self.short_quads[slot].map(|index| vertices[usize::from(index)]))
        };
        let before = (first_block * BLOCK..first).map(unweld);
        let after = (first + quads.len()..self.short_quads.len()).map(unweld);
        let tail: Vec<_> = before.chain(quads.iter().copied()).chain(after).collect();

        let mut vertex =
            self.blocks.get(first_block).map_or(self.vertices.len(), |&at| at as usize);
        let welded: Vec<_> = tail.par_chunks(BLOCK).map(weld_block).collect();
        let held = self.vertices.len();
        for (block, (vertices, quads)) in (first_block..).zip(welded) {
            changes.blocks.overwrite(&mut self.blocks, block, [vertex as u32]);
            changes.short_quads.overwrite(&mut self.short_quads, block * BLOCK, quads);
            changes.vertices.overwrite(&mut self.vertices, vertex, vertices.iter().copied());
            vertex += vertices.len();
        }
        changes.has_grown |= vertex > held;
    }
}

fn weld_block(quads: &[Quad]) -> (Vec<Vec3>, Vec<[u16; 4]>) {
    let mut vertices = Vec::new();
    let mut known = HashMap::with_capacity(2 * quads.len());
    let mut index = |corner| {
        // One number is hashed in a single step, where an array takes one more for its length.
        let key = bits(&corner).into_iter().fold(0, |key, word| key << 32 | u128::from(word));
        *known.entry(key).or_insert_with(|| {
            vertices.push(corner);
            (vertices.len() - 1) as u16
        })
    };
    let quads = quads.iter().map(|quad| quad.corners().map(&mut index)).collect();
    (vertices, quads)
}
