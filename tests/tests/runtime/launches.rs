//! The launch context, on a kernel with slots of shapes [3, 4], [6, 7, 8] and [10, 16].

use dunnage::{Append, Array, DeviceData};
use dunnage_host::{
    Buffer, Client, Clock, Error, Kernel, LaunchProblem, Result, Signature, Variant,
};
use dunnage_kernels::elementwise;

use crate::clients::{assert_fails_with, every_client, gpu};

/// Spreads `x` over `y` by way of `work`, which must start as zeros.
fn spread() -> Kernel {
    let signature = Signature::new("spread").input::<[f32]>("x").shape([3, 4]);
    let signature = signature.scratch::<[f32]>("work").shape([6, 7, 8]);
    Kernel::new(signature.output::<[f32]>("y").shape([10, 16]))
        .wgsl(
            "fn main(i: u32) {
                work_set(i, work(i) + x(i % 12u));
                y_set(i, work(i) + f32(work_len()));
            }",
        )
        .rust(|arguments| {
            let (x, mut work): (Vec<f32>, Vec<f32>) =
                (arguments.read("x")?, arguments.read("work")?);
            (0..160).for_each(|i| work[i] += x[i % 12]);
            arguments.write(
                "y",
                &work[..160].iter().map(|w| w + work.len() as f32).collect::<Vec<_>>(),
            )?;
            arguments.write("work", &work)
        })
}

fn counting(client: &Client, shape: &[u32]) -> Buffer<Array<f32>> {
    let values: Vec<f32> = (0..shape.iter().product()).map(|i: u32| i as f32).collect();
    client.upload(&values).unwrap().with_shape(shape).unwrap()
}

fn spread_result() -> Vec<f32> {
    (0..160).map(|i| (i % 12 + 6 * 7 * 8) as f32).collect()
}

#[test]
fn the_kernel_sees_the_callers_values_under_the_callers_names() {
    for client in every_client() {
        let (kernel, x, mut y) =
            (spread(), counting(&client, &[3, 4]), counting(&client, &[10, 16]));
        let mut launch = client.launch(&kernel);
        launch.map_names([("image", "x"), ("result", "y"), ("bias", "b")]);
        assert!(launch.uses("image") && launch.uses("work"));
        assert!(!launch.uses("bias") && !launch.uses("nonsense"));
        assert_eq!(launch.open_slots(), ["image", "work", "result"]);
        launch.bind("image", &x).unwrap();
        assert_eq!(launch.open_slots(), ["work", "result"]);
        launch.bind("result", &mut y).unwrap().run().unwrap();
        assert_eq!(client.read::<Vec<f32>>(&y).unwrap(), spread_result(), "{client:?}");
    }
}

#[test]
fn an_unknown_or_unused_name_lists_the_known_ones() {
    let (client, kernel) = (Client::cpu(), spread());
    let x = counting(&client, &[3, 4]);
    let mut launch = client.launch(&kernel);
    launch.map_names([("image", "x"), ("bias", "b")]);
    let known = r#"["image", "work", "y"]"#;
    assert_fails_with(launch.bind("z", &x), &["no slot is named \"z\"", known]);
    assert_fails_with(launch.bind("bias", &x), &["\"bias\" is not used", known]);
    assert_fails_with(launch.variant("fast"), &["no variant", "default"]);
}

#[test]
fn binding_checks_type_shape_access_and_aliasing() {
    for client in every_client() {
        let kernel = spread();
        let integers = client.reserve::<u32>(12).unwrap().with_shape([3, 4]).unwrap();
        let [wide, x, y] = [[3, 5], [3, 4], [10, 16]].map(|shape| counting(&client, &shape));
        let mut launch = client.launch(&kernel);
        assert_fails_with(
            launch.bind("x", &integers),
            &["takes [f32]", "given [u32]", "[]` is stored as u32, and wanted as f32"],
        );
        assert_fails_with(launch.bind("x", &wide), &["takes shape [3, 4]", "given [3, 5]"]);
        assert_fails_with(launch.bind("y", &y), &["writes \"y\"", "&mut"]);
        launch.bind("x", &x).unwrap();
        assert_fails_with(launch.bind("y", &x), &["bound to \"x\" too"]);
        assert_eq!(launch.open_slots(), ["work", "y"]);
    }
}

