//! Compiles an assembled shader with naga, and learns what only a compiler can tell.

use dunnage::wgsl::Space;
use dunnage_kernels::Signature;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, GlobalVariable, StorageAccess};

use super::assemble::{Assembly, Input, inputs};
use super::{Binding, Constants, ENTRY_POINT, Special, constants, suggest};

pub(super) struct Reflection {
    pub group_size: [u32; 3],
    pub group_memory_bytes: u64,
    pub constants: Constants,
}

fn file_name(signature: &Signature) -> String {
    format!("{}.wgsl", signature.name().escape_debug())
}

/// `shown` has the offsets of `text`, and is what a diagnostic quotes.
pub(super) fn parse(
    signature: &Signature,
    text: &str,
    shown: &str,
) -> Result<naga::Module, String> {
    naga::front::wgsl::parse_str(text).map_err(|error| {
        let diagnostic = tidy(&error.emit_to_string_with_path(shown, &file_name(signature)));
        let unknown = error.labels().find(|(_, label)| *label == "unknown identifier");
        let unknown = unknown.and_then(|(span, _)| text.get(span.to_range()?));
        match unknown.and_then(|unknown| suggest::accessors(inputs(signature), unknown)) {
            Some(note) => format!("{diagnostic}\n  = {note}"),
            None => diagnostic,
        }
    })
}

/// A diagnostic quotes the source, whose control characters must not reach a terminal.
pub(crate) fn tidy(diagnostic: &str) -> String {
    let is_unsafe = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    diagnostic.trim_end().replace('\r', "").replace(is_unsafe, "\u{FFFD}")
}

/// Adds the source's own bindings to the assembly's, each checked against its slot.
pub(super) fn reflect(
    signature: &Signature,
    assembly: &mut Assembly<'_>,
    special: &[Special],
) -> Result<Reflection, String> {
    let module = parse(signature, &assembly.text, &assembly.shown)?;
    // The device refuses a capability that it lacks when it makes the pipeline.
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(
            |error| tidy(&error.emit_to_string_with_path(&assembly.shown, &file_name(signature))),
        )?;
    let mut entries = module.entry_points.iter().enumerate();
    let (index, entry) = entries
        .find(|(_, entry)| entry.name == ENTRY_POINT)
        .ok_or("its shader ends inside a comment")?;
    let constants = constants::keyed(&module, special)?;
    let group_size = constants::group_size(&module, entry, &constants)?;

    let mut group_memory_bytes = 0;
    for (handle, variable) in module.global_variables.iter() {
        let name = variable.name.as_deref().unwrap_or_default();
        let is_used = !info.get_entry_point(index)[handle].is_empty();
        let is_ours = |place: &naga::ResourceBinding| {
            assembly
                .bindings
                .iter()
                .any(|ours| (ours.group, ours.binding) == (place.group, place.binding))
        };
        let size = || module.types[variable.ty].inner.size(module.to_ctx());
        if let Some(input) = assembly.declared.iter().find(|input| input.name == name) {
            crate::check::binding_in(&module, name, input.layout)
                .map_err(|error| format!("binding `{name}`: {error}"))?;
            assembly.bindings.push(own_binding(variable, input, size())?);
        } else if is_used && variable.space == AddressSpace::WorkGroup {
            group_memory_bytes += u64::from(size()).next_multiple_of(16);
        } else if is_used && variable.binding.as_ref().is_some_and(|place| !is_ours(place)) {
            let known: Vec<_> = signature.slots().iter().map(|slot| slot.name()).collect();
            return Err(format!(
                "its shader uses the binding `{name}`, but its signature has only {known:?}"
            ));
        }
    }
    Ok(Reflection { group_size, group_memory_bytes, constants })
}

fn own_binding(
    variable: &GlobalVariable,
    input: &Input<'_>,
    least_bytes: u32,
) -> Result<Binding, String> {
    let name = input.name;
    let space = match variable.space {
        AddressSpace::Uniform => Space::Uniform,
        AddressSpace::Storage { access } if !access.contains(StorageAccess::STORE) => Space::Read,
        AddressSpace::Storage { .. } if input.is_written => Space::ReadWrite,
        _ => return Err(format!("`{name}` is an input, but its shader declares it `read_write`")),
    };
    let place =
        variable.binding.as_ref().ok_or_else(|| format!("`{name}` has no @group and @binding"))?;
    Ok(Binding {
        group: place.group,
        binding: place.binding,
        resource: input.resource,
        space,
        least_bytes,
    })
}
