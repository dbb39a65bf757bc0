//! Chooses which of a binary tree's nodes each format keeps, and lays them out with no boxes yet.
//!
//! Both choices minimise the surface area heuristic exactly, from the leaves up.

use alloc::vec;
use alloc::vec::Vec;

use super::super::{CompactNode, WideNode};
use super::binary::{Binary, Branch};

/// The items in the order of their slots, and the most nodes on a path from the root.
#[derive(Default)]
pub(super) struct Collapsed {
    pub items: Vec<u32>,
    pub depth: u32,
}

pub(super) struct CompactCollapse<'a> {
    pub tree: &'a Binary,
    pub areas: &'a [f32],
    /// What testing two boxes costs, where testing one slot costs 1.
    pub step_cost: f32,
    pub geometry: u16,
    pub first_slot: u32,
}

impl CompactCollapse<'_> {
    pub fn append_to(&self, nodes: &mut Vec<CompactNode>) -> Collapsed {
        let is_leaf = self.leaves();
        let mut depth = 0;
        let mut pending = Vec::from_iter(self.tree.root().map(|root| (root, 1, None)));
        while let Some((branch, level, parent)) = pending.pop() {
            let index = nodes.len();
            if let Some(parent) = parent {
                let parent: &mut CompactNode = &mut nodes[parent];
                parent.link = index as u32;
            }
            depth = depth.max(level);
            let (link, geometry) = match self.tree.children(branch) {
                Some([first, second]) if !is_leaf[branch.node] => {
                    pending.extend([(second, level + 1, Some(index)), (first, level + 1, None)]);
                    (0, CompactNode::INNER)
                }
                _ => {
                    let extra = (branch.size as u32 - 1) << CompactNode::COUNT_SHIFT;
                    ((self.first_slot + branch.first as u32) | extra, self.geometry)
                }
            };
            nodes.push(CompactNode { link, geometry, ..CompactNode::default() });
        }
        Collapsed { items: self.tree.items.clone(), depth }
    }

    fn leaves(&self) -> Vec<bool> {
        let mut is_leaf = vec![true; self.areas.len()];
        let mut costs = self.areas.to_vec();
        for (node, area) in self.areas.iter().enumerate().rev() {
            let Some([left, right]) = self.tree.child_nodes(node) else { continue };
            let as_inner = area * self.step_cost + costs[left] + costs[right];
            let as_leaf = area * self.tree.size(node) as f32;
            is_leaf[node] = as_leaf <= as_inner && self.tree.size(node) <= CompactNode::MAX_SLOTS;
            costs[node] = if is_leaf[node] { as_leaf } else { as_inner };
        }
        is_leaf
    }
}

const WIDTH: usize = WideNode::WIDTH;

pub(super) struct WideCollapse<'a> {
    tree: &'a Binary,
    /// Entry `i` is the least area of wide nodes that holds the subtree as `i + 1` children or
    /// fewer. Every slot has a box of its own whatever is chosen, so slots cost nothing here.
    costs: Vec<[f32; WIDTH - 1]>,
}

impl<'a> WideCollapse<'a> {
    pub fn new(tree: &'a Binary, areas: &[f32]) -> Self {
        let mut this = Self { tree, costs: vec![[0.0; WIDTH - 1]; areas.len()] };
        for (node, area) in areas.iter().enumerate().rev() {
            let Some(children) = tree.child_nodes(node) else { continue };
            let mut costs = [area + this.best_share(children, WIDTH).1; WIDTH - 1];
            for places in 2..WIDTH {
                costs[places - 1] = this.best_share(children, places).1.min(costs[0]);
            }
            this.costs[node] = costs;
        }
        this
    }

    /// How many of the places the left child should have, and what both then cost.
    fn best_share(&self, [left, right]: [usize; 2], places: usize) -> (usize, f32) {
        let cost =
            |share: usize| self.costs[left][share - 1] + self.costs[right][places - share - 1];
        let shares = (2..places).map(|share| (share, cost(share)));
        shares.fold((1, cost(1)), |best, other| if other.1 < best.1 { other } else { best })
    }

    fn spread(&self, branch: Branch, places: usize, children: &mut Vec<Branch>) {
        if let Some([left, right]) = self.tree.children(branch).filter(|_| places > 1) {
            let (share, cost) = self.best_share([left.node, right.node], places);
            if places == WIDTH || cost <= self.costs[branch.node][0] {
                self.spread(left, share, children);
                return self.spread(right, places - share, children);
            }
        }
        children.push(branch);
    }

    pub fn append_to(&self, nodes: &mut Vec<WideNode>, first_slot: u32) -> Collapsed {
        let mut collapsed = Collapsed::default();
        let mut pending = Vec::from_iter(self.tree.root().map(|root| (root, 1, nodes.len())));
        nodes.resize(nodes.len() + pending.len(), WideNode::default());
        let mut children = Vec::new();
        while let Some((branch, level, index)) = pending.pop() {
            self.spread(branch, WIDTH, &mut children);
            let slot = |items: &[u32]| first_slot + items.len() as u32;
            let first_leaf = slot(&collapsed.items);
            let leaves = children.extract_if(.., |child| child.size == 1);
            collapsed.items.extend(leaves.map(|leaf| self.tree.items[leaf.first]));
            let inner = nodes.len()..nodes.len() + children.len();
            nodes.resize(inner.end, WideNode::default());
            nodes[index] = WideNode::new(
                inner.start as u32..inner.end as u32,
                first_leaf..slot(&collapsed.items),
            );
            pending.extend(
                children.drain(..).zip(inner).map(|(child, index)| (child, level + 1, index)).rev(),
            );
            collapsed.depth = collapsed.depth.max(level);
        }
        collapsed
    }
}
