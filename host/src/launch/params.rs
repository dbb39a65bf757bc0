//! Values that a launch passes itself: the parameter record, and a shader's `override` constants.

use dunnage::layout::Layout;
use dunnage::rules::{Natural, Rules};
use dunnage::{Base, DeviceData, sink};
use dunnage_kernels::Signature;

use super::Launch;
use super::slots::describe;
use crate::buffer::Footprint;
use crate::plan::Params;
use crate::{Error, LaunchProblem, Result};

impl Launch<'_> {
    /// Sets the parameter record.
    ///
    /// # Errors
    /// If the signature declares another type, or none.
    pub fn params(&mut self, params: &impl DeviceData) -> Result<&mut Self> {
        self.params_as::<Natural, _>(params)
    }

    /// As [`params`](Self::params), for a signature that declares other rules.
    ///
    /// # Errors
    /// If the signature declares another type or other rules, or no record.
    pub fn params_as<R: Rules, P: DeviceData>(&mut self, params: &P) -> Result<&mut Self> {
        let fingerprint = const { P::TYPE.fingerprint(R::SET) };
        let layout = self.signature().params_layout();
        let Some(layout) = layout.filter(|layout| layout.fingerprint() == fingerprint) else {
            return Err(self.wrong_params(describe(&Layout::of::<P, R>())));
        };
        let base = Base(layout.base_alignment());
        let mut bytes = Params::from_elem(0, base.encoded_len::<R>(params)?);
        base.encode::<R>(params, &mut sink::Slice::new(&mut bytes))?;
        self.params = Some(bytes);
        Ok(self)
    }

    /// Sets the parameter record from its encoded bytes.
    ///
    /// # Errors
    /// If the signature declares no record, or one of another size.
    pub fn params_bytes(&mut self, bytes: &[u8]) -> Result<&mut Self> {
        let footprint =
            self.signature().params_layout().and_then(|l| Footprint::of_zeros(l, 0).ok());
        if footprint.is_none_or(|footprint| footprint.stream_len != bytes.len()) {
            return Err(self.wrong_params(format!("{} bytes", bytes.len())));
        }
        self.params = Some(bytes.into());
        Ok(self)
    }

    fn wrong_params(&self, given: String) -> Error {
        let expected = self.signature().params_layout().map_or("nothing".into(), describe);
        self.error(LaunchProblem::Type { name: Signature::PARAMS.into(), expected, given })
    }

    /// Sets one of the shader's `override` constants. Each new value compiles a pipeline, so what changes
    /// from launch to launch belongs in [`params`](Self::params). A Rust form does not see it.
    ///
    /// A name that the shader lacks, or a value that the constant cannot hold, is an error when the
    /// launch runs. So is a kernel of several variants, unless one is [named](Self::variant).
    pub fn constant(&mut self, name: &str, value: impl Into<f64>) -> &mut Self {
        self.constants.insert(name.into(), value.into().to_bits());
        self
    }
}
