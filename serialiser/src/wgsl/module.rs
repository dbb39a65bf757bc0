//! Puts bindings together into one module.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::accessors::Accessors;
use super::address::{Address, Buffer};
use super::frame::Frame;
use super::library::Library;
use super::sites::{Budget, Route, Site, Sites};
use super::tokens::called_names;
use super::types::Types;
use super::{Binding, FaultSite, Operation, Space, Words, plain, push_line};
use crate::layout::{Alignment, Kind, Layout, Node};
use crate::rules::RuleSet;

/// The most text that one module may take to make.
const MAX_TEXT: usize = 32 << 20;

/// Bindings that one shader uses. They share their types and their fault record.
#[derive(Clone, Debug, Default)]
pub struct Module<'a> {
    bindings: Vec<Binding<'a>>,
    faults: Vec<(&'a str, &'a str)>,
    source: Option<&'a str>,
}

/// The WGSL of a [`Module`]. It displays as text to put before a shader's own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// All but the directive, for those who put their own text first.
    pub declarations: String,
    /// Whether the shader must start with `enable f16;`, as only f16 under WGSL's own rules needs.
    pub needs_f16: bool,
    /// For each binding, the function to call once an invocation before any accessor, if it has one.
    pub open_functions: Vec<Option<String>>,
    /// For each binding, the name of its `var`.
    pub variables: Vec<String>,
    /// For each binding, its word type, if it has accessors.
    pub words: Vec<Option<Words>>,
    /// For each binding, the WGSL type of each node of its layout.
    pub type_names: Vec<Vec<String>>,
    /// Every accessor in the text.
    pub accessors: Vec<Accessor>,
    faults: Vec<FaultSite>,
}

/// One generated function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Accessor {
    /// What a shader calls it.
    pub name: String,
    /// Its binding's place in the module.
    pub binding: usize,
    /// The place of each member on the way from the root. An array's element is member 0.
    pub path: Vec<usize>,
    /// What it does.
    pub operation: Operation,
}

/// Why a module could not be generated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The binding of this name cannot be declared, for this reason.
    Binding(String, &'static str),
    /// The shader calls this store, which is not safe with the word type that was fixed.
    WordsTooWide(String),
    /// The accessors would take more than 32 MiB.
    TooLarge,
}

impl<'a> Module<'a> {
    /// No bindings yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a binding.
    #[must_use]
    pub fn binding(mut self, mut binding: Binding<'a>) -> Self {
        binding.location.get_or_insert((0, self.bindings.len() as u32));
        self.bindings.push(binding);
        self
    }

    /// Declares a constant that the shader can raise, as `dunnage_raise(NAME, index, 0u)`. A line
    /// `// dunnage_fault NAME: message` in the source given to [`Self::used_by`] does the same.
    #[must_use]
    pub fn fault(mut self, name: &'a str, message: &'a str) -> Self {
        self.faults.push((name, message));
        self
    }

    /// Generates only what `source` uses, keeps clear of its names, and gives each binding the widest words
    /// that its stores allow.
    #[must_use]
    pub fn used_by(mut self, source: &'a str) -> Self {
        self.source = Some(source);
        self
    }

    /// # Errors
    /// If two bindings share a name or a number, a layout does not suit its address space, or the text
    /// would be too large.
    pub fn generate(&self) -> Result<Generated, Error> {
        let mut generator = Generator::new(&self.bindings, self.source);
        let in_source = self
            .source
            .unwrap_or_default()
            .lines()
            .filter_map(|line| line.trim().strip_prefix("// dunnage_fault ")?.split_once(": "));
        for (name, message) in self.faults.iter().copied().chain(in_source) {
            let library = &mut generator.library;
            let (name, site) =
                (library.names.claim(name), library.fault(FaultSite::Custom(message.into())));
            generator.roots.push(library.add(format!("const {name} = {site}u;\n")));
        }
        for (index, binding) in self.bindings.iter().enumerate() {
            check(binding, &self.bindings[..index])
                .map_err(|cause| Error::Binding(binding.name.into(), cause))?;
            generator.binding(index, binding)?;
        }
        Ok(generator.finish())
    }
}

/// Only the `struct` declarations and enum constants of a layout, with no binding.
pub fn declarations(layout: &Layout) -> String {
    let mut generator = Generator::new(&[], None);
    generator.types(layout, true);
    generator.output.declarations = generator.library.print(generator.roots, "");
    generator.output.to_string()
}

