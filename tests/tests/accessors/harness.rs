//! The round-trip harness passes what is right and catches what is not.

use dunnage::layout::Alignment;
use dunnage::random::{Floats, Random};
use dunnage::rules::RuleSet;
use dunnage::{DeviceData, f16};
use dunnage_host::harness::{Direction, Error, RoundTrip};
use dunnage_host::{Client, round_trip};
use dunnage_tests::layouts::random_layout;
use glam::{Affine2, Affine3A, BVec3, DVec3, I16Vec3, Mat3, Mat3A, Quat, U8Vec4, Vec3A};

use crate::gpu;

#[test]
fn random_layouts_pass_at_every_base_alignment() {
    pass_random_layouts(&gpu());
}

/// On lavapipe those give 64-bit words.
#[test]
fn random_layouts_pass_with_every_feature_of_the_device() {
    pass_random_layouts(&Client::new().unwrap());
}

fn pass_random_layouts(gpu: &Client) {
    let seeds = std::env::var("DUNNAGE_LAYOUTS").map_or(28, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let layout = random_layout(RuleSet::Natural, seed)
            .with_base_alignment(Alignment::of(1 << (seed % 7)));
        let stream = Random::default().floats(Floats::Any).bytes(&layout, seed);
        RoundTrip::new(layout, stream)
            .unwrap()
            .run(gpu)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn glam_mint_and_borrowed_values_pass() {
    type Glam = (Vec3A, Quat, Mat3, Mat3A, Affine2, Affine3A, DVec3, I16Vec3, U8Vec4, BVec3);
    type Mint = (mint::Point3<f16>, mint::RowMatrix2x3<f32>, mint::Quaternion<f64>);
    let gpu = gpu();
    round_trip(&gpu, &dunnage::random::value::<(Glam, Mint)>(5).unwrap()).unwrap();
    round_trip(&gpu, &["one", "two"][..]).unwrap();
    round_trip(&gpu, &()).unwrap();
}

#[derive(DeviceData)]
struct Sample {
    low: f32,
    high: f32,
    trim: i8,
}

#[derive(DeviceData)]
struct Log {
    samples: Vec<Sample>,
}

/// The error once `edits` have spoilt one function of one trial's shader.
fn planted(direction: Direction, function: &str, edits: &[(&str, &str)]) -> String {
    let samples =
        vec![Sample { low: 1.0, high: 1.0, trim: 1 }, Sample { low: 2.0, high: 3.0, trim: -2 }];
    let trip = RoundTrip::of(&Log { samples }).unwrap();
    let mut trial =
        trip.trials().unwrap().into_iter().find(|trial| trial.direction == direction).unwrap();
    let start = trial.wgsl.find(&format!("fn {function}(")).unwrap();
    for (right, wrong) in edits {
        let end = start + trial.wgsl[start..].find("\n}").unwrap();
        let at = start
            + trial.wgsl[start..end]
                .find(right)
                .unwrap_or_else(|| panic!("{}", &trial.wgsl[start..end]));
        trial.wgsl.replace_range(at..at + right.len(), wrong);
    }
    match trial.run(&gpu()) {
        Err(Error::Mismatch(mismatch)) => mismatch.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_shifted_offset_is_caught() {
    let error = planted(Direction::Load, "data_samples_low", &[("let at = 4u", "let at = 8u")]);
    assert_eq!(
        error,
        "log.samples[1].low at offset 16: the shader loaded 0x40400000, expected 0x40000000"
    );
}

#[test]
fn swapped_fields_are_caught_in_both_directions() {
    let error = planted(Direction::Load, "data_samples", &[("(w1)", "(w0)"), ("(w0)", "(w1)")]);
    assert_eq!(
        error,
        "log.samples[1].low at offset 16: the shader loaded 0x40400000, expected 0x40000000"
    );
    let error = planted(
        Direction::StoreWhole,
        "data_samples_set",
        &[("value.high", "value.low"), ("value.low", "value.high")],
    );
    assert!(
        error.starts_with("log.samples[1].low at offset 16")
            && error.ends_with("0x40400000, expected 0x40000000"),
        "{error}"
    );
}

#[test]
fn a_missing_sign_extension_is_caught() {
    let error = planted(Direction::Load, "data_samples_trim", &[(">> 24u)", ">> 24u) & 0xff")]);
    assert_eq!(
        error,
        "log.samples[1].trim at offset 24: the shader loaded 0xfe, expected 0xfffffffe"
    );
}

#[test]
fn a_dropped_store_is_caught() {
    let error =
        planted(Direction::StoreFields, "data_samples_trim_set", &[("data_store_bits", "// ")]);
    assert_eq!(
        error,
        "log.samples[0].trim at offset 12: the shader stored, field by field, 0xfe, expected 0x1"
    );
}

#[test]
fn a_store_that_spills_into_padding_is_caught() {
    let error = planted(Direction::StoreWhole, "data_samples_set", &[("& 0xffu", "& 0xffffu")]);
    assert!(
        error.starts_with("log.samples[1] at offset 25") && error.ends_with("0xff, expected 0x0"),
        "{error}"
    );
}
