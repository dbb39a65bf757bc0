//! The runner.

use std::time::Duration;

use dunnage::DeviceData;
use dunnage_host::tuning::{Measurement, Runner, Store};
use dunnage_host::{Client, Clock, Kernel, Signature};
use dunnage_kernels::elementwise::add_relu;

use crate::script::{Script, assert_says, gpu};

fn floats(client: &Client, cost: &Measurement, name: &str) -> Vec<f32> {
    let bytes = client.read_bytes(cost.buffer(name).unwrap()).unwrap();
    dunnage::from_bytes::<dunnage::rules::Natural, _>(&bytes).unwrap()
}

fn added_and_clamped(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| if a + b > 0.0 { a + b } else { 0.0 }).collect()
}

#[test]
fn add_then_relu_is_measured_with_nothing_preset() {
    for client in [gpu(), Client::cpu()] {
        let kernel = add_relu();
        let mut launch = client.launch(&kernel);
        assert_says(
            Runner::new(3).measure(&launch).unwrap_err(),
            &["the size `rows` is not known"],
        );
        launch.dim("rows", 32).unwrap().dim("columns", 24).unwrap();
        let cost = Runner::new(3).measure(&launch).unwrap();
        let [a, b, sum] = ["a", "b", "sum"].map(|name| floats(&client, &cost, name));
        assert!(a.len() == 32 * 24 && a != b && sum.contains(&0.0) && sum.iter().any(|x| *x > 1.0));
        assert_eq!(sum, added_and_clamped(&a, &b));
        assert!(
            Duration::ZERO < cost.minimum
                && cost.minimum <= cost.median
                && cost.median * 2 <= cost.total,
            "{cost}"
        );
        assert_eq!(cost.clock == Clock::Device, client.info().timestamps);

        let again = |seed| {
            pollster::block_on(Runner { seed, ..Runner::new(1) }.measure_async(&launch)).unwrap()
        };
        assert!(floats(&client, &again(0), "a") == a && floats(&client, &again(1), "a") != a);
    }
}

#[test]
fn add_then_relu_is_measured_with_both_inputs_preset() {
    let (client, kernel) = (gpu(), add_relu());
    let (a, b): (Vec<f32>, Vec<f32>) = (0..32 * 24).map(|i| (i as f32, -400.5)).unzip();
    let [on_a, on_b] = [&a, &b].map(|it| client.upload(it).unwrap().with_shape([32, 24]).unwrap());
    let mut launch = client.launch(&kernel);
    let cost =
        Runner::new(2).measure(launch.bind("a", &on_a).unwrap().bind("b", &on_b).unwrap()).unwrap();
    assert_eq!(floats(&client, &cost, "sum"), added_and_clamped(&a, &b));
    assert!(cost.buffer("a").is_none() && cost.runs >= 2);
}

#[test]
fn a_host_function_that_sleeps_costs_at_least_its_sleep() {
    let nap = Duration::from_micros(100);
    let kernel = Kernel::new(Signature::new("sleep")).rust(move |_| {
        std::thread::sleep(nap);
        Ok(())
    });
    let cost = Runner::new(2).measure(&gpu().launch(&kernel)).unwrap();
    assert!(cost.minimum >= nap && cost.total >= 2 * nap && cost.clock == Clock::Host, "{cost}");
}

#[test]
fn the_warm_up_is_left_out_of_the_figures() {
    let script = Script::default();
    let (clock, times) = (script.clone(), std::sync::Mutex::new(vec![7000, 2000, 3000, 900_000]));
    let kernel = Kernel::new(Signature::new("uneven")).rust(move |_| {
        clock.spend(times.lock().unwrap().pop().ok_or("run too often")?);
        Ok(())
    });
    let runner = Runner { stopwatch: script.stopwatch(1), ..Runner::new(3) };
    assert_eq!(
        runner.measure(&Client::cpu().launch(&kernel)).unwrap().to_string(),
        "default: 3.00ms a run (minimum 2.00ms, spread 5.00ms); 3 runs in 12.00ms, by the host's clock"
    );
}

#[test]
fn short_runs_of_the_chosen_variant_are_batched_on_a_copy() {
    let script = Script::default();
    let kernel = crate::script::doubling([script.variant("slow", 50), script.variant("fast", 10)]);
    let client = script.client(Store::Memory);
    let mut data = client.upload(&vec![1u32, 2]).unwrap().with_shape([1, 2]).unwrap();
    let runner = Runner { stopwatch: script.stopwatch(1), ..Runner::new(4) };
    let cost = runner.measure(client.launch(&kernel).bind("data", &mut data).unwrap()).unwrap();
    assert_eq!((&*cost.variant, cost.runs, cost.median), ("fast", 400, Duration::from_micros(10)));
    assert_eq!(
        dunnage_tests::words(&client.read_bytes(cost.buffer("data").unwrap()).unwrap()),
        [2, 2, 4]
    );
    assert_eq!(client.read::<Vec<u32>>(&data).unwrap(), [1, 2]);
}

#[test]
fn made_up_values_are_valid_and_their_indices_are_in_range() {
    struct Slots {
        weights: Vec<f32>,
    }
    #[derive(DeviceData)]
    #[dunnage(index_into = Slots::weights)]
    struct WeightIndex(u32);
    #[derive(DeviceData)]
    struct Link {
        to: WeightIndex,
        bonus: Option<f32>,
    }
    let signature =
        Signature::new("gather").input::<[f32]>("weights").shape([5]).input::<[Link]>("links");
    let kernel = Kernel::new(signature.output::<[f32]>("out").params::<f32>())
        .wgsl("fn main(i: u32) { out_set(i, params() * weights(links(i).to)); }");
    let client = gpu();
    let cost = Runner { length: 300, ..Runner::new(1) }.measure(&client.launch(&kernel)).unwrap();
    let mut out = floats(&client, &cost, "out");
    assert_eq!(out.len(), 300);
    out.sort_by(f32::total_cmp);
    out.dedup();
    assert_eq!(out.len(), 5);

    let too_long = Runner { length: u32::MAX, ..Runner::new(1) }.measure(&client.launch(&kernel));
    assert_says(too_long.unwrap_err(), &["past the limit"]);
}
