//! The small records that describe a stored tree.

use dunnage::DeviceData;
use glam::{Vec3, Vec4};

use super::{Bounds, Ray};

/// How the nodes are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, DeviceData)]
#[repr(u8)]
pub enum Format {
    /// Eight children in 64 bytes. The smaller tree, and usually the faster.
    #[default]
    Wide,
    /// A binary tree of 24-byte nodes. It needs the least code and stack.
    Compact,
}

/// What the leaves are, and how they are stored. Both ways to store triangles are lossless.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, DeviceData)]
#[repr(u8)]
pub enum Leaves {
    /// Triangles with their corners inline.
    #[default]
    Fast,
    /// Triangles as 16-bit indices into welded vertices.
    Small,
    /// Indices of your own primitives.
    Custom,
}

/// Everything about a tree that its WGSL depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, DeviceData)]
#[repr(C, align(4))]
pub struct Shape {
    /// How the nodes are stored.
    pub format: Format,
    /// What the leaves are.
    pub leaves: Leaves,
    /// Whether a top tree of instances stands over the meshes.
    pub instanced: bool,
    /// The most nodes on any path down one tree. A shader also walks any shallower tree.
    pub depth: u8,
}

/// One tree's share of the node and slot arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceData)]
#[repr(C)]
pub struct Tree {
    /// The exact box around its contents.
    pub bounds: Bounds,
    /// The power of two that `compact` extents are multiples of.
    pub scale: f32,
    /// Its first node.
    pub root: u32,
    /// How many nodes it has. An empty tree has none.
    pub nodes: u32,
    /// Its first slot.
    pub first_slot: u32,
    /// How many slots it has.
    pub slots: u32,
    /// How many triangles, instances or boxes it was built from.
    pub primitives: u32,
}

/// An instance as it is stored.
#[derive(Clone, Copy, Debug, PartialEq, DeviceData)]
#[repr(C)]
pub struct Placement {
    /// The rows of the matrix that takes a direction into the mesh's space. The fourth column is
    /// where the mesh's origin lies in the world. Subtracting that first keeps a ray's precision
    /// near an instance that is far from the origin.
    pub rows: [Vec4; 3],
    /// The mesh that is placed.
    pub mesh: u32,
}

impl Placement {
    pub(super) fn position(&self) -> Vec3 {
        self.rows.map(|row| row.w).into()
    }

    pub(super) fn to_local(self, ray: &Ray) -> Ray {
        let turn = |v: Vec3| Vec3::from(self.rows.map(|row| row.truncate().dot(v)));
        Ray { origin: turn(ray.origin - self.position()), direction: turn(ray.direction), ..*ray }
    }

    pub(super) fn normal_to_world(&self, normal: Vec3) -> Vec3 {
        let [x, y, z] = self.rows;
        (x * normal.x + y * normal.y + z * normal.z).truncate()
    }
}

/// `small` geometry is welded in blocks of this many quads, whose corners 16 bits can always count.
pub(super) const BLOCK: usize = 1 << 14;
