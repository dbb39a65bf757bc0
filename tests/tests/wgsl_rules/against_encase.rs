//! Types that both libraries accept have the same bytes.

use std::fmt::Debug;
use std::num::{NonZeroU32, Wrapping};

use dunnage::rules::{Storage, Uniform};
use dunnage::{DeviceData, from_bytes, to_vec};
use encase::ShaderType;
use encase::internal::WriteInto;
use glam::{IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

macro_rules! both {
    ($($item:item)*) => {$(#[derive(DeviceData, ShaderType, Debug, PartialEq)] $item)*};
}

both! {
    struct Camera { view: Mat4, normal: Mat3, eye: Vec3, exposure: f32, jitter: Vec2, frame: u32 }
    struct Light { range: f32, position: Vec3, colour: Vec3, shadow: Option<NonZeroU32> }
    struct Lights { count: Wrapping<u32>, ambient: Vec3, lights: [Light; 3] }
    struct Integers { a: IVec2, b: IVec3, c: i32, d: IVec4, e: UVec3, f: UVec2, g: UVec4 }
    struct Arrays { a: [f32; 3], b: [Vec3; 2], c: [[Vec2; 3]; 2], d: Mat2, e: [Mat3; 2], f: u32 }
    struct Small { value: f32 }
    struct Nested { a: Small, b: u32, c: [Small; 2], d: Camera, e: Small }
    struct Spaced {
        a: Small,
        #[dunnage(align = 16, size = 20)]
        #[shader(align(16), size(20))]
        b: f32,
        c: u32,
    }
    struct Particles {
        step: f32,
        #[shader(size(runtime))]
        lights: Vec<Light>,
    }
}

fn samples<T: DeviceData>() -> impl Iterator<Item = T> {
    let random = dunnage::random::Random::default().length("", 3).length("lights", 3);
    (0..20).map(move |seed| random.value(seed).unwrap())
}

fn same_in_storage<T: DeviceData + ShaderType + WriteInto + PartialEq + Debug>() {
    for value in samples::<T>() {
        let mut theirs = encase::StorageBuffer::new(Vec::<u8>::new());
        theirs.write(&value).unwrap();
        assert_eq!(&*to_vec::<Storage>(&value).unwrap(), theirs.as_ref(), "{value:?}");
        assert_eq!(from_bytes::<Storage, T>(theirs.as_ref()).unwrap(), value);
    }
}

fn same_in_uniform<T: DeviceData + ShaderType + WriteInto + PartialEq + Debug>() {
    same_in_storage::<T>();
    for value in samples::<T>() {
        let mut theirs = encase::UniformBuffer::new(Vec::<u8>::new());
        theirs.write(&value).unwrap();
        assert_eq!(&*to_vec::<Uniform>(&value).unwrap(), theirs.as_ref(), "{value:?}");
    }
}

#[test]
fn storage_bytes_are_encases() {
    macro_rules! each {
        ($($type:ty),*) => {$(same_in_storage::<$type>();)*};
    }
    each!(
        f32,
        u32,
        i32,
        Vec2,
        Vec3,
        Vec4,
        Mat2,
        [u32; 5],
        Vec<f32>,
        Vec<Vec3>,
        Vec<Mat3>,
        Vec<Arrays>
    );
    each!(Arrays, Nested, Particles);
}

#[test]
fn uniform_bytes_are_encases() {
    macro_rules! each {
        ($($type:ty),*) => {$(same_in_uniform::<$type>();)*};
    }
    each!(Mat3, Mat4, [Vec3; 4], Camera, Light, Lights, Integers, Small, Spaced);
}

#[test]
fn a_length_field_and_the_padding_after_a_trailing_array_are_encases() {
    #[derive(DeviceData)]
    struct Ours(dunnage::ArrayLength, Vec4, Vec<u32>);
    #[derive(ShaderType)]
    struct Theirs {
        length: encase::ArrayLength,
        colour: Vec4,
        #[shader(size(runtime))]
        values: Vec<u32>,
    }
    for len in 1..7 {
        let mut theirs = encase::StorageBuffer::new(Vec::<u8>::new());
        theirs
            .write(&Theirs { length: encase::ArrayLength, colour: Vec4::ONE, values: vec![9; len] })
            .unwrap();
        assert_eq!(
            &*to_vec::<Storage>(&Ours(dunnage::ArrayLength, Vec4::ONE, vec![9; len])).unwrap(),
            theirs.as_ref()
        );
    }
}
