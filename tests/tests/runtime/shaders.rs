//! The kinds of source that a kernel can have, and what is said of a bad one.

use dunnage::rules::{Storage, Uniform};
use dunnage::{Atomic, DeviceData, Vector};
use dunnage_host::{Access, Client, Grid, Kernel, Limits, Planner, Result, Signature, Slot};

use crate::clients::{assert_fails_with, every_client, gpu};

#[test]
fn a_shader_sees_the_lengths_3_0_and_5() -> Result<()> {
    #[derive(DeviceData)]
    struct Three {
        a: Vec<u8>,
        b: Vec<f32>,
        c: Vec<u16>,
    }
    let kernel =
        Kernel::new(Signature::new("k").input::<Three>("v").output::<[u32; 3]>("seen").items([1]))
            .wgsl("fn main() { seen_set(array(v_a_len(), v_b_len(), v_c_len())); }");
    let client = gpu();
    let three = client.upload(&Three { a: vec![1; 3], b: vec![], c: vec![2; 5] })?;
    let mut seen = client.upload(&[9u32; 3])?;
    client.launch(&kernel).bind("v", &three)?.bind("seen", &mut seen)?.run()?;
    assert_eq!(client.read::<[u32; 3]>(&seen)?, [3, 0, 5]);
    Ok(())
}

#[test]
fn thirteen_arrays_run_under_a_limit_of_eight_bindings() -> Result<()> {
    type A = Vec<u32>;
    #[derive(DeviceData)]
    struct Many(A, A, A, A, A, A, A, A, A, A, A, A, A);
    let terms: Vec<_> = (0..13).map(|field| format!("many_{field}(0u)")).collect();
    let kernel =
        Kernel::new(Signature::new("k").input::<Many>("many").output::<u32>("sum").items([1]))
            .wgsl(format!("fn main() {{ sum_set({}); }}", terms.join(" + ")));
    let client = gpu();
    assert_eq!(client.info().limits.storage_bindings, 8);
    let [a, b, c, d, e, f, g, h, i, j, k, l, m] = std::array::from_fn(|bit| vec![1u32 << bit]);
    let many = client.upload(&Many(a, b, c, d, e, f, g, h, i, j, k, l, m))?;
    let mut sum = client.upload(&0u32)?;
    client.launch(&kernel).bind("many", &many)?.bind("sum", &mut sum)?.run()?;
    assert_eq!(client.read::<u32>(&sum)?, 0x1FFF);
    Ok(())
}

#[test]
fn an_empty_buffer_is_created_bound_and_read() {
    let add = dunnage_kernels::elementwise::add::<f32>();
    for client in every_client() {
        let (empty, mut sum) =
            (client.reserve::<f32>(0).unwrap(), client.reserve::<f32>(0).unwrap());
        let mut launch = client.launch(&add);
        launch.bind("a", &empty).unwrap().bind("b", &empty).unwrap().bind("sum", &mut sum).unwrap();
        launch.run().unwrap();
        assert!(client.read::<Vec<f32>>(&sum).unwrap().is_empty());
    }
}

#[test]
fn a_plain_entry_may_have_two_axes() {
    let signature = Signature::new("k").output::<[u32]>("image").shape(["height", "width"]);
    let kernel = Kernel::new(signature.items(["width", "height"]))
        .wgsl("fn main(pixel: vec2<u32>) { image_set(pixel.y * dim_width() + pixel.x, pixel.y * 10u + pixel.x); }");
    let client = gpu();
    let mut image = client.reserve::<u32>(6).unwrap().with_shape([2, 3]).unwrap();
    client.launch(&kernel).bind("image", &mut image).unwrap().run().unwrap();
    assert_eq!(client.read::<Vec<u32>>(&image).unwrap(), [0, 1, 2, 10, 11, 12]);
}

