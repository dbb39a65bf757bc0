//! Proves on a real device that shaders read and write a type as the host does.
//!
//! ```
//! use dunnage::{DeviceData, f16};
//! use dunnage_host::{Client, round_trip};
//!
//! #[derive(DeviceData)]
//! struct Track { name: String, samples: Vec<(i8, Option<f16>)> }
//!
//! let track: Track = dunnage::random::value(1)?;
//! round_trip(&Client::new()?, &track)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A round trip is three shaders. The first calls every generated load and reports each number as one word
//! of a flat list, in the form that shaders see: bytes widened, signs extended, halves as `f32`. The others
//! start from a buffer in which every stored byte is wrong, and rebuild the value from such a list, one with
//! the stores of whole values and one field by field. The host compares bits, except that any NaN equals any
//! other and a normalised number may differ by WGSL's error of division.

mod flat;
mod suite;
mod tasks;
mod trial;

use std::sync::Arc;

use dunnage::DeviceData;
use dunnage::layout::Layout;
use dunnage::outline::Outline;
use dunnage::rules::{Natural, Storage};
use dunnage::wgsl::{Binding, Module, Words};
use dunnage::{Vector, inspect};
pub use suite::suite;
pub use trial::{Direction, Mismatch, Trial};

use crate::buffer::Footprint;
use crate::{Access, Client, Kernel, RawBuffer, Signature, Slot};

/// Why a round trip failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A shader and the host disagree.
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    /// The value could not be encoded, or the bytes are not one.
    #[error(transparent)]
    Data(#[from] dunnage::Error),
    /// No WGSL could be generated for the layout.
    #[error(transparent)]
    Wgsl(#[from] dunnage::wgsl::Error),
    /// The device could not run the shaders.
    #[error(transparent)]
    Runtime(#[from] crate::Error),
}

/// Sends `value` to the device and has shaders take it apart and put it together again.
///
/// # Errors
/// With the path, offset and bits of the first field that comes out wrong, or if the client is not a device.
pub fn round_trip<T: DeviceData + ?Sized>(gpu: &Client, value: &T) -> Result<(), Error> {
    pollster::block_on(round_trip_async(gpu, value))
}

/// As [`round_trip`], without blocking.
///
/// # Errors
/// As that.
pub async fn round_trip_async<T: DeviceData + ?Sized>(
    gpu: &Client,
    value: &T,
) -> Result<(), Error> {
    let trip = RoundTrip::of(value)?;
    for trial in trip.trials_with(gpu.info().u64_words)? {
        let data = match trial.direction {
            Direction::Load => gpu.upload(value)?.into_raw(),
            _ => trial.upload(gpu)?,
        };
        let stream = trial.run_on(gpu, data).await?;
        dunnage::view::<Natural, T::Schema>(&stream)?;
    }
    Ok(())
}

/// A round trip of bytes that need have no Rust type.
#[derive(Clone, Debug)]
pub struct RoundTrip {
    layout: Arc<Layout>,
    stream: Vec<u8>,
}

impl RoundTrip {
    /// For a stream of a `Natural` layout, at any base alignment.
    ///
    /// # Errors
    /// If the stream is not a value of the layout, or the layout is under other rules.
    pub fn new(layout: impl Into<Arc<Layout>>, mut stream: Vec<u8>) -> Result<Self, Error> {
        let layout = layout.into();
        if layout.rules().is_wgsl() {
            let remedy = "a round trip tests generated accessors, which need Natural rules; use `check::binding`";
            return Err(crate::Error::Unsupported(remedy.into()).into());
        }
        stream.truncate(inspect::validate(&layout, &stream)?);
        Ok(Self { layout, stream })
    }

    /// For a value.
    ///
    /// # Errors
    /// If it cannot be encoded.
    pub fn of<T: DeviceData + ?Sized>(value: &T) -> Result<Self, Error> {
        Self::new(Layout::of::<T, Natural>(), dunnage::to_vec::<Natural>(value)?.to_vec())
    }

    /// Its shaders and their inputs, to run one by one, here or on any other WebGPU.
    ///
    /// # Errors
    /// If no WGSL can be generated for the layout.
    pub fn trials(&self) -> Result<Vec<Trial<'_>>, Error> {
        self.trials_with(false)
    }

    fn trials_with(&self, u64_words: bool) -> Result<Vec<Trial<'_>>, Error> {
        let inspection = Arc::new(inspect::inspect(&self.layout, &self.stream)?);
        let binding = Binding::new("data", &self.layout).u64_words(u64_words);
        let [loads, stores] =
            [binding, binding.writable()].map(|binding| Module::new().binding(binding));
        let (all_loads, all_stores) = (loads.generate()?, stores.generate()?);
        let trial = |direction, module: &Module<'_>, everything| {
            Trial::new(
                &self.layout,
                &self.stream,
                &inspection,
                direction,
                module.clone(),
                everything,
            )
            .map(|mut trial| {
                trial.u64_words = u64_words;
                trial
            })
        };
        Ok(vec![
            trial(Direction::Load, &loads, &all_loads)?,
            trial(Direction::StoreWhole, &stores, &all_stores)?,
            trial(Direction::StoreFields, &stores, &all_stores)?,
        ])
    }

    /// Runs every trial, with the words that launches use on this device.
    ///
    /// # Errors
    /// As [`round_trip`].
    pub fn run(&self, gpu: &Client) -> Result<(), Error> {
        self.trials_with(gpu.info().u64_words)?.iter().try_for_each(|trial| trial.run(gpu))
    }
}

