//! The command's OBJ and MTL reader. The command is not a library, so its source is compiled in here.
#![no_main]

#[path = "../../host/cli/src/failure.rs"]
mod failure;
#[path = "../../host/cli/src/model/obj.rs"]
mod obj;

use dunnage_kernels::render::{self as scene, Model};
use failure::{Context, Result};

/// No file is opened: whatever material file is named, it holds the input itself.
mod files {
    pub struct Companions(pub Vec<u8>);

    impl Companions {
        pub fn exists(&self, _: &str) -> bool {
            false
        }

        pub fn read(&mut self, _: &str) -> crate::Result<Vec<u8>> {
            Ok(self.0.clone())
        }
    }
}

fn add_triangle(model: &mut Model, vertices: [u32; 3], material: u16) -> Result<()> {
    model.triangles.push(vertices);
    model.triangle_materials.push(material);
    Ok(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let beside = &mut files::Companions(input.to_vec());
    for text in [input, &[include_bytes!("../../host/cli/tests/square.obj"), input].concat()] {
        if let Ok((model, _)) = obj::parse(text, beside) {
            assert!(
                model
                    .triangles
                    .as_flattened()
                    .iter()
                    .all(|&at| (at as usize) < model.positions.len())
            );
            assert!(
                model.triangle_materials.iter().all(|&at| usize::from(at) < model.materials.len())
            );
        }
    }
});
