//! Opening a client, and the calls that concern no one buffer.

use std::fmt;
use std::sync::{Arc, Mutex};

use dunnage::DeviceData;
use dunnage::layout::Layout;
use dunnage::rules::{RuleSet, Rules};
use dunnage_kernels::Kernel;

use crate::backend::{Backend, Wait, gpu, lock};
use crate::cache::Cache;
use crate::tuning::{Selector, Tuning};
use crate::update::scatter_kernel;
use crate::{
    DeviceInfo, Error, Launch, LaunchStats, MemoryStats, Options, Planner, RawBuffer, Result,
};

/// A device, with its pool, its caches and its queue of work. Clones are cheap and share all that,
/// between threads too.
///
/// Writes, updates and launches take effect in the order they are called. They are batched, and
/// only reads and [`sync`](Self::sync) wait.
#[derive(Clone)]
pub struct Client(Arc<Shared>, Arc<Selector>);

struct Shared {
    backend: Backend,
    planner: Planner,
    scatter: Kernel,
    /// By the address of a type's description, which no other description can have.
    layouts: Mutex<Cache<(usize, RuleSet), Arc<Layout>>>,
}

impl Client {
    /// Opens the best adapter, with all that its limits allow. `WGPU_BACKEND` and
    /// `WGPU_ADAPTER_NAME` narrow the choice.
    ///
    /// # Errors
    /// [`Error::NoAdapter`], if there is none.
    pub fn new() -> Result<Self> {
        Self::with_options(&Options::default())
    }

    /// As [`new`](Self::new), with choices.
    ///
    /// # Errors
    /// If no adapter fits the options.
    pub fn with_options(options: &Options) -> Result<Self> {
        block_on_native(Self::with_options_async(options))?
    }

    /// As [`with_options`](Self::with_options), without blocking.
    ///
    /// # Errors
    /// As that.
    pub async fn with_options_async(options: &Options) -> Result<Self> {
        let (device, queue) = gpu::open_device(options).await?;
        Ok(Self::on(Backend::Gpu(Arc::new(gpu::Gpu::new(device, queue, options, false)?))))
    }

    /// A client that needs no driver. It keeps buffers in the host's memory and runs kernels' Rust
    /// forms.
    pub fn cpu() -> Self {
        Self::on(Backend::cpu(Options::default().pool_bytes))
    }

    pub(crate) fn on(backend: Backend) -> Self {
        let planner = Planner::for_device(backend.info());
        let selector = Selector::new(Tuning::default(), backend.info().into());
        let (scatter, layouts) = (scatter_kernel(), Mutex::new(Cache::new(256)));
        Self(Arc::new(Shared { backend, planner, scatter, layouts }), Arc::new(selector))
    }

    /// Every adapter, with its own limits and the upload path that it would get.
    ///
    /// # Errors
    /// Where threads cannot block.
    pub fn adapters() -> Result<Vec<DeviceInfo>> {
        block_on_native(Self::adapters_async())
    }

    /// As [`adapters`](Self::adapters), without blocking.
    pub async fn adapters_async() -> Vec<DeviceInfo> {
        gpu::list_adapters().await
    }

    /// The device behind this client.
    pub fn info(&self) -> &DeviceInfo {
        self.backend().info()
    }

    /// Starts a launch. Bind its slots by name, then [`run`](Launch::run) it.
    pub fn launch<'a>(&'a self, kernel: &'a Kernel) -> Launch<'a> {
        Launch::new(&self.0.planner, Some(self), kernel)
    }

    /// A client that shares this one's device and buffers, and chooses variants in another way.
    #[must_use]
    pub fn with_tuning(&self, tuning: Tuning) -> Self {
        Self(self.0.clone(), Arc::new(Selector::new(tuning, self.info().into())))
    }

    /// What it knows of kernels' variants.
    pub fn selector(&self) -> &Selector {
        &self.1
    }

    /// Sends the batch to the device, and does not wait. Reads and syncs do this themselves.
    ///
    /// # Errors
    /// If the device is lost, or refuses the batch.
    pub fn flush(&self) -> Result<()> {
        self.backend().flush()
    }

    /// Waits until all work so far has run.
    ///
    /// # Errors
    /// [`Error::Fault`], once, if a launch made a bad access. Otherwise as [`flush`](Self::flush).
    pub fn sync(&self) -> Result<()> {
        pollster::block_on(self.backend().finish(Wait::Blocking))
    }

    /// As [`sync`](Self::sync), without blocking. Any executor will do.
    ///
    /// # Errors
    /// As that.
    pub async fn sync_async(&self) -> Result<()> {
        self.backend().finish(Wait::Yielding).await
    }

    /// What the client holds in buffers and staging.
    pub fn memory_stats(&self) -> MemoryStats {
        self.backend().memory_stats()
    }

    /// Counts of launches and of what they needed, which show whether batching and caching work.
    pub fn launch_stats(&self) -> LaunchStats {
        self.backend().gpu().map(|gpu| gpu.launch_stats()).unwrap_or_default()
    }

    /// Gives the pool's idle memory back to the driver.
    pub fn trim(&self) {
        self.backend().trim();
    }

    pub(crate) fn backend(&self) -> &Backend {
        &self.0.backend
    }

    pub(crate) fn planner(&self) -> &Planner {
        &self.0.planner
    }

    pub(crate) fn scatter_kernel(&self) -> &Kernel {
        &self.0.scatter
    }

    /// Building a layout takes longer than uploading a small value.
    pub(crate) fn layout_of<T: DeviceData + ?Sized, R: Rules>(&self) -> Arc<Layout> {
        let (key, mut layouts) =
            ((std::ptr::from_ref(T::TYPE).addr(), R::SET), lock(&self.0.layouts));
        layouts.get(&key).unwrap_or_else(|| {
            let layout = Arc::new(Layout::of::<T, R>());
            layouts.insert(key, layout.clone());
            layout
        })
    }

    pub(crate) fn owns(&self, buffer: &RawBuffer) -> bool {
        self.backend().owns(&buffer.memory)
    }

    pub(crate) fn check_owns(&self, buffer: &RawBuffer) -> Result<()> {
        let foreign = || Error::Buffer("the buffer belongs to another client".into());
        self.owns(buffer).then_some(()).ok_or_else(foreign)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Client({})", self.info())
    }
}

/// For futures that a browser answers only after the caller has returned.
fn block_on_native<T>(future: impl Future<Output = T>) -> Result<T> {
    if cfg!(target_family = "wasm") {
        Err(Error::CannotBlock)
    } else {
        Ok(pollster::block_on(future))
    }
}
