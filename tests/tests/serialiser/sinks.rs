//! Every sink takes the same bytes, and running out is an ordinary error.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use dunnage::layout::Alignment;
use dunnage::rules::{Natural, Storage};
use dunnage::sink::{Counter, Full, Sink, Slice, WriteOnly, Writer};
use dunnage::{DeviceData, ErrorKind, Serialiser, Vector, encode, to_vec};
use dunnage_tests::records::Wide;

fn write_sample<S: Sink>(sink: S) -> S {
    let mut serialiser = Serialiser::<2>::over(sink);
    assert_eq!(serialiser.write(&1u8).unwrap(), 1);
    assert_eq!(serialiser.write(&[Wide { value: 0.0, flag: true }][..]).unwrap(), 29);
    assert_eq!(serialiser.write(&vec![vec![7u8]]).unwrap(), 13);
    serialiser.into_sink()
}

const SAMPLE: [u8; 43] = [
    1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0,
    0, 0, 5, 0, 0, 0, 1, 0, 0, 0, 7,
];

#[test]
fn each_sink_takes_the_same_bytes_with_stale_padding_overwritten() {
    assert_eq!(write_sample(Slice::new(&mut [0xEE; 64])).as_ref(), SAMPLE);
    assert_eq!(write_sample(heapless::Vec::<u8, 43>::new()), SAMPLE);
    assert_eq!(write_sample(Counter::default()).position(), 43);
    assert_eq!(write_sample(Serialiser::<2>::new().into_sink()), SAMPLE);

    let mut memory = [0xEE; 44];
    #[expect(unsafe_code)]
    // SAFETY: the array is used by nothing else until the sink is gone.
    write_sample(unsafe { WriteOnly::new(NonNull::from(&mut memory[..]), None) });
    assert_eq!(memory.split_at(43), (&SAMPLE[..], &[0xEE][..]));
}

#[test]
fn a_long_array_is_copied_whole_wherever_in_its_page_it_lands() {
    let items: Vec<u8> = (0..5001u32).map(|index| (index % 251) as u8 + 1).collect();
    let mut memory = vec![0; 2 * items.len()];
    for start in 0..4096 {
        let stream = &mut memory[start..][..4 + items.len()];
        encode::<Natural>(&items, &mut Slice::new(stream)).unwrap();
        assert!(stream[4..] == items);
        assert!(dunnage::from_bytes::<Natural, Vec<u8>>(stream).unwrap() == items);
    }
}

#[test]
fn wgsl_rules_go_to_any_sink() {
    let value = [Vector([1u32, 2, 3]); 2];
    let mut bounded = heapless::Vec::<u8, 32>::new();
    assert_eq!(encode::<Storage>(&value, &mut bounded).unwrap(), 32);
    assert_eq!(crate::words(&bounded), [1, 2, 3, 0, 1, 2, 3, 0]);
    assert_eq!(encode::<Storage>(&value, &mut Counter::default()).unwrap(), 32);
}

#[test]
fn a_full_sink_is_left_as_it_was_and_takes_what_still_fits() {
    let mut serialiser = Serialiser::<16>::over(heapless::Vec::<u8, 8>::new());
    serialiser.write(&1u8).unwrap();
    let error = serialiser.write(&[1u32, 2][..]).unwrap_err();
    assert_eq!(error.to_string(), "array: needs 15 bytes at offset 1, the sink has room for 7");
    serialiser.write(&2u32).unwrap();
    assert_eq!(serialiser.as_bytes(), [1, 0, 0, 0, 2, 0, 0, 0]);
}

#[test]
fn a_growing_buffer_realigns_for_a_larger_alignment_and_keeps_its_bytes() {
    #[derive(DeviceData, Debug, PartialEq)]
    #[repr(C, align(1024))]
    struct Page(u8);

    let mut serialiser = Serialiser::<8>::with_capacity(5000);
    serialiser.write(&0xABu8).unwrap();
    serialiser.write(&vec![Page(3)]).unwrap();
    for copy in [serialiser.clone(), serialiser] {
        let mut deserialiser = dunnage::Deserialiser::<8>::new(copy.as_bytes());
        assert_eq!(deserialiser.read::<u8>().unwrap(), 0xAB);
        assert_eq!(deserialiser.read_array::<Page>().unwrap().as_slice().unwrap(), [Page(3)]);
    }
}

#[test]
fn a_count_past_u32_names_its_field_before_anything_is_written() {
    #[derive(DeviceData)]
    struct Log {
        pages: Vec<dunnage::Append<u8>>,
    }
    let log = Log {
        pages: vec![dunnage::Append::with_capacity(0), dunnage::Append::with_capacity(1 << 32)],
    };
    let error = to_vec::<Natural>(&log).unwrap_err();
    assert_eq!(
        (error.path(), error.kind()),
        ("log.pages[1]", ErrorKind::TooManyElements { count: 1 << 32 })
    );
}

#[test]
fn a_panic_that_a_sink_catches_leaves_no_byte_unwritten() {
    struct Bomb;
    dunnage::stored_as!(impl Bomb as u32, to: |_| panic!("the impl's own"), from: |_| Bomb);

    struct Catching(Vec<u8>);
    impl Sink for Catching {
        fn position(&self) -> usize {
            0
        }

        fn append(
            &mut self,
            _: usize,
            _: Alignment,
            fill: impl FnOnce(&mut Writer<'_>),
        ) -> Result<(), Full> {
            Writer::lend(&mut self.0, |writer| {
                catch_unwind(AssertUnwindSafe(|| fill(writer))).unwrap_err();
            });
            Ok(())
        }
    }
    fn left_by(value: &impl DeviceData) -> usize {
        let mut sink = Catching(vec![0xAA; 64]);
        encode::<Natural>(value, &mut sink).unwrap();
        sink.0.into_iter().filter(|&byte| byte == 0xAA).count()
    }
    assert_eq!(left_by(&vec![Bomb, Bomb]), 0);
    assert_eq!(left_by(&vec![vec![Bomb], vec![]]), 0);
}
