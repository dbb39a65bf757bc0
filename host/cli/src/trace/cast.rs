//! The kernel that finds closest hits, and the files of rays and hits.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use dunnage::DeviceData;
use dunnage_kernels::bvh::reference::Answer;
use dunnage_kernels::bvh::{Bvh, Hit, Ray, Tracer};
use dunnage_kernels::{Kernel, Signature};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::scene::Scene;
use crate::{Context, Result};

/// A miss has the ray's `t_max` and a `triangle` of [`Hit::MISS`].
#[derive(Clone, Copy, DeviceData)]
#[repr(C, align(16))]
pub struct HitRecord {
    pub t: f32,
    pub triangle: u32,
    pub uv: Vec2,
}

impl HitRecord {
    pub fn trace(tracer: &Tracer<'_>, ray: &Ray) -> Self {
        let miss = Self { t: ray.t_max, triangle: Hit::MISS, uv: Vec2::ZERO };
        tracer.closest(ray).map_or(miss, |hit| Self {
            t: hit.t,
            triangle: hit.primitive,
            uv: hit.uv,
        })
    }

    pub fn answer(&self) -> Answer {
        (self.triangle != Hit::MISS).then_some((self.t.into(), self.triangle))
    }

    pub fn to_bytes(self) -> [[u8; 4]; 4] {
        [self.t.to_bits(), self.triangle, self.uv.x.to_bits(), self.uv.y.to_bits()]
            .map(u32::to_le_bytes)
    }
}

pub fn kernel(bvh: &Bvh) -> Kernel {
    let signature = Signature::new("cast")
        .input::<Scene>("scene")
        .input::<[Ray]>("rays")
        .output::<[HitRecord]>("hits");
    Kernel::new(signature).wgsl(include_str!("cast.wgsl").to_owned() + &bvh.wgsl("scene_bvh")).rust(
        |arguments| {
            let tracer = Tracer::new(arguments.view::<Scene>("scene")?.bvh)?;
            let rays: Vec<Ray> = arguments.read("rays")?;
            let hits: Vec<_> = rays.par_iter().map(|ray| HitRecord::trace(&tracer, ray)).collect();
            arguments.write("hits", &hits)
        },
    )
}

const RAY_BYTES: usize = size_of::<Ray>();

/// A file of rays, read a batch at a time.
pub struct RayFile {
    path: PathBuf,
    file: File,
    read: u64,
    /// Zero for a pipe.
    pub count: u64,
}

impl RayFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).within(path.display())?;
        let found = file.metadata().within(path.display())?;
        let count =
            whole_rays(if found.is_file() { found.len() } else { 0 }).within(path.display())?;
        Ok(Self { path: path.into(), file, read: 0, count })
    }

    /// The next rays; none at the end.
    pub fn next_batch(&mut self, most: usize) -> Result<Vec<Ray>> {
        let mut bytes = Vec::new();
        (&self.file)
            .take((most * RAY_BYTES) as u64)
            .read_to_end(&mut bytes)
            .within(self.path.display())?;
        let first = self.read;
        self.read = whole_rays(first * RAY_BYTES as u64 + bytes.len() as u64)
            .within(self.path.display())?;
        let numbers: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        let ray = |(&[x, y, z, t_min, dx, dy, dz, t_max], index): (&[f32; 8], u64)| {
            let ray =
                Ray { origin: Vec3::new(x, y, z), t_min, direction: Vec3::new(dx, dy, dz), t_max };
            let usable = ray.origin.is_finite()
                && ray.direction.is_finite()
                && !t_min.is_nan()
                && !t_max.is_nan();
            usable
                .then_some(ray)
                .ok_or_else(|| format!("ray {index} has a NaN, or an infinite origin or direction"))
        };
        let rays: std::result::Result<_, _> =
            numbers.as_chunks().0.iter().zip(first..).map(ray).collect();
        rays.within(self.path.display())
    }
}

fn whole_rays(bytes: u64) -> Result<u64> {
    if !bytes.is_multiple_of(RAY_BYTES as u64) {
        return Err(format!(
            "{bytes} bytes are not whole rays: each is eight f32, {RAY_BYTES} bytes"
        )
        .into());
    }
    Ok(bytes / RAY_BYTES as u64)
}
