//! Walks `wide` nodes with the processor's vectors, a child in each lane.
//!
//! Children are never sorted. A node's distances stay in one vector and each step takes the least,
//! which leaves the processor fewer branches to guess. Nothing here calls `array::map`: it is not
//! inlined into code that is compiled for other instructions than its own.

use core::ops::ControlFlow;

use dunnage::ArrayRef;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x4, i32x8};
use glam::{Vec3, Vec3A};

use super::super::MAX_DEPTH;
use super::super::ray::Probe;
use super::{LAST_PLANE, PLANE_BITS, WideNode, spare_byte, step};

/// A node's bytes. Loads from them go straight into vectors, where a decoded node would take a
/// detour through the stack.
#[derive(Clone, Copy)]
struct Stored<'a>(&'a [u8; size_of::<WideNode>()]);

/// A child's key orders as its distance does, and has its number in the lowest three bits.
type Keys<S> = i32x8<S>;

const NOT_ENTERED: i32 = i32::MAX;

/// The value of the lowest bit of a child's plane.
#[inline(always)]
fn place(child: usize) -> i32 {
    1 << (child % 4 * PLANE_BITS)
}

impl Stored<'_> {
    #[inline(always)]
    fn word(self, index: usize) -> u32 {
        u32::from_le_bytes(self.0.as_chunks().0[index])
    }

    #[inline(always)]
    fn planes(self, axis: usize, word: usize) -> u32 {
        self.word(4 + 4 * axis + word)
    }

    #[inline(always)]
    fn decoded(self) -> WideNode {
        let origin = |axis| f32::from_bits(self.word(axis));
        let planes = |axis| {
            [self.planes(axis, 0), self.planes(axis, 1), self.planes(axis, 2), self.planes(axis, 3)]
        };
        WideNode {
            origin: Vec3::new(origin(0), origin(1), origin(2)),
            children: self.word(3),
            planes: [planes(0), planes(1), planes(2)],
        }
    }

    /// A plane of each child, still multiplied by its [`place`].
    #[inline(always)]
    fn row<S: Simd>(self, simd: S, axis: usize, first_word: usize) -> f32x8<S> {
        let low = i32x4::splat(simd, self.planes(axis, first_word) as i32);
        let high = i32x4::splat(simd, self.planes(axis, first_word + 1) as i32);
        let masks = i32x8::from_fn(simd, |child| LAST_PLANE as i32 * place(child));
        (low.combine(high) & masks).to_float()
    }

    #[inline(always)]
    fn keys<S: Simd>(self, simd: S, probe: &Probe, scale: f32, far: f32) -> Keys<S> {
        let WideNode { origin, children, planes } = self.decoded();
        let step = |axis: usize| step(scale, spare_byte(planes[axis][0], planes[axis][1]));
        let steps = [step(0), step(1), step(2)];
        let offset = Vec3A::from(origin) - probe.origin;
        // The steps arrive last, so their share of the slack is added last.
        let (start, slack) = (offset * probe.inverse, probe.slack * offset.abs().max_element());
        let largest = steps[0].to_bits().max(steps[1].to_bits()).max(steps[2].to_bits());
        let more_slack = probe.slack * LAST_PLANE as f32 * f32::from_bits(largest);
        let (early, late) = (start - slack - more_slack, start + slack + more_slack);

        let unplace = f32x8::from_fn(simd, |child| 1.0 / place(child) as f32);
        let (mut entry, mut exit) = (f32x8::splat(simd, probe.near), f32x8::splat(simd, far));
        for (axis, step) in steps.into_iter().enumerate() {
            let strides = unplace * probe.inverse[axis] * step;
            let front = if probe.inverse[axis] < 0.0 { 2 } else { 0 };
            entry = entry.max(self.row(simd, axis, front).mul_add(strides, early[axis]));
            exit = exit.min(self.row(simd, axis, 2 - front).mul_add(strides, late[axis]));
        }
        let numbers = i32x8::from_fn(simd, |child| child as i32);
        let entered = entry.simd_le(exit) & numbers.simd_lt((children >> 28) as i32);
        entered.select(entry.bitcast::<Keys<S>>() & !7 | numbers, Keys::splat(simd, NOT_ENTERED))
    }
}

/// Negative distances all count as zero, since their bits order backwards.
#[inline(always)]
fn any_within<S: Simd>(keys: Keys<S>, far: f32) -> bool {
    keys.simd_le((far.to_bits() as i32).max(0) | 7).any_true()
}

/// As [`super::super::compact::walk`].
#[inline(always)]
pub fn walk<S: Simd>(
    simd: S,
    nodes: &ArrayRef<'_, WideNode>,
    (root, scale): (u32, f32),
    probe: &Probe,
    mut visit: impl FnMut(u32, f32) -> ControlFlow<(), f32>,
) -> Option<()> {
    let nodes = nodes.as_bytes().as_chunks().0;
    let mut pending = heapless::Vec::<(Stored<'_>, [i32; WideNode::WIDTH]), MAX_DEPTH>::new();
    let mut far = probe.far;
    let mut next = root;
    loop {
        let mut node = Stored(nodes.get(next as usize)?);
        let mut keys = node.keys(simd, probe, scale, far);
        next = loop {
            while !any_within(keys, far) {
                let Some(rest) = pending.pop() else { return Some(()) };
                (node, keys) = (rest.0, Keys::load_array(simd, rest.1));
            }
            let nearest = keys.reduce_min();
            keys = keys.simd_eq(nearest).select(Keys::splat(simd, NOT_ENTERED), keys);
            let (child, links) = (nearest as u32 & 7, node.decoded());
            let Some(leaf) = child.checked_sub(links.inner().end - links.inner().start) else {
                // Always written and only sometimes kept, which is quicker than a branch.
                let kept = pending.len() + usize::from(any_within(keys, far));
                pending.push((node, keys.to_array())).ok()?;
                pending.truncate(kept);
                break links.inner().start + child;
            };
            match visit(links.slots().start + leaf, far) {
                ControlFlow::Continue(distance) => far = distance,
                ControlFlow::Break(()) => return Some(()),
            }
        };
    }
}