#[test]
fn a_standard_entry_keeps_its_barriers_and_sees_one_grid_past_65535_groups() {
    let source = "
        const SIZE = 2u;
        struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u }
        var<workgroup> ids: array<u32, SIZE>;
        @compute @workgroup_size(SIZE)
        fn run(in: Ids, @builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
            ids[local] = id.x;
            workgroupBarrier();
            if local == 0u && ids[1] == 2u * in.group.x + 1u && in.groups.x == 70000u {
                visits_add(in.group.x, 1u);
            }
        }";
    let kernel = Kernel::new(Signature::new("k").in_out::<[Atomic<u32>]>("visits")).wgsl(source);
    let client = gpu();
    let mut visits = client.reserve::<Atomic<u32>>(70_000).unwrap();
    let mut launch = client.launch(&kernel);
    launch.bind("visits", &mut visits).unwrap().grid(Grid::Groups([70_000, 1, 1])).run().unwrap();
    assert!(client.read::<Vec<Atomic<u32>>>(&visits).unwrap() == vec![Atomic(1); 70_000]);
}

const OWN_BINDINGS: &str = "
    struct Params { scale: f32 }
    @group(0) @binding(0) var<storage> a: array<f32>;
    @group(0) @binding(3) var<storage> b: array<f32>;
    @group(2) @binding(1) var<storage, read_write> c: array<f32>;
    @group(2) @binding(0) var<uniform> params: Params;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3<u32>) {
        if id.x < arrayLength(&c) { c[id.x] = a[id.x] * params.scale; }
    }";

