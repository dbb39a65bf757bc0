//! What the page does. Every wait is the runtime's `_async` form, since a browser's thread cannot block.

use dunnage::{Append, DeviceData, f16};
use dunnage_host::{Client, Kernel, Options, Signature, round_trip_async};
use dunnage_kernels::gemm::{self, Product, Scale};
use dunnage_kernels::render::{self, Frame, Model};
use glam::{UVec2, Vec3};
use wasm_bindgen::prelude::*;

#[derive(DeviceData)]
enum Cargo {
    Empty,
    Drum { litres: f16, is_sealed: bool },
    Crate { label: String, sizes: Vec<[u16; 3]> },
}

#[derive(DeviceData)]
struct Manifest {
    voyage: u64,
    holds: Vec<Vec<Cargo>>,
    damaged: Append<i8>,
}

#[wasm_bindgen]
pub struct Demo {
    gpu: Client,
}

#[wasm_bindgen]
impl Demo {
    pub async fn open() -> Result<Self, JsError> {
        Ok(Self { gpu: Client::with_options_async(&Options::default()).await? })
    }

    pub fn adapter(&self) -> String {
        self.gpu.info().to_string()
    }

    /// The built-in scene, as RGBA.
    pub async fn picture(&self, width: u32, height: u32, samples: u32) -> Result<Vec<u8>, JsError> {
        let scene = Model::built_in_scene()?;
        let (gpu, kernel) = (&self.gpu, render::kernel(&scene.bvh));
        let scene = gpu.upload(&scene)?;
        let mut pixels = Vec::new();
        // A browser stops a dispatch that runs too long, so each is a few rows.
        for top in (0..height).step_by(16) {
            let mut colours =
                gpu.reserve::<Vec3>((width * samples * (height - top).min(16)) as usize)?;
            let frame =
                Frame { size: UVec2::new(width, height), samples, first_pixel: top * width };
            gpu.launch(&kernel)
                .bind("scene", &scene)?
                .bind("colours", &mut colours)?
                .params(&frame)?
                .run_async()
                .await?;
            let colours: Vec<Vec3> = gpu.read_async(&colours).await?;
            pixels.extend(
                colours
                    .chunks(samples as usize)
                    .map(render::develop)
                    .flat_map(|[r, g, b]| [r, g, b, 255]),
            );
        }
        Ok(pixels)
    }

    pub async fn round_trip(&self) -> Result<String, JsError> {
        let manifest: Manifest = dunnage::random::Random::default().length("holds", 8).value(1)?;
        round_trip_async(&self.gpu, &manifest).await?;
        Ok(format!("{} items of cargo came back whole", manifest.holds.iter().flatten().count()))
    }

    /// Changes one element, then reads past the end.
    pub async fn fault(&self) -> Result<String, JsError> {
        let kernel = Kernel::new(Signature::new("shift").in_out::<[u8]>("bytes"))
            .wgsl("fn main(i: u32) { bytes_set(i, bytes(i) + bytes(3u * i)); }");
        let mut bytes = self.gpu.upload(&[1u8, 2][..])?;
        self.gpu.update(&mut bytes, |update| update.set("[1]", &7u8))?;
        self.gpu.launch(&kernel).bind("bytes", &mut bytes)?.run_async().await?;
        let fault = self
            .gpu
            .sync_async()
            .await
            .err()
            .ok_or_else(|| JsError::new("no fault was reported"))?;
        Ok(format!("{fault}, leaving {:?}", self.gpu.read_async::<Vec<u8>>(&bytes).await?))
    }

    /// Squares a matrix of twos with whichever variant is fastest here.
    pub async fn tune(&self) -> Result<String, JsError> {
        let (gpu, kernel) = (&self.gpu, gemm::kernel());
        let (twos, mut square) =
            (gpu.upload(&vec![2.0f32; 64 * 64])?, gpu.reserve::<f32>(64 * 64)?);
        let mut launch = gpu.launch(&kernel);
        launch.bind("a", &twos)?.bind("b", &twos)?.bind("c", &mut square)?;
        launch.dims(Product::new(64, 64, 64).dims())?.params(&Scale::default())?;
        let choice = launch.choice_async().await?;
        launch.run_async().await?;
        drop(launch);
        let square: Vec<f32> = gpu.read_async(&square).await?;
        let mean = square.iter().sum::<f32>() / square.len() as f32;
        Ok(format!(
            "{:?} {} of {} variants; the mean element is {mean}",
            choice.reason,
            choice.variant,
            choice.trials.len()
        ))
    }
}
