//! Small inputs that ask for much time or memory.

use dunnage::inspect::{Part, inspect_first, validate};
use dunnage::layout::{Alignment, Kind, Layout, LayoutBuilder, MemberOptions, NodeId, Scalar};
use dunnage::rules::{Natural, RuleSet};
use dunnage::wgsl::{Binding, Error, Module};
use dunnage::{Append, Columns, DeviceData, from_bytes, view};

use crate::memory::allocated_by;

struct Types(LayoutBuilder);

impl Types {
    fn new() -> Self {
        Self(LayoutBuilder::new(RuleSet::Natural))
    }

    /// A type with `count` members of one type, whose names are `width` bytes or more.
    fn add(
        &mut self,
        kind: Kind,
        of: NodeId,
        count: usize,
        width: usize,
    ) -> Result<NodeId, String> {
        let names: Vec<_> = (0..count).map(|index| format!("{index:m>width$}")).collect();
        let members = names.iter().zip(0..).map(|(name, index)| {
            let discriminant = if matches!(kind, Kind::Enum(_)) { index } else { 0 };
            (name.as_str(), of, MemberOptions { discriminant, ..MemberOptions::NONE })
        });
        let members: Vec<_> = members.collect();
        self.0.add("T", kind, Alignment::ONE, &members).map_err(|error| error.to_string())
    }

    fn leaf(&mut self, kind: Kind) -> NodeId {
        self.add(kind, NodeId(0), 0, 0).unwrap()
    }

    fn around(&mut self, kind: Kind, of: NodeId, width: usize) -> NodeId {
        self.add(kind, of, 1, width).unwrap()
    }

    /// Nests until the builder refuses, and gives its reason.
    fn refusal(mut self, kind: Kind, mut node: NodeId, count: usize) -> String {
        for _ in 0..100 {
            match self.add(kind, node, count, 1) {
                Ok(outer) => node = outer,
                Err(reason) => return reason,
            }
        }
        panic!("it was never refused")
    }
}

const BYTE: Kind = Kind::Scalar(Scalar::U8);

#[test]
fn descriptions_that_stand_for_huge_types_are_refused_by_their_limit() {
    for (leaf, kind, count, reason) in [
        (BYTE, Kind::Array, 1, "types nest more than 64 deep"),
        (BYTE, Kind::Struct, 2, "more than 65,536 members"),
        (BYTE, Kind::FixedArray(u32::MAX), 1, "smaller than 2 GiB"),
        (BYTE, Kind::FixedArray(1 << 16), 1, "smaller than 2 GiB"),
        (Kind::Struct, Kind::Array, 1, "must not be of zero size"),
        (Kind::Fields, Kind::Fields, 2, "more than 256 columns and fields without data"),
        (Kind::Struct, Kind::Struct, 257, "more than 256 columns and fields without data"),
    ] {
        let mut types = Types::new();
        let leaf = types.leaf(leaf);
        let refusal = types.refusal(kind, leaf, count);
        assert!(refusal.contains(reason), "{kind:?}: {refusal}");
    }
    let mut types = Types::new();
    let byte = types.leaf(BYTE);
    let row = types.add(Kind::Struct, byte, 257, 1).unwrap();
    assert!(types.add(Kind::Columns, row, 1, 1).unwrap_err().contains("more than 256 columns"));
    assert!(types.add(Kind::Struct, byte, 1, 256).unwrap_err().contains("longer than 255"));
    assert!(types.add(Kind::Struct, NodeId(2), 1, 1).unwrap_err().contains("is not declared"));
}

fn refused_cheaply<T: DeviceData>(words: &[u32], expected: &str) {
    let (bytes, layout) = (bytemuck::cast_slice(words), Layout::of::<T, Natural>());
    let (errors, allocated) = allocated_by(|| {
        let (owned, in_place) = (from_bytes::<Natural, T>(bytes), view::<Natural, T>(bytes));
        [owned.err(), in_place.err(), validate(&layout, bytes).err()]
    });
    for message in errors.map(|error| error.expect("it was accepted").to_string()) {
        assert!(message.contains(expected), "{words:?}: {message}");
    }
    assert!(allocated < 1000, "{allocated} bytes");
}

