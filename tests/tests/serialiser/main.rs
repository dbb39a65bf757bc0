//! The serialiser alone, with no device.

mod derive;
mod errors;
mod format;
mod halves;
mod heap;
mod in_place;
mod inspect;
mod random;
mod sinks;
mod vectors;
mod wgsl;

use dunnage::rules::Natural;
use dunnage::{DeviceData, from_bytes, to_vec};
use dunnage_tests::words;

/// The value's bytes, once they have been shown to decode to it.
fn bytes_of<T: DeviceData + PartialEq + std::fmt::Debug>(value: &T) -> Vec<u8> {
    let bytes = to_vec::<Natural>(value).unwrap();
    assert_eq!(&from_bytes::<Natural, T>(&bytes).unwrap(), value);
    assert_eq!(dunnage::encoded_len::<Natural>(value).unwrap(), bytes.len());
    bytes.to_vec()
}

/// Copies `bytes` to an odd address within `storage`.
fn at_odd_address<'a>(bytes: &[u8], storage: &'a mut Vec<u8>) -> &'a [u8] {
    storage.resize(bytes.len() + 1, 0);
    let start = 1 - storage.as_ptr().addr() % 2;
    storage[start..][..bytes.len()].copy_from_slice(bytes);
    &storage[start..][..bytes.len()]
}
