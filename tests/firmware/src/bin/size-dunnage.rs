//! A small record's encode and decode by dunnage, and nothing else.
#![no_std]
#![no_main]

#[path = "../reading.rs"]
mod reading;

use dunnage::{rules::Natural, sink::Slice};

#[unsafe(no_mangle)]
extern "C" fn _start() {
    reading::keep(
        |reading, bytes| dunnage::encode::<Natural>(reading, &mut Slice::new(bytes)),
        dunnage::from_bytes::<Natural, _>,
    );
}
