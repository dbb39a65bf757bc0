//! Stores quads as `small` geometry: in blocks, each with its own welded vertices.

use alloc::vec::Vec;
use std::collections::HashMap;

use glam::Vec3;
use rayon::prelude::*;

use super::super::records::BLOCK;
use super::super::{Bvh, Quad};
use super::changes::Changes;
use super::mesh::bits;

impl Bvh {
    pub(super) fn store_welded(&mut self, first: usize, quads: &[Quad], changes: &mut Changes) {
        if !self.move_vertices(first, quads, changes) {
            self.weld_anew(first, quads, changes);
        }
    }

    /// The quad that `slot` holds once `quads` are stored from `first` on.
    fn updated(&self, first: usize, quads: &[Quad], slot: usize) -> [Vec3; 4] {
        quads.get(slot.wrapping_sub(first)).map_or_else(
            || {
                let vertices = &self.vertices[self.blocks[slot / BLOCK] as usize..];
                self.short_quads[slot].map(|index| vertices[usize::from(index)])
            },
            Quad::corners,
        )
    }

    /// Keeps every index, if all that was one vertex still is. Otherwise it changes nothing.
    fn move_vertices(&mut self, first: usize, quads: &[Quad], changes: &mut Changes) -> bool {
        let end = first + quads.len();
        if end > self.short_quads.len() {
            return false;
        }
        let blocks = first / BLOCK..end.div_ceil(BLOCK);
        // Welding numbers vertices in the order that it meets them.
        let moved = |block: usize| {
            let mut vertices = Vec::new();
            for slot in block * BLOCK..self.short_quads.len().min((block + 1) * BLOCK) {
                let corners = self.updated(first, quads, slot);
                for (index, corner) in self.short_quads[slot].into_iter().zip(corners) {
                    if usize::from(index) == vertices.len() {
                        vertices.push(corner);
                    }
                    vertices.get(usize::from(index)).filter(|at| bits(at) == bits(&corner))?;
                }
            }
            Some(vertices)
        };
        let Some(moved) = blocks.clone().into_par_iter().map(moved).collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        for (block, vertices) in blocks.zip(moved) {
            changes.vertices.overwrite(&mut self.vertices, self.blocks[block] as usize, vertices);
        }
        true
    }

    /// A block that gains vertices moves all later ones, so they are welded too. If there are fewer
    /// than before, the spare ones stay, and the array keeps its length.
    fn weld_anew(&mut self, first: usize, quads: &[Quad], changes: &mut Changes) {
        let end = self.short_quads.len().max(first + quads.len());
        let blocks = first / BLOCK..end.div_ceil(BLOCK);
        let weld = |block: usize| {
            let slots = block * BLOCK..end.min((block + 1) * BLOCK);
            weld_block(slots.map(|slot| self.updated(first, quads, slot)))
        };
        let welded: Vec<_> = blocks.clone().into_par_iter().map(weld).collect();

        let held = self.vertices.len();
        let mut vertex = self.blocks.get(blocks.start).map_or(held, |&at| at as usize);
        for (block, (vertices, quads)) in blocks.zip(welded) {
            changes.blocks.overwrite(&mut self.blocks, block, [vertex as u32]);
            changes.short_quads.overwrite(&mut self.short_quads, block * BLOCK, quads);
            changes.vertices.overwrite(&mut self.vertices, vertex, vertices.iter().copied());
            vertex += vertices.len();
        }
        changes.has_grown |= vertex > held;
    }
}

fn weld_block(quads: impl ExactSizeIterator<Item = [Vec3; 4]>) -> (Vec<Vec3>, Vec<[u16; 4]>) {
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
    let quads = quads.map(|corners| corners.map(&mut index)).collect();
    (vertices, quads)
}
