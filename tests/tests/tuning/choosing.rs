//! Which variant wins, on a scripted clock.

use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use dunnage::DeviceData;
use dunnage_host::tuning::{Condition, Outcome, Policy, Problem, Reason, Store, Test, Tuning};
use dunnage_host::{Client, Kernel, Signature, Variant};

use crate::script::{Script, assert_says, double, doubling, gpu, kernel_of};

fn by_fours(variant: Variant) -> Variant {
    variant.requires(Condition::new("width", Test::MultipleOf(4)))
}

#[test]
fn the_fast_variant_wins_wherever_it_is_listed() {
    let script = Script::default();
    for times in [[100, 104, 300], [300, 104, 100], [104, 100, 300]] {
        let kernel =
            doubling(times.map(|micros| script.variant(&format!("takes {micros}"), micros)));
        let choice = double(&script.client(Store::Memory), &kernel, 3);
        assert_eq!((&*choice.variant, &choice.reason), ("takes 100", &Reason::Measured));
        assert_eq!(choice.outcome("takes 300"), Some(&Outcome::Took(Duration::from_micros(300))));
        assert_says(&choice, &["takes 100: the fastest, measured just now", "takes 104  104.00µs"]);
    }
}

#[test]
fn shapes_share_a_result_up_to_the_next_power_of_two() {
    let script = Script::default();
    let (client, kernel) = (script.client(Store::Memory), script.slow_and_fast());
    let reasons =
        [3, 4, 5, 8, 3, 2, 1, 0].map(|width| double(&client, &kernel, width).reason.clone());
    use Reason::{Cached, Measured};
    assert_eq!(reasons, [Measured, Cached, Measured, Cached, Cached, Measured, Measured, Measured]);
}

#[test]
fn a_slot_with_no_shape_is_keyed_by_its_length_and_a_switch_by_its_exact_value() {
    let script = Script::default();
    let signature = Signature::new("double").in_out::<[u32]>("data").switches(["mode"]);
    let kernel = kernel_of(signature, [script.variant("slow", 3000), script.variant("fast", 1000)]);
    let client = script.client(Store::Memory);
    let is_measured = |(len, mode)| {
        let (mut data, mut launch) = (client.reserve::<u32>(len).unwrap(), client.launch(&kernel));
        launch.bind("data", &mut data).unwrap().dim("mode", mode).unwrap();
        launch.choice().unwrap().reason == Reason::Measured
    };
    assert_eq!([(3, 3), (4, 3), (5, 3), (4, 4)].map(is_measured), [true, false, true, true]);
}

#[test]
fn variants_take_turns_and_a_clear_loser_is_dropped_early() {
    let (script, order) = (Script::default(), Arc::new(Mutex::new(String::new())));
    let variant = |(name, micros): (&'static str, u64)| {
        let (script, order) = (script.clone(), order.clone());
        Variant::new(name).rust(move |_| {
            script.spend(micros);
            order.lock().unwrap().push_str(name);
            Ok(())
        })
    };
    let kernel =
        kernel_of(Signature::new("idle"), [("a", 1020), ("z", 9000), ("b", 1000)].map(variant));
    script.client(Store::Memory).launch(&kernel).run().unwrap();
    assert_eq!(*order.lock().unwrap(), format!("azbazb{}b", "ab".repeat(7)));
}

#[test]
fn samples_that_repeat_end_the_race_early() {
    let script = Script::default();
    let kernel = doubling([script.variant("a", 1300), script.variant("b", 1000)]);
    assert_eq!(double(&script.client(Store::Memory), &kernel, 3).variant, "b");
    // A check and one sample of each, then the launch.
    assert_eq!(script.micros(), 2 * (1300 + 1000) + 1000);
}

#[test]
fn a_variant_whose_early_samples_are_disturbed_can_still_win() {
    let script = Script::default();
    let variant = |(name, times): (&str, [u64; 9])| {
        let (script, times) = (script.clone(), Mutex::new(times.into_iter()));
        Variant::new(name).rust(move |_| {
            script.spend(1000 * times.lock().unwrap().next().ok_or("run too often")?);
            Ok(())
        })
    };
    let variants = [("slow", [5, 2, 5, 5, 5, 2, 5, 5, 2]), ("fast", [4, 4, 4, 4, 4, 4, 1, 4, 4])];
    let kernel = kernel_of(Signature::new("idle"), variants.map(variant));
    assert_eq!(script.client(Store::Memory).launch(&kernel).choice().unwrap().variant, "fast");
}

