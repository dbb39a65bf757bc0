//! The options that aim the camera.

use dunnage_kernels::bvh::{Bounds, MAX_COORDINATE};
use glam::{UVec2, Vec3};

use super::Camera;
use crate::Result;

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
            .unwrap_or_else(|| Camera::eye_that_frames(bounds, target, fov, size));
        if eye == target || !(eye - target).is_finite() || !is_field_of_view(fov) {
            return Err(format!(
                "no camera can look from {eye} to {target} with a view of {fov} degrees"
            )
            .into());
        }
        Ok(Camera { eye, target, fov })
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
