//! Baked files.

use dunnage::container::{self, Container};
use dunnage::rules::Natural;

use crate::sandbox::{SQUARE_HITS, Sandbox, stderr};

#[test]
fn a_baked_file_traces_as_its_mesh_does_in_any_format() {
    let sandbox = Sandbox::new();
    let report =
        sandbox.json("bake square.obj -o square.dun --format compact --geometry small --fov 20");
    assert_eq!(
        [&report["triangles"], &report["file_bytes"]],
        [2, sandbox.read("square.dun").len()]
    );
    for (options, format) in [("cpu", "compact"), ("cpu --format wide --geometry fast", "wide")] {
        assert_eq!(sandbox.hits(&format!("square.dun --device {options}")), SQUARE_HITS);
        let report = sandbox.json(&format!("trace square.dun --size 8x6 --device {options}"));
        assert_eq!(report["format"], format);
        assert_eq!(report["seconds"]["build"].is_null(), format == "compact");
    }
    sandbox.json("trace square.obj --size 8x6 --fov 20 --device cpu --out direct.png");
    assert_eq!(sandbox.read("trace.png"), sandbox.read("direct.png"));
}

#[test]
fn a_container_that_is_damaged_or_of_another_type_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.json("bake square.obj -o square.dun");
    let baked = sandbox.read("square.dun");
    let other = container::to_vec::<Natural>(&[1u32, 2]).unwrap();
    for bytes in [&baked[..baked.len() - 1], &other] {
        sandbox.write("bad.dun", bytes);
        assert!(sandbox.failure("trace bad.dun --device cpu", 1).starts_with("error: bad.dun: "));
    }
}

#[test]
fn a_sound_container_with_a_wrong_word_is_refused_or_traced_and_never_a_crash() {
    let sandbox = Sandbox::new();
    sandbox.json("bake square.obj -o square.dun");
    let baked = sandbox.read("square.dun");
    let baked = Container::open(&baked).unwrap();
    let mut refusals = String::new();
    for at in (0..baked.stream().len()).step_by(4) {
        let mut stream = baked.stream().to_vec();
        stream[at..at + 4].copy_from_slice(&0x7FFF_FFF1u32.to_le_bytes());
        let Ok(bytes) = container::from_stream(&baked.layout().unwrap(), &stream) else { continue };
        sandbox.write("bad.dun", &*bytes);
        let output =
            sandbox.command("trace bad.dun --device cpu --size 2x2 --check").output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "byte {at}: {}", stderr(&output));
        refusals += &stderr(&output);
    }
    assert!(
        refusals.contains("the stored tree is damaged: wide[0] has")
            && refusals.contains("names a material")
    );
}
