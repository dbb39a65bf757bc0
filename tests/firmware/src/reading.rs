//! The small record whose flash is measured, and the frame of a program that measures it.

use core::hint::black_box;

#[derive(dunnage::DeviceData, serde::Serialize, serde::Deserialize)]
pub enum State {
    Idle,
    Moving,
    Fault(u8),
}

#[derive(dunnage::DeviceData, serde::Serialize, serde::Deserialize)]
pub struct Reading {
    time: u32,
    temperature: f32,
    acceleration: [i16; 3],
    is_charging: bool,
    state: State,
}

/// Keeps both directions in the program, with their errors, for inputs that the compiler cannot see.
pub fn keep<E>(
    encode: fn(&Reading, &mut [u8]) -> Result<usize, E>,
    decode: fn(&[u8]) -> Result<Reading, E>,
) {
    black_box((encode, decode));
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
