//! The scene that is traced when no file is given: cargo on a quay.

use alloc::vec;
use alloc::vec::Vec;
use core::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use super::{Camera, Material, Model, Scene};
use crate::bvh::{Builder, Error, weld};

const CAMERA: Camera = Camera { eye: vec3(2.3, 2.9, 8.0), target: vec3(0.15, 0.9, 0.0), fov: 33.0 };

impl Model {
    /// [`built_in`](Self::built_in), with its own camera and the default kind of tree.
    ///
    /// # Errors
    /// As [`Builder::mesh`].
    pub fn built_in_scene() -> Result<Scene, Error> {
        let mut model = Self::built_in();
        weld(&model.positions, &mut model.triangles);
        let bvh = Builder::default().mesh(model.mesh())?;
        Ok(model.into_scene(CAMERA, bvh))
    }

    /// Cargo on a quay.
    pub fn built_in() -> Self {
        let mut model = Self::default();
        let mut diffuse =
            |red, green, blue| model.add_material(Material::diffuse(vec3(red, green, blue)));
        let deck = [diffuse(0.3, 0.29, 0.28), diffuse(0.36, 0.34, 0.31), diffuse(0.25, 0.25, 0.25)];
        let pine =
            [diffuse(0.72, 0.47, 0.22), diffuse(0.78, 0.55, 0.29), diffuse(0.52, 0.30, 0.13)];
        let (red, teal, rope) =
            (diffuse(0.62, 0.07, 0.04), diffuse(0.03, 0.33, 0.40), diffuse(0.7, 0.58, 0.38));
        let steel = model.add_material(Material::metal(vec3(0.88, 0.9, 0.92), 0.0));
        let brass = model.add_material(Material::metal(vec3(0.95, 0.68, 0.28), 0.12));
        let sea = model.add_material(Material::metal(vec3(0.1, 0.3, 0.42), 0.01));

        model.cuboid(Affine3A::from_translation(Vec3::NEG_Y), vec3(150.0, 0.1, 150.0), sea);
        model.paving(deck);
        for (at, turn, size) in [
            (vec3(-1.9, 0.0, -1.0), 0.25, 1.5),
            (vec3(-0.2, 0.0, -1.6), -0.08, 1.5),
            (vec3(-1.15, 1.5, -1.35), 0.55, 1.1),
            (vec3(-2.5, 0.0, 0.9), 0.8, 0.8),
        ] {
            model.cargo_crate(placed(at, turn) * Affine3A::from_scale(Vec3::splat(size)), pine);
        }
        model.drum(placed(vec3(1.5, 0.0, -1.3), 0.0), red);
        model.drum(placed(vec3(2.55, 0.0, -0.6), 0.0), teal);
        model.ball(vec3(-0.55, 0.7, 0.75), 0.7, steel);
        model.ball(vec3(0.35, 0.22, 1.9), 0.22, red);
        model.tube(0.13, 320, brass, |along| {
            let (angle, radius) = (along * TAU, 0.44 + 0.2 * (3.0 * along * TAU).cos());
            let across = Vec2::from_angle(2.0 * angle + 0.52) * radius;
            vec3(1.35 + across.x, 0.7 + across.y, 0.9 + 0.26 * (3.0 * angle).sin())
        });
        model.tube(0.04, 400, rope, |along| {
            let round = Vec2::from_angle(along * 5.0 * TAU) * (0.08 + 0.42 * along);
            vec3(-1.35 + round.x, 0.04, 2.1 + round.y)
        });
        model.camera = Some(CAMERA);
        model
    }

    fn paving(&mut self, shades: [u16; 3]) {
        let whole = Affine3A::from_translation(Vec3::NEG_Y * 0.12);
        self.cuboid(whole, vec3(30.0, 0.1, 5.4), shades[2]);
        for (column, row) in (-16..8).flat_map(|column| (-5..6).map(move |row: i32| (column, row)))
        {
            let centre = vec3(1.6 * column as f32 + 0.8 * (row & 1) as f32, -0.05, row as f32);
            let shade = shades[(column * column + row * 7 + column * row).rem_euclid(3) as usize];
            self.cuboid(Affine3A::from_translation(centre), vec3(0.79, 0.05, 0.49), shade);
        }
    }

