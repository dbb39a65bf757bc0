//! Views, slices and bulk copies.

use dunnage::rules::{Natural, Storage};
use dunnage::{Deserialiser, DeviceData, ErrorKind, Serialiser, memory_is_layout, view};
use dunnage_tests::records::{Mixed, Node, Wide};
use glam::{Affine3A, Mat4, Vec3, Vec3A};

use crate::{at_odd_address, bytes_of};

#[test]
fn a_long_array_and_the_scalar_after_it_read_owned_and_in_place() {
    let values: Vec<i32> = (0..999).map(|index| index * 7 - 500).collect();
    let mut serialiser = Serialiser::<16>::new();
    serialiser.write(&values).unwrap();
    serialiser.write(&2.5f64).unwrap();

    let mut owned = Deserialiser::<16>::new(serialiser.as_bytes());
    assert_eq!(
        (owned.read::<Vec<i32>>().unwrap(), owned.read::<f64>().unwrap()),
        (values.clone(), 2.5)
    );
    let mut in_place = Deserialiser::<16>::new(serialiser.as_bytes());
    let slice = in_place.read_array::<i32>().unwrap().as_slice().unwrap();
    assert_eq!((slice, in_place.read::<f64>().unwrap()), (&values[..], 2.5));
    assert_eq!(slice.as_ptr().addr(), serialiser.as_bytes().as_ptr().addr() + 4);
}

#[test]
fn over_aligned_records_are_a_real_slice_at_base_alignment_4() {
    let values: Vec<Wide> =
        (0..999).map(|index| Wide { value: index as f32, flag: index % 3 == 0 }).collect();
    let mut serialiser = Serialiser::<4>::new();
    serialiser.write(&values).unwrap();
    serialiser.write(&5u32).unwrap();

    let mut owned = Deserialiser::<4>::new(serialiser.as_bytes());
    let mut in_place = owned.clone();
    assert_eq!(
        (owned.read::<Vec<Wide>>().unwrap(), owned.read::<u32>().unwrap()),
        (values.clone(), 5)
    );
    assert_eq!(in_place.read_array::<Wide>().unwrap().as_slice().unwrap(), values);
    assert_eq!(in_place.read::<u32>().unwrap(), 5);
}

#[test]
fn a_slice_is_refused_with_the_reason_while_get_still_works() {
    let mut storage = Vec::new();
    let odd =
        view::<Natural, Vec<u32>>(at_odd_address(&bytes_of(&vec![8u32]), &mut storage)).unwrap();
    assert_eq!(
        (odd.as_slice().unwrap_err().kind(), odd.get(0)),
        (ErrorKind::Misaligned { align: 4 }, Some(8))
    );

    let bytes = bytes_of(&vec![Some(1u8)]);
    let options = view::<Natural, Vec<Option<u8>>>(&bytes).unwrap();
    assert_eq!(
        (options.as_slice().unwrap_err().kind(), options.get(0)),
        (ErrorKind::NotInPlace, Some(Some(1)))
    );
}

#[test]
fn memory_is_recognised_as_layout_only_where_it_is() {
    #[derive(DeviceData)]
    #[repr(u8)]
    enum Plain {
        A = 4,
    }
    #[derive(DeviceData)]
    #[repr(C)]
    struct Shifted {
        a: u8,
        #[dunnage(align = 2)]
        b: u8,
        c: u32,
    }
    #[derive(DeviceData)]
    #[repr(C)]
    struct Shared(std::sync::atomic::AtomicU32);

    let natural = [
        memory_is_layout::<Node, Natural>,
        memory_is_layout::<Mixed, Natural>,
        memory_is_layout::<Plain, Natural>,
    ];
    assert!(natural.iter().all(|holds| holds()));
    assert!(memory_is_layout::<[Vec3; 2], Natural>() && memory_is_layout::<Affine3A, Natural>());
    assert!(memory_is_layout::<Mat4, Storage>() && memory_is_layout::<Vec3A, Natural>());
    assert!(!memory_is_layout::<Shifted, Natural>() && !memory_is_layout::<Shared, Natural>());
    assert!(!memory_is_layout::<[Vec3; 2], Storage>() && !memory_is_layout::<bool, Storage>());
    assert!(!memory_is_layout::<Plain, Storage>());
}

#[test]
fn nested_arrays_are_indexed_in_place_to_any_depth() {
    #[derive(DeviceData, Debug, PartialEq)]
    struct Mesh {
        name: String,
        faces: Vec<Vec<u16>>,
    }
    let meshes = vec![
        Mesh { name: "empty".into(), faces: vec![] },
        Mesh { name: "fan".into(), faces: vec![vec![0, 1, 2], vec![], vec![0, 2, 3, 4]] },
    ];
    let mut storage = Vec::new();
    let viewed =
        view::<Natural, Vec<Mesh>>(at_odd_address(&bytes_of(&meshes), &mut storage)).unwrap();
    let fan = viewed.get(1).unwrap();
    assert_eq!((fan.name, fan.faces.len(), fan.faces.get(2).unwrap().get(3)), ("fan", 3, Some(4)));
    assert!(viewed.get(2).is_none() && fan.faces.get(1).unwrap().get(0).is_none());
    assert_eq!(viewed.to_vec().unwrap(), meshes);
}

#[test]
fn the_padding_of_an_aligned_enum_is_not_taken_for_a_wider_tag() {
    #[derive(DeviceData)]
    #[repr(u8, align(4))]
    enum Padded {
        Only,
    }
    assert!(!memory_is_layout::<Padded, Storage>());
}
