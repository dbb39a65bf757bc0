//! The runtime itself, built for wasm32, in the example page.

use dunnage_host::Client;
use dunnage_kernels::render::{self, Frame, Model};
use glam::{UVec2, Vec3};

use crate::chromium;

/// The same picture from the kernel's Rust form.
fn on_the_cpu(size: UVec2, samples: u32) -> Vec<[u8; 3]> {
    let (cpu, scene) = (Client::cpu(), Model::built_in_scene().unwrap());
    let (kernel, scene) = (render::kernel(&scene.bvh), cpu.upload(&scene).unwrap());
    let mut colours = cpu.reserve::<Vec3>((size.x * size.y * samples) as usize).unwrap();
    let mut launch = cpu.launch(&kernel);
    launch.bind("scene", &scene).unwrap().bind("colours", &mut colours).unwrap();
    launch.params(&Frame { size, samples, first_pixel: 0 }).unwrap().run().unwrap();
    drop(launch);
    cpu.read::<Vec<Vec3>>(&colours).unwrap().chunks(samples as usize).map(render::develop).collect()
}

#[test]
fn the_example_page_traces_round_trips_reports_a_fault_and_tunes() {
    let site = dunnage_web::Site::build().unwrap();
    let mut report = chromium::visit(include_str!("watcher.html"), |url| site.respond(url));
    let pixels: Vec<u8> = serde_json::from_value(report["pixels"].take()).unwrap();
    assert_eq!(report["failures"], 0, "{report:#}");

    let text = |id: &str| report[id].as_str().unwrap();
    assert!(text("round-trip").ends_with("came back whole"), "{report:#}");
    assert!(
        text("fault")
            .ends_with("index 3 is out of range for `bytes`, whose length is 2, leaving [2, 7]"),
        "{report:#}"
    );
    assert!(
        text("tuning").starts_with("Measured") && text("tuning").ends_with("is 256"),
        "{report:#}"
    );

    // Rounding may send a sample past an edge, but no more than that.
    let expected = on_the_cpu(UVec2::new(96, 72), 2);
    assert_eq!(pixels.len(), 4 * expected.len());
    let differs = |(seen, right): &(&[u8], &[u8; 3])| {
        seen.iter().zip(*right).any(|(seen, right)| seen.abs_diff(*right) > 4)
    };
    let different = pixels.chunks(4).zip(&expected).filter(differs).count();
    assert!(different < expected.len() / 100, "{different} pixels differ");
}
