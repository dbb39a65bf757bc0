//! A library in a container. The types here are version 1 of the format, and never change.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use dunnage::container::{self, Container};
use dunnage::rules::Natural;
use dunnage::sink::AlignedBytes;
use dunnage::{ArrayRef, DeviceData, View};

use super::nearest::{Column, Index, arrange};
use super::row::{MOST_AXES, is_time};
use super::words::check_length;
use super::{Condition, LibraryError, Row, Scope};

#[derive(DeviceData)]
struct SolutionLibrary {
    sections: Vec<StoredSection>,
}

/// Conditions are stored as the text form spells them, so a new kind needs no new type.
#[derive(DeviceData)]
struct StoredSection {
    kernel: String,
    types: Option<u64>,
    device: Vec<String>,
    problem: Vec<String>,
    axes: Vec<String>,
    variants: Vec<String>,
    sizes: Vec<Vec<u32>>,
    variant: Vec<u16>,
    nanoseconds: Vec<f32>,
}

/// The rows of one scope, which stay in the container's bytes.
pub(super) struct Section {
    pub scope: Arc<Scope>,
    pub variants: Vec<Arc<str>>,
    pub index: Index,
    sizes: Vec<Range<usize>>,
    variant: Range<usize>,
    nanoseconds: Range<usize>,
}

/// A section's rows, a field at a time.
pub(super) struct Fields<'a> {
    pub sizes: heapless::Vec<Column<'a>, MOST_AXES>,
    variant: &'a [[u8; 2]],
    nanoseconds: &'a [[u8; 4]],
}

impl Fields<'_> {
    pub fn len(&self) -> usize {
        self.variant.len()
    }

    pub fn variant(&self, row: usize) -> usize {
        u16::from_le_bytes(self.variant[row]).into()
    }

    pub fn nanoseconds(&self, row: usize) -> f32 {
        f32::from_le_bytes(self.nanoseconds[row])
    }

    pub fn sizes_of(&self, row: usize) -> impl Iterator<Item = u32> {
        self.sizes.iter().map(move |column| u32::from_le_bytes(column[row]))
    }
}

impl Section {
    /// `bytes` are those that it was read from.
    pub fn fields<'a>(&self, bytes: &'a [u8]) -> Fields<'a> {
        Fields {
            sizes: self.sizes.iter().map(|at| bytes[at.clone()].as_chunks().0).collect(),
            variant: bytes[self.variant.clone()].as_chunks().0,
            nanoseconds: bytes[self.nanoseconds.clone()].as_chunks().0,
        }
    }

    pub fn row(&self, fields: &Fields<'_>, row: usize) -> Row {
        Row {
            scope: self.scope.clone(),
            sizes: fields.sizes_of(row).collect(),
            variant: self.variants[fields.variant(row)].clone(),
            nanoseconds: fields.nanoseconds(row),
        }
    }
}

/// `sections` are checked already.
pub(super) fn write(
    sections: BTreeMap<Arc<Scope>, Vec<Row>>,
) -> Result<AlignedBytes, LibraryError> {
    let sections = sections.into_iter().enumerate().map(|(index, (scope, rows))| {
        store(&scope, rows).map_err(|cause| in_section(index, cause))
    });
    let library = SolutionLibrary { sections: sections.collect::<Result<_, _>>()? };
    Ok(container::to_vec::<Natural>(&library)?)
}

fn store(scope: &Scope, mut rows: Vec<Row>) -> Result<StoredSection, String> {
    rows.sort_by(Row::listing_order);
    arrange(&mut rows);
    let (mut variants, mut places) = (Vec::new(), BTreeMap::new());
    let variant = rows.iter().map(|row| {
        u16::try_from(*places.entry(&row.variant).or_insert_with(|| {
            variants.push(row.variant.to_string());
            variants.len() - 1
        }))
    });
    let too_many = |_| format!("it has more than {} variants", 1 << u16::BITS);
    let variant = variant.collect::<Result<_, _>>().map_err(too_many)?;
    let spell = |conditions: &[Condition]| conditions.iter().map(ToString::to_string).collect();
    let column = |axis: usize| rows.iter().map(|row| row.sizes[axis]).collect();
    Ok(StoredSection {
        kernel: scope.kernel.clone(),
        types: scope.types,
        device: spell(&scope.device),
        problem: spell(&scope.problem),
        axes: scope.axes.clone(),
        variants,
        sizes: (0..scope.axes.len()).map(column).collect(),
        variant,
        nanoseconds: rows.iter().map(|row| row.nanoseconds).collect(),
    })
}

