//! The matrix product's barriers must pass a uniformity analysis that naga does not make.

use dunnage_host::{Limits, Planner};
use dunnage_kernels::gemm::{self, Product, Scale};
use serde_json::json;

#[test]
fn every_variant_of_the_matrix_product_compiles() {
    let (planner, kernel) = (Planner::new(Limits::default()), gemm::kernel());
    let mut launch = planner.launch(&kernel);
    launch.dims(Product::new(16, 16, 16).dims()).unwrap().params(&Scale::default()).unwrap();
    for slot in ["a", "b", "c"] {
        launch.assume(slot, [256]).unwrap();
    }
    let names = || kernel.variants().iter().map(|variant| variant.name());
    let plans = names().map(|name| launch.variant(name).unwrap().plan().unwrap());
    let jobs: Vec<_> = plans.map(|plan| json!({ "wgsl": plan.wgsl() })).collect();
    let results = crate::shaders::run(&jobs);
    assert_eq!(results.len(), 10);
    for (name, result) in names().zip(results) {
        assert!(result["error"].is_null(), "{name}: {}", result["error"]);
    }
}