    /// A unit crate that stands on the origin: planks on each face, framed and braced.
    fn cargo_crate(&mut self, place: Affine3A, [pale, paler, frame]: [u16; 3]) {
        let sides = (0..4).map(|side| Quat::from_rotation_y(side as f32 * FRAC_PI_2));
        for turn in sides.chain([Quat::from_rotation_x(-FRAC_PI_2)]) {
            let face = place * Affine3A::from_rotation_translation(turn, Vec3::Y * 0.5);
            let board = |angle: f32, offset: f32, depth: f32| {
                face * Affine3A::from_rotation_z(angle)
                    * Affine3A::from_translation(vec3(0.0, offset, depth))
            };
            for plank in -2..=2 {
                let shade = if plank & 1 == 0 { pale } else { paler };
                self.cuboid(board(0.0, plank as f32 * 0.17, 0.45), vec3(0.45, 0.079, 0.012), shade);
            }
            for edge in 0..4 {
                self.cuboid(
                    board(edge as f32 * FRAC_PI_2, 0.45, 0.48),
                    vec3(0.5, 0.05, 0.02 + 0.001 * edge as f32),
                    frame,
                );
            }
            self.cuboid(board(PI / 4.0, 0.0, 0.475), vec3(0.6, 0.045, 0.018), frame);
        }
    }

    fn drum(&mut self, place: Affine3A, material: u16) {
        let mut outline = vec![vec2(0.0, 0.0)];
        for height in [0.03, 0.47, 0.91, 1.35] {
            let hoop = (0..=6).map(|step| Vec2::from_angle(PI * (step as f32 / 6.0 - 0.5)) * 0.03);
            outline.extend(hoop.map(|offset| vec2(0.48, height) + offset));
        }
        outline.extend([vec2(0.45, 1.37), vec2(0.45, 1.32), vec2(0.0, 1.32)]);
        self.lathe(place, &outline, 96, material);
    }

    fn ball(&mut self, centre: Vec3, radius: f32, material: u16) {
        let rings = (radius * 240.0) as u32;
        let outline = (0..=rings)
            .map(|ring| Vec2::from_angle(PI * (ring as f32 / rings as f32 - 0.5)) * radius);
        self.lathe(
            Affine3A::from_translation(centre),
            &outline.collect::<Vec<_>>(),
            2 * rings,
            material,
        );
    }

    fn lathe(&mut self, place: Affine3A, outline: &[Vec2], steps: u32, material: u16) {
        self.sleeve(outline.len() as u32, steps, material, |ring, round| {
            let [radius, height] = outline[ring as usize].to_array();
            place.transform_point3(vec3(radius * round.x, height, radius * round.y))
        });
    }

    fn tube(&mut self, radius: f32, steps: u32, material: u16, path: impl Fn(f32) -> Vec3) {
        self.sleeve(steps + 1, (radius * 300.0) as u32, material, |ring, round| {
            let [before, here, after] =
                [-1.0, 0.0, 1.0].map(|step| path((ring as f32 + step) / steps as f32));
            let sideways = (before + after - 2.0 * here).normalize();
            here + (sideways * round.x + (after - before).normalize().cross(sideways) * round.y)
                * radius
        });
    }

    fn cuboid(&mut self, place: Affine3A, half: Vec3, material: u16) {
        self.sleeve(4, 4, material, |ring, round| {
            let corner = vec2(round.x - round.y, round.x + round.y).signum();
            let [reach, height] = [[0.0, -1.0], [1.0, -1.0], [1.0, 1.0], [0.0, 1.0]][ring as usize];
            place.transform_point3(vec3(corner.x * reach, height, corner.y * reach) * half)
        });
    }

    /// Joins each ring of points to the next. `point` gets a ring and a place on the unit circle.
    fn sleeve(&mut self, rings: u32, steps: u32, material: u16, point: impl Fn(u32, Vec2) -> Vec3) {
        let first = self.positions.len() as u32;
        let grid =
            |rings| (0..rings).flat_map(move |ring| (0..steps).map(move |step| (ring, step)));
        let round = |step| Vec2::from_angle(TAU * step as f32 / steps as f32);
        self.positions.extend(grid(rings).map(|(ring, step)| point(ring, round(step))));
        for (ring, step) in grid(rings - 1) {
            let [a, b] = [step, (step + 1) % steps].map(|step| first + ring * steps + step);
            for triangle in [[a, a + steps, b], [b, a + steps, b + steps]] {
                let [p, q, r] = triangle.map(|vertex| self.positions[vertex as usize]);
                if p != r && q != r && p != q {
                    self.triangles.push(triangle);
                    self.triangle_materials.push(material);
                }
            }
        }
    }
}

fn placed(at: Vec3, turn: f32) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), at)
}
