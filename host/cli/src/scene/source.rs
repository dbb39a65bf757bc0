//! Makes the scene that the options ask for.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use dunnage::rules::Natural;
use dunnage::{DeviceData, container};
use dunnage_kernels::bvh::reference::Corners;
use dunnage_kernels::bvh::{self, Builder, Bvh, Leaves};
use glam::UVec2;
use indicatif::{HumanBytes, HumanCount};
use serde_json::{Value, json};

use super::baked::Baked;
use super::{Scene, aim};
use crate::files::Companions;
use crate::model::{self, Model};
use crate::report::{busy, warn};
use crate::{Context, Result, files};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Wide, unless `dunnage devices --measure` found compact faster on this device
    Auto,
    /// Binary nodes of 24 bytes
    Compact,
    /// Nodes of eight children in 64 bytes
    Wide,
}

impl Format {
    fn chosen(self) -> Option<bvh::Format> {
        match self {
            Self::Auto => None,
            Self::Compact => Some(bvh::Format::Compact),
            Self::Wide => Some(bvh::Format::Wide),
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Geometry {
    /// Fast, unless only small fits the device
    Auto,
    /// Corners stored with each pair of triangles
    Fast,
    /// Welded vertices and 16-bit indices
    Small,
}

/// The options that say what scene to make.
#[derive(clap::Args)]
#[group(skip)]
pub struct Source {
    /// An OBJ, glTF, GLB or baked file [default: a built-in scene]
    pub mesh: Option<PathBuf>,
    #[command(flatten)]
    aim: aim::Aim,
    /// How the tree's nodes are stored
    #[arg(long, value_enum, default_value = "auto")]
    format: Format,
    /// How the triangles are stored; neither way loses a bit
    #[arg(long, value_enum, default_value = "auto")]
    geometry: Geometry,
}

/// What a scene is wanted for.
#[derive(Clone, Copy)]
pub struct Needs {
    /// The picture that the camera is framed for.
    pub size: UVec2,
    /// `--geometry auto` stays within this if it can.
    pub byte_limit: u64,
    /// What `--format auto` means.
    pub format: bvh::Format,
    pub keep_triangles: bool,
}

/// For any device: 128 MiB is the largest binding that all of them offer.
impl Default for Needs {
    fn default() -> Self {
        let (size, format) = (UVec2::new(800, 600), bvh::Format::default());
        Self { size, byte_limit: 128 << 20, format, keep_triangles: false }
    }
}

pub struct Loaded {
    pub scene: Scene,
    pub bytes: u64,
    /// The triangles as the file had them, if they were asked for.
    pub triangles: Vec<Corners>,
    /// The files that the mesh named.
    pub companions: Vec<PathBuf>,
    pub load_time: Duration,
    pub build_time: Duration,
}

impl Source {
    pub fn name(&self) -> String {
        self.mesh.as_ref().map_or("built-in scene".into(), |path| path.display().to_string())
    }

    pub fn load(&self, needs: Needs) -> Result<Loaded> {
        let (start, spinner) = (Instant::now(), busy("loading"));
        let mut companions = self.mesh.as_deref().map(Companions::of).unwrap_or_default();
        let mut model = match &self.mesh {
            None => Model::built_in(),
            Some(path) => match files::read(path)? {
                bytes if bytes.starts_with(&container::MAGIC) => {
                    let baked = Baked::open(&bytes).within(self.name())?;
                    if self.accepts(&baked.scene, needs.byte_limit)? {
                        return self.reuse(baked, needs, start);
                    }
                    baked.into_model()
                }
                bytes => {
                    let (model, warnings) =
                        model::parse(path, &bytes, &mut companions).within(self.name())?;
                    spinner.suspend(|| warnings.iter().for_each(warn));
                    model
                }
            },
        };
        let load_time = start.elapsed();

        spinner.set_message("building");
        bvh::weld(&model.positions, &mut model.triangles);
        let bvh = self.build(&model, needs).within(self.name())?;
        let build_time = start.elapsed() - load_time;

        let kept = if needs.keep_triangles { 0..model.triangles.len() } else { 0..0 };
        let triangles = kept.map(|triangle| model.mesh().corners(triangle)).collect();
        let camera = self.aim.camera(model.camera, bvh.bounds(), needs.size)?;
        let scene = model.into_scene(camera, bvh);
        let (bytes, companions) = (byte_len(&scene)?, companions.opened);
        Ok(Loaded { bytes, scene, triangles, companions, load_time, build_time })
    }

    fn reuse(&self, baked: Baked<'_>, needs: Needs, start: Instant) -> Result<Loaded> {
        let triangles = if needs.keep_triangles { baked.triangles() } else { Vec::new() };
        let mut scene = baked.scene;
        scene.camera = self.aim.camera(Some(scene.camera), scene.bvh.bounds(), needs.size)?;
        let (load_time, build_time) = (start.elapsed(), Duration::ZERO);
        let (bytes, companions) = (byte_len(&scene)?, Vec::new());
        Ok(Loaded { bytes, scene, triangles, companions, load_time, build_time })
    }

    /// Whether a baked tree is what the options ask for. If not, it is built again.
    fn accepts(&self, scene: &Scene, byte_limit: u64) -> Result<bool> {
        let shape = scene.bvh.shape();
        let geometry = match self.geometry {
            Geometry::Auto => shape.leaves == Leaves::Small || byte_len(scene)? <= byte_limit,
            Geometry::Fast => shape.leaves == Leaves::Fast,
            Geometry::Small => shape.leaves == Leaves::Small,
        };
        Ok(geometry && self.format.chosen().is_none_or(|format| format == shape.format))
    }

    fn build(&self, model: &Model, needs: Needs) -> Result<Bvh> {
        let format = self.format.chosen().unwrap_or(needs.format);
        let build = |geometry| Builder { format, geometry }.mesh(model.mesh());
        let others = byte_len(&model.materials)? + byte_len(&model.triangle_materials)? + 256;
        let room = needs.byte_limit.saturating_sub(others);
        // With every triangle paired, its corners and label alone take this much.
        let might_fit = 28 * model.triangles.len() as u64 <= room;
        if self.geometry == Geometry::Fast || (self.geometry == Geometry::Auto && might_fit) {
            let fast = build(bvh::Geometry::Fast)?;
            if self.geometry == Geometry::Fast || byte_len(&fast)? <= room {
                return Ok(fast);
            }
        }
        Ok(build(bvh::Geometry::Small)?)
    }
}

fn byte_len(value: &impl DeviceData) -> Result<u64> {
    Ok(dunnage::encoded_len::<Natural>(value)? as u64)
}

impl Loaded {
    /// Rows for a table, and the same as JSON.
    pub fn describe(&self, source: &Source) -> (Vec<(&'static str, String)>, Value) {
        let bvh = &self.scene.bvh;
        let (triangles, shape) = (bvh.primitive_count(), bvh.shape());
        let [format, geometry] = [format!("{:?}", shape.format), format!("{:?}", shape.leaves)]
            .map(|name| name.to_lowercase());
        let each = self.bytes as f64 / f64::from(triangles.max(1));
        let rows = vec![
            ("scene", format!("{}: {} triangles", source.name(), HumanCount(triangles.into()))),
            (
                "tree",
                format!(
                    "{format}, {} levels, {} of nodes",
                    shape.depth,
                    HumanBytes(bvh.node_bytes() as u64)
                ),
            ),
            (
                "buffer",
                format!(
                    "{} with {geometry} geometry, {each:.1} bytes a triangle",
                    HumanBytes(self.bytes)
                ),
            ),
        ];
        let json = json!({
            "triangles": triangles,
            "format": format,
            "geometry": geometry,
            "depth": shape.depth,
            "scene_bytes": self.bytes,
            "node_bytes": bvh.node_bytes(),
        });
        (rows, json)
    }
}
