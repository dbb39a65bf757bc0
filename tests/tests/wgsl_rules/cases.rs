//! Layouts worked out by hand from the WGSL specification.

use dunnage::layout::{Layout, Problem, Scalar};
use dunnage::rules::{Rules, Storage, Uniform};
use dunnage::{
    ArrayLength, Atomic, DeviceData, ErrorKind, Matrix, Vector, f16, from_bytes, to_vec,
};
use dunnage_tests::words;
use glam::{Mat3, Vec2, Vec3, Vec4};

fn offsets_and_size<T: DeviceData, R: Rules>() -> (Vec<usize>, usize) {
    let layout = Layout::of::<T, R>();
    (
        layout.root().members.iter().map(|field| field.placement.offset).collect(),
        layout.root().extent.size,
    )
}

#[test]
fn a_vec3_is_aligned_to_16_and_leaves_room_for_a_scalar() {
    assert_eq!(offsets_and_size::<(Vec3, f32), Storage>(), (vec![0, 12], 16));
    assert_eq!(offsets_and_size::<(f32, Vec3), Storage>(), (vec![0, 16], 32));
    assert_eq!(offsets_and_size::<(Vec3, Vec3, Vec3, u32), Storage>(), (vec![0, 16, 32, 44], 48));
    assert_eq!(
        (
            to_vec::<Storage>(&Vec3::ONE).unwrap().len(),
            to_vec::<Storage>(&(Vec3::ONE,)).unwrap().len()
        ),
        (12, 16)
    );
}

#[test]
fn padding_at_the_end_is_written_as_zero() {
    let mut memory = [0xFF; 48];
    dunnage::encode::<Storage>(
        &([Vec2::ONE; 4], Vec3::ONE),
        &mut dunnage::sink::Slice::new(&mut memory),
    )
    .unwrap();
    assert_eq!(offsets_and_size::<([Vec2; 4], Vec3), Storage>(), (vec![0, 32], 48));
    assert_eq!(words(&memory)[10..], [1f32.to_bits(), 0]);
}

#[test]
fn an_array_of_four_is_not_a_vec4() {
    assert_eq!(offsets_and_size::<([f32; 4], [f32; 4], u32, u32, u32), Storage>().1, 44);
    assert_eq!(offsets_and_size::<(Vec4, Vec4, u32, u32, u32), Storage>().1, 48);
}

#[test]
fn the_columns_of_a_mat3_are_padded() {
    let matrix = Mat3::from_cols_array(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]);
    let bytes = to_vec::<Storage>(&matrix).unwrap();
    assert_eq!(words(&bytes), [1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0].map(|n| (n as f32).to_bits()));
    assert_eq!(from_bytes::<Storage, Mat3>(&bytes).unwrap(), matrix);
}

#[test]
fn halves_make_vectors_and_matrices_of_half_the_size() {
    type Halves = (f16, Vector<f16, 3>, f16, Matrix<Vector<f16, 3>, 2>, Vector<f16, 2>);
    assert_eq!(offsets_and_size::<Halves, Storage>(), (vec![0, 8, 14, 16, 32], 40));
}

#[test]
fn bools_and_plain_enums_are_whole_words() {
    #[derive(DeviceData, Debug, PartialEq)]
    #[repr(u8)]
    enum Mode {
        Fast = 7,
    }
    let bytes = to_vec::<Uniform>(&(true, Mode::Fast)).unwrap();
    assert_eq!(words(&bytes), [1, 7]);
    assert_eq!(from_bytes::<Uniform, (bool, Mode)>(&bytes).unwrap(), (true, Mode::Fast));
    assert!(
        from_bytes::<Uniform, bool>(&[1, 1, 0, 0]).is_err()
            && from_bytes::<Uniform, Mode>(&[7, 1, 0, 0]).is_err()
    );
}

