//! Refits that reach a device as partial updates.

use dunnage::rules::Natural;
use dunnage::{DeviceData, Fixed};
use dunnage_kernels::PartialUpdate;
use dunnage_kernels::bvh::{Bvh, Changes, Instance, Leaves};
use glam::{Affine3A, Vec3};

use crate::scenes::Model;
use crate::tracing::{BUILDERS, DEVICE, with_tracer};

#[derive(DeviceData)]
struct World {
    name: Vec<u8>,
    bvh: Bvh,
}

struct BytesSent(usize);

impl<'a> PartialUpdate<'a> for BytesSent {
    type Error = ();

    fn set<T: DeviceData<Size = Fixed>>(&mut self, _: &str, _: &T) -> Result<(), ()> {
        self.0 += size_of::<T>();
        Ok(())
    }

    fn set_range<T: DeviceData<Size = Fixed>>(
        &mut self,
        _: &str,
        _: usize,
        values: &'a [T],
    ) -> Result<(), ()> {
        self.0 += size_of_val(values);
        Ok(())
    }
}

/// Asserts that the update leaves the bytes of a full write, and returns the share that it sent.
fn send(world: &mut World, refit: impl FnOnce(&mut Bvh) -> Changes) -> f32 {
    let mut buffer = DEVICE.upload(world).unwrap();
    let before = DEVICE.read_bytes(&buffer).unwrap();
    let changes = refit(&mut world.bvh);
    assert!(!changes.has_grown());
    DEVICE.update(&mut buffer, |update| changes.send(&world.bvh, "bvh", update)).unwrap();
    let whole = dunnage::to_vec::<Natural>(world).unwrap();
    assert!(
        DEVICE.read_bytes(&buffer).unwrap() == *whole && before != *whole,
        "{:?}",
        world.bvh.shape()
    );

    let mut sent = BytesSent(0);
    changes.send(&world.bvh, "bvh", &mut sent).unwrap();
    sent.0 as f32 / whole.len() as f32
}

#[test]
fn a_small_move_sends_a_small_part() {
    let (floor, ball) = (Model::flat(24), Model::closed(5));
    let dented = floor.moved(|at| if at.x + at.y < 2.0 { at - Vec3::Z * 0.25 } else { at });
    let placed = |x: f32| {
        [0, 1].map(|mesh| Instance {
            mesh,
            transform: Affine3A::from_translation(Vec3::X * x * mesh as f32),
        })
    };
    for builder in BUILDERS {
        let mut world = World { name: vec![1, 2, 3], bvh: builder.mesh(floor.mesh()).unwrap() };
        assert!(send(&mut world, |bvh| bvh.refit_mesh(0, dented.mesh()).unwrap()) < 0.05);

        world.bvh = builder.instances(&[floor.mesh(), ball.mesh()], &placed(3.0)).unwrap();
        assert!(send(&mut world, |bvh| bvh.refit_instances(&placed(5.0)).unwrap()) < 0.02);
        assert!(
            send(&mut world, |bvh| bvh.refit_mesh(1, ball.moved(|at| at * 2.0).mesh()).unwrap())
                < 0.1
        );
    }
}

#[test]
fn welded_vertices_may_meet_in_place_but_parting_needs_a_full_write() {
    let (apart, met) = (Model::flat(4), Model::flat(4).moved(|at| at.min(Vec3::splat(3.0))));
    let builder = BUILDERS[2];
    let mut world = World { name: Vec::new(), bvh: builder.mesh(apart.mesh()).unwrap() };
    assert_eq!(world.bvh.shape().leaves, Leaves::Small);
    send(&mut world, |bvh| bvh.refit_mesh(0, met.mesh()).unwrap());

    let mut bvh = builder.mesh(met.mesh()).unwrap();
    let mut buffer = DEVICE.upload(&bvh).unwrap();
    let changes = bvh.refit_mesh(0, apart.mesh()).unwrap();
    assert!(changes.has_grown());
    assert!(DEVICE.update(&mut buffer, |update| changes.send(&bvh, "", update)).is_err());
}

#[test]
fn vertices_that_met_in_a_refit_can_part_again_in_place() {
    let (apart, met) = (Model::flat(4), Model::flat(4).moved(|at| at.min(Vec3::splat(3.0))));
    let mut world = World { name: Vec::new(), bvh: BUILDERS[2].mesh(apart.mesh()).unwrap() };
    let stored = |bvh: &Bvh| with_tracer(bvh, |tracer| Vec::from_iter(tracer.stored_triangles()));
    let built = stored(&world.bvh);
    send(&mut world, |bvh| bvh.refit_mesh(0, met.mesh()).unwrap());
    send(&mut world, |bvh| bvh.refit_mesh(0, apart.mesh()).unwrap());
    assert_eq!(stored(&world.bvh), built);
}
