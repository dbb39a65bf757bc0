//! Says where two layouts part, when their fingerprints say only that they do.

use alloc::format;
use alloc::string::String;
use core::fmt;

use super::{Field, Kind, Layout, Node};
use crate::error::root_name;

/// The first place where a stored layout differs from a wanted one.
///
/// It displays as `` `scene.meshes[].scale` is stored as f32, and wanted as f64 ``.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Difference {
    path: String,
    how: String,
}

impl Difference {
    /// The field or variant, such as `scene.meshes[].scale`.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.path.escape_debug(), self.how)
    }
}

impl Layout {
    /// Where this layout's types first differ from those of `wanted`. Rules and base alignment are left out.
    pub fn difference(&self, wanted: &Self) -> Option<Difference> {
        Pair(self, wanted).nodes(root_name(&wanted.root().name), self.root(), wanted.root())
    }
}

/// The stored layout and the wanted one.
struct Pair<'a>(&'a Layout, &'a Layout);

fn both(path: String, words: &str, stored: &str, wanted: &str) -> Option<Difference> {
    let (stored, wanted) = (stored.escape_debug(), wanted.escape_debug());
    Some(Difference {
        path,
        how: format!("is stored {words} {stored}, and wanted {words} {wanted}"),
    })
}

fn numbers(path: &str, what: &str, stored: i64, wanted: i64) -> Option<Difference> {
    if stored == wanted {
        return None;
    }
    both(path.into(), "with", &format!("{what} {stored}"), &format!("{what} {wanted}"))
}

/// The first member of `node` whose name `other` lacks.
fn only_in<'a>(node: &'a Node, other: &Node) -> Option<&'a Field> {
    let names: alloc::collections::BTreeSet<_> = other.members.iter().map(|m| &m.name).collect();
    node.members.iter().find(|member| !names.contains(&member.name))
}

impl Pair<'_> {
    fn nodes(&self, path: String, stored: &Node, wanted: &Node) -> Option<Difference> {
        if stored.hash == wanted.hash {
            return None;
        }
        match (stored.kind, wanted.kind) {
            (Kind::Index, Kind::Index) if stored.members[0].name != wanted.members[0].name => {
                both(path, "as an index into", &stored.members[0].name, &wanted.members[0].name)
            }
            (one, other) if one == other => self.members(&path, stored, wanted).or_else(|| {
                let [stored, wanted] =
                    [stored, wanted].map(|node| node.declared_align.get() as i64);
                numbers(&path, "alignment", stored, wanted)
            }),
            (Kind::Enum(stored), Kind::Enum(wanted)) => {
                both(path, "with a tag of", stored.name(), wanted.name())
            }
            (one, other) if stored.name == wanted.name => {
                both(path, "as", &format!("{one:?}"), &format!("{other:?}"))
            }
            _ => both(path, "as", &stored.name, &wanted.name),
        }
    }

    fn members(&self, path: &str, stored: &Node, wanted: &Node) -> Option<Difference> {
        let to = |member: &Field| match wanted.kind {
            kind if kind.has_named_members() => format!("{path}.{}", member.name),
            kind if kind.is_wrapper() => path.into(),
            _ => format!("{path}[]"),
        };
        match (only_in(stored, wanted), only_in(wanted, stored)) {
            (Some(old), Some(new)) => return both(to(new), "under the name", &old.name, &new.name),
            (Some(old), None) => {
                return Some(Difference { path: to(old), how: "is stored, and not wanted".into() });
            }
            (None, Some(new)) => {
                return Some(Difference { path: to(new), how: "is wanted, and not stored".into() });
            }
            (None, None) => {}
        }
        stored.members.iter().zip(&wanted.members).find_map(|(old, new)| {
            let (path, was, is) = (to(new), old.options, new.options);
            if old.name != new.name {
                let how = format!("is out of order: {} is stored there", old.name.escape_debug());
                return Some(Difference { path, how });
            }
            numbers(&path, "alignment", was.align.get() as i64, is.align.get() as i64)
                .or_else(|| numbers(&path, "size", was.size.into(), is.size.into()))
                .or_else(|| numbers(&path, "discriminant", was.discriminant, is.discriminant))
                .or_else(|| self.nodes(path, &self.0[old.node], &self.1[new.node]))
        })
    }
}
