//! What the test suites share.

pub mod hostile;
pub mod layouts;
pub mod records;
pub mod version_1;

/// Compiles with no optional capability but f16.
///
/// # Panics
/// With naga's diagnostic.
pub fn compile(wgsl: &str) -> naga::Module {
    let module = naga::front::wgsl::parse_str(wgsl)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    naga::valid::Validator::new(
        naga::valid::ValidationFlags::all(),
        naga::valid::Capabilities::SHADER_FLOAT16,
    )
    .validate(&module)
    .unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    module
}

/// Bytes as little-endian words.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    assert_eq!(bytes.len() % 4, 0);
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// Compiles and runs every Rust block of the manual.
#[cfg(all(doctest, feature = "device"))]
mod manual {
    macro_rules! pages {
        ($($name:ident $path:literal)*) => {$(#[doc = include_str!(concat!("../../", $path))] mod $name {})*};
    }
    pages! {
        bvh "docs/bvh.md"
        embedded "docs/embedded.md"
        existing_engines "docs/existing-engines.md"
        format "docs/format.md"
        getting_started "docs/getting-started.md"
        readme "README.md"
        runtime "docs/runtime.md"
        shaders "docs/shaders.md"
        tuning "docs/tuning.md"
        types "docs/types.md"
    }
}
