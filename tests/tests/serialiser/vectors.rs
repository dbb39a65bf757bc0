//! Streams that another implementation wrote.

use dunnage::{Deserialiser, DeviceData, Fixed, Serialiser, f16};
use dunnage_tests::records::{Mixed, Node, Wide};
use serde_json::Value;

/// Converts to and from bit patterns without the code under test.
trait Bits: DeviceData<Size = Fixed> {
    fn from_bits(bits: &[u64]) -> Self;
    fn bits(&self) -> Vec<u64>;
}

macro_rules! scalars {
    ($($type:ty: $from:expr, $to:expr;)*) => {$(impl Bits for $type {
        fn from_bits(bits: &[u64]) -> Self { $from(bits[0] as _) }
        fn bits(&self) -> Vec<u64> { vec![u64::from($to(*self))] }
    })*};
}

scalars! {
    u8: u8::from_le, u8::to_le;
    u16: u16::from_le, u16::to_le;
    u32: u32::from_le, u32::to_le;
    u64: u64::from_le, u64::to_le;
    i8: u8::cast_signed, i8::cast_unsigned;
    i16: u16::cast_signed, i16::cast_unsigned;
    i32: u32::cast_signed, i32::cast_unsigned;
    i64: u64::cast_signed, i64::cast_unsigned;
    f16: f16::from_bits, f16::to_bits;
    f32: f32::from_bits, f32::to_bits;
    f64: f64::from_bits, f64::to_bits;
    bool: |bits: u8| bits == 1, u8::from;
}

macro_rules! structs {
    ($($type:ident { $($field:ident)* })*) => {$(impl Bits for $type {
        fn from_bits(bits: &[u64]) -> Self {
            let mut bits = bits.chunks(1);
            Self { $($field: Bits::from_bits(bits.next().unwrap())),* }
        }
        fn bits(&self) -> Vec<u64> { [$(self.$field.bits()),*].concat() }
    })*};
}

structs! { Node { min_x min_y min_z link dx dy dz geometry } Mixed { x y byte short i j } Wide { value flag } }

fn patterns(value: &Value) -> Vec<u64> {
    match value {
        Value::Array(fields) => fields.iter().flat_map(patterns).collect(),
        text => vec![u64::from_str_radix(&text.as_str().unwrap()[2..], 16).unwrap()],
    }
}

fn item<T: Bits, const A: usize>(
    item: &Value,
    writer: &mut Serialiser<A>,
    readers: &mut [Deserialiser<'_, A>],
) {
    let before = writer.len();
    let written = if let Some(array) = item["array"].as_array() {
        let expected: Vec<_> = array.iter().map(patterns).collect();
        for reader in &mut *readers {
            let owned: Vec<T> = reader.clone().read().unwrap();
            assert_eq!(owned.iter().map(T::bits).collect::<Vec<_>>(), expected);
            assert_eq!(
                reader
                    .read_array::<T>()
                    .unwrap()
                    .iter()
                    .map(|value| value.bits())
                    .collect::<Vec<_>>(),
                expected
            );
        }
        writer.write(&expected.iter().map(|bits| T::from_bits(bits)).collect::<Vec<_>>())
    } else {
        let expected = patterns(&item["value"]);
        for reader in &mut *readers {
            assert_eq!(reader.read_fields::<T>().unwrap().bits(), expected);
        }
        writer.write_fields(&T::from_bits(&expected))
    };
    let end = item["end"].as_u64().unwrap() as usize;
    assert_eq!(before + written.unwrap(), end);
    assert!(readers.iter().all(|reader| reader.position() == end));
}

fn stream<const A: usize>(vector: &Value) {
    let hex = vector["hex"].as_str().unwrap();
    let expected: Vec<u8> = (0..hex.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
        .collect();
    for capacity in [0, 3, 11] {
        let mut storage = Vec::new();
        let mut readers =
            [&expected, crate::at_odd_address(&expected, &mut storage)].map(Deserialiser::<A>::new);
        let mut writer = Serialiser::<A>::with_capacity(capacity);
        assert_eq!(writer.base_alignment(), A);
        for each in vector["items"].as_array().unwrap() {
            assert_eq!(writer.as_bytes().as_ptr().addr() % A, 0);
            macro_rules! by_name {
                ($($name:literal $type:ty),*) => {
                    match each["type"].as_str().unwrap() {
                        $($name => item::<$type, A>(each, &mut writer, &mut readers),)*
                        other => panic!("unknown type {other}"),
                    }
                };
            }
            by_name!("u8" u8, "i8" i8, "bool" bool, "u16" u16, "i16" i16, "f16" f16, "u32" u32, "i32" i32, "f32" f32,
                "u64" u64, "i64" i64, "f64" f64, "node" Node, "mixed" Mixed, "wide" Wide);
        }
        assert_eq!(writer.as_bytes().as_ptr().addr() % A, 0);
        assert_eq!(writer.as_bytes(), expected, "{} at base alignment {A}", vector["name"]);
    }
}

#[test]
fn all_217_are_written_byte_for_byte_and_read_from_any_address() {
    let lines: Vec<_> = include_str!("../../data/streams.jsonl").lines().collect();
    assert_eq!(lines.len(), 217);
    for line in lines {
        let vector: Value = serde_json::from_str(line).unwrap();
        match vector["base_align"].as_u64().unwrap() {
            1 => stream::<1>(&vector),
            2 => stream::<2>(&vector),
            4 => stream::<4>(&vector),
            8 => stream::<8>(&vector),
            16 => stream::<16>(&vector),
            64 => stream::<64>(&vector),
            256 => stream::<256>(&vector),
            other => panic!("unknown base alignment {other}"),
        }
    }
}
