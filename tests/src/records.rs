//! The three structs of the stream vectors.
#![expect(missing_docs, reason = "the fields stand for nothing")]

use dunnage::{DeviceData, f16};

#[derive(DeviceData, Clone, Copy, Debug, PartialEq)]
#[repr(C, align(8))]
pub struct Node {
    pub min_x: f32,
    pub min_y: f32,
    pub min_z: f32,
    pub link: u32,
    pub dx: f16,
    pub dy: f16,
    pub dz: f16,
    pub geometry: u16,
}

#[derive(DeviceData, Clone, Copy, Debug, PartialEq)]
#[repr(C, align(8))]
pub struct Mixed {
    pub x: f32,
    pub y: f32,
    pub byte: u8,
    pub short: u16,
    pub i: i32,
    pub j: i32,
}

#[derive(DeviceData, Clone, Copy, Debug, PartialEq)]
#[repr(C, align(16))]
pub struct Wide {
    pub value: f32,
    pub flag: bool,
}
