//! The fuzz targets, on seeded changes to their seeds.

use dunnage_tests::hostile::{CONTAINER, LAYOUT, LIBRARY, STREAM, Target, wgsl};
use fastrand::Rng;

fn change(bytes: &mut Vec<u8>, rng: &mut Rng) {
    const WORDS: [u32; 6] = [0, 1, 1 << 16, 1 << 30, 1 << 31, u32::MAX];
    for _ in 0..rng.usize(1..4) {
        let (at, from) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
        match rng.u32(..10) {
            0 => bytes.truncate(at + 1),
            1 | 2 => bytes[at] = bytes[from],
            3..=5 => bytes[at] ^= 1 << rng.u32(..8),
            _ => {
                let word = WORDS[rng.usize(..WORDS.len())].to_le_bytes();
                bytes[at..].iter_mut().zip(word).for_each(|(byte, new)| *byte = new);
            }
        }
    }
}

fn attack(target: &Target, rounds: usize) {
    let (seeds, mut passed) = ((target.seeds)(), 0);
    assert!(seeds.iter().all(|seed| (target.run)(seed)));
    for round in 0..rounds {
        let mut bytes = seeds[round % seeds.len()].clone();
        change(&mut bytes, &mut Rng::with_seed(round as u64));
        let outcome = std::panic::catch_unwind(|| (target.run)(&bytes));
        passed += usize::from(outcome.unwrap_or_else(|_| panic!("{} round {round}", target.name)));
    }
    assert!((rounds / 20..rounds).contains(&passed), "{passed} of {rounds} got past the parser");
}

#[test]
fn changed_containers_are_read_or_refused() {
    attack(&CONTAINER, 1000);
}

#[test]
fn changed_libraries_are_refused_or_convert_both_ways() {
    attack(&LIBRARY, 2000);
}

#[test]
fn changed_streams_get_one_verdict_from_every_decoder() {
    attack(&STREAM, 3000);
}

#[test]
fn changed_layouts_are_walked_and_given_wgsl_or_refused() {
    attack(&LAYOUT, 400);
}

#[test]
fn wgsl_for_odd_layouts_with_odd_names_compiles() {
    let texts: Vec<_> = (LAYOUT.seeds)().iter().filter_map(|recipe| wgsl(recipe)).collect();
    assert!(texts.len() > 40);
    texts.iter().for_each(|text| drop(dunnage_tests::compile(text)));
}
