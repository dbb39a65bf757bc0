//! Launches that are planned with no device.

use dunnage::DeviceData;
use dunnage_host::{Grid, Kernel, Limits, Planner, Signature, Variant};
use dunnage_kernels::elementwise;

use crate::clients::{assert_fails_with, gpu};

#[derive(DeviceData)]
struct Params {
    on: bool,
    scale: f32,
    limit: Option<u16>,
}

const PARAMS: Params = Params { on: true, scale: 1.5, limit: Some(7) };

fn scale() -> Kernel {
    Kernel::new(Signature::new("scale").in_out::<[f32]>("data").shape(["n"]).params::<Params>())
        .wgsl("fn main(i: u32) { data_set(i, data(i) * params_scale()); }")
}

#[test]
fn the_argument_log_gives_names_offsets_bytes_values_and_padding() {
    let (planner, kernel) = (Planner::new(Limits::default()), scale());
    let mut launch = planner.launch(&kernel);
    let plan = launch.assume("data", [100]).unwrap().params(&PARAMS).unwrap().plan().unwrap();
    assert_eq!(plan.dispatches()[0].groups, [2, 1, 1]);
    let log = plan.argument_log().unwrap();
    let rows: Vec<_> =
        log.entries.iter().map(|e| (&*e.name, e.offset, &*e.bytes, &*e.value, e.padding)).collect();
    let expected: [(&str, usize, &[u8], &str, usize); 5] = [
        ("dim_n", 64, &[100, 0, 0, 0], "100", 188),
        ("params.on", 256, &[1], "true", 3),
        ("params.scale", 260, &[0, 0, 0xC0, 0x3F], "1.5", 0),
        ("params.limit", 264, &[1], "Some", 1),
        ("params.limit.Some.0", 266, &[7, 0], "7", 244),
    ];
    assert_eq!(rows[rows.len() - 5..], expected);
    assert!(
        log.to_string()
            .lines()
            .any(|line| line.starts_with("launch.items") && line.contains("[100, 1, 1]"))
    );
    assert_fails_with(launch.run(), &["no device"]);
}

#[test]
fn printing_the_log_does_not_change_the_launch() {
    let (client, kernel) = (gpu(), scale());
    let mut data = client.upload(&vec![2.0f32]).unwrap();
    let mut launch = client.launch(&kernel);
    launch.bind("data", &mut data).unwrap().params(&PARAMS).unwrap();
    let log = launch.plan().unwrap().argument_log().unwrap().to_string();
    launch.run().unwrap();
    assert_eq!(launch.plan().unwrap().argument_log().unwrap().to_string(), log);
    assert_eq!(client.read::<Vec<f32>>(&data).unwrap(), [3.0]);
}

#[test]
fn windows_cover_an_array_once_and_each_fits_a_binding() {
    let mut limits = Limits::default();
    limits.storage_binding_bytes = 10_000;
    let (planner, add) = (Planner::new(limits), elementwise::add::<f32>());
    let mut launch = planner.launch(&add);
    for name in ["a", "b", "sum"] {
        launch.assume(name, [6000]).unwrap();
    }
    let windows: Vec<_> =
        launch.plan().unwrap().dispatches().iter().map(|d| d.window.clone().unwrap()).collect();
    assert_eq!(windows, [0..2304, 2304..4608, 4608..6000]);
}

#[test]
fn anything_else_past_a_limit_is_an_error_with_both_numbers() {
    let planner = Planner::new(Limits::default());
    let plan = |signature: Signature, variant: Variant, grid| {
        let kernel = Kernel::new(signature).variant(variant);
        planner.launch(&kernel).grid(grid).plan()
    };
    let (named, one) = (|| Signature::new("k"), Grid::Items([1; 3]));
    let source = |source: &str| Variant::new("v").wgsl(source);
    let idle = || source("fn main() {}");

    let large = named().scratch::<[u32]>("data").shape([40_000_000]);
    assert_fails_with(plan(large, idle(), one), &["160000016", "134217728", "elementwise"]);
    let nine =
        (0..9).fold(named(), |signature, slot| signature.scratch::<u32>(&format!("s{slot}")));
    assert_fails_with(plan(nine, idle(), one), &["storage bindings", "9 is past the limit of 8"]);
    assert_fails_with(plan(named(), idle().group_size([32, 32, 1]), one), &["1024", "256"]);
    let memory = source("var<workgroup> w: array<u32, 5000>; fn main() { w[0] = 1u; }");
    assert_fails_with(plan(named(), memory, one), &["20000", "16384"]);
    assert_fails_with(
        plan(named(), idle(), Grid::Items([1 << 20, 1 << 20, 1])),
        &["1099511627776", "4294967295"],
    );
    assert_fails_with(plan(named(), idle().group_size([0, 1, 1]), one), &["k"]);
}
