//! Names a cache file after everything that its measurements depend on.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::time::SystemTime;

use dunnage_kernels::{Kernel, Variant};

use super::{Hardware, runs_shaders};
use crate::shader::Program;

pub(super) fn file_name(kernel: &Kernel, hardware: &Hardware) -> String {
    let letters = kernel.signature().name().chars().take(40);
    let name: String = letters.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    format!("{name}-{:016x}.dunnage", checksum(kernel, hardware))
}

/// It need only be the same from run to run: if a new compiler hashes otherwise, that is a miss.
fn checksum(kernel: &Kernel, hardware: &Hardware) -> u64 {
    let (signature, state) = (kernel.signature(), &mut fnv::FnvHasher::default());
    (hardware, signature.name(), signature.symbols(), signature.item_axes()).hash(state);
    (signature.tuning_axes(), signature.output_tolerance().map(f64::to_bits)).hash(state);
    signature.params_layout().map(|layout| layout.fingerprint()).hash(state);
    for slot in signature.slots() {
        let layout = slot.layout();
        (slot.name(), slot.access(), slot.shape(), layout.fingerprint(), layout.lead_in())
            .hash(state);
    }
    for variant in kernel.variants() {
        (variant.name(), variant.requirements(), variant.rust_form().is_some()).hash(state);
        (variant.wgsl_source(), variant.entry_name(), variant.chosen_group_size()).hash(state);
        // The generated text changes from release to release, and is part of what was measured.
        let program =
            variant.wgsl_source().and_then(|_| Program::new(signature, variant, &[], false).ok());
        program.as_ref().map(|program| program.shader.text()).hash(state);
    }
    // A cached winner is not checked again, and a Rust form has no text to show that it has changed.
    let runs_rust = |variant: &Variant| {
        variant.rust_form().is_some()
            && (variant.wgsl_source().is_none() || !runs_shaders(hardware))
    };
    if kernel.variants().iter().any(runs_rust) {
        this_build().hash(state);
    }
    state.finish()
}

/// What tells the running program from another, and from another build of itself.
fn this_build() -> Option<(PathBuf, u64, SystemTime)> {
    let program = std::env::current_exe().ok()?;
    let found = program.metadata().ok()?;
    Some((program, found.len(), found.modified().ok()?))
}
