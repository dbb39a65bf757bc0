//! A client inside a program that has its own device, pipelines and submissions.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dunnage::layout::Layout;
use dunnage::rules::{Storage, Uniform};
use dunnage::wgsl::{Binding, Module, Space};
use dunnage::{Array, DeviceData, Snorm16, Vector, f16};
use dunnage_host::wgpu::{self, ShaderStages, VertexFormat};
use dunnage_host::{Buffer, Client, Kernel, Options, Signature, VertexLayout};

use crate::clients::{assert_fails_with, gpu, gpu_paths, open};

/// A client on a device that something else has opened.
fn guest_of(owner: &Client) -> Client {
    let (device, queue) = owner.wgpu().unwrap();
    Client::from_device(device, queue).unwrap()
}

/// Copies the first element of `from` to element `index` of `to`, by the caller's own command.
fn copy_first(
    encoder: &mut wgpu::CommandEncoder,
    from: &Buffer<Array<u32>>,
    to: &Buffer<Array<u32>>,
    index: u64,
) {
    let (from, to) = (from.elements_slice("").unwrap(), to.elements_slice("").unwrap());
    encoder.copy_buffer_to_buffer(
        from.buffer(),
        from.offset(),
        to.buffer(),
        to.offset() + 4 * index,
        4,
    );
}

/// Changes `value` in three ways, and has `observe` copy it out after each.
fn change_and_observe(
    client: &Client,
    value: &mut Buffer<Array<u32>>,
    observe: impl Fn(&Buffer<Array<u32>>, u64),
) {
    let double = Kernel::new(Signature::new("double").in_out::<[u32]>("data"))
        .wgsl("fn main(i: u32) { data_set(i, 2u * data(i)); }");
    observe(value, 0);
    client.write(value, &vec![5u32; 20_000]).unwrap();
    observe(value, 1);
    client.launch(&double).bind("data", &mut *value).unwrap().run().unwrap();
    observe(value, 2);
    client.update(value, |update| update.set("[0]", &7u32)).unwrap();
    observe(value, 3);
}

#[test]
fn our_work_is_in_order_with_the_callers_own_submissions() {
    for owner in gpu_paths() {
        let (client, (device, queue)) = (guest_of(&owner), owner.wgpu().unwrap());
        let (mut value, seen) =
            (client.upload(&vec![1u32; 20_000]).unwrap(), client.reserve::<u32>(4).unwrap());
        change_and_observe(&client, &mut value, |value, index| {
            let mut encoder = device.create_command_encoder(&Default::default());
            copy_first(&mut encoder, value, &seen, index);
            queue.submit([encoder.finish()]);
        });
        assert_eq!(client.read::<Vec<u32>>(&seen).unwrap(), [1, 5, 10, 7]);
    }
}

#[test]
fn the_callers_commands_are_recorded_in_order_inside_a_batch() {
    for owner in gpu_paths() {
        let client = guest_of(&owner);
        let (mut value, seen) =
            (client.upload(&vec![1u32; 20_000]).unwrap(), client.reserve::<u32>(4).unwrap());
        let observe = |value: &_, index| {
            client.record(|encoder| copy_first(encoder, value, &seen, index)).unwrap()
        };
        let batch = client.batch(|| {
            change_and_observe(&client, &mut value, observe);
            Ok(())
        });
        batch.unwrap();
        assert_eq!(client.read::<Vec<u32>>(&seen).unwrap(), [1, 5, 10, 7]);
    }
}

#[test]
fn the_wgpu_buffer_changes_only_when_the_value_outgrows_it() {
    for client in gpu_paths() {
        let mut buffer = client.upload_as::<Storage, _>(&vec![1u32; 10]).unwrap();
        let first = buffer.wgpu_buffer().unwrap().clone();
        let mut write = |len| {
            client.write(&mut buffer, &vec![2u32; len]).unwrap();
            let wgpu::BindingResource::Buffer(binding) = buffer.binding().unwrap() else {
                unreachable!()
            };
            (*binding.buffer == first, binding.size.unwrap().get(), buffer.generation())
        };
        assert_eq!(
            [write(10), write(3), write(1000)],
            [(true, 40, 0), (true, 12, 1), (false, 4000, 2)]
        );
        client.sync().unwrap();
        assert_ne!(
            *client.upload(&0u32).unwrap().wgpu_buffer().unwrap(),
            first,
            "a lent buffer was pooled"
        );
    }
}