#[test]
fn a_missing_slot_is_an_error_that_leaves_the_launch_usable() {
    for client in every_client() {
        let (kernel, x, mut y) =
            (spread(), counting(&client, &[3, 4]), counting(&client, &[10, 16]));
        let mut launch = client.launch(&kernel);
        let error = launch.bind("y", &mut y).unwrap().run().unwrap_err();
        let expected = LaunchProblem::Missing { names: vec!["x".into()] };
        assert!(matches!(error, Error::Launch { problem, .. } if problem == expected));
        launch.bind("x", &x).unwrap().run().unwrap();
        assert_eq!(client.read::<Vec<f32>>(&y).unwrap(), spread_result());
    }
}

#[test]
fn scratch_is_lent_zeroed_for_the_launch_alone_and_nothing_else_is_allocated() {
    for client in every_client() {
        let (kernel, x, mut y) =
            (spread(), counting(&client, &[3, 4]), counting(&client, &[10, 16]));
        client.sync().unwrap();
        let before = client.memory_stats();
        let mut launch = client.launch(&kernel);
        let plan = launch.bind("x", &x).unwrap().bind("y", &mut y).unwrap().plan().unwrap();
        assert_eq!((plan.scratch_bytes(), client.memory_stats()), (1360, before));
        launch.run().unwrap();
        client.sync().unwrap();
        let after_one = client.memory_stats();
        assert_eq!(after_one.used_bytes, before.used_bytes);
        launch.run().unwrap();
        assert_eq!(client.memory_stats().allocations, after_one.allocations, "{client:?}");
        assert_eq!(client.read::<Vec<f32>>(&y).unwrap(), spread_result());
    }
}

#[test]
fn the_callers_buffers_are_used_where_they_are() {
    for client in every_client() {
        let (kernel, x, mut y) =
            (spread(), counting(&client, &[3, 4]), counting(&client, &[10, 16]));
        let mut work = client.reserve::<f32>(336).unwrap().with_shape([6, 7, 8]).unwrap();
        let before = client.memory_stats();
        let mut launch = client.launch(&kernel);
        launch.bind("x", &x).unwrap().bind("work", &mut work).unwrap().bind("y", &mut y).unwrap();
        launch.run().unwrap();
        assert_eq!(client.memory_stats(), before);
        assert_eq!(client.read::<Vec<f32>>(&work).unwrap()[13], 1.0);
    }
}

#[derive(DeviceData)]
struct Scale {
    negate: bool,
    factor: f32,
}

fn scaled_row_sums() -> Kernel {
    let signature = Signature::new("row_sums").input::<[f32]>("matrix").shape(["rows", "columns"]);
    Kernel::new(signature.output::<[f32]>("sums").shape(["rows"]).dims(["skip"]).params::<Scale>())
        .wgsl(
            "fn main(row: u32) {
                var sum = 0.0;
                for (var c = dim_skip(); c < dim_columns(); c++) { sum += matrix(row * dim_columns() + c); }
                sums_set(row, select(sum, -sum, params_negate()) * params_factor());
            }",
        )
        .rust(|arguments| {
            let (matrix, scale): (Vec<f32>, Scale) = (arguments.read("matrix")?, arguments.params()?);
            let (columns, skip) = (arguments.dim("columns")? as usize, arguments.dim("skip")? as usize);
            let factor = if scale.negate { -scale.factor } else { scale.factor };
            let sums = matrix.chunks(columns).map(|row| row[skip..].iter().sum::<f32>() * factor);
            arguments.write("sums", &sums.collect::<Vec<_>>())
        })
}

