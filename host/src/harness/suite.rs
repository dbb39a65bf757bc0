//! Round trips that between them use every kind of type, every word type and every base alignment.

use std::num::{NonZeroI8, NonZeroU32, NonZeroU64};

use dunnage::layout::{Alignment, Layout};
use dunnage::random::{Floats, Random};
use dunnage::rules::Natural;
use dunnage::{
    Append, Atomic, Columns, DeviceData, Fields, Matrix, Snorm8, Snorm16, Unorm8, Unorm16, Vector,
    bf16, f16,
};

use super::{Error, RoundTrip};

#[derive(DeviceData)]
struct Scalars(bool, u8, i8, u16, i16, f16, bf16, u32, i32, f32, char, u64, i64, f64, u128, i128);

#[derive(DeviceData)]
enum Shape {
    Point,
    Circle(f32),
    Box(u32, u32),
}

#[derive(DeviceData)]
#[repr(i16)]
enum Material {
    Diffuse { albedo: [u8; 3] } = -300,
    Metal { tint: Vector<f16, 3>, coat: Option<Unorm8> } = 7,
}

#[derive(DeviceData)]
#[repr(u64)]
enum WideTag {
    Low = 1,
    High(u8) = 1 << 40,
}

#[derive(DeviceData)]
enum Geometry {
    Empty,
    Sphere { radius: f32 },
    Mesh { name: String, indices: Vec<u16>, closed: bool },
}

#[derive(DeviceData)]
#[repr(C, align(8))]
struct Node {
    min: [f32; 3],
    link: u32,
    extents: [f16; 3],
    geometry: u16,
}

#[derive(DeviceData)]
#[repr(C, align(64))]
struct Line(u8, f64);

#[derive(DeviceData)]
#[dunnage(index_into = Scene::materials)]
struct MaterialId(u8);

#[derive(DeviceData)]
struct Scene {
    transform: Matrix<Vector<f32, 4>, 4>,
    materials: Vec<Material>,
    objects: Vec<(MaterialId, Geometry)>,
    #[dunnage(align = 16)]
    nodes: Vec<Node>,
    frame: Atomic<u32>,
}

/// Names that WGSL reserves, or that clash once they are joined into a path.
#[derive(DeviceData)]
struct Awkward {
    meta: u8,
    len: Vec<u8>,
    len_len: u16,
    r#fn: (i8, ()),
}

type Unaligned = (u8, Vec<f32>, Fields<(f32, u8, u16, i32)>, Fields<Node>, Vec<Line>, u8);

fn random<T: DeviceData>(base_alignment: usize, len: usize) -> Result<RoundTrip, Error> {
    let layout = Layout::of::<T, Natural>().with_base_alignment(Alignment::of(base_alignment));
    // Nested arrays take their lengths from the seed, and the outermost ones are never empty.
    let names = layout.root().members.iter().map(|member| &*member.name);
    let random =
        names.fold(Random::default().floats(Floats::Any), |random, name| random.length(name, len));
    let stream = random.bytes(&layout, 1);
    RoundTrip::new(layout, stream)
}

fn all_patterns<T: DeviceData>(from_bits: fn(u16) -> T) -> Result<RoundTrip, Error> {
    RoundTrip::of(&(0..=u16::MAX).map(from_bits).collect::<Vec<_>>())
}

/// What `dunnage selftest` runs, by name.
///
/// # Errors
/// Only if the library disagrees with itself on the host.
pub fn suite() -> Result<Vec<(String, RoundTrip)>, Error> {
    type Vectors =
        (Vector<u8, 4>, Vector<i16, 3>, Vector<bool, 2>, Vector<f64, 2>, Matrix<Vector<f16, 3>, 2>);
    type Options =
        (Option<u8>, Option<Option<f64>>, Option<NonZeroU32>, Option<NonZeroI8>, NonZeroU64);
    let mut suite: Vec<(String, _)> = [
        ("every scalar", random::<Vec<Scalars>>(16, 200)),
        ("all 65,536 halves", all_patterns(f16::from_bits)),
        ("all 65,536 bf16", all_patterns(bf16::from_bits)),
        (
            "all normalised numbers",
            all_patterns(|bits| {
                (Unorm16(bits), Snorm16(bits as i16), Unorm8(bits as u8), Snorm8(bits as i8))
            }),
        ),
        ("neighbouring bytes", random::<Vec<(u8, i8, bool)>>(16, 5000)),
        ("whole vectors", random::<Vec<[Vector<f32, 4>; 2]>>(16, 200)),
        ("24-byte nodes", random::<Vec<Node>>(16, 200)),
        ("vectors and matrices", random::<Vec<Vectors>>(16, 50)),
        ("enums", random::<Vec<(Shape, Material, WideTag)>>(16, 200)),
        ("options", random::<Vec<Options>>(16, 200)),
        ("strings", random::<Vec<String>>(16, 50)),
        ("arrays three deep", random::<Vec<Vec<Vec<i16>>>>(16, 20)),
        (
            "empty arrays",
            RoundTrip::of(&(
                vec![1u8; 3],
                Vec::<f64>::new(),
                vec![Vec::<u8>::new()],
                vec![2u16; 5],
            )),
        ),
        ("a long fixed array", random::<(u8, [i16; 3000])>(16, 0)),
        ("columns", random::<Columns<(u8, Vector<f32, 3>, Shape, f16)>>(16, 100)),
        ("append arrays", random::<(Append<Shape>, Append<u8>)>(16, 20)),
        ("awkward names", random::<Awkward>(16, 3)),
        ("a scene", random::<Scene>(16, 30)),
    ]
    .into_iter()
    .map(|(name, trip)| Ok((name.into(), trip?)))
    .collect::<Result<_, Error>>()?;
    for base in [1, 2, 4, 8, 16, 256] {
        suite.push((format!("base alignment {base}"), random::<Unaligned>(base, 5)?));
    }
    Ok(suite)
}
