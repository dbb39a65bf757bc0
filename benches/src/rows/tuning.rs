//! What tuning the matrix product costs, and what choosing its variant gains.

use std::time::Instant;

use dunnage_host::tuning::{Library, Policy, Store, Tuning};
use dunnage_host::{Client, Kernel, Launch};
use dunnage_kernels::gemm::{self, Product, Scale};

use crate::{Bench, Result, Row, check};

const TUNED: [[u32; 3]; 3] = [[128, 128, 64], [256, 12, 256], [2, 512, 256]];
const PAIRS: usize = 3;

/// What the library is made from. No shape in `UNSEEN` has the same key as one of these.
const TRAINED: [[u32; 3]; 10] = [
    [64, 64, 64],
    [256, 256, 64],
    [128, 128, 256],
    [1, 2048, 256],
    [2048, 1, 256],
    [8, 1024, 128],
    [1024, 8, 128],
    [4, 4, 8192],
    [32, 32, 2048],
    [1, 1, 16384],
];
/// Each `k` suits every variant, so that any of them can be the best single one.
const UNSEEN: [[u32; 3]; 8] = [
    [96, 96, 96],
    [150, 150, 144],
    [200, 200, 48],
    [48, 48, 480],
    [1, 900, 400],
    [1000, 1, 320],
    [256, 12, 1024],
    [6, 6, 4000],
];

fn tuning(policy: Policy) -> Tuning {
    Tuning { policy, cache: Store::Memory, ..Tuning::default() }
}

/// Gives `work` a launch of this product, and checks the result of the last variant that it ran.
fn with_launch<T>(
    gpu: &Client,
    kernel: &Kernel,
    [m, n, k]: [u32; 3],
    work: impl FnOnce(&mut Launch<'_>) -> Result<T>,
) -> Result<T> {
    let product = Product::new(m, n, k);
    let [a, b, c] = product.lengths().map(|len| len as usize);
    let (a, b, mut c) =
        (gpu.upload(&vec![0.5f32; a])?, gpu.upload(&vec![2.0f32; b])?, gpu.reserve::<f32>(c)?);
    let mut launch = gpu.launch(kernel);
    launch.dims(product.dims())?.params(&Scale::default())?;
    let outcome = work(launch.bind("a", &a)?.bind("b", &b)?.bind("c", &mut c)?)?;
    launch.run()?;
    check(gpu.read::<Vec<f32>>(&c)?.iter().all(|&sum| sum == k as f32), "a product")?;
    Ok(outcome)
}

/// Each variant's least time in nanoseconds, of this many single runs taken in turn.
fn sample_all(launch: &mut Launch<'_>, samples: usize) -> Result<Vec<f64>> {
    let variants = launch.kernel().variants();
    let mut least = vec![f64::INFINITY; variants.len()];
    for _ in 0..samples {
        for (variant, least) in variants.iter().zip(&mut least) {
            *least = least.min(launch.variant(variant.name())?.time(1)?.elapsed.as_nanos() as f64);
        }
    }
    Ok(least)
}

fn chosen(launch: &Launch<'_>) -> Result<usize> {
    let (choice, variants) = (launch.choice()?, launch.kernel().variants());
    Ok(variants.iter().position(|it| it.name() == choice.variant).ok_or("an unknown variant")?)
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    work().map(|outcome| (start.elapsed().as_nanos() as f64, outcome))
}

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// Both sides have their shaders compiled already. Ours also checks each variant's output.
pub(super) fn tune_time(bench: &mut dyn Bench) -> Result {
    if !bench.wants("tune-time") {
        return Ok(());
    }
    let (device, kernel) = (Client::new()?.with_tuning(tuning(Policy::Tune)), gemm::kernel());
    with_launch(&device, &kernel, [16; 3], |launch| sample_all(launch, 1))?;
    for sizes @ [m, n, k] in TUNED {
        let (mut pairs, mut picks, mut least) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..PAIRS {
            let cold = device.with_tuning(tuning(Policy::Tune));
            let (ours, pick) =
                with_launch(&cold, &kernel, sizes, |launch| timed(|| chosen(launch)))?;
            let (peer, times) =
                with_launch(&cold, &kernel, sizes, |it| timed(|| sample_all(it, 10)))?;
            least.resize(times.len(), f64::INFINITY);
            least.iter_mut().zip(times).for_each(|(least, time)| *least = least.min(time));
            pairs.push((ours, peer));
            picks.push(pick);
        }
        pairs.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
        let ((ours, peer), case) = (pairs[PAIRS / 2], format!("{m}x{n}x{k}"));
        let row = Row {
            id: "tune-time",
            case: &case,
            peer: "ten samples of every variant",
            target: Some(3.0),
        };
        bench.times(row, ours, peer)?;

        let worst_pick = picks.iter().map(|&pick| least[pick]).fold(0.0, f64::max);
        let best = least.iter().copied().fold(f64::INFINITY, f64::min);
        let row = Row {
            case: &format!("{case}, worst pick"),
            peer: "the best variant",
            target: Some(0.95),
            ..row
        };
        bench.times(row, worst_pick, best)?;
    }
    Ok(())
}

pub(super) fn gemm_selected(bench: &mut dyn Bench) -> Result {
    if !bench.wants("gemm-selected") {
        return Ok(());
    }
    let (gpu, kernel) = (Client::new()?.with_tuning(tuning(Policy::Tune)), gemm::kernel());
    TRAINED.into_iter().try_for_each(|sizes| with_launch(&gpu, &kernel, sizes, |_| Ok(())))?;
    let library = Library::from_rows(gpu.selector().measurements(&kernel))?;
    let gpu = gpu.with_tuning(tuning(Policy::Predict(library)));

    let (mut ours, mut each) = (Vec::new(), vec![Vec::new(); kernel.variants().len()]);
    for sizes in UNSEEN {
        let (pick, times) =
            with_launch(&gpu, &kernel, sizes, |it| Ok((chosen(it)?, sample_all(it, 5)?)))?;
        ours.push(times[pick]);
        each.iter_mut().zip(times).for_each(|(all, time)| all.push(time));
    }
    let means = each.iter().map(|times| geometric_mean(times)).zip(kernel.variants());
    let (best, variant) = means.min_by(|a, b| a.0.total_cmp(&b.0)).ok_or("no variants")?;
    let peer = format!("the best single variant, {}", variant.name());
    let row = Row { id: "gemm-selected", case: "8 unseen shapes", peer: &peer, target: Some(1.2) };
    bench.times(row, geometric_mean(&ours), best)
}
