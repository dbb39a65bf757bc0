//! What encoding, views and uploads take from the heap.

#[path = "hostile/memory.rs"]
mod memory;

use dunnage::container::{self, Container};
use dunnage::layout::Layout;
use dunnage::random::Random;
use dunnage::rules::{Natural, Storage};
use dunnage::sink::Slice;
use dunnage::{Columns, DeviceData, Serialiser, Vector, inspect};
use dunnage_host::{Client, Kernel, Options, Signature, UploadPath};
use memory::allocated_by;

#[derive(DeviceData)]
struct World {
    padded: Vec<(bool, f64)>,
    names: Vec<String>,
    rows: Vec<Option<Vec<u16>>>,
    columns: Columns<(u8, f32)>,
}

fn world() -> World {
    Random::default().length("padded", 50).length("names", 50).length("rows", 50).value(1).unwrap()
}

#[test]
fn encoding_into_a_callers_buffer_allocates_nothing() {
    let (world, vectors, mut memory) = (world(), vec![Vector([1.0f32; 3]); 50], vec![0; 8192]);
    let ((), allocated) = allocated_by(|| {
        Serialiser::<16>::over_slice(&mut memory).write(&world).unwrap();
        Serialiser::<4>::over(heapless::Vec::<u8, 8192>::new()).write(&world).unwrap();
        dunnage::encode::<Storage>(&vectors, &mut Slice::new(&mut memory)).unwrap();
    });
    assert_eq!(allocated, 0);
}

#[test]
fn opening_checking_and_viewing_allocate_nothing() {
    let (world, layout) = (world(), Layout::of::<World, Natural>());
    let bytes = container::to_vec::<Natural>(&world).unwrap();
    let ((), allocated) = allocated_by(|| {
        let container = Container::open(&bytes).unwrap();
        inspect::validate(&layout, container.stream()).unwrap();
        let view = container.view::<Natural, World>().unwrap();
        assert!(view.names.iter().eq(&world.names));
        assert!(view.padded.iter().eq(world.padded.iter().copied()));
        assert_eq!(view.rows.iter().count(), 50);
    });
    assert_eq!(allocated, 0);
}

#[test]
fn saving_holds_no_second_copy() {
    let value = (vec![1.5f32; 1 << 20], vec![(true, 2.5f64); 1 << 18], vec![vec![7u8]; 1 << 17]);
    let folder = tempfile::tempdir().unwrap();
    let ((), allocated) =
        allocated_by(|| container::save::<Natural>(folder.path().join("a"), &value).unwrap());
    assert!(allocated < 1 << 20, "{allocated}");
}

/// The bytes allocated by an upload, a write and a write of the encoded stream, on each path.
fn allocated_by_transfers<T: DeviceData>(value: &T) -> impl Iterator<Item = usize> {
    let stream = dunnage::to_vec::<Natural>(value).unwrap();
    [None, Some(UploadPath::Staged)].into_iter().flat_map(move |upload_path| {
        let gpu = Client::with_options(&Options { upload_path, ..Options::default() }).unwrap();
        let (mut buffer, uploading) = allocated_by(|| gpu.upload(value).unwrap());
        let ((), writing) = allocated_by(|| gpu.write(&mut buffer, value).unwrap());
        let ((), copying) = allocated_by(|| gpu.write_bytes(&mut buffer, &stream).unwrap());
        [uploading, writing, copying]
    })
}

/// What wgpu may take for its own records.
const BOOKKEEPING: usize = 64 << 10;

#[test]
fn an_upload_holds_no_second_copy() {
    let value = (vec![1.5f32; 1 << 18], vec![(true, 2.5f64); 1 << 16]);
    allocated_by_transfers(&value).for_each(|bytes| assert!(bytes < BOOKKEEPING, "{bytes}"));
}

#[test]
fn an_upload_of_rows_keeps_only_their_lengths() {
    let rows = vec![vec![7u32; 20]; 30_000];
    // Eight bytes a row, in a vector that may have doubled its way there.
    let most = 4 * 8 * rows.len() + BOOKKEEPING;
    allocated_by_transfers(&rows).for_each(|bytes| assert!(bytes < most, "{bytes}"));
}

#[test]
fn running_a_launch_again_allocates_nothing() {
    let signature = Signature::new("scale").in_out::<[f32]>("data").shape(["n"]).params::<f32>();
    let kernel =
        Kernel::new(signature).wgsl("fn main(i: u32) { data_set(i, data(i) * params()); }");
    let gpu = Client::new().unwrap();
    let mut data = gpu.upload(&[1.0f32; 64][..]).unwrap();
    let mut launch = gpu.launch(&kernel);
    launch.bind("data", &mut data).unwrap();
    let mut run_batch = || {
        let run = |factor| launch.params(&factor).unwrap().run().unwrap();
        let ((), allocated) = allocated_by(|| [2.0f32, 0.5, 3.0].into_iter().for_each(run));
        gpu.sync().unwrap();
        allocated
    };
    assert!(run_batch() > 0, "the first compiles a shader");
    assert_eq!(run_batch(), 0);
    assert_eq!(gpu.read::<Vec<f32>>(&data).unwrap(), [9.0; 64]);
}