#[test]
fn a_coarse_clock_still_tells_10_microseconds_from_20() {
    for (tick, times) in [(65_536, [20, 10]), (65_536, [10, 20]), (4_000_000, [20, 10])] {
        let script = Script::default();
        // The first run ends just after a tick, and so seems to have taken all of one.
        script.spend(tick / 1000 - 5);
        let tuning = Tuning { stopwatch: script.stopwatch(tick), ..script.tuning(Store::Memory) };
        let kernel = doubling(times.map(|micros| script.variant(&micros.to_string(), micros)));
        let choice = double(&Client::cpu().with_tuning(tuning), &kernel, 3);
        assert_eq!(choice.variant, "10", "{choice}");
        let time = choice.trials[0].outcome.time().unwrap();
        assert!((8_500..11_500).contains(&time.as_nanos()), "{choice}");
    }
}

#[test]
fn a_cached_winner_that_is_not_eligible_gives_way_to_the_next() {
    let script = Script::default();
    let variants = [
        script.variant("slow", 3000),
        by_fours(script.variant("fours", 1000)),
        script.variant("next", 2000),
    ];
    let (client, kernel) = (script.client(Store::Memory), doubling(variants));
    assert_eq!(double(&client, &kernel, 8).variant, "fours");
    let odd = double(&client, &kernel, 7);
    assert_eq!((&*odd.variant, &odd.reason), ("next", &Reason::Cached));
    assert_says(&odd, &["fours  not eligible: needs width % 4 == 0, and width is 7"]);

    // The other way round, the variant that has not been tried gets its chance.
    assert_eq!(double(&client, &kernel, 15).variant, "next");
    let even = double(&client, &kernel, 16);
    assert_eq!((&*even.variant, &even.reason), ("fours", &Reason::Measured));
}

#[test]
fn one_eligible_variant_is_not_measured_and_none_is_an_error() {
    let script = Script::default();
    let client = script.client(Store::Memory);
    let kernel = doubling([by_fours(script.variant("fours", 1)), script.variant("any", 5)]);
    assert_eq!((double(&client, &kernel, 7).reason.clone(), script.micros()), (Reason::Only, 5));

    let kernel = doubling([by_fours(script.variant("a", 1)), by_fours(script.variant("b", 1))]);
    let mut data = client.reserve::<u32>(7).unwrap().with_shape([1, 7]).unwrap();
    let error = client.launch(&kernel).bind("data", &mut data).unwrap().run().unwrap_err();
    assert_says(error, &["no variant is eligible", "\"a\" needs width % 4 == 0", "\"b\" needs"]);
}

#[test]
fn a_forced_variant_runs_unmeasured_and_must_exist_and_be_eligible() {
    let script = Script::default();
    let kernel = doubling([
        by_fours(script.variant("fours", 1)),
        script.variant("slow", 50),
        script.variant("fast", 2),
    ]);
    let client = script.client(Store::Memory);
    let mut data = client.reserve::<u32>(7).unwrap().with_shape([1, 7]).unwrap();
    let mut launch = client.launch(&kernel);
    launch.bind("data", &mut data).unwrap().variant("slow").unwrap().run().unwrap();
    assert_eq!((launch.choice().unwrap().reason.clone(), script.micros()), (Reason::Forced, 50));
    assert_says(
        launch.variant("quick").unwrap_err(),
        &["no variant is named \"quick\"", "\"fast\""],
    );
    assert_says(launch.variant("fours").unwrap().run().unwrap_err(), &["width is 7"]);
}

#[test]
fn two_variants_of_one_name_are_refused() {
    let script = Script::default();
    let kernel =
        kernel_of(Signature::new("idle"), [script.variant("same", 1), script.variant("same", 2)]);
    assert_says(
        script.client(Store::Memory).launch(&kernel).run().unwrap_err(),
        &["two variants are named \"same\""],
    );
}

