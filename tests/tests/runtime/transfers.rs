//! Whole values to the device and back.

use dunnage::layout::Layout;
use dunnage::rules::{Natural, Storage, Uniform};
use dunnage::sink::Slice;
use dunnage::{ArrayLength, DeviceData, Fields, Serialiser, Vector};
use dunnage_host::{Access, Client, Kernel, Options, Signature, Slot};
use dunnage_kernels::elementwise;

use crate::clients::{assert_fails_with, every_client, gpu, gpu_paths};

#[derive(DeviceData, Clone, Debug, PartialEq)]
struct Scene {
    exposure: f32,
    flags: Vec<u8>,
    meshes: Vec<Vec<u32>>,
}

#[derive(DeviceData)]
struct BorrowedScene<'a> {
    exposure: f32,
    flags: &'a [u8],
    meshes: &'a [&'a [u32]],
}

fn scene() -> Scene {
    Scene { exposure: 1.5, flags: vec![1, 2, 3], meshes: vec![vec![], vec![4, 5]] }
}

#[test]
fn bytes_come_back_at_any_length() {
    for client in every_client() {
        for len in [0, 1, 3, 12, 13, 1000] {
            let bytes: Vec<u8> = (0..len).map(|byte| byte as u8).collect();
            let buffer = client.upload(&bytes).unwrap();
            assert_eq!(client.read::<Vec<u8>>(&buffer).unwrap(), bytes, "{client:?}");
        }
    }
}

#[test]
fn a_reserved_buffer_reads_as_zeros_and_never_as_an_earlier_one() {
    for client in every_client() {
        drop(client.upload(&vec![0xFFu8; 4]).unwrap());
        client.sync().unwrap();
        let reuses = client.memory_stats().reuses;
        let empty = client.reserve::<u8>(4).unwrap();
        assert!(client.memory_stats().reuses > reuses, "{client:?} did not use its pool");
        assert_eq!(client.read::<Vec<u8>>(&empty).unwrap(), [0; 4]);
    }
}

#[test]
fn bytes_are_added_one_by_one() {
    for client in every_client() {
        let a = client.upload(&[0u8, 1, 2][..]).unwrap();
        let b = client.upload(&[4u8, 4, 4][..]).unwrap();
        let mut sum = client.reserve::<u8>(3).unwrap();
        let add = elementwise::add::<u8>();
        let mut launch = client.launch(&add);
        launch.bind("a", &a).unwrap().bind("b", &b).unwrap().bind("sum", &mut sum).unwrap();
        launch.run().unwrap();
        assert_eq!(client.read::<Vec<u8>>(&sum).unwrap(), [4, 5, 6], "{client:?}");
    }
}

#[test]
fn a_buffer_takes_the_owned_and_the_borrowed_form() {
    for client in every_client() {
        let mut buffer = client.upload(&scene()).unwrap();
        assert_eq!(client.read::<Scene>(&buffer).unwrap(), scene());
        let borrowed = BorrowedScene { exposure: 2.0, flags: &[], meshes: &[&[7; 300]] };
        client.write(&mut buffer, &borrowed).unwrap();
        let expected = Scene { exposure: 2.0, flags: vec![], meshes: vec![vec![7; 300]] };
        assert_eq!(client.read::<Scene>(&buffer).unwrap(), expected);
    }
}

#[test]
fn a_large_array_is_copied_whole() {
    let values: Vec<u32> = (0..2_500_001).collect();
    for client in every_client() {
        let mut buffer = client.upload(&values).unwrap();
        assert!(client.view(&mut buffer).unwrap().get().unwrap().as_slice().unwrap() == values);
    }
}

#[test]
fn a_view_on_the_direct_path_needs_no_staging() {
    for client in gpu_paths() {
        let mut buffer = client.upload(&scene()).unwrap();
        let before = client.memory_stats().used_bytes;
        let view = client.view(&mut buffer).unwrap();
        assert_eq!(view.get().unwrap().meshes.get(1).unwrap().as_slice().unwrap(), [4, 5]);
        let is_direct = client.info().upload_path == dunnage_host::UploadPath::Direct;
        assert_eq!(client.memory_stats().used_bytes == before, is_direct);
    }
}

#[test]
fn a_write_does_not_change_what_an_earlier_launch_sees() {
    let add = elementwise::add::<u32>();
    for client in every_client() {
        let mut input = client.upload(&vec![0u32; 5]).unwrap();
        let mut sums: Vec<_> = (0..20).map(|_| client.reserve::<u32>(5).unwrap()).collect();
        for (round, sum) in (0u32..).zip(&mut sums) {
            client.write(&mut input, &vec![round; 5]).unwrap();
            let mut launch = client.launch(&add);
            launch.bind("a", &input).unwrap().bind("b", &input).unwrap().bind("sum", sum).unwrap();
            launch.run().unwrap();
        }
        assert_eq!(input.generation(), 0);
        for (round, sum) in (0u32..).zip(&sums) {
            assert_eq!(client.read::<Vec<u32>>(sum).unwrap(), [2 * round; 5], "{client:?}");
        }
    }
}

