//! The `compact` format: a binary tree of 24-byte nodes with half-precision extents.

use core::ops::{ControlFlow, Range};

use dunnage::{ArrayRef, DeviceData, f16};
use glam::{Vec3, Vec3A};

use super::ray::Probe;
use super::{Bounds, MAX_DEPTH};

/// A node of the `compact` format. An inner node's first child is the next node.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceData)]
#[repr(C, align(8))]
pub struct CompactNode {
    /// The box's least corner.
    pub min: Vec3,
    /// An inner node's second child. In a leaf, the low 28 bits are its first slot and the high
    /// four are the number of slots less one.
    pub link: u32,
    /// The box's sides as multiples of the tree's scale, rounded up.
    pub extent: [f16; 3],
    /// The mesh that a leaf belongs to, or [`Self::INNER`].
    pub geometry: u16,
}

static_assertions::const_assert!(size_of::<CompactNode>() == 24 && align_of::<CompactNode>() == 8);

impl CompactNode {
    /// The `geometry` of an inner node.
    pub const INNER: u16 = 0xFFFF;
    /// The most slots that one leaf can name.
    pub const MAX_SLOTS: u32 = 16;
    pub(super) const COUNT_SHIFT: u32 = 28;

    /// Sets the box to the smallest that contains `bounds`, given the tree's power-of-two scale.
    ///
    /// No extent is subnormal, because a device may flush those to zero. The scale must be large
    /// enough for the extents to fit a half.
    pub fn set_bounds(&mut self, bounds: Bounds, scale: f32) {
        self.min = bounds.min;
        self.extent = [0, 1, 2].map(|axis| {
            let (min, max) = (f64::from(bounds.min[axis]), f64::from(bounds.max[axis]));
            if min == max {
                return f16::ZERO;
            }
            let nearest = f16::from_f64((max - min) / f64::from(scale)).max(f16::MIN_POSITIVE);
            // The difference above may have rounded, so it is the decoded maximum that is tested.
            let falls_short = min + nearest.to_f64() * f64::from(scale) < max;
            f16::from_bits(nearest.to_bits() + u16::from(falls_short))
        });
    }

    /// The decoded box.
    pub fn bounds(&self, scale: f32) -> Bounds {
        Bounds { min: self.min, max: self.min + Vec3::from(self.sides(scale)) }
    }

    /// A leaf's slots, or `None` for an inner node.
    #[inline(always)]
    pub fn slots(&self) -> Option<Range<u32>> {
        let first = self.link & ((1 << Self::COUNT_SHIFT) - 1);
        (self.geometry != Self::INNER).then(|| first..first + (self.link >> Self::COUNT_SHIFT) + 1)
    }

    /// Extents are normal or zero, so moving the bits and rescaling decodes them exactly.
    #[inline(always)]
    fn sides(&self, scale: f32) -> Vec3A {
        const REBIAS: f32 = f32::from_bits((127 + 112) << 23);
        let moved = self.extent.map(|side| f32::from_bits(u32::from(side.to_bits()) << 13));
        Vec3A::from(moved) * REBIAS * scale
    }

    /// Where the ray enters the box, or infinity.
    #[inline(always)]
    fn entry(&self, probe: &Probe, scale: f32, far: f32) -> f32 {
        let sides = self.sides(scale);
        let low = Vec3A::from(self.min) - probe.origin;
        let slack = probe.slack * (low.abs() + sides).max_element();
        let (first, second) = (low * probe.inverse, (low + sides) * probe.inverse);
        let entry = (first.min(second) - slack).max(Vec3A::splat(probe.near)).max_element();
        let exit = (first.max(second) + slack).min(Vec3A::splat(far)).min_element();
        if entry <= exit { entry } else { f32::INFINITY }
    }
}

/// Calls `visit` on each slot whose box the ray enters before the distance that it last returned.
/// `None` means that the tree is not the one that was validated.
#[inline(always)]
pub(super) fn walk(
    nodes: &ArrayRef<'_, CompactNode>,
    (root, scale): (u32, f32),
    probe: &Probe,
    mut visit: impl FnMut(u32, f32) -> ControlFlow<(), f32>,
) -> Option<()> {
    let mut pending = heapless::Vec::<(u32, f32), MAX_DEPTH>::new();
    let mut far = probe.far;
    let (mut index, mut node) = (root, nodes.get(root as usize)?);
    loop {
        if let Some(slots) = node.slots() {
            for slot in slots {
                let ControlFlow::Continue(distance) = visit(slot, far) else { return Some(()) };
                far = distance;
            }
        } else {
            let child = |index: u32| {
                let node = nodes.get(index as usize)?;
                Some((index, node, node.entry(probe, scale, far)))
            };
            let (first, second) = (child(index + 1)?, child(node.link)?);
            let (nearer, farther) =
                if second.2 < first.2 { (second, first) } else { (first, second) };
            if farther.2 <= far {
                pending.push((farther.0, farther.2)).ok()?;
            }
            if nearer.2 <= far {
                (index, node) = (nearer.0, nearer.1);
                continue;
            }
        }
        index = loop {
            match pending.pop() {
                Some((index, entry)) if entry <= far => break index,
                Some(_) => {}
                None => return Some(()),
            }
        };
        node = nodes.get(index as usize)?;
    }
}
