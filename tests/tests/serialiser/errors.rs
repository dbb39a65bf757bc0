//! Bad bytes get an error that names the place and the cause.

use std::num::NonZeroU8;

use dunnage::rules::Natural;
use dunnage::{Append, Deserialiser, DeviceData, ErrorKind, from_bytes, view};

use crate::bytes_of;

#[derive(DeviceData, Debug, PartialEq)]
struct Mesh {
    visible: bool,
    indices: Vec<u32>,
}

#[derive(DeviceData, Debug, PartialEq)]
struct Scene {
    meshes: Vec<Mesh>,
    name: String,
}

fn scene() -> Scene {
    let mesh = |count| Mesh { visible: true, indices: (0..count).collect() };
    Scene { meshes: vec![mesh(0), mesh(1), mesh(2)], name: "ok".into() }
}

/// The message, which must be the same whether the value is read owned or in place.
fn message<T: DeviceData>(bytes: &[u8]) -> String {
    let owned = from_bytes::<Natural, T>(bytes).err().expect("the bytes are refused");
    assert_eq!(view::<Natural, T>(bytes).err().as_ref(), Some(&owned));
    owned.to_string()
}

fn scene_with(offset: usize, byte: u8) -> String {
    let mut bytes = bytes_of(&scene());
    bytes[offset] = byte;
    message::<Scene>(&bytes)
}

#[test]
fn a_wrong_byte_is_reported_with_its_path_and_offset() {
    assert_eq!(
        scene_with(40, 6),
        "scene.meshes[2].indices: needs 24 bytes at offset 44, the stream has 8 left"
    );
    assert_eq!(scene_with(24, 2), "scene.meshes[1].visible: 0x2 at offset 24 is not a bool");
    assert_eq!(scene_with(57, 0xFF), "scene.name: the text at offset 57 is not UTF-8");
    assert_eq!(
        scene_with(8, 4),
        "scene.meshes[1]: the table entry at offset 8 does not say where its element ends"
    );
    assert_eq!(
        scene_with(4, 12),
        "scene.meshes[0]: the table entry at offset 4 does not say where its element ends"
    );
}

#[test]
fn every_truncation_is_refused_and_leaves_the_position() {
    let bytes = bytes_of(&scene());
    for len in 0..bytes.len() {
        assert!(message::<Scene>(&bytes[..len]).contains("the stream has"));
        let mut deserialiser = Deserialiser::<16>::new(&bytes[..len]);
        assert!(deserialiser.read::<Scene>().is_err() && deserialiser.position() == 0);
    }
}

#[test]
fn patterns_that_are_not_values_are_refused() {
    #[derive(DeviceData)]
    enum Shape {
        A,
        B(f32),
        C(u32, u32),
    }
    assert_eq!(
        message::<Shape>(&[3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
        "shape: no variant has the tag 3 at offset 0"
    );
    assert_eq!(
        message::<Vec<NonZeroU8>>(&[2, 0, 0, 0, 1, 0]),
        "array[1]: 0x0 at offset 5 is not a NonZero"
    );
    assert_eq!(message::<char>(&[0, 0xD8, 0, 0]), "char: 0xd800 at offset 0 is not a char");
    assert_eq!(
        message::<Append<u8>>(&[2, 0, 0, 0, 1, 0, 0, 0, 9]),
        "append: has 2 elements at offset 0, and room for 1"
    );
    assert_eq!(
        message::<[String; 1]>(&[0; 4]),
        "array: has 0 elements at offset 4, and its type has 1"
    );
}

#[test]
fn a_huge_count_is_refused_before_anything_is_allocated_for_it() {
    assert!(message::<Vec<[u64; 4096]>>(&[0xFF; 16]).contains("the stream has 8 left"));
    assert!(message::<Vec<Vec<u8>>>(&[0xFF; 16]).contains("the stream has 12 left"));
}

#[test]
fn a_bounded_vec_that_is_too_short_is_an_error() {
    let error =
        from_bytes::<Natural, heapless::Vec<u8, 2>>(&bytes_of(&vec![1u8, 2, 3])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OverCapacity { count: 3, capacity: 2 });
}
