//! Files of format version 1, which every release must open.

use std::collections::BTreeSet;
use std::fmt::Debug;

use dunnage::container::{Container, from_stream, to_vec};
use dunnage::layout::{Alignment, Fingerprint, Kind, Layout, Scalar};
use dunnage::rules::{Natural, Rules, Storage, Uniform};
use dunnage::{DeviceData, Serialiser, include_aligned};
use dunnage_tests::version_1::{EveryKind, every_kind, light, lit};

static NATURAL: &[u8] = include_aligned!("../../data/v1/natural.dunnage");
static BASE_2: &[u8] = include_aligned!("../../data/v1/base-2.dunnage");
static STORAGE: &[u8] = include_aligned!("../../data/v1/storage.dunnage");
static UNIFORM: &[u8] = include_aligned!("../../data/v1/uniform.dunnage");

/// The file holds `value`, and `written`, made today, has its stream.
fn holds<R: Rules, T: DeviceData + Debug + PartialEq>(
    file: &[u8],
    fingerprint: u64,
    value: &T,
    written: &[u8],
) {
    let container = Container::open(file).unwrap();
    assert_eq!(&container.read::<R, T>().unwrap(), value);
    assert_eq!(container.layout().unwrap().fingerprint(), Fingerprint(fingerprint));
    assert_eq!(Container::open(written).unwrap().stream(), container.stream());
}

#[test]
fn natural_streams_of_version_1_are_read_and_still_written() {
    let value = every_kind();
    holds::<Natural, _>(
        NATURAL,
        0x8D35_6F5F_C6D6_0294,
        &value,
        &to_vec::<Natural>(&value).unwrap(),
    );

    let mut serialiser = Serialiser::<2>::new();
    serialiser.write(&value).unwrap();
    let layout = Layout::of::<EveryKind, Natural>().with_base_alignment(Alignment::of(2));
    let written = from_stream(&layout, serialiser.as_bytes()).unwrap();
    holds::<Natural, _>(BASE_2, 0x8D35_6F5F_C6D6_0294, &value, &written);
}

#[test]
fn wgsl_streams_of_version_1_are_read_and_still_written() {
    holds::<Storage, _>(
        STORAGE,
        0xEDA9_5993_C553_BF1D,
        &lit(),
        &to_vec::<Storage>(&lit()).unwrap(),
    );
    holds::<Uniform, _>(
        UNIFORM,
        0x1A5B_84CD_6A30_B210,
        &light(),
        &to_vec::<Uniform>(&light()).unwrap(),
    );
}

#[test]
fn the_fixtures_hold_every_kind_and_every_scalar() {
    let layout = Container::open(NATURAL).unwrap().layout().unwrap();
    let kinds: Vec<_> = layout.nodes().iter().map(|node| node.kind).collect();
    let codes: BTreeSet<_> = kinds.iter().map(|kind| u32::from(kind.code().0)).collect();
    let known = (0..256).filter(|code| Kind::from_code(*code, 0).is_some());
    assert_eq!(codes, known.collect());
    assert!(Scalar::ALL.iter().all(|scalar| kinds.contains(&Kind::Scalar(*scalar))));
}
