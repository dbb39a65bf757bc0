//! Meshes as people really have them trace as their clean twins do, or get a message.

use serde_json::{Value, json};

use crate::sandbox::{SQUARE, SQUARE_HITS, Sandbox, floats, stderr};

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

#[test]
fn untidy_obj_files_trace_as_the_clean_one_does() {
    let sandbox = Sandbox::new();
    let twins = [
        SQUARE.replace('\n', "\r\n").into_bytes(),
        SQUARE.replace('\n', "\r").into(),
        format!("\u{FEFF}{}", SQUARE.trim_end()).into(),
        SQUARE.replace(' ', " \t ").replace('\n', " # note\n\n  ").into(),
        SQUARE.replace(' ', "\u{A0}").replace("\nv", "\n\u{FEFF}v").into(),
        format!("# from C:\\models\\\n{SQUARE}").into(),
        [b"# caf\xE9\no caf\xE9\n", SQUARE.as_bytes()].concat(),
        format!("{VERTICES}f 1 2 3 4").into(),
        format!("{VERTICES}f -4 -3 \\\n -2 -1\nv 9 9 9").into(),
        format!("f 1 2 3 4\n{VERTICES}").into(),
        format!("{VERTICES}vt 0\nvn 0 0 1\nl 1 3\np 2\ng a\nf 1/1/1 2//1 3/1\ng b\ns off\nf 1 3 4")
            .into(),
        (VERTICES.replace('\n', " 1 0.5 0 1\n") + "f 1 2 3 4").into(),
        "v 0e0 -0.0 +0\nv 1. 0 0\nv 1E0 1 .0\nv 0 1 0\nf 1 2 3 4".into(),
    ];
    for twin in twins {
        sandbox.write("Mes modèles/Carré.OBJ", &twin);
        assert_eq!(
            sandbox.hits("Mes+modèles/Carré.OBJ --device cpu"),
            SQUARE_HITS,
            "{}",
            twin.escape_ascii()
        );
    }
    sandbox.write("pentagon.obj", format!("{VERTICES}v -1 0.5 0\nf 1 2 3 4 5"));
    assert_eq!(sandbox.hits("pentagon.obj --device cpu"), SQUARE_HITS);
}

#[test]
fn a_material_file_gives_colour_and_a_missing_one_only_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("red.obj", format!("mtllib my paint.mtl\nusemtl Paint #2\n{SQUARE}"));
    let line = "trace red.obj --device cpu --size 1x1 --eye 0.5,0.5,1 --fov 5";
    let output = sandbox.command(line).output().unwrap();
    assert!(
        output.status.success() && stderr(&output).contains("warning: my paint.mtl"),
        "{}",
        stderr(&output)
    );

    sandbox.write("my paint.mtl", "newmtl Paint #2 # red\r\nKd 1 0 0\r\nnewmtl Paint #3\nKd 0.5");
    sandbox.json(line);
    let pixel = crate::running::pixels(&sandbox, "trace.png");
    assert!(pixel[0] > 150 && pixel[1..] == [0, 0], "{pixel:?}");
}

#[test]
fn a_bad_obj_file_gets_its_place_and_cause() {
    let sandbox = Sandbox::new();
    for (text, message) in [
        ("v 0 0 0\nv 1,5 0 0".into(), "line 2: `1,5` is not a number"),
        ("v 0 0".into(), "line 1: a vertex needs three coordinates"),
        (format!("{VERTICES}f 1 2 9\nf 1 2 3"), "line 5: vertex 9 is named, but there are only 4"),
        (format!("{VERTICES}f 0 1 2"), "line 5: vertices are numbered from 1"),
        (format!("{VERTICES}f -5 1 2"), "line 5: vertex -5 is named, but only 4 come before it"),
        (format!("{VERTICES}f 1 2"), "line 5: a face needs at least three corners"),
        (format!("{VERTICES}f 1 2 \x1B[2J"), "`\\u{1b}[2J` is not a vertex number"),
        (format!("{SQUARE}v nan 0 0\nf 1 2 5"), "triangle 2 has a coordinate that is NaN"),
        (VERTICES.into(), "there are no triangles"),
        ("v\0 \x000\0".into(), "UTF-16"),
    ] {
        sandbox.write("bad.obj", text);
        let said = sandbox.failure("trace bad.obj --device cpu", 1);
        assert!(said.starts_with("error: bad.obj: ") && said.contains(message), "{said}");
    }
    assert!(!sandbox.path("trace.png").exists());
}