/// Checks all of a container, and copies none of its rows.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<Section>, LibraryError> {
    let container = Container::open(bytes)?;
    let sections = container.view::<Natural, SolutionLibrary>()?.sections.iter().enumerate();
    let start = container.stream_offset();
    let open = |(index, stored)| open(&stored, start).map_err(|cause| in_section(index, cause));
    sections.map(open).collect()
}

fn open(stored: &View<'_, StoredSection>, start: usize) -> Result<Section, String> {
    let parse = |texts: ArrayRef<'_, String>| -> Result<Vec<_>, String> {
        texts.iter().map(Condition::parse).collect()
    };
    let scope = Scope {
        kernel: stored.kernel.into(),
        types: stored.types,
        device: parse(stored.device)?,
        problem: parse(stored.problem)?,
        axes: stored.axes.iter().map(String::from).collect(),
    };
    scope.check()?;
    stored.variants.iter().try_for_each(check_length)?;
    check_rows(stored)?;

    let columns: Vec<_> = stored.sizes.iter().map(|sizes| sizes.as_bytes().as_chunks().0).collect();
    Ok(Section {
        scope: Arc::new(scope),
        variants: stored.variants.iter().map(Arc::from).collect(),
        index: Index::new(&columns, stored.variant.len()),
        sizes: stored.sizes.iter().map(|sizes| range_of(sizes, start)).collect(),
        variant: range_of(stored.variant, start),
        nanoseconds: range_of(stored.nanoseconds, start),
    })
}

fn check_rows(stored: &View<'_, StoredSection>) -> Result<(), String> {
    let (rows, variants) = (stored.variant.len(), stored.variants.len());
    let mut lengths =
        stored.sizes.iter().map(|sizes| sizes.len()).chain([stored.nanoseconds.len()]);
    if stored.sizes.len() != stored.axes.len() || lengths.any(|len| len != rows) {
        return Err("its `axes`, `sizes`, `variant` and `nanoseconds` disagree in length".into());
    }
    let last = variants.checked_sub(1).map(|last| u16::try_from(last).unwrap_or(u16::MAX));
    let is_variant = |bytes| last.is_some_and(|last| u16::from_le_bytes(bytes) <= last);
    if let Some(row) = first_bad(stored.variant.as_bytes(), is_variant) {
        return Err(format!("variant[{row}] is not one of its {variants} variants"));
    }
    match first_bad(stored.nanoseconds.as_bytes(), |bytes| is_time(u32::from_le_bytes(bytes))) {
        Some(row) => Err(format!("nanoseconds[{row}] is not a time")),
        None => Ok(()),
    }
}

fn first_bad<const N: usize>(bytes: &[u8], is_good: impl Fn([u8; N]) -> bool) -> Option<usize> {
    let values = bytes.as_chunks().0;
    // A pass that cannot stop early is vectorised, and is nearly always the only one.
    let are_good = values.iter().fold(true, |all, value| all & is_good(*value));
    if are_good { None } else { values.iter().position(|value| !is_good(*value)) }
}

fn range_of<T: DeviceData>(array: ArrayRef<'_, T>, stream_start: usize) -> Range<usize> {
    let start = stream_start + array.offset();
    start..start + array.as_bytes().len()
}

fn in_section(index: usize, cause: String) -> LibraryError {
    LibraryError::Contents { place: format!("sections[{index}]"), cause }
}
