//! What a container says of its type.

use dunnage::container::{Container, from_stream, to_vec};
use dunnage::layout::{Alignment, Layout};
use dunnage::random::Random;
use dunnage::rules::{Natural, RuleSet, Storage};
use dunnage::{DeviceData, Serialiser, Vector};
use dunnage_tests::layouts::random_layout;

use crate::{Log, log};

#[test]
fn arrays_are_borrowed_in_place_and_a_borrowed_form_opens_what_an_owned_one_wrote() {
    #[derive(DeviceData)]
    struct Borrowed<'a> {
        is_closed: bool,
        #[dunnage(align = 64)]
        samples: &'a [u32],
    }
    let bytes = to_vec::<Natural>(&log()).unwrap();
    let view = Container::open(&bytes).unwrap().view::<Natural, Borrowed<'_>>().unwrap();
    let samples = view.samples.as_slice().unwrap();
    assert_eq!((view.is_closed, samples), (true, &[7, 8, 9][..]));
    assert_eq!(samples.as_ptr().addr() % 64, 0);
    assert!(bytes.as_ptr_range().contains(&samples.as_ptr().cast()));
}

#[test]
fn a_serialisers_own_stream_keeps_its_base_alignment() {
    let mut serialiser = Serialiser::<2>::new();
    serialiser.write(&log()).unwrap();
    let layout = Layout::of::<Log, Natural>().with_base_alignment(Alignment::of(2));
    let bytes = from_stream(&layout, serialiser.as_bytes()).unwrap();
    let view = Container::open(&bytes).unwrap().view::<Natural, Log>().unwrap();
    assert_eq!(view.samples.as_slice().unwrap(), [7, 8, 9]);
    let error = from_stream(&layout, &serialiser.as_bytes()[..63]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "log.samples: needs 12 bytes at offset 62, the stream has 1 left"
    );
}

#[test]
fn zeros_that_end_a_wgsl_array_are_not_taken_for_padding() {
    let value = (Vector([1u32; 4]), vec![5u32, 0]);
    let bytes = to_vec::<Storage>(&value).unwrap();
    assert_eq!(Container::open(&bytes).unwrap().read::<Storage, _>(), Ok(value));
}

#[test]
fn random_layouts_come_back_from_their_descriptions() {
    for seed in 0..300 {
        let layout = random_layout(RuleSet::ALL[seed as usize % 3], seed)
            .with_base_alignment(Alignment::of(1 << (seed % 8)));
        let stream = Random::default().bytes(&layout, seed);
        let bytes = from_stream(&layout, &stream).unwrap();
        let container = Container::open(&bytes).unwrap();
        assert_eq!((container.layout().as_ref(), container.stream()), (Ok(&layout), &stream[..]));
        let start = container.stream().as_ptr().addr();
        assert_eq!(start % layout.root().extent.align.get(), layout.lead_in(), "seed {seed}");
    }
}

#[test]
fn the_wrong_type_is_refused_by_the_field_that_differs() {
    #[derive(DeviceData)]
    struct Mesh {
        id: u32,
        scale: f32,
    }
    #[derive(DeviceData)]
    struct Scene<M> {
        meshes: Vec<M>,
    }
    let bytes = to_vec::<Natural>(&Scene::<Mesh> { meshes: vec![] }).unwrap();
    let container = Container::open(&bytes).unwrap();
    macro_rules! refused {
        ($declaration:item $expected:literal) => {{
            #[derive(DeviceData)]
            $declaration
            let error = container.check_type::<Natural, Scene<Other>>().unwrap_err().to_string();
            assert_eq!(error, concat!("the container holds another type: `scene.meshes[]", $expected));
        }};
    }
    refused! { struct Other { id: u32, scale: f64 } ".scale` is stored as f32, and wanted as f64" }
    refused! { struct Other { id: u32 } ".scale` is stored, and not wanted" }
    refused! { struct Other { id: u32, lod: u8, scale: f32 } ".lod` is wanted, and not stored" }
    refused! { struct Other { scale: f32, id: u32 } ".scale` is out of order: id is stored there" }
    refused! { struct Other { id: u32, size: f32 }
    ".size` is stored under the name scale, and wanted under the name size" }
    refused! { struct Other { #[dunnage(size = 8)] id: u32, scale: f32 }
    ".id` is stored with size 0, and wanted with size 8" }
    refused! { #[repr(align(16))] struct Other { id: u32, scale: f32 }
    "` is stored with alignment 1, and wanted with alignment 16" }
    refused! { enum Other { Only } "` is stored as Mesh, and wanted as Other" }
    assert_eq!(
        container.check_type::<Storage, Scene<Mesh>>().unwrap_err().to_string(),
        "the container was written under Natural rules, and is being opened under Storage"
    );
}

#[test]
fn a_type_that_no_reader_would_accept_is_not_written() {
    #[derive(DeviceData)]
    struct Paged {
        #[dunnage(align = 131072)]
        pages: Vec<u8>,
    }
    let error = to_vec::<Natural>(&Paged { pages: vec![] }).unwrap_err().to_string();
    assert!(error.ends_with("`Paged.pages`: its alignment is more than 65,536"), "{error}");
}
