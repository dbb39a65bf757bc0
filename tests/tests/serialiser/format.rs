//! The bytes of each kind of type, worked out from docs/format.md.

use std::num::{NonZeroI16, NonZeroU32};

use dunnage::layout::Layout;
use dunnage::rules::{Natural, Storage};
use dunnage::{
    Append, Columns, DeviceData, Snorm8, Snorm16, Unorm8, Unorm16, Vector, bf16, f16, to_vec,
};
use glam::{Affine2, Affine3A, Mat2, Mat3, Mat3A, Mat4, Quat, Vec2, Vec3, Vec3A, Vec4};

use crate::{bytes_of, words};

#[test]
fn small_numbers_share_words_and_wide_ones_span_them() {
    assert_eq!(words(&bytes_of(&[0x1234u16, 0xABCD])), [0xABCD_1234]);
    assert_eq!(words(&bytes_of(&[1u8, 2, 3, 4])), [0x0403_0201]);
    assert_eq!(words(&bytes_of(&0x0123_4567_89AB_CDEFu64)), [0x89AB_CDEF, 0x0123_4567]);
    assert_eq!(words(&bytes_of(&1.0f64)), [0, 0x3FF0_0000]);
    assert_eq!(words(&bytes_of(&(f16::ONE, bf16::ONE, 'é'))), [0x3F80_3C00, 0xE9]);
    assert_eq!(words(&bytes_of(&(1u8, -2i128))), [1, 0, 0, 0, !1, !0, !0, !0]);
}

#[test]
fn normalised_numbers_round_to_the_nearest_step_and_clamp() {
    assert_eq!(
        [0.0, 0.5, 1.0, 7.0, -1.0, f32::NAN].map(|x| Unorm8::from_f32(x).0),
        [0, 128, 255, 255, 0, 0]
    );
    assert_eq!([-2.0, -0.5, 1.0].map(|x| Snorm8::from_f32(x).0), [-127, -64, 127]);
    assert_eq!((Snorm16(i16::MIN).to_f32(), Unorm16(u16::MAX).to_f32()), (-1.0, 1.0));
    assert!((0..=u16::MAX).all(|bits| Unorm16::from_f32(Unorm16(bits).to_f32()).0 == bits));
}

#[derive(DeviceData, Debug, PartialEq)]
enum Shape {
    A,
    B(f32),
    C(u32, u32),
}

#[test]
fn an_enum_is_a_tag_and_a_payload_with_the_rest_zero() {
    assert_eq!(
        words(&bytes_of(&[Shape::A, Shape::B(1.0), Shape::C(5, 6)])),
        [0, 0, 0, 1, 0x3F80_0000, 0, 2, 5, 6]
    );
}

#[test]
fn a_tag_follows_the_repr_or_is_the_smallest_that_fits() {
    #[derive(DeviceData, Debug, PartialEq)]
    enum Signed {
        Low = -200,
        Next,
    }
    #[derive(DeviceData, Debug, PartialEq)]
    #[repr(u64)]
    enum Huge {
        Top = u64::MAX,
    }
    #[derive(DeviceData, Debug, PartialEq)]
    #[repr(u16)]
    enum Loaded {
        First(u8) = 1 << 9,
        Second { wide: u32 },
    }
    #[derive(DeviceData, Debug, PartialEq)]
    #[repr(C)]
    enum Foreign {
        Only = 3,
    }
    assert_eq!(bytes_of(&[Signed::Low, Signed::Next]), [0x38, 0xFF, 0x39, 0xFF]);
    assert_eq!(bytes_of(&Huge::Top), [0xFF; 8]);
    assert_eq!(
        words(&bytes_of(&[Loaded::First(7), Loaded::Second { wide: 9 }])),
        [0x07_0200, 0, 0x201, 9]
    );
    assert_eq!(bytes_of(&Foreign::Only), [3, 0, 0, 0]);
}

#[test]
fn an_option_is_an_enum_unless_zero_is_free() {
    assert_eq!(words(&bytes_of(&[None, Some(7u32)])), [0, 0, 1, 7]);
    assert_eq!(words(&bytes_of(&[None, NonZeroU32::new(7)])), [0, 7]);
    assert_eq!(
        bytes_of(&[Some(None), Some(NonZeroI16::new(-1)), None]),
        [1, 0, 0, 0, 1, 0, 255, 255, 0, 0, 0, 0]
    );
    assert_eq!(
        bytes_of(&(Some(vec![9u8]), None::<String>, 5u8)),
        [1, 0, 0, 0, 1, 0, 0, 0, 9, 0, 5]
    );
}

#[test]
fn variable_size_elements_follow_a_table_of_their_ends() {
    let rows = vec![vec![1u8], vec![], vec![2, 3, 4, 5]];
    assert_eq!(words(&bytes_of(&rows)), [3, 5, 12, 20, 1, 1, 0, 4, 0x0504_0302]);
    assert_eq!(bytes_of(&rows), bytes_of(&[vec![1u8], vec![], vec![2, 3, 4, 5]]));
    assert_eq!(
        bytes_of(&vec![String::from("é")]),
        [1, 0, 0, 0, 6, 0, 0, 0, 2, 0, 0, 0, 0xC3, 0xA9]
    );
    assert_eq!(words(&bytes_of(&vec![vec![7u64]])), [1, 16, 1, 0, 7, 0]);
}

#[test]
fn an_append_array_has_a_count_a_capacity_and_zeroed_room() {
    assert_eq!(words(&bytes_of(&Append { items: vec![7u32], capacity: 3 })), [1, 3, 7, 0, 0]);
}

