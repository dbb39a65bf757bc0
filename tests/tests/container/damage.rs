//! Bytes that are not what was written.

use dunnage::container::{Container, Error};
use dunnage::rules::Natural;
use dunnage_tests::hostile::reseal;

use crate::{Log, log, small};

#[test]
fn every_truncation_is_refused_as_cut_short() {
    let bytes = small();
    for len in 0..bytes.len() {
        let needed = if len < 48 { 48 } else { bytes.len() as u64 };
        let error = Container::open_prefix(&bytes[..len]).unwrap_err();
        assert_eq!(error, Error::Truncated { needed, found: len });
    }
}

#[test]
fn every_change_of_one_byte_is_refused() {
    let mut bytes = small();
    assert!(Container::open(&bytes).is_ok());
    for at in 0..bytes.len() {
        for change in 1..=255 {
            bytes[at] ^= change;
            assert!(Container::open(&bytes).is_err(), "byte {at} ^ {change}");
            assert!(Container::open_prefix(&bytes).is_err(), "byte {at} ^ {change}");
            bytes[at] ^= change;
        }
    }
}

#[test]
fn bytes_may_follow_only_where_that_is_asked_for() {
    let partition = [small(), vec![0xFF; 100]].concat();
    let end = small().len();
    assert_eq!(Container::open(&partition).unwrap_err(), Error::TrailingBytes { end });
    let container = Container::open_prefix(&partition).unwrap();
    assert_eq!((container.as_bytes().len(), container.read::<Natural, Log>()), (end, Ok(log())));
}

#[test]
fn a_newer_version_is_refused_by_name_whatever_follows_it() {
    let mut bytes = small();
    bytes[8] = 2;
    assert_eq!(
        Container::open(&bytes[..12]).unwrap_err().to_string(),
        "the container has format version 2, and this release reads up to version 1; update dunnage"
    );
}

#[test]
fn another_kind_of_file_and_a_transfer_in_text_mode_are_not_containers() {
    let mut as_text = small();
    as_text.retain(|&byte| byte != b'\r');
    for bytes in [&b"v 0 0 0\n"[..], b"\x89PNG\r\n\x1a\n", &as_text] {
        assert_eq!(Container::open(bytes).unwrap_err(), Error::NotAContainer);
    }
}

#[test]
fn a_right_checksum_does_not_vouch_for_the_header_or_the_stream() {
    let stream = Container::open(&small()).unwrap().stream_offset();
    for (at, byte, expected) in [
        (16, 0, "for its fingerprint"),
        (33, 0, "for its stream offset"),
        (38, 16, "description takes 1048"),
        (40, 3, "for its rules"),
        (41, 17, "for its base alignment"),
        (41, 0, "for its alignment or stream offset"),
        (42, 255, "for its alignment"),
        (47, 1, "for its reserved bytes"),
        (48, 99, "cannot lay out `the outermost type`"),
        (stream, 2, "log.is_closed: 0x2 at offset 0 is not a bool"),
    ] {
        let mut bytes = small();
        bytes[at] = byte;
        reseal(&mut bytes);
        let read = Container::open(&bytes).and_then(|container| {
            container.layout()?;
            container.read::<Natural, Log>()
        });
        let message = read.unwrap_err().to_string();
        assert!(message.contains(expected), "byte {at}: {message}");
    }
}
