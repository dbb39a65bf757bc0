//! The `wide` format: eight children in a 64-byte node.
//!
//! Each child's box is six planes of seven bits on a grid that belongs to the node. The bit saved
//! on each plane makes room for a full-precision origin and the links, so a node is four vector
//! loads from one cache line. Children are visited in order of distance, which leaves their order
//! in the node free: inner nodes come first, then leaves, and each kind is stored consecutively.

use core::hint::select_unpredictable;
use core::ops::{ControlFlow, Range};

use dunnage::{ArrayRef, DeviceData};
use glam::{IVec4, Vec3, Vec3A, Vec4};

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
    /// For each axis, two words of lower planes and two of upper. A word is four planes from the
    /// low end, then four spare bits. Those of the lower pair give the grid's step, and those of
    /// the upper pair one byte of the first leaf's slot.
    pub planes: [[u32; 4]; 3],
}

static_assertions::const_assert!(size_of::<WideNode>() == 64);

const LAST_PLANE: u32 = 127;

/// A step is a float with two bits of mantissa, counted up from the tree's least step.
const STEP_SHIFT: u32 = 21;

/// Low enough to be no limit on precision, and high enough to keep the slack of a box with no
/// size clear of the subnormals.
fn least_step(scale: f32) -> u32 {
    scale.to_bits().max((17 + 45) << 23) - (45 << 23)
}

fn spare_byte(low: u32, high: u32) -> u32 {
    low >> 28 | high >> 28 << 4
}

fn pack_row(planes: [u32; WideNode::WIDTH], spare: u32) -> [u32; 2] {
    let word = |four: &[u32], spare| four.iter().rfold(spare, |word, plane| word << 7 | plane);
    [word(&planes[..4], spare & 15), word(&planes[4..], spare >> 4)]
}

/// Four planes, each still multiplied by its place in the word, which [`UNSHIFT`] takes out.
#[inline(always)]
fn shifted_planes(word: u32) -> Vec4 {
    (IVec4::splat(word as i32) & IVec4::new(127, 127 << 7, 127 << 14, 127 << 21)).as_vec4()
}

const UNSHIFT: Vec4 = Vec4::new(1.0, 1.0 / 128.0, 1.0 / 16_384.0, 1.0 / 2_097_152.0);

impl WideNode {
    /// The most children that a node has.
    pub const WIDTH: usize = 8;

    /// A node with these children and no boxes yet. Both ranges must start below 2^24.
    pub fn new(inner: Range<u32>, slots: Range<u32>) -> Self {
        let (inner_count, count) = (inner.len() as u32, (inner.len() + slots.len()) as u32);
        let planes = [0, 8, 16].map(|shift| {
            let [low, high] = pack_row([0; Self::WIDTH], slots.start >> shift & 255);
            [0, 0, low, high]
        });
        Self { origin: Vec3::ZERO, children: inner.start | inner_count << 24 | count << 28, planes }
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
        let [x, y, z] = self.planes.map(|words| spare_byte(words[2], words[3]));
        let first = x | y << 8 | z << 16;
        first..first + (self.children >> 28).saturating_sub(self.children >> 24 & 15)
    }

    /// Sets the grid and the children's boxes, each to the smallest on the grid that contains it.
    /// No side may be longer than 2^15 times the tree's power-of-two scale.
    pub fn set_bounds(&mut self, children: &[Bounds], scale: f32) {
        let whole: Bounds = children.iter().copied().collect();
        self.origin = whole.min;
        let step = |code: u32| f64::from(f32::from_bits(least_step(scale) + (code << STEP_SHIFT)));
        for (axis, words) in self.planes.iter_mut().enumerate() {
            let offset = |point: Vec3| f64::from(point[axis]) - f64::from(whole.min[axis]);
            let needed = offset(whole.max) / f64::from(LAST_PLANE);
            let below = (needed as f32).to_bits().saturating_sub(least_step(scale)) >> STEP_SHIFT;
            let code = below + u32::from(step(below) < needed);

            let (mut lower, mut upper) = ([LAST_PLANE; Self::WIDTH], [0; Self::WIDTH]);
            for ((child, lower), upper) in children.iter().zip(&mut lower).zip(&mut upper) {
                let [min, max] = [child.min, child.max].map(|at| offset(at) / step(code));
                *lower = min as u32;
                *upper = (max as u32 + u32::from(f64::from(max as u32) < max)).min(LAST_PLANE);
            }
            let slot_byte = spare_byte(words[2], words[3]);
            let ([a, b], [c, d]) = (pack_row(lower, code), pack_row(upper, slot_byte));
            *words = [a, b, c, d];
        }
    }

