//! Kernels that combine arrays element by element. Each has a shader and a Rust form, and takes
//! arrays larger than a binding.

use alloc::vec::Vec;

use dunnage::rules::{Natural, RuleSet};
use dunnage::sink::Slice;
use dunnage::{DeviceData, Fixed};

use crate::{Arguments, Failure, Kernel, Signature};

/// A number that shaders and Rust add alike. Integers wrap round.
pub trait Summand: DeviceData<Size = Fixed> + Copy + 'static {
    /// The sum.
    fn plus(self, other: Self) -> Self;
}

macro_rules! wrapping {
    ($($integer:ty),*) => {$(
        impl Summand for $integer {
            #[inline]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
        }
    )*};
}
wrapping!(u8, i8, u16, i16, u32, i32);

impl Summand for f32 {
    #[inline]
    fn plus(self, other: Self) -> Self {
        self + other
    }
}

/// `sum[i] = a[i] + b[i]`, for arrays of shape `[n]`.
pub fn add<T: Summand>() -> Kernel {
    Kernel::new(binary::<T>("add", &["n"]))
        .wgsl(include_str!("add.wgsl"))
        .rust(|arguments| combine(arguments, T::plus))
}

/// `sum[i] = max(a[i] + b[i], 0)`, for `f32` arrays of shape `[rows, columns]`.
pub fn add_relu() -> Kernel {
    Kernel::new(binary::<f32>("add_relu", &["rows", "columns"]))
        .wgsl(include_str!("add_relu.wgsl"))
        .rust(|arguments| combine(arguments, |a: f32, b| (a + b).max(0.0)))
}

fn binary<T: DeviceData>(name: &str, shape: &[&str]) -> Signature {
    let shape = || shape.iter().copied();
    let inputs = Signature::new(name).input::<[T]>("a").shape(shape()).input::<[T]>("b");
    inputs.shape(shape()).output::<[T]>("sum").shape(shape()).elementwise()
}

/// It goes straight from the inputs' bytes to the output's, in a loop that the compiler vectorises.
fn combine<T: Summand>(
    arguments: &mut Arguments<'_>,
    each: impl Fn(T, T) -> T,
) -> Result<(), Failure> {
    let stride = const { T::TYPE.extent(RuleSet::Natural).stride() };
    let (a, b) = (arguments.view::<Vec<T>>("a")?, arguments.view::<Vec<T>>("b")?);
    // The three slots have one layout and one shape, so their elements start at one offset.
    let sums = arguments.bytes_mut("sum")?.get_mut(a.offset()..).unwrap_or_default();
    let pairs = a.as_bytes().chunks_exact(stride).zip(b.as_bytes().chunks_exact(stride));
    let read = dunnage::from_bytes::<Natural, T>;
    for (sum, (a, b)) in sums.chunks_exact_mut(stride).zip(pairs) {
        dunnage::encode::<Natural>(&each(read(a)?, read(b)?), &mut Slice::new(sum))?;
    }
    Ok(())
}
