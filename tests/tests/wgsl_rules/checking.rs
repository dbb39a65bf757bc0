//! Mistakes that give wrong data in silence are errors, and harmless differences are not.

use dunnage::DeviceData;
use dunnage::layout::Layout;
use dunnage::rules::{Natural, Storage};
use dunnage_host::check::{self, Error};
use glam::{Vec3, Vec4};

fn report<T: DeviceData + ?Sized>(structs: &str, ty: &str) -> Vec<String> {
    let source = format!("{structs} @group(0) @binding(0) var<storage> data: {ty};");
    match check::binding(&source, "data", &Layout::of::<T, Storage>()) {
        Ok(()) => Vec::new(),
        Err(Error::Differs(rows)) => {
            rows.iter().map(|row| format!("{}: {} / {}", row.path, row.rust, row.shader)).collect()
        }
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn twelve_byte_vertices_are_not_an_array_of_vec3() {
    assert_eq!(
        report::<[[f32; 3]]>("", "array<vec3f>")[0],
        "data[]: [f32; 3], stride 12 / vec3<f32>, stride 16"
    );
    assert!(report::<[Vec3]>("", "array<vec3f>").is_empty());
}

#[test]
fn a_u64_in_a_shader_is_a_pair_of_unsigned_words() {
    assert!(report::<[glam::UVec2]>("", "array<u64>").is_empty());
    assert_eq!(
        report::<[glam::Vec2]>("", "array<u64>"),
        ["data[]: Vector<f32, 2> at 0 / u64 at 0"]
    );
}

#[test]
fn a_vec3_makes_a_24_byte_node_32_bytes() {
    #[derive(DeviceData)]
    struct Node {
        min: [f32; 3],
        link: u32,
        extents: [u32; 2],
    }
    let rows = report::<[Node]>(
        "struct Node { min: vec3f, link: u32, extents: array<u32, 2> }",
        "array<Node>",
    );
    let expected = [
        "data[]: Node, stride 24 / Node, stride 32",
        "data[].min: [f32; 3] at 0 / vec3<f32> at 0",
        "data[]: size 24 / size 32",
    ];
    assert_eq!(rows, expected);
}

#[derive(DeviceData)]
struct Range {
    near_plane: f32,
    far_plane: f32,
}

#[test]
fn swapped_fields_of_one_type_are_shown_side_by_side() {
    let source = "struct Range { farPlane: f32, nearPlane: f32 }";
    let expected = "the Rust type and the shader lay the data out differently:
  field             Rust      shader
  Range.near_plane  f32 at 0  f32 at 4
  Range.far_plane   f32 at 4  f32 at 0";
    assert_eq!(
        check::structure(source, "Range", &Layout::of::<Range, Storage>()).unwrap_err().to_string(),
        expected
    );
}

#[test]
fn wrong_types_and_missing_fields_are_named() {
    assert_eq!(
        report::<Range>("struct R { near_plane: u32, far_plane: f32 }", "R"),
        ["data.near_plane: f32 at 0 / u32 at 0"]
    );
    assert_eq!(
        report::<Range>("struct R { near_plane: f32, _a: f32 }", "R"),
        ["data.far_plane: f32 at 4 / missing"]
    );
    assert_eq!(
        report::<Range>("struct R { a: f32, b: f32, c: f32 }", "R")[0],
        "data.c: missing / f32 at 8"
    );
    assert_eq!(
        report::<[u32; 3]>("", "array<u32, 4>"),
        ["data: [u32; 3] at 0 / array<u32, 4> at 0"]
    );
}

#[test]
fn arrays_of_four_against_vec4_name_the_type_and_the_size_both_ways() {
    let shader =
        |four: &str| format!("struct S {{ a: {four}, b: {four}, c: u32, d: u32, e: u32 }}");
    let rows = report::<([f32; 4], [f32; 4], u32, u32, u32)>(&shader("vec4f"), "S");
    assert_eq!(
        [&rows[0], &rows[2]],
        ["data.0: [f32; 4] at 0 / vec4<f32> at 0", "data: size 44 / size 48"]
    );
    let rows = report::<(Vec4, Vec4, u32, u32, u32)>(&shader("array<f32, 4>"), "S");
    assert_eq!(
        [&rows[0], &rows[2]],
        ["data.0: Vector<f32, 4> at 0 / array<f32, 4> at 0", "data: size 48 / size 44"]
    );
}

#[test]
fn hand_padded_structs_renamed_fields_and_wrappers_pass() {
    #[derive(DeviceData)]
    struct Padded {
        view_proj: [[f32; 4]; 4],
        position: [f32; 3],
        _pad: u32,
        colour: [f32; 3],
        padding2: u32,
    }
    assert!(
        report::<Padded>("struct P { viewProj: mat4x4f, eye: vec3f, colour: vec3f }", "P")
            .is_empty()
    );
    assert!(report::<[u32]>("struct Data { values: array<atomic<u32>> }", "Data").is_empty());
    assert!(report::<[(f32,)]>("", "array<f32>").is_empty());
}

#[test]
fn a_natural_stream_an_unknown_name_and_a_broken_shader_say_what_is_wrong() {
    let (source, layout) =
        ("@group(0) @binding(0) var<storage> data: array<u32>;", Layout::of::<[u32], Natural>());
    assert!(
        check::binding(source, "data", &layout)
            .unwrap_err()
            .to_string()
            .contains("needs Storage rules")
    );
    let unknown = check::binding(source, "date", &layout).unwrap_err();
    assert_eq!(unknown.to_string(), r#"the shader has no binding named "date"; it has ["data"]"#);
    assert!(
        check::structure("\nstruct {", "S", &layout).unwrap_err().to_string().contains("wgsl:2:8")
    );
}

#[test]
fn a_natural_value_that_does_not_start_its_binding_is_refused() {
    #[derive(DeviceData)]
    #[repr(C, align(32))]
    struct Aligned {
        words: [u32; 8],
    }
    let source = "@group(0) @binding(0) var<storage> data: array<u32, 8>;";
    check::binding(source, "data", &Layout::of::<[u32; 8], Natural>()).unwrap();
    check::binding(source, "data", &Layout::of::<Aligned, Storage>()).unwrap();
    let error = check::binding(source, "data", &Layout::of::<Aligned, Natural>()).unwrap_err();
    assert!(error.to_string().contains("at 32 under Natural rules  at 0"), "{error}");
}
