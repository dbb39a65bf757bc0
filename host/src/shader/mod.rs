//! From a kernel's source and signature to a whole, checked shader. No device is involved.

mod assemble;
mod constants;
mod entry;
mod items;
mod reflect;
mod suggest;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::Arc;

use dunnage::wgsl::{FaultSite, Space};
use dunnage_kernels::{Signature, Variant};
pub(crate) use reflect::tidy;

use crate::{Error, Fault, LaunchProblem, Limits, Result};

pub(crate) const ENTRY_POINT: &str = "dunnage_main";

/// What is bound at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    Slot(usize),
    Header,
    Params,
    Faults,
}

impl Resource {
    /// Whether it lies in the argument buffer, at an offset that changes with each dispatch.
    pub fn is_argument(self) -> bool {
        matches!(self, Self::Header | Self::Params)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub group: u32,
    pub binding: u32,
    pub resource: Resource,
    pub space: Space,
    /// The size of the type that the source declares for it, or 0 if it is generated.
    pub least_bytes: u32,
}

/// The values of `override` constants by name, each as the bits of an `f64`.
pub(crate) type Constants = BTreeMap<String, u64>;

/// A way in which a launch needs another program than its variant's usual one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Special {
    /// The slot of this index is bound in windows.
    Windowed(usize),
    /// The counts in the slot of this index may run past its end, so the shader checks them.
    Unverified(usize),
    /// One of [`Constants`].
    Constant(String, u64),
}

/// All that a pipeline is made from, as a key that is cheap to hash and usually to compare. So a
/// kernel that is built again for each launch is still compiled only once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Shader {
    hash: u64,
    /// The bindings are sorted by group, then by number.
    contents: Arc<(String, Vec<Binding>, Constants)>,
}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Shader {
    fn new(text: String, mut bindings: Vec<Binding>, constants: Constants) -> Self {
        bindings.sort_by_key(|binding| (binding.group, binding.binding));
        let mut hasher = DefaultHasher::new();
        (&text, &constants).hash(&mut hasher);
        Self { hash: hasher.finish(), contents: Arc::new((text, bindings, constants)) }
    }

    pub fn text(&self) -> &str {
        &self.contents.0
    }

    pub fn bindings(&self) -> &[Binding] {
        &self.contents.1
    }

    /// Under the keys that a pipeline takes, which are numbers for those with an `@id`.
    pub fn constants(&self) -> impl Iterator<Item = (&str, f64)> {
        self.contents.2.iter().map(|(key, &bits)| (key.as_str(), f64::from_bits(bits)))
    }

    pub fn groups(&self) -> impl Iterator<Item = &[Binding]> {
        self.bindings().chunk_by(|a, b| a.group == b.group)
    }
}

/// One variant of a kernel, ready for any device.
#[derive(Debug)]
pub(crate) struct Program {
    pub kernel: String,
    variant: String,
    pub shader: Shader,
    pub group_size: [u32; 3],
    group_memory_bytes: u64,
    /// For a plain entry, the number of axes that its item has.
    pub item_axes: Option<usize>,
    faults: Vec<FaultSite>,
}

impl Program {
    pub fn new(
        signature: &Signature,
        variant: &Variant,
        special: &[Special],
        u64_words: bool,
    ) -> Result<Self> {
        if let Some(problem) = signature.problem() {
            return Err(Error::launch(signature, LaunchProblem::Signature(problem)));
        }
        let kernel = signature.name().to_owned();
        let error = |diagnostic| Error::Shader { kernel: kernel.clone(), diagnostic };
        let mut assembly =
            assemble::assemble(signature, variant, special, u64_words).map_err(error)?;
        let reflection = reflect::reflect(signature, &mut assembly, special).map_err(error)?;
        Ok(Self {
            kernel,
            variant: variant.name().into(),
            shader: Shader::new(assembly.text, assembly.bindings, reflection.constants),
            group_size: reflection.group_size,
            group_memory_bytes: reflection.group_memory_bytes,
            item_axes: assembly.item_axes,
            faults: assembly.faults,
        })
    }

    pub fn check_limits(&self, limits: &Limits) -> Result<()> {
        let check = |needed: u64, limit: u32, what: &str, remedy| {
            Error::check_limit(
                needed,
                limit,
                || format!("{what} of kernel {:?}", self.kernel),
                remedy,
            )
        };
        let bindings = self.shader.bindings();
        let groups = bindings.last().map_or(0, |last| u64::from(last.group) + 1);
        check(groups, limits.bind_groups, "bind groups", "use lower @group numbers")?;
        let uniforms =
            bindings.iter().filter(|binding| binding.space == Space::Uniform).count() as u64;
        let merge = "put several arrays in one derived value";
        let storage = "storage bindings, with the one for faults,";
        check(bindings.len() as u64 - uniforms, limits.storage_bindings, storage, merge)?;
        check(
            uniforms,
            limits.uniform_bindings,
            "uniform bindings, with the launch's own,",
            merge,
        )?;
        let smaller = "use a smaller workgroup";
        for (size, limit) in self.group_size.into_iter().zip(limits.group_size) {
            check(size.into(), limit, "invocations along one axis of a workgroup", smaller)?;
        }
        let invocations = self.group_size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        check(invocations, limits.group_invocations, "invocations in a workgroup", smaller)?;
        check(
            self.group_memory_bytes,
            limits.group_memory_bytes,
            "bytes of workgroup memory",
            smaller,
        )
    }

    pub fn can_fault(&self) -> bool {
        self.shader.bindings().iter().any(|binding| binding.resource == Resource::Faults)
    }

    pub fn explain(&self, record: FaultRecord, launches: RangeInclusive<u64>) -> Fault {
        let FaultRecord { site, index, limit, .. } = record;
        let known = self.faults.get((site as usize).wrapping_sub(1)).cloned();
        let site =
            known.unwrap_or_else(|| FaultSite::Custom(format!("its shader raised fault {site}")));
        Fault {
            kernel: self.kernel.clone(),
            variant: self.variant.clone(),
            launches,
            site,
            index,
            limit,
        }
    }
}

/// `DunnageFaults` in `faults.wgsl`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FaultRecord {
    site: u32,
    index: u32,
    limit: u32,
    pub entry: u32,
}

impl FaultRecord {
    pub const BYTES: u64 = 32;

    /// `None` if no shader has claimed the record.
    pub fn from_words([entry, site, index, limit, is_claimed, ..]: [u32; 8]) -> Option<Self> {
        (is_claimed != 0).then_some(Self { site, index, limit, entry })
    }
}
