//! Loading a large solution library, and looking problems up in it. No device is used.

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::Arc;

use dunnage_host::Kernel;
use dunnage_host::tuning::{
    self, Hardware, Library, Policy, Problem, Scope, Selector, Store, Tuning,
};
use dunnage_kernels::gemm::{self, Product};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Bench, Result, Row, check};

const ROWS: usize = 200_000;
const AXES: [&str; 3] = ["m", "n", "k"];
/// More than the exact cache holds, so that each is new when its turn comes again.
const PROBLEMS: usize = 20_000;

/// A library of random rows for the matrix product, and random problems.
pub struct Workload {
    /// The matrix product.
    pub kernel: Kernel,
    /// What the library is searched for.
    pub hardware: Hardware,
    /// 200,000 rows in one section, with sizes log-uniform up to 8,192.
    pub library: Library,
    /// Drawn as the rows are.
    pub products: Vec<Product>,
    /// The same, as problems.
    pub problems: Vec<Problem>,
}

impl Workload {
    /// The same every time.
    pub fn new() -> Result<Self> {
        let (kernel, mut rng) = (gemm::kernel(), Rng::with_seed(7));
        let sizes = |rng: &mut Rng| AXES.map(|_| (13.0 * rng.f64()).exp2().round() as u32);
        let scope = Arc::new(Scope { axes: AXES.map(String::from).into(), ..Scope::any("gemm") });
        let library = Library::from_rows((0..ROWS).map(|_| tuning::Row {
            scope: scope.clone(),
            sizes: sizes(&mut rng).into(),
            variant: kernel.variants()[rng.usize(..kernel.variants().len())].name().into(),
            nanoseconds: 1e6 * rng.f32(),
        }))?;
        let products: Vec<_> =
            (0..PROBLEMS).map(|_| Product::packed(sizes(&mut rng), 1, [false; 2], 0)).collect();
        let problems = products.iter().map(|product| Ok(Problem::new(&kernel, product.dims())?));
        let problems = problems.collect::<Result<_>>()?;
        Ok(Self { kernel, hardware: Hardware::default(), library, products, problems })
    }

    /// A selector that predicts from the library.
    pub fn selector(&self) -> Selector {
        let policy = Policy::Predict(self.library.clone());
        Selector::new(
            Tuning { policy, cache: Store::Memory, ..Tuning::default() },
            self.hardware.clone(),
        )
    }
}

/// The peers' table. As in ours, rows share their section's names and conditions.
#[derive(Serialize, Deserialize)]
struct Section {
    kernel: String,
    axes: Vec<String>,
    variants: Vec<String>,
    rows: Vec<Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    sizes: Vec<u32>,
    variant: u16,
    nanoseconds: f32,
}

impl Section {
    fn of(workload: &Workload) -> Self {
        let variants: Vec<String> =
            workload.kernel.variants().iter().map(|it| it.name().into()).collect();
        let record = |row: tuning::Row| Record {
            variant: variants.iter().take_while(|name| **name != *row.variant).count() as u16,
            sizes: row.sizes,
            nanoseconds: row.nanoseconds,
        };
        let rows = workload.library.rows().map(record).collect();
        Self { kernel: "gemm".into(), axes: AXES.map(String::from).into(), variants, rows }
    }
}

pub(super) fn run(bench: &mut dyn Bench) -> Result {
    if !bench.wants("select-") && !bench.wants("table-load") {
        return Ok(());
    }
    let workload = Workload::new()?;
    let section = Section::of(&workload);
    cached(bench, &workload)?;
    nearest(bench, &workload, &section)?;
    load(bench, &workload, &section)
}

fn cached(bench: &mut dyn Bench, workload: &Workload) -> Result {
    let (selector, problems) = (workload.selector(), &workload.problems[..100]);
    let map: HashMap<_, _> = problems.iter().map(|it| (it.clone(), selector.select(it))).collect();
    let row =
        Row { id: "select-cached", case: "100 problems", peer: "std HashMap", target: Some(0.8) };
    let mut ours =
        || check(problems.iter().all(|it| black_box(selector.select(it)).is_some()), row.id);
    let mut peer = || check(problems.iter().all(|it| black_box(map.get(it)).is_some()), row.peer);
    bench.race(row, &mut ours, &mut peer)?;
    check(problems.iter().all(|it| selector.select(it) == map[it]), row.id)
}

fn nearest(bench: &mut dyn Bench, workload: &Workload, section: &Section) -> Result {
    let Workload { kernel, hardware, library, problems, .. } = workload;
    // The scan has its logarithms worked out beforehand, in one dense array.
    let log = |size: u32| (size as f32).ln();
    let rows: Vec<([f32; 3], u16)> = section
        .rows
        .iter()
        .map(|row| ([0, 1, 2].map(|axis| log(row.sizes[axis])), row.variant))
        .collect();
    let scan = |problem: &Problem| {
        let eligible: Vec<_> = kernel.variants().iter().map(|it| problem.admits(it)).collect();
        let [m, n, k] = AXES.map(|axis| log(problem.get(axis).unwrap_or(1)));
        let mut best = (f32::INFINITY, 0);
        for &(at, variant) in &rows {
            let distance = (at[0] - m).abs() + (at[1] - n).abs() + (at[2] - k).abs();
            if distance < best.0 && eligible[usize::from(variant)] {
                best = (distance, variant);
            }
        }
        black_box(best).0
    };
    let row = Row {
        id: "select-nearest",
        case: "200,000 rows",
        peer: "a linear scan",
        target: Some(100.0),
    };
    let (mut our_turns, mut peer_turns) = (problems.iter().cycle(), problems.iter().cycle());
    let mut peer = || check(peer_turns.next().map(scan).is_some_and(f32::is_finite), row.peer);
    let mut find =
        || check(our_turns.next().is_some_and(|it| library.find(hardware, it).is_ok()), row.id);
    bench.race(row, &mut find, &mut peer)?;

    let selector = workload.selector();
    let mut select =
        || check(our_turns.next().and_then(|it| selector.select(it)).is_some(), row.id);
    bench.race(
        Row { case: "200,000 rows, and remembered", target: None, ..row },
        &mut select,
        &mut peer,
    )?;
    problems[..200].iter().try_for_each(|problem| {
        let found = library.find(hardware, problem)?.distance.ln() as f32;
        check((found - scan(problem)).abs() < 1e-4, row.id)
    })
}

fn load(bench: &mut dyn Bench, workload: &Workload, section: &Section) -> Result {
    let (ours, theirs): (Arc<[u8]>, _) =
        (workload.library.as_bytes().into(), rmp_serde::to_vec(section)?);
    let (hardware, problem) = (&workload.hardware, &workload.problems[0]);
    let expected = workload.library.find(hardware, problem)?;
    let row = Row { id: "table-load", case: "200,000 rows", peer: "rmp-serde", target: Some(20.0) };
    let mut open =
        || check(Library::open(ours.clone())?.find(hardware, problem)? == expected, row.id);
    let mut peer =
        || check(rmp_serde::from_slice::<Section>(&theirs)?.rows.len() == ROWS, row.peer);
    bench.race(row, &mut open, &mut peer)
}
