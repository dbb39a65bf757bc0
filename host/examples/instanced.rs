//! Draws instanced meshes off screen. The device, the pipeline and the pass are the program's own;
//! dunnage supplies their vertices, indices, instances, per-draw uniforms and materials.
//!
//! `cargo run --release -p dunnage-host --example instanced -- picture.png`

use dunnage::layout::Layout;
use dunnage::rules::{Natural, Uniform};
use dunnage::wgsl::{Binding, Module, Space};
use dunnage::{DeviceData, Unorm8, Vector};
use dunnage_host::{Client, Kernel, Signature, VertexLayout, wgpu};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Colour = Vector<Unorm8, 4>;

const SIZE: u32 = 256;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const SHADER: &str = include_str!("instanced.wgsl");
const ORANGE: [u8; 4] = [240, 140, 30, 255];
const TEAL: [u8; 4] = [20, 160, 150, 255];
const WHITE: [u8; 4] = [255; 4];

#[derive(DeviceData)]
struct Vertex {
    position: Vector<f32, 2>,
}

#[derive(DeviceData)]
struct Instance {
    centre: Vector<f32, 2>,
    material: u8,
}

#[derive(DeviceData)]
struct Mesh {
    vertices: Vec<Vertex>,
    indices: Vec<u16>,
}

#[derive(DeviceData)]
enum Material {
    Flat { colour: Colour },
    Split { left: Colour, right: Colour },
}

#[derive(DeviceData)]
struct Scene {
    scale: f32,
    materials: Vec<Material>,
    meshes: Vec<Mesh>,
}

#[derive(DeviceData)]
struct Draw {
    offset: Vector<f32, 2>,
}

fn scene() -> Scene {
    let mesh = |corners: &[[f32; 2]], indices: &[u16]| Mesh {
        vertices: corners.iter().map(|&corner| Vertex { position: Vector(corner) }).collect(),
        indices: indices.into(),
    };
    let triangle = mesh(&[[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]], &[0, 1, 2]);
    let square = mesh(&[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]], &[0, 1, 2, 0, 2, 3]);
    let [orange, teal, white] = [ORANGE, TEAL, WHITE].map(|colour| Vector(colour.map(Unorm8)));
    let materials =
        vec![Material::Flat { colour: orange }, Material::Split { left: teal, right: white }];
    Scene { scale: 0.2, materials, meshes: vec![triangle, square] }
}

fn pipeline(
    device: &wgpu::Device,
    bindings: &wgpu::BindGroupLayout,
) -> Result<wgpu::RenderPipeline> {
    let (scene, draw) = (Layout::of::<Scene, Natural>(), Layout::of::<Draw, Uniform>());
    let module =
        Module::new().binding(Binding::new("scene", &scene)).binding(Binding::new("draw", &draw));
    let vertex = VertexLayout::of::<Vertex>(0)?;
    let instance = VertexLayout::of::<Instance>(vertex.next_location())?;
    let source = format!(
        "{SHADER}{}{}{}",
        vertex.wgsl(),
        instance.wgsl(),
        module.used_by(SHADER).generate()?
    );
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });

    let layout = wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(bindings)],
        ..Default::default()
    };
    let buffers = &[
        Some(vertex.buffer_layout(wgpu::VertexStepMode::Vertex)),
        Some(instance.buffer_layout(wgpu::VertexStepMode::Instance)),
    ];
    let (entry_point, targets) = (None, &[Some(FORMAT.into())]);
    Ok(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point,
            compilation_options: Default::default(),
            buffers,
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }))
}

