//! A shader's `override` constants, as a launch has set them.

use naga::{EntryPoint, Expression, Literal, Module, Override, ScalarKind};

use super::{Constants, Special};

fn name(constant: &Override) -> &str {
    constant.name.as_deref().unwrap_or_default()
}

fn key(constant: &Override) -> String {
    constant.id.map_or_else(|| name(constant).into(), |id| id.to_string())
}

/// The constants among `special`, under the keys that a pipeline takes.
pub(super) fn keyed(module: &Module, special: &[Special]) -> Result<Constants, String> {
    let declared = || module.overrides.iter().map(|(_, constant)| constant);
    let mut keyed = Constants::new();
    for special in special {
        let Special::Constant(wanted, bits) = special else { continue };
        let constant = declared().find(|constant| name(constant) == wanted).ok_or_else(|| {
            let known: Vec<_> = declared().map(name).filter(|name| !name.is_empty()).collect();
            format!("its shader has no `override` named {wanted:?}; it has {known:?}")
        })?;
        let value = f64::from_bits(*bits);
        let is_float = module.types[constant.ty].inner.scalar_kind() == Some(ScalarKind::Float);
        if !value.is_finite() || (!is_float && value.fract() != 0.0) {
            return Err(format!("its `override` {wanted} cannot be {value}"));
        }
        keyed.insert(key(constant), *bits);
    }
    Ok(keyed)
}

/// A plan needs the size before any device has seen the shader.
pub(super) fn group_size(
    module: &Module,
    entry: &EntryPoint,
    constants: &Constants,
) -> Result<[u32; 3], String> {
    let mut sizes = entry.workgroup_size;
    for (size, expression) in
        sizes.iter_mut().zip(entry.workgroup_size_overrides.unwrap_or_default())
    {
        let Some(expression) = expression else { continue };
        let value = evaluate(module, &module.global_expressions[expression], constants)?;
        if value.fract() != 0.0 || value < 1.0 {
            return Err(format!("its @workgroup_size cannot be {value}"));
        }
        *size = value as u32;
    }
    Ok(sizes)
}

fn evaluate(
    module: &Module,
    expression: &Expression,
    constants: &Constants,
) -> Result<f64, String> {
    let inner = match *expression {
        Expression::Literal(Literal::U32(value)) => return Ok(value.into()),
        Expression::Literal(Literal::I32(value)) => return Ok(value.into()),
        Expression::Constant(constant) => module.constants[constant].init,
        Expression::Override(constant) => {
            let constant = &module.overrides[constant];
            if let Some(&bits) = constants.get(&key(constant)) {
                return Ok(f64::from_bits(bits));
            }
            let name = name(constant);
            constant
                .init
                .ok_or_else(|| format!("`{name}` has no value; call `constant` on the launch"))?
        }
        _ => {
            return Err(
                "its @workgroup_size may name an `override`, but not compute with one".into()
            );
        }
    };
    evaluate(module, &module.global_expressions[inner], constants)
}
