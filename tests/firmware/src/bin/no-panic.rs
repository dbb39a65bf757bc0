//! Links only if no path through encoding, decoding or the container check can panic, whatever the input:
//! its panic handler calls a function that does not exist.
#![no_std]
#![no_main]

use core::hint::black_box;
use core::num::{NonZeroU16, NonZeroU32};

use dunnage::container::Container;
use dunnage::rules::{Natural, Rules, Storage, Uniform};
use dunnage::sink::{Counter, Slice};
use dunnage::{
    ArrayLength, Atomic, Deserialiser, DeviceData, Fields, Serialiser, Snorm8, bf16, f16,
};
use glam::{Mat4, Vec3, Vec4};
use heapless::{String, Vec};

#[derive(DeviceData)]
#[repr(C)]
struct Point {
    position: Vec3,
    is_seen: bool,
}

#[derive(DeviceData)]
enum Mode {
    Idle,
    Moving { speed: f16, turn: Option<i64> },
}

#[derive(DeviceData)]
enum Payload {
    Text(String<8>),
    Rows(Vec<Vec<u16, 3>, 3>),
}

#[derive(DeviceData)]
struct Everything {
    numbers: (u8, i128, f64, bf16, Snorm8, char),
    wrappers: (NonZeroU32, Option<NonZeroU16>, Atomic<i32>),
    loose: Fields<Point>,
    modes: [Mode; 2],
    #[dunnage(align = 16)]
    points: Vec<Point, 4>,
    payloads: [Payload; 2],
    name: Option<String<4>>,
}

#[derive(DeviceData)]
struct Counted {
    len: ArrayLength,
    items: Vec<Vec3, 4>,
}

fn input() -> &'static [u8] {
    black_box(&[])
}

fn there_and_back<R: Rules, T: DeviceData>() {
    black_box(dunnage::view::<R, T>(input()).ok());
    if let Ok(value) = black_box(dunnage::from_bytes::<R, T>(input())) {
        let mut memory = [0; 64];
        black_box(&dunnage::encode::<R>(&value, &mut Slice::new(black_box(&mut memory[..]))));
        black_box(&dunnage::encode::<R>(&value, black_box(&mut Vec::<u8, 64>::new())));
        black_box(&dunnage::encode::<R>(&value, black_box(&mut Counter::default())));
    }
    black_box(&Container::open(input()).and_then(|container| container.read::<R, T>()));
}

fn piece_by_piece() -> Result<(), dunnage::Error> {
    let mut deserialiser = black_box(Deserialiser::<2>::new(input()));
    let mut serialiser = black_box(Serialiser::<2>::over(Vec::<u8, 64>::new()));
    serialiser.write_fields(&deserialiser.read_fields::<Point>()?)?;
    serialiser.write(&deserialiser.read_array::<Mode>()?)?;
    let view = black_box(deserialiser.view::<Everything>()?);
    black_box((view.points.get(black_box(0)), view.points.as_slice()?));
    view.payloads.iter().for_each(|payload| _ = black_box(payload));
    serialiser.write(&view.payloads)?;
    black_box(serialiser.as_bytes());
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    there_and_back::<Natural, Everything>();
    there_and_back::<Storage, Counted>();
    there_and_back::<Storage, (Vec4, Vec<u32, 4>)>();
    there_and_back::<Uniform, (Mat4, bool, [Vec4; 2])>();
    black_box(&piece_by_piece());
    #[cfg(feature = "planted-panic")]
    black_box(input()[0]);
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: it is never called, since a program that could call it does not link.
    unsafe extern "C" {
        safe fn a_panic_path_was_linked() -> !;
    }
    a_panic_path_was_linked()
}
