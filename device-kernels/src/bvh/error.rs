//! What can be wrong with a mesh, a node list or a stored tree.

use super::{MAX_COORDINATE, MAX_DEPTH};

/// Why a tree could not be built, refitted or opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("{place} has a coordinate that is NaN or infinite")]
    NotFinite { place: Place },
    #[error("{place} has a coordinate beyond the limit of {MAX_COORDINATE:e}")]
    TooFar { place: Place },
    #[error("{place} has a minimum above its maximum")]
    Inverted { place: Place },
    #[error("{place} names {kind} {index}, but there are only {count}")]
    OutOfRange { place: Place, kind: &'static str, index: u64, count: usize },
    #[error("instance {instance} has a transform that cannot be inverted")]
    Singular { instance: usize },
    #[error("{count} {kind} are more than the limit of {limit}")]
    TooMany { kind: &'static str, count: usize, limit: usize },
    #[error("node {node} is reached twice, so the nodes do not form a tree")]
    NotATree { node: u32 },
    #[error("node {node} is a leaf with nothing in it")]
    EmptyLeaf { node: u32 },
    #[error("node {node} is deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep { node: u32 },
    #[error("no leaf holds primitive {primitive}, so no ray could hit it")]
    Unreached { primitive: usize },
    #[error(
        "a refit needs the {kind} that the tree was built from; build a new tree to change them"
    )]
    Changed { kind: &'static str },
    #[error("the stored tree is damaged: {field}[{index}] {problem}")]
    Damaged { field: &'static str, index: u32, problem: &'static str },
}

/// The part of the input that an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Place {
    #[error("triangle {0}")]
    Triangle(usize),
    #[error("triangle {triangle} of mesh {mesh}")]
    TriangleOfMesh { mesh: usize, triangle: usize },
    #[error("box {0}")]
    Box(usize),
    #[error("instance {0}")]
    Instance(usize),
    #[error("node {0}")]
    Node(u32),
    #[error("entry {0} of the order")]
    Entry(usize),
    #[error("the refit")]
    Refit,
}
