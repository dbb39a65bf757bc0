//! The trees that ours are measured against, all from obvhs with the settings that ours use.

use std::time::Duration;

use dunnage::DeviceData;
use dunnage::layout::Layout;
use dunnage::rules::Storage;
use dunnage_kernels::bvh::reference::Corners;
use dunnage_kernels::bvh::{Bounds, CompactNode, Ray};
use glam::{UVec2, UVec4, Vec3};
use obvhs::BvhBuildParams;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2_from_tris;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::RayHit;
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;

/// A tree and its traversal, for a device.
pub struct Peer {
    pub node_layout: Layout,
    pub nodes: Vec<u32>,
    pub triangles: Vec<StoredTriangle>,
    pub wgsl: String,
}

impl Peer {
    pub fn bytes(&self) -> usize {
        4 * self.nodes.len() + 48 * self.triangles.len()
    }
}

#[derive(DeviceData)]
pub struct StoredTriangle {
    corner: Vec3,
    index: u32,
    first_edge: Vec3,
    second_edge: Vec3,
}

#[derive(DeviceData)]
struct BinaryNode {
    low: Vec3,
    count: u32,
    high: Vec3,
    first: u32,
}

pub struct Peers {
    triangles: Vec<Triangle>,
    binary: Bvh2,
    cwbvh: CwBvh,
}

impl Peers {
    pub fn new(corners: &[Corners]) -> Self {
        let triangle = |&[a, b, c]: &Corners| Triangle { v0: a.into(), v1: b.into(), v2: c.into() };
        let triangles: Vec<_> = corners.iter().map(triangle).collect();
        let (settings, time) = (BvhBuildParams::medium_build(), &mut Duration::default());
        // A device tests a triangle about as quickly as two boxes, so the CPU's default of 3 for
        // the cost of a step would leave this peer with leaves that are too large.
        let binary = build_bvh2_from_tris(
            &triangles,
            BvhBuildParams { collapse_traversal_cost: 1.0, ..settings },
            time,
        );
        Self { binary, cwbvh: build_cwbvh_from_tris(&triangles, settings, time), triangles }
    }

    pub fn binary(&self) -> Peer {
        let node = |node: &obvhs::bvh2::node::Bvh2Node| {
            [
                words(node.aabb().min.into(), node.prim_count),
                words(node.aabb().max.into(), node.first_index),
            ]
        };
        let nodes = self.binary.nodes.iter().flat_map(node).flatten().collect();
        self.peer::<BinaryNode>(
            nodes,
            &self.binary.primitive_indices,
            include_str!("binary.wgsl"),
            self.binary.depth(0),
        )
    }

    pub fn unordered(&self) -> Peer {
        fn flatten(tree: &Bvh2, index: u32, nodes: &mut Vec<CompactNode>) {
            let (source, place) = (tree.nodes[index as usize], nodes.len());
            let mut node = CompactNode { link: source.first_index, ..CompactNode::default() };
            node.set_bounds(
                Bounds { min: source.aabb().min.into(), max: source.aabb().max.into() },
                1.0,
            );
            nodes.push(node);
            if !source.is_leaf() {
                flatten(tree, source.first_index, nodes);
                nodes[place] =
                    CompactNode { link: nodes.len() as u32, geometry: CompactNode::INNER, ..node };
                flatten(tree, source.first_index + 1, nodes);
            }
        }
        let settings = BvhBuildParams { max_prims_per_leaf: 1, ..BvhBuildParams::medium_build() };
        let tree = build_bvh2_from_tris(&self.triangles, settings, &mut Duration::default());
        let mut nodes = Vec::new();
        flatten(&tree, 0, &mut nodes);
        let encode = |node: &CompactNode| {
            let [x, y, z] = node.extent.map(|side| u32::from(side.to_bits()));
            words(node.min, node.link)
                .into_iter()
                .chain([x | y << 16, z | u32::from(node.geometry) << 16])
        };
        let nodes = nodes.iter().flat_map(encode).collect();
        self.peer::<[UVec2; 3]>(
            nodes,
            &tree.primitive_indices,
            include_str!("unordered.wgsl"),
            tree.depth(0),
        )
    }

    /// Two ways to write the loop: all of a node's triangles in one pass, or one in each.
    pub fn cwbvh(&self) -> [Peer; 2] {
        let depth = self.cwbvh.validate(&self.triangles, false).max_depth as usize;
        ["while", "if"].map(|step| {
            let wgsl = include_str!("cwbvh.wgsl").replace("LEAF_STEP", step);
            self.peer::<[UVec4; 5]>(
                bytemuck::cast_slice(&self.cwbvh.nodes).to_vec(),
                &self.cwbvh.primitive_indices,
                &wgsl,
                depth,
            )
        })
    }

    /// obvhs's own traversal of its CwBvh, over its fastest triangles in the tree's order.
    pub fn cwbvh_in_rust(&self) -> impl Fn(&Ray) -> Option<(f32, u32)> {
        let order = &self.cwbvh.primitive_indices;
        let triangles: Vec<_> =
            order.iter().map(|&index| RtTriangle::from(&self.triangles[index as usize])).collect();
        move |ray| {
            let ray =
                obvhs::ray::Ray::new(ray.origin.into(), ray.direction.into(), ray.t_min, ray.t_max);
            let mut hit = RayHit::none();
            let found =
                self.cwbvh.ray_traverse(ray, &mut hit, |ray, slot| triangles[slot].intersect(ray));
            found.then(|| (hit.t, order[hit.primitive_id as usize]))
        }
    }

    fn peer<Node: DeviceData>(
        &self,
        nodes: Vec<u32>,
        order: &[u32],
        traversal: &str,
        depth: usize,
    ) -> Peer {
        let triangle = |&index: &u32| {
            let Triangle { v0, v1, v2 } = self.triangles[index as usize];
            let [corner, first_edge, second_edge] = [v0, v1 - v0, v2 - v0].map(Vec3::from);
            StoredTriangle { corner, index, first_edge, second_edge }
        };
        Peer {
            node_layout: Layout::of::<[Node], Storage>(),
            nodes,
            triangles: order.iter().map(triangle).collect(),
            wgsl: traversal.replace("DEPTH", &(depth + 1).to_string()) + include_str!("peer.wgsl"),
        }
    }
}

fn words(vector: Vec3, last: u32) -> [u32; 4] {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), last]
}
