//! The targets are written in the tests crate, which runs them seeded. They are included by path, since
//! depending on that crate would build wgpu too.

#[path = "../../tests/src/hostile/mod.rs"]
pub mod hostile;
#[path = "../../tests/src/records.rs"]
pub mod records;
#[path = "../../tests/src/version_1.rs"]
pub mod version_1;

/// Puts a target's seeds in its corpus, which libFuzzer reads next.
pub fn plant_seeds(target: &hostile::Target) {
    let corpus = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target.name);
    std::fs::create_dir_all(&corpus).expect("the corpus can be made");
    for (index, seed) in (target.seeds)().iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{index}")), seed).expect("a seed can be written");
    }
}

/// Makes a fuzz target of one of the constants in [`hostile`].
#[macro_export]
macro_rules! fuzz {
    ($target:ident) => {
        use $crate::hostile::$target;
        libfuzzer_sys::fuzz_target!(init: $crate::plant_seeds(&$target), |bytes: &[u8]| {
            ($target.run)(bytes);
        });
    };
}