#[test]
fn eight_threads_on_one_cold_key_tune_once() {
    let script = Script::default();
    let (client, kernel, start) =
        (script.client(Store::Memory), script.slow_and_fast(), Barrier::new(8));
    let choices = std::thread::scope(|scope| {
        let launch = || {
            start.wait();
            double(&client, &kernel, 6)
        };
        [(); 8].map(|()| scope.spawn(launch)).map(|thread| thread.join().unwrap())
    });
    assert_eq!(choices.iter().filter(|choice| choice.reason == Reason::Measured).count(), 1);
    // One check and one sample of each variant, then the eight launches.
    assert_eq!(script.micros(), 2 * (5000 + 1000) + 8 * 1000);
}

#[test]
fn another_element_type_has_a_winner_of_its_own() {
    fn winner<T: DeviceData<Size = dunnage::Fixed>>(script: &Script, client: &Client) -> String {
        let variant = |(name, best_size): (&str, usize)| {
            let script = script.clone();
            Variant::new(name).rust(move |_| {
                script.spend(if size_of::<T>() == best_size { 1000 } else { 2000 });
                Ok(())
            })
        };
        let kernel = kernel_of(
            Signature::new("scan").input::<[T]>("data"),
            [("words", 4), ("bytes", 1)].map(variant),
        );
        let data = client.reserve::<T>(16).unwrap();
        client.launch(&kernel).bind("data", &data).unwrap().choice().unwrap().variant.clone()
    }
    let (script, folder) = (Script::default(), tempfile::tempdir().unwrap());
    let client = script.client(Store::Folder(folder.path().into()));
    let winners = [winner::<f32>, winner::<u8>, winner::<f32>].map(|of| of(&script, &client));
    assert_eq!(winners, ["words", "bytes", "words"]);
}

#[test]
fn a_plan_measures_nothing_and_follows_what_has_been_measured() {
    let script = Script::default();
    let (client, kernel) = (script.client(Store::Memory), script.slow_and_fast());
    let planned = || {
        client
            .launch(&kernel)
            .assume("data", [1, 3])
            .unwrap()
            .plan()
            .unwrap()
            .variant()
            .name()
            .to_owned()
    };
    assert_eq!((&*planned(), script.micros()), ("slow", 0));
    double(&client, &kernel, 3);
    assert_eq!(planned(), "fast");
}

fn predicting(client: &Client, rows: &str) -> Client {
    let library = format!("dunnage-library 1\nkernel double\nsizes width\n{rows}").parse().unwrap();
    client.with_tuning(Tuning {
        policy: Policy::Predict(library),
        cache: Store::Memory,
        ..Tuning::default()
    })
}

#[test]
fn a_prediction_measures_nothing_and_says_which_row_it_took() {
    let script = Script::default();
    let kernel = script.slow_and_fast();
    let choice = double(&predicting(&Client::cpu(), "2 slow 10\n40 fast 10"), &kernel, 20);
    assert_says(choice, &["fast: the library's nearest row, at sizes [40] and distance 2.000"]);
    assert_eq!(script.micros(), 1000);

    let choice = double(&predicting(&Client::cpu(), "20 gone 10"), &kernel, 20);
    assert_says(
        choice,
        &["slow: the first eligible", "none of the library's rows", "gone is not a variant"],
    );
}

#[test]
fn a_prediction_passes_over_a_variant_that_the_device_cannot_run() {
    let variant = |(name, size)| {
        Variant::new(name)
            .wgsl("fn main(i: u32) { data_set(i, 2u * data(i)); }")
            .group_size([size, 1, 1])
    };
    let kernel: Kernel = doubling([("plain", 64), ("huge", 4096), ("small", 8)].map(variant));
    let client = predicting(&gpu(), "20 huge 1\n90 small 1");
    // The selector alone knows no limits, and its answer must not stand in for a launch's.
    let problem = Problem::new(&kernel, [("height", 1), ("width", 20), ("data.len", 20)]).unwrap();
    assert_eq!(client.selector().select(&problem).unwrap().variant, "huge");
    let choice = double(&client, &kernel, 20);
    assert_says(
        choice,
        &["small: the library's nearest row", "huge  failed", "4096 is past the limit of 256"],
    );
}
