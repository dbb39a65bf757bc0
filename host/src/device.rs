//! What a client is asked for, and what it got.

use std::fmt;

/// How values reach device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UploadPath {
    /// Encoded into the storage buffer itself while it is idle. Fastest on unified memory.
    Direct,
    /// Encoded into reused staging memory, then copied by the device. Fastest on a discrete GPU.
    Staged,
}

impl fmt::Display for UploadPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Direct => "direct",
            Self::Staged => "staged",
        })
    }
}

/// Choices for [`Client::with_options`](crate::Client::with_options). The default suits most uses.
#[derive(Clone, Debug)]
pub struct Options {
    /// Forces a path. With `None`, unified memory gets the direct one and the rest the staged one.
    pub upload_path: Option<UploadPath>,
    /// Asks for WebGPU's default limits and no optional shader feature, in place of all that the
    /// adapter offers. What runs so runs everywhere.
    pub default_limits: bool,
    /// Graphics APIs to try, such as `"vulkan"` or `"metal,gl"`. `None` reads `WGPU_BACKEND`.
    pub backend: Option<String>,
    /// Part of the adapter's name, in any case. `None` reads `WGPU_ADAPTER_NAME`.
    pub adapter: Option<String>,
    /// The most memory kept for reuse after its buffers are dropped: 512 MiB by default.
    pub pool_bytes: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            upload_path: None,
            default_limits: false,
            backend: None,
            adapter: None,
            pool_bytes: 512 << 20,
        }
    }
}

/// What a client has asked of its device so far. All are 0 on the CPU back end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchStats {
    /// Launches of shaders. A [`Fault`](crate::Fault) names a launch by this count.
    pub launches: u64,
    /// Batches sent to the queue.
    pub submissions: u64,
    /// Pipelines compiled.
    pub pipelines: u64,
    /// Sets of bind groups made.
    pub bind_groups: u64,
}

/// An adapter, or the device behind a client.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The adapter's name.
    pub name: String,
    /// Whether shaders run here. False only for [`Client::cpu`](crate::Client::cpu).
    pub is_gpu: bool,
    /// Whether the work is done by the host's processor, as it is by a software driver.
    pub is_software: bool,
    /// The graphics API, such as `"vulkan"`, or `"cpu"`.
    pub backend: String,
    /// The driver's name and version.
    pub driver: String,
    /// The PCI vendor, or 0.
    pub vendor_id: u32,
    /// The vendor's number for the device, or 0.
    pub device_id: u32,
    /// How values reach it.
    pub upload_path: UploadPath,
    /// Whether it has a clock of its own for timing launches.
    pub timestamps: bool,
    /// Whether generated accessors move 64-bit words here. They do on a software driver that has them.
    pub u64_words: bool,
    /// The limits that uploads and launches are checked against.
    pub limits: Limits,
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {} uploads)", self.name, self.backend, self.upload_path)
    }
}

/// The limits of a device that matter to buffers and launches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Limits {
    /// The largest buffer.
    pub buffer_bytes: u64,
    /// The largest storage binding.
    pub storage_binding_bytes: u64,
    /// The largest uniform binding.
    pub uniform_binding_bytes: u64,
    /// Bind groups in one shader, counted up to the highest `@group`.
    pub bind_groups: u32,
    /// Storage bindings in one shader.
    pub storage_bindings: u32,
    /// Uniform bindings in one shader.
    pub uniform_bindings: u32,
    /// What a storage binding's offset must be a multiple of.
    pub storage_offset_alignment: u32,
    /// What a uniform binding's offset must be a multiple of.
    pub uniform_offset_alignment: u32,
    /// Workgroups along one axis of one dispatch.
    pub groups_per_axis: u32,
    /// The largest workgroup along each axis.
    pub group_size: [u32; 3],
    /// Invocations in one workgroup.
    pub group_invocations: u32,
    /// Bytes of `var<workgroup>` memory.
    pub group_memory_bytes: u32,
    /// Bytes of `var<immediate>` data.
    pub immediate_bytes: u32,
}
