//! x86's own conversion, eight numbers at a time.
#![expect(unsafe_code)]

use core::arch::x86_64::*;

use half::f16;

use super::Rounding;

/// Converts as much as the processor can, and returns the rest. The slices are of one length.
pub(super) fn narrow_most<'a, 'b>(
    numbers: &'a [f32],
    halves: &'b mut [f16],
    rounding: Rounding,
) -> (&'a [f32], &'b mut [f16]) {
    if !(std::is_x86_feature_detected!("avx") && std::is_x86_feature_detected!("f16c")) {
        return (numbers, halves);
    }
    let ((numbers, numbers_left), (halves, halves_left)) =
        (numbers.as_chunks(), halves.as_chunks_mut());
    let narrow = match rounding {
        Rounding::Nearest => narrow::<_MM_FROUND_TO_NEAREST_INT>,
        Rounding::Up => narrow::<_MM_FROUND_TO_POS_INF>,
        Rounding::Down => narrow::<_MM_FROUND_TO_NEG_INF>,
    };
    // SAFETY: the processor has AVX and F16C.
    unsafe { narrow(numbers, halves) };
    (numbers_left, halves_left)
}

#[target_feature(enable = "avx,f16c")]
unsafe fn narrow<const ROUNDING: i32>(numbers: &[[f32; 8]], halves: &mut [[f16; 8]]) {
    for (eight, out) in numbers.iter().zip(halves) {
        // SAFETY: the load is unaligned and reads just these eight numbers.
        let narrowed = _mm256_cvtps_ph::<ROUNDING>(unsafe { _mm256_loadu_ps(eight.as_ptr()) });
        // SAFETY: the store is unaligned and writes just these eight halves, for which any bits are valid.
        unsafe { _mm_storeu_si128(out.as_mut_ptr().cast(), narrowed) };
    }
}