/// The square at half size, in an outside buffer, under a parent that doubles it.
fn gltf(sandbox: &Sandbox, corners: &[u16], mode: u32, indexed: bool) -> Value {
    let square = [[0.0, 0.0, 1.0], [0.5, 0.0, 1.0], [0.5, 0.5, 1.0], [0.0, 0.5, 1.0]];
    let positions = if indexed {
        square.to_vec()
    } else {
        corners.iter().map(|&at| square[usize::from(at)]).collect()
    };
    let mut bytes = floats(positions.as_flattened());
    let split = bytes.len();
    bytes.extend(corners.iter().flat_map(|corner| corner.to_le_bytes()));
    sandbox.write("parts/déjà vu.bin", &bytes);
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "scale": [2, 2, 2], "children": [1] }, { "translation": [0, 0, -1], "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": mode, "indices": indexed.then_some(1) }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": positions.len(), "min": square[0], "max": square[2] },
            { "bufferView": 0, "byteOffset": split, "componentType": 5123, "type": "SCALAR", "count": corners.len() },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": "d%C3%A9j%C3%A0%20vu.bin", "byteLength": bytes.len() }],
    })
}

const LIST: [u16; 6] = [0, 1, 2, 0, 2, 3];

#[test]
fn gltf_lists_strips_and_fans_trace_with_or_without_indices() {
    let sandbox = Sandbox::new();
    for (corners, mode) in [(&LIST[..], 4), (&[1, 2, 0, 3], 5), (&[0, 1, 2, 3], 6)] {
        for indexed in [true, false] {
            let mut file = gltf(&sandbox, corners, mode, indexed);
            file["extensionsRequired"] = json!(["KHR_materials_unlit"]);
            sandbox.write("parts/a.GLTF", format!("\u{FEFF}{file:#}").replace('\n', "\r\n"));
            let hits = sandbox.hits("parts/a.GLTF --device cpu");
            assert!(
                hits.iter()
                    .zip(SQUARE_HITS)
                    .all(|(hit, clean)| (hit.0, hit.1) == (clean.0, clean.1)),
                "{hits:?}"
            );
            assert!(mode != 4 || hits == SQUARE_HITS);
        }
    }
}

#[test]
fn no_output_replaces_a_file_that_the_mesh_names() {
    let sandbox = Sandbox::new();
    let file = gltf(&sandbox, &LIST, 4, true);
    sandbox.write("parts/a.gltf", file.to_string());
    sandbox.write("a.obj", format!("mtllib a.mtl #colours\n{SQUARE}"));
    sandbox.write("a.mtl", "newmtl red");
    for (mesh, named) in [("parts/a.gltf", "parts/déjà+vu.bin"), ("a.obj", "a.mtl")] {
        let before = sandbox.read(&named.replace('+', " "));
        for command in ["bake", "trace --device cpu"] {
            let said = sandbox.failure(&format!("{command} {mesh} --out {named}"), 1);
            assert!(said.contains("that is an input too"), "{said}");
        }
        assert_eq!(sandbox.read(&named.replace('+', " ")), before);
    }
}

#[test]
fn a_gltf_buffer_is_not_read_from_an_absolute_path() {
    let sandbox = Sandbox::new();
    let mut file = gltf(&sandbox, &LIST, 4, true);
    file["buffers"][0]["uri"] = sandbox.path("parts/déjà vu.bin").to_str().into();
    sandbox.write("a.gltf", file.to_string());
    assert!(sandbox.failure("bake a.gltf -o a.dunnage", 1).contains("only a relative path"));
}

