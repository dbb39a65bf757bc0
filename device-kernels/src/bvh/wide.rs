//! The `wide` format: seven children in a 64-byte node.
//!
//! Each child's box is six bytes on a grid that belongs to the node. Eight children would fill 48
//! bytes with planes and leave too little for a full-precision origin and the links, so the eighth
//! byte of each row of planes carries those instead. The node is then four vector loads and never
//! straddles a cache line of 64 bytes when its array is aligned to one. Children are visited in
//! order of distance, so their order in the node is free: inner nodes come first, then leaves, and
//! each kind is stored consecutively, which needs no masks.

use core::ops::{ControlFlow, Range};

use dunnage::{ArrayRef, DeviceData};
use glam::{Vec3, Vec3A, Vec4};

use super::ray::Probe;
use super::{Bounds, MAX_DEPTH};

/// A node of the `wide` format.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceData)]
#[repr(C, align(16))]
pub struct WideNode {
    /// The grid's least corner.
    pub origin: Vec3,
    /// From the low end: 24 bits for the first inner child, four for the number of inner children
    /// and four for the number of all children.
    pub children: u32,
    /// Sixteen bytes for each axis, low byte first: seven lower planes, the biased exponent of the
    /// grid's step, seven upper planes, and one byte of the first leaf's slot.
    pub planes: [[u32; 4]; 3],
}

static_assertions::const_assert!(size_of::<WideNode>() == 64);

impl WideNode {
    /// The most children that a node has.
    pub const WIDTH: usize = 7;

    /// A node with these children and no boxes yet. Both ranges must start below 2^24.
    pub fn new(inner: Range<u32>, slots: Range<u32>) -> Self {
        let (inner_count, count) = (inner.len() as u32, (inner.len() + slots.len()) as u32);
        Self {
            origin: Vec3::ZERO,
            children: inner.start | inner_count << 24 | count << 28,
            planes: [0, 8, 16].map(|shift| [0, 0, 0, slots.start >> shift << 24]),
        }
    }

    /// The nodes that are its first children.
    #[inline(always)]
    pub fn inner(&self) -> Range<u32> {
        let first = self.children & 0xFF_FFFF;
        first..first + (self.children >> 24 & 15)
    }

    /// The slots that are its remaining children.
    #[inline(always)]
    pub fn slots(&self) -> Range<u32> {
        let [x, y, z] = self.planes.map(|words| words[3] >> 24);
        let first = x | y << 8 | z << 16;
        first..first + (self.children >> 28).saturating_sub(self.children >> 24 & 15)
    }

    /// Sets the grid and the children's boxes, each to the smallest on the grid that contains it.
    pub fn set_bounds(&mut self, children: &[Bounds], scale: f32) {
        let whole: Bounds = children.iter().copied().collect();
        self.origin = whole.min;
        // A floor under the step keeps the slack of a box with no size clear of the subnormals.
        let least_step = (scale / (1u64 << 45) as f32).max(f32::from_bits(17 << 23));
        for (axis, words) in self.planes.iter_mut().enumerate() {
            let offset = |point: Vec3| f64::from(point[axis]) - f64::from(whole.min[axis]);
            let mut step = power_of_two_above((offset(whole.max) / 255.0) as f32).max(least_step);
            if offset(whole.max) > 255.0 * f64::from(step) {
                step *= 2.0;
            }
            let mut lower = [u8::MAX; 8];
            let mut upper = [0; 8];
            for ((child, lower), upper) in children.iter().zip(&mut lower).zip(&mut upper) {
                let [min, max] = [child.min, child.max].map(|at| offset(at) / f64::from(step));
                *lower = min as u8;
                *upper = max as u8 + u8::from(f64::from(max as u8) < max);
            }
            lower[7] = (step.to_bits() >> 23) as u8;
            upper[7] = (words[3] >> 24) as u8;
            let [lower, upper] = [lower, upper].map(u64::from_le_bytes);
            *words = [lower, lower >> 32, upper, upper >> 32].map(|word| word as u32);
        }
    }

    /// The decoded box of a child.
    pub fn child_bounds(&self, child: usize) -> Bounds {
        let [min, max] = [0, 2].map(|row| {
            let planes = self.planes.map(|words| bytes(words[row + child / 4])[child % 4]);
            self.origin + Vec3::from(planes) * Vec3::from(self.steps())
        });
        Bounds { min, max }
    }

