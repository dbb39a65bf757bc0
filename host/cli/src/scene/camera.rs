//! A pinhole camera with y up, and the options that aim it.

use dunnage::DeviceData;
use dunnage_kernels::bvh::{Bounds, MAX_COORDINATE, Ray};
use glam::{UVec2, Vec2, Vec3};

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, DeviceData)]
pub struct Camera {
    pub eye: Vec3,
    pub target: Vec3,
    /// From the top of the picture to the bottom, in degrees.
    pub fov: f32,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Aim {
    /// Where the camera is [default: far enough back to see the whole mesh]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What the camera looks at [default: the middle of the mesh]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// The vertical field of view [default: 35]
    #[arg(long, value_name = "DEGREES", value_parser = angle)]
    fov: Option<f32>,
}

impl Aim {
    /// The scene's own camera, or one that frames `bounds`, changed as the options say.
    pub fn camera(&self, own: Option<Camera>, bounds: Bounds, size: UVec2) -> Result<Camera> {
        let fov = self.fov.or(own.map(|own| own.fov)).unwrap_or(35.0);
        let target = self.target.or(own.map(|own| own.target)).unwrap_or(bounds.centre());
        let eye = self
            .eye
            .or(own.map(|own| own.eye))
            .unwrap_or_else(|| framing(bounds, target, fov, size));
        if eye == target || !(eye - target).is_finite() || !is_field_of_view(fov) {
            return Err(format!(
                "no camera can look from {eye} to {target} with a view of {fov} degrees"
            )
            .into());
        }
        Ok(Camera { eye, target, fov })
    }
}

/// The nearest point, above and to the right of the front, from which the whole box is in view.
fn framing(bounds: Bounds, target: Vec3, fov: f32, size: UVec2) -> Vec3 {
    let back = Vec3::new(0.45, 0.35, 1.0).normalize();
    let [forward, right, up] = Camera { eye: back, target: Vec3::ZERO, fov }.axes();
    let slopes = Vec2::new(size.x as f32 / size.y as f32, 1.0) * half_height(fov);
    let needed = |corner: Vec3| {
        let offset = corner - target;
        (Vec2::new(offset.dot(right), offset.dot(up)).abs() / slopes).max_element()
            - offset.dot(forward)
    };
    let distinct = (target.abs().max_element() * 1e-5).max(1e-30);
    target + back * 1.03 * bounds.corners().map(needed).into_iter().fold(distinct, f32::max)
}

fn half_height(fov: f32) -> f32 {
    (fov.to_radians() / 2.0).tan()
}

impl Camera {
    /// Forward, right and up.
    pub fn axes(&self) -> [Vec3; 3] {
        let forward = (self.target - self.eye).as_dvec3().normalize().as_vec3();
        let right =
            if forward.y.abs() < 0.999_999 { forward.cross(Vec3::Y).normalize() } else { Vec3::X };
        [forward, right, right.cross(forward)]
    }

    /// The ray through the middle of each pixel, row by row.
    pub fn pixel_centres(&self, size: UVec2) -> impl Iterator<Item = Ray> + use<> {
        let centre = move |pixel| UVec2::new(pixel % size.x, pixel / size.x).as_vec2() + 0.5;
        (0..size.element_product()).map(centre).map(self.rays(size))
    }

    /// The rays through a picture's points, which are counted in pixels from its top left.
    pub fn rays(&self, size: UVec2) -> impl Fn(Vec2) -> Ray + Sync + use<> {
        let (eye, [forward, right, up]) = (self.eye, self.axes());
        let pixel = 2.0 * half_height(self.fov) / size.y as f32;
        move |point| {
            let offset = (point - size.as_vec2() / 2.0) * pixel;
            Ray::new(eye, (forward + right * offset.x - up * offset.y).normalize())
        }
    }
}

fn point(text: &str) -> std::result::Result<Vec3, String> {
    let numbers: Option<Vec<f32>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, z]) if [x, y, z].iter().all(|at| at.abs() <= MAX_COORDINATE) => {
            Ok(Vec3::new(x, y, z))
        }
        _ => Err("give three finite numbers with commas between, such as 3,1.5,-1.4".into()),
    }
}

fn is_field_of_view(degrees: f32) -> bool {
    (1e-3..180.0).contains(&degrees)
}

fn angle(text: &str) -> std::result::Result<f32, &'static str> {
    let degrees = text.parse().ok().filter(|&degrees| is_field_of_view(degrees));
    degrees.ok_or("give an angle of at least 0.001 and less than 180")
}
