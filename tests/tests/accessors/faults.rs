//! A bad access reads zero, writes nothing, and is reported by name.

use dunnage::{Append, DeviceData};

use crate::{gpu, run};

#[derive(DeviceData, Clone, Debug, PartialEq)]
enum Shape {
    Circle(u32),
    Path(Vec<u32>),
}

#[derive(DeviceData, Clone, Debug, PartialEq)]
struct World {
    seen: u32,
    first: Vec<u32>,
    rows: Vec<Vec<u32>>,
    fixed: [u32; 2],
    modes: Vec<Option<u32>>,
    shapes: Vec<Shape>,
    found: Append<u32>,
}

fn world() -> World {
    World {
        seen: 1,
        first: vec![11, 12],
        rows: vec![vec![21], vec![22, 23]],
        fixed: [31, 32],
        modes: vec![Some(41)],
        shapes: vec![Shape::Circle(51), Shape::Path(vec![52])],
        found: Append { items: vec![61], capacity: 1 },
    }
}

/// The fault's message, and the value that the shader left.
fn fault_of(body: &str) -> (String, World) {
    let gpu = gpu();
    let mut data = gpu.upload(&world()).unwrap();
    (run(&gpu, &mut data, 1, body).unwrap_err().to_string(), gpu.read(&data).unwrap())
}

#[test]
fn a_bad_read_gives_zero_and_never_a_neighbours_bytes() {
    for (read, message) in [
        ("data_first(2)", "index 2 is out of range for `data.first`, whose length is 2"),
        ("data_first(1u << 30u)", "index 1073741824 is out of range for `data.first`"),
        ("data_rows(0, 1)", "index 1 is out of range for `data.rows[]`, whose length is 1"),
        ("data_rows(2, 0)", "index 2 is out of range for `data.rows`"),
        ("data_rows_row_len(0xffffffffu)", "index 4294967295 is out of range for `data.rows`"),
        ("data_fixed_at(2 + i)", "index 2 is out of range for `data.fixed`"),
        ("data_shapes_Circle_0(1)", "`data.shapes[].Circle.0` is not there"),
        ("data_shapes_Circle_0(2)", "index 2 is out of range for `data.shapes`"),
        ("data_shapes_Path_0(0, 0)", "index 0 is out of range for `data.shapes[].Path.0`"),
    ] {
        let (error, left) = fault_of(&format!("data_seen_set({read});"));
        assert!(error.contains(message), "{read}: {error}");
        assert_eq!(left, World { seen: 0, ..world() }, "{read}");
    }
}

#[test]
fn a_bad_write_is_dropped() {
    for (write, message) in [
        ("data_first_set(2, 99)", "index 2 is out of range for `data.first`"),
        ("data_rows_set(0, 1, 99)", "index 1 is out of range for `data.rows[]`"),
        ("data_rows_set(7, 0, 99)", "index 7 is out of range for `data.rows`"),
        ("data_shapes_Circle_0_set(1, 99)", "`data.shapes[].Circle.0` is not there"),
        (
            "var m = data_modes(0); m.tag = 2; m.Some._0 = 99; data_modes_set(0, m)",
            "`data.modes[]` has no variant with the tag 2, at index 0",
        ),
        ("data_found_push(99)", "`data.found` is full: its capacity is 1"),
    ] {
        let (error, left) = fault_of(&format!("{write};"));
        assert!(error.contains(message) && error.contains("test"), "{write}: {error}");
        assert_eq!(left, world(), "{write}");
    }
}

#[test]
fn a_full_append_array_keeps_what_fitted() {
    let gpu = gpu();
    let mut data = gpu.upload(&Append::<u32>::with_capacity(100)).unwrap();
    assert!(
        run(&gpu, &mut data, 5000, "data_push(i + 1);")
            .unwrap_err()
            .to_string()
            .contains("is full")
    );
    let kept: std::collections::BTreeSet<u32> =
        gpu.read::<Append<u32>>(&data).unwrap().items.into_iter().collect();
    assert!(kept.len() == 100 && !kept.contains(&0));
}

#[test]
fn a_stored_tag_that_no_variant_has_reads_as_zero() {
    let gpu = gpu();
    let mut data = gpu.upload(&(Some(5u32), 9u32)).unwrap();
    gpu.write_bytes_unchecked(&mut data, &[3, 0, 0, 0, 5, 0, 0, 0, 9, 0, 0, 0]).unwrap();
    let error =
        run(&gpu, &mut data, 1, "let o = data_0(); data_1_set(o.tag + o.Some._0);").unwrap_err();
    assert!(error.to_string().contains("`data.0` has no variant with the tag 3"), "{error}");
    assert_eq!(gpu.read_bytes(&data).unwrap()[8..], [0; 4]);
    assert!(
        gpu.read::<(Option<u32>, u32)>(&data)
            .unwrap_err()
            .to_string()
            .contains("no variant has the tag 3")
    );
}
