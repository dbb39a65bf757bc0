//! The methods that list a type's members to an encoder or a decoder.

use proc_macro2::TokenStream;
use quote::quote;

use crate::input::{Field, Input, Variant};

pub fn encode_and_decode(input: &Input<'_>) -> TokenStream {
    let encode = encode(input);
    let decode = decode(
        input,
        &quote!(Self),
        &quote!(__S::Rules),
        |Field { ty, place, .. }| quote!(__dunnage::__private::Source::member::<#ty>(__source, #place)?),
    );
    quote! {
        #[inline]
        fn members<__V: __dunnage::__private::Visitor>(&self, __visitor: &mut __V) {
            #encode
        }

        #[inline]
        fn from_members<__S: __dunnage::__private::Source>(
            __source: &mut __S,
        ) -> ::core::result::Result<Self, __dunnage::Error> {
            #decode
        }
    }
}

/// Binds each field's `place`, and for an enum `__tag`.
fn solved(variant: &Variant<'_>, index: usize, rules: &TokenStream) -> TokenStream {
    let places = variant.fields.iter().map(|field| &field.place);
    let count = variant.fields.len();
    let (ty, rules) = (
        quote!(<Self as __dunnage::DeviceData>::TYPE),
        quote!(<#rules as __dunnage::rules::Rules>::SET),
    );
    match variant.name {
        Some(_) => {
            quote!(let (__tag, [#(#places),*]) = const { #ty.variant::<#count>(#rules, #index) };)
        }
        None => quote!(let [#(#places),*] = const { #ty.places::<#count>(#rules) };),
    }
}

fn encode(input: &Input<'_>) -> TokenStream {
    let arms = input.variants.iter().enumerate().map(|(index, variant)| {
        let pattern = variant.pattern(&quote!(Self));
        let solved = solved(variant, index, &quote!(__V::Rules));
        let tag = input.is_enum.then(|| quote!(__visitor.tag(__tag);));
        // A packed struct's fields cannot be borrowed, so its pattern copies them.
        let borrow = input.attributes.is_packed.then(|| quote!(&));
        let members = variant.fields.iter().map(|Field { ty, place, binding, .. }| quote!(__visitor.member::<#ty>(#place, #borrow #binding);));
        quote!(#pattern => { #solved #tag #(#members)* })
    });
    let subject = if input.attributes.is_packed { quote!(*self) } else { quote!(self) };
    quote!(match #subject { #(#arms)* })
}

/// Builds an `owner` from `__source`, with `read` giving each field's value.
pub fn decode(
    input: &Input<'_>,
    owner: &TokenStream,
    rules: &TokenStream,
    read: impl Fn(&Field<'_>) -> TokenStream,
) -> TokenStream {
    let mut variants = input.variants.iter().enumerate().map(|(index, variant)| {
        let value = variant.construct(owner, &read);
        (solved(variant, index, rules), quote!(::core::result::Result::Ok(#value)))
    });
    if !input.is_enum {
        return variants.next().map(|(solved, value)| quote!(#solved #value)).unwrap_or_default();
    }
    let tries = variants
        .map(|(solved, value)| quote!({ #solved if __bits == __tag.bits { return #value; } }));
    quote! {
        let __size = const {
            <Self as __dunnage::DeviceData>::TYPE.variant::<0>(<#rules as __dunnage::rules::Rules>::SET, 0).0.size
        };
        let __bits = __dunnage::__private::Source::tag(__source, __size)?;
        #(#tries)*
        ::core::result::Result::Err(__dunnage::__private::Source::invalid_tag(__source, __bits, __size))
    }
}
