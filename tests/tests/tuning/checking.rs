//! Tuning never harms the caller's data, and never picks a variant that is wrong.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use dunnage::{Append, Atomic, Columns, DeviceData, f16};
use dunnage_host::tuning::{Choice, Outcome, Reason, Store};
use dunnage_host::{Error, Signature, Variant};

use crate::script::{Script, assert_says, double, doubling, gpu, kernel_of};

fn shader(name: &str, body: &str) -> Variant {
    Variant::new(name).wgsl(format!("fn main(i: u32) {{ {body} }}"))
}

fn two_ways(body: &str) -> [Variant; 2] {
    [shader("small", body).group_size([8, 1, 1]), shader("large", body)]
}

#[test]
fn a_fast_wrong_variant_loses_and_is_reported() {
    let (script, folder) = (Script::default(), tempfile::tempdir().unwrap());
    let wrong = Variant::new("wrong").rust(|arguments| arguments.write("data", &[2u32, 4, 7][..]));
    let kernel = doubling([script.variant("right", 5000), wrong]);
    let client = || script.client(Store::Folder(folder.path().into()));
    let choice = double(&client(), &kernel, 3);
    assert_says(
        choice,
        &[
            "right: the fastest",
            "wrong: data[2] has 0x7, against 0x6 from the reference, \"right\"",
        ],
    );
    assert_says(
        double(&client(), &kernel, 3),
        &["right: the fastest, from the cache", "wrong  failed"],
    );
}

#[test]
fn work_in_place_is_done_once_on_a_cold_cache() {
    let client = gpu();
    let mut data = client.upload(&vec![1u32, 2, 3]).unwrap().with_shape([1, 3]).unwrap();
    let kernel = doubling(two_ways("data_set(i, 2u * data(i));"));
    client.launch(&kernel).bind("data", &mut data).unwrap().run().unwrap();
    assert_eq!(client.read::<Vec<u32>>(&data).unwrap(), [2, 4, 6]);

    #[derive(DeviceData)]
    struct Total {
        sum: Atomic<u32>,
    }
    let signature = Signature::new("sum")
        .input::<[u32]>("ones")
        .shape(["n"])
        .in_out::<Total>("total")
        .items(["n"]);
    let kernel = kernel_of(signature, two_ways("total_sum_add(ones(i));"));
    let (ones, mut total) = (
        client.upload(&vec![1u32; 120]).unwrap(),
        client.upload(&Total { sum: Atomic(0) }).unwrap(),
    );
    let mut launch = client.launch(&kernel);
    launch.bind("ones", &ones).unwrap().bind("total", &mut total).unwrap();
    fn sendable<F: Future + Send>(future: F) -> F {
        future
    }
    pollster::block_on(sendable(launch.run_async())).unwrap();
    assert!(launch.choice().unwrap().trials.iter().all(|trial| trial.outcome.time().is_some()));
    assert_eq!(client.read::<Total>(&total).unwrap().sum.0, 120);
}

#[test]
fn a_variant_that_fills_half_is_rejected_even_if_the_buffer_holds_the_answer() {
    let variants =
        [shader("whole", "out_set(i, 0.0);"), shader("half", "if i < 32u { out_set(i, 0.0); }")];
    let (client, kernel) =
        (gpu(), kernel_of(Signature::new("clear").output::<[f32]>("out"), variants));
    let mut out = client.reserve::<f32>(64).unwrap();
    let choice = client.launch(&kernel).bind("out", &mut out).unwrap().choice().unwrap();
    assert_says(choice, &["whole: the fastest", "wrong: out[32] has NaN, against 0"]);
    assert_eq!(client.read::<Vec<f32>>(&out).unwrap(), [0.0; 64]);
}

