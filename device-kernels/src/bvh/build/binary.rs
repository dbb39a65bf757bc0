//! The binary tree that both formats are made from, and the node lists that it comes from.

use alloc::vec;
use alloc::vec::Vec;

use super::super::{Bounds, Error, MAX_DEPTH, MAX_SLOTS, Place};
use super::at_most;

/// A node of any builder's binary tree. It has no box: boxes are always recomputed, so that they
/// are certain to contain their contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// The indices of two other nodes.
    Inner(u32, u32),
    /// A run of [`NodeList::order`], of any length but zero.
    Leaf {
        /// Where the run starts.
        first: u32,
        /// How long it is.
        count: u32,
    },
}

/// Any builder's binary tree.
#[derive(Clone, Copy, Debug)]
pub struct NodeList<'a> {
    /// The nodes, with the root first.
    pub nodes: &'a [Node],
    /// The primitives' indices. Each must be in a leaf, and may be in several.
    pub order: &'a [u32],
}

/// A binary tree with one item in each leaf.
///
/// Nodes are in depth-first order and the items under a node are consecutive, so the number of
/// items under each node is the whole structure.
pub(super) struct Binary {
    sizes: Vec<u32>,
    pub items: Vec<u32>,
}

/// A node of a [`Binary`] tree, and the items under it.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub node: usize,
    pub first: usize,
    pub size: usize,
}

/// Stands for an inner node's size until [`fill_sizes`] has run.
const UNSIZED: u32 = 0;

impl Binary {
    /// Validates a caller's tree over `count` primitives.
    pub fn from_list(list: NodeList<'_>, count: usize) -> Result<Self, Error> {
        let tree = Self::flatten(list.nodes.len(), |node| list.nodes[node], list.order, MAX_DEPTH)?;
        if let Some(entry) = list.order.iter().position(|&item| item as usize >= count) {
            let (place, index) = (Place::Entry(entry), list.order[entry].into());
            return Err(Error::OutOfRange { place, kind: "primitive", index, count });
        }
        let mut reached = vec![false; count];
        tree.items.iter().for_each(|&item| reached[item as usize] = true);
        match reached.iter().position(|reached| !reached) {
            Some(primitive) => Err(Error::Unreached { primitive }),
            None => Ok(tree.no_deeper_than(MAX_DEPTH)),
        }
    }

    pub fn flatten(
        count: usize,
        node_at: impl Fn(usize) -> Node,
        order: &[u32],
        max_depth: usize,
    ) -> Result<Self, Error> {
        let mut tree =
            Self { sizes: Vec::with_capacity(count), items: Vec::with_capacity(order.len()) };
        let mut seen = vec![false; count];
        let mut pending = Vec::from_iter((count > 0).then_some((0, 1)));
        while let Some((node, depth)) = pending.pop() {
            let stray = |kind, index, count| Error::OutOfRange {
                place: Place::Node(node),
                kind,
                index,
                count,
            };
            if core::mem::replace(&mut seen[node as usize], true) {
                return Err(Error::NotATree { node });
            }
            if depth > max_depth {
                return Err(Error::TooDeep { node });
            }
            match node_at(node as usize) {
                Node::Inner(left, right) => {
                    if left.max(right) as usize >= count {
                        return Err(stray("node", left.max(right).into(), count));
                    }
                    tree.sizes.push(UNSIZED);
                    pending.extend([(right, depth + 1), (left, depth + 1)]);
                }
                Node::Leaf { count: 0, .. } => return Err(Error::EmptyLeaf { node }),
                Node::Leaf { first, count } => {
                    let run =
                        order.get(first as usize..).and_then(|rest| rest.get(..count as usize));
                    let last = u64::from(first) + u64::from(count) - 1;
                    let run = run.ok_or(stray("entry", last, order.len()))?;
                    at_most(
                        "references to primitives",
                        tree.items.len() + run.len(),
                        2 * MAX_SLOTS,
                    )?;
                    tree.items.extend(run);
                    push_balanced(&mut tree.sizes, count);
                }
            }
        }
        fill_sizes(&mut tree.sizes);
        Ok(tree)
    }

