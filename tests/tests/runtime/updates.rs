//! Partial updates and growth. The expected bytes are always a fresh encoding of the changed value.

use dunnage::rules::{Natural, Rules, Storage};
use dunnage::{Append, ArrayLength, Columns, DeviceData, Serialiser, Vector, f16};
use dunnage_host::{Buffer, Client, Kernel, Result, Signature, UploadPath};

use crate::clients::{assert_fails_with, every_client, gpu_paths};

#[derive(DeviceData, Clone, Copy, Debug, PartialEq)]
struct Point {
    position: Vector<f32, 3>,
    visible: bool,
    weight: f16,
}

#[derive(DeviceData, Clone, Debug, PartialEq)]
struct Mesh {
    bytes: Vec<u8>,
    after_bytes: [u8; 7],
    #[dunnage(align = 16)]
    indices: Vec<u16>,
    after_indices: u16,
}

#[derive(DeviceData, Clone, Debug, PartialEq)]
struct World {
    flag: bool,
    origin: Point,
    meshes: Vec<Mesh>,
    extra: Option<Vec<u8>>,
    name: String,
    columns: Columns<Point>,
    log: Append<u32>,
    wide: u64,
    points: Vec<Point>,
}

fn point(random: &mut fastrand::Rng) -> Point {
    let position = Vector([random.f32(), random.f32(), random.f32()]);
    Point { position, visible: random.bool(), weight: f16::from_f32(random.f32()) }
}

fn several<T>(random: &mut fastrand::Rng, mut one: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    (0..random.usize(..7)).map(|_| one(random)).collect()
}

fn world(random: &mut fastrand::Rng) -> World {
    let mut mesh = || Mesh {
        bytes: several(random, |random| random.u8(..)),
        after_bytes: std::array::from_fn(|_| random.u8(..)),
        indices: several(random, |random| random.u16(..)),
        after_indices: random.u16(..),
    };
    World {
        meshes: vec![mesh(), mesh(), mesh()],
        flag: false,
        origin: point(random),
        extra: Some(vec![1]),
        name: "world".into(),
        columns: Columns(several(random, point)),
        log: Append { items: vec![5], capacity: 3 },
        wide: random.u64(..),
        points: several(random, point),
    }
}

/// Compares the whole stream, so that stale padding is caught too.
#[track_caller]
fn assert_holds<S, R: Rules>(client: &Client, buffer: &Buffer<S, R>, value: &impl DeviceData) {
    let expected = dunnage::to_vec::<R>(value).unwrap();
    let len = dunnage::unpadded_len::<R>(value).unwrap();
    assert_eq!(client.read_bytes(buffer).unwrap(), expected[..len], "{client:?}");
}

/// Sets or adds elements of one array, on the device and in `model`.
fn change_array<T: DeviceData<Size = dunnage::Fixed> + Clone>(
    (client, buffer): (&Client, &mut Buffer<impl DeviceData>),
    random: &mut fastrand::Rng,
    (path, model): (&str, &mut Vec<T>),
    one: fn(&mut fastrand::Rng) -> T,
) {
    let mut fresh = several(random, one);
    if random.bool() {
        client.extend(buffer, path, &fresh).unwrap();
        return model.append(&mut fresh);
    }
    let start = random.usize(..=model.len());
    fresh.truncate(model.len() - start);
    model[start..start + fresh.len()].clone_from_slice(&fresh);
    let single = random.choice(0..model.len()).map(|index| (index, one(random)));
    let changes = client.update(buffer, |update| {
        update.set_range(path, start, &fresh)?;
        single.iter().try_for_each(|(index, value)| update.set(&format!("{path}[{index}]"), value))
    });
    changes.unwrap();
    if let Some((index, value)) = single {
        model[index] = value;
    }
}

