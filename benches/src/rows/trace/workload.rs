//! The scenes and rays that every tracing row uses.

use std::path::PathBuf;

use dunnage_kernels::bvh::reference::Corners;
use dunnage_kernels::bvh::{Bounds, Mesh, Ray, Tracer, weld};
use fastrand::Rng;
use glam::{Vec2, Vec3, vec2, vec3};

/// Names the folder that holds `kitchen.obj` and `stanford-bunny.obj`.
const MESHES: &str = "DUNNAGE_MESHES";

/// Rays along each side of the picture.
const SIDE: u32 = 256;

pub struct Workload {
    pub name: &'static str,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    eye: Vec3,
    target: Vec3,
    fov: f32,
}

impl Workload {
    /// The generated scene, and each of the two meshes that can be found.
    pub fn all() -> Vec<Self> {
        let kitchen = Self::load("kitchen", "kitchen.obj", |_| {
            (vec3(3.0, 1.5, 1.4), vec3(-3.9, 1.5, -1.7), 90.0)
        });
        let bunny = Self::load("bunny", "stanford-bunny.obj", |bounds| {
            (
                bounds.centre() + vec3(0.3, 0.3, 1.0) * bounds.extent().length(),
                bounds.centre(),
                35.0,
            )
        });
        kitchen.into_iter().chain(bunny).chain([Self::generated()]).collect()
    }

    fn load(name: &'static str, file: &str, view: fn(Bounds) -> (Vec3, Vec3, f32)) -> Option<Self> {
        let path =
            PathBuf::from(std::env::var_os(MESHES).unwrap_or("../shared/meshes".into())).join(file);
        let options = tobj::LoadOptions {
            triangulate: true,
            ignore_lines: true,
            ignore_points: true,
            ..Default::default()
        };
        let missing = |error: &_| {
            eprintln!("no {name} rows: {}: {error}; set {MESHES} to its folder", path.display())
        };
        let (models, _) = tobj::load_obj(&path, &options).inspect_err(missing).ok()?;
        let corners = models.iter().flat_map(|tobj::Model { mesh, .. }| {
            mesh.indices
                .iter()
                .map(|&vertex| Vec3::from_slice(&mesh.positions[3 * vertex as usize..]))
        });
        let corners: Vec<_> = corners.collect();
        let view = view(Bounds::around(corners.iter().copied()));
        Some(Self::new(name, corners, view))
    }

    /// Hills strewn with boulders and with loose blades of grass, which cannot be paired.
    fn generated() -> Self {
        let mut rng = Rng::with_seed(1);
        let ground = |at: Vec2| {
            vec3(
                at.x,
                (at.x * 0.7).sin() * (at.y * 0.5).cos() + 0.2 * (at.x * at.y * 0.3).sin(),
                at.y,
            )
        };
        let mut corners = sheet(160, |at| ground(at * 20.0 - 10.0));
        let somewhere = |rng: &mut Rng| ground(vec2(rng.f32(), rng.f32()) * 20.0 - 10.0);
        for _ in 0..150 {
            let (centre, radius) = (somewhere(&mut rng), 0.1 + 0.6 * rng.f32().powi(3));
            corners.extend(sheet(12, |at| centre + on_sphere(at) * radius));
        }
        for _ in 0..8000 {
            let (root, lean) = (somewhere(&mut rng), on_sphere(vec2(rng.f32(), rng.f32())));
            corners.extend([
                root,
                root + lean.cross(Vec3::Y) * 0.04,
                root + Vec3::Y * 0.3 + lean * 0.1,
            ]);
        }
        Self::new("generated", corners, (vec3(7.0, 5.0, 9.0), vec3(1.0, -1.0, 1.0), 50.0))
    }

    fn new(
        name: &'static str,
        positions: Vec<Vec3>,
        (eye, target, fov): (Vec3, Vec3, f32),
    ) -> Self {
        let mut triangles: Vec<_> =
            (0..positions.len() as u32).step_by(3).map(|n| [n, n + 1, n + 2]).collect();
        weld(&positions, &mut triangles);
        Self { name, positions, triangles, eye, target, fov }
    }

    pub fn mesh(&self) -> Mesh<'_> {
        Mesh { positions: &self.positions, triangles: &self.triangles }
    }

    pub fn corners(&self) -> Vec<Corners> {
        (0..self.triangles.len()).map(|triangle| self.mesh().corners(triangle)).collect()
    }

    /// A ray through each pixel, row by row, and a diffuse bounce from each that hits.
    pub fn rays(&self, tracer: &Tracer<'_>) -> [(&'static str, Vec<Ray>); 2] {
        let forward = (self.target - self.eye).normalize();
        let right = forward.cross(Vec3::Y).normalize();
        let through = |pixel: u32| {
            let centre = vec2((pixel % SIDE) as f32, (pixel / SIDE) as f32) + 0.5;
            let offset = (centre * 2.0 / SIDE as f32 - 1.0) * (self.fov.to_radians() / 2.0).tan();
            Ray::new(
                self.eye,
                (forward + right * offset.x + forward.cross(right) * offset.y).normalize(),
            )
        };
        let primary: Vec<_> = (0..SIDE * SIDE).map(through).collect();
        let mut rng = Rng::with_seed(2);
        let bounce = |ray: &Ray| {
            let hit = tracer.closest(ray)?;
            let normal = tracer.normal(&hit);
            let normal = normal * -normal.dot(ray.direction).signum();
            let direction = (normal + on_sphere(vec2(rng.f32(), rng.f32()))).try_normalize()?;
            Some(Ray::new(ray.at(hit.t) + normal * 1e-4 * hit.t, direction))
        };
        let bounced = primary.iter().filter_map(bounce).collect();
        [("primary", primary), ("bounced", bounced)]
    }
}

/// The corners of triangles that cover the image of the unit square.
fn sheet(side: u32, point: impl Fn(Vec2) -> Vec3) -> Vec<Vec3> {
    let steps = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)];
    let cell = |cell: u32| {
        steps.map(|(x, y)| {
            point(vec2((cell % side + x) as f32, (cell / side + y) as f32) / side as f32)
        })
    };
    (0..side * side).flat_map(cell).collect()
}

/// Maps the unit square evenly onto the unit sphere.
fn on_sphere(at: Vec2) -> Vec3 {
    let height = 2.0 * at.y - 1.0;
    let round =
        Vec2::from_angle(std::f32::consts::TAU * at.x.fract()) * (1.0 - height * height).sqrt();
    vec3(round.x, height, round.y)
}