#[test]
fn a_gltf_buffer_may_be_embedded() {
    let sandbox = Sandbox::new();
    let mut file = gltf(&sandbox, &LIST, 4, true);
    let encoded =
        "AAAAAAAAAAAAAIA/AAAAPwAAAAAAAIA/AAAAPwAAAD8AAIA/AAAAAAAAAD8AAIA/AAABAAIAAAACAAMA";
    file["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{encoded}").into();
    sandbox.write("a.gltf", file.to_string());
    assert_eq!(sandbox.hits("a.gltf --device cpu"), SQUARE_HITS);
}

#[test]
fn a_glb_traces_and_every_truncation_of_it_is_refused() {
    let sandbox = Sandbox::new();
    let mut file = gltf(&sandbox, &LIST, 4, true);
    file["buffers"][0].as_object_mut().unwrap().remove("uri");
    let (mut text, binary) = (file.to_string().into_bytes(), sandbox.read("parts/déjà vu.bin"));
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + text.len() + binary.len()), word(text.len()), *b"JSON"];
    let glb = [header.as_flattened(), &text, &word(binary.len()), b"BIN\0", &binary].concat();
    sandbox.write("a.glb", &glb);
    assert_eq!(sandbox.hits("a.glb --device cpu"), SQUARE_HITS);
    for length in (0..glb.len()).step_by(23) {
        sandbox.write("a.glb", &glb[..length]);
        sandbox.failure("trace a.glb --device cpu", 1);
    }
}

#[test]
fn a_bad_gltf_file_gets_its_place_and_cause() {
    let sandbox = Sandbox::new();
    for (pointer, value, message) in [
        ("/buffers/0/uri", json!("gone.bin"), "buffer 0 (gone.bin): "),
        ("/buffers/0/uri", json!("."), "not an ordinary file"),
        ("/buffers/0/uri", json!("data:;base64,?"), "its base64 is damaged"),
        ("/buffers/0/uri", json!("ftp:a.bin"), "only a relative path or embedded data"),
        ("/nodes/0/scale", json!("2"), "it is not valid glTF: invalid type"),
        ("/nodes/0/children", json!([0]), "node 0 has two parents, or is its own ancestor"),
        (
            "/accessors/0/count",
            json!(3),
            "mesh 0, primitive 0: vertex 3 is named, but there are only 3",
        ),
        ("/accessors/0/count", json!(400), "run past the end of their buffer"),
        ("/accessors/0/count", json!(1u64 << 40), "accessor 0 has 1099511627776 elements"),
        ("/accessors/1/count", json!(5), "5 corners do not make whole triangles"),
        ("/accessors/1/componentType", json!(5126), "indices: accessor 1 is Scalar of F32"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "it is damaged"),
        ("/meshes/0/primitives/0/mode", json!(0), "there are no triangles"),
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            "needs the extension KHR_draco",
        ),
    ] {
        let mut file = gltf(&sandbox, &LIST, 4, true);
        file["extensionsRequired"] = json!([]);
        *file.pointer_mut(pointer).unwrap() = value;
        sandbox.write("parts/a.gltf", file.to_string());
        let said = sandbox.failure("trace parts/a.gltf --device cpu", 1);
        assert!(said.starts_with("error: parts/a.gltf: ") && said.contains(message), "{said}");
    }
}

#[test]
fn no_obj_file_with_a_byte_changed_crashes_the_command() {
    let sandbox = Sandbox::new();
    let text = format!("usemtl a\n{VERTICES}f 1/1 -3 3 4\n").into_bytes();
    for (at, &byte) in (0..text.len()).zip(b"9-\\/\n\xFFe #0".iter().cycle()) {
        sandbox.write("a.obj", [&text[..at], &[byte], &text[at + 1..]].concat());
        let output =
            sandbox.command("trace a.obj --device cpu --check --rays rays.bin").output().unwrap();
        assert!(
            output.status.success() || stderr(&output).starts_with("error: a.obj: "),
            "{}",
            stderr(&output)
        );
    }
}
