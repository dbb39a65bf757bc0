//! Random values and random layouts.

use std::num::NonZeroU16;

use dunnage::inspect::{ByteUse, inspect};
use dunnage::layout::{Alignment, Layout};
use dunnage::random::{Floats, Random};
use dunnage::rules::{Natural, RuleSet, Storage};
use dunnage::{Append, ArrayLength, Columns, Deserialiser, DeviceData, Fields, Serialiser, f16};
use dunnage_tests::layouts::random_layout;
use dunnage_tests::records::{Mixed, Wide};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

#[derive(DeviceData, Debug, PartialEq)]
pub enum Shape {
    Point,
    Wide(Wide),
    Outline { closed: bool, points: Vec<[f16; 2]> },
}

#[derive(DeviceData, Debug, PartialEq)]
pub struct Everything {
    letter: char,
    loose: Fields<Mixed>,
    shapes: Vec<Shape>,
    names: Vec<Vec<String>>,
    #[dunnage(align = 32)]
    columns: Columns<(bool, u64, Option<NonZeroU16>)>,
    found: Append<Option<(u8, f64)>>,
    last: NonZeroU16,
}

/// The filler writes from the flat layout and the encoder from the type, so each checks the other.
fn agree_at<const A: usize>() {
    let layout = Layout::of::<Everything, Natural>().with_base_alignment(Alignment::of(A));
    for seed in 0..100 {
        let bytes = Random::default().floats(Floats::Any).bytes(&layout, seed);
        let mut serialiser = Serialiser::<A>::new();
        serialiser.write(&Deserialiser::<A>::new(&bytes).read::<Everything>().unwrap()).unwrap();
        assert_eq!(serialiser.as_bytes(), bytes, "seed {seed} at base alignment {A}");
    }
}

#[test]
fn random_bytes_decode_and_encode_to_themselves_at_every_base_alignment() {
    for check in
        [agree_at::<1>, agree_at::<2>, agree_at::<4>, agree_at::<8>, agree_at::<16>, agree_at::<64>]
    {
        check();
    }
}

#[test]
fn random_layouts_have_valid_random_values_whose_padding_is_zero() {
    for seed in 0..600 {
        let layout = random_layout(RuleSet::ALL[seed as usize % 3], seed)
            .with_base_alignment(Alignment::of(1 << (seed % 7)));
        let bytes = Random::default().bytes(&layout, seed);
        let inspection =
            inspect(&layout, &bytes).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(inspection.stream_len(), bytes.len(), "seed {seed}");
        let padding =
            inspection.byte_map().runs.into_iter().filter(|(_, usage)| *usage == ByteUse::Padding);
        assert!(padding.flat_map(|(range, _)| &bytes[range]).all(|&byte| byte == 0), "seed {seed}");
    }
}

#[test]
fn indices_are_in_range_and_bounded_arrays_fit() {
    #[derive(DeviceData)]
    #[dunnage(index_into = Model::palette)]
    struct Colour(u8);
    #[derive(DeviceData)]
    struct Model {
        faces: Vec<Colour>,
        palette: heapless::Vec<u32, 3>,
        pair: [heapless::String<2>; 2],
    }
    let models: Vec<Model> = (0..200).map(|seed| dunnage::random::value(seed).unwrap()).collect();
    assert!(
        models.iter().all(|model| model
            .faces
            .iter()
            .all(|colour| usize::from(colour.0) < model.palette.len()))
    );
    assert!(models.iter().flat_map(|model| &model.faces).any(|colour| colour.0 == 2));
}

#[test]
fn every_length_field_holds_the_length() {
    let layout = Layout::of::<(ArrayLength, ArrayLength, Vec<u32>), Storage>();
    assert_eq!(crate::words(&Random::default().length("2", 3).bytes(&layout, 1))[..2], [3, 3]);
}

#[test]
fn a_length_that_no_count_holds_is_an_error() {
    let error = Random::default().length("", 1 << 32).value::<Vec<u8>>(1).unwrap_err();
    assert_eq!(error.kind(), dunnage::ErrorKind::TooManyElements { count: 1 << 32 });
}

#[test]
fn lengths_and_the_range_of_floats_can_be_set() {
    let values: Vec<f32> = Random::default().length("", 500).floats(Floats::Unit).value(1).unwrap();
    assert!(values.len() == 500 && values.iter().all(|value| value.abs() <= 1.0));
    assert!(values.iter().any(|value| *value < -0.9) && values.iter().any(|value| *value > 0.9));
}

#[test]
fn the_strategy_shrinks_to_a_smallest_failure() {
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(&dunnage::random::strategy::<Vec<bool>>(), |flags| {
        proptest::prop_assert!(flags.len() < 2);
        Ok(())
    });
    assert!(
        matches!(&result, Err(TestError::Fail(_, flags)) if *flags == [false, false]),
        "{result:?}"
    );
}