fn check(binding: &Binding<'_>, earlier: &[Binding<'_>]) -> Result<(), &'static str> {
    let (rules, root) = (binding.layout.rules(), binding.layout.root().extent);
    let is_bound = |binding: &Binding<'_>| binding.space != Space::Immediate;
    let shares_number = |other: &Binding<'_>| {
        is_bound(other) && is_bound(binding) && other.location == binding.location
    };
    match binding.space {
        _ if earlier.iter().any(|other| other.name == binding.name) => {
            Err("another binding has its name")
        }
        _ if earlier.iter().any(shares_number) => Err("another binding has its group and number"),
        _ if rules.is_wgsl() && root.is_void() => Err("WGSL has no type that holds nothing"),
        _ if binding.window.is_some() && !is_natural_records(binding.layout) => {
            Err("only a Natural array of fixed-size elements has windows")
        }
        Space::Uniform if rules == RuleSet::Storage => {
            Err("a uniform needs Uniform or Natural rules")
        }
        Space::Immediate if !rules.is_wgsl() => Err("an immediate needs Storage rules"),
        Space::Uniform | Space::Immediate if !root.is_fixed => {
            Err("only storage holds an array of variable length")
        }
        _ => Ok(()),
    }
}

fn is_natural_records(layout: &Layout) -> bool {
    let root = layout.root();
    !layout.rules().is_wgsl() && root.kind == Kind::Array && layout.element(root).extent.is_fixed
}

/// Whether `path`, such as `_meshes_indices`, leads to a part of `node`.
fn is_path(layout: &Layout, node: &Node, path: &str) -> bool {
    path.is_empty()
        || node.members.iter().any(|member| {
            let rest = match node.kind.has_named_members() {
                true => path.strip_prefix('_').and_then(|path| path.strip_prefix(&*member.name)),
                false => Some(path),
            };
            rest.is_some_and(|rest| is_path(layout, &layout[member.node], rest))
        })
}

struct Generator<'a> {
    bindings: &'a [Binding<'a>],
    source: Option<&'a str>,
    called: Option<BTreeSet<&'a str>>,
    library: Library,
    budget: Budget,
    /// The items that are printed whether or not anything uses them.
    roots: Vec<usize>,
    output: Generated,
}

