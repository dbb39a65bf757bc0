//! Feeds the solver at run time.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::fingerprint::TypeHash;
use super::limits::{self, Complexity};
use super::solver::Solver;
use super::{Alignment, Field, Kind, Layout, MemberOptions, Node, NodeId, Problem, Type};
use crate::rules::RuleSet;

/// Makes a [`Layout`] for a type that is known only at run time.
#[derive(Clone, Debug)]
pub struct LayoutBuilder {
    rules: RuleSet,
    nodes: Vec<Node>,
    complexity: Vec<Complexity>,
}

impl LayoutBuilder {
    /// An empty builder.
    pub fn new(rules: RuleSet) -> Self {
        Self { rules, nodes: Vec::new(), complexity: Vec::new() }
    }

    /// Adds a type whose members were added before.
    ///
    /// # Errors
    /// If the rules cannot hold it, a member is unknown or repeated, or it is past a limit.
    pub fn add(
        &mut self,
        name: &str,
        kind: Kind,
        align: Alignment,
        members: &[(&str, NodeId, MemberOptions)],
    ) -> Result<NodeId, LayoutError> {
        let error = |member: Option<usize>, cause| LayoutError {
            place: match member {
                Some(index) => format!("{name:.255}.{:.255}", members[index].0),
                None => format!("{name:.255}"),
            },
            cause,
        };
        let (mut names, mut discriminants) = (BTreeSet::new(), BTreeSet::new());
        for (index, (name, node, options)) in members.iter().enumerate() {
            if node.0 >= self.nodes.len() {
                return Err(error(Some(index), "its type is not declared"));
            }
            if !names.insert(name)
                || (matches!(kind, Kind::Enum(_)) && !discriminants.insert(options.discriminant))
            {
                return Err(error(Some(index), "its name or discriminant is used twice"));
            }
            limits::check(name, options.align).map_err(|cause| error(Some(index), cause))?;
        }
        limits::check(name, align).map_err(|cause| error(None, cause))?;
        let node = self.solve(name.into(), kind, align, members);
        if let Some((problem, member)) = node.extent.problem {
            return Err(error(member, problem.message()));
        }
        let complexity = Complexity::of(&node, &self.nodes, &self.complexity);
        self.complexity.push(complexity.map_err(|cause| error(None, cause))?);
        self.nodes.push(node);
        Ok(NodeId(self.nodes.len() - 1))
    }

    /// The node that `add` made.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.0)
    }

    /// The layout whose outermost type is `root`, at base alignment 16.
    ///
    /// # Errors
    /// If `root` was not added, or cannot stand alone.
    pub fn finish(self, root: NodeId) -> Result<Layout, LayoutError> {
        let cause = match self.node(root).map(|node| node.kind) {
            None => "it is not declared",
            Some(Kind::ArrayLength) => Problem::StrayLength.message(),
            Some(_) => return Ok(Layout::new(self.rules, self.nodes, root)),
        };
        Err(LayoutError { place: "the outermost type".into(), cause })
    }

    fn solve(
        &self,
        name: String,
        kind: Kind,
        align: Alignment,
        members: &[(&str, NodeId, MemberOptions)],
    ) -> Node {
        let mut solver = Solver::new(self.rules, kind, align);
        let mut hash = TypeHash::new(kind, align, members.len());
        let members = members.iter().map(|&(name, node, options)| {
            let member = &self.nodes[node.0];
            hash = hash.member(name, options, member.hash);
            Field {
                name: name.into(),
                node,
                options,
                placement: solver.member(&member.extent, options),
            }
        });
        let members: Vec<_> = members.collect();
        let extent = solver.finish();
        let tags = extent.tag().into_iter().flat_map(|tag| {
            members.iter().map(move |variant| tag.tag_bits(variant.options.discriminant))
        });
        let mut tags: Vec<_> = tags.zip(0..).collect();
        tags.sort_unstable();
        Node {
            name,
            kind,
            declared_align: align,
            members,
            extent,
            lengths: (0, usize::MAX),
            tags,
            hash,
        }
    }

    pub(super) fn layout_of(ty: &'static Type, rules: RuleSet) -> Layout {
        let mut builder = Self::new(rules);
        let root = builder.add_type(ty, &mut Vec::new());
        Layout::new(rules, builder.nodes, root)
    }

    /// A constant can lie at several addresses, so `seen` only saves work: equal nodes are still sought.
    fn add_type(&mut self, ty: &'static Type, seen: &mut Vec<(&'static Type, NodeId)>) -> NodeId {
        if let Some((_, id)) = seen.iter().find(|(seen, _)| core::ptr::eq(*seen, ty)) {
            return *id;
        }
        let members = ty.members.iter();
        let members: Vec<_> = members
            .map(|member| (member.name, self.add_type(member.ty, seen), member.options))
            .collect();
        let name = format!("{}", FullName(ty));
        let node = Node { lengths: ty.lengths, ..self.solve(name, ty.kind, ty.align, &members) };
        let known = self.nodes.iter().position(|known| known.hash == node.hash && *known == node);
        let id = NodeId(known.unwrap_or(self.nodes.len()));
        if known.is_none() {
            self.nodes.push(node);
        }
        seen.push((ty, id));
        id
    }
}

struct FullName(&'static Type);

impl fmt::Display for FullName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(ty) = self;
        let element = || Self(ty.members[0].ty);
        match ty.kind {
            Kind::FixedArray(len) => write!(f, "[{}; {len}]", element()),
            Kind::Array => write!(f, "[{}]", element()),
            Kind::Vector(len) | Kind::Matrix(len) => write!(f, "{}<{}, {len}>", ty.name, element()),
            Kind::NonZero | Kind::Atomic | Kind::Append | Kind::Columns => {
                write!(f, "{}<{}>", ty.name, element())
            }
            _ => {
                f.write_str(ty.name)?;
                let [first, rest @ ..] = ty.arguments else { return Ok(()) };
                write!(f, "<{}", Self(first))?;
                rest.iter().try_for_each(|argument| write!(f, ", {}", Self(argument)))?;
                f.write_char('>')
            }
        }
    }
}

/// Why a [`LayoutBuilder`] refused a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutError {
    place: String,
    cause: &'static str,
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot lay out `{}`: {}", self.place.escape_debug(), self.cause)
    }
}

impl core::error::Error for LayoutError {}
