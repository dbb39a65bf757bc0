//! Building and refitting.
//!
//! Triangles are paired, a binary tree is made over the pairs or taken from the caller, its nodes
//! are collapsed into the format, and the boxes are fitted.

mod binary;
mod changes;
#[cfg(feature = "obvhs")]
mod clustering;
mod collapse;
mod fit;
mod instance;
mod mesh;
mod pairing;
mod refit;
mod welded;

use alloc::vec::Vec;

pub use binary::{Node, NodeList};
pub use changes::Changes;
pub use instance::Instance;
pub use mesh::{Mesh, weld};

use super::quad::Label;
use super::{Bounds, Bvh, Error, Format, Leaves, MAX_SLOTS, Place, Shape, Tree};
use binary::Binary;
use collapse::{CompactCollapse, WideCollapse};
use mesh::Pair;

/// How triangles are stored. Neither loses a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Geometry {
    /// Corners inline, about 30 bytes a triangle.
    #[default]
    Fast,
    /// Identical vertices welded and named by 16-bit indices, about 15 bytes a triangle.
    Small,
}

/// Makes trees. The default is the `wide` format with `fast` geometry.
///
/// Each method fails with an [`Error`] that names the triangle, box, instance or node at fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Builder {
    /// How the nodes are stored.
    pub format: Format,
    /// How triangles are stored.
    pub geometry: Geometry,
}

#[cfg(feature = "obvhs")]
impl Builder {
    /// A tree over one mesh, built on all cores.
    pub fn mesh(self, mesh: Mesh<'_>) -> Result<Bvh, Error> {
        let mut bvh = self.start(false);
        mesh.check(Place::Triangle)?;
        bvh.top = bvh.append_clustered(&mesh)?;
        Ok(bvh)
    }

    /// A tree over instances, each of which places one of the meshes.
    pub fn instances(self, meshes: &[Mesh<'_>], instances: &[Instance]) -> Result<Bvh, Error> {
        at_most("meshes", meshes.len(), super::CompactNode::INNER.into())?;
        at_most("instances", instances.len(), MAX_SLOTS)?;
        let mut bvh = self.start(true);
        for (index, mesh) in meshes.iter().enumerate() {
            mesh.check(|triangle| Place::TriangleOfMesh { mesh: index, triangle })?;
            let tree = bvh.append_clustered(mesh)?;
            bvh.meshes.push(tree);
        }
        bvh.instances = refit::placements(instances)?;
        let boxes = refit::instance_boxes(&bvh.instances, &bvh.meshes)?;
        bvh.append_top(&clustering::cluster(&boxes)?, &boxes)?;
        Ok(bvh)
    }

    /// A tree over your own primitives, given the box of each.
    pub fn boxes(self, boxes: &[Bounds]) -> Result<Bvh, Error> {
        check_boxes(boxes)?;
        self.custom(&clustering::cluster(boxes)?, boxes)
    }
}

impl Builder {
    /// One mesh under another builder's tree. Sibling triangles that share an edge are paired.
    pub fn mesh_with_tree(self, mesh: Mesh<'_>, list: NodeList<'_>) -> Result<Bvh, Error> {
        mesh.check(Place::Triangle)?;
        let mut pairs = Vec::new();
        let tree = Binary::from_list(list, mesh.triangles.len())?.merge_siblings(|triangles| {
            pairs.push(match *triangles {
                [triangle] => pairing::alone(triangle),
                [first, second] => pairing::join(&mesh, [first, second])?,
                _ => return None,
            });
            Some(pairs.len() as u32 - 1)
        });
        let mut bvh = self.start(false);
        bvh.top = bvh.append_mesh(&mesh, &pairs, &tree, &pair_boxes(&mesh, &pairs))?;
        Ok(bvh)
    }

    /// Your own primitives under another builder's tree.
    pub fn boxes_with_tree(self, boxes: &[Bounds], list: NodeList<'_>) -> Result<Bvh, Error> {
        check_boxes(boxes)?;
        self.custom(&Binary::from_list(list, boxes.len())?, boxes)
    }

