//! Puts the traversal's WGSL together for one shape of tree.

use alloc::format;
use alloc::string::String;

use super::{Bvh, Format, Leaves, Shape};

impl Bvh {
    /// See [`Shape::wgsl`].
    pub fn wgsl(&self, path: &str) -> String {
        self.shape.wgsl(path)
    }
}

impl Shape {
    /// WGSL that traces the tree found at `path`: the binding's name and the field names down to
    /// the tree, joined by underscores as in its generated accessors.
    ///
    /// For `scene_bvh` it declares `scene_bvh_closest`, `scene_bvh_any` and, for triangles,
    /// `scene_bvh_normal`. For your own primitives, it calls a `scene_bvh_intersect` that you
    /// write. Every name that it declares starts with the path, so one shader can hold many trees.
    pub fn wgsl(&self, path: &str) -> String {
        let (format, nodes, walk) = match self.format {
            Format::Wide => {
                ("Wide", include_str!("wgsl/wide_node.wgsl"), include_str!("wgsl/wide.wgsl"))
            }
            Format::Compact => (
                "Compact",
                include_str!("wgsl/compact_node.wgsl"),
                include_str!("wgsl/compact.wgsl"),
            ),
        };
        let walk = |name: &str, test: &str| walk.replace("WALK", name).replace("TEST", test);
        let triangles = |corners: &str| {
            [corners, include_str!("wgsl/quad.wgsl"), &walk("walk_mesh", "test_quad")].join("\n")
        };
        let (leaves, storage) = match self.leaves {
            Leaves::Fast => ("Fast", triangles(include_str!("wgsl/fast.wgsl"))),
            Leaves::Small => ("Small", triangles(include_str!("wgsl/small.wgsl"))),
            Leaves::Custom => ("Custom", walk("walk_top", "test_custom")),
        };
        let top = match self.leaves {
            Leaves::Custom => include_str!("wgsl/custom.wgsl").into(),
            _ if self.instanced => {
                [include_str!("wgsl/instances.wgsl"), &walk("walk_top", "test_instance")].join("\n")
            }
            _ => include_str!("wgsl/mesh.wgsl").into(),
        };
        [include_str!("wgsl/queries.wgsl"), &top, include_str!("wgsl/ray.wgsl"), nodes, &storage]
            .join("\n")
            .replace("FORMAT", &format!("{}u /* {format} */", self.format as u32))
            .replace("LEAVES", &format!("{}u /* {leaves} */", self.leaves as u32))
            .replace("NODES", &format.to_lowercase())
            .replace("INSTANCED", if self.instanced { "true" } else { "false" })
            .replace("DEPTH", &format!("{}u", self.depth.max(1)))
            .replace("bvh_", &format!("{path}_"))
    }
}
