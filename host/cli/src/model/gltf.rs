//! glTF and GLB: the default scene at rest, with node transforms applied.

use std::panic;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use glam::{DMat4, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::Source;
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Primitive, Semantic};
use percent_encoding::percent_decode_str;

use super::{MAX_TRIANGLES, Model, add_triangle};
use crate::files::Companions;
use crate::scene::Material;
use crate::{Context, Result};

/// Extensions that change only how a surface looks, so a file that requires one still traces.
const COSMETIC: [&str; 4] = ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"];

const INVALID: &str = "it is not valid glTF";

pub fn parse(bytes: &[u8], beside: &mut Companions) -> Result<Model> {
    // The gltf crate panics on several kinds of damage that its validation does not look for.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| read(bytes, beside)));
    panic::set_hook(hook);
    outcome.unwrap_or_else(|_| {
        Err("it is damaged: an index, offset or length in it is impossible".into())
    })
}

fn read(bytes: &[u8], beside: &mut Companions) -> Result<Model> {
    let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let Gltf { document, mut blob } = Gltf::from_slice_without_validation(text).within(INVALID)?;
    let mut json = document.into_json();
    let needed = |name: &String| !COSMETIC.iter().any(|prefix| name.starts_with(prefix));
    if let Some(name) = json.extensions_required.drain(..).find(needed) {
        return Err(format!("it needs the extension {name}; export it again without that").into());
    }
    let document = Document::from_json(json).within(INVALID)?;
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        Source::Uri(uri) => {
            fetch(uri, beside).within(format_args!("buffer {} ({uri:.80})", buffer.index()))
        }
        Source::Bin => {
            blob.take().ok_or_else(|| format!("buffer {} has no data", buffer.index()).into())
        }
    });
    let buffers = buffers.collect::<Result<Vec<_>>>()?;

    let mut model = Model::default();
    let materials: Vec<_> =
        document.materials().map(|source| model.add_material(material(&source))).collect();
    for (mesh, transform) in placed_meshes(&document)? {
        for primitive in mesh.primitives() {
            let material = primitive.material().index().map_or(0, |index| materials[index]);
            add_primitive(&mut model, &primitive, &buffers, transform, material)
                .within(format_args!("mesh {}, primitive {}", mesh.index(), primitive.index()))?;
        }
    }
    Ok(model)
}

/// The gltf crate can do this only together with decoders for images, and reads from pipes too.
fn fetch(uri: &str, beside: &mut Companions) -> Result<Vec<u8>> {
    match uri.split_once(':') {
        None if let name = percent_decode_str(uri).decode_utf8()?
            && !Path::new(&*name).has_root() =>
        {
            beside.read(&name)
        }
        Some(("data", rest)) if let Some((_, digits)) = rest.split_once(";base64,") => {
            STANDARD_NO_PAD.decode(digits.trim_end_matches('=')).within("its base64 is damaged")
        }
        _ => Err("only a relative path or embedded data can be read".into()),
    }
}

/// In the order of the scene's nodes, depth first. A file with no scene gives its meshes unmoved.
fn placed_meshes(document: &Document) -> Result<Vec<(gltf::Mesh<'_>, DMat4)>> {
    let Some(scene) = document.default_scene().or_else(|| document.scenes().next()) else {
        return Ok(document.meshes().map(|mesh| (mesh, DMat4::IDENTITY)).collect());
    };
    let mut placed = Vec::new();
    let mut seen = vec![false; document.nodes().len()];
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, DMat4::IDENTITY)).collect();
    pending.reverse();
    while let Some((node, parent)) = pending.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(
                format!("node {} has two parents, or is its own ancestor", node.index()).into()
            );
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        placed.extend(node.mesh().map(|mesh| (mesh, transform)));
        let first_child = pending.len();
        pending.extend(node.children().map(|child| (child, transform)));
        pending[first_child..].reverse();
    }
    Ok(placed)
}

fn add_primitive(
    model: &mut Model,
    primitive: &Primitive<'_>,
    buffers: &[Vec<u8>],
    transform: DMat4,
    material: u16,
) -> Result<()> {
    let mode = primitive.mode();
    let has_faces = matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
    let Some(accessor) = primitive.get(&Semantic::Positions).filter(|_| has_faces) else {
        return Ok(());
    };
    check(&accessor, Dimensions::Vec3, &[DataType::F32], model.positions.len())
        .within("positions")?;
    let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
    let positions =
        reader.read_positions().ok_or("its positions run past the end of their buffer")?;
    let (first, count) = (model.positions.len() as u32, accessor.count() as u32);
    model.positions.extend(
        positions.map(|at| transform.transform_point3(Vec3::from(at).as_dvec3()).as_vec3()),
    );

    let indices: Vec<u32> = match primitive.indices() {
        Some(accessor) => {
            check(&accessor, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32], 0)
                .within("indices")?;
            reader
                .read_indices()
                .ok_or("its indices run past the end of their buffer")?
                .into_u32()
                .collect()
        }
        None => (0..count).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index >= count) {
        return Err(format!("vertex {index} is named, but there are only {count}").into());
    }
    let triangles = match mode {
        Mode::Triangles if indices.len().is_multiple_of(3) => indices.len() / 3,
        Mode::Triangles => {
            return Err(format!("{} corners do not make whole triangles", indices.len()).into());
        }
        _ => indices.len().saturating_sub(2),
    };
    (0..triangles).try_for_each(|n| {
        let corners = match mode {
            Mode::TriangleStrip => [n, n + 1 + n % 2, n + 2 - n % 2],
            Mode::TriangleFan => [n + 1, n + 2, 0],
            _ => [3 * n, 3 * n + 1, 3 * n + 2],
        };
        add_triangle(model, corners.map(|corner| first + indices[corner]), material)
    })
}

fn check(
    accessor: &Accessor<'_>,
    dimensions: Dimensions,
    types: &[DataType],
    already: usize,
) -> Result<()> {
    let (index, count, limit) = (accessor.index(), accessor.count(), 3 * MAX_TRIANGLES - already);
    let problem = if accessor.dimensions() != dimensions || !types.contains(&accessor.data_type()) {
        format!(
            "is {:?} of {:?}, not {dimensions:?} of {types:?}",
            accessor.dimensions(),
            accessor.data_type()
        )
    } else if count == 0 || count > limit {
        format!("has {count} elements, where 1 to {limit} are allowed")
    } else if accessor.view().is_none() {
        "has no buffer view".into()
    } else {
        return Ok(());
    };
    Err(format!("accessor {index} {problem}").into())
}

fn material(source: &gltf::Material<'_>) -> Material {
    let surface = source.pbr_metallic_roughness();
    let colour = Vec3::from_slice(&surface.base_color_factor());
    // Factors default to a rough metal, which is seldom meant, and which looks diffuse anyway.
    if surface.metallic_factor() > 0.5 && surface.roughness_factor() < 0.5 {
        Material::metal(colour, surface.roughness_factor())
    } else {
        Material::diffuse(colour)
    }
}