#[test]
fn the_callers_error_handlers_are_left_alone() {
    let owner = gpu();
    let (device, _) = owner.wgpu().unwrap();
    let [errors, losses] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let (on_error, on_loss) = (errors.clone(), losses.clone());
    device.on_uncaptured_error(Arc::new(move |_| _ = on_error.fetch_add(1, Ordering::Relaxed)));
    device.set_device_lost_callback(move |_, _| _ = on_loss.fetch_add(1, Ordering::Relaxed));

    let client = guest_of(&owner);
    let refused = Kernel::new(Signature::new("halves")).wgsl("enable f16; fn main() {}");
    assert_fails_with(client.launch(&refused).items(1).run(), &["f16"]);
    assert_eq!(errors.load(Ordering::Relaxed), 0);

    let buffer = client.reserve::<u32>(1).unwrap();
    let recorded =
        client.record(|encoder| encoder.clear_buffer(buffer.wgpu_buffer().unwrap(), 1, None));
    assert_eq!(errors.load(Ordering::Relaxed), 1);
    assert_fails_with(recorded, &["the device refused"]);
    client.sync().unwrap();

    device.destroy();
    assert_fails_with(client.sync(), &["lost"]);
    _ = device.poll(wgpu::PollType::wait_indefinitely());
    assert_eq!(losses.load(Ordering::Relaxed), 1);
}

/// The caller's own compute pipeline, with one bind group.
fn pipeline(
    device: &wgpu::Device,
    source: &str,
    immediate_size: u32,
    bindings: Vec<(wgpu::BindGroupLayoutEntry, wgpu::BindingResource<'_>)>,
) -> (wgpu::ComputePipeline, wgpu::BindGroup) {
    let entries = &bindings.iter().map(|(entry, _)| *entry).collect::<Vec<_>>();
    let layout =
        &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let entry = |(entry, resource): (wgpu::BindGroupLayoutEntry, _)| wgpu::BindGroupEntry {
        binding: entry.binding,
        resource,
    };
    let entries = &bindings.into_iter().map(entry).collect::<Vec<_>>();
    let layouts = wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(layout)],
        immediate_size,
    };
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layouts)),
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    (
        pipeline,
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
    )
}

#[test]
fn records_lie_at_the_devices_own_offset_alignment_and_a_shader_sees_each() {
    const SOURCE: &str = "
        @group(0) @binding(0) var<uniform> digit: u32;
        @group(0) @binding(1) var<storage, read_write> number: u32;
        @compute @workgroup_size(1) fn main() { number = number * 10u + digit; }";
    let three = gpu().upload_records::<Uniform, _>(&[1u32, 2, 3]).unwrap();
    assert_eq!(three.offsets().collect::<Vec<_>>(), [0, 256, 512]);
    assert_eq!(three.offset(3), None);

    for client in [gpu(), open(&Options::default())] {
        let (device, _) = client.wgpu().unwrap();
        let mut digits = client.upload_records::<Uniform, _>(&[1u32, 2, 3]).unwrap();
        assert_eq!(digits.offset(1), Some(device.limits().min_uniform_buffer_offset_alignment));
        client.write_records(&mut digits, 2, &[3u32, 4, 5, 6, 7, 8, 9]).unwrap();
        assert_fails_with(
            client.write_records(&mut digits, 10, &[0u32]),
            &["record 10", "there are 9"],
        );
        assert_eq!(digits.generation(), 1);

        let number = client.upload_as::<Storage, _>(&0u32).unwrap();
        let bindings = vec![
            (
                digits.layout_entry(0, ShaderStages::COMPUTE, Space::Uniform),
                digits.binding().unwrap(),
            ),
            (
                number.layout_entry(1, ShaderStages::COMPUTE, Space::ReadWrite),
                number.binding().unwrap(),
            ),
        ];
        let (pipeline, bind_group) = pipeline(device, SOURCE, 0, bindings);
        let recorded = client.record(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            for offset in digits.offsets() {
                pass.set_bind_group(0, &bind_group, &[offset]);
                pass.dispatch_workgroups(1, 1, 1);
            }
        });
        recorded.unwrap();
        assert_eq!(client.read::<u32>(&number).unwrap(), 123_456_789);
    }
}

