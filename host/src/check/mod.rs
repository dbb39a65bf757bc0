//! Compares a Rust type's layout with what an existing shader declares.
//!
//! ```
//! use dunnage::{DeviceData, layout::Layout, rules::Storage};
//! use dunnage_host::check;
//!
//! #[derive(DeviceData)]
//! struct Range { min: f32, max: f32 }
//!
//! let shader = "struct Range { max: f32, min: f32 } @group(0) @binding(0) var<storage> range: Range;";
//! let error = check::binding(shader, "range", &Layout::of::<Range, Storage>()).unwrap_err();
//! assert!(error.to_string().contains("range.min  f32 at 0  f32 at 4"));
//! ```
//!
//! Fields are paired by name, ignoring case and underscores, and any that are left by their order. A field
//! that only one side has is allowed if it is called `pad` or `padding`, or starts with `_`. An array may stand for a vector
//! or a matrix whose numbers lie at the same offsets, and a struct of one field for that field.

mod compare;
mod shader_type;

use std::fmt;

use dunnage::layout::Layout;

/// One row of a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Such as `lights[].colour`.
    pub path: String,
    /// What the Rust type has there.
    pub rust: String,
    /// What the shader has there.
    pub shader: String,
}

/// Why a check did not pass.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The shader does not parse. This is naga's diagnostic.
    #[error("{0}")]
    Shader(String),
    /// The shader declares nothing of this name.
    #[error("the shader has no {kind} named {name:?}; it has {known:?}")]
    NotFound {
        /// `binding` or `struct`.
        kind: &'static str,
        /// What was asked for.
        name: String,
        /// What there is.
        known: Vec<String>,
    },
    /// The layouts differ.
    #[error("the Rust type and the shader lay the data out differently:\n{}", Table(.0))]
    Differs(Vec<Difference>),
}

/// Checks `layout` against the `var` of this name.
///
/// # Errors
/// If the shader does not parse, has no such binding, or lays it out differently.
pub fn binding(source: &str, name: &str, layout: &Layout) -> Result<(), Error> {
    binding_in(&parse(source)?, name, layout)
}

/// Checks `layout` against the `struct` of this name.
///
/// # Errors
/// If the shader does not parse, has no such struct, or lays it out differently.
pub fn structure(source: &str, name: &str, layout: &Layout) -> Result<(), Error> {
    let module = parse(source)?;
    let structs =
        module.types.iter().filter(|(_, ty)| matches!(ty.inner, naga::TypeInner::Struct { .. }));
    let ty = find("struct", name, structs.map(|(handle, ty)| (&ty.name, handle)))?;
    compare::compare(&module, ty, name, layout)
}

/// As [`binding`], for a shader that naga has parsed already.
///
/// # Errors
/// If the shader has no such binding, or lays it out differently.
pub fn binding_in(module: &naga::Module, name: &str, layout: &Layout) -> Result<(), Error> {
    use naga::AddressSpace::{Immediate, Storage, Uniform};
    let variables = module.global_variables.iter().map(|(_, variable)| variable);
    let buffers =
        variables.filter(|variable| matches!(variable.space, Storage { .. } | Uniform | Immediate));
    let ty = find("binding", name, buffers.map(|variable| (&variable.name, variable.ty)))?;
    compare::compare(module, ty, name, layout)
}

fn parse(source: &str) -> Result<naga::Module, Error> {
    naga::front::wgsl::parse_str(source)
        .map_err(|error| Error::Shader(error.emit_to_string(source)))
}

fn find<'a>(
    kind: &'static str,
    name: &str,
    declared: impl Iterator<Item = (&'a Option<String>, naga::Handle<naga::Type>)>,
) -> Result<naga::Handle<naga::Type>, Error> {
    let mut known = Vec::new();
    for (declared, ty) in declared {
        if declared.as_deref() == Some(name) {
            return Ok(ty);
        }
        known.extend(declared.clone());
    }
    Err(Error::NotFound { kind, name: name.into(), known })
}

struct Table<'a>(&'a [Difference]);

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = self.0.iter().map(|row| {
            [&row.path, &row.rust, &row.shader].map(|cell| cell.escape_debug().to_string())
        });
        let rows: Vec<_> =
            std::iter::once(["field", "Rust", "shader"].map(String::from)).chain(cells).collect();
        let [path_width, rust_width] = [0, 1]
            .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
        let lines: Vec<_> = rows
            .iter()
            .map(|[path, rust, shader]| {
                format!("  {path:path_width$}  {rust:rust_width$}  {shader}")
            })
            .collect();
        f.write_str(&lines.join("\n"))
    }
}