#[test]
fn symbolic_shapes_are_solved_from_what_is_bound() {
    for client in every_client() {
        let (kernel, matrix) = (scaled_row_sums(), counting(&client, &[2, 3]));
        let (mut three, mut sums) = (counting(&client, &[3]), counting(&client, &[2]));
        let mut launch = client.launch(&kernel);
        launch.bind("matrix", &matrix).unwrap();
        assert_fails_with(launch.bind("sums", &mut three), &["[rows = 2]", "given [3]"]);
        assert_fails_with(launch.dim("rows", 5), &["set to 5", "make it 2"]);
        assert_fails_with(launch.bind("sums", &mut sums).unwrap().run(), &["params"]);
        assert_fails_with(launch.params(&1.0f32), &["takes Scale", "given f32"]);
        assert_fails_with(
            launch.params(&Scale { negate: true, factor: 2.0 }).unwrap().run(),
            &["`skip`"],
        );
        launch.dim("skip", 1).unwrap().run().unwrap();
        assert_eq!(client.read::<Vec<f32>>(&sums).unwrap(), [-6.0, -18.0]);
    }
}

#[test]
fn thousands_of_launches_each_get_their_own_parameters_in_order() -> Result<()> {
    let kernel =
        Kernel::new(Signature::new("mix").in_out::<u32>("hash").params::<u32>().items([1]))
            .wgsl("fn main() { hash_set(hash() * 31u + params()); }");
    let client = gpu();
    let mut hash = client.upload(&0u32)?;
    let steps = (0..5000u32).map(|step| step / 2);
    for step in steps.clone() {
        client.launch(&kernel).bind("hash", &mut hash)?.params(&step)?.run()?;
    }
    let expected = steps.fold(0u32, |hash, step| hash.wrapping_mul(31).wrapping_add(step));
    assert_eq!(client.read::<u32>(&hash)?, expected);
    Ok(())
}

#[test]
fn a_host_function_is_a_kernel_on_every_back_end() {
    let sort = Kernel::new(Signature::new("sort").in_out::<[u32]>("keys").input::<u32>("bias"))
        .rust(|arguments| {
            let (mut keys, bias): (Vec<u32>, u32) =
                (arguments.read("keys")?, arguments.read("bias")?);
            keys.sort_unstable();
            arguments.write("keys", &keys.iter().map(|key| key + bias).collect::<Vec<_>>())
        });
    for client in every_client() {
        let (mut keys, bias) =
            (client.upload(&vec![3u32, 1, 2]).unwrap(), client.upload(&10u32).unwrap());
        let mut launch = client.launch(&sort);
        launch.bind("keys", &mut keys).unwrap().bind("bias", &bias).unwrap().run().unwrap();
        pollster::block_on(launch.run_async()).unwrap();
        assert_eq!(client.read::<Vec<u32>>(&keys).unwrap(), [21, 22, 23]);
    }
}

#[test]
fn a_rust_form_that_fails_or_is_missing_is_an_error() {
    let signature = Signature::new("k").in_out::<[u32]>("data");
    let client = Client::cpu();
    let mut data = client.upload(&vec![1u32]).unwrap();
    let mut run = |kernel: Kernel| client.launch(&kernel).bind("data", &mut data)?.run();
    let kernel = Kernel::new(signature);
    assert_fails_with(run(kernel.clone().wgsl("fn main() {}")), &["no Rust form"]);
    assert_fails_with(
        run(kernel.clone().rust(|a| a.write("data", &vec![1u32, 2]))),
        &["8 bytes", "12"],
    );
    assert_fails_with(run(kernel.rust(|a| a.read::<Vec<f32>>("data").map(drop))), &["holds [u32]"]);
}

#[test]
fn a_rust_form_may_append_but_not_trade_one_arrays_length_for_anothers() {
    type Lists = (Vec<u32>, Vec<u32>, Append<u32>);
    let lists = |first: &[u32], second: &[u32], items: &[u32]| -> Lists {
        (first.into(), second.into(), Append { items: items.into(), capacity: 2 })
    };
    let client = Client::cpu();
    let mut data = client.upload(&lists(&[1, 2], &[3], &[])).unwrap();
    let mut write = |value: Lists| {
        let kernel = Kernel::new(Signature::new("k").in_out::<Lists>("data"))
            .rust(move |arguments| arguments.write("data", &value));
        client.launch(&kernel).bind("data", &mut data)?.run()
    };
    write(lists(&[4, 5], &[6], &[7])).unwrap();
    assert_fails_with(write(lists(&[1], &[2, 3], &[])), &["length of an array in `data`"]);
    assert_eq!(client.read::<Lists>(&data).unwrap(), lists(&[4, 5], &[6], &[7]));
}

