//! glam's types. Their layouts are fixed here, whatever glam's features and the target make of their memory.
#![expect(unsafe_code)]

use glam::*;

use super::vector::Wide;
use crate::{DeviceData, Matrix, Memory, Vector, stored_as};

macro_rules! same_memory {
    ($($type:ty as $stored:ty, $to:expr, $from:expr;)*) => {$(
        stored_as! {
            impl $type as $stored, to: $to, from: $from,
            // SAFETY: glam's types are `repr(C)` or transparent runs of these components, in this order. Where
            // a feature pads one, its size differs and the claim lapses.
            const MEMORY: Memory<Self> = unsafe { Memory::made_of::<$stored>(Self::TYPE) };
        }
    )*};
}

macro_rules! vectors {
    ($($scalar:ty: $($type:ident $len:literal),*;)*) => {$(same_memory! {$(
        $type as Vector<$scalar, $len>, |vector| Vector(vector.to_array()), |stored| $type::from_array(stored.0);
    )*})*};
}

vectors! {
    f32: Vec2 2, Vec3 3, Vec4 4, Quat 4;
    f64: DVec2 2, DVec3 3, DVec4 4, DQuat 4;
    i8: I8Vec2 2, I8Vec3 3, I8Vec4 4;
    u8: U8Vec2 2, U8Vec3 3, U8Vec4 4;
    i16: I16Vec2 2, I16Vec3 3, I16Vec4 4;
    u16: U16Vec2 2, U16Vec3 3, U16Vec4 4;
    i32: IVec2 2, IVec3 3, IVec4 4;
    u32: UVec2 2, UVec3 3, UVec4 4;
    i64: I64Vec2 2, I64Vec3 3, I64Vec4 4;
    u64: U64Vec2 2, U64Vec3 3, U64Vec4 4;
}

macro_rules! bool_vectors {
    ($($type:ident $len:literal),*) => {$(stored_as! {
        impl $type as Vector<bool, $len>, to: |mask| Vector((*mask).into()), from: |stored| $type::from_array(stored.0)
    })*};
}

bool_vectors!(BVec2 2, BVec3 3, BVec4 4);

macro_rules! matrices {
    ($($type:ident: $len:literal $column:ty, $($axis:ident)*;)*) => {same_memory! {$(
        $type as Matrix<$column, $len>,
        |matrix| Matrix([$(matrix.$axis),*]),
        |Matrix([$($axis),*])| $type::from_cols($($axis),*);
    )*}};
}

matrices! {
    Mat3: 3 Vec3, x_axis y_axis z_axis;
    Mat3A: 3 Vec3A, x_axis y_axis z_axis;
    Mat4: 4 Vec4, x_axis y_axis z_axis w_axis;
    DMat2: 2 DVec2, x_axis y_axis;
    DMat3: 3 DVec3, x_axis y_axis z_axis;
    DMat4: 4 DVec4, x_axis y_axis z_axis w_axis;
}

same_memory! {
    Vec3A as Wide<Vec3>, |vector| Wide((*vector).into()), |stored| stored.0.into();
    Mat2 as Wide<Matrix<Vec2, 2>>,
        |matrix| Wide(Matrix([matrix.x_axis, matrix.y_axis])),
        |Wide(Matrix([x, y]))| Mat2::from_cols(x, y);
}

macro_rules! affines {
    ($($type:ident { $field:ident: $matrix:ty, $translation:ty })*) => {
        /// Twins of glam's affines, which give their WGSL structs the same names.
        pub mod stored {
            use super::*;
            $(
                #[derive(Clone, Copy, Debug, DeviceData)]
                #[dunnage(crate = crate)]
                #[repr(C)]
                pub struct $type { pub $field: $matrix, pub translation: $translation }
            )*
        }

        same_memory! {$(
            $type as stored::$type,
            |affine| stored::$type { $field: affine.$field, translation: affine.translation },
            |stored| $type { $field: stored.$field, translation: stored.translation };
        )*}
    };
}

affines! {
    Affine2 { matrix2: Mat2, Vec2 }
    Affine3 { matrix3: Mat3, Vec3 }
    Affine3A { matrix3: Mat3A, Vec3A }
    DAffine2 { matrix2: DMat2, DVec2 }
    DAffine3 { matrix3: DMat3, DVec3 }
}
