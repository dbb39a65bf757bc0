//! The kernel that shades: a sun with soft shadows, ambient occlusion, and reflections in metal.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;
use core::f32::consts::TAU;

use dunnage::{DeviceData, View};
use glam::{UVec2, UVec4, Vec2, Vec3, Vec4, Vec4Swizzles, vec3};
use rayon::prelude::*;

use super::{Material, Scene};
use crate::bvh::{Bvh, Ray, Tracer};
use crate::{Kernel, Signature};

const BOUNCES: u32 = 4;
const SUNLIGHT: Vec3 = vec3(1.25, 1.1, 0.88);

/// The part of a picture that one launch makes. Each pixel's samples are consecutive items.
#[derive(Clone, Copy, DeviceData)]
pub struct Frame {
    /// Of the whole picture.
    pub size: UVec2,
    /// For each pixel.
    pub samples: u32,
    /// Counted row by row.
    pub first_pixel: u32,
}

/// Reads the slot `scene`, and fills `colours` with a linear colour for each sample of a [`Frame`].
pub fn kernel(bvh: &Bvh) -> Kernel {
    let signature = Signature::new("render")
        .input::<Scene>("scene")
        .output::<[Vec3]>("colours")
        .params::<Frame>();
    Kernel::new(signature)
        .wgsl(include_str!("render.wgsl").to_owned() + &bvh.wgsl("scene_bvh"))
        .rust(|arguments| {
            let (scene, frame) = (arguments.view::<Scene>("scene")?, arguments.params::<Frame>()?);
            let tracer = Tracer::new(scene.bvh)?;
            let rays = scene.camera.rays(frame.size);
            let [forward, right, _] = scene.camera.axes();
            let sun = (Vec3::Y * 0.8 - 0.75 * right - 0.45 * forward).normalize();
            let sample = |item: u32| {
                let pixel = frame.first_pixel + item / frame.samples;
                let random = randoms(pixel, item % frame.samples);
                let point =
                    UVec2::new(pixel % frame.size.x, pixel / frame.size.x).as_vec2() + random.xy();
                radiance(&scene, &tracer, rays(point), sun, on_sphere(random.zw()))
            };
            let colours: Vec<_> = (0..arguments.items()[0]).into_par_iter().map(sample).collect();
            arguments.write("colours", &colours)
        })
}

/// The mean of a pixel's samples in sRGB, with highlights rolled off rather than clipped.
pub fn develop(samples: &[Vec3]) -> [u8; 3] {
    let mean = samples.iter().sum::<Vec3>() / samples.len() as f32;
    mean.to_array().map(|light| {
        let shown = (1.0 - (-1.25 * light).exp()).powf(1.1);
        let encoded =
            if shown < 0.003_130_8 { 12.92 * shown } else { 1.055 * shown.powf(1.0 / 2.4) - 0.055 };
        (255.0 * encoded).round() as u8
    })
}

fn radiance(
    scene: &View<'_, Scene>,
    tracer: &Tracer<'_>,
    mut ray: Ray,
    sun: Vec3,
    scatter: Vec3,
) -> Vec3 {
    let (mut normal, mut tint, mut travelled) = (Vec3::ZERO, Vec3::ONE, 0.0);
    for _ in 0..BOUNCES {
        let Some(hit) = tracer.closest(&ray) else { return tint * sky(ray.direction) };
        normal = tracer.normal(&hit);
        normal *= -normal.dot(ray.direction).signum();
        travelled += hit.t;
        ray.origin = ray.at(hit.t);
        ray.origin += normal * (1e-4 * travelled + 4e-7 * ray.origin.abs().max_element());

        let material = scene.triangle_materials.get(hit.primitive as usize);
        match material.and_then(|material| scene.materials.get(material.into())) {
            Some(Material::Diffuse { albedo }) => {
                let root = Vec3::from(albedo.map(f32::from)) / 255.0;
                tint *= root * root;
                break;
            }
            Some(Material::Metal { tint: colour, roughness }) => {
                tint *= Vec3::from(colour.map(f32::from));
                let blurred = ray.direction.reflect(normal) + scatter * f32::from(roughness);
                ray.direction = blurred.normalize_or_zero();
            }
            None => break,
        }
    }

    let mut light = ambient(normal);
    let nearby =
        Ray { direction: (normal + scatter).normalize_or_zero(), t_max: 0.2 * travelled, ..ray };
    if tracer.any(&nearby) {
        light *= 0.25;
    }
    let facing = normal.dot(sun);
    if facing > 0.0 && !tracer.any(&Ray::new(ray.origin, sun + 0.04 * scatter)) {
        light += SUNLIGHT * facing;
    }
    tint * light
}

fn sky(direction: Vec3) -> Vec3 {
    let distant = if direction.y > 0.0 { vec3(0.22, 0.42, 0.95) } else { vec3(0.02, 0.04, 0.08) };
    vec3(0.8, 0.95, 1.2).lerp(distant, (2.0 * direction.y.abs()).min(1.0).sqrt())
}

fn ambient(normal: Vec3) -> Vec3 {
    vec3(0.46, 0.5, 0.58) * (1.0 + normal.dot(vec3(0.1, 0.25, -0.06)))
}

fn on_sphere(random: Vec2) -> Vec3 {
    let height = 2.0 * random.x - 1.0;
    (Vec2::from_angle(TAU * random.y) * (1.0 - height * height).max(0.0).sqrt()).extend(height)
}

fn randoms(pixel: u32, index: u32) -> Vec4 {
    let times = |factors: [u32; 4], value| UVec4::from(factors).wrapping_mul(UVec4::splat(value));
    let start = times([0x9E37_79B1, 0x85EB_CA77, 0xC2B2_AE3D, 0x27D4_EB2F], pixel);
    let start = times((start ^ (start >> 15u32)).into(), 0x2C1B_3C6D);
    let place =
        start.wrapping_add(times([0xC13F_A9A9, 0x91E1_0DA5, 0x9E37_79B9, 0x6A09_E667], index));
    (place >> 8u32).as_vec4() / (1 << 24) as f32
}