#[test]
fn a_shader_reads_immediates_and_a_device_without_them_says_so() {
    #[derive(DeviceData)]
    struct Push {
        bias: u32,
        terms: Vector<u32, 3>,
    }
    let push = Push { bias: 1, terms: Vector([20, 300, 4000]) };
    assert_fails_with(gpu().immediates(&push), &["32 is past the limit of 0", "IMMEDIATES"]);

    let client = open(&Options::default());
    let (bytes, sum) =
        (client.immediates(&push).unwrap(), client.upload_as::<Storage, _>(&0u32).unwrap());
    let layout = Layout::of::<Push, Storage>();
    let declared = Module::new()
        .binding(Binding::new("push", &layout).space(Space::Immediate))
        .generate()
        .unwrap();
    let source = format!(
        "{declared} @group(0) @binding(0) var<storage, read_write> sum: u32;
        @compute @workgroup_size(1) fn main() {{ sum = push.bias + dot(push.terms, vec3(1u)); }}"
    );
    let bindings = vec![(
        sum.layout_entry(0, ShaderStages::COMPUTE, Space::ReadWrite),
        sum.binding().unwrap(),
    )];
    let (pipeline, bind_group) =
        pipeline(client.wgpu().unwrap().0, &source, bytes.len() as u32, bindings);
    let recorded = client.record(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.set_immediates(0, &bytes);
        pass.dispatch_workgroups(1, 1, 1);
    });
    recorded.unwrap();
    assert_eq!(client.read::<u32>(&sum).unwrap(), 4321);
}

#[test]
fn vertex_attributes_follow_the_rust_type() {
    #[derive(DeviceData)]
    #[repr(C)]
    struct Vertex {
        position: glam::Vec3,
        normal: [Snorm16; 4],
        uv: [f16; 2],
        meta: bool,
        transform: glam::Mat3,
    }
    use std::mem::offset_of;
    let layout = VertexLayout::of::<Vertex>(3).unwrap();
    let buffer = layout.buffer_layout(wgpu::VertexStepMode::Vertex);
    let attributes: Vec<_> = buffer
        .attributes
        .iter()
        .map(|a| (a.shader_location, a.format, a.offset as usize))
        .collect();
    let expected = [
        (3, VertexFormat::Float32x3, offset_of!(Vertex, position)),
        (4, VertexFormat::Snorm16x4, offset_of!(Vertex, normal)),
        (5, VertexFormat::Float16x2, offset_of!(Vertex, uv)),
        (6, VertexFormat::Uint8, offset_of!(Vertex, meta)),
        (7, VertexFormat::Float32x3, offset_of!(Vertex, transform)),
        (8, VertexFormat::Float32x3, offset_of!(Vertex, transform) + 12),
        (9, VertexFormat::Float32x3, offset_of!(Vertex, transform) + 24),
    ];
    assert_eq!((&attributes[..], buffer.array_stride), (&expected[..], size_of::<Vertex>() as u64));
    dunnage_tests::compile(&format!(
        "{} @vertex fn main(v: VertexInput) -> @builtin(position) vec4f {{ return v.normal + v.transform_1.x; }}",
        layout.wgsl()
    ));
}

#[test]
fn a_type_that_vertex_fetches_cannot_read_is_refused_with_the_remedy() {
    assert_fails_with(VertexLayout::of::<(f32, [u8; 3])>(0), &["3 of u8", "1, 2 or 4"]);
    assert_fails_with(VertexLayout::of::<(f32, u8, [u8; 4])>(0), &["offset 5", "align = 4"]);
    assert_fails_with(VertexLayout::of::<[u16; 3]>(0), &["6", "multiple of 4"]);
    assert_fails_with(VertexLayout::of::<Option<f32>>(0), &["no vertex format"]);
    assert_fails_with(VertexLayout::of::<[f32; 1000]>(0), &["more locations"]);
}

#[test]
fn a_batch_holds_back_the_work_of_its_own_thread_only() {
    let client = gpu();
    let submissions = || client.launch_stats().submissions;
    let batch = client.batch(|| {
        client.record(|_| {})?;
        assert_eq!(submissions(), 0);
        std::thread::scope(|scope| _ = scope.spawn(|| client.record(|_| {}).unwrap()));
        assert!(submissions() > 0);
        Ok(())
    });
    batch.unwrap();
}
