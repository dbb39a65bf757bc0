//! Work that is larger than one dispatch or one binding.

use dunnage::Atomic;
use dunnage_host::{Client, Kernel, Options, Signature};

use crate::clients::{assert_fails_with, gpu, open};

/// A prime, so that a window or a dispatch in the wrong place changes the result.
const PERIOD: u32 = 10_007;

fn periodic(len: usize, value: fn(u32) -> u32) -> Vec<u32> {
    let mut values =
        (0..PERIOD).map(value).collect::<Vec<_>>().repeat(len.div_ceil(PERIOD as usize));
    values.truncate(len);
    values
}

fn assert_changed_element_by_element(client: &Client, len: usize) {
    let kernel =
        Kernel::new(Signature::new("mix").in_out::<[u32]>("data").elementwise()).wgsl(format!(
            "fn main(i: u32) {{ data_set(i, 3u * data(i) + i % {PERIOD}u + data_len() - {len}u); }}"
        ));
    let mut data = client.upload(&periodic(len, |i| i * i)).unwrap();
    client.launch(&kernel).bind("data", &mut data).unwrap().run().unwrap();
    let view = client.view(&mut data).unwrap();
    assert!(view.get().unwrap().as_slice().unwrap() == periodic(len, |i| 3 * i * i + i));
}

#[test]
fn an_elementwise_kernel_runs_over_146_847_752_bytes_under_a_128_mib_binding_limit() {
    let client = gpu();
    assert_eq!(client.info().limits.storage_binding_bytes, 128 << 20);
    assert_changed_element_by_element(&client, 146_847_752 / 4);
}

#[test]
fn a_300_mib_array_goes_up_is_changed_and_comes_back() {
    assert_changed_element_by_element(&open(&Options::default()), (300 << 20) / 4);
}

#[test]
fn each_of_4_194_241_items_is_written_exactly_once() {
    let kernel = Kernel::new(Signature::new("visit").in_out::<[Atomic<u32>]>("visits"))
        .wgsl("fn main(i: u32) { visits_add(i, 1u); }");
    let client = gpu();
    let mut visits = client.reserve::<Atomic<u32>>(4_194_241).unwrap();
    client.launch(&kernel).bind("visits", &mut visits).unwrap().run().unwrap();
    assert!(client.read_bytes(&visits).unwrap()[4..] == 1u32.to_le_bytes().repeat(4_194_241));
}

#[test]
fn an_item_that_reaches_outside_its_window_is_a_fault() {
    #[derive(dunnage::DeviceData)]
    struct Record {
        value: u32,
        rest: [u32; 63],
    }
    let len = (130 << 20) / size_of::<Record>();
    let kernel = Kernel::new(Signature::new("cheat").in_out::<[Record]>("data").elementwise())
        .wgsl("fn main(i: u32) { data_value_set(i, data_value(0u)); }");
    let client = gpu();
    let mut data = client.reserve::<Record>(len).unwrap();
    client.launch(&kernel).bind("data", &mut data).unwrap().run().unwrap();
    assert_fails_with(client.sync(), &["`data` is bound in windows", "index 0"]);
}

#[test]
fn a_byte_past_the_first_binding_is_updated() {
    let len = (128 << 20) + 1001;
    let staged = open(&Options {
        upload_path: Some(dunnage_host::UploadPath::Staged),
        default_limits: true,
        ..Options::default()
    });
    let mut bytes = staged.reserve::<u8>(len).unwrap();
    staged
        .update(&mut bytes, |update| {
            update.set("[1]", &8u8).and_then(|()| update.set_range("", len - 2, &[9u8]))
        })
        .unwrap();
    let view = staged.view(&mut bytes).unwrap();
    let bytes = view.get().unwrap().as_slice().unwrap();
    assert_eq!((&bytes[..3], &bytes[len - 3..]), (&[0, 8, 0][..], &[0, 9, 0][..]));
}
