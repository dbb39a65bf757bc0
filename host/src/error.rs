use std::fmt;

use dunnage::wgsl::FaultSite;
use dunnage_kernels::{Failure, Signature};

/// The result of any call of the runtime.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Unless it is [`DeviceLost`](Self::DeviceLost), the client is still usable.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No adapter was found, or it would not open.
    #[error(
        "no usable GPU adapter: {0}. Install a driver (on Debian or Ubuntu, `sudo apt-get install \
         mesa-vulkan-drivers libvulkan1` gives a software one), or use `Client::cpu()`"
    )]
    NoAdapter(String),
    /// A value could not be encoded, or bytes are not a value of their type.
    #[error(transparent)]
    Data(#[from] dunnage::Error),
    /// Something is larger than the device allows. Nothing was done.
    #[error("{what}: {needed} is past the limit of {limit}; {remedy}")]
    Limit {
        /// What was counted, with its unit.
        what: String,
        /// The amount asked for.
        needed: u64,
        /// The most allowed.
        limit: u64,
        /// What to do about it.
        remedy: &'static str,
    },
    /// A launch's arguments do not fit the kernel's signature. The launch can be corrected.
    #[error("kernel {kernel:?}: {problem}")]
    Launch {
        /// The kernel's name.
        kernel: String,
        /// What does not fit.
        problem: LaunchProblem,
    },
    /// A shader does not compile, or declares a binding that is not laid out as its slot is.
    #[error("kernel {kernel:?}: {diagnostic}")]
    Shader {
        /// The kernel's name.
        kernel: String,
        /// The compiler's message, with lines numbered as in the kernel's own source.
        diagnostic: String,
    },
    /// A kernel's Rust form returned an error.
    #[error("kernel {kernel:?} failed: {cause}")]
    RustForm {
        /// The kernel's name.
        kernel: String,
        /// What it returned.
        cause: Failure,
    },
    /// An earlier launch made a bad access.
    #[error(transparent)]
    Fault(Box<Fault>),
    /// A path names nothing in a buffer that could be used so.
    #[error(transparent)]
    Path(#[from] dunnage::outline::PathError),
    /// A buffer was used as something that it is not.
    #[error("{0}")]
    Buffer(String),
    /// This back end or device cannot do what was asked.
    #[error("{0}")]
    Unsupported(String),
    /// A blocking call was made where threads cannot block, as in a browser.
    #[error("this platform cannot block; use the call's `_async` form")]
    CannotBlock,
    /// A wgpu callback called the client, from inside another of the client's calls. Nothing was done.
    #[error(
        "a wgpu callback cannot use the client that runs it; have it send the work to other code"
    )]
    InCallback,
    /// The device or the host has no memory left.
    #[error("out of memory; drop some buffers, or use smaller ones")]
    OutOfMemory,
    /// The device was destroyed or reset.
    #[error("the device was lost, and its buffers with it; make a new client")]
    DeviceLost,
    /// wgpu or the driver refused a call.
    #[error("the device refused a call: {0}")]
    Device(String),
}

/// Shows the message, so that `unwrap` and `main` print a diagnostic as the lines it is made of.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    pub(crate) fn launch(signature: &Signature, problem: LaunchProblem) -> Self {
        Self::Launch { kernel: signature.name().into(), problem }
    }

    pub(crate) fn check_limit(
        needed: impl Into<u64>,
        limit: impl Into<u64>,
        what: impl FnOnce() -> String,
        remedy: &'static str,
    ) -> Result<()> {
        let (needed, limit) = (needed.into(), limit.into());
        if needed > limit {
            Err(Self::Limit { what: what(), needed, limit, remedy })
        } else {
            Ok(())
        }
    }
}

/// How a launch's arguments fail to fit its kernel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its fields")]
pub enum LaunchProblem {
    #[error("no {what} is named {name:?}; the known names are {known:?}")]
    UnknownName { what: &'static str, name: String, known: Vec<String> },
    #[error("{name:?} is not used by this kernel; the known names are {known:?}")]
    UnusedName { name: String, known: Vec<String> },
    #[error("{name:?} takes {expected}, but was given {given}")]
    Type { name: String, expected: String, given: String },
    #[error("{name:?} takes shape {expected}, but was given {given:?}")]
    Shape { name: String, expected: String, given: Vec<u32> },
    #[error("the shader declares {name:?} with {needed} bytes, but its buffer has {given}")]
    TooSmall { name: String, needed: u64, given: u64 },
    #[error("the kernel writes {name:?}, so bind it as `&mut buffer`")]
    Access { name: String },
    #[error(
        "the buffer for {name:?} is bound to {other:?} too, and the kernel writes it; use a second \
         buffer, or one `in_out` slot"
    )]
    Aliased { name: String, other: String },
    #[error("the buffer for {name:?} belongs to another client")]
    ForeignBuffer { name: String },
    #[error("nothing is bound to {names:?}")]
    Missing { names: Vec<String> },
    #[error("the size `{symbol}` is not known; bind a buffer that has it, or call `dim`")]
    UnsolvedDim { symbol: String },
    #[error("the size `{symbol}` was set to {set}, but the buffers bound make it {solved}")]
    DimConflict { symbol: String, set: u32, solved: u32 },
    #[error("the number of items is not known; call `items` on the launch or the signature")]
    NoGrid,
    #[error("it has no {0}")]
    NoForm(&'static str),
    #[error("no variant is eligible: {}", .causes.join("; "))]
    Ineligible { causes: Vec<String> },
    #[error("{0}")]
    Signature(String),
}

/// The first bad access that shaders made since the last read or sync.
///
/// Such a read gave zero and such a write was dropped. The buffers can still be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The kernel's name.
    pub kernel: String,
    /// The variant's name.
    pub variant: String,
    /// Which of the client's launches it was, counting from 1. Launches in a row that have the same
    /// kernel and arguments cannot be told apart, and make this a range.
    pub launches: std::ops::RangeInclusive<u64>,
    /// What went wrong, with the path of the array or value.
    pub site: FaultSite,
    /// The index or tag that was refused.
    pub index: u32,
    /// The length or capacity that it was checked against.
    pub limit: u32,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.launches.start(), self.launches.end()) {
            (first, last) if first == last => write!(f, "launch {first}")?,
            (first, last) => write!(f, "one of launches {first} to {last}")?,
        }
        write!(f, ", of kernel {:?}: {}", self.kernel, self.site.describe(self.index, self.limit))
    }
}

impl std::error::Error for Fault {}
