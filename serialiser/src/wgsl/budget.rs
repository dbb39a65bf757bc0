//! Bounds the text made for a module, which for a deep layout with long names is far more than the layout.

use super::Error;

pub(super) const MOST_MIB: usize = 32;

pub(super) struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(MOST_MIB << 20)
    }
}

impl Budget {
    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.0 = self.0.checked_sub(bytes).ok_or(Error::TooLarge)?;
        Ok(())
    }

    /// Comes before work that makes at most `bound` bytes, and mostly far fewer.
    pub(super) fn risk(&mut self, bound: usize) -> Result<(), Error> {
        self.0.checked_sub(bound).ok_or(Error::TooLarge)?;
        self.spend(bound / 16)
    }
}