impl<'a> Generator<'a> {
    fn new(bindings: &'a [Binding<'a>], source: Option<&'a str>) -> Self {
        let output = Generated {
            declarations: String::new(),
            needs_f16: false,
            open_functions: Vec::new(),
            variables: Vec::new(),
            words: Vec::new(),
            type_names: Vec::new(),
            accessors: Vec::new(),
            faults: Vec::new(),
        };
        let library = Library::new(source.unwrap_or_default());
        Self {
            bindings,
            source,
            called: source.map(called_names),
            library,
            budget: Budget(MAX_TEXT),
            roots: Vec::new(),
            output,
        }
    }

    fn finish(mut self) -> Generated {
        let uses = format!("dunnage_raise {}", self.source.unwrap_or_default());
        self.output.declarations = self.library.print(self.roots, &uses);
        Generated { faults: self.library.faults, ..self.output }
    }

    fn types(&mut self, layout: &Layout, is_writable: bool) -> Types {
        let types = Types::declare(layout, is_writable, &mut self.library);
        self.output.needs_f16 |= plain::needs_f16(layout);
        self.output.type_names.push(types.names());
        if self.source.is_none() {
            self.roots.extend(&types.items);
        }
        types
    }

    fn binding(&mut self, index: usize, binding: &Binding<'_>) -> Result<(), Error> {
        let types = self.types(binding.layout, binding.space == Space::ReadWrite);
        if !binding.layout.rules().is_wgsl() {
            return self.accessors(index, binding, &types);
        }
        let (name, root) =
            (self.library.names.claim(binding.name), &types.of(binding.layout.root_id()).name);
        self.roots.push(self.library.add(format!("{} {name}: {root};\n", binding.declaration())));
        self.output.open_functions.push(None);
        self.output.variables.push(name);
        self.output.words.push(None);
        Ok(())
    }

    /// Gives way to the accessors of a field or a binding, such as a graph's `offsets`.
    fn internal_name(&mut self, wanted: &str) -> String {
        let is_a_path = self.bindings.iter().any(|Binding { name, layout, .. }| {
            wanted.strip_prefix(name).is_some_and(|path| is_path(layout, layout.root(), path))
        });
        let prefix = if is_a_path { "dunnage_" } else { "" };
        self.library.names.claim(&format!("{prefix}{wanted}"))
    }

    fn accessors(
        &mut self,
        index: usize,
        binding: &Binding<'_>,
        types: &Types,
    ) -> Result<(), Error> {
        let (layout, name) = (binding.layout, binding.name);
        let open = self.library.names.claim(&format!("{name}_open"));
        let [array, load_word, load_bits, store_bits, holder, offsets] =
            ["words", "load_word", "load_bits", "store_bits", "offsets", "Offsets"]
                .map(|suffix| self.internal_name(&format!("{name}_{suffix}")));
        self.output.variables.push(array.clone());

        let route = Route {
            name: name.into(),
            rows: 0,
            label: name.into(),
            path: Vec::new(),
            indices: 0,
            prelude: Vec::new(),
        };
        let mut frame = Frame::new(holder.clone(), &route, Address::constant(layout.lead_in()));
        let (library, budget) = (&mut self.library, &mut self.budget);
        let mut sites = Sites {
            layout,
            types,
            library,
            load_word: &load_word,
            budget,
            found: Vec::new(),
            sole_holders: Default::default(),
        };
        let size = layout.root().extent.size;
        match binding.window {
            Some(window) => sites.window(&mut frame, route, window)?,
            None => sites.value(&mut frame, route, layout.root_id(), Alignment::ONE, size)?,
        }
        let mut sites = sites.found;
        sites.retain(|site| {
            self.called.as_ref().is_none_or(|called| called.contains(site.name.as_str()))
        });

        let words = self.choose_words(binding, &mut sites)?;
        let buffer = Buffer { words, array, load_word, load_bits, store_bits };
        self.roots.push(self.library.add(declare(binding, &buffer, &frame.position)));
        self.library.add_each(&buffer.helpers());

        let mut text = String::new();
        if let Some(declaration) = frame.declaration(&offsets) {
            push_line!(text, "{declaration}var<private> {holder}: {offsets};\n");
        }
        push_line!(
            text,
            "// Call this once an invocation, before any other accessor of the binding.\nfn {open}() {{"
        );
        if !frame.code.is_empty() {
            push_line!(text, "    var at: u32;\n{}", frame.code.trim_end());
        }
        if binding.checks_size && binding.space != Space::Uniform {
            let fault = self.library.fault(FaultSite::ShortBuffer(name.into()));
            let (end, size) = (
                frame.position.bytes(),
                format!("arrayLength(&{}) * {}u", buffer.array, words.size()),
            );
            push_line!(
                text,
                "    if {end} > {size} {{\n        dunnage_raise({fault}u, {end}, {size});\n    }}"
            );
        }
        self.roots.push(self.library.add(text + "}\n"));
        self.output.open_functions.push(Some(open));

        for site in sites {
            self.budget.risk(site.text_bound(types))?;
            let text = Accessors {
                layout,
                types,
                buffer: &buffer,
                library: &mut self.library,
                indices: site.route.indices,
            }
            .function(&site);
            self.budget.spend(text.len())?;
            self.roots.push(self.library.add(text));
            let (path, operation) = (site.route.path.clone(), site.operation);
            self.output.accessors.push(Accessor {
                name: site.name,
                binding: index,
                path,
                operation,
            });
        }
        self.output.words.push(Some(words));
        Ok(())
    }

    /// The widest words that some load fills and that every store allows. Where the caller has fixed the
    /// words, it drops the stores that those do not allow.
    fn choose_words(&self, binding: &Binding<'_>, sites: &mut Vec<Site>) -> Result<Words, Error> {
        let layout = binding.layout;
        if binding.space == Space::Uniform {
            return Ok(Words::Vec4);
        }
        let Some(words) = binding.words else {
            let ranges = sites.iter().flat_map(|site| site.ranges(layout));
            let useful = ranges
                .map(|(address, size)| address.covered_words(size))
                .max()
                .unwrap_or(Words::U32);
            return Ok(sites.iter().map(|site| site.widest_words(layout)).fold(useful, Words::min));
        };
        if words == Words::Atomic && binding.space != Space::ReadWrite {
            return Err(Error::Binding(
                binding.name.into(),
                "atomic words need a writable binding",
            ));
        }
        let is_safe = |site: &Site| site.widest_words(layout) >= words;
        if let Some(site) = sites.iter().find(|site| self.called.is_some() && !is_safe(site)) {
            return Err(Error::WordsTooWide(site.name.clone()));
        }
        sites.retain(is_safe);
        Ok(words)
    }
}

fn declare(binding: &Binding<'_>, buffer: &Buffer, end: &Address) -> String {
    let len = match binding.space {
        Space::Uniform => format!(", {}", end.offset.div_ceil(buffer.words.size()).max(1)),
        _ => String::new(),
    };
    format!("{} {}: array<{}{len}>;\n", binding.declaration(), buffer.array, buffer.words.wgsl())
}

impl Generated {
    /// What the `site` of a shader's `dunnage_fault` stands for. `None` for 0, which is no fault.
    pub fn fault(&self, site: u32) -> Option<&FaultSite> {
        self.faults.get((site as usize).checked_sub(1)?)
    }

    /// Every site, the first being number 1.
    pub fn faults(&self) -> &[FaultSite] {
        &self.faults
    }
}

impl fmt::Display for Generated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.needs_f16 {
            f.write_str("enable f16;\n\n")?;
        }
        f.write_str(&self.declarations)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binding(name, cause) => {
                write!(f, "cannot declare `{}`: {cause}", name.escape_debug())
            }
            Self::WordsTooWide(name) => {
                write!(
                    f,
                    "`{name}` writes less than one of the binding's words; choose narrower words, or none"
                )
            }
            Self::TooLarge => f.write_str(
                "the accessors would take more than 32 MiB; use fewer fields or shorter names",
            ),
        }
    }
}

impl core::error::Error for Error {}
