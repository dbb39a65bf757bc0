//! The matrix product, against sums in f64.

use dunnage_host::tuning::{Problem, Reason};
use dunnage_host::{Client, Kernel, Result};
use dunnage_kernels::gemm::{self, Operand, Product, Scale};
use fastrand::Rng;

use crate::script::{assert_says, gpu};

struct Case {
    product: Product,
    scale: Scale,
    matrices: [Vec<f32>; 3],
}

impl Case {
    fn new(product: Product, scale: Scale) -> Self {
        let mut rng = Rng::with_seed(product.k.into());
        let mut matrices = product
            .lengths()
            .map(|len| (0..len).map(|_| 2.0 * rng.f32() - 1.0).collect::<Vec<_>>());
        if scale.beta == 0.0 {
            matrices[2].fill(f32::NAN);
        }
        Self { product, scale, matrices }
    }

    fn run(
        &self,
        client: &Client,
        kernel: &Kernel,
        variant: Option<&str>,
    ) -> Result<(Vec<f32>, Reason)> {
        let [a, b, mut c] = self.matrices.each_ref().map(|matrix| client.upload(matrix).unwrap());
        let mut launch = client.launch(kernel);
        launch.dims(self.product.dims())?.params(&self.scale)?;
        launch.bind("a", &a)?.bind("b", &b)?.bind("c", &mut c)?;
        variant.map(|name| launch.variant(name)).transpose()?;
        let choice = launch.choice()?;
        assert!(
            choice.trials.iter().all(|it| it.outcome.time().is_some() || !client.info().is_gpu),
            "{choice}"
        );
        launch.run()?;
        Ok((client.read(&c)?, choice.reason.clone()))
    }

    /// Checks the gaps between rows too.
    fn check(&self, found: &[f32], what: &str) {
        let (Product { m, n, k, batch, .. }, [a, b, c]) = (self.product, &self.matrices);
        let element = |matrix: &[f32], layout: Operand, batch: u32, row: u32, column: u32| {
            let within = if layout.is_transposed {
                column * layout.stride + row
            } else {
                row * layout.stride + column
            };
            f64::from(matrix[(batch * layout.batch_stride + within) as usize])
        };
        let mut expected: Vec<f64> = c.iter().map(|&x| x.into()).collect();
        for (z, row, column) in (0..batch * m * n).map(|at| (at / (m * n), at / n % m, at % n)) {
            let term = |i| {
                element(a, self.product.a, z, row, i) * element(b, self.product.b, z, i, column)
            };
            let out = &mut expected
                [(z * self.product.c_batch_stride + row * self.product.c_stride + column) as usize];
            let kept = if self.scale.beta == 0.0 { 0.0 } else { f64::from(self.scale.beta) * *out };
            *out = f64::from(self.scale.alpha) * (0..k).map(term).sum::<f64>() + kept;
        }
        assert_eq!(found.len(), expected.len());
        for (at, (&found, expected)) in found.iter().zip(expected).enumerate() {
            let is_close = (f64::from(found) - expected).abs() <= 2e-7 * f64::from(k + 8);
            assert!(
                is_close || (found.is_nan() && expected.is_nan()),
                "{what}, {:?}: c[{at}] is {found}, not {expected}",
                self.product
            );
        }
    }
}

#[test]
fn every_variant_and_the_rust_form_agree_with_f64() {
    let (device, kernel, mut rng) = (gpu(), gemm::kernel(), Rng::with_seed(3));
    let edges = [[1, 1, 1], [0, 5, 16], [5, 0, 16], [3, 2, 0], [70, 133, 32], [130, 9, 48]];
    let random = [(); 10]
        .map(|()| [rng.u32(1..40), rng.u32(1..40), rng.u32(1..6) * [1, 7, 16][rng.usize(..3)]]);
    for (index, sizes) in edges.into_iter().chain(random).enumerate() {
        let mut product =
            Product::packed(sizes, rng.u32(1..4), [index & 1 > 0, index & 2 > 0], rng.u32(..4));
        if index % 5 == 0 {
            product.b.batch_stride = 0;
        }
        let case = Case::new(product, Scale { alpha: -1.5, beta: [0.0, 1.0, 0.25][index % 3] });
        case.check(
            &case.run(&Client::cpu(), &kernel, Some("tile_2x2")).unwrap().0,
            "the Rust form",
        );
        let problem = Problem::new(&kernel, product.dims()).unwrap();
        for name in kernel.variants().iter().filter(|it| problem.admits(it)).map(|it| it.name()) {
            case.check(&case.run(&device, &kernel, Some(name)).unwrap().0, name);
        }
    }
}

#[test]
fn a_skinny_product_with_padded_strides_is_tuned_and_right() {
    let case = Case::new(
        Product::packed([256, 12, 1024], 1, [false; 2], 5),
        Scale { alpha: 2.0, beta: 1.0 },
    );
    let (found, reason) = case.run(&gpu(), &gemm::kernel(), None).unwrap();
    assert_eq!(reason, Reason::Measured);
    case.check(&found, "the winner");
}

#[test]
fn a_matrix_that_is_too_short_is_an_error() {
    let mut case = Case::new(Product::new(4, 4, 4), Scale::default());
    case.matrices[1].pop();
    let error = |client| case.run(&client, &gemm::kernel(), Some("tile_2x2")).unwrap_err();
    assert_says(error(gpu()), &["index 15"]);
    assert_says(error(Client::cpu()), &["`b` has 15 elements, and these sizes need 16"]);
}

#[test]
fn a_sum_longer_than_some_drivers_allow_is_right_or_an_error() {
    let case = Case::new(Product::new(1, 1, 70_000), Scale::default());
    match case.run(&gpu(), &gemm::kernel(), Some("tile_2x2")) {
        Ok((found, _)) => case.check(&found, "a long sum"),
        Err(error) => assert_says(error, &["the driver ended a sum early"]),
    }
}
