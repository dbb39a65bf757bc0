//! The `wide` format: eight children in a 64-byte node.
//!
//! Each child's box is six planes of seven bits on a grid that belongs to the node. The bit saved
//! on each plane makes room for a full-precision origin and the links, so a node is four vector
//! loads from one cache line. Children are visited in order of distance, which leaves their order
//! in the node free: inner nodes come first, then leaves, and each kind is stored consecutively.

mod walk;

use core::ops::Range;

use dunnage::DeviceData;
use glam::{UVec3, Vec3, Vec3A};
pub(super) use walk::walk;

use super::Bounds;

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

const PLANE_BITS: usize = 7;
const LAST_PLANE: u32 = (1 << PLANE_BITS) - 1;

/// A step is a float with two bits of mantissa, counted up from the tree's least step.
const STEP_SHIFT: u32 = 21;

/// Low enough to be no limit on precision, and high enough to keep the slack of a box with no
/// size clear of the subnormals.
#[inline(always)]
fn least_step(scale: f32) -> u32 {
    scale.to_bits().max((17 + 45) << 23) - (45 << 23)
}

#[inline(always)]
fn step(scale: f32, code: u32) -> f32 {
    f32::from_bits(least_step(scale) + (code << STEP_SHIFT))
}

#[inline(always)]
fn spare_byte(low: u32, high: u32) -> u32 {
    low >> 28 | high >> 28 << 4
}

#[inline]
fn pack_row(plane: impl Fn(usize) -> u32, spare: u32) -> [u32; 2] {
    let word = |four: Range<usize>, spare| {
        four.rfold(spare, |word, child| word << PLANE_BITS | plane(child))
    };
    [word(0..4, spare & 15), word(4..8, spare >> 4)]
}

/// Eight roundings, where finding a place on the grid makes four.
const PLANE_DOUBT: f32 = 1.0 / (1 << 21) as f32;

/// Adding 2^23 leaves a whole number in a float's low bits, and is quicker than a cast.
#[inline]
fn plane_below(place: Vec3A) -> UVec3 {
    let raised = place.min(Vec3A::splat(LAST_PLANE as f32)).floor() + (1 << 23) as f32;
    UVec3::new(raised.x.to_bits(), raised.y.to_bits(), raised.z.to_bits()) & LAST_PLANE
}

impl WideNode {
    /// The most children that a node has.
    pub const WIDTH: usize = 8;

    /// A node with these children and no boxes yet. Both ranges must start below 2^24.
    pub fn new(inner: Range<u32>, slots: Range<u32>) -> Self {
        let (inner_count, count) = (inner.len() as u32, (inner.len() + slots.len()) as u32);
        let planes = [0, 8, 16].map(|shift| {
            let [low, high] = pack_row(|_| 0, slots.start >> shift & 255);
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
        let byte = |axis: usize| spare_byte(self.planes[axis][2], self.planes[axis][3]);
        let first = byte(0) | byte(1) << 8 | byte(2) << 16;
        first..first + (self.children >> 28).saturating_sub(self.children >> 24 & 15)
    }

    /// Sets the grid, and each child's box to one on the grid that contains it. Returns the box
    /// around them all. No side may be longer than 2^15 times the tree's power-of-two scale.
    pub fn set_bounds(&mut self, children: &[Bounds], scale: f32) -> Bounds {
        let whole: Bounds = children.iter().copied().collect();
        self.origin = whole.min;
        let needed = (whole.max.as_dvec3() - whole.min.as_dvec3()) / f64::from(LAST_PLANE);
        let code = |needed: f64| {
            let below = (needed as f32).to_bits().saturating_sub(least_step(scale)) >> STEP_SHIFT;
            below + u32::from(f64::from(step(scale, below)) < needed)
        };
        let codes = [code(needed.x), code(needed.y), code(needed.z)];
        let density = Vec3A::from(codes.map(|code| step(scale, code))).recip();

        let mut lower = [UVec3::splat(LAST_PLANE); Self::WIDTH];
        let mut upper = [UVec3::ZERO; Self::WIDTH];
        for ((child, lower), upper) in children.iter().zip(&mut lower).zip(&mut upper) {
            let offset = |at: Vec3| Vec3A::from(at) - Vec3A::from(whole.min);
            let (min, max) = (offset(child.min), offset(child.max));
            *lower = plane_below(min * density * (1.0 - PLANE_DOUBT));
            let above = Vec3A::select(max.cmpgt(Vec3A::ZERO), Vec3A::ONE, Vec3A::ZERO);
            *upper = plane_below(max * density * (1.0 + PLANE_DOUBT) + above);
        }
        for (axis, words) in self.planes.iter_mut().enumerate() {
            let [a, b] = pack_row(|child| lower[child][axis], codes[axis]);
            let [c, d] = pack_row(|child| upper[child][axis], spare_byte(words[2], words[3]));
            *words = [a, b, c, d];
        }
        whole
    }

    /// The decoded box of a child.
    pub fn child_bounds(&self, child: usize, scale: f32) -> Bounds {
        let [min, max] = [0, 2].map(|row| {
            let offset = |words: [u32; 4]| {
                let plane = words[row + child / 4] >> (child % 4 * PLANE_BITS) & LAST_PLANE;
                plane as f32 * step(scale, spare_byte(words[0], words[1]))
            };
            self.origin + Vec3::from(self.planes.map(offset))
        });
        Bounds { min, max }
    }
}
