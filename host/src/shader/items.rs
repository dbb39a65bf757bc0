//! Just enough of WGSL's grammar to find a source's entry point and its own bindings.
//!
//! naga cannot be asked: a kernel's source calls accessors that do not exist until its bindings are
//! known. Whatever is malformed is skipped here, and reported by naga later.

use std::ops::Range;

use dunnage::wgsl::{Token, tokens};

pub(super) struct Attribute<'a> {
    pub name: &'a str,
    /// The first token in its parentheses.
    pub argument: Option<&'a str>,
    pub span: Range<usize>,
}

/// A parameter of a function, or a member of a struct.
pub(super) struct Typed<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub name: &'a str,
    /// The first token of its type.
    pub ty: &'a str,
}

/// A `fn`, `struct` or `var` at module scope.
pub(super) struct Item<'a> {
    pub keyword: &'a str,
    pub name: &'a str,
    pub attributes: Vec<Attribute<'a>>,
    pub members: Vec<Typed<'a>>,
    /// The text between the brackets around `members`.
    pub members_span: Range<usize>,
}

pub(super) fn attribute<'s, 'a>(
    among: &'s [Attribute<'a>],
    name: &str,
) -> Option<&'s Attribute<'a>> {
    among.iter().find(|attribute| attribute.name == name)
}

/// `None` if the source ends inside a bracket.
pub(super) fn items(source: &str) -> Option<Vec<Item<'_>>> {
    let tokens: Vec<_> = tokens(source).collect();
    let mut rest = &tokens[..];
    let mut items = Vec::new();
    while !rest.is_empty() {
        let attributes = attributes(&mut rest)?;
        let Some(first) = rest.first() else { break };
        if !matches!(first.text, "fn" | "struct" | "var") {
            group(&mut rest)?;
            continue;
        }
        rest = &rest[1..];
        if rest.first()?.text == "<" {
            rest = &rest[rest.iter().position(|token| token.text == ">")? + 1..];
        }
        let name = rest.split_off_first()?.text;
        let (members, members_span) = match first.text {
            "var" => (Vec::new(), 0..0),
            _ => members(group(&mut rest)?)?,
        };
        items.push(Item { keyword: first.text, name, attributes, members, members_span });
    }
    Some(items)
}

/// Takes one token, or an opening bracket with everything up to its partner.
fn group<'t, 'a>(rest: &mut &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let mut depth = 0usize;
    let last = rest.iter().position(|token| {
        match token.text {
            "(" | "{" | "[" => depth += 1,
            ")" | "}" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    })?;
    rest.split_off(..=last)
}

fn attributes<'a>(rest: &mut &[Token<'a>]) -> Option<Vec<Attribute<'a>>> {
    let mut attributes = Vec::new();
    while let [at @ Token { text: "@", .. }, name, after @ ..] = *rest {
        *rest = after;
        let has_arguments = after.first().is_some_and(|token| token.text == "(");
        let arguments = if has_arguments { group(rest)? } else { &[] };
        let last = arguments.last().unwrap_or(name);
        let argument = arguments.get(1).map(|token| token.text);
        let span = at.offset..last.offset + last.text.len();
        attributes.push(Attribute { name: name.text, argument, span });
    }
    Some(attributes)
}

fn members<'a>(bracketed: &[Token<'a>]) -> Option<(Vec<Typed<'a>>, Range<usize>)> {
    let [open, inside @ .., close] = bracketed else { return None };
    let (mut rest, mut members) = (inside, Vec::new());
    while !rest.is_empty() {
        let attributes = attributes(&mut rest)?;
        if let [name, Token { text: ":", .. }, ty, ..] = rest {
            members.push(Typed { attributes, name: name.text, ty: ty.text });
        }
        _ = rest.split_off_first();
    }
    Some((members, open.offset + 1..close.offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_declarations_at_module_scope_and_outside_comments_are_found() {
        let source = "
            /* var a: u32; /* nested */ fn b() {} */ // fn c() {}
            @group(0) @binding((1)) var<storage, read_write> d: array<u32, 4>;
            fn e(@builtin(workgroup_id) f: vec3<u32>, g: array<f32, 2>) -> u32 { var h = 1u; }";
        let items = items(source).unwrap();
        assert_eq!(items.iter().map(|item| item.name).collect::<Vec<_>>(), ["d", "e"]);
        assert_eq!(&source[items[0].attributes[1].span.clone()], "@binding((1))");
        let members: Vec<_> = items[1].members.iter().map(|typed| (typed.name, typed.ty)).collect();
        assert_eq!(members, [("f", "vec3"), ("g", "array")]);
    }

    #[test]
    fn every_prefix_of_a_source_is_scanned_without_a_panic() {
        let source =
            "@compute @workgroup_size(8, é) fn m(@builtin(x) i: S) { /* ) */ } var<a> b; }";
        let scanned = source.char_indices().filter_map(|(end, _)| items(&source[..end]));
        assert!(scanned.count() > 10);
    }
}