#[test]
fn a_shader_that_declares_a_b_and_c_and_uses_a_and_c_runs_with_all_three_bound() {
    #[derive(DeviceData)]
    struct Params {
        scale: f32,
    }
    let slot = |name, access| Slot::new::<[f32], Storage>(name, access);
    let signature =
        Signature::new("own").slot(slot("a", Access::Input)).slot(slot("b", Access::Input));
    let kernel =
        Kernel::new(signature.slot(slot("c", Access::Output)).params_as::<Uniform, Params>())
            .wgsl(OWN_BINDINGS);
    let client = gpu();
    let a = client.upload_as::<Storage, _>(&vec![1.0f32, 2.0, 3.0]).unwrap();
    let mut c = client.reserve_as::<Storage, f32>(3).unwrap();
    let mut launch = client.launch(&kernel);
    assert_fails_with(launch.bind("d", &a), &[r#"["a", "b", "c"]"#]);
    launch.bind("a", &a).unwrap().bind("b", &a).unwrap().bind("c", &mut c).unwrap();
    launch.params_as::<Uniform, _>(&Params { scale: 2.0 }).unwrap().run().unwrap();
    assert_eq!(client.read::<Vec<f32>>(&c).unwrap(), [2.0, 4.0, 6.0]);
}

/// Plans one item of a kernel whose one slot is the array `data`.
fn plan_with<T: DeviceData>(access: Access, source: &str) -> Result<()> {
    let kernel =
        Kernel::new(Signature::new("mine").slot(Slot::new::<[T], Storage>("data", access)))
            .wgsl(source);
    Planner::new(Limits::default()).launch(&kernel).assume("data", [4])?.items(1).plan().map(drop)
}

#[test]
fn a_launch_checks_the_shaders_own_declarations() {
    let vertices = "@group(0) @binding(0) var<storage> data: array<vec3f>; fn main() {}";
    plan_with::<Vector<f32, 3>>(Access::Input, vertices).unwrap();
    assert_fails_with(
        plan_with::<[f32; 3]>(Access::Input, vertices),
        &["binding `data`", "12", "16"],
    );

    let written = "@group(0) @binding(0) var<storage, read_write> data: array<u32>; fn main() {}";
    assert_fails_with(plan_with::<u32>(Access::Input, written), &["`data` is an input"]);

    let stray = "@group(1) @binding(0) var<storage> other: u32; fn main() { _ = other; }";
    assert_fails_with(plan_with::<u32>(Access::Input, stray), &["`other`", "[\"data\"]"]);
}

#[test]
fn a_shader_error_is_shown_at_the_users_own_line() {
    let plan = |source| plan_with::<u32>(Access::InOut, source);
    let misspelt = "// One.\n@compute @workgroup_size(1)\nfn main(@builtin(workgroup_id) id: vec3u) { dota[0] = 1u; }";
    assert_fails_with(plan(misspelt), &["mine.wgsl:3:45", "`dota`", "@builtin(workgroup_id)"]);
    assert_fails_with(plan("fn main() {\n  data[0] = 1.5f;\n}"), &["mine.wgsl:2"]);
    assert_fails_with(plan("fn main() {\n  if true {\n}"), &["mine.wgsl:3"]);
    assert_fails_with(plan("fn other() {}"), &["no function \"main\"", "other"]);
    assert_fails_with(plan("fn main(x: f32) {}"), &["must take one u32"]);
    assert!(!plan("fn main() { \u{1b}[2J }").unwrap_err().to_string().contains('\u{1b}'));
}

#[test]
fn a_feature_that_the_device_lacks_is_an_error_from_the_launch() {
    let kernel =
        Kernel::new(Signature::new("halves")).wgsl("enable f16;\nfn main() { let x = 1.0h; }");
    let client = gpu();
    assert_fails_with(client.launch(&kernel).items(1).run(), &["\"halves\"", "f16"]);
    client.sync().unwrap();
}

/// Runs one item of `source`, whose own `var` is two words called `data`.
fn run_on_two_words(client: &Client, source: &str) -> Result<()> {
    let slot = Slot::new::<[u32], Storage>("data", Access::InOut);
    let kernel = Kernel::new(Signature::new("mine").slot(slot))
        .wgsl(format!("{source} fn main() {{ data[0] = 1u; }}"));
    let mut data = client.reserve_as::<Storage, u32>(2)?;
    client.launch(&kernel).bind("data", &mut data)?.items(1).run()
}

#[test]
fn a_group_number_past_the_limit_is_an_error() {
    let client = gpu();
    let at =
        |group| format!("@group({group}) @binding(0) var<storage, read_write> data: array<u32>;");
    run_on_two_words(&client, &at(3)).unwrap();
    assert_fails_with(run_on_two_words(&client, &at(9)), &["bind groups", "10", "limit of 4"]);
    client.sync().unwrap();
}

#[test]
fn a_buffer_smaller_than_the_shaders_own_type_is_refused_and_the_batch_survives() {
    let client = gpu();
    let queued = client.duplicate(&client.upload(&7u32).unwrap()).unwrap();
    let of =
        |len| format!("@group(0) @binding(0) var<storage, read_write> data: array<u32, {len}>;");
    run_on_two_words(&client, &of(2)).unwrap();
    assert_fails_with(run_on_two_words(&client, &of(3)), &["\"data\" with 12 bytes", "has 8"]);
    assert_eq!(client.read_bytes(&queued).unwrap(), 7u32.to_le_bytes());
}

#[test]
fn fields_and_slots_keep_names_that_generated_code_would_like() {
    #[derive(DeviceData)]
    struct Graph {
        offsets: Vec<u32>,
        words: Vec<u32>,
    }
    let signature = Signature::new("k")
        .input::<Graph>("graph")
        .input::<[u32]>("row")
        .output::<[u32]>("row_offsets");
    let kernel = Kernel::new(signature)
        .wgsl("fn main(i: u32) { row_offsets_set(i, graph_offsets(i) + graph_words(i) + row(i) + row_offsets(i)); }");
    let client = gpu();
    let value = Graph { offsets: vec![1], words: vec![20] };
    let graph = client.upload(&value).unwrap();
    let [row, mut sum] = [300u32, 4000].map(|word| client.upload(&vec![word]).unwrap());
    let mut launch = client.launch(&kernel);
    launch.bind("graph", &graph).unwrap().bind("row", &row).unwrap();
    launch.bind("row_offsets", &mut sum).unwrap().run().unwrap();
    assert_eq!(client.read::<Vec<u32>>(&sum).unwrap(), [4321]);
    dunnage_host::round_trip(&client, &value).unwrap();
}

#[test]
fn a_wrong_accessor_is_answered_with_those_that_exist() {
    #[derive(DeviceData)]
    struct Graph {
        edges: Vec<u32>,
        weights: Vec<f32>,
    }
    let plan = |body: &str| {
        let kernel = Kernel::new(Signature::new("k").input::<Graph>("graph"))
            .wgsl(format!("fn main() {{ {body}; }}"));
        Planner::new(Limits::default())
            .launch(&kernel)
            .assume("graph", [])?
            .items(1)
            .plan()
            .map(drop)
    };
    assert_fails_with(
        plan("_ = graph_weight(0)"),
        &["such as `graph_weights_len`, `graph_weights`"],
    );
    assert_fails_with(
        plan("_ = graph.edges[0]"),
        &["`graph` is reached by calling", "`graph_edges`"],
    );
    assert_fails_with(plan("graph_edges_set(0, 1)"), &["`graph` is an input"]);
}

#[test]
fn a_launch_sets_override_constants_and_a_workgroup_size_follows_them() {
    let kernel = Kernel::new(Signature::new("k").output::<[u32]>("seen")).wgsl(
        "override SIZE = 2u;
        @id(7) override BIAS: u32;
        override IS_DOUBLED = false;
        @compute @workgroup_size(SIZE, 1)
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
            seen_set(id.x, BIAS + (group.x << u32(IS_DOUBLED)));
        }",
    );
    let client = gpu();
    let run = |constants: &[(&str, f64)]| {
        let mut seen = client.reserve::<u32>(6)?;
        let mut launch = client.launch(&kernel);
        constants.iter().for_each(|&(name, value)| _ = launch.constant(name, value));
        launch.bind("seen", &mut seen)?.run()?;
        client.read::<Vec<u32>>(&seen)
    };
    assert_eq!(run(&[("BIAS", 10.0)]).unwrap(), [10, 10, 11, 11, 12, 12]);
    let all = [("SIZE", 3.0), ("BIAS", 1.0), ("IS_DOUBLED", 1.0), ("BIAS", 20.0)];
    assert_eq!(run(&all).unwrap(), [20, 20, 20, 22, 22, 22]);
    run(&[("BIAS", 10.0)]).unwrap();
    assert_eq!(client.launch_stats().pipelines, 2);

    assert_fails_with(run(&[]), &["\"k\"", "Missing value"]);
    assert_fails_with(run(&[("BIAS", -1.0)]), &["\"k\""]);
    assert_fails_with(run(&[("BIAS", 2.5)]), &["BIAS cannot be 2.5"]);
    assert_fails_with(run(&[("BIAS", f64::NAN)]), &["BIAS cannot be NaN"]);
    assert_fails_with(run(&[("BAIS", 1.0)]), &["no `override` named \"BAIS\"", "\"BIAS\""]);
    assert_fails_with(run(&[("BIAS", 1.0), ("SIZE", 0.0)]), &["cannot be 0"]);
    assert_fails_with(run(&[("BIAS", 1.0), ("SIZE", 1000.0)]), &["1000 is past the limit of 256"]);
}

#[test]
fn a_constant_needs_a_named_variant_since_tuning_does_not_know_of_it() {
    let variant = |name| {
        dunnage_host::Variant::new(name)
            .wgsl("override K = 4u; fn main(i: u32) { seen_set(i, K); }")
    };
    let kernel = Kernel::new(Signature::new("k").output::<[u32]>("seen"));
    let (client, kernel) = (gpu(), kernel.variant(variant("one")).variant(variant("two")));
    let mut seen = client.reserve::<u32>(1).unwrap();
    let mut launch = client.launch(&kernel);
    launch.bind("seen", &mut seen).unwrap().constant("K", 3);
    assert_fails_with(launch.run(), &["several variants", "`variant`"]);
    launch.variant("two").unwrap().run().unwrap();
    assert_eq!(client.read::<Vec<u32>>(&seen).unwrap(), [3]);
}
