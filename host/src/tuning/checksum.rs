//! Names a cache file after everything that its measurements depend on.

use std::hash::{Hash, Hasher};

use dunnage_kernels::Kernel;

use super::Hardware;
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
            variant.wgsl_source().and_then(|_| Program::new(signature, variant, &[]).ok());
        program.as_ref().map(|program| program.shader.text()).hash(state);
    }
    state.finish()
}
