//! How a kernel's data sends its own changes, without naming a runtime.

use dunnage::{DeviceData, Fixed};

/// Changes parts of a value that is on a device. `dunnage_host::Update` is one.
pub trait PartialUpdate<'a> {
    /// Why a path or a range was refused.
    type Error;

    /// Sets the field or element at `path`.
    fn set<T: DeviceData<Size = Fixed>>(
        &mut self,
        path: &str,
        value: &T,
    ) -> Result<(), Self::Error>;

    /// Sets the elements of the array at `path`, from index `start` on.
    fn set_range<T: DeviceData<Size = Fixed>>(
        &mut self,
        path: &str,
        start: usize,
        values: &'a [T],
    ) -> Result<(), Self::Error>;
}
