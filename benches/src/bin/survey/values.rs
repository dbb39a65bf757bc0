//! The inputs, which are of other shapes than the scoreboard's.

use dunnage::DeviceData;
use fastrand::Rng;

/// It has padding and bytes to check, so it is never one bulk copy.
#[derive(DeviceData, Clone, Debug, PartialEq)]
pub struct Particle {
    position: [f32; 3],
    is_lit: bool,
    velocity: [f32; 3],
    phase: Phase,
    cell: u16,
}

#[derive(DeviceData, Clone, Debug, PartialEq)]
#[repr(u8)]
enum Phase {
    Solid,
    Liquid,
    Gas,
}

pub fn particles(len: usize) -> Vec<Particle> {
    let mut random = Rng::with_seed(1);
    let particle = |_| Particle {
        position: [(); 3].map(|()| random.f32()),
        is_lit: random.bool(),
        velocity: [(); 3].map(|()| random.f32()),
        phase: [Phase::Solid, Phase::Liquid, Phase::Gas][random.usize(..3)].clone(),
        cell: random.u16(..),
    };
    (0..len).map(particle).collect()
}

/// Rows of 0 to 12 numbers.
pub fn jagged(len: usize) -> Vec<Vec<u32>> {
    let mut random = Rng::with_seed(1);
    (0..len).map(|_| (0..random.u32(..=12)).collect()).collect()
}
