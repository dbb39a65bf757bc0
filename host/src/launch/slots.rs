//! Buffers bound by name, and checked as they are bound.

use dunnage::layout::Layout;

use super::{Bound, Launch};
use crate::{Buffer, LaunchProblem, RawBuffer, Result};

/// A buffer for a slot: `&buffer` if the kernel only reads it, and `&mut buffer` if it may write.
///
/// So the compiler rules out a buffer that is written through one slot and used through another:
///
/// ```compile_fail,E0502
/// # fn launch(gpu: &dunnage_host::Client, copy: &dunnage_host::Kernel) -> dunnage_host::Result<()> {
/// let mut data = gpu.upload(&[1u32, 2][..])?;
/// gpu.launch(copy).bind("from", &data)?.bind("to", &mut data)?.run()
/// # }
/// ```
#[derive(Debug)]
pub struct Argument<'a> {
    buffer: &'a RawBuffer,
    is_exclusive: bool,
}

impl<'a> From<&'a RawBuffer> for Argument<'a> {
    fn from(buffer: &'a RawBuffer) -> Self {
        Self { buffer, is_exclusive: false }
    }
}

impl<'a> From<&'a mut RawBuffer> for Argument<'a> {
    fn from(buffer: &'a mut RawBuffer) -> Self {
        Self { buffer, is_exclusive: true }
    }
}

impl<'a, S, R> From<&'a Buffer<S, R>> for Argument<'a> {
    fn from(buffer: &'a Buffer<S, R>) -> Self {
        (&**buffer).into()
    }
}

impl<'a, S, R> From<&'a mut Buffer<S, R>> for Argument<'a> {
    fn from(buffer: &'a mut Buffer<S, R>) -> Self {
        (&mut **buffer).into()
    }
}

impl<'a> Launch<'a> {
    /// Maps the caller's own names onto the kernel's, as `(yours, the kernel's)`. A name that is
    /// mapped to one that the kernel lacks is known, but not [used](Self::uses).
    pub fn map_names(&mut self, names: impl IntoIterator<Item = (&'a str, &'a str)>) -> &mut Self {
        self.names.extend(names);
        self
    }

    /// Whether the kernel has a slot for this name.
    pub fn uses(&self, name: &str) -> bool {
        self.slot_named(name).is_ok()
    }

    /// The slots with nothing bound, by the caller's names. Scratch slots are among them, though
    /// they may stay open.
    pub fn open_slots(&self) -> Vec<&'a str> {
        let open = (0..self.bound.len()).filter(|&slot| self.bound[slot].shape().is_none());
        open.map(|slot| self.name_of(slot)).collect()
    }

    /// Binds a buffer, in place of any bound before. It is used where it is, never copied.
    ///
    /// # Errors
    /// If the name is unknown or unused; if the buffer's type or shape is not the slot's; if the
    /// kernel writes the slot and the borrow is shared; or if the buffer is another client's.
    pub fn bind(&mut self, name: &str, buffer: impl Into<Argument<'a>>) -> Result<&mut Self> {
        self.bind_argument(name, buffer.into())
    }

    fn bind_argument(&mut self, name: &str, argument: Argument<'a>) -> Result<&mut Self> {
        let index = self.slot_named(name).map_err(|problem| self.error(problem))?;
        let (slot, buffer) = (&self.signature().slots()[index], argument.buffer);
        let owned = || name.to_owned();
        if self.client.is_some_and(|client| !client.owns(buffer)) {
            return Err(self.error(LaunchProblem::ForeignBuffer { name: owned() }));
        }
        let (wanted, given) = (slot.layout(), buffer.layout());
        if wanted.fingerprint() != given.fingerprint() || wanted.lead_in() != given.lead_in() {
            let difference = given.difference(wanted).map(|difference| format!(": {difference}"));
            let (expected, given) =
                (describe(wanted), describe(given) + &difference.unwrap_or_default());
            return Err(self.error(LaunchProblem::Type { name: owned(), expected, given }));
        }
        if slot.access().writes() && !argument.is_exclusive {
            let is_same =
                |bound: &Bound<'_>| matches!(bound, Bound::Buffer(b) if std::ptr::eq(*b, buffer));
            return Err(self.error(match self.bound.iter().position(is_same) {
                Some(other) => {
                    LaunchProblem::Aliased { name: owned(), other: self.name_of(other).into() }
                }
                None => LaunchProblem::Access { name: owned() },
            }));
        }
        self.put(index, Bound::Buffer(buffer))
    }

    /// Stands in for a buffer of this shape, in a launch that is only [planned](Self::plan).
    ///
    /// # Errors
    /// If the name is unknown or unused, or the shape is not the slot's.
    pub fn assume(&mut self, name: &str, shape: impl Into<Vec<u32>>) -> Result<&mut Self> {
        let index = self.slot_named(name).map_err(|problem| self.error(problem))?;
        self.put(index, Bound::Assumed(shape.into()))
    }

    fn put(&mut self, slot: usize, bound: Bound<'a>) -> Result<&mut Self> {
        if self.signature().slots()[slot].shape().is_some() {
            let mut solution = self.solve(Some(slot))?;
            let fits = solution.fit(slot, self.name_of(slot), bound.shape().unwrap_or_default());
            fits.map_err(|problem| self.error(problem))?;
        }
        self.bound[slot] = bound;
        Ok(self)
    }

    /// The buffer bound to a name, if any.
    pub fn buffer(&self, name: &str) -> Option<&RawBuffer> {
        match self.bound[self.slot_named(name).ok()?] {
            Bound::Buffer(buffer) => Some(buffer),
            _ => None,
        }
    }

    fn slot_named(&self, name: &str) -> Result<usize, LaunchProblem> {
        let mapped =
            self.names.iter().rfind(|(yours, _)| *yours == name).map(|&(_, theirs)| theirs);
        self.signature().slot_index(mapped.unwrap_or(name)).ok_or_else(|| {
            let known = (0..self.bound.len()).map(|slot| self.name_of(slot).into()).collect();
            match mapped {
                Some(_) => LaunchProblem::UnusedName { name: name.into(), known },
                None => LaunchProblem::UnknownName { what: "slot", name: name.into(), known },
            }
        })
    }

    /// The caller's name for a slot.
    pub(super) fn name_of(&self, slot: usize) -> &'a str {
        let name = self.signature().slots()[slot].name();
        self.names.iter().rfind(|(_, theirs)| *theirs == name).map_or(name, |&(yours, _)| yours)
    }
}

pub(super) fn describe(layout: &Layout) -> String {
    let (name, rules) = (layout.root().name.escape_debug(), layout.rules().name());
    let base = match layout.base_alignment().get() {
        16 => String::new(),
        base => format!(", base alignment {base}"),
    };
    format!("{name} ({rules} rules{base}, fingerprint {})", layout.fingerprint())
}
