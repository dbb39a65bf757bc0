//! Turns any text into WGSL identifiers that are valid and distinct.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::layout::{Kind, Node};

/// WGSL's keywords and reserved words.
const KEYWORDS: &str = include_str!("keywords.txt");
/// Built-in types and functions, which a module-scope name would hide.
const PREDECLARED: &str = include_str!("predeclared.txt");

/// One scope.
#[derive(Clone)]
pub(super) struct Names {
    /// Lists of words.
    reserved: &'static [&'static str],
    /// Each name in use, with the last number tried after it.
    taken: BTreeMap<String, usize>,
}

impl Names {
    pub(super) fn for_members() -> Self {
        Self { reserved: &[KEYWORDS], taken: BTreeMap::new() }
    }

    pub(super) fn for_module<'a>(in_use: impl Iterator<Item = &'a str>) -> Self {
        Self {
            reserved: &[KEYWORDS, PREDECLARED],
            taken: in_use.map(|name| (name.into(), 1)).collect(),
        }
    }

    /// A new name as near to `wanted` as it can be: `meta_` for a reserved word, `a_2` after `a`.
    pub(super) fn claim(&mut self, wanted: &str) -> String {
        let mut base = identifier(wanted);
        if self.reserved.iter().any(|list| is_listed(list, &base)) {
            base.push('_');
        }
        let mut name = base.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(base.clone()).or_insert(1);
            *number += 1;
            name = format!("{}_{number}", base.trim_end_matches('_'));
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}

/// Searches the text itself: there is a scope for every struct, and a set would cost more to build.
fn is_listed(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}

/// `Pair<u8, [f32; 2]>` gives `Pair_u8_f32_2`, and `0` gives `_0`.
fn identifier(text: &str) -> String {
    let words: Vec<_> = text
        .split(|letter| !unicode_ident::is_xid_continue(letter))
        .filter(|word| !word.is_empty())
        .collect();
    let joined = words.join("_");
    // One leading underscore is allowed, and two are not.
    match joined.trim_start_matches('_') {
        "" => "unnamed".into(),
        rest if joined.starts_with(unicode_ident::is_xid_start) => rest.into(),
        rest => format!("_{rest}"),
    }
}

/// What generated WGSL calls each field of a struct, or each variant's payload in an enum.
pub fn member_names(node: &Node) -> Vec<String> {
    let mut names = Names::for_members();
    if matches!(node.kind, Kind::Enum(_)) {
        names.claim("tag");
    }
    node.members.iter().map(|member| names.claim(&member.name)).collect()
}
