//! A small record's encode and decode by postcard, and nothing else.
#![no_std]
#![no_main]

#[path = "../reading.rs"]
mod reading;

#[unsafe(no_mangle)]
extern "C" fn _start() {
    reading::keep(
        |reading, bytes| postcard::to_slice(reading, bytes).map(|used| used.len()),
        |bytes| postcard::from_bytes(bytes),
    );
}
