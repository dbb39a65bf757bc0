//! Where every field of a type lies.
//!
//! A type is a [`Kind`] and a list of members. One const solver turns that and a rule set into an
//! [`Extent`] and a [`Placement`] for each member. The derive feeds the solver at compile time, through
//! [`Type`]. A file or a test feeds it at run time, through `LayoutBuilder`. Either way the result can be
//! had as a `Layout`: flat, index-linked data, which is what the generators take.

mod alignment;
#[cfg(feature = "alloc")]
mod builder;
mod constant;
#[cfg(feature = "alloc")]
mod difference;
mod fingerprint;
#[cfg(feature = "alloc")]
mod flat;
mod kind;
#[cfg(feature = "alloc")]
mod limits;
pub(crate) mod message;
mod problem;
mod solver;

pub use alignment::Alignment;
#[cfg(feature = "alloc")]
pub use builder::{LayoutBuilder, LayoutError};
pub use constant::{Member, Place, Tag, Type};
#[cfg(feature = "alloc")]
pub use difference::Difference;
pub use fingerprint::Fingerprint;
#[cfg(feature = "alloc")]
pub use flat::{Field, Layout, Node, NodeId};
pub use kind::{Kind, MemberOptions, Scalar};
pub use problem::Problem;
pub use solver::{Extent, Placement};
