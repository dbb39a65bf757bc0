//! Says what a shader may have meant by a name that does not exist.

use std::cmp::Reverse;

use dunnage::wgsl::{Binding, Module, Space};

use super::assemble::Input;

const MOST_SUGGESTIONS: usize = 8;

/// A note for `unknown`, if it starts like the accessors of one of `inputs`.
pub(super) fn accessors<'a>(
    inputs: impl Iterator<Item = Input<'a>>,
    unknown: &str,
) -> Option<String> {
    let is_its_own = |input: &Input<'_>| {
        let rest = unknown.strip_prefix(input.name);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    let input = inputs.filter(is_its_own).max_by_key(|input| input.name.len())?;
    let names = |space| {
        let module = Module::new().binding(Binding::new(input.name, input.layout).space(space));
        let accessors = module.generate().map(|generated| generated.accessors).unwrap_or_default();
        accessors.into_iter().map(|accessor| accessor.name).collect::<Vec<_>>()
    };
    let mut known = names(if input.is_written { Space::ReadWrite } else { Space::Read });
    if !known.iter().any(|name| name == unknown)
        && names(Space::ReadWrite).iter().any(|name| name == unknown)
    {
        return Some(format!(
            "`{}` is an input, so it has no stores; declare it `in_out`",
            input.name
        ));
    }
    let shared =
        |name: &String| name.bytes().zip(unknown.bytes()).take_while(|(a, b)| a == b).count();
    known.sort_by_key(|name| Reverse(shared(name)));
    known.truncate(MOST_SUGGESTIONS);
    let list = known.join("`, `");
    (!known.is_empty())
        .then(|| format!("`{}` is reached by calling functions such as `{list}`", input.name))
}
