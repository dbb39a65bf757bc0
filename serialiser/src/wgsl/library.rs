//! The declarations of a module. Only those that something uses are printed.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;

use super::fault::Faults;
use super::names::Names;
use super::tokens::{declared_names, tokens};

const SUPPORT: &str = include_str!("support.wgsl");

pub(super) struct Library {
    pub(super) names: Names,
    items: Vec<String>,
    /// The item that declares each name.
    declarers: BTreeMap<String, usize>,
    /// The name given to each type, by its wanted name and its shape, so that bindings share it.
    pub(super) types: BTreeMap<(String, String), TypeNames>,
    pub(super) faults: Faults,
}

/// The WGSL names of one type.
#[derive(Clone, Debug, Default)]
pub(super) struct TypeNames {
    pub(super) name: String,
    /// An enum's constants.
    pub(super) variants: Vec<String>,
    /// For an enum with a 64-bit tag, the functions from and to its stored form.
    pub(super) wide_tag: Option<(String, String)>,
}

impl Library {
    /// `source` is the shader that the module goes with, whose own names stay its own.
    pub(super) fn new(source: &str) -> Self {
        let own = declared_names(source);
        let in_use = declared_names(SUPPORT).into_iter().chain(own.iter().copied());
        let mut library = Self {
            names: Names::for_module(in_use),
            items: Vec::new(),
            declarers: BTreeMap::new(),
            types: BTreeMap::new(),
            faults: Faults::default(),
        };
        library.add_each(SUPPORT);
        // A shader that holds another module's text has these already.
        library.declarers.retain(|name, _| !own.contains(name.as_str()));
        library
    }

    /// Adds declarations that are printed together, and returns their place.
    pub(super) fn add(&mut self, text: String) -> usize {
        let index = self.items.len();
        self.declarers.extend(declared_names(&text).into_iter().map(|name| (name.into(), index)));
        self.items.push(text);
        index
    }

    /// Adds each paragraph of a WGSL file as an item.
    pub(super) fn add_each(&mut self, file: &str) {
        for paragraph in file.replace('\r', "").split("\n\n") {
            self.add(alloc::format!("{}\n", paragraph.trim_end()));
        }
    }

    /// The items in `roots`, those that `source` names, and all that they need.
    pub(super) fn print(&self, mut roots: Vec<usize>, source: &str) -> String {
        let needs = |text| tokens(text).filter_map(|token| self.declarers.get(token.text).copied());
        roots.extend(needs(source));
        let mut needed = BTreeSet::new();
        while let Some(index) = roots.pop() {
            if needed.insert(index) {
                roots.extend(needs(&self.items[index]));
            }
        }
        needed.into_iter().map(|index| self.items[index].as_str()).collect::<Vec<_>>().join("\n")
    }
}
