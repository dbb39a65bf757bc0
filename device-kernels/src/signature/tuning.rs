//! What a signature tells the tuner.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Signature;

#[derive(Clone, Debug)]
pub(crate) struct TuningHints {
    pub axes: Option<Vec<String>>,
    pub switches: Vec<String>,
    tolerance: Option<f64>,
}

impl Default for TuningHints {
    fn default() -> Self {
        Self { axes: None, switches: Vec::new(), tolerance: Some(1e-4) }
    }
}

impl Signature {
    /// Declares the sizes that decide which variant is fastest. The default is every size but the
    /// [`switches`](Self::switches), and the length of each slot that has no shape and no fixed
    /// size.
    #[must_use]
    pub fn tuned_by<'a>(mut self, sizes: impl IntoIterator<Item = &'a str> + Clone) -> Self {
        self.tuning.axes = Some(sizes.clone().into_iter().map(String::from).collect());
        self.dims(sizes)
    }

    /// Declares sizes that choose between ways of working, such as a transpose. What is measured
    /// for one value of a switch says nothing about another, however near.
    #[must_use]
    pub fn switches<'a>(mut self, names: impl IntoIterator<Item = &'a str> + Clone) -> Self {
        self.tuning.switches.extend(names.clone().into_iter().map(String::from));
        self.dims(names)
    }

    /// Sets how far a variant's floats may be from the reference's, as a share of the value or of
    /// its field's mean magnitude, whichever is larger. The default is `1e-4`.
    #[must_use]
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.tuning.tolerance = Some(tolerance);
        self
    }

    /// Says that the variants' outputs differ on purpose, so that the tuner does not compare them.
    #[must_use]
    pub fn variants_differ(mut self) -> Self {
        self.tuning.tolerance = None;
        self
    }

    /// The [`tolerance`](Self::tolerance), or `None` if outputs are not compared.
    pub fn output_tolerance(&self) -> Option<f64> {
        self.tuning.tolerance
    }

    /// The names of the sizes that it is [`tuned_by`](Self::tuned_by). A slot's length is
    /// `NAME.len`.
    pub fn tuning_axes(&self) -> Vec<String> {
        self.tuning.axes.clone().unwrap_or_else(|| {
            let sizes = self.symbols.iter().filter(|name| !self.tuning.switches.contains(name));
            let slots = self.slots.iter();
            let free =
                slots.filter(|slot| slot.shape.is_none() && !slot.layout().root().extent.is_fixed);
            sizes.cloned().chain(free.map(|slot| format!("{}.len", slot.name()))).collect()
        })
    }
}