#[test]
fn variants_that_fail_in_any_way_are_left_out_and_reported() {
    let kernel = doubling([
        shader("typo", "data_set(i, twice(i));"),
        shader("right", "data_set(i, 2u * data(i));"),
        shader("strays", "data_set(i + 1u, 0u);"),
        shader("huge", "data_set(i, 2u * data(i));").group_size([4096, 1, 1]),
        Variant::new("refuses").rust(|_| Err("not today".into())),
    ]);
    let choice = double(&gpu(), &kernel, 3);
    assert_eq!((&*choice.variant, choice.warnings.len()), ("right", 0));
    for (variant, cause) in
        [("typo", "twice"), ("strays", "index 3"), ("huge", "4096"), ("refuses", "not today")]
    {
        assert_says(choice.outcome(variant).unwrap(), &["failed", cause]);
    }
}

#[test]
fn inputs_that_fail_the_reference_are_not_held_against_it() {
    let script = Script::default();
    let refusing = |name| Variant::new(name).rust(|_| Err("bad input".into()));
    let client = script.client(Store::Memory);
    let kernel = doubling([refusing("reference"), script.variant("other", 1000)]);
    assert_says(double(&client, &kernel, 3), &["other: the fastest", "not cached"]);
    assert_eq!(client.selector().measurements(&kernel), []);

    let kernel = kernel_of(Signature::new("idle"), [refusing("a"), refusing("b")]);
    assert_says(client.launch(&kernel).run().unwrap_err(), &["bad input"]);
}

#[test]
fn a_fault_of_earlier_work_is_not_put_down_to_a_variant() {
    let (client, kernel) = (gpu(), doubling(two_ways("data_set(i, 2u * data(i));")));
    let mut data = client.reserve::<u32>(3).unwrap().with_shape([1, 3]).unwrap();
    client
        .launch(&kernel)
        .bind("data", &mut data)
        .unwrap()
        .variant("small")
        .unwrap()
        .items(4)
        .run()
        .unwrap();
    let outcome = client.launch(&kernel).bind("data", &mut data).unwrap().run();
    assert!(matches!(outcome, Err(Error::Fault(_))));
    let choice = double(&client, &kernel, 3);
    assert!(
        choice.reason == Reason::Measured
            && choice.trials.iter().all(|it| it.outcome.time().is_some())
    );
}

#[test]
fn a_variants_fault_reaches_no_sync_that_is_made_meanwhile() {
    let strays = shader("strays", "data_set(i, 2u * data(i)); data_set(9u, 0u);");
    let (client, kernel) =
        (gpu(), doubling([shader("right", "data_set(i, 2u * data(i));"), strays]));
    let mut data = client.reserve::<u32>(3).unwrap().with_shape([1, 3]).unwrap();
    let mut launch = client.launch(&kernel);
    let mut tuning = pin!(launch.bind("data", &mut data).unwrap().choice_async());
    let choice = loop {
        match tuning.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(choice) => break choice.unwrap(),
            Poll::Pending => client.sync().unwrap(),
        }
    };
    assert_says(choice.outcome("strays").unwrap(), &["failed", "index 9"]);
}

#[test]
fn appending_in_another_order_is_right_and_survives_being_timed() {
    let variants = [
        shader("up", "found_push(i);"),
        shader("down", "found_push(9u - i);"),
        shader("off", "found_push(i + 1u);"),
    ];
    let kernel =
        kernel_of(Signature::new("collect").in_out::<Append<u32>>("found").items([10]), variants);
    let client = gpu();
    let mut found = client.upload(&Append::<u32>::with_capacity(12)).unwrap();
    let mut launch = client.launch(&kernel);
    let choice = launch.bind("found", &mut found).unwrap().choice().unwrap();
    assert!(
        ["up", "down"].iter().all(|name| choice.outcome(name).unwrap().time().is_some()),
        "{choice}"
    );
    assert!(matches!(choice.outcome("off"), Some(Outcome::Wrong(_))), "{choice}");
    launch.run().unwrap();
    assert_eq!(client.read::<Append<u32>>(&found).unwrap().items.len(), 10);
}

