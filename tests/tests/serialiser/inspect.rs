//! Reading bytes by their layout alone.

use dunnage::inspect::{inspect, inspect_first, validate};
use dunnage::layout::Layout;
use dunnage::rules::Natural;
use dunnage::{DeviceData, f16, from_bytes};
use glam::Vec2;

use crate::bytes_of;
use crate::random::Everything;

#[derive(DeviceData, Debug, PartialEq)]
enum Material {
    Matte,
    Metal { roughness: f16 },
}

#[derive(DeviceData, Debug, PartialEq)]
struct Model {
    level: i8,
    origin: Vec2,
    name: String,
    materials: Vec<Material>,
}

fn model() -> Vec<u8> {
    let materials = vec![Material::Metal { roughness: f16::from_f32(0.5) }, Material::Matte];
    bytes_of(&Model { level: -3, origin: Vec2::new(1.0, 2.0), name: "a\u{1b}b".into(), materials })
}

#[test]
fn one_bad_byte_anywhere_in_a_long_array_gives_the_typed_readers_error() {
    type Row = (u8, [bool; 2], Option<(char, std::num::NonZeroU16)>);
    let layout = Layout::of::<Vec<Row>, Natural>();
    let sound = dunnage::random::Random::default().length("", 600).bytes(&layout, 1);
    let mut refused = 0;
    for at in (4..sound.len()).step_by(13) {
        for byte in [0, 0xD8] {
            let mut bytes = sound.clone();
            bytes[at] = byte;
            let typed = from_bytes::<Natural, Vec<Row>>(&bytes).err();
            let untyped = validate(&layout, &bytes).err();
            let place = |error: dunnage::Error| error.offset();
            refused += usize::from(typed.is_some());
            assert_eq!(untyped.map(place), typed.map(place), "{byte} at {at}");
        }
    }
    assert!(refused > 100);
}

#[test]
fn of_several_faults_the_first_in_the_stream_is_reported() {
    type Row = (bool, [bool; 2], [bool; 9]);
    let layout = Layout::of::<Vec<Row>, Natural>();
    let mut bytes = bytes_of(&vec![Row::default(); 4]);
    for (at, path) in
        [(40, "array[3].0"), (30, "array[2].1[1]"), (27, "array[1].2[8]"), (17, "array[1].1[0]")]
    {
        bytes[at] = 2;
        let error = validate(&layout, &bytes).unwrap_err();
        assert_eq!((error.offset(), error.path()), (at, path));
    }
}

#[test]
fn the_tree_gives_offsets_sizes_and_values_and_the_map_shows_padding() {
    let (layout, bytes) = (Layout::of::<Model, Natural>(), model());
    let inspection = inspect(&layout, &bytes).unwrap();
    let expected = r#"  offset     size  field
       0       32  model: Model
       0        1    level: i8 = -3
       4        8    origin: Vector<f32, 2> = (1.0, 2.0)
      12        7    name: String = "a\u{1b}b"
      20       12    materials: [Material] = length 2
      24        4      [0]: Material = Metal
      26        2        roughness: f16 = 0.5
      28        4      [1]: Material = Matte
"#;
    assert_eq!(inspection.to_string(), expected);
    assert_eq!(inspection.byte_map().to_string(), "       0  #...########++++###.+++++.##+...\n");
}

#[test]
fn elements_left_out_are_counted_and_still_checked() {
    let (layout, mut bytes) = (Layout::of::<Model, Natural>(), model());
    let inspection = inspect_first(&layout, &bytes, 1).unwrap();
    assert!(inspection.to_string().ends_with("= 0.5\n                       and 1 more\n"));
    assert!(inspection.byte_map().to_string().ends_with("+.##\n      28  4 bytes not listed\n"));
    bytes[28] = 9;
    let error = inspect_first(&layout, &bytes, 1).unwrap_err();
    assert_eq!(error.to_string(), "model.materials[1]: no variant has the tag 9 at offset 28");
}

#[test]
fn the_layout_walk_and_the_typed_decoder_accept_the_same_bytes() {
    let layout = Layout::of::<Everything, Natural>();
    let mut rng = fastrand::Rng::with_seed(3);
    let mut refused = 0;
    for seed in 0..2000 {
        let mut bytes = dunnage::random::Random::default().bytes(&layout, seed);
        let at = rng.usize(..bytes.len());
        bytes[at] ^= 1 << rng.u32(..8);
        let typed = from_bytes::<Natural, Everything>(&bytes).map(drop);
        assert_eq!(validate(&layout, &bytes).is_ok(), typed.is_ok(), "seed {seed}: {typed:?}");
        assert_eq!(inspect(&layout, &bytes).is_ok(), typed.is_ok());
        assert_eq!(dunnage::view::<Natural, Everything>(&bytes).is_ok(), typed.is_ok());
        refused += usize::from(typed.is_err());
    }
    assert!((100..1900).contains(&refused), "{refused} were refused");
}