    /// Rebuilds, balanced, each subtree that has only just room to be so.
    pub fn no_deeper_than(self, levels: usize) -> Self {
        let mut sizes = Vec::with_capacity(self.sizes.len());
        let mut pending = Vec::from_iter(self.root().map(|root| (root, 1)));
        while let Some((branch, depth)) = pending.pop() {
            let room = depth + branch.size.next_power_of_two().ilog2() as usize;
            match self.children(branch) {
                Some([left, right]) if room < levels => {
                    sizes.push(branch.size as u32);
                    pending.extend([(right, depth + 1), (left, depth + 1)]);
                }
                _ => push_balanced(&mut sizes, branch.size as u32),
            }
        }
        Self { sizes, ..self }
    }

    /// Renumbers the items. Two sibling leaves become one where `merge` names an item for both.
    pub fn merge_siblings(&self, mut merge: impl FnMut(&[u32]) -> Option<u32>) -> Self {
        let mut merged = Self { sizes: Vec::new(), items: Vec::new() };
        let mut pending = Vec::from_iter(self.root());
        while let Some(branch) = pending.pop() {
            if let Some(item) = merge(self.items_of(branch)) {
                merged.sizes.push(1);
                merged.items.push(item);
            } else {
                merged.sizes.push(UNSIZED);
                pending.extend(self.children(branch).into_iter().flatten().rev());
            }
        }
        fill_sizes(&mut merged.sizes);
        merged
    }

    pub fn root(&self) -> Option<Branch> {
        self.sizes.first().map(|&size| Branch { node: 0, first: 0, size: size as usize })
    }

    pub fn children(&self, Branch { node, first, size }: Branch) -> Option<[Branch; 2]> {
        let [left, right] = self.child_nodes(node)?;
        let on_left = self.sizes[left] as usize;
        Some([
            Branch { node: left, first, size: on_left },
            Branch { node: right, first: first + on_left, size: size - on_left },
        ])
    }

    pub fn child_nodes(&self, node: usize) -> Option<[usize; 2]> {
        (self.sizes[node] > 1).then(|| [node + 1, node + 2 * self.sizes[node + 1] as usize])
    }

    pub fn size(&self, node: usize) -> u32 {
        self.sizes[node]
    }

    pub fn items_of(&self, branch: Branch) -> &[u32] {
        &self.items[branch.first..][..branch.size]
    }

    /// Each node's area, relative to the root's so that any scale fits an `f32`.
    pub fn areas(&self, boxes: &[Bounds]) -> Vec<f32> {
        let whole = boxes.iter().copied().collect::<Bounds>().half_area().max(f64::MIN_POSITIVE);
        let mut areas = vec![0.0; self.sizes.len()];
        let mut items = self.items.iter().rev();
        let mut finished = Vec::new();
        for (area, &size) in areas.iter_mut().zip(&self.sizes).rev() {
            let bounds: Bounds = match size {
                1 => items.next().map(|&item| boxes[item as usize]).into_iter().collect(),
                _ => finished.drain(finished.len() - 2..).collect(),
            };
            // The floor makes fewer nodes the better choice even where nothing has any area.
            *area = ((bounds.half_area() / whole) as f32).max(1e-30);
            finished.push(bounds);
        }
        areas
    }
}

fn push_balanced(sizes: &mut Vec<u32>, size: u32) {
    sizes.push(size);
    if size > 1 {
        push_balanced(sizes, size / 2);
        push_balanced(sizes, size - size / 2);
    }
}

fn fill_sizes(sizes: &mut [u32]) {
    for node in (0..sizes.len()).rev() {
        if sizes[node] == UNSIZED {
            let left = sizes[node + 1];
            sizes[node] = left + sizes[node + 2 * left as usize];
        }
    }
}