/// The same memory, lead-in and padding included, as an array of words.
fn as_words(buffer: RawBuffer, words: Arc<Layout>) -> RawBuffer {
    let footprint = Footprint::of_stream(&words, buffer.binding_len() as usize);
    let len = footprint.stream_len / words.element(words.root()).extent.size;
    let outline = Outline::of_zeros(&words, len as u32);
    RawBuffer::new(buffer.memory, words, footprint, outline)
}

impl Trial<'_> {
    /// Runs [`wgsl`](Self::wgsl), as it now is, and judges what it did.
    ///
    /// # Errors
    /// As [`round_trip`].
    pub fn run(&self, gpu: &Client) -> Result<(), Error> {
        pollster::block_on(self.run_async(gpu))
    }

    /// As [`run`](Self::run), without blocking.
    ///
    /// # Errors
    /// As that.
    pub async fn run_async(&self, gpu: &Client) -> Result<(), Error> {
        self.run_on(gpu, self.upload(gpu)?).await.map(drop)
    }

    fn upload(&self, gpu: &Client) -> crate::Result<RawBuffer> {
        gpu.upload_bytes_unchecked(self.layout.clone(), &self.start)
    }

    /// Returns the stream as the shader left it.
    async fn run_on(&self, gpu: &Client, data: RawBuffer) -> Result<Vec<u8>, Error> {
        // The shader declares the buffer itself, as the array of words that it is.
        let words = Arc::new(match self.words {
            Words::Vec4 if self.u64_words => Layout::of::<[[Vector<u32, 2>; 2]], Storage>(),
            Words::Vec4 => Layout::of::<[Vector<u32, 4>], Storage>(),
            Words::Vec2 => Layout::of::<[Vector<u32, 2>], Storage>(),
            Words::U32 | Words::Atomic => Layout::of::<[u32], Storage>(),
        });
        let signature = Signature::new("round_trip")
            .slot(Slot::of_layout(&self.variable, Access::InOut, words.clone()))
            .slot(Slot::new::<[u32], Storage>("tasks", Access::Input))
            .slot(Slot::new::<[u32], Storage>("flat", Access::InOut));
        let kernel = Kernel::new(signature).wgsl(&*self.wgsl);
        let (range, mut data) = (data.stream_range(), as_words(data, words));
        let (tasks, mut flat) =
            (gpu.upload_as::<Storage, _>(&self.tasks)?, gpu.upload_as::<Storage, _>(&self.flat)?);
        let mut launch = gpu.launch(&kernel);
        launch.bind(&self.variable, &mut data)?.bind("tasks", &tasks)?.bind("flat", &mut flat)?;
        launch.items(self.invocations).run_async().await?;
        drop(launch);
        let data = gpu.read_bytes_async(&data).await?;
        let flat: Vec<u32> = if self.direction == Direction::Load {
            gpu.read_async(&flat).await?
        } else {
            Vec::new()
        };
        self.judge(&data, &flat)?;
        Ok(data[range].to_vec())
    }
}