/// A row of triangles above a row of squares.
fn draw(device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::Texture) -> Result<()> {
    let (gpu, world) = (Client::from_device(device, queue)?, scene());
    let scene = gpu.upload(&world)?;
    let draws =
        gpu.upload_records::<Uniform, _>(&[0.5, -0.5].map(|y| Draw { offset: Vector([0.0, y]) }))?;
    let mut instances = gpu.reserve::<Instance>(4)?;
    let arrange = Kernel::new(Signature::new("arrange").output::<[Instance]>("row"))
        .wgsl("fn main(i: u32) { row_set(i, Instance(vec2(0.5 * f32(i) - 0.75, 0.0), i % 2u)); }");
    gpu.launch(&arrange).bind("row", &mut instances)?.run()?;

    let stages = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries = &[
        scene.layout_entry(0, stages, Space::Read),
        draws.layout_entry(1, stages, Space::Uniform),
    ];
    let layout =
        &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let entries = &[
        wgpu::BindGroupEntry { binding: 0, resource: scene.binding()? },
        wgpu::BindGroupEntry { binding: 1, resource: draws.binding()? },
    ];
    let bind_group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });

    let mut encoder = device.create_command_encoder(&Default::default());
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            ..Default::default()
        },
    };
    let color_attachments = &[Some(attachment)];
    let mut pass = encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    pass.set_pipeline(&pipeline(device, layout)?);
    pass.set_vertex_buffer(1, instances.elements_slice("")?);
    for (index, offset) in draws.offsets().enumerate() {
        pass.set_bind_group(0, &bind_group, &[offset]);
        pass.set_vertex_buffer(0, scene.elements_slice(&format!("meshes[{index}].vertices"))?);
        let indices = scene.elements_slice(&format!("meshes[{index}].indices"))?;
        pass.set_index_buffer(indices, wgpu::IndexFormat::Uint16);
        pass.draw_indexed(0..world.meshes[index].indices.len() as u32, 0, 0..4);
    }
    drop(pass);
    queue.submit([encoder.finish()]);
    Ok(())
}

/// Opens a device, has [`draw`] fill a texture, and returns its pixels.
async fn render() -> Result<Vec<[u8; 4]>> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = instance.request_adapter(&Default::default()).await;
    let adapter = adapter.map_err(|cause| dunnage_host::Error::NoAdapter(cause.to_string()))?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    let size = wgpu::Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: 1 };
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    draw(&device, &queue, &target)?;

    let gpu = Client::from_device(&device, &queue)?;
    let pixels = gpu.reserve::<[u8; 4]>((SIZE * SIZE) as usize)?;
    let slice = pixels.elements_slice("")?;
    let layout = wgpu::TexelCopyBufferLayout {
        offset: slice.offset(),
        bytes_per_row: Some(4 * SIZE),
        rows_per_image: None,
    };
    let destination = wgpu::TexelCopyBufferInfo { buffer: slice.buffer(), layout };
    gpu.record(|encoder| {
        encoder.copy_texture_to_buffer(target.as_image_copy(), destination, size)
    })?;
    Ok(gpu.read_async(&pixels).await?)
}

fn main() -> Result<()> {
    let path = std::env::args().nth(1).unwrap_or("instanced.png".into());
    let (pixels, mut file) = (pollster::block_on(render())?, Vec::new());
    let mut encoder = png::Encoder::new(&mut file, SIZE, SIZE);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    std::fs::write(&path, file)?;
    println!("wrote {path:?}");
    Ok(())
}

#[test]
fn each_instance_has_its_mesh_its_place_and_its_material() {
    const BLACK: [u8; 4] = [0, 0, 0, 255];
    let pixels = pollster::block_on(render()).unwrap();
    let at = |x: usize, y: usize| pixels[y * SIZE as usize + x];
    // Centres are 64 pixels apart, and each shape reaches 25 pixels from its own.
    for (column, [left, right]) in [[ORANGE; 2], [TEAL, WHITE]].repeat(2).into_iter().enumerate() {
        let x = 32 + 64 * column;
        assert_eq!([at(x - 5, 70), at(x + 5, 70)], [left, right], "triangle {column}");
        assert_eq!([at(x - 20, 44), at(x + 20, 44)], [BLACK; 2], "beside triangle {column}");
        assert_eq!([at(x - 20, 172), at(x + 20, 172)], [left, right], "square {column}");
        assert_eq!([at(x - 29, 192), at(x, 128)], [BLACK; 2], "beside square {column}");
    }
}
