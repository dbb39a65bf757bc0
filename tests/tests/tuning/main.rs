//! The runner, the tuner, its cache, solution libraries and the matrix product.

mod caching;
mod checking;
mod choosing;
mod forms;
mod gemm;
mod lookup;
mod running;
mod script;
