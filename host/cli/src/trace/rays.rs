//! `--rays`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use dunnage_kernels::bvh::Ray;
use glam::Vec3;

use crate::{Context, Result};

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
