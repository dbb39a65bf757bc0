//! The types and values of the files in `data/v1`, which hold every kind of type. They may not change.
#![expect(missing_docs, reason = "the types stand for nothing")]

use std::num::{NonZeroI16, NonZeroU32};

use dunnage::{
    Append, ArrayLength, Atomic, Columns, DeviceData, Fields, Matrix, Snorm8, Snorm16, Unorm8,
    Unorm16, Vector, bf16, f16,
};

#[derive(DeviceData, Debug, PartialEq)]
#[repr(align(32))]
pub struct Scalars {
    unsigned: (bool, u8, u16, u32, u64, u128),
    signed: (i8, i16, i32, i64, i128),
    floats: (f16, bf16, f32, f64),
    fractions: (Unorm8, Snorm8, Unorm16, Snorm16),
    #[dunnage(align = 8, size = 12)]
    letter: char,
}

#[derive(DeviceData, Debug, PartialEq)]
#[repr(i16)]
pub enum Paint {
    Clear = -2,
    Grey(u8),
    Metal { roughness: f64 } = 300,
}

#[derive(DeviceData, Debug, PartialEq)]
pub enum Outline {
    Circle(u8, f32),
    Path { is_closed: bool, points: Vec<[i16; 2]> },
}

#[derive(DeviceData, Debug, PartialEq)]
#[dunnage(index_into = EveryKind::paints)]
pub struct PaintId(u16);

#[derive(DeviceData, Debug, PartialEq)]
pub struct EveryKind {
    first: u8,
    loose: Fields<(u8, u64, u8)>,
    scalars: Scalars,
    wrappers: (NonZeroU32, Option<NonZeroI16>, Atomic<i32>, PaintId),
    vectors: (Vector<u8, 3>, Vector<f32, 4>, Matrix<Vector<f16, 3>, 2>),
    nothing: ((), ArrayLength),
    paints: Vec<Paint>,
    outlines: Vec<Outline>,
    #[dunnage(align = 64)]
    rows: Vec<Vec<u64>>,
    name: Option<String>,
    found: Append<Option<u16>>,
    columns: Columns<(u8, (), f64)>,
    last: u8,
}

pub fn every_kind() -> EveryKind {
    let halves = |numbers: [f32; 3]| Vector(numbers.map(f16::from_f32));
    EveryKind {
        first: 1,
        loose: Fields((2, 3, 4)),
        scalars: Scalars {
            unsigned: (true, 5, 6, 7, 8, 9 << 64),
            signed: (-1, -2, -3, -4, -5),
            floats: (f16::ONE, bf16::NEG_ONE, 0.5, 0.25),
            fractions: (Unorm8(255), Snorm8(-127), Unorm16(1), Snorm16(2)),
            letter: 'é',
        },
        wrappers: (NonZeroU32::MIN, None, Atomic(-6), PaintId(2)),
        vectors: (
            Vector([1, 2, 3]),
            Vector([1.0, 2.0, 3.0, 4.0]),
            Matrix([halves([1.0, 2.0, 3.0]), halves([4.0, 5.0, 6.0])]),
        ),
        nothing: ((), ArrayLength),
        paints: vec![Paint::Clear, Paint::Grey(10), Paint::Metal { roughness: 0.125 }],
        outlines: vec![
            Outline::Path { is_closed: true, points: vec![[1, -1], [2, -2]] },
            Outline::Circle(11, 1.5),
        ],
        rows: vec![vec![12], vec![], vec![13, 14]],
        name: Some("größe".into()),
        found: Append { items: vec![Some(15), None], capacity: 3 },
        columns: Columns(vec![(16, (), 17.0), (18, (), 19.0)]),
        last: 20,
    }
}

#[derive(DeviceData, Debug, PartialEq)]
pub enum Side {
    Back = -1,
    Front = 1,
}

#[derive(DeviceData, Debug, PartialEq)]
pub struct Light {
    is_on: bool,
    inner: (f32, f16),
    side: Side,
    position: Vector<f32, 3>,
    power: f32,
    frames: [Matrix<Vector<f32, 3>, 2>; 2],
}

pub fn light() -> Light {
    let frame = |first: f32| Matrix([Vector([first, 2.0, 3.0]), Vector([4.0, 5.0, 6.0])]);
    Light {
        is_on: true,
        inner: (0.5, f16::ONE),
        side: Side::Back,
        position: Vector([7.0, 8.0, 9.0]),
        power: 10.0,
        frames: [frame(1.0), frame(-1.0)],
    }
}

#[derive(DeviceData, Debug, PartialEq)]
pub struct Lit {
    light: Light,
    count: ArrayLength,
    hits: Atomic<u32>,
    ids: Vec<u32>,
}

pub fn lit() -> Lit {
    Lit { light: light(), count: ArrayLength, hits: Atomic(11), ids: vec![12, 13, 0] }
}