#[test]
fn random_updates_and_growth_give_the_bytes_of_the_changed_value() {
    for client in every_client() {
        let random = &mut fastrand::Rng::with_seed(5);
        for _ in 0..12 {
            let mut model = world(random);
            let mut buffer = client.upload(&model).unwrap();
            for _ in 0..25 {
                let (target, mesh) = ((&client, &mut buffer), random.usize(..3));
                let [bytes, indices] =
                    ["bytes", "indices"].map(|field| format!("meshes[{mesh}].{field}"));
                match random.u8(..5) {
                    0 => {
                        change_array(target, random, (&bytes, &mut model.meshes[mesh].bytes), |r| {
                            r.u8(..)
                        })
                    }
                    1 => change_array(
                        target,
                        random,
                        (&indices, &mut model.meshes[mesh].indices),
                        |r| r.u16(..),
                    ),
                    2 => change_array(
                        target,
                        random,
                        ("extra.Some.0", model.extra.as_mut().unwrap()),
                        |r| r.u8(..),
                    ),
                    3 => change_array(target, random, ("columns", &mut model.columns.0), point),
                    _ => change_array(target, random, ("points", &mut model.points), point),
                }
                // Between reads the buffer is often busy, which takes the direct path through staging.
                if random.u8(..4) == 0 {
                    assert_holds(&client, &buffer, &model);
                }
            }
            assert_eq!(client.read::<World>(&buffer).unwrap(), model);
        }
    }
}

#[test]
fn single_fields_are_set_and_the_later_of_two_wins() {
    for client in every_client() {
        let random = &mut fastrand::Rng::with_seed(1);
        let mut model = World { columns: Columns(vec![point(random); 3]), ..world(random) };
        let mut buffer = client.upload(&model).unwrap();
        let changes = client.update(&mut buffer, |update| {
            update.set("origin.position.y", &1.0f32)?;
            update.set("origin.position", &Vector([2.0f32; 3]))?;
            update.set("origin.position.z", &3.0f32)?;
            update.set("flag", &true)?;
            update.set("meshes[1].after_bytes[6]", &9u8)?;
            update.set("columns[2].weight", &f16::ONE)?;
            update.set("log[0]", &6u32)?;
            update.set("wide", &u64::MAX)
        });
        changes.unwrap();
        (model.origin.position, model.flag, model.wide) = (Vector([2.0, 2.0, 3.0]), true, u64::MAX);
        (model.meshes[1].after_bytes[6], model.columns[2].weight, model.log.items[0]) =
            (9, f16::ONE, 6);
        assert_holds(&client, &buffer, &model);
    }
}

#[test]
fn a_bad_path_is_an_error_and_nothing_is_changed() {
    let client = Client::cpu();
    let model = world(&mut fastrand::Rng::with_seed(1));
    let mut buffer = client.upload(&model).unwrap();
    let cases: [(&str, &[&str]); 7] = [
        ("origin.colour", &["no field \"colour\"", "\"position\", \"visible\", \"weight\""]),
        ("meshes[3].after_indices", &["index 3", "length 3"]),
        ("meshes[0]", &["no fixed size"]),
        ("wide", &["holds u64", "given u8"]),
        ("extra.None", &["is not a `None`"]),
        ("meshes[x]", &["not an index"]),
        ("name[0]", &["string"]),
    ];
    for (path, parts) in cases {
        let outcome = client.update(&mut buffer, |update| {
            update.set("flag", &true)?;
            update.set(path, &0u8)
        });
        assert_fails_with(outcome, parts);
    }
    let past_the_end =
        client.update(&mut buffer, |update| update.set_range("extra.Some.0", 1, &[1u8]));
    assert_fails_with(past_the_end, &["1..2", "length 1"]);
    let cleared = client.update(&mut buffer, |update| update.clear("points"));
    assert_fails_with(cleared, &["not an `Append`"]);
    assert_fails_with(client.extend(&mut buffer, "log", &[1u32]), &["fixed"]);
    assert_fails_with(client.extend(&mut buffer, "points", &[1u32]), &["holds Point"]);
    assert_holds(&client, &buffer, &model);
}

#[test]
fn a_trailing_wgsl_array_grows_with_its_length_field() {
    #[derive(DeviceData)]
    struct Lights {
        count: ArrayLength,
        on: bool,
        positions: Vec<Vector<f32, 3>>,
    }
    for client in every_client() {
        let mut model = Lights { count: ArrayLength, on: true, positions: vec![] };
        let mut buffer = client.upload_as::<Storage, _>(&model).unwrap();
        for more in [1, 2, 40] {
            let fresh = vec![Vector([more as f32; 3]); more];
            client.extend(&mut buffer, "positions", &fresh).unwrap();
            model.positions.extend(fresh);
            assert_holds(&client, &buffer, &model);
        }
    }
}

