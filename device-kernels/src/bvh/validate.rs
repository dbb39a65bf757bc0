//! Checks a stored tree before anything walks it, without allocating.
//!
//! The builder hands out nodes and slots in the order that a depth-first walk meets them. So one
//! such walk, checking that each link is the next unused number, proves that every index is in
//! range and every node is reached exactly once.

use core::ops::Range;

use super::tracer::welded_quad;
use super::{BvhView, Error, Format, Leaves, MAX_DEPTH, MAX_SLOTS, SCALES, Tree, WideNode};

fn require(
    holds: bool,
    field: &'static str,
    index: u32,
    problem: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Damaged { field, index, problem }) }
}

pub(super) fn stored_tree(bvh: &BvhView<'_>) -> Result<(), Error> {
    let shape = bvh.shape;
    require(shape.depth as usize <= MAX_DEPTH, "shape", 0, "is deeper than the limit")?;
    require(shape.instanced || bvh.instances.is_empty(), "shape", 0, "denies its instances")?;
    require(
        !shape.instanced || shape.leaves != Leaves::Custom,
        "shape",
        0,
        "has instances of no mesh",
    )?;
    let quads = match shape.leaves {
        Leaves::Fast => bvh.quads.len(),
        Leaves::Small => bvh.short_quads.len(),
        Leaves::Custom => 0,
    };
    require(bvh.labels.len() / 2 == quads, "labels", 0, "does not start two labels for each quad")?;

    let mut next = Next::default();
    for (index, mesh) in (0..).zip(bvh.meshes.iter()) {
        next.tree(bvh, &mesh, quads, ("meshes", index))?;
        triangles(bvh, &mesh)?;
    }
    if !shape.instanced && shape.leaves != Leaves::Custom {
        next.tree(bvh, &bvh.top, quads, ("top", 0))?;
        return triangles(bvh, &bvh.top);
    }
    next.slot = 0;
    next.tree(bvh, &bvh.top, bvh.primitives.len(), ("top", 0))?;
    let count = if shape.instanced { bvh.instances.len() } else { bvh.top.primitives as usize };
    for (slot, primitive) in (0..).zip(bvh.primitives.iter()) {
        require((primitive as usize) < count, "primitives", slot, "is out of range")?;
    }
    for (index, instance) in (0..).zip(bvh.instances.iter()) {
        require((instance.mesh as usize) < bvh.meshes.len(), "instances", index, "names no mesh")?;
    }
    Ok(())
}

fn triangles(bvh: &BvhView<'_>, tree: &Tree) -> Result<(), Error> {
    for slot in tree.first_slot..tree.first_slot + tree.slots {
        let complete =
            bvh.shape.leaves != Leaves::Small || welded_quad(bvh, slot as usize).is_some();
        require(complete, "short_quads", slot, "names a vertex that is not there")?;
        for half in [2 * slot, 2 * slot + 1] {
            let named =
                bvh.labels.get(half as usize).is_some_and(|label| label >> 4 < tree.primitives);
            require(named, "labels", half, "names a triangle that is not there")?;
        }
    }
    Ok(())
}

/// The first node and slot that no link has named yet.
#[derive(Default)]
struct Next {
    node: u32,
    slot: u32,
}

impl Next {
    fn tree(
        &mut self,
        bvh: &BvhView<'_>,
        tree: &Tree,
        slots: usize,
        (field, index): (&'static str, u32),
    ) -> Result<(), Error> {
        let power_of_two = tree.scale.to_bits().trailing_zeros() >= 23;
        require(
            power_of_two && SCALES.contains(&tree.scale),
            field,
            index,
            "has an impossible scale",
        )?;
        let follows = tree.root == self.node && tree.first_slot == self.slot;
        require(follows, field, index, "does not follow the tree before it")?;
        match bvh.shape.format {
            _ if tree.nodes == 0 => {}
            Format::Wide => self.wide(bvh)?,
            Format::Compact => self.compact(bvh)?,
        }
        let counted =
            self.node - tree.root == tree.nodes && self.slot - tree.first_slot == tree.slots;
        require(counted, field, index, "miscounts its nodes or slots")?;
        require(self.slot as usize <= slots, field, index, "has more slots than are stored")
    }

    fn take_slots(
        &mut self,
        slots: Range<u32>,
        field: &'static str,
        node: u32,
    ) -> Result<(), Error> {
        let in_order = slots.start == self.slot && slots.end as usize <= MAX_SLOTS;
        self.slot = slots.end;
        require(in_order, field, node, "has leaves out of order")
    }

    fn compact(&mut self, bvh: &BvhView<'_>) -> Result<(), Error> {
        let damaged = |index, problem| Error::Damaged { field: "compact", index, problem };
        let mut second_children = heapless::Vec::<(u32, u32), MAX_DEPTH>::new();
        let mut depth = 1;
        loop {
            let index = self.node;
            let node = bvh.compact.get(index as usize).ok_or(damaged(index, "is missing"))?;
            require(depth <= bvh.shape.depth.into(), "compact", index, TOO_DEEP)?;
            self.node += 1;
            if let Some(slots) = node.slots() {
                self.take_slots(slots, "compact", index)?;
                let Some((second, its_depth)) = second_children.pop() else { return Ok(()) };
                require(second == self.node, "compact", self.node, "is not where its parent says")?;
                depth = its_depth;
            } else {
                depth += 1;
                second_children.push((node.link, depth)).map_err(|_| damaged(index, TOO_DEEP))?;
            }
        }
    }

    fn wide(&mut self, bvh: &BvhView<'_>) -> Result<(), Error> {
        let damaged = |index, problem| Error::Damaged { field: "wide", index, problem };
        let mut ancestors = heapless::Vec::<Range<u32>, MAX_DEPTH>::new();
        let mut siblings = self.node..self.node + 1;
        self.node += 1;
        loop {
            let Some(index) = siblings.next() else {
                let Some(rest) = ancestors.pop() else { return Ok(()) };
                siblings = rest;
                continue;
            };
            let node = bvh.wide.get(index as usize).ok_or(damaged(index, "is missing"))?;
            require(ancestors.len() < bvh.shape.depth as usize, "wide", index, TOO_DEEP)?;
            let (inner, slots) = (node.inner(), node.slots());
            require(
                inner.len() + slots.len() <= WideNode::WIDTH,
                "wide",
                index,
                "has too many children",
            )?;
            let in_order = inner.start == self.node && inner.end as usize <= MAX_SLOTS;
            require(in_order, "wide", index, "has children out of order")?;
            self.node = inner.end;
            self.take_slots(slots, "wide", index)?;
            ancestors
                .push(core::mem::replace(&mut siblings, inner))
                .map_err(|_| damaged(index, TOO_DEEP))?;
        }
    }
}

const TOO_DEEP: &str = "is deeper than the shape says";
