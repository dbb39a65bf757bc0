//! Where the parts of one encoded value lie, known without its bytes.
//!
//! A layout and a value's array counts fix every offset in its stream. Whoever keeps those counts
//! can change a part of a stream that they cannot read, such as one on a device.

mod map;
mod path;
mod runs;

use alloc::vec::Vec;

pub use map::{Map, Piece};
pub use path::{ArrayId, Lane, PathError, Records};
pub use runs::Run;

use crate::encode::{self, Output, Writer};
use crate::layout::{Alignment, Kind, Layout};
use crate::rules::{Natural, Rules};
use crate::walk::{Question, Visitor, walk};
use crate::{DeviceData, Error};

/// The array counts of one value, and the tags of its enums that hold arrays.
///
/// ```
/// use dunnage::{layout::Layout, outline::Outline, rules::Natural};
///
/// let value = (vec![1u8, 2, 3, 4, 5], 7u32);
/// let layout = Layout::of::<(Vec<u8>, u32), Natural>();
/// let map = Outline::of::<Natural>(&value).map(&layout).unwrap();
/// assert_eq!(map.value(&layout, "1")?.lanes[0].start, 12);
/// # Ok::<(), dunnage::outline::PathError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// In the order of the stream.
    choices: Vec<u64>,
}

impl Outline {
    /// The outline of a value. It takes one step for each array.
    pub fn of<R: Rules>(value: &(impl DeviceData + ?Sized)) -> Self {
        let mut recorder = Recorder(Self::default());
        encode::value::<_, R, _>(value, &mut recorder, Alignment::ONE);
        recorder.0
    }

    /// The outline of a stream, or `None` if its counts and tags do not describe exactly its bytes.
    pub fn of_bytes(layout: &Layout, bytes: &[u8]) -> Option<Self> {
        let mut reader = Reader { bytes, choices: Vec::new() };
        let len = walk(layout, bytes.len(), &mut reader).ok()?;
        (len == bytes.len()).then_some(Self { choices: reader.choices })
    }

    /// The outline of a value of zeros whose one array has `len` elements, or room for that many if
    /// shaders append to it. `None` if the type has several arrays, or arrays within arrays.
    pub fn of_zeros(layout: &Layout, len: u32) -> Option<Self> {
        let root = layout.root();
        let choices = match root.kind {
            _ if root.extent.is_fixed => Vec::new(),
            _ if layout.rules().is_wgsl() => [len.into()].into(),
            _ if !root.kind.is_counted() || !layout.element(root).extent.is_fixed => return None,
            Kind::Append => [0, len.into()].into(),
            _ => [len.into()].into(),
        };
        Some(Self { choices })
    }

    /// The number of elements of a value that is an array, or its capacity if shaders append to it.
    pub fn root_len(&self, layout: &Layout) -> Option<u32> {
        let kind = layout.root().kind;
        let choice = self.choices.get(usize::from(kind == Kind::Append))?;
        u32::try_from(*choice).ok().filter(|_| kind.is_counted())
    }

    /// This outline with `more` elements in one array, or `None` if a `u32` cannot count them.
    pub fn grown(&self, array: ArrayId, more: usize) -> Option<Self> {
        let mut grown = self.clone();
        let count = grown.choices.get_mut(array.0)?;
        *count = u32::try_from(count.checked_add(more as u64)?).ok()?.into();
        Some(grown)
    }

    /// Works out every offset. `None` if the outline is not of this layout, or the stream would be
    /// larger than memory can be.
    pub fn map(&self, layout: &Layout) -> Option<Map> {
        Map::of_choices(layout, &self.choices)
    }
}

/// A walk that keeps only the answers.
struct Reader<'a> {
    bytes: &'a [u8],
    choices: Vec<u64>,
}

impl Visitor<'_> for Reader<'_> {
    #[inline]
    fn choose(&mut self, question: &Question<'_>) -> Result<u64, Error> {
        let choice = question.answer_in(self.bytes);
        self.choices.push(choice);
        Ok(choice)
    }
}

/// A pass of the encoder that keeps only what decides offsets.
struct Recorder(Outline);

impl Output for Recorder {
    #[inline]
    fn position(&self) -> usize {
        0
    }

    #[inline(always)]
    fn write(&mut self, _: usize, _: impl FnOnce(&mut Writer<'_>)) {}

    fn rows<T: DeviceData, R: Rules>(&mut self, rows: &[T], _: Alignment) {
        // Each row has a choice at least.
        self.0.choices.reserve(rows.len());
        rows.iter().for_each(|row| row.write_stream::<R, _>(self, Alignment::ONE));
    }

    #[inline]
    fn choose(&mut self, choice: u64) {
        self.0.choices.push(choice);
    }

    fn copies_rows<'a, T: DeviceData>(&mut self, rows: impl Iterator<Item = &'a [u8]>) {
        // A row starts at its largest alignment, as a stream with that base does.
        let layout =
            Layout::of::<T, Natural>().with_base_alignment(T::TYPE.extent(Natural::SET).align);
        for row in rows.filter_map(|row| Outline::of_bytes(&layout, row)) {
            self.0.choices.extend(row.choices);
        }
    }
}
