//! Seeded random values of any type, made from its layout alone.
//!
//! ```
//! let first: Vec<(bool, String)> = dunnage::random::value(7)?;
//! assert_eq!(first, dunnage::random::value::<Vec<(bool, String)>>(7)?);
//! # Ok::<(), dunnage::Error>(())
//! ```

mod filler;
mod numbers;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::layout::Layout;
use crate::rules::Natural;
use crate::{DeviceData, Error};
use filler::fill;

/// Which floating-point values to make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Floats {
    /// Any bit pattern.
    Any,
    /// Any but NaN, so that a value equals itself.
    #[default]
    NotNan,
    /// From -1 to 1, for arithmetic.
    Unit,
}

/// Makes valid streams of a layout. Typed indices are in range, and extreme numbers are common.
#[derive(Clone, Debug)]
pub struct Random {
    max_len: usize,
    floats: Floats,
    lengths: BTreeMap<String, usize>,
}

impl Default for Random {
    fn default() -> Self {
        Self { max_len: 6, floats: Floats::default(), lengths: BTreeMap::new() }
    }
}

impl Random {
    /// Sets the greatest length of an array, which is 6 at first.
    #[must_use]
    pub fn max_len(self, max_len: usize) -> Self {
        Self { max_len, ..self }
    }

    /// Sets which floats are made.
    #[must_use]
    pub fn floats(self, floats: Floats) -> Self {
        Self { floats, ..self }
    }

    /// Fixes the length of each array field of this name, and so the range of indices into it. The empty name
    /// is an outermost array.
    #[must_use]
    pub fn length(mut self, field: &str, len: usize) -> Self {
        self.lengths.insert(field.into(), len);
        self
    }

    /// The stream for this seed. Under `Storage` rules, no padding follows a trailing array.
    ///
    /// # Panics
    /// If the lengths that were set make a value that no stream can hold.
    pub fn bytes(&self, layout: &Layout, seed: u64) -> Vec<u8> {
        self.stream(layout, seed)
            .unwrap_or_else(|error| panic!("cannot make a random value: {error}"))
    }

    fn stream(&self, layout: &Layout, seed: u64) -> Result<Vec<u8>, Error> {
        let mut generator = fastrand::Rng::with_seed(seed);
        fill(self, layout, move || generator.u64(..))
    }

    /// The value for this seed.
    ///
    /// # Errors
    /// If a length that was fixed does not fit the type.
    pub fn value<T: DeviceData>(&self, seed: u64) -> Result<T, Error> {
        crate::from_bytes::<Natural, T>(&self.stream(&Layout::of::<T, Natural>(), seed)?)
    }

    /// A proptest strategy, which shrinks towards empty arrays, first variants and zeros.
    #[cfg(feature = "proptest")]
    pub fn strategy<T: DeviceData + core::fmt::Debug>(
        &self,
    ) -> impl proptest::strategy::Strategy<Value = T> + use<T> {
        use proptest::prelude::*;
        let (random, layout) = (self.clone(), Layout::of::<T, Natural>());
        proptest::collection::vec(any::<u64>(), 0..512).prop_filter_map(
            "a fixed length does not fit the type",
            move |draws| {
                let mut draws = draws.into_iter();
                let bytes = fill(&random, &layout, move || draws.next().unwrap_or(0)).ok()?;
                crate::from_bytes::<Natural, T>(&bytes).ok()
            },
        )
    }
}

/// [`Random::value`] with the default settings.
///
/// # Errors
/// If a hand-written impl refuses a value of the type that it is stored as.
pub fn value<T: DeviceData>(seed: u64) -> Result<T, Error> {
    Random::default().value(seed)
}

/// [`Random::strategy`] with the default settings.
#[cfg(feature = "proptest")]
pub fn strategy<T: DeviceData + core::fmt::Debug>() -> impl proptest::strategy::Strategy<Value = T>
{
    Random::default().strategy()
}