#[test]
fn a_serialisers_stream_is_updated_at_its_own_base_alignment() {
    let stream = |bytes: &[u8], last: u64| {
        let mut serialiser = Serialiser::<2>::new();
        serialiser.write(&(bytes, last)).unwrap();
        serialiser
    };
    for client in every_client() {
        let mut buffer = client.upload_stream::<(Vec<u8>, u64), 2>(&stream(&[1], 2)).unwrap();
        client.extend(&mut buffer, "0", &[3u8; 9]).unwrap();
        client.update(&mut buffer, |update| update.set("1", &4u64)).unwrap();
        assert_eq!(
            client.read_bytes(&buffer).unwrap(),
            stream(&[1, 3, 3, 3, 3, 3, 3, 3, 3, 3], 4).as_bytes()
        );
    }
}

#[test]
fn an_update_stages_only_what_changed() {
    for client in gpu_paths() {
        let mut buffer: Buffer<_, Natural> = client.reserve::<u32>(1 << 20).unwrap();
        client.sync().unwrap();
        client.trim();
        client.update(&mut buffer, |update| update.set_range("", 1000, &[7u32; 64])).unwrap();
        let staging = if client.info().upload_path == UploadPath::Direct { 0 } else { 256 };
        assert_eq!(client.memory_stats().pooled_bytes, staging);
        assert_eq!(client.read::<Vec<u32>>(&buffer).unwrap()[999..1002], [0, 7, 7]);
    }
}

#[test]
fn jagged_arrays_uploaded_from_a_view_are_updated_like_owned_ones() {
    let mut model = (world(&mut fastrand::Rng::with_seed(3)).meshes, vec![7u32]);
    let bytes = dunnage::to_vec::<Natural>(&model.0).unwrap();
    let meshes = dunnage::view::<Natural, Vec<Mesh>>(&bytes).unwrap();
    let client = Client::cpu();
    let mut buffer = client.upload(&(meshes, &model.1[..])).unwrap();
    client.update(&mut buffer, |update| update.set("1[0]", &9u32)).unwrap();
    client.extend(&mut buffer, "0[1].indices", &[5u16]).unwrap();
    model.1[0] = 9;
    model.0[1].indices.push(5);
    assert_holds(&client, &buffer, &model);
}

#[test]
fn a_simulation_with_enums_and_growing_neighbour_lists_follows_its_model_for_1000_frames()
-> Result<()> {
    #[derive(DeviceData, Clone, Copy, Debug, PartialEq)]
    enum Cell {
        Idle,
        Hot { level: u8 },
    }
    #[derive(DeviceData, Debug, PartialEq)]
    struct Grid {
        cells: Vec<Cell>,
        neighbours: Vec<Vec<u16>>,
        heat: Vec<u16>,
        first_heat: Append<u16>,
    }
    let kernel = Kernel::new(Signature::new("warm").in_out::<Grid>("grid")).wgsl(
        "fn main(i: u32) {
            for (var n = 0u; n < grid_neighbours_row_len(i); n++) {
                let cell = grid_cells(grid_neighbours(i, n));
                if cell.tag == Cell_Hot { grid_heat_set(i, grid_heat(i) + cell.Hot.level); }
            }
            if i == 0u { grid_first_heat_push(grid_heat(0)); }
        }",
    );
    const CELLS: u16 = 37;
    for client in gpu_paths() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut model = Grid {
            cells: vec![Cell::Idle; CELLS.into()],
            neighbours: vec![Vec::new(); CELLS.into()],
            heat: vec![0; CELLS.into()],
            first_heat: Append::with_capacity(1),
        };
        let mut grid = client.upload(&model)?;
        for frame in 1..=1000 {
            let at = usize::from(random.u16(..CELLS));
            model.cells[at] =
                if random.bool() { Cell::Hot { level: random.u8(..) } } else { Cell::Idle };
            let changed = client.update(&mut grid, |update| {
                update.clear("first_heat")?;
                update.set(&format!("cells[{at}]"), &model.cells[at])
            });
            changed?;
            if frame % 8 == 0 {
                let neighbour = random.u16(..CELLS);
                model.neighbours[at].push(neighbour);
                client.extend(&mut grid, &format!("neighbours[{at}]"), &[neighbour])?;
            }
            client.launch(&kernel).bind("grid", &mut grid)?.items(CELLS.into()).run()?;
            for (heat, neighbours) in model.heat.iter_mut().zip(&model.neighbours) {
                for &neighbour in neighbours {
                    if let Cell::Hot { level } = model.cells[usize::from(neighbour)] {
                        *heat = heat.wrapping_add(level.into());
                    }
                }
            }
            model.first_heat.items = vec![model.heat[0]];
            if frame % 250 == 0 {
                assert_eq!(client.read::<Grid>(&grid)?, model);
            }
        }
    }
    Ok(())
}
