//! Declares a module's bindings, one after another.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::accessors::Context;
use super::budget::Budget;
use super::library::Library;
use super::sites::choose_words;
use super::tokens::called_names;
use super::types::Types;
use super::walk::{Frame, Walk};
use super::words::Buffer;
use super::{Accessor, Binding, Error, FaultSite, Generated, Space, Words, plain, push_line};
use crate::layout::{Layout, Node};

pub(super) struct Generator<'a> {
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
    pub(super) fn new(bindings: &'a [Binding<'a>], source: Option<&'a str>) -> Self {
        Self {
            bindings,
            source,
            called: source.map(called_names),
            library: Library::new(source.unwrap_or_default()),
            budget: Budget::default(),
            roots: Vec::new(),
            output: Generated::default(),
        }
    }

    /// `always` names what is declared even if the source does not use it.
    pub(super) fn finish(self, always: &str) -> Generated {
        let uses = format!("{always} {}", self.source.unwrap_or_default());
        let declarations = self.library.print(self.roots, &uses);
        Generated { declarations, faults: self.library.faults.sites, ..self.output }
    }

    fn declare(&mut self, text: String) {
        self.roots.push(self.library.add(text));
    }

    pub(super) fn fault(&mut self, name: &str, message: &str) {
        let name = self.library.names.claim(name);
        let site = self.library.faults.number(FaultSite::Custom(message.into()));
        self.declare(format!("const {name} = {site}u;\n"));
    }

    pub(super) fn types(&mut self, layout: &Layout, is_writable: bool) -> Types {
        let types = Types::declare(layout, is_writable, &mut self.library);
        self.output.needs_f16 |= plain::needs_f16(layout);
        self.output.type_names.push(types.names());
        if self.source.is_none() {
            self.roots.extend(&types.items);
        }
        types
    }

    pub(super) fn binding(&mut self, index: usize, binding: &Binding<'_>) -> Result<(), Error> {
        let types = self.types(binding.layout, binding.space == Space::ReadWrite);
        if !binding.layout.rules().is_wgsl() {
            return self.accessors(index, binding, &types);
        }
        let (name, root) =
            (self.library.names.claim(binding.name), &types.of(binding.layout.root_id()).name);
        self.declare(format!("{} {name}: {root};\n", binding.declaration()));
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
        let [array, load_pair, load_word, load_bits, store_bits, holder, offsets] =
            ["words", "load_pair", "load_word", "load_bits", "store_bits", "offsets", "Offsets"]
                .map(|suffix| self.internal_name(&format!("{name}_{suffix}")));
        let walk = Walk::new(layout, types, &load_word, &mut self.library, &mut self.budget);
        let (mut sites, frame) = walk.run(binding, &holder)?;
        if let Some(called) = &self.called {
            sites.retain(|site| called.contains(site.name.as_str()));
        }

        let words = choose_words(binding, &mut sites, self.called.is_some())?;
        let is_paired =
            binding.may_use_u64 && words >= Words::Vec2 && binding.space != Space::Uniform;
        let buffer =
            Buffer { words, is_paired, array, load_pair, load_word, load_bits, store_bits };
        self.declare(buffer.declaration(binding, frame.position.offset));
        self.library.add_each(&buffer.helpers());
        let held = frame.declaration(&offsets);
        let held = held.map(|text| format!("{text}var<private> {holder}: {offsets};\n\n"));
        let function = self.open_function(&open, binding, &buffer, &frame);
        self.declare(held.unwrap_or_default() + &function);

        for site in sites {
            self.budget.risk(site.text_bound(types))?;
            let (faults, indices) = (&mut self.library.faults, site.route.indices);
            let text = Context { layout, types, buffer: &buffer, faults, indices }.function(&site);
            self.budget.spend(text.len())?;
            self.declare(text);
            let (name, path, operation) = (site.name, site.route.path.clone(), site.operation);
            self.output.accessors.push(Accessor { name, binding: index, path, operation });
        }
        self.output.open_functions.push(Some(open));
        self.output.variables.push(buffer.array);
        self.output.words.push(Some(words));
        Ok(())
    }

    fn open_function(
        &mut self,
        name: &str,
        binding: &Binding<'_>,
        buffer: &Buffer,
        frame: &Frame,
    ) -> String {
        let mut text = format!(
            "// Call this once an invocation, before any other accessor of the binding.\nfn {name}() {{\n"
        );
        if !frame.code.is_empty() {
            push_line!(text, "    var at: u32;\n{}", frame.code.trim_end());
        }
        if binding.checks_size && binding.space != Space::Uniform {
            let end = frame.position.bytes();
            let size = format!("arrayLength(&{}) * {}u", buffer.array, buffer.words.size());
            let site = FaultSite::ShortBuffer(binding.name.into());
            let raise = self.library.faults.raise(site, &end, &size);
            push_line!(text, "    if {end} > {size} {{\n        {raise}\n    }}");
        }
        text + "}\n"
    }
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