#[test]
fn columns_hold_each_field_together() {
    let rows = Columns(vec![(1u32, 5u16), (2, 6)]);
    assert_eq!(words(&bytes_of(&rows)), [2, 0, 0, 0, 1, 2, 0, 0, 0x0006_0005]);
    let bytes = bytes_of(&rows);
    let view = dunnage::view::<Natural, Columns<(u32, u16)>>(&bytes).unwrap();
    assert_eq!((view.len(), view.get(1), view.get(2)), (2, Some((2, 6)), None));
}

#[test]
fn field_attributes_align_and_pad() {
    #[derive(DeviceData, Debug, PartialEq)]
    struct Record {
        #[dunnage(size = 8)]
        a: u32,
        b: u32,
        #[dunnage(align = 16)]
        c: u32,
    }
    #[derive(DeviceData, Debug, PartialEq)]
    struct Stream {
        #[dunnage(size = 8)]
        a: u32,
        #[dunnage(align = 16)]
        b: Vec<u32>,
    }
    assert_eq!(words(&bytes_of(&Record { a: 1, b: 2, c: 3 })), [1, 0, 2, 0, 3, 0, 0, 0]);
    assert_eq!(words(&bytes_of(&Stream { a: 1, b: vec![2] })), [1, 0, 1, 0, 2]);
}

#[test]
fn vector_layouts_are_the_same_on_every_target() {
    fn shape<T: DeviceData>() -> (usize, usize) {
        let extent = T::TYPE.extent(dunnage::rules::RuleSet::Natural);
        (extent.size, extent.align.get())
    }
    assert_eq!([shape::<Vec2>(), shape::<Vec3>(), shape::<Mat3>()], [(8, 4), (12, 4), (36, 4)]);
    assert_eq!(
        [shape::<Vec3A>(), shape::<Vec4>(), shape::<Quat>(), shape::<Mat2>()],
        [(16, 16); 4]
    );
    assert_eq!(
        [shape::<Mat3A>(), shape::<Mat4>(), shape::<Affine3A>()],
        [(48, 16), (64, 16), (64, 16)]
    );
    assert_eq!([shape::<Affine2>(), shape::<Vector<u8, 4>>()], [(32, 16), (4, 4)]);
}

#[test]
fn the_fourth_lane_of_a_vec3a_never_reaches_the_stream() {
    let dirty = vec![Vec3A::from_vec4(Vec4::new(0.0, 0.0, 0.0, 9.0)); 2];
    assert_eq!(words(&bytes_of(&dirty))[4..], [0; 8]);
}

#[test]
fn mint_is_stored_as_glam_is() {
    let columns = [[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
    let rows = mint::RowMatrix3::from([[1.0f32, 4.0, 7.0], [2.0, 5.0, 8.0], [3.0, 6.0, 9.0]]);
    let expected = bytes_of(&Mat3::from_cols_array_2d(&columns));
    assert_eq!(bytes_of(&mint::ColumnMatrix3::from(columns)), expected);
    assert_eq!(bytes_of(&rows), expected);
    assert_eq!(
        bytes_of(&mint::Quaternion::from([1.0f32, 2.0, 3.0, 4.0])),
        bytes_of(&Quat::from_xyzw(1.0, 2.0, 3.0, 4.0))
    );
    dunnage::assert_same_layout::<mint::ColumnMatrix2<f32>, Mat2>();
}

#[test]
fn every_form_of_an_array_has_the_same_bytes_and_fingerprint() {
    fn both<T: DeviceData + ?Sized>(value: &T) -> (Vec<u8>, dunnage::layout::Fingerprint) {
        assert_eq!(
            Layout::of::<T, Natural>().fingerprint(),
            T::TYPE.fingerprint(dunnage::rules::RuleSet::Natural)
        );
        assert_eq!(
            Layout::of::<T, Natural>().fingerprint(),
            Layout::of::<T::Schema, Natural>().fingerprint()
        );
        (to_vec::<Natural>(value).unwrap().to_vec(), Layout::of::<T, Natural>().fingerprint())
    }
    let items = [(1u8, 2u32), (3, 4)];
    let expected = both(&items.to_vec());
    assert_eq!(both(&items[..]), expected);
    assert_eq!(both(&&items[..]), expected);
    assert_eq!(both(&Box::<[_]>::from(items)), expected);
    assert_eq!(both(&heapless::Vec::<_, 9>::from_array(items)), expected);
    assert_eq!(both(&dunnage::view::<Natural, Vec<(u8, u32)>>(&expected.0).unwrap()), expected);
    let nested = both(&vec![vec![1u16], vec![2, 3]]);
    assert_eq!(both(&dunnage::view::<Natural, Vec<Vec<u16>>>(&nested.0).unwrap()), nested);
}

#[test]
fn a_fingerprint_follows_names_types_order_and_rules_but_not_the_type_name() {
    macro_rules! fingerprint {
        ($rules:ty, $name:ident { $($fields:tt)* }) => {{
            #[derive(DeviceData)]
            struct $name { $($fields)* }
            Layout::of::<$name, $rules>().fingerprint()
        }};
    }
    let original = fingerprint!(Natural, One { a: u32, b: f32 });
    assert_eq!(fingerprint!(Natural, Renamed { a: u32, b: f32 }), original);
    assert_ne!(fingerprint!(Natural, One { a: u32, c: f32 }), original);
    assert_ne!(fingerprint!(Natural, One { a: i32, b: f32 }), original);
    assert_ne!(fingerprint!(Natural, One { b: f32, a: u32 }), original);
    assert_ne!(fingerprint!(Storage, One { a: u32, b: f32 }), original);
}
