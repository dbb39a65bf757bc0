//! `dunnage trace`.

mod cast;
mod check;
mod device;
mod picture;
mod rays;
mod summary;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use dunnage::rules::Natural;
use dunnage_host::{Buffer, Client};
use dunnage_kernels::bvh::{Bvh, Tracer};
use dunnage_kernels::render::{self, Frame};
use glam::{UVec2, Vec3};
use rayon::prelude::*;

use crate::Result;
use crate::files::Output;
use crate::report::{Report, progress};
use crate::scene::{Loaded, Needs, Scene, Source, format};
use cast::HitRecord;
use check::Check;
use device::Device;
use rays::RayFile;
use summary::Summary;

/// Rays in a launch: enough to fill a large GPU, and few enough that no driver's watchdog wakes.
const BATCH: usize = 1 << 19;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Where to write the picture [default: trace.png, or none with --rays]
    #[arg(short, long, value_name = "PNG")]
    out: Option<PathBuf>,
    /// The picture's size in pixels [default: 800x600]
    #[arg(long, value_name = "WxH", value_parser = picture::parse_size)]
    size: Option<UVec2>,
    /// Samples of light for each pixel [default: 32 on a hardware GPU, else 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096))]
    samples: Option<u32>,
    /// What traces the rays
    #[arg(long, value_enum, default_value_t)]
    device: Device,
    /// Compare every ray with the Rust traversal, and a sample with brute force
    #[arg(long)]
    check: bool,
    /// Trace these rays, not the camera's. Each is eight f32: origin, t_min, direction, t_max
    #[arg(long, value_name = "FILE")]
    rays: Option<PathBuf>,
    /// Write each ray's hit: f32 t, u32 triangle (0xFFFFFFFF for a miss), f32 u, f32 v
    #[arg(long, value_name = "FILE")]
    hits: Option<PathBuf>,
}

impl Arguments {
    fn size(&self) -> UVec2 {
        self.size.unwrap_or(Needs::default().size)
    }
}

pub fn run(arguments: &Arguments) -> Result<Report> {
    let picture_path =
        arguments.out.clone().or(arguments.rays.is_none().then(|| "trace.png".into()));
    let create =
        |path: &PathBuf| Output::create(path, arguments.source.mesh.iter().chain(&arguments.rays));
    let mut picture_file = picture_path.as_ref().map(create).transpose()?;
    let mut hit_file = arguments.hits.as_ref().map(create).transpose()?;
    if picture_file.as_ref().zip(hit_file.as_ref()).is_some_and(|(a, b)| a.would_replace(b)) {
        return Err("the picture and the hits cannot go to the same file".into());
    }
    let ray_file = arguments.rays.as_deref().map(RayFile::open).transpose()?;

    let client = arguments.device.connect()?;
    let loaded = arguments.source.load(Needs {
        size: arguments.size(),
        byte_limit: client.info().limits.storage_binding_bytes,
        format: format::preferred(&client),
        keep_triangles: arguments.check,
    })?;
    picture_file.iter().chain(&hit_file).try_for_each(|file| file.spare(&loaded.companions))?;
    let start = Instant::now();
    let job =
        Job { arguments, client: &client, buffer: client.upload(&loaded.scene)?, loaded: &loaded };
    client.sync()?;
    let mut summary = Summary { upload_time: start.elapsed(), ..Summary::default() };

    job.cast(ray_file, hit_file.as_mut(), &mut summary)?;
    if let Some(file) = &mut picture_file {
        let start = Instant::now();
        let pixels = job.render()?;
        summary.shade_time = start.elapsed();
        file.write(&picture::encode(arguments.size(), &pixels)?)?;
    }
    hit_file.into_iter().chain(picture_file).try_for_each(Output::finish)?;
    Ok(summary.report(arguments, picture_path.as_deref(), &loaded, client.info()))
}

struct Job<'a> {
    arguments: &'a Arguments,
    client: &'a Client,
    loaded: &'a Loaded,
    buffer: Buffer<Scene>,
}

impl Job<'_> {
    /// Finds the closest hit of each ray in the file, or else of the ray through each pixel's centre.
    fn cast(
        &self,
        mut ray_file: Option<RayFile>,
        mut hit_file: Option<&mut Output>,
        summary: &mut Summary,
    ) -> Result<()> {
        let (scene, size) = (&self.loaded.scene, self.arguments.size());
        let expected = ray_file.as_ref().map_or(size.element_product().into(), |file| file.count);
        let bytes =
            self.arguments.check.then(|| dunnage::to_vec::<Natural>(&scene.bvh)).transpose()?;
        let mut check = match &bytes {
            Some(bytes) => {
                let tracer = Tracer::new(dunnage::view::<Natural, Bvh>(bytes)?)?;
                Some(Check::new(tracer, &self.loaded.triangles, expected))
            }
            None => None,
        };
        let mut camera_rays = scene.camera.pixel_centres(size);

        let (kernel, bar) = (cast::kernel(&scene.bvh), progress("tracing", expected));
        loop {
            let rays = match &mut ray_file {
                Some(file) => file.next_batch(BATCH)?,
                None => camera_rays.by_ref().take(BATCH).collect(),
            };
            if rays.is_empty() {
                break;
            }
            let hits: Vec<HitRecord> = timed(&mut summary.trace_time, || {
                let (rays, mut hits) =
                    (self.client.upload(&rays)?, self.client.reserve::<HitRecord>(rays.len())?);
                self.client
                    .launch(&kernel)
                    .bind("scene", &self.buffer)?
                    .bind("rays", &rays)?
                    .bind("hits", &mut hits)?
                    .run()?;
                Ok(self.client.read(&hits)?)
            })?;
            summary.rays += rays.len() as u64;
            summary.hits += hits.iter().filter_map(HitRecord::answer).count() as u64;
            if let Some(check) = &mut check {
                check.add(&rays, &hits);
            }
            if let Some(file) = &mut hit_file {
                hits.iter().try_for_each(|hit| file.write(hit.to_bytes().as_flattened()))?;
            }
            bar.inc(rays.len() as u64);
        }
        summary.check = check.map(|check| check.tally);
        Ok(())
    }

    fn render(&self) -> Result<Vec<[u8; 3]>> {
        let usual = if self.client.info().is_software { 4 } else { 32 };
        let (size, samples) = (self.arguments.size(), self.arguments.samples.unwrap_or(usual));
        let (count, step) = (size.element_product() as usize, BATCH / samples as usize);
        let (kernel, bar) =
            (render::kernel(&self.loaded.scene.bvh), progress("shading", count as u64));
        let mut pixels = Vec::with_capacity(count);
        while pixels.len() < count {
            let frame = Frame { size, samples, first_pixel: pixels.len() as u32 };
            let mut colours =
                self.client.reserve::<Vec3>(step.min(count - pixels.len()) * samples as usize)?;
            self.client
                .launch(&kernel)
                .bind("scene", &self.buffer)?
                .bind("colours", &mut colours)?
                .params(&frame)?
                .run()?;
            let colours: Vec<Vec3> = self.client.read(&colours)?;
            pixels.par_extend(colours.par_chunks(samples as usize).map(render::develop));
            bar.set_position(pixels.len() as u64);
        }
        Ok(pixels)
    }
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    let outcome = work();
    *total += start.elapsed();
    outcome
}
