//! Directed rounding, against its definition.

use dunnage::f16;
use dunnage::halves::{Rounding, narrow, round, widen};

/// Every half, its two neighbours in f32 and the midpoint to the next half, and random patterns.
fn samples() -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(1);
    let near = |half| {
        let bits = f16::from_bits(half).to_f32().to_bits();
        let middle =
            f32::midpoint(f32::from_bits(bits), f16::from_bits(half.wrapping_add(1)).to_f32());
        [bits, bits.wrapping_sub(1), bits.wrapping_add(1), middle.to_bits(), rng.u32(..)]
            .map(f32::from_bits)
    };
    (0..=u16::MAX).flat_map(near).chain([65519.9, 65520.0, f32::MAX]).collect()
}

#[test]
fn a_half_is_the_closest_one_in_the_direction_asked() {
    let mut halves: Vec<f32> =
        (0..=u16::MAX).map(|bits| f16::from_bits(bits).to_f32()).filter(|x| !x.is_nan()).collect();
    halves.sort_by(f32::total_cmp);
    for value in samples().into_iter().filter(|x| !x.is_nan()) {
        assert_eq!(
            round(value, Rounding::Up).to_f32(),
            halves[halves.partition_point(|&half| half < value)]
        );
        assert_eq!(
            round(value, Rounding::Down).to_f32(),
            halves[halves.partition_point(|&half| half <= value) - 1]
        );
        assert_eq!(round(value, Rounding::Nearest).to_bits(), f16::from_f32_const(value).to_bits());
    }
}

#[test]
fn bulk_conversion_gives_the_bits_of_the_portable_form() {
    let numbers = samples();
    let mut halves = vec![f16::ZERO; numbers.len()];
    for rounding in [Rounding::Nearest, Rounding::Up, Rounding::Down] {
        narrow(&numbers, &mut halves, rounding).unwrap();
        for (number, half) in numbers.iter().zip(&halves) {
            assert_eq!(
                half.to_bits(),
                round(*number, rounding).to_bits(),
                "{:#x} {rounding:?}",
                number.to_bits()
            );
        }
    }
    let mut wide = [0.0; 2];
    widen(&[f16::from_bits(1), f16::NEG_ONE], &mut wide).unwrap();
    assert_eq!(wide, [2f32.powi(-24), -1.0]);
    assert_eq!(
        widen(&halves[..3], &mut wide).unwrap_err().to_string(),
        "cannot convert 3 numbers into a slice of 2"
    );
}