    #[inline(always)]
    fn steps(&self) -> Vec3A {
        self.planes.map(|words| f32::from_bits(words[1] >> 24 << 23)).into()
    }

    /// A bit for each child that the ray enters, and where it enters each.
    #[inline(always)]
    fn entries(&self, probe: &Probe, far: f32) -> (u32, [f32; 8]) {
        let steps = self.steps();
        let offset = Vec3A::from(self.origin) - probe.origin;
        let slack = probe.slack * (offset.abs() + steps * 255.0).max_element();
        let (stride, start) = (steps * probe.inverse, offset * probe.inverse);
        let (early, late) = (start - slack, start + slack);

        let mut entry = [Vec4::splat(probe.near); 2];
        let mut exit = [Vec4::splat(far); 2];
        for (axis, words) in self.planes.iter().enumerate() {
            let [lower, upper] =
                [0, 2].map(|row| u64::from(words[row]) | u64::from(words[row + 1]) << 32);
            let (front, back) =
                if probe.inverse[axis] < 0.0 { (upper, lower) } else { (lower, upper) };
            for half in 0..2 {
                let planes = |row: u64| bytes((row >> (32 * half)) as u32) * stride[axis];
                entry[half] = entry[half].max(planes(front) + early[axis]);
                exit[half] = exit[half].min(planes(back) + late[axis]);
            }
        }
        let entered = entry[0].cmple(exit[0]).bitmask() | entry[1].cmple(exit[1]).bitmask() << 4;
        let present = (1 << (self.children >> 28)) - 1;
        (entered & present, core::array::from_fn(|child| entry[child / 4][child % 4]))
    }
}

#[inline(always)]
fn bytes(word: u32) -> Vec4 {
    word.to_le_bytes().map(f32::from).into()
}

/// The least power of two that is no less than `value`, which is finite and not negative.
pub(super) fn power_of_two_above(value: f32) -> f32 {
    f32::from_bits((value.to_bits() + 0x7F_FFFF) & 0x7F80_0000)
}

/// Marks a pending child as a slot, not a node.
const LEAF: u32 = 1 << 31;

/// As [`super::compact::walk`].
#[inline(always)]
pub(super) fn walk(
    nodes: &ArrayRef<'_, WideNode>,
    root: u32,
    probe: &Probe,
    mut visit: impl FnMut(u32, f32) -> ControlFlow<(), f32>,
) -> Option<()> {
    let mut pending = heapless::Vec::<(u32, f32), { (WideNode::WIDTH - 1) * MAX_DEPTH }>::new();
    let mut far = probe.far;
    let mut next = root;
    loop {
        if next & LEAF == 0 {
            let node = nodes.get(next as usize)?;
            let (mut entered, entries) = node.entries(probe, far);
            if entered != 0 {
                let (inner, slots) = (node.inner(), node.slots());
                let inner_count = inner.end - inner.start;
                let first_leaf = (slots.start | LEAF) - inner_count;
                let take = |entered: &mut u32| {
                    let child = entered.trailing_zeros() & 7;
                    *entered &= *entered - 1;
                    let first = if child < inner_count { inner.start } else { first_leaf };
                    (first + child, entries[child as usize])
                };
                let siblings = pending.len();
                let mut nearest = take(&mut entered);
                while entered != 0 {
                    let other = take(&mut entered);
                    let (nearer, farther) =
                        if other.1 < nearest.1 { (other, nearest) } else { (nearest, other) };
                    nearest = nearer;
                    pending.push(farther).ok()?;
                    sink_last(pending.get_mut(siblings..)?);
                }
                next = nearest.0;
                continue;
            }
        } else {
            let ControlFlow::Continue(distance) = visit(next & !LEAF, far) else { return Some(()) };
            far = distance;
        }
        next = loop {
            match pending.pop() {
                Some((child, entry)) if entry <= far => break child,
                Some(_) => {}
                None => return Some(()),
            }
        };
    }
}

/// Restores farthest-first order after a push.
#[inline(always)]
fn sink_last(mut siblings: &mut [(u32, f32)]) {
    while let [.., below, above] = siblings
        && below.1 < above.1
    {
        core::mem::swap(below, above);
        siblings = siblings.split_last_mut().map_or(&mut [], |(_, rest)| rest);
    }
}
