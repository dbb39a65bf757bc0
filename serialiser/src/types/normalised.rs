//! Fractions held in 8 or 16 bits, as WGSL's `pack4x8unorm` and its kin hold them.

macro_rules! normalised {
    ($name:ident, $bits:ty, $low:literal, $range:literal) => {
        #[doc = concat!("A number from ", $range, " in a `", stringify!($bits), "`. Shaders see an `f32`.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub $bits);

        impl $name {
            /// The nearest step to `value`, clamped to the range. NaN gives 0.
            pub const fn from_f32(value: f32) -> Self {
                let scaled = value.clamp($low, 1.0) as f64 * <$bits>::MAX as f64;
                Self((scaled + 0.5f64.copysign(scaled)) as $bits)
            }

            /// The number that it stands for.
            pub const fn to_f32(self) -> f32 {
                (self.0 as f32 / <$bits>::MAX as f32).max($low)
            }

            pub(crate) const fn to_le_bytes(self) -> [u8; size_of::<$bits>()] {
                self.0.to_le_bytes()
            }

            pub(crate) const fn from_le_bytes(bytes: [u8; size_of::<$bits>()]) -> Self {
                Self(<$bits>::from_le_bytes(bytes))
            }
        }

        impl From<$name> for f32 {
            fn from(value: $name) -> Self {
                value.to_f32()
            }
        }
    };
}

normalised!(Unorm8, u8, 0.0, "0 to 1");
normalised!(Snorm8, i8, -1.0, "-1 to 1");
normalised!(Unorm16, u16, 0.0, "0 to 1");
normalised!(Snorm16, i16, -1.0, "-1 to 1");
