//! Reads any bytes by their [`Layout`] alone: to check them, or to show them as a tree.
//!
//! ```
//! use dunnage::{DeviceData, inspect::inspect, layout::Layout, rules::Natural};
//!
//! #[derive(DeviceData)]
//! struct Sample { flags: u8, weight: f32 }
//!
//! let layout = Layout::of::<Sample, Natural>();
//! let bytes = dunnage::to_vec::<Natural>(&Sample { flags: 3, weight: 0.5 })?;
//! let inspection = inspect(&layout, &bytes)?;
//! assert_eq!(inspection.root.parts[1].offset, 4);
//! assert_eq!(inspection.byte_map().to_string(), "       0  #...####\n");
//! # Ok::<(), dunnage::Error>(())
//! ```

mod check;
mod display;
mod list;
mod value;

use alloc::vec::Vec;
use core::ops::Range;

pub use value::Value;

use crate::Error;
use crate::layout::{Layout, NodeId};
use crate::walk::walk;
pub use crate::walk::{Label, bits};

/// A stream, taken apart. It displays as a table of offsets, sizes, names and values.
#[derive(Clone, Debug)]
pub struct Inspection<'a> {
    /// The layout that it was read by.
    pub layout: &'a Layout,
    /// The whole value.
    pub root: Part<'a>,
    /// The runs that are not padding.
    used: Vec<(Range<usize>, ByteUse)>,
}

/// A value, or a field or element of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part<'a> {
    /// How its parent names it.
    pub label: Label<'a>,
    /// Its type.
    pub node: NodeId,
    /// Where it starts in the stream.
    pub offset: usize,
    /// The bytes from its start to its end. For a row of columns, the sum of its fields' sizes.
    pub size: usize,
    /// What it holds apart from its parts.
    pub value: Value<'a>,
    /// Its fields, its elements, or its variant's payload.
    pub parts: Vec<Part<'a>>,
}

/// What a run of bytes is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteUse {
    /// Scalars and text, shown as `#`.
    Data,
    /// Counts, capacities, tags and offset tables, shown as `+`.
    Framing,
    /// Padding and unused room, shown as `.`.
    Padding,
    /// Elements that were left out of the inspection.
    Unlisted,
}

/// What every byte of a stream is for. It displays with one character a byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ByteMap {
    /// Runs in order, which cover the stream.
    pub runs: Vec<(Range<usize>, ByteUse)>,
}

/// Takes `bytes` apart, listing every element. That takes over a hundred bytes of memory for each number,
/// so give bytes from outside to [`inspect_first`].
///
/// # Errors
/// If the bytes are too few or not a value of the layout.
pub fn inspect<'a>(layout: &'a Layout, bytes: &'a [u8]) -> Result<Inspection<'a>, Error> {
    inspect_first(layout, bytes, usize::MAX)
}

/// As [`inspect`], listing at most `max_elements` of each array, and none once it has listed 65,536 parts
/// and 64 more for each of `max_elements`. The rest are still checked.
///
/// # Errors
/// As [`inspect`].
pub fn inspect_first<'a>(
    layout: &'a Layout,
    bytes: &'a [u8],
    max_elements: usize,
) -> Result<Inspection<'a>, Error> {
    list::list(layout, bytes, max_elements)
}

/// Checks that `bytes` start with a value of the layout, and returns its length. It allocates nothing on
/// success, and looks only at elements that can be invalid.
///
/// # Errors
/// As [`inspect`].
pub fn validate(layout: &Layout, bytes: &[u8]) -> Result<usize, Error> {
    walk(layout, bytes.len(), &mut check::Check::new(layout, bytes))
}

impl Inspection<'_> {
    /// The length of the value in its stream.
    pub fn stream_len(&self) -> usize {
        self.root.offset + self.root.size
    }

    /// Where the padding is.
    pub fn byte_map(&self) -> ByteMap {
        let mut used = self.used.clone();
        used.sort_by_key(|(range, _)| range.start);
        let mut runs: Vec<(Range<usize>, ByteUse)> = Vec::new();
        let end = self.stream_len();
        for (range, usage) in used.into_iter().chain([(end..end, ByteUse::Padding)]) {
            let gap = runs.last().map_or(0, |(last, _)| last.end)..range.start;
            for (range, usage) in [(gap, ByteUse::Padding), (range, usage)] {
                match runs.last_mut() {
                    _ if range.is_empty() => {}
                    Some((last, same)) if *same == usage => last.end = range.end,
                    _ => runs.push((range, usage)),
                }
            }
        }
        ByteMap { runs }
    }
}
