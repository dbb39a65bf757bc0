//! The kernel that finds closest hits.

use dunnage::DeviceData;
use dunnage_kernels::bvh::reference::Answer;
use dunnage_kernels::bvh::{Bvh, Hit, Ray, Tracer};
use dunnage_kernels::{Kernel, Signature};
use glam::Vec2;
use rayon::prelude::*;

use crate::scene::Scene;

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
