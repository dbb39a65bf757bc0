//! The `DeviceData` derive. Use it through the `dunnage` crate.
//!
//! ```
//! #[derive(dunnage::DeviceData)]
//! struct Reading { is_valid: bool, samples: Vec<u16> }
//!
//! let reading = Reading { is_valid: true, samples: vec![7] };
//! assert_eq!(*dunnage::to_vec::<dunnage::rules::Natural>(&reading)?, [1, 0, 0, 0, 1, 0, 0, 0, 7, 0]);
//! # Ok::<(), dunnage::Error>(())
//! ```
//!
//! It lists names and field types. All arithmetic is left to dunnage's const solver.

mod attributes;
mod description;
mod generics;
mod input;
mod methods;
mod view;

use proc_macro2::TokenStream;
use quote::quote;

use input::Input;

/// Lays a struct or an enum out for a device.
///
/// | attribute | on | meaning |
/// |---|---|---|
/// | `#[repr(align(N))]` | a type | aligns it under `Natural` rules |
/// | `#[repr(u8)]` and the like | an enum | the type of its tag, which is otherwise the smallest that fits |
/// | `#[dunnage(align = N)]` | a field | aligns it, or the first element of an array of variable length |
/// | `#[dunnage(size = N)]` | a field | pads it to `N` bytes |
/// | `#[dunnage(index_into = Scene::materials)]` | a struct of one `u8`, `u16` or `u32` | makes it an index into that array |
/// | `#[dunnage(crate = path)]` | a type | where to find `dunnage`, if it is renamed or re-exported |
#[proc_macro_derive(DeviceData, attributes(dunnage))]
pub fn derive_device_data(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = syn::parse_macro_input!(input as syn::DeriveInput);
    Input::parse(&input).map_or_else(syn::Error::into_compile_error, |input| expand(&input)).into()
}

fn expand(input: &Input<'_>) -> TokenStream {
    let (root, name) = (&input.root, input.name);
    let generics = generics::bounded(input);
    let of_impl = generics::of_impl(input, &generics);
    let ((impl_generics, _, where_clause), (_, type_generics, _)) =
        (of_impl.split_for_impl(), generics.split_for_impl());
    let description = description::constants(input);
    let schema = generics::schema(input);
    let methods = methods::encode_and_decode(input);
    let view::Expansion { declaration, items } = view::expand(input, &generics);
    quote! {
        #[allow(deprecated, private_bounds)]
        const _: () = {
            use #root as __dunnage;

            #declaration

            #[automatically_derived]
            impl #impl_generics __dunnage::DeviceData for #name #type_generics #where_clause {
                type Schema = #schema;
                #description
                #methods
                #items
            }
        };
    }
}
