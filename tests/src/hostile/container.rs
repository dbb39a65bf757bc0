use dunnage::container::{Container, from_stream};
use dunnage::rules::{Natural, Storage, Uniform};

use super::{accepted, layout};
use crate::version_1::{EveryKind, Light, Lit};

/// Puts right a container's checksum, as an attacker would.
pub fn reseal(container: &mut [u8]) {
    if let Some((start, rest)) = container.split_at_mut_checked(16) {
        start[12..].copy_from_slice(&crc32fast::hash(rest).to_le_bytes());
    }
}

pub(super) fn run(bytes: &[u8]) -> bool {
    accepted(Container::open_prefix(bytes));
    let mut bytes = bytes.to_vec();
    reseal(&mut bytes);
    let Some(container) = accepted(Container::open(&bytes)) else { return false };
    accepted(container.view::<Natural, EveryKind>());
    accepted(container.read::<Storage, Lit>());
    accepted(container.read::<Uniform, Light>());

    let Some(layout) = accepted(container.layout()) else { return false };
    let is_valid = layout::walk(&layout, container.stream());
    let again = accepted(from_stream(&layout, container.stream()));
    assert_eq!(again.is_some(), is_valid);
    again.is_some_and(|again| {
        assert_eq!(Container::open(&again).unwrap().layout().unwrap(), layout);
        true
    })
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    vec![
        include_bytes!("../../data/v1/natural.dunnage").into(),
        include_bytes!("../../data/v1/base-2.dunnage").into(),
        include_bytes!("../../data/v1/storage.dunnage").into(),
        include_bytes!("../../data/v1/uniform.dunnage").into(),
    ]
}