#[test]
fn a_variant_is_chosen_by_name() -> Result<()> {
    let fill = |value| {
        Variant::new(format!("fill {value}"))
            .wgsl(format!("fn main(i: u32) {{ data_set(i, {value}u); }}"))
    };
    let kernel = Kernel::new(Signature::new("fill").output::<[u32]>("data"))
        .variant(fill(1))
        .variant(fill(2));
    let client = gpu();
    let mut data = client.reserve::<u32>(2)?;
    client.launch(&kernel).bind("data", &mut data)?.variant("fill 2")?.run()?;
    assert_eq!(client.read::<Vec<u32>>(&data)?, [2, 2]);
    Ok(())
}

#[test]
fn a_timed_rehearsal_runs_every_repeat_and_leaves_the_callers_buffers_alone() {
    let kernel = Kernel::new(Signature::new("count").in_out::<[u32]>("data"))
        .wgsl("fn main(i: u32) { data_set(i, data(i) + 1u); }")
        .rust(|arguments| {
            arguments.write("data", &vec![arguments.read::<Vec<u32>>("data")?[0] + 1])
        });
    for client in every_client() {
        let mut data = client.upload(&vec![5u32]).unwrap();
        let mut launch = client.launch(&kernel);
        launch.bind("data", &mut data).unwrap();
        let mut stand_in = client.duplicate(launch.buffer("data").unwrap()).unwrap();
        let timing = launch.rehearsal().bind("data", &mut stand_in).unwrap().time(300).unwrap();
        assert_eq!(timing.clock == Clock::Device, client.info().timestamps);
        assert!(!timing.elapsed.is_zero());
        assert_eq!(client.read_bytes(&stand_in).unwrap()[4..], 305u32.to_le_bytes());
        assert_eq!(client.read::<Vec<u32>>(&data).unwrap(), [5]);
    }
}

#[test]
fn add_then_relu_agrees_with_arithmetic_on_every_back_end() -> Result<()> {
    for client in every_client() {
        let (a, mut sum) = (counting(&client, &[32, 24]), counting(&client, &[32, 24]));
        let b = client.upload(&vec![-100.0f32; 768])?.with_shape([32, 24])?;
        let kernel = elementwise::add_relu();
        let mut launch = client.launch(&kernel);
        launch.bind("a", &a)?.bind("b", &b)?.bind("sum", &mut sum)?.run()?;
        let expected: Vec<f32> = (0..768u16).map(|i| i.saturating_sub(100).into()).collect();
        assert_eq!(client.read::<Vec<f32>>(&sum)?, expected);
    }
    Ok(())
}

#[test]
fn a_malformed_signature_is_an_error_on_every_back_end() {
    let cases = [
        (Signature::new("k").scratch::<u32>("a").scratch::<u32>("a"), "declared twice"),
        (Signature::new("k").scratch::<u32>("a b"), "is not a name"),
        (Signature::new("k").scratch::<[u32]>("a"), "needs a shape"),
        (Signature::new("k").shape([1]), "before any slot"),
    ];
    for client in [gpu(), Client::cpu()] {
        for (signature, problem) in &cases {
            let kernel = Kernel::new(signature.clone()).wgsl("fn main() {}").rust(|_| Ok(()));
            assert_fails_with(client.launch(&kernel).items(1).run(), &[problem]);
        }
    }
}

#[test]
fn launches_share_one_pipeline_one_bind_group_and_few_submissions() {
    let client = gpu();
    let (input, mut sum) = (counting(&client, &[8]), counting(&client, &[8]));
    let kernel = elementwise::add::<f32>();
    for round in 0..1000 {
        // A kernel that is built afresh is still not compiled again.
        let fresh = (round % 100 == 0).then(elementwise::add::<f32>);
        let mut launch = client.launch(fresh.as_ref().unwrap_or(&kernel));
        launch.bind("a", &input).unwrap().bind("b", &input).unwrap();
        launch.bind("sum", &mut sum).unwrap().run().unwrap();
    }
    client.sync().unwrap();
    let stats = client.launch_stats();
    assert_eq!((stats.launches, stats.pipelines, stats.bind_groups), (1000, 1, 1));
    assert!(stats.submissions <= 5, "{stats:?}");
}