#[test]
fn a_tag_is_signed_only_if_a_discriminant_is_negative() {
    macro_rules! tag {
        ($repr:ident: $first:expr, $second:expr) => {{
            #[derive(DeviceData)]
            #[repr($repr)]
            enum Pair {
                First = $first,
                Second = $second,
            }
            let extent = Pair::TYPE.extent(Storage::SET);
            extent.problem.map_or(Ok(extent.tag()), Err)
        }};
    }
    assert_eq!(tag!(i64: 0, 1 << 31), Ok(Some(Scalar::U32)));
    assert_eq!(tag!(i64: 5, -1), Ok(Some(Scalar::I32)));
    assert_eq!(tag!(i64: 1 << 31, -1), Err((Problem::WideTag, Some(0))));
    assert_eq!(tag!(i64: -1, 1 << 31), Err((Problem::WideTag, Some(1))));
    assert_eq!(tag!(u64: 0, u64::MAX), Err((Problem::WideTag, Some(1))));
}

#[test]
fn a_uniform_keeps_nested_structs_on_16_byte_boundaries() {
    assert_eq!(offsets_and_size::<(f32, (f32,), f32), Storage>(), (vec![0, 4, 8], 12));
    assert_eq!(offsets_and_size::<(f32, (f32,), f32), Uniform>(), (vec![0, 16, 32], 36));
}

#[test]
fn repr_align_belongs_to_natural_rules_alone() {
    #[derive(DeviceData)]
    #[repr(C, align(64))]
    struct Line(u32);
    assert_eq!(offsets_and_size::<(u32, Line), Storage>(), (vec![0, 4], 8));
}

#[derive(DeviceData, Debug, PartialEq)]
struct Counted {
    origin: Vec3,
    length: ArrayLength,
    values: Vec<u32>,
}

#[test]
fn a_length_field_tells_elements_from_padding() {
    for values in [vec![], vec![0], vec![5, 6, 7, 8, 0]] {
        let value = Counted { origin: Vec3::ZERO, length: ArrayLength, values };
        let bytes = to_vec::<Storage>(&value).unwrap();
        assert_eq!(
            (words(&bytes)[3], bytes.len()),
            (value.values.len() as u32, 16 + 16 * value.values.len().div_ceil(4))
        );
        assert_eq!(dunnage::unpadded_len::<Storage>(&value).unwrap(), 16 + 4 * value.values.len());
        assert_eq!(from_bytes::<Storage, Counted>(&bytes).unwrap(), value);
    }
}

#[test]
fn without_a_length_field_padding_is_never_taken_for_elements() {
    let decoded = |values: Vec<u32>| {
        let bytes = to_vec::<Storage>(&(Vec4::ZERO, values)).unwrap();
        from_bytes::<Storage, (Vec4, Vec<u32>)>(&bytes)
            .map(|value| value.1)
            .map_err(|error| error.kind())
    };
    assert_eq!(decoded(vec![]), Ok(vec![]));
    assert_eq!(decoded(vec![1, 2, 3, 4]), Ok(vec![1, 2, 3, 4]));
    assert_eq!(decoded(vec![1, 2, 3, 4, 5]), Err(ErrorKind::AmbiguousLength));
    assert_eq!(
        from_bytes::<Storage, Vec<Vec3>>(&to_vec::<Storage>(&[Vec3::ZERO][..]).unwrap()).unwrap(),
        [Vec3::ZERO]
    );
    assert!(to_vec::<Storage>(&Vec::<Vec3>::new()).unwrap().is_empty());
}

#[test]
fn declarations_read_as_if_written_by_hand() {
    #[derive(DeviceData)]
    enum Mode {
        Off,
        On = 4,
    }
    #[derive(DeviceData)]
    struct Light {
        position: Vec3,
        mode: Mode,
        #[dunnage(size = 12)]
        meta: bool,
        hits: Atomic<u32>,
        #[dunnage(align = 32)]
        weights: Vec<Vector<f16, 2>>,
    }
    let expected = "enable f16;

const Mode_Off: u32 = 0;
const Mode_On: u32 = 4;

struct Light {
    position: vec3f,
    mode: u32,
    @size(12) meta_: u32,
    hits: atomic<u32>,
    @align(32) weights: array<vec2h>,
}
";
    assert_eq!(dunnage::wgsl::declarations(&Layout::of::<Light, Storage>()), expected);
}
