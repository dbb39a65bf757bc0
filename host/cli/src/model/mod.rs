//! Mesh files. Triangles keep the order of their file, with polygons as fans.

mod gltf;
mod obj;

use std::path::Path;

use dunnage_kernels::bvh::MAX_SLOTS;
pub use dunnage_kernels::render::Model;

use crate::Result;
use crate::files::Companions;

/// The most triangles that a tree can hold, if every one of them pairs up.
const MAX_TRIANGLES: usize = 2 * MAX_SLOTS;

/// Reads the contents of `path`, and says what was wrong but did not stop that.
pub fn parse(path: &Path, bytes: &[u8], beside: &mut Companions) -> Result<(Model, Vec<String>)> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let (model, warnings) = match extension.to_str() {
        Some("obj") => obj::parse(bytes, beside)?,
        Some("gltf" | "glb") => (gltf::parse(bytes, beside)?, Vec::new()),
        _ => return Err("not a .obj, .gltf or .glb file, nor one that `dunnage bake` wrote".into()),
    };
    if model.triangles.is_empty() {
        return Err("there are no triangles in it".into());
    }
    Ok((model, warnings))
}

fn add_triangle(model: &mut Model, vertices: [u32; 3], material: u16) -> Result<()> {
    if model.triangles.len() == MAX_TRIANGLES {
        return Err(format!("there are more than the limit of {MAX_TRIANGLES} triangles").into());
    }
    model.triangles.push(vertices);
    model.triangle_materials.push(material);
    Ok(())
}
