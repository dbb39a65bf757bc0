//! Bounds, and the `'static` schema of a generic type.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, Generics, Type, Visibility, parse_quote};

use crate::input::{CONTAINERS, Field, Input, PRIMITIVES};

/// The type parameters that are stored, as against those only in a `PhantomData` or a path.
pub fn stored_parameters<'a>(input: &Input<'a>) -> Vec<&'a Ident> {
    let is_stored = |name: &&Ident| {
        input.fields().any(|field| !is_phantom(field.ty) && holds(field.ty.to_token_stream(), name))
    };
    input.generics.type_params().map(|parameter| &parameter.ident).filter(is_stored).collect()
}

/// Whether a field's type depends on a type or const parameter.
pub fn is_generic(input: &Input<'_>, ty: &Type) -> bool {
    let types = input.generics.type_params().map(|parameter| &parameter.ident);
    let names: Vec<_> =
        types.chain(input.generics.const_params().map(|parameter| &parameter.ident)).collect();
    mentions(ty.to_token_stream(), &names)
}

/// The stored parameters that have no bounds of their own. Only these can give way to their schemas, which
/// might not meet such bounds; the rest stay as they are, and must be `'static`.
fn free_parameters<'a>(input: &Input<'a>) -> Vec<&'a Ident> {
    let mut bounds = input.generics.where_clause.to_token_stream();
    for parameter in input.generics.type_params().filter(|parameter| !parameter.bounds.is_empty()) {
        parameter.to_tokens(&mut bounds);
    }
    stored_parameters(input).into_iter().filter(|name| !mentions(bounds.clone(), &[name])).collect()
}

/// The type's own generics, with what the impl needs of them.
pub fn bounded(input: &Input<'_>) -> Generics {
    let (stored, free) = (stored_parameters(input), free_parameters(input));
    let mut generics = input.generics.clone();
    let predicates = &mut generics.make_where_clause().predicates;
    for name in input.generics.type_params().map(|parameter| &parameter.ident) {
        if stored.contains(&name) {
            predicates.push(parse_quote!(#name: __dunnage::DeviceData));
        }
        if !free.contains(&name) {
            predicates.push(parse_quote!(#name: 'static));
        }
    }
    generics
}

/// A parameter for the `Size` of each generic field type that may be private, which a public impl can bound
/// but cannot put in an associated type. Bounds that differ only in a lifetime would be ambiguous.
pub fn private_sizes<'a>(input: &Input<'a>) -> Vec<(&'a Type, Ident)> {
    let lifetimes: Vec<_> = input.generics.lifetimes().map(|own| &own.lifetime.ident).collect();
    let is_public = |name: &Ident| {
        arguments(input.generics).any(|own| *name == own.to_string())
            || CONTAINERS.iter().chain(&PRIMITIVES).any(|known| name == known)
    };
    let may_be_private = |field: &&Field<'_>| {
        let tokens = field.ty.to_token_stream();
        matches!(field.visibility, Visibility::Inherited)
            && is_generic(input, field.ty)
            && any_name(tokens.clone(), &|name| !is_public(name))
            && !is_phantom(field.ty)
            && !mentions(tokens, &lifetimes)
    };
    let mut sizes: Vec<(&Type, Ident)> = Vec::new();
    if !input.is_enum && !matches!(input.visibility, Visibility::Inherited) {
        for field in input.fields().filter(may_be_private) {
            if size_parameter(&sizes, field.ty).is_none() {
                sizes.push((field.ty, format_ident!("__Size{}", sizes.len())));
            }
        }
    }
    sizes
}

pub fn size_parameter<'s>(sizes: &'s [(&Type, Ident)], ty: &Type) -> Option<&'s Ident> {
    let text = |ty: &Type| ty.to_token_stream().to_string();
    sizes.iter().find(|(known, _)| text(known) == text(ty)).map(|(_, size)| size)
}

/// `bounded`, with the parameters of [`private_sizes`].
pub fn of_impl(input: &Input<'_>, bounded: &Generics) -> Generics {
    let mut generics = bounded.clone();
    for (ty, size) in private_sizes(input) {
        generics.params.push(parse_quote!(#size: __dunnage::Size));
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(#ty: __dunnage::DeviceData<Size = #size>));
    }
    generics
}

pub fn schema(input: &Input<'_>) -> TokenStream {
    let name = input.name;
    let arguments = arguments(input.generics);
    substitute(input, quote!(#name<#(#arguments),*>), &free_parameters(input))
}

/// Each parameter as an argument.
pub fn arguments(generics: &Generics) -> impl Iterator<Item = TokenStream> {
    generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
        GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
        GenericParam::Const(parameter) => parameter.ident.to_token_stream(),
    })
}

/// Replaces the type's lifetimes with `'static`, and each of `free` with its schema.
pub fn substitute(input: &Input<'_>, tokens: TokenStream, free: &[&Ident]) -> TokenStream {
    let mut after_quote = false;
    let replace = |token: TokenTree| {
        let is_lifetime = std::mem::replace(
            &mut after_quote,
            matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\''),
        );
        match token {
            TokenTree::Ident(name)
                if is_lifetime
                    && input.generics.lifetimes().any(|own| own.lifetime.ident == name) =>
            {
                Ident::new("static", name.span()).into_token_stream()
            }
            TokenTree::Ident(name) if !is_lifetime && free.contains(&&name) => {
                quote!(<#name as __dunnage::DeviceData>::Schema)
            }
            TokenTree::Group(group) => {
                let mut replaced =
                    Group::new(group.delimiter(), substitute(input, group.stream(), free));
                replaced.set_span(group.span());
                replaced.into_token_stream()
            }
            other => other.into_token_stream(),
        }
    };
    tokens.into_iter().flat_map(replace).collect()
}

/// For tokens that go into another item, where `Self` means something else.
pub fn spell_out_self(input: &Input<'_>, tokens: TokenStream) -> TokenStream {
    let (name, (_, arguments, _)) = (input.name, input.generics.split_for_impl());
    let arguments = arguments.as_turbofish();
    let replace = |token| match token {
        TokenTree::Ident(word) if word == "Self" => quote!(#name #arguments),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), spell_out_self(input, group.stream())).into_token_stream()
        }
        other => other.into_token_stream(),
    };
    tokens.into_iter().flat_map(replace).collect()
}

/// Whether `name` itself is there, and not only one of its associated types, as in `name::Index`.
fn holds(tokens: TokenStream, name: &Ident) -> bool {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let is_held = match (token, tokens.peek()) {
            (TokenTree::Group(group), _) => holds(group.stream(), name),
            (_, Some(TokenTree::Punct(next))) if next.as_char() == ':' => false,
            (_, Some(TokenTree::Ident(next))) if next == "as" => false,
            (TokenTree::Ident(word), _) => word == *name,
            _ => false,
        };
        if is_held {
            return true;
        }
    }
    false
}

fn mentions(tokens: TokenStream, names: &[&Ident]) -> bool {
    any_name(tokens, &|name| names.contains(&name))
}

fn any_name(tokens: TokenStream, is_wanted: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => is_wanted(&name),
        TokenTree::Group(group) => any_name(group.stream(), is_wanted),
        _ => false,
    })
}

pub fn is_phantom(ty: &Type) -> bool {
    match ty {
        // A macro's `$ty` comes in a group.
        Type::Group(group) => is_phantom(&group.elem),
        Type::Path(path) => {
            path.path.segments.last().is_some_and(|last| last.ident == "PhantomData")
        }
        _ => false,
    }
}