    fn custom(self, tree: &Binary, boxes: &[Bounds]) -> Result<Bvh, Error> {
        let mut bvh = self.start(false);
        bvh.shape.leaves = Leaves::Custom;
        bvh.append_top(tree, boxes)?;
        Ok(bvh)
    }

    fn start(self, instanced: bool) -> Bvh {
        let leaves = match self.geometry {
            Geometry::Fast => Leaves::Fast,
            Geometry::Small => Leaves::Small,
        };
        Bvh { shape: Shape { format: self.format, leaves, instanced, depth: 0 }, ..Bvh::default() }
    }
}

impl Bvh {
    #[cfg(feature = "obvhs")]
    fn append_clustered(&mut self, mesh: &Mesh<'_>) -> Result<Tree, Error> {
        let pairs = pairing::pair_up(mesh);
        let boxes = pair_boxes(mesh, &pairs);
        self.append_mesh(mesh, &pairs, &clustering::cluster(&boxes)?, &boxes)
    }

    fn append_mesh(
        &mut self,
        mesh: &Mesh<'_>,
        pairs: &[Pair],
        tree: &Binary,
        boxes: &[Bounds],
    ) -> Result<Tree, Error> {
        // Bigger leaves mean fewer nodes, which is what `small` is chosen for.
        let step_cost = if self.shape.leaves == Leaves::Small { 3.0 } else { 1.0 };
        let (tree, items) = self.append_nodes(tree, boxes, self.labels.len() / 2, step_cost)?;
        self.labels
            .extend(items.iter().flat_map(|&item| pairs[item as usize].map(|label| label.0)));
        let quads = self.quads_of(&tree, mesh)?;
        Ok(self.fit_mesh(
            Tree { primitives: mesh.triangles.len() as u32, ..tree },
            quads,
            &mut Changes::default(),
        ))
    }

    fn append_top(&mut self, tree: &Binary, boxes: &[Bounds]) -> Result<(), Error> {
        // An instance, or a primitive of unknown cost, is always worth a box of its own.
        (self.top, self.primitives) = self.append_nodes(tree, boxes, 0, 0.0)?;
        self.fit_top(boxes, &mut Changes::default());
        Ok(())
    }

    fn append_nodes(
        &mut self,
        tree: &Binary,
        boxes: &[Bounds],
        first_slot: usize,
        step_cost: f32,
    ) -> Result<(Tree, Vec<u32>), Error> {
        at_most("leaves", first_slot + tree.items.len(), MAX_SLOTS)?;
        let (root, first_slot, areas) = (self.node_count(), first_slot as u32, &tree.areas(boxes));
        let collapsed = match self.shape.format {
            Format::Wide => WideCollapse::new(tree, areas).append_to(&mut self.wide, first_slot),
            Format::Compact => {
                let geometry = (self.meshes.len() % usize::from(super::CompactNode::INNER)) as u16;
                CompactCollapse { tree, areas, step_cost, geometry, first_slot }
                    .append_to(&mut self.compact)
            }
        };
        at_most("wide nodes", self.wide.len(), MAX_SLOTS)?;
        self.shape.depth = self.shape.depth.max(collapsed.depth as u8);
        let tree = Tree {
            root,
            nodes: self.node_count() - root,
            first_slot,
            slots: collapsed.items.len() as u32,
            primitives: boxes.len() as u32,
            ..Tree::default()
        };
        Ok((tree, collapsed.items))
    }

    fn node_count(&self) -> u32 {
        (self.wide.len() + self.compact.len()) as u32
    }
}

fn pair_boxes(mesh: &Mesh<'_>, pairs: &[Pair]) -> Vec<Bounds> {
    pairs.iter().map(|pair| mesh.bounds(pair.map(Label::triangle))).collect()
}

fn check_boxes(boxes: &[Bounds]) -> Result<(), Error> {
    at_most("boxes", boxes.len(), MAX_SLOTS)?;
    for (index, bounds) in boxes.iter().enumerate() {
        let place = Place::Box(index);
        mesh::check_point(bounds.min, place).and(mesh::check_point(bounds.max, place))?;
        if bounds.min.cmpgt(bounds.max).any() {
            return Err(Error::Inverted { place });
        }
    }
    Ok(())
}

fn at_most(kind: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooMany { kind, count, limit }) }
}
