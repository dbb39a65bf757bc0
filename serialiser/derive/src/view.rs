//! The view of a type that may be of variable size: the same fields, each a view in turn.
//!
//! Tokens cannot tell whether a field's type is of fixed size, so the compiler is left to pick between this
//! view and the type itself. The view is declared inside an unnamed constant, where it clashes with nothing.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, Generics, Member, Type, parse_quote};

use crate::generics::{
    arguments, is_generic, is_phantom, private_sizes, size_parameter, spell_out_self, substitute,
};
use crate::input::{Field, Input, PRIMITIVES, Variant};
use crate::methods::decode;

pub struct Expansion {
    pub declaration: TokenStream,
    /// For the `DeviceData` impl.
    pub items: TokenStream,
}

pub fn expand(input: &Input<'_>, bounded: &Generics) -> Expansion {
    if input.fields().all(|field| is_plainly_fixed(field.ty)) {
        return Expansion {
            declaration: TokenStream::new(),
            items: quote!(__dunnage::__fixed_size!();),
        };
    }
    let name = format_ident!("__{}View", input.name.unraw());
    let generics = view_generics(bounded);
    let arguments: Vec<_> = arguments(&generics).collect();
    let size = size(input);
    let read = decode(
        input,
        &quote!(#name),
        &quote!(__R),
        |Field { ty, place, .. }| quote!(__source.view_member::<#ty>(#place)?),
    );
    let items = quote! {
        type Size = #size;
        type Parts<'__bytes, __R: __dunnage::rules::Rules> = #name<#(#arguments),*>;

        #[inline]
        fn read_parts<'__bytes, __R: __dunnage::rules::Rules>(
            __source: &mut __dunnage::__private::Reader<'__bytes, __R>,
            __align: __dunnage::layout::Alignment,
        ) -> ::core::result::Result<<Self as __dunnage::DeviceData>::Parts<'__bytes, __R>, __dunnage::Error> {
            __source.align(__align)?;
            #read
        }
    };
    let mut declaration = declare(input, &name, &generics);
    declaration.extend(standard_traits(input, &name, &generics));
    Expansion { declaration, items }
}

fn is_plainly_fixed(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => is_plainly_fixed(&array.elem),
        Type::Path(path) => {
            is_phantom(ty) || PRIMITIVES.iter().any(|name| path.path.is_ident(name))
        }
        _ => false,
    }
}

fn view_generics(bounded: &Generics) -> Generics {
    let mut generics = bounded.clone();
    for parameter in &mut generics.params {
        match parameter {
            GenericParam::Type(parameter) => parameter.default = None,
            GenericParam::Const(parameter) => parameter.default = None,
            GenericParam::Lifetime(_) => {}
        }
    }
    generics.params.insert(0, parse_quote!('__bytes));
    generics.params.push(parse_quote!(__R: __dunnage::rules::Rules));
    generics
}

/// Fields that are not generic are asked in a constant, which keeps private types out of the public impl.
fn size(input: &Input<'_>) -> TokenStream {
    let types = input.fields().map(|field| field.ty).filter(|ty| !is_plainly_fixed(ty));
    let (generic, concrete): (Vec<_>, Vec<_>) = types.partition(|ty| is_generic(input, ty));
    let concrete = concrete.iter().map(|ty| substitute(input, ty.to_token_stream(), &[]));
    let known = quote!(__dunnage::__private::IsFixed<{ true #(&& <#concrete as __dunnage::DeviceData>::TYPE.is_fixed())* }>);
    let private = private_sizes(input);
    generic.iter().fold(known, |rest, ty| match size_parameter(&private, ty) {
        Some(size) => quote!(<#size as __dunnage::Size>::And<#rest>),
        None => quote!(<<#ty as __dunnage::DeviceData>::Size as __dunnage::Size>::And<#rest>),
    })
}

fn view_of(input: &Input<'_>, field: &Field<'_>) -> TokenStream {
    let ty = spell_out_self(input, field.ty.to_token_stream());
    quote!(__dunnage::View<'__bytes, #ty, __R>)
}

fn declare(input: &Input<'_>, name: &syn::Ident, generics: &Generics) -> TokenStream {
    let where_clause = &generics.where_clause;
    let is_tuple = |variant: &Variant<'_>| {
        variant.fields.iter().any(|field| matches!(field.member, Member::Unnamed(_)))
    };
    let body = |variant: &Variant<'_>| {
        let fields = variant.fields.iter().map(|field| {
            let (visibility, view) = (field.visibility, view_of(input, field));
            match &field.member {
                Member::Named(name) => quote!(#visibility #name: #view),
                Member::Unnamed(_) => quote!(#visibility #view),
            }
        });
        match () {
            () if variant.fields.is_empty() => TokenStream::new(),
            () if is_tuple(variant) => quote!((#(#fields),*)),
            () => quote!({ #(#fields),* }),
        }
    };
    let bodies = input.variants.iter().map(body);
    let item = if input.is_enum {
        let names = input.variants.iter().map(|variant| variant.name);
        quote!(enum #name #generics #where_clause { #(#names #bodies),* })
    } else if is_tuple(&input.variants[0]) {
        quote!(struct #name #generics #(#bodies)* #where_clause;)
    } else {
        quote!(struct #name #generics #where_clause #(#bodies)*)
    };
    quote! {
        #[doc(hidden)]
        #[allow(dead_code, non_camel_case_types, non_snake_case, private_interfaces, private_bounds, clippy::all, clippy::pedantic)]
        pub #item
    }
}

fn standard_traits(input: &Input<'_>, name: &syn::Ident, generics: &Generics) -> TokenStream {
    let header = |implemented: TokenStream, required: TokenStream| {
        let mut generics = generics.clone();
        let views = input.fields().map(|field| view_of(input, field));
        generics
            .make_where_clause()
            .predicates
            .extend(views.map(|view| -> syn::WherePredicate { parse_quote!(#view: #required) }));
        let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
        quote!(#[automatically_derived] impl #impl_generics #implemented for #name #type_generics #where_clause)
    };
    let copy = header(quote!(::core::marker::Copy), quote!(::core::marker::Copy));
    let clone = header(quote!(::core::clone::Clone), quote!(::core::marker::Copy));
    let debug = header(quote!(::core::fmt::Debug), quote!(::core::fmt::Debug));
    let arms = input.variants.iter().map(|variant| {
        let pattern = variant.pattern(&quote!(Self));
        let title = variant.name.unwrap_or(input.name).unraw().to_string();
        let names = variant.fields.iter().map(Field::name);
        let bindings = variant.fields.iter().map(|field| &field.binding);
        quote!(#pattern => __formatter.debug_struct(#title)#(.field(#names, #bindings))*.finish(),)
    });
    quote! {
        #copy {}
        #clone {
            fn clone(&self) -> Self { *self }
        }
        #debug {
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self { #(#arms)* }
            }
        }
    }
}
