//! The `f32` matrix product `c = alpha * a * b + beta * c`, in variants for different shapes.
//!
//! A [`Product`] gives the sizes of a launch, and a [`Scale`] is its parameter record.
//!
//! ```
//! use dunnage_kernels::gemm::{self, Product};
//! use dunnage_kernels::selection::Problem;
//!
//! let product = Product::new(256, 12, 1024);
//! assert_eq!(product.lengths(), [256 * 1024, 1024 * 12, 256 * 12]);
//! assert_eq!(Problem::new(&gemm::kernel(), product.dims())?.get("n"), Some(12));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod product;
mod tiling;

use alloc::format;
use alloc::vec::Vec;

use dunnage::DeviceData;
pub use product::{Operand, Product};
use tiling::TILINGS;

use crate::{Arguments, Failure, Kernel, Signature};

/// The factors of a product.
#[derive(DeviceData, Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// Multiplies `a * b`.
    pub alpha: f32,
    /// Multiplies what `c` held. If it is 0, that is not read.
    pub beta: f32,
}

/// `c = a * b`.
impl Default for Scale {
    fn default() -> Self {
        Self { alpha: 1.0, beta: 0.0 }
    }
}

/// The kernel, with the `[f32]` slots `a`, `b` and `c`. Its first variant takes every size and has
/// the Rust form.
pub fn kernel() -> Kernel {
    let signature = Signature::new("gemm")
        .input::<[f32]>("a")
        .input::<[f32]>("b")
        .in_out::<[f32]>("c")
        .params::<Scale>()
        .dims(Product::new(0, 0, 0).dims().map(|(name, _)| name))
        .tuned_by(["m", "n", "k", "batch"])
        .switches(["a_transposed", "b_transposed"])
        // Variants sum in different orders, and a long sum gathers more error than the default allows.
        .tolerance(1e-3);
    let variants = TILINGS.iter().map(|tiling| tiling.variant());
    variants.fold(Kernel::new(signature), Kernel::variant).rust(multiply)
}

fn multiply(arguments: &mut Arguments<'_>) -> Result<(), Failure> {
    let product = Product::from_dims(|name| arguments.dim(name))?;
    if [product.m, product.n, product.batch].contains(&0) {
        return Ok(());
    }
    let Scale { alpha, beta } = arguments.params()?;
    let (a, b) = (arguments.view::<Vec<f32>>("a")?, arguments.view::<Vec<f32>>("b")?);
    let (a, b, mut c) = (a.as_slice()?, b.as_slice()?, arguments.read::<Vec<f32>>("c")?);
    let held = [("a", a.len()), ("b", b.len()), ("c", c.len())];
    for ((name, held), needed) in held.into_iter().zip(product.lengths()) {
        if (held as u64) < needed {
            return Err(
                format!("`{name}` has {held} elements, and these sizes need {needed}").into()
            );
        }
    }
    let mut sums = alloc::vec![0.0; product.n as usize];
    for (batch, row) in
        (0..product.batch).flat_map(|batch| (0..product.m).map(move |row| (batch, row)))
    {
        sums.fill(0.0);
        for depth in 0..product.k {
            let left = a[product.a.index(batch, row, depth)];
            for (sum, column) in sums.iter_mut().zip(0..) {
                *sum += left * b[product.b.index(batch, depth, column)];
            }
        }
        for (sum, column) in sums.iter().zip(0..) {
            let out = &mut c[product.c().index(batch, row, column)];
            *out = alpha * sum + if beta == 0.0 { 0.0 } else { beta * *out };
        }
    }
    arguments.write("c", &c)
}
