//! What a refit changed, so that only that need be sent to a device.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use dunnage::{DeviceData, Fixed};

use super::super::{Bvh, Format};
use crate::PartialUpdate;

/// The parts of a tree that a refit changed.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub(super) nodes: Runs,
    pub(super) quads: Runs,
    pub(super) short_quads: Runs,
    pub(super) blocks: Runs,
    pub(super) vertices: Runs,
    pub(super) meshes: Runs,
    pub(super) instances: Runs,
    pub(super) has_grown: bool,
}

impl Changes {
    /// Whether the tree now takes more bytes, and must be written whole. That happens only to
    /// `small` geometry, when vertices that were in one place have parted.
    pub fn has_grown(&self) -> bool {
        self.has_grown
    }

    /// Sets the changed parts of `bvh` in an update of the value that holds it. `path` is the
    /// tree's field, such as `"world.bvh"`, or `""` if the tree is the whole value.
    ///
    /// # Errors
    /// If the path names no tree of this size.
    ///
    /// # Panics
    /// If `bvh` is not the tree that was refitted.
    pub fn send<'a, U: PartialUpdate<'a>>(
        &self,
        bvh: &'a Bvh,
        path: &str,
        update: &mut U,
    ) -> Result<(), U::Error> {
        let field = |name: &str| format!("{path}{}{name}", if path.is_empty() { "" } else { "." });
        update.set(&field("top"), &bvh.top)?;
        match bvh.shape.format {
            Format::Wide => self.nodes.send(&bvh.wide, &field("wide"), update)?,
            Format::Compact => self.nodes.send(&bvh.compact, &field("compact"), update)?,
        }
        self.quads.send(&bvh.quads, &field("quads"), update)?;
        self.short_quads.send(&bvh.short_quads, &field("short_quads"), update)?;
        self.blocks.send(&bvh.blocks, &field("blocks"), update)?;
        self.vertices.send(&bvh.vertices, &field("vertices"), update)?;
        self.meshes.send(&bvh.meshes, &field("meshes"), update)?;
        self.instances.send(&bvh.instances, &field("instances"), update)
    }
}

/// The elements of one array that changed.
#[derive(Clone, Debug, Default)]
pub(super) struct Runs(Vec<Range<usize>>);

impl Runs {
    /// Stores `values` from `first` on, past the end if need be, and notes those that differ.
    pub fn overwrite<T: PartialEq>(
        &mut self,
        stored: &mut Vec<T>,
        first: usize,
        values: impl IntoIterator<Item = T>,
    ) {
        let values = values.into_iter();
        stored.reserve((first + values.size_hint().0).saturating_sub(stored.len()));
        for (index, value) in (first..).zip(values) {
            match stored.get_mut(index) {
                Some(old) if *old == value => continue,
                Some(old) => *old = value,
                None => stored.push(value),
            }
            match self.0.last_mut() {
                Some(run) if run.end == index => run.end += 1,
                Some(run) if run.start == index + 1 => run.start = index,
                _ => self.0.push(index..index + 1),
            }
        }
    }

    fn send<'a, T: DeviceData<Size = Fixed>, U: PartialUpdate<'a>>(
        &self,
        array: &'a [T],
        path: &str,
        update: &mut U,
    ) -> Result<(), U::Error> {
        self.0.iter().try_for_each(|run| update.set_range(path, run.start, &array[run.clone()]))
    }
}
