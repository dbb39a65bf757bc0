//! The constants `TYPE` and `MEMORY`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Path;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::generics::stored_parameters;
use crate::input::{Field, Input, Variant};

pub fn constants(input: &Input<'_>) -> TokenStream {
    let name = input.name.unraw().to_string();
    let align = input.attributes.align.unwrap_or(1);
    let stored = stored_parameters(input);
    let with_arguments = quote!(.with_arguments(&[#(<#stored as __dunnage::DeviceData>::TYPE),*]));
    let description = match &input.attributes.index_into {
        Some(target) => index(&name, target, &input.variants[0].fields[0]),
        None if input.is_enum => enumeration(input, &name, align, &with_arguments),
        None => structure(&name, align, &input.variants[0]),
    };
    let memory = memory(input)
        .map(|claim| quote!(const MEMORY: __dunnage::__private::Memory<Self> = unsafe { #claim };));
    quote! {
        const TYPE: &'static __dunnage::layout::Type = &#description #with_arguments;
        #memory
    }
}

/// A constant of a field's type.
fn of_field(field: &Field<'_>, constant: &str) -> TokenStream {
    let (ty, constant) = (field.ty, format_ident!("{constant}"));
    quote!(<#ty as __dunnage::DeviceData>::#constant)
}

fn structure(name: &str, align: usize, variant: &Variant<'_>) -> TokenStream {
    let members = variant.fields.iter().map(|field| {
        let (name, ty) = (field.name(), of_field(field, "TYPE"));
        let (align, size) =
            (field.attributes.align.unwrap_or(1), field.attributes.size.unwrap_or(0));
        quote!(__dunnage::layout::Member::field(#name, #ty, #align, #size))
    });
    quote!(__dunnage::layout::Type::new(#name, __dunnage::layout::Kind::Struct, #align, &[#(#members),*]))
}

fn enumeration(
    input: &Input<'_>,
    name: &str,
    align: usize,
    with_arguments: &TokenStream,
) -> TokenStream {
    let declared = input.attributes.tag.clone();
    let tag = match declared.clone().or_else(|| input.attributes.is_c.then(|| format_ident!("i32")))
    {
        Some(tag) => {
            let scalar = format_ident!("{}", tag.to_string().to_uppercase());
            quote!(::core::option::Option::Some(__dunnage::layout::Scalar::#scalar))
        }
        None => quote!(::core::option::Option::None),
    };
    let integer = declared.unwrap_or_else(|| format_ident!("isize"));
    let (mut last_given, mut since) = (quote!(0), 0i64);
    let variants = input.variants.iter().map(|variant| {
        if let Some(given) = variant.discriminant {
            (last_given, since) = (quote!(#given), 0);
        }
        let discriminant = quote!((::core::convert::identity::<::core::primitive::#integer>(#last_given) as i64).wrapping_add(#since));
        since += 1;
        let variant_name = variant.name.map(|name| name.unraw().to_string()).unwrap_or_default();
        let payload = structure(&variant_name, 1, variant);
        quote!(__dunnage::layout::Member::variant(#variant_name, &#payload #with_arguments, #discriminant))
    });
    quote!(__dunnage::layout::Type::enumeration(#name, #tag, #align, &[#(#variants),*]))
}

fn index(name: &str, target: &Path, field: &Field<'_>) -> TokenStream {
    let owner = target.segments.iter().take(target.segments.len() - 1);
    let (leading_colon, array) =
        (target.leading_colon, target.segments.last().map(|last| &last.ident));
    let array_name = array.map(|array| array.unraw().to_string());
    let ty = of_field(field, "TYPE");
    // Naming the field in a closure checks that it exists without needing its owner's layout, which holds this.
    let exists = quote_spanned!(target.span()=> let _ = |owner: &#leading_colon #(#owner)::*| { let _ = owner.#array.len(); };);
    quote!({
        #exists
        __dunnage::layout::Type::new(#name, __dunnage::layout::Kind::Index, 1, &[__dunnage::layout::Member::field(#array_name, #ty, 1, 0)])
    })
}

/// The claim is sound because the derive lists every field, and the compiler gives their offsets.
fn memory(input: &Input<'_>) -> Option<TokenStream> {
    let ty = quote!(<Self as __dunnage::DeviceData>::TYPE);
    if input.is_enum {
        let is_integer = input.fields().next().is_none()
            && (input.attributes.tag.is_some() || input.attributes.is_c);
        return is_integer.then(|| quote!(__dunnage::__private::Memory::scalar(#ty)));
    }
    let members = input.fields().map(|field| &field.member);
    let claims = input.fields().map(|field| of_field(field, "MEMORY"));
    Some(quote! {
        __dunnage::__private::Memory::structure(#ty, &[#(::core::mem::offset_of!(Self, #members)),*], &[#(#claims.as_field()),*])
    })
}
