//! Finding a library's nearest eligible row, with no device.

use std::sync::Arc;

use dunnage_host::tuning::{
    Condition, Hardware, Library, Policy, Problem, Row, Scope, Selector, Store, Test, Tuning,
};
use dunnage_host::{Kernel, Limits, Planner, Signature, Variant};
use dunnage_kernels::gemm::{self, Product};
use fastrand::Rng;

use crate::script::{assert_says, kernel_of};

const AXES: [&str; 3] = ["x", "y", "z"];

fn kernel() -> Kernel {
    let even = Variant::new("even").requires(Condition::new("x", Test::MultipleOf(2)));
    kernel_of(Signature::new("k").dims(AXES), [Variant::new("a"), Variant::new("b"), even])
}

fn library(sections: &str) -> Library {
    format!("dunnage-library 1\n{sections}").parse().unwrap()
}

fn winner(library: &Library, x: u32) -> String {
    let found = library.find(&Hardware::default(), &Problem::new(&kernel(), [("x", x)]).unwrap());
    found.map_or_else(|none| none.to_string(), |found| found.row.variant.to_string())
}

#[test]
fn nearness_is_by_ratio_whatever_the_order_of_the_rows() {
    for rows in ["1034 a 9\n8192 b 1", "8192 b 1\n1034 a 9"] {
        let library = library(&format!("kernel k\nsizes x\n{rows}"));
        assert_eq!([1419, 3000, 0, u32::MAX].map(|x| winner(&library, x)), ["a", "b", "a", "b"]);
    }
}

#[test]
fn a_fallback_answers_only_when_no_sized_row_can() {
    let library = library("kernel k\nsizes x\n2 even 1\n7 b failed\nfallback a");
    assert_eq!([1 << 30, 7].map(|x| winner(&library, x)), ["even", "a"]);
}

#[test]
fn no_answer_comes_with_every_refusal() {
    let sections = "kernel k\ndevice vendor_id == 0x10de\nfallback a\n\
                    kernel k\nwhen x >= 8\nfallback a\n\
                    kernel k\ntypes 1\nfallback a\n\
                    kernel k\nsizes w\n1 a 1\n\
                    kernel k\nsizes x\n1 even 1\n1 gone 1\n1 b failed\n\
                    kernel other\nfallback a";
    let answer = winner(&library(sections), 7);
    assert_says(
        &answer,
        &[
            "none of the library's rows is eligible for k(x = 7, y = 0, z = 0)",
            "a section needs vendor_id == 4318, and vendor_id is 0",
            "a section needs x >= 8, and x is 7",
            "a section is for types 0000000000000001",
            "a section has the size w, which the kernel lacks",
            "even needs x % 2 == 0, and x is 7",
            "gone is not a variant of this kernel",
            "b has only ever failed",
        ],
    );
    assert_eq!(answer.lines().count(), 8);
    assert_says(winner(&library(""), 7), &["it has none for this kernel"]);
    assert_says(Problem::new(&kernel(), [("w", 1)]).unwrap_err(), &["no size is named \"w\""]);
}

/// The rule of `docs/tuning.md`, in exact fractions and with no index.
fn scan<'a>(rows: &'a [Row], sizes: &[u32]) -> Option<&'a Row> {
    let is_eligible = |row: &&Row| {
        (row.scope.problem.is_empty() || sizes[0] <= 12)
            && (&*row.variant != "even" || sizes[0].is_multiple_of(2))
            && row.nanoseconds.is_finite()
    };
    let ratio = |row: &Row| {
        let halves = |size: &u32| (2 * u128::from(*size)).max(1);
        let pairs = row.sizes.iter().map(halves).zip(sizes.iter().map(halves));
        pairs.fold((1, 1), |(over, under), (a, b)| (over * a.max(b), under * a.min(b)))
    };
    let rest = |row: &'a Row| {
        (row.scope.problem.is_empty(), row.nanoseconds as u32, &row.sizes, &row.variant)
    };
    rows.iter().filter(is_eligible).min_by(|a, b| {
        let (ours, theirs) = (ratio(a), ratio(b));
        (ours.0 * theirs.1).cmp(&(theirs.0 * ours.1)).then_with(|| rest(a).cmp(&rest(b)))
    })
}