#[test]
fn a_serialisers_own_bytes_are_uploaded_with_a_type_that_describes_them() {
    #[derive(DeviceData, Clone, Copy, Debug, PartialEq)]
    struct Record {
        small: u8,
        wide: u64,
    }
    type Stream = (u8, f32, Fields<Record>);
    let record = Record { small: 9, wide: 10 };
    let mut serialiser = Serialiser::<2>::new();
    serialiser.write(&7u8).unwrap();
    serialiser.write(&8.0f32).unwrap();
    serialiser.write_fields(&record).unwrap();

    let client = gpu();
    let stream = client.upload_stream::<Stream, 2>(&serialiser).unwrap();
    assert_eq!(client.read::<Stream>(&stream).unwrap(), (7, 8.0, Fields(record)));

    let slot = Slot::of_layout("stream", Access::Input, stream.layout().clone());
    let kernel = Kernel::new(Signature::new("sum").slot(slot).output::<u32>("sum").items([1]))
        .wgsl("fn main() { sum_set(stream_0() + u32(stream_1()) + stream_2_wide().x); }");
    let mut sum = client.upload(&0u32).unwrap();
    let mut launch = client.launch(&kernel);
    launch.bind("stream", &stream).unwrap().bind("sum", &mut sum).unwrap().run().unwrap();
    assert_eq!(client.read::<u32>(&sum).unwrap(), 25);

    assert_fails_with(
        client.upload_stream::<(u8, f32), 2>(&serialiser),
        &["describes", "22 bytes"],
    );
}

#[test]
fn a_stream_at_an_odd_address_comes_back_under_a_layout_value() {
    let mut shifted = dunnage::to_vec::<Natural>(&[0u8; 100]).unwrap();
    let len = dunnage::encode::<Natural>(&scene(), &mut Slice::new(&mut shifted[1..])).unwrap();
    let bytes = &shifted[1..=len];
    for client in every_client() {
        let buffer = client.upload_bytes(Layout::of::<Scene, Natural>(), bytes).unwrap();
        assert_eq!(client.read_bytes(&buffer).unwrap(), *bytes);
        let copy = client.duplicate(&buffer).unwrap();
        assert_eq!(client.read_bytes(&copy).unwrap(), *bytes);
    }
}

#[derive(DeviceData, Debug, PartialEq)]
struct Lights {
    count: ArrayLength,
    positions: Vec<Vector<f32, 3>>,
}

#[test]
fn wgsl_rules_bind_the_exact_length_and_an_empty_array_as_one_zeroed_element() {
    let signature = Signature::new("lengths")
        .slot(Slot::new::<Lights, Storage>("lights", Access::Input))
        .slot(Slot::new::<u32, Uniform>("bias", Access::Input))
        .output::<[u32; 3]>("seen")
        .items([1]);
    let kernel = Kernel::new(signature).wgsl(
        "fn main() {
            seen_set(array(lights.count, arrayLength(&lights.positions), u32(lights.positions[0].z) + bias));
        }",
    );
    for client in gpu_paths() {
        let bias = client.upload_as::<Uniform, _>(&100u32).unwrap();
        let lights = |len| Lights { count: ArrayLength, positions: vec![Vector([5.0; 3]); len] };
        let mut buffer = client.upload_as::<Storage, _>(&lights(9)).unwrap();
        let mut seen = client.upload(&[0u32; 3]).unwrap();
        for (len, expected) in [(3, [3, 3, 105]), (0, [0, 1, 100])] {
            client.write(&mut buffer, &lights(len)).unwrap();
            let mut launch = client.launch(&kernel);
            launch.bind("lights", &buffer).unwrap().bind("bias", &bias).unwrap();
            launch.bind("seen", &mut seen).unwrap().run().unwrap();
            assert_eq!(client.read::<[u32; 3]>(&seen).unwrap(), expected);
            assert_eq!(client.read::<Lights>(&buffer).unwrap(), lights(len));
        }
    }
}

#[test]
fn a_buffer_past_the_limit_is_refused_with_both_numbers() {
    let client = gpu();
    assert_fails_with(client.reserve::<u32>(70_000_000), &["280000016", "268435456"]);
    assert_eq!(client.memory_stats().allocations, 0);
}

#[test]
fn clients_coexist_and_refuse_each_others_buffers() {
    let (first, second) = (gpu(), Client::cpu());
    let mut buffer = first.upload(&vec![1u32]).unwrap();
    for other in [gpu(), second] {
        assert_fails_with(other.read::<Vec<u32>>(&buffer), &["another client"]);
        assert_fails_with(other.write(&mut buffer, &vec![2u32]), &["another client"]);
        let add = elementwise::add::<u32>();
        assert_fails_with(other.launch(&add).bind("a", &buffer), &["another client"]);
    }
    assert_eq!(first.clone().read::<Vec<u32>>(&buffer).unwrap(), [1]);
}

#[test]
fn an_adapter_that_is_not_there_is_an_error_with_the_remedy() {
    let options = Options { adapter: Some("no such adapter".into()), ..Options::default() };
    assert_fails_with(Client::with_options(&options), &["no such adapter", "mesa-vulkan-drivers"]);
    assert!(Client::adapters().unwrap().iter().any(|adapter| adapter.name == gpu().info().name));
}

#[test]
fn raw_bytes_that_are_not_a_value_never_reach_a_buffer() {
    for client in every_client() {
        let mut flags = client.upload(&vec![true]).unwrap();
        assert_fails_with(client.write_bytes(&mut flags, &[1, 0, 0, 0, 2]), &["[0]", "not a bool"]);
        assert_eq!(client.read::<Vec<bool>>(&flags).unwrap(), [true]);
        let short = client.upload_bytes(flags.layout().clone(), &[9, 0, 0, 0]);
        assert_fails_with(short, &["needs 9 bytes"]);
    }
}