#[test]
fn huge_counts_and_bad_offsets_are_refused_before_anything_is_allocated() {
    const MAX: u32 = u32::MAX;
    refused_cheaply::<Vec<u64>>(&[MAX, 0], "the stream has 0 left");
    refused_cheaply::<Vec<String>>(&[MAX, 0], "the stream has 4 left");
    refused_cheaply::<String>(&[MAX], "needs 4294967295 bytes");
    refused_cheaply::<Append<u32>>(&[0, MAX], "the stream has 0 left");
    refused_cheaply::<Append<u32>>(&[MAX, 1, 0], "and room for 1");
    refused_cheaply::<Columns<((), u8)>>(&[MAX, 0, 0, 0], "the stream has 0 left");
    // Ends that overlap, go backwards, lie past the last one, and leave a gap.
    for ends in [[4, 4, 12], [4, 0, 12], [MAX, 8, 12], [8, 8, 12]] {
        refused_cheaply::<Vec<Vec<u8>>>(&[&[3][..], &ends, &[0; 3]].concat(), "array[");
    }
}

#[test]
fn an_inspection_stops_listing_long_before_it_has_a_part_for_each_byte() {
    fn count(part: &Part<'_>) -> usize {
        1 + part.parts.iter().map(count).sum::<usize>()
    }
    let mut types = Types::new();
    let mut node = types.leaf(BYTE);
    for kind in [Kind::Struct; 50].into_iter().chain([Kind::FixedArray(4); 10]) {
        node = types.around(kind, node, 1);
    }
    let (layout, bytes) = (types.0.finish(node).unwrap(), vec![0; 1 << 20]);
    assert!(count(&inspect_first(&layout, &bytes, 8).unwrap().root) < 70_000);
}

fn generate(types: Types, root: NodeId) -> (Result<usize, Error>, usize) {
    let layout = types.0.finish(root).unwrap();
    let module = Module::new().binding(Binding::new("data", &layout).writable());
    allocated_by(|| module.generate().map(|wgsl| wgsl.declarations.len()))
}

#[test]
fn a_long_array_of_a_wide_enum_is_not_unrolled() {
    let mut types = Types::new();
    let unit = types.leaf(Kind::Struct);
    let wide = types.add(Kind::Enum(Scalar::U16), unit, 1000, 200).unwrap();
    let root = types.around(Kind::FixedArray(1024), wide, 1);
    let len = generate(types, root).0.unwrap();
    assert!(len < 2 << 20, "{len} bytes");
}

#[test]
fn wgsl_that_would_be_too_large_is_refused_before_it_is_made() {
    let mut types = Types::new();
    let byte = types.leaf(BYTE);
    let mut node = types.around(Kind::FixedArray(990), byte, 1);
    for kind in [Kind::Struct, Kind::Enum(Scalar::U8)].repeat(30) {
        node = types.around(kind, node, 255);
    }
    let (result, allocated) = generate(types, node);
    assert_eq!(result, Err(Error::TooLarge));
    assert!(allocated < 10 << 20, "{allocated} bytes");
}

#[test]
fn damaged_rows_are_refused_before_memory_is_reserved_for_them() {
    #[derive(DeviceData)]
    struct Page {
        name: String,
        texels: [u8; 1 << 16],
    }
    // Four megabytes of empty rows stand for 64 GiB of pages.
    let mut bytes = (1u32 << 20).to_le_bytes().to_vec();
    bytes.resize(4 + (4 << 20), 0);
    let (error, allocated) = allocated_by(|| from_bytes::<Natural, Vec<Page>>(&bytes).err());
    let error = error.unwrap().to_string();
    assert!(error.contains("[0].name"), "{error}");
    assert!(allocated < 1000, "{allocated} bytes");
}
