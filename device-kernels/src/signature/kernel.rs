use alloc::string::String;
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::fmt;
use core::hash::{Hash, Hasher};

use super::{Arguments, Dims, Failure, Signature};
use crate::selection::Condition;

/// A kernel's code for the host. One call does all of a launch's items.
pub type RustForm = dyn Fn(&mut Arguments<'_>) -> Result<(), Failure> + Send + Sync;

type GridRule = dyn Fn(Dims<'_>) -> Option<Grid> + Send + Sync;

/// How much work a launch has. Either form may be larger than one dispatch allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grid {
    /// Invocations along each axis, which are rounded up to whole workgroups.
    Items([u32; 3]),
    /// Workgroups along each axis.
    Groups([u32; 3]),
}

/// One way to do a kernel's job.
#[derive(Clone)]
pub struct Variant {
    name: String,
    wgsl: Option<Arc<str>>,
    entry: Option<String>,
    group_size: Option<[u32; 3]>,
    requirements: Vec<Condition>,
    grid: Option<Arc<GridRule>>,
    rust: Option<Arc<RustForm>>,
}

impl Variant {
    /// A variant with no code yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            wgsl: None,
            entry: None,
            group_size: None,
            requirements: Vec::new(),
            grid: None,
            rust: None,
        }
    }

    /// Sets the shader. Its entry is one of two kinds:
    ///
    /// - a plain `fn main(item: u32)`, called once for each item. `vec2<u32>` and `vec3<u32>` items
    ///   have two and three axes;
    /// - a standard `@compute` function, which guards itself with `launch_items()`.
    ///
    /// A slot that the source declares as a `var` of the same name is checked against that
    /// declaration. The other slots get generated declarations and accessors.
    #[must_use]
    pub fn wgsl(mut self, source: impl Into<Arc<str>>) -> Self {
        self.wgsl = Some(source.into());
        self
    }

    /// Names the entry. The default is `main`, or else the only `@compute` function.
    #[must_use]
    pub fn entry(mut self, function: impl Into<String>) -> Self {
        self.entry = Some(function.into());
        self
    }

    /// Sets the workgroup size of a plain entry. The default has 64 invocations.
    #[must_use]
    pub fn group_size(mut self, size: [u32; 3]) -> Self {
        self.group_size = Some(size);
        self
    }

    /// Adds a condition on a launch's sizes. Where one does not hold, the variant is never run.
    #[must_use]
    pub fn requires(mut self, condition: Condition) -> Self {
        self.requirements.push(condition);
        self
    }

    /// Works out the grid from a launch's sizes, in place of the signature's items. A rule returns
    /// `None` only for a size that it cannot find, so it can use `dims.get("n")?`.
    #[must_use]
    pub fn grid(mut self, rule: impl Fn(Dims<'_>) -> Option<Grid> + Send + Sync + 'static) -> Self {
        self.grid = Some(Arc::new(rule));
        self
    }

    /// Sets the Rust form. The CPU back end runs it, and so does any other if there is no shader.
    #[must_use]
    pub fn rust(
        mut self,
        form: impl Fn(&mut Arguments<'_>) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        self.rust = Some(Arc::new(form));
        self
    }

    /// The name that selects it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What [`wgsl`](Self::wgsl) was given.
    pub fn wgsl_source(&self) -> Option<&str> {
        self.wgsl.as_deref()
    }

    /// What [`entry`](Self::entry) was given.
    pub fn entry_name(&self) -> Option<&str> {
        self.entry.as_deref()
    }

    /// What [`group_size`](Self::group_size) was given.
    pub fn chosen_group_size(&self) -> Option<[u32; 3]> {
        self.group_size
    }

    /// What [`requires`](Self::requires) was given.
    pub fn requirements(&self) -> &[Condition] {
        &self.requirements
    }

    /// What [`grid`](Self::grid) was given.
    pub fn grid_rule(&self) -> Option<&GridRule> {
        self.grid.as_deref()
    }

    /// What [`rust`](Self::rust) was given.
    pub fn rust_form(&self) -> Option<&RustForm> {
        self.rust.as_deref()
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Variant")
            .field("name", &self.name)
            .field("has_wgsl", &self.wgsl.is_some())
            .field("has_rust", &self.rust.is_some())
            .finish_non_exhaustive()
    }
}

/// A signature and one or more variants. Clones are cheap, and share what clients have compiled.
#[derive(Clone, Debug)]
pub struct Kernel(Arc<Definition>);

#[derive(Clone, Debug)]
struct Definition {
    signature: Signature,
    variants: Vec<Variant>,
}

impl Kernel {
    /// A kernel with no code yet.
    pub fn new(signature: Signature) -> Self {
        Self(Arc::new(Definition { signature, variants: Vec::new() }))
    }

    /// [`Variant::wgsl`] for the first variant, which is made if there is none.
    #[must_use]
    pub fn wgsl(self, source: impl Into<Arc<str>>) -> Self {
        self.with_first(|variant| variant.wgsl(source))
    }

    /// [`Variant::rust`] for the first variant, which is made if there is none.
    #[must_use]
    pub fn rust(
        self,
        form: impl Fn(&mut Arguments<'_>) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        self.with_first(|variant| variant.rust(form))
    }

    /// Adds a variant. A launch that names none gets the fastest whose output agrees with the
    /// reference, which is the first that can run it.
    #[must_use]
    pub fn variant(mut self, variant: Variant) -> Self {
        Arc::make_mut(&mut self.0).variants.push(variant);
        self
    }

    fn with_first(mut self, change: impl FnOnce(Variant) -> Variant) -> Self {
        let variants = &mut Arc::make_mut(&mut self.0).variants;
        let first = if variants.is_empty() { Variant::new("default") } else { variants.remove(0) };
        variants.insert(0, change(first));
        self
    }

    /// What it takes.
    pub fn signature(&self) -> &Signature {
        &self.0.signature
    }

    /// The variants, in the order they were added.
    pub fn variants(&self) -> &[Variant] {
        &self.0.variants
    }

    /// A cache key that only this kernel and its clones have.
    pub fn id(&self) -> KernelId {
        KernelId(Arc::downgrade(&self.0))
    }
}

/// Identifies a [`Kernel`] without keeping its code alive.
#[derive(Clone, Debug)]
pub struct KernelId(Weak<Definition>);

impl PartialEq for KernelId {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for KernelId {}

impl Hash for KernelId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}