/// Tunes a slow reference that writes `expected` against a fast variant that writes `actual`.
fn contest<T: DeviceData + Send + Sync + 'static>(
    settle: fn(Signature) -> Signature,
    expected: T,
    actual: T,
) -> Arc<Choice> {
    let script = Script::default();
    let client = script.client(Store::Memory);
    let mut out = client.upload(&expected).unwrap();
    let writing = |name, micros, value: T| {
        let script = script.clone();
        Variant::new(name).rust(move |arguments| {
            script.spend(micros);
            arguments.write("out", &value)
        })
    };
    let variants = [writing("reference", 5000, expected), writing("fast", 1000, actual)];
    let kernel = kernel_of(settle(Signature::new("write").output::<T>("out")), variants);
    client.launch(&kernel).bind("out", &mut out).unwrap().choice().unwrap()
}

#[test]
fn floats_may_differ_by_the_kernels_tolerance_and_no_more() {
    let expected = || vec![100.0f32, 0.0, f32::NAN, f32::INFINITY];
    let winner =
        |settle, actual: [f32; 4]| contest(settle, expected(), actual.to_vec()).variant.clone();
    assert_eq!(winner(|it| it, [100.005, -0.004, -f32::NAN, f32::INFINITY]), "fast");
    assert_eq!(winner(|it| it, [100.02, 0.0, f32::NAN, f32::INFINITY]), "reference");
    assert_eq!(winner(|it| it, [100.0, 0.0, 0.0, f32::INFINITY]), "reference");
    assert_eq!(winner(|it| it, [100.0, 0.0, f32::NAN, f32::MAX]), "reference");
    assert_eq!(winner(|it| it.tolerance(0.01), [100.5, 0.0, f32::NAN, f32::INFINITY]), "fast");
    assert_eq!(winner(Signature::variants_differ, [1.0; 4]), "fast");
}

#[test]
fn outputs_of_any_type_are_compared_field_by_field() {
    #[derive(DeviceData)]
    struct Body {
        position: f32,
        mass: f32,
    }
    #[derive(DeviceData)]
    enum Note {
        Weights(Vec<f16>),
        _Empty,
    }
    #[derive(DeviceData)]
    struct World {
        name: String,
        systems: Vec<Vec<Body>>,
        columns: Columns<Body>,
        note: Note,
        last: Option<f64>,
    }
    let world = |change: fn(&mut World)| {
        let body = || Body { position: 1e6, mass: 1e-3 };
        let (systems, columns) = (vec![vec![], vec![body(), body()]], Columns(vec![body()]));
        let mut world = World {
            name: "ab".into(),
            systems,
            columns,
            note: Note::Weights(vec![f16::ONE]),
            last: Some(1.0),
        };
        change(&mut world);
        world
    };
    let verdict = |change| {
        contest(|it| it, world(|_| {}), world(change)).outcome("fast").unwrap().to_string()
    };
    let close = verdict(|it| {
        (it.systems[1][0].position, it.columns.0[0].position) = (1e6 + 1.0, 1e6 + 1.0);
        (it.note, it.last) = (Note::Weights(vec![f16::from_bits(0x3C01)]), Some(1.00001));
    });
    assert_eq!(close, "1.00ms");
    assert_says(
        verdict(|it| it.systems[1][1].mass = 2e-3),
        &["out.systems[1][1] has 0.002, against 0.001"],
    );
    assert_says(verdict(|it| it.columns.0[0].mass = 2e-3), &["out.columns[0] has 0.002"]);
    assert_says(
        verdict(|it| it.note = Note::Weights(vec![f16::ZERO])),
        &["out.note.Weights.0[0] has 0"],
    );
    assert_says(verdict(|it| it.last = None), &["wrong: out.last differs"]);
    assert_says(verdict(|it| it.name = "ac".into()), &["wrong: out differs at byte 5"]);
}