    /// The decoded box of a child.
    pub fn child_bounds(&self, child: usize, scale: f32) -> Bounds {
        let [min, max] = [0, 2].map(|row| {
            let plane =
                |words: [u32; 4]| (shifted_planes(words[row + child / 4]) * UNSHIFT)[child % 4];
            self.origin
                + Vec3::from(self.planes.map(plane))
                    * Vec3::from(self.step_bits(scale).map(f32::from_bits))
        });
        Bounds { min, max }
    }

    #[inline(always)]
    fn step_bits(&self, scale: f32) -> [u32; 3] {
        self.planes.map(|words| least_step(scale) + (spare_byte(words[0], words[1]) << STEP_SHIFT))
    }

    /// A bit for each child that the ray enters, and where it enters each.
    #[inline(always)]
    fn entries(&self, probe: &Probe, scale: f32, far: f32) -> (u32, [f32; Self::WIDTH]) {
        let steps = self.step_bits(scale);
        let offset = Vec3A::from(self.origin) - probe.origin;
        // The steps arrive last, so their share of the slack is added last.
        let (start, slack) = (offset * probe.inverse, probe.slack * offset.abs().max_element());
        let largest_step = f32::from_bits(steps[0].max(steps[1]).max(steps[2]));
        let more_slack = probe.slack * LAST_PLANE as f32 * largest_step;
        let (early, late) = (start - slack - more_slack, start + slack + more_slack);

        let mut entry = [Vec4::splat(probe.near); 2];
        let mut exit = [Vec4::splat(far); 2];
        for (axis, words) in self.planes.iter().enumerate() {
            let front = if probe.inverse[axis] < 0.0 { 2 } else { 0 };
            let strides = UNSHIFT * probe.inverse[axis] * f32::from_bits(steps[axis]);
            for half in 0..2 {
                let planes = |row: usize| shifted_planes(words[row + half]) * strides;
                entry[half] = entry[half].max(planes(front) + early[axis]);
                exit[half] = exit[half].min(planes(2 - front) + late[axis]);
            }
        }
        let entered = entry[0].cmple(exit[0]).bitmask() | entry[1].cmple(exit[1]).bitmask() << 4;
        let present = (1 << (self.children >> 28)) - 1;
        (entered & present, core::array::from_fn(|child| entry[child / 4][child % 4]))
    }
}

/// Marks a pending child as a slot, not a node.
const LEAF: u32 = 1 << 31;

/// As [`super::compact::walk`].
#[inline(always)]
pub(super) fn walk(
    nodes: &ArrayRef<'_, WideNode>,
    (root, scale): (u32, f32),
    probe: &Probe,
    mut visit: impl FnMut(u32, f32) -> ControlFlow<(), f32>,
) -> Option<()> {
    let mut pending = heapless::Vec::<(u32, f32), { (WideNode::WIDTH - 1) * MAX_DEPTH }>::new();
    let mut far = probe.far;
    let mut next = root;
    loop {
        if next & LEAF == 0 {
            let node = nodes.get(next as usize)?;
            let (mut entered, entries) = node.entries(probe, scale, far);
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
    while let [.., below, above] = siblings {
        let swap = below.1 < above.1;
        (*below, *above) = select_unpredictable(swap, (*above, *below), (*below, *above));
        siblings = siblings.split_last_mut().map_or(&mut [], |(_, rest)| rest);
    }
}
