//! What a shader sees, against values written out by hand.

use dunnage::{Columns, DeviceData, Fields, Serialiser, f16};
use dunnage_host::{Access, Kernel, RawBuffer, Signature, Slot};
use dunnage_tests::records::{Mixed, Node};

use crate::gpu;

/// The bits of each WGSL expression, evaluated over `data`.
fn report(gpu: &dunnage_host::Client, data: &RawBuffer, expressions: &[&str]) -> Vec<u32> {
    let stores: String = expressions
        .iter()
        .enumerate()
        .map(|(at, value)| format!("out_set({at}, bitcast<u32>({value}));"))
        .collect();
    let slot = Slot::of_layout("data", Access::Input, data.layout().clone());
    let kernel = Kernel::new(Signature::new("report").slot(slot).output::<[u32]>("out"))
        .wgsl(format!("fn main() {{ {stores} }}"));
    let mut out = gpu.reserve::<u32>(expressions.len()).unwrap();
    let mut launch = gpu.launch(&kernel);
    launch.bind("data", data).unwrap().bind("out", &mut out).unwrap().items(1).run().unwrap();
    gpu.read(&out).unwrap()
}

fn assert_sees(value: &impl DeviceData, cases: &[(&str, u32)]) {
    let gpu = gpu();
    let (expressions, expected): (Vec<_>, Vec<_>) = cases.iter().copied().unzip();
    assert_eq!(
        report(&gpu, &gpu.upload(value).unwrap(), &expressions),
        expected,
        "{expressions:?}"
    );
}

#[derive(DeviceData)]
struct Stream {
    start: u8,
    floats: Vec<f32>,
    mixed: Fields<Mixed>,
    node: Fields<Node>,
    end: u8,
}

fn decodes_a_stream_written_piece_by_piece<const A: usize>() {
    let [dx, dy, dz] = [5.0, 10.0, 20.0].map(f16::from_f32);
    let mut serialiser = Serialiser::<A>::new();
    serialiser.write(&b's').unwrap();
    serialiser.write(&[1f32, 2.0, 3.0, 4.0, 5.0][..]).unwrap();
    serialiser
        .write_fields(&Mixed { x: 1.0, y: 2.0, byte: 250, short: 1024, i: -212, j: 1 })
        .unwrap();
    serialiser
        .write_fields(&Node {
            min_x: 1.0,
            min_y: 2.0,
            min_z: f32::INFINITY,
            link: 123,
            dx,
            dy,
            dz,
            geometry: 13,
        })
        .unwrap();
    serialiser.write(&b'e').unwrap();

    let float = f32::to_bits;
    #[rustfmt::skip]
    let (expressions, expected): (Vec<_>, Vec<_>) = [
        ("data_start()", 0x73), ("data_floats_len()", 5),
        ("data_floats(0)", float(1.0)), ("data_floats(1)", float(2.0)), ("data_floats(2)", float(3.0)),
        ("data_floats(3)", float(4.0)), ("data_floats(4)", float(5.0)),
        ("data_mixed_x()", float(1.0)), ("data_mixed_y()", float(2.0)), ("data_mixed_byte()", 250),
        ("data_mixed_short()", 1024), ("data_mixed_i()", 0xFFFF_FF2C), ("data_mixed_j()", 1),
        ("data_node_min_x()", float(1.0)), ("data_node_min_y()", float(2.0)), ("data_node_min_z()", 0x7F80_0000),
        ("data_node_link()", 123), ("data_node_dx()", float(5.0)), ("data_node_dy()", float(10.0)),
        ("data_node_dz()", float(20.0)), ("data_node_geometry()", 13), ("data_end()", 0x65),
    ].into_iter().unzip();
    let gpu = gpu();
    let data = gpu.upload_stream::<Stream, A>(&serialiser).unwrap();
    assert_eq!(report(&gpu, &data, &expressions), expected, "base alignment {A}");
}

#[test]
fn a_stream_is_decoded_in_place_at_every_base_alignment() {
    decodes_a_stream_written_piece_by_piece::<1>();
    decodes_a_stream_written_piece_by_piece::<2>();
    decodes_a_stream_written_piece_by_piece::<4>();
    decodes_a_stream_written_piece_by_piece::<8>();
    decodes_a_stream_written_piece_by_piece::<16>();
}

#[test]
fn narrow_numbers_are_widened_and_wide_ones_come_as_words() {
    let value = (
        -1i8,
        i16::MIN,
        true,
        0x0123_4567_89AB_CDEFu64,
        1.0f64,
        f16::from_bits(1),
        [0x1234u16, 0xABCD],
        [1u8, 2, 3, 4],
    );
    #[rustfmt::skip]
    assert_sees(&value, &[
        ("u32(data_0() == -1)", 1), ("u32(data_1() == -32768)", 1), ("u32(data_2())", 1),
        ("data_3().x", 0x89AB_CDEF), ("data_3().y", 0x0123_4567), ("data_4().x", 0), ("data_4().y", 0x3FF0_0000),
        ("data_5()", 2f32.powi(-24).to_bits()), ("data_6_at(1)", 0xABCD), ("data_7()[2]", 3),
        ("data_load_word(24) >> 16", 0x1234), ("data_load_word(28) >> 16", 0x0201),
    ]);
}

#[test]
fn each_array_has_its_true_length() {
    let value = (vec![1u8; 3], Vec::<f64>::new(), vec![vec![7u16; 2]; 5], "añb");
    let cases = [
        ("data_0_len()", 3),
        ("data_1_len()", 0),
        ("data_2_len()", 5),
        ("data_2_row_len(4)", 2),
        ("data_3_len()", 4),
    ];
    assert_sees(&value, &cases);
}

#[test]
fn an_enum_is_a_tag_and_named_payloads() {
    #[derive(DeviceData)]
    enum Material {
        Diffuse { albedo: [u8; 3] },
        Metal { roughness: f16 },
    }
    let materials =
        vec![Material::Diffuse { albedo: [1, 2, 3] }, Material::Metal { roughness: f16::ONE }];
    #[rustfmt::skip]
    assert_sees(&materials, &[
        ("u32(data(1).tag == Material_Metal)", 1), ("data(1).Metal.roughness", 1f32.to_bits()),
        ("data(0).Diffuse.albedo[2]", 3), ("data(0).Metal.roughness", 0), ("u32(data_tag(0) == Material_Diffuse)", 1),
    ]);
}

#[test]
fn columns_and_rows_take_the_same_shader() {
    #[derive(DeviceData, Clone)]
    struct Body {
        alive: bool,
        mass: f32,
    }
    let rows = vec![Body { alive: false, mass: 1.0 }, Body { alive: true, mass: 2.0 }];
    let cases = [
        ("data_len()", 2),
        ("data_mass(1)", 2f32.to_bits()),
        ("u32(data(1).alive)", 1),
        ("data(0).mass", 1f32.to_bits()),
    ];
    assert_sees(&rows, &cases);
    assert_sees(&Columns(rows), &cases);
}
