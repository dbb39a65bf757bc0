//! Traces a mesh with materials on the GPU, and prints the picture. No struct is written twice and
//! no binding has a number.

use dunnage::{DeviceData, f16};
use dunnage_host::{Client, Failure, Kernel, Signature};
use dunnage_kernels::bvh::{Builder, Bvh, Mesh};
use glam::Vec3;

#[derive(DeviceData)]
enum Material {
    Diffuse { albedo: u8 },
    Glowing { strength: f16 },
}

#[derive(DeviceData)]
struct Scene {
    eye: Vec3,
    materials: Vec<Material>,
    bvh: Bvh,
}

fn trace(mesh: Mesh<'_>, materials: Vec<Material>) -> Result<Vec<f32>, Failure> {
    let scene =
        Scene { eye: Vec3::new(0.3, 0.2, 3.0), materials, bvh: Builder::default().mesh(mesh)? };
    let signature = Signature::new("shade").input::<Scene>("scene").output::<[f32]>("pixels");
    let kernel = Kernel::new(signature).wgsl(SHADER.to_owned() + &scene.bvh.wgsl("scene_bvh"));
    let gpu = Client::new()?;
    let (scene, mut pixels) = (gpu.upload(&scene)?, gpu.reserve::<f32>(64 * 24)?);
    gpu.launch(&kernel).bind("scene", &scene)?.bind("pixels", &mut pixels)?.run()?;
    Ok(gpu.read(&pixels)?)
}

const SHADER: &str = include_str!("traced_scene.wgsl");

fn main() -> Result<(), Failure> {
    let positions = [Vec3::Z, Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y];
    let pyramid =
        Mesh { positions: &positions, triangles: &[[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]] };
    let mut materials = Vec::from([250, 160, 90].map(|albedo| Material::Diffuse { albedo }));
    materials.push(Material::Glowing { strength: f16::ONE });
    for row in trace(pyramid, materials)?.chunks(64) {
        let shade = |light: &f32| char::from(b" .:-=+*#%@"[(light.min(1.0) * 9.0) as usize]);
        println!("{}", row.iter().map(shade).collect::<String>().trim_end());
    }
    Ok(())
}
