//! Which format of tree is the faster on a device.
//!
//! The two are variants of one kernel, so the tuner measures them, checks that they agree, and
//! remembers the winner until the driver or the traversal changes.

use std::sync::Arc;

use dunnage_host::tuning::Choice;
use dunnage_host::{Client, Kernel, Signature, Variant};
use dunnage_kernels::bvh::{Builder, Bvh, Format, Ray, Shape};
use glam::UVec2;

use crate::Result;
use crate::model::Model;

/// The depths are fixed so that the cache can be asked before any tree is built.
const FORMATS: [(&str, Format, u8); 2] =
    [("wide", Format::Wide, 20), ("compact", Format::Compact, 48)];

fn kernel() -> Kernel {
    let signature = Signature::new("bvh_format").input::<Bvh>("wide").input::<Bvh>("compact");
    let kernel = Kernel::new(signature.input::<[Ray]>("rays").output::<[u32]>("found"));
    FORMATS.into_iter().fold(kernel, |kernel, (name, format, depth)| {
        let traversal = Shape { format, depth, ..Shape::default() }.wgsl(name);
        kernel.variant(
            Variant::new(name).wgsl(include_str!("format.wgsl").replace("TREE", name) + &traversal),
        )
    })
}

/// `wide`, unless a cached measurement on this device says otherwise.
pub fn preferred(client: &Client) -> Format {
    let rows =
        client.selector().measurements(&kernel()).into_iter().filter(|row| !row.has_failed());
    let fastest = rows.min_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
    let winner =
        fastest.and_then(|row| FORMATS.into_iter().find(|(name, ..)| **name == *row.variant));
    winner.map(|(_, format, _)| format).unwrap_or_default()
}

/// Races the formats over a picture of the model, unless the cache has the answer.
pub fn measure(client: &Client, model: &Model, size: UVec2) -> Result<Arc<Choice>> {
    let through = model.camera.ok_or("the model has no camera")?.pixel_centres(size);
    let rays = client.upload(&through.collect::<Vec<_>>())?;
    let upload = |format| -> Result<_> {
        Ok(client.upload(&Builder { format, ..Builder::default() }.mesh(model.mesh())?)?)
    };
    let (wide, compact) = (upload(Format::Wide)?, upload(Format::Compact)?);
    let (kernel, mut found) = (kernel(), client.reserve::<u32>(size.element_product() as usize)?);
    let mut launch = client.launch(&kernel);
    launch
        .bind("wide", &wide)?
        .bind("compact", &compact)?
        .bind("rays", &rays)?
        .bind("found", &mut found)?;
    Ok(launch.choice()?)
}

#[cfg(test)]
mod tests {
    use dunnage_host::tuning::{Library, Row, Store, Tuning};
    use glam::Vec3;

    use super::*;
    use crate::scene::Camera;

    #[test]
    fn wide_is_preferred_until_the_cache_says_that_compact_is_faster() {
        let folder = tempfile::tempdir().unwrap();
        let tuning = || Tuning { cache: Store::Folder(folder.path().into()), ..Tuning::default() };
        let client = || Client::new().unwrap().with_tuning(tuning());
        let gpu = client();
        assert_eq!(preferred(&gpu), Format::Wide);

        let camera = Some(Camera { eye: Vec3::ONE, target: Vec3::ZERO, fov: 60.0 });
        let model = Model {
            positions: Vec3::AXES.into(),
            triangles: vec![[0, 1, 2]],
            camera,
            ..Model::default()
        };
        let choice = measure(&gpu, &model, UVec2::splat(8)).unwrap();
        assert_eq!(choice.trials.iter().filter_map(|trial| trial.outcome.time()).count(), 2);

        for (winner, format, _) in FORMATS {
            let retime = |row: Row| Row {
                nanoseconds: if *row.variant == *winner { 1.0 } else { 2.0 },
                ..row
            };
            let rows =
                Library::from_rows(gpu.selector().measurements(&kernel()).into_iter().map(retime));
            std::fs::write(gpu.selector().cache_file(&kernel()).unwrap(), rows.unwrap().as_bytes())
                .unwrap();
            assert_eq!(preferred(&client()), format);
        }
    }
}