#[test]
fn the_nearest_row_is_that_of_a_linear_scan_ties_included() {
    let kernel = kernel();
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let axes = &AXES[..rng.usize(1..=3)];
        // Few distinct sizes and times make ties common.
        let size = |rng: &mut Rng| match seed % 3 {
            0 => rng.u32(..20),
            1 => 1 << rng.u32(..8),
            _ => (rng.f64() * 17.0).exp2() as u32,
        };
        let general =
            Scope { axes: axes.iter().map(|it| it.to_string()).collect(), ..Scope::any("k") };
        let small =
            Scope { problem: vec![Condition::new("x", Test::AtMost(12))], ..general.clone() };
        let scopes = [general, small].map(Arc::new);
        let mut rows: Vec<Row> = (0..[0, 1, 32, 33, 200, 1500][rng.usize(..6)])
            .map(|_| Row {
                scope: scopes[rng.usize(..2)].clone(),
                sizes: axes.iter().map(|_| size(&mut rng)).collect(),
                variant: ["a", "b", "even"][rng.usize(..3)].into(),
                nanoseconds: [1.0, 2.0, 2.0, f32::INFINITY][rng.usize(..4)],
            })
            .collect();
        let library = Library::from_rows(rows.clone()).unwrap();
        rng.shuffle(&mut rows);
        assert!(Library::from_rows(rows.clone()).unwrap().as_bytes() == library.as_bytes());
        for _ in 0..40 {
            let sizes = AXES.map(|_| size(&mut rng));
            let problem = Problem::new(&kernel, AXES.into_iter().zip(sizes)).unwrap();
            let found = library.find(&Hardware::default(), &problem).ok();
            assert_eq!(
                found.as_ref().map(|it| &it.row),
                scan(&rows, &sizes),
                "seed {seed}, {sizes:?}"
            );
        }
    }
}

const COMPLETE: &str = r#"
    kernel gemm
    device vendor_id == 0x10de
    device group_invocations >= 256
    sizes m n k
    4096 4096 4096 staged_8x8 9
    512 512 512 staged_4x4 9
    4096 1 4096 unrolled_1x1 9

    kernel gemm
    device name contains "llvmpipe"
    when a_transposed == 0
    sizes m n k
    256 256 256 tile_8x8 9
    1 1024 1024 wide_1x4 9
    4 4 8192 split_4x4 9

    kernel gemm
    fallback tile_4x4"#;

#[test]
fn a_complete_library_gives_every_problem_an_eligible_variant() {
    let (kernel, library, mut rng) = (gemm::kernel(), library(COMPLETE), Rng::with_seed(1));
    let devices = [
        Hardware { vendor_id: 0x10de, group_invocations: 1024, ..Hardware::default() },
        Hardware { vendor_id: 0x10de, group_invocations: 128, ..Hardware::default() },
        Hardware { name: "llvmpipe (LLVM 15)".into(), ..Hardware::default() },
        Hardware::default(),
    ];
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..100_000 {
        let sizes = [(); 3].map(|()| (rng.f64() * 13.0).exp2().round() as u32);
        let product =
            Product::packed(sizes, rng.u32(1..4), [rng.bool(), rng.bool()], rng.u32(..64));
        let device = rng.usize(..devices.len());
        let found = library.find(&devices[device], &Problem::new(&kernel, product.dims()).unwrap());
        let variant = found.unwrap().row.variant;
        let is_allowed = match &*variant {
            "staged_8x8" => device == 0 && product.k.is_multiple_of(8),
            "staged_4x4" => device == 0 && product.k.is_multiple_of(16),
            "unrolled_1x1" => device == 0 && product.k.is_multiple_of(4),
            "tile_4x4" => device != 2 || product.a.is_transposed,
            _ => device == 2 && !product.a.is_transposed,
        };
        assert!(is_allowed, "{variant} for {product:?} on device {device}");
        seen.insert(variant);
    }
    assert_eq!(seen.len(), 7);
}

#[test]
fn the_exact_cache_tells_near_problems_apart_and_lets_old_ones_go() {
    let runnable = |name| Variant::new(name).wgsl("fn main() {}");
    let kernel = kernel_of(Signature::new("k").dims(["x"]), ["a", "b"].map(runnable));
    let policy = Policy::Predict(library("kernel k\nsizes x\n100 a 1\n103 b 1"));
    let selector = Selector::new(
        Tuning { policy, cache: Store::Memory, ..Tuning::default() },
        Hardware::default(),
    );
    let select = |x| selector.select(&Problem::new(&kernel, [("x", x)]).unwrap()).unwrap();
    let first = select(101);
    assert_eq!([&first.variant, &select(102).variant], ["a", "b"]);
    assert!(Arc::ptr_eq(&first, &select(101)));
    (1000..6000).for_each(|x| drop(select(x)));
    assert_eq!(Arc::strong_count(&first), 1);
    assert_eq!(select(101), first);
}

#[test]
fn a_problem_is_found_and_planned_with_no_device() {
    let (kernel, product) = (gemm::kernel(), Product::new(1000, 500, 64));
    let planner = Planner::new(Limits::default());
    let mut launch = planner.launch(&kernel);
    launch.dims(product.dims()).unwrap().params(&gemm::Scale::default()).unwrap();
    for (slot, len) in ["a", "b", "c"].into_iter().zip(product.lengths()) {
        launch.assume(slot, [len as u32]).unwrap();
    }
    let found = library(COMPLETE).find(&Hardware::default(), &launch.problem().unwrap()).unwrap();
    let plan = launch.variant(&found.row.variant).unwrap().plan().unwrap();
    assert_eq!((plan.variant().name(), plan.dispatches()[0].groups), ("tile_4x4", [16, 32, 1]));
}
