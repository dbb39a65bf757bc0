//! Bad accesses in shaders, as the host hears of them.

use dunnage::layout::Layout;
use dunnage::rules::Natural;
use dunnage::wgsl::FaultSite;
use dunnage::{Append, DeviceData};
use dunnage_host::{Client, Error, Kernel, RawBuffer, Result, Signature, Variant};

use crate::clients::{assert_fails_with, gpu, gpu_paths};

#[derive(DeviceData, Debug, PartialEq)]
struct Pair {
    first: Vec<u32>,
    second: Vec<u32>,
}

/// Copies `second[0]` to `first[params]`, then `first[params]` to `second[0]`.
fn swap_at() -> Kernel {
    Kernel::new(Signature::new("swap_at").in_out::<Pair>("pair").params::<u32>().items([1])).wgsl(
        "fn main() {
            pair_first_set(params(), pair_second(0u));
            pair_second_set(0u, pair_first(params()));
        }",
    )
}

fn swap(client: &Client, kernel: &Kernel, pair: &mut RawBuffer, index: u32) -> Result<()> {
    client.launch(kernel).bind("pair", pair)?.params(&index)?.run()
}

#[test]
fn an_index_out_of_range_names_the_launch_the_array_and_the_index_once() {
    for client in gpu_paths() {
        let mut pair = client.upload(&Pair { first: vec![1, 2, 3], second: vec![8, 9] }).unwrap();
        let kernel = swap_at();
        for index in [0u32, 1, 4, 7] {
            swap(&client, &kernel, &mut pair, index).unwrap();
        }
        let Err(Error::Fault(fault)) = client.read::<Pair>(&pair) else { panic!("no fault") };
        assert_eq!((&fault.site, fault.index), (&FaultSite::OutOfRange("pair.first".into()), 4));
        assert_eq!(
            fault.to_string(),
            "launch 3, of kernel \"swap_at\": index 4 is out of range for `pair.first`, whose length is 3"
        );
        let write_dropped_and_read_zero = Pair { first: vec![8, 8, 3], second: vec![0, 9] };
        assert_eq!(client.read::<Pair>(&pair).unwrap(), write_dropped_and_read_zero);
    }
}

#[test]
fn a_fault_is_kept_through_thousands_of_later_launches() {
    let (client, kernel) = (gpu(), swap_at());
    let mut pair = client.upload(&Pair { first: vec![1, 2], second: vec![3] }).unwrap();
    for index in [9, 9].into_iter().chain((0..4200u32).map(|step| step % 2)) {
        swap(&client, &kernel, &mut pair, index).unwrap();
    }
    assert_fails_with(client.sync(), &["one of launches 1 to 2", "index 9"]);
    client.sync().unwrap();
}

#[test]
fn a_full_append_array_is_a_fault_and_keeps_what_fitted() {
    let kernel = Kernel::new(Signature::new("collect").output::<Append<u32>>("hits"))
        .wgsl("fn main(i: u32) { hits_push(7u); }");
    let client = gpu();
    let mut hits = client.upload(&Append::<u32>::with_capacity(3)).unwrap();
    client.launch(&kernel).bind("hits", &mut hits).unwrap().items(100).run().unwrap();
    assert_fails_with(
        pollster::block_on(client.sync_async()),
        &["`hits` is full", "capacity is 3"],
    );
    assert_eq!(client.read::<Append<u32>>(&hits).unwrap().items, [7, 7, 7]);
}

#[test]
fn a_shader_can_raise_a_fault_of_its_own() {
    let variant = Variant::new("only").wgsl(
        "// dunnage_fault TOO_DEEP: the stack overflowed
        fn main(i: u32) { if i == 70u { dunnage_raise(TOO_DEEP, i, 0u); } }",
    );
    let (client, kernel) = (gpu(), Kernel::new(Signature::new("walk")).variant(variant));
    client.launch(&kernel).items(100).run().unwrap();
    assert_fails_with(client.sync(), &["\"walk\"", "the stack overflowed", "70"]);
}

#[test]
fn raw_bytes_whose_count_runs_past_their_end_are_a_fault() {
    let kernel = Kernel::new(Signature::new("peek").input::<[u32]>("data").items([1]))
        .wgsl("fn main() { _ = data(0u); }");
    let client = gpu();
    let data = client
        .upload_bytes_unchecked(Layout::of::<[u32], Natural>(), &1000u32.to_le_bytes())
        .unwrap();
    client.launch(&kernel).bind("data", &data).unwrap().run().unwrap();
    assert_fails_with(client.sync(), &["ends at byte 4004"]);
}

#[test]
fn a_fault_in_the_last_of_several_dispatches_names_its_launch() {
    let variant = Variant::new("only").group_size([1, 1, 1]);
    let variant = variant.wgsl(
        "// dunnage_fault LAST: the last item
        fn main(i: u32) { if i == 70000u { dunnage_raise(LAST, i, 0u); } }",
    );
    let (client, kernel) = (gpu(), Kernel::new(Signature::new("walk")).variant(variant));
    for items in [70_000, 70_001, 5] {
        client.launch(&kernel).items(items).run().unwrap();
    }
    assert_fails_with(client.sync(), &["launch 2, ", "70000"]);
}
