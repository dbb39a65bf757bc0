//! What shaders store, read back by the host.

use dunnage::halves::{Rounding, round};
use dunnage::{Append, Atomic, DeviceData, bf16, f16};
use dunnage_host::{Client, Kernel, Signature};

use crate::{after, gpu};

#[test]
fn a_half_is_rounded_to_even_and_leaves_its_neighbour_alone() {
    let inputs = vec![1.0 + 2f32.powi(-11), 1.0 + 3.0 * 2f32.powi(-11), 1e6];
    let value = (inputs, vec![[f16::from_bits(0xABCD); 2]; 3]);
    let stored = after(&value, 3, "data_1_at_set(i, 0, data_0(i));").1;
    assert_eq!(
        stored.iter().map(|pair| pair.map(f16::to_bits)).collect::<Vec<_>>(),
        [[0x3C00, 0xABCD], [0x3C02, 0xABCD], [0x7C00, 0xABCD]]
    );
}

#[test]
fn shaders_round_to_f16_and_bf16_as_the_host_does() {
    let mut rng = fastrand::Rng::with_seed(2);
    let near_halves = (0..=u16::MAX).flat_map(|bits| {
        [0, 0xFFF, 0x1000, 0x1001].map(|low| f16::from_bits(bits).to_f32().to_bits() | low)
    });
    let inputs: Vec<f32> = near_halves
        .chain((0..50_000).map(|_| rng.u32(..)))
        .map(f32::from_bits)
        .filter(|x| !x.is_nan())
        .collect();
    let value = (inputs.clone(), vec![(f16::ZERO, bf16::ZERO); inputs.len()]);
    let stored = after(
        &value,
        inputs.len() as u32,
        "data_1_0_set(i, data_0(i)); data_1_1_set(i, data_0(i));",
    )
    .1;
    for (input, (half, brain)) in inputs.into_iter().zip(stored) {
        assert_eq!(half.to_bits(), round(input, Rounding::Nearest).to_bits(), "{input:e}");
        assert_eq!(brain.to_bits(), bf16::from_f32(input).to_bits(), "{input:e}");
    }
}

#[test]
fn neighbouring_invocations_write_bytes_of_one_word_without_loss() {
    let stored = after(&vec![0xFFu8; 100_001], 100_001, "data_set(i, i % 251);");
    assert!(stored.iter().enumerate().all(|(index, &byte)| usize::from(byte) == index % 251));
}

#[test]
fn a_smaller_variant_zeroes_the_payload_of_a_larger_one() {
    #[derive(DeviceData)]
    enum Shape {
        A,
        B(f32),
        C(u32, u32),
    }
    let gpu = crate::gpu();
    let mut data = gpu.upload(&[Shape::C(!0, !0), Shape::C(!0, !0), Shape::A]).unwrap();
    let body =
        "var s = Shape(); s.tag = i; s.B._0 = 1.0; s.C = Shape_C_Fields(5, 6); data_at_set(i, s);";
    crate::run(&gpu, &mut data, 3, body).unwrap();
    assert_eq!(
        dunnage_tests::words(&gpu.read_bytes(&data).unwrap()),
        [0, 0, 0, 1, 0x3F80_0000, 0, 2, 5, 6]
    );
}

#[test]
fn an_enum_too_large_to_store_whole_changes_its_tag_and_then_its_fields() {
    #[derive(DeviceData, Debug, PartialEq)]
    #[expect(clippy::large_enum_variant)]
    enum Large {
        Table([u16; 2000]),
        Pair(u8, u8),
    }
    let body = "data_tag_set(Large_Pair); data_Pair_1_set(9);";
    assert_eq!(after(&Large::Table([!0; 2000]), 1, body), Large::Pair(0, 9));
}

#[test]
fn appended_records_follow_those_that_were_there() {
    let value = (Append { items: vec![(7u8, 7u16)], capacity: 1000 }, 0xAAu8);
    let (mut found, after_it) =
        after(&value, 900, "if i % 3 == 0 { data_0_push(Tuple_u8_u16(i % 256, i + 8)); }");
    assert_eq!((found.capacity, found.items[0], after_it), (1000, (7, 7), 0xAA));
    found.items.sort_by_key(|item| item.1);
    assert_eq!(
        found.items[1..],
        (0..900).step_by(3).map(|i: u16| (i as u8, i + 8)).collect::<Vec<_>>()
    );
}

#[test]
fn atomics_count_and_compare_with_their_sign() {
    #[derive(DeviceData, Debug, PartialEq)]
    struct Totals {
        count: Atomic<u32>,
        low: Atomic<i32>,
        high: Atomic<i32>,
        bits: Atomic<u32>,
        owner: Atomic<u32>,
        winners: Atomic<i32>,
    }
    let body = "data_count_add(2); data_low_min(i32(i) - 50); data_high_max(i32(i) - 50); data_bits_or(1u << (i % 8));
        if data_owner_compare_exchange(0, 77) == 0 { data_winners_sub(1); }";
    let start = Totals {
        count: Atomic(1),
        low: Atomic(3),
        high: Atomic(-70),
        bits: Atomic(0),
        owner: Atomic(0),
        winners: Atomic(0),
    };
    let expected = Totals {
        count: Atomic(241),
        low: Atomic(-50),
        high: Atomic(69),
        bits: Atomic(255),
        owner: Atomic(77),
        winners: Atomic(-1),
    };
    assert_eq!(after(&start, 120, body), expected);
}

#[test]
fn a_software_driver_moves_whole_records_in_64_bit_words() {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceData)]
    #[repr(align(8))]
    struct Odd([u32; 6]);
    #[derive(Clone, Copy, Debug, PartialEq, DeviceData)]
    #[repr(align(16))]
    struct Even([u32; 4]);

    let signature = Signature::new("mix").input::<(Vec<Odd>, Vec<Even>)>("given");
    let kernel = Kernel::new(signature.output::<[Odd]>("odd").output::<[Even]>("even"))
        .wgsl("fn main(i: u32) { odd_set(i, given_0(1u - i)); even_set(i, given_1(1u - i)); }");
    let odds = [Odd([1, 2, 3, 4, 5, u32::MAX]), Odd([u32::MAX, 8, 9, 10, 11, 12])];
    let evens = [Even([13, 14, 15, 1 << 31]), Even([1 << 31, 18, 19, 20])];
    for gpu in [gpu(), Client::new().unwrap()] {
        let given = gpu.upload(&(odds.to_vec(), evens.to_vec())).unwrap();
        let (mut odd, mut even) = (gpu.reserve::<Odd>(2).unwrap(), gpu.reserve::<Even>(2).unwrap());
        let mut launch = gpu.launch(&kernel);
        launch.bind("given", &given).unwrap().bind("odd", &mut odd).unwrap();
        let plan = launch.bind("even", &mut even).unwrap().plan().unwrap();
        for words in [
            "given_words: array<vec2<u64>>",
            "odd_words: array<u64>",
            "even_words: array<vec2<u64>>",
        ] {
            assert_eq!(plan.wgsl().unwrap().contains(words), gpu.info().u64_words, "{words}");
        }
        launch.run().unwrap();
        drop(launch);
        assert_eq!(gpu.read::<Vec<Odd>>(&odd).unwrap(), [odds[1], odds[0]]);
        assert_eq!(gpu.read::<Vec<Even>>(&even).unwrap(), [evens[1], evens[0]]);
    }
    assert!(!gpu().info().u64_words);
}
