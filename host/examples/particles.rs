//! A fountain of particles that stays on the device. Each frame sends only what changed: the wind,
//! and the particles that are born.
//!
//! `cargo run --release -p dunnage-host --example particles`

use dunnage::{DeviceData, Vector};
use dunnage_host::{Client, Kernel, Result, Signature};

const BORN_A_FRAME: usize = 50;
const MOST_PARTICLES: usize = 4000;
const SECONDS_A_FRAME: f32 = 1.0 / 60.0;

#[derive(DeviceData, Clone, Copy, Debug, PartialEq)]
enum State {
    Flying { bounces_left: u8 },
    Resting,
}

#[derive(DeviceData, Clone, Copy, Debug)]
struct Particle {
    position: Vector<f32, 2>,
    velocity: Vector<f32, 2>,
    state: State,
}

#[derive(DeviceData)]
struct World {
    wind: f32,
    particles: Vec<Particle>,
}

fn step_kernel() -> Kernel {
    let signature = Signature::new("step").in_out::<World>("world").params::<f32>();
    Kernel::new(signature).wgsl(include_str!("particles.wgsl"))
}

fn born_in(frame: usize) -> [Particle; BORN_A_FRAME] {
    std::array::from_fn(|index| {
        let (sine, cosine) = ((frame * BORN_A_FRAME + index) as f32 * 2.4).sin_cos();
        let velocity = Vector([1.5 * sine, 5.0 + cosine * (index as f32 / 40.0)]);
        Particle { position: Vector([0.0; 2]), velocity, state: State::Flying { bounces_left: 1 } }
    })
}

fn simulate(gpu: &Client, frames: usize) -> Result<World> {
    let step = step_kernel();
    let mut world = gpu.upload(&World { wind: 0.0, particles: Vec::new() })?;
    for frame in 0..frames {
        let (born, born_before) = (born_in(frame), frame * BORN_A_FRAME);
        if born_before < MOST_PARTICLES {
            gpu.extend(&mut world, "particles", &born)?;
        }
        gpu.update(&mut world, |update| {
            if born_before >= MOST_PARTICLES {
                // The newest take the place of the oldest.
                update.set_range("particles", born_before % MOST_PARTICLES, &born)?;
            }
            update.set("wind", &(frame as f32 / 50.0).sin())
        })?;
        let alive = (born_before + BORN_A_FRAME).min(MOST_PARTICLES) as u32;
        gpu.launch(&step)
            .bind("world", &mut world)?
            .params(&SECONDS_A_FRAME)?
            .items(alive)
            .run()?;
    }
    gpu.read(&world)
}

fn main() -> Result<()> {
    let gpu = Client::new()?;
    let world = simulate(&gpu, 600)?;
    let mut picture = [[' '; 72]; 18];
    for Particle { position: Vector([x, y]), .. } in &world.particles {
        let row = picture.get_mut((y * 9.0) as usize);
        if let Some(cell) = row.and_then(|row| row.get_mut((x * 12.0 + 36.0) as usize)) {
            *cell = if *cell == ' ' { '.' } else { '*' };
        }
    }
    picture.iter().rev().for_each(|row| println!("{}", String::from_iter(row).trim_end()));
    println!("{} particles on {}", world.particles.len(), gpu.info());
    Ok(())
}

#[test]
fn each_particle_has_fallen_for_as_long_as_it_has_lived() {
    let frames = 100;
    let world = simulate(&Client::new().unwrap(), frames).unwrap();
    assert_eq!(world.particles.len(), MOST_PARTICLES);
    // These have yet to bounce. Some were added by `extend`, and some by `set_range`.
    for born in 70..frames {
        let particle = world.particles[born * BORN_A_FRAME % MOST_PARTICLES];
        let expected =
            born_in(born)[0].velocity.0[1] - 9.81 * SECONDS_A_FRAME * (frames - born) as f32;
        assert!((particle.velocity.0[1] - expected).abs() < 1e-3, "{particle:?} of frame {born}");
    }
    assert_ne!(world.particles[20 * BORN_A_FRAME].state, State::Flying { bounces_left: 1 });
}
