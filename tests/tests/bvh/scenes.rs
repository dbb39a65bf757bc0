//! Meshes and rays to test with.

use std::f32::consts::{PI, TAU};

use dunnage_kernels::bvh::reference::Corners;
use dunnage_kernels::bvh::{Bounds, Mesh, Ray, weld};
use fastrand::Rng;
use glam::{Vec2, Vec3, vec3};

#[derive(Clone, Default)]
pub struct Model {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl FromIterator<Corners> for Model {
    fn from_iter<I: IntoIterator<Item = Corners>>(corners: I) -> Self {
        let positions: Vec<_> = corners.into_iter().flatten().collect();
        let mut triangles: Vec<_> =
            (0..positions.len() as u32 / 3).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
        weld(&positions, &mut triangles);
        Self { positions, triangles }
    }
}

impl Model {
    pub fn mesh(&self) -> Mesh<'_> {
        Mesh { positions: &self.positions, triangles: &self.triangles }
    }

    pub fn corners(&self) -> Vec<Corners> {
        (0..self.triangles.len()).map(|triangle| self.mesh().corners(triangle)).collect()
    }

    pub fn moved(&self, by: impl FnMut(Vec3) -> Vec3) -> Self {
        Self { positions: self.positions.iter().copied().map(by).collect(), ..self.clone() }
    }

    /// Unconnected triangles of very different sizes.
    pub fn scattered(rng: &mut Rng, count: usize) -> Self {
        let triangle = |_| {
            let (centre, size) = (in_cube(rng), 0.5f32.powf(6.0 * rng.f32()));
            [(); 3].map(|()| centre + in_cube(rng) * size)
        };
        (0..count).map(triangle).collect()
    }

    /// Triangles from a thousand to a million times as long as they are wide.
    pub fn needles(rng: &mut Rng, count: usize) -> Self {
        let needle = |_| {
            let (from, to) = (in_cube(rng), in_cube(rng));
            [from, to, from.lerp(to, rng.f32()) + in_cube(rng) * 0.1f32.powf(3.0 + 3.0 * rng.f32())]
        };
        (0..count).map(needle).collect()
    }

    pub fn grid(side: u32, mut point: impl FnMut(u32, u32) -> Vec3) -> Self {
        let cells = (0..side * side).flat_map(|cell| {
            let (x, y) = (cell % side, cell / side);
            let [a, b, c, d] =
                [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)].map(|(x, y)| point(x, y));
            // Rotating the corners puts the shared edge at each place in turn.
            let mut halves = [[a, b, c], [a, c, d]];
            halves[0].rotate_left(x as usize % 3);
            halves[1].rotate_left(y as usize % 3);
            halves
        });
        cells.collect()
    }

    /// Unit squares in the plane z = 0.
    pub fn flat(side: u32) -> Self {
        Self::grid(side, |x, y| vec3(x as f32, y as f32, 0.0))
    }

    /// Copies of one triangle, some in the very same place.
    pub fn stacked(count: u32) -> Self {
        (0..count)
            .map(|n| {
                [Vec3::X, Vec3::Y, -Vec3::ONE].map(|corner| corner.with_z((n / 3) as f32 * 1e-3))
            })
            .collect()
    }

    /// A lumpy closed surface that keeps at least 0.7 from the origin.
    pub fn closed(side: u32) -> Self {
        Self::grid(side, |x, y| match y {
            0 => Vec3::Z,
            _ if y == side => Vec3::NEG_Z,
            _ => {
                let (round, down) =
                    (TAU * (x % side) as f32 / side as f32, PI * y as f32 / side as f32);
                (Vec2::from_angle(round) * down.sin()).extend(down.cos())
                    * (1.0 + 0.2 * (3.0 * round + 5.0 * down).sin())
            }
        })
    }

    /// A vertex, a point on an edge or a point on a face.
    pub fn feature(&self, rng: &mut Rng) -> Vec3 {
        let [a, b, c] = self.mesh().corners(rng.usize(..self.triangles.len()));
        [a, a.lerp(b, rng.f32()), a.lerp(b, rng.f32()).lerp(c, rng.f32())][rng.usize(..3)]
    }

    /// Rays aimed at its features from near and far and along the axes, of many lengths and ranges.
    pub fn rays(&self, rng: &mut Rng, count: usize) -> Vec<Ray> {
        let size = Bounds::around(self.positions.iter().copied()).extent().max_element();
        let ray = |n| {
            let target = self.feature(rng);
            let offset = match n % 4 {
                0 => Vec3::AXES[rng.usize(..3)] * if rng.bool() { 1.0 } else { -1.0 },
                1 => in_cube(rng) * 100.0,
                _ => in_cube(rng),
            };
            let (origin, length) = (target + offset * size, 10f32.powi(rng.i32(-3..=3)));
            let (t_min, t_max) = match n % 5 {
                0 => (rng.f32() / length, 2.0 * rng.f32() / length),
                1 => (-3.0 / length, f32::MAX),
                _ => (0.0, f32::INFINITY),
            };
            Ray { origin, t_min, direction: (target - origin) * length, t_max }
        };
        (0..count).map(ray).collect()
    }
}

pub fn in_cube(rng: &mut Rng) -> Vec3 {
    vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}
