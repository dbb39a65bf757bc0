//! A bounding volume hierarchy that is a field of your own derived struct, and that WGSL and
//! `no_std` Rust both trace in place.
//!
//! ```
//! # #[cfg(feature = "obvhs")] {
//! use dunnage::{Deserialiser, DeviceData, Serialiser};
//! use dunnage_kernels::bvh::{Builder, Bvh, Mesh, Ray, Tracer};
//! use glam::Vec3;
//!
//! #[derive(DeviceData)]
//! struct Scene {
//!     colour: [u8; 3],
//!     bvh: Bvh,
//! }
//!
//! let mesh = Mesh { positions: &[Vec3::X, Vec3::Y, Vec3::Z], triangles: &[[0, 1, 2]] };
//! let scene = Scene { colour: [200, 90, 40], bvh: Builder::default().mesh(mesh)? };
//!
//! // For a shader whose binding is called `scene`:
//! assert!(scene.bvh.wgsl("scene_bvh").contains("fn scene_bvh_closest("));
//!
//! // For Rust, on the same bytes:
//! let mut stream = Serialiser::<16>::new();
//! stream.write(&scene)?;
//! let tracer = Tracer::new(Deserialiser::<16>::new(stream.as_bytes()).view::<Scene>()?.bvh)?;
//! let hit = tracer.closest(&Ray::new(Vec3::ZERO, Vec3::ONE)).unwrap();
//! assert!((hit.t - 1.0 / 3.0).abs() < 1e-6);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/bvh.md` gives the formats and the guarantees.

mod bounds;
#[cfg(feature = "build")]
mod build;
mod compact;
mod error;
mod quad;
mod ray;
mod records;
pub mod reference;
#[cfg(feature = "alloc")]
mod shader;
mod tracer;
mod validate;
mod wide;

use dunnage::DeviceData;
use glam::Vec3;

pub use bounds::Bounds;
#[cfg(feature = "build")]
pub use build::{Builder, Changes, Geometry, Instance, Mesh, Node, NodeList, weld};
pub use compact::CompactNode;
pub use error::{Error, Place};
pub use quad::TOLERANCE;
pub use ray::{Hit, Ray};
pub use records::{Format, Leaves, Shape};
pub use tracer::Tracer;
pub use wide::WideNode;

use quad::Quad;
use records::{Placement, Tree};

/// The most nodes on a path down one tree.
pub const MAX_DEPTH: usize = 128;

/// The most slots in a tree. A slot is one or two triangles, an instance or a primitive of your own.
pub const MAX_SLOTS: usize = (1 << 24) - 1;

/// The greatest magnitude of a coordinate.
pub const MAX_COORDINATE: f32 = 1e30;

/// From 2^-90 to 2^90, which keeps a ray's reciprocals finite.
const SCALES: core::ops::RangeInclusive<f32> = f32::from_bits(37 << 23)..=f32::from_bits(217 << 23);

#[cfg(feature = "alloc")]
type Array<T> = alloc::vec::Vec<T>;
/// With no allocator a tree is only ever viewed, and this gives the same bytes and fingerprint.
#[cfg(not(feature = "alloc"))]
type Array<T> = dunnage::ArrayRef<'static, T>;

/// A tree over triangles, instances of meshes, or your own primitives.
///
/// It is one type whatever its [`Shape`]. The arrays that a shape does not use are empty.
#[derive(Clone, Debug, DeviceData)]
pub struct Bvh {
    shape: Shape,
    top: Tree,
    // A shader follows every length prefix before the last array that it uses, so the default
    // shape's arrays come first.
    #[dunnage(align = 64)]
    wide: Array<WideNode>,
    quads: Array<Quad>,
    /// For each half of each quad, which triangle it is.
    labels: Array<u32>,
    compact: Array<CompactNode>,
    /// For each slot of a top tree, which instance or primitive it is.
    primitives: Array<u32>,
    meshes: Array<Tree>,
    instances: Array<Placement>,
    #[dunnage(align = 8)]
    short_quads: Array<[u16; 4]>,
    /// The first vertex of each block of `short_quads`.
    blocks: Array<u32>,
    vertices: Array<Vec3>,
}

/// A [`Bvh`] read in place. Give it to [`Tracer::new`].
pub type BvhView<'a> = dunnage::View<'a, Bvh>;

impl Bvh {
    /// What its WGSL depends on.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The box around everything in it.
    pub fn bounds(&self) -> Bounds {
        self.top.bounds
    }

    /// How many triangles, instances or boxes it was built from.
    pub fn primitive_count(&self) -> u32 {
        self.top.primitives
    }

    /// The bytes that its nodes take.
    pub fn node_bytes(&self) -> usize {
        self.wide.len() * size_of::<WideNode>() + self.compact.len() * size_of::<CompactNode>()
    }
}

/// The tree over nothing.
impl Default for Bvh {
    fn default() -> Self {
        Self {
            shape: Shape::default(),
            top: Tree { scale: 1.0, ..Tree::default() },
            meshes: Array::default(),
            instances: Array::default(),
            wide: Array::default(),
            compact: Array::default(),
            quads: Array::default(),
            short_quads: Array::default(),
            blocks: Array::default(),
            vertices: Array::default(),
            labels: Array::default(),
            primitives: Array::default(),
        }
    }
}
