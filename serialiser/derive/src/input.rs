//! The type being derived, checked and in one shape: a struct is one variant with no tag.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Data, DeriveInput, Error, Expr, GenericArgument, Generics, Ident, Member, Path, PathArguments,
    Result, Type, Visibility,
};

use crate::attributes::{FieldAttributes, TypeAttributes, refuse_on_variant};

pub struct Input<'a> {
    pub name: &'a Ident,
    pub visibility: &'a Visibility,
    pub generics: &'a Generics,
    pub root: Path,
    pub attributes: TypeAttributes,
    pub is_enum: bool,
    pub variants: Vec<Variant<'a>>,
}

pub struct Variant<'a> {
    /// `None` for a struct.
    pub name: Option<&'a Ident>,
    pub discriminant: Option<&'a Expr>,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub member: Member,
    pub visibility: &'a Visibility,
    pub ty: &'a Type,
    pub attributes: FieldAttributes,
    /// A local variable for its value.
    pub binding: Ident,
    /// A local variable for its place.
    pub place: Ident,
}

impl<'a> Input<'a> {
    pub fn parse(input: &'a DeriveInput) -> Result<Self> {
        let mut attributes = TypeAttributes::parse(&input.attrs)?;
        let name = &input.ident;
        let variants = match &input.data {
            Data::Struct(data) => vec![Variant {
                name: None,
                discriminant: None,
                fields: fields(&data.fields, name)?,
            }],
            Data::Enum(data) if data.variants.is_empty() => {
                return Err(Error::new(
                    name.span(),
                    "an enum with no variants has no values to lay out",
                ));
            }
            Data::Enum(data) => data
                .variants
                .iter()
                .map(|variant| Variant::parse(variant, name))
                .collect::<Result<_>>()?,
            Data::Union(data) => {
                return Err(Error::new(
                    data.union_token.span,
                    "a union does not say which field it holds; use an enum",
                ));
            }
        };
        let is_enum = matches!(input.data, Data::Enum(_));
        if let Some(target) = &attributes.index_into
            && (is_enum || variants[0].fields.len() != 1 || target.segments.len() < 2)
        {
            let message =
                "write `#[dunnage(index_into = Type::field)]` on a struct of one u8, u16 or u32";
            return Err(Error::new_spanned(target, message));
        }
        let root = attributes.root.take().unwrap_or_else(|| syn::parse_quote!(::dunnage));
        let (visibility, generics) = (&input.vis, &input.generics);
        Ok(Self { name, visibility, generics, root, attributes, is_enum, variants })
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }
}

impl<'a> Variant<'a> {
    fn parse(variant: &'a syn::Variant, owner: &Ident) -> Result<Self> {
        refuse_on_variant(&variant.attrs)?;
        let discriminant = variant.discriminant.as_ref().map(|(_, value)| value);
        Ok(Self {
            name: Some(&variant.ident),
            discriminant,
            fields: fields(&variant.fields, owner)?,
        })
    }

    /// `Owner::Variant { field: value, .. }`, which serves for tuple and unit forms too.
    pub fn construct(
        &self,
        owner: &TokenStream,
        value: impl Fn(&Field<'_>) -> TokenStream,
    ) -> TokenStream {
        let name = self.name.iter();
        let members = self.fields.iter().map(|field| &field.member);
        let values = self.fields.iter().map(value);
        quote!(#owner #(::#name)* { #(#members: #values),* })
    }

    /// A pattern that puts each field in its `binding`.
    pub fn pattern(&self, owner: &TokenStream) -> TokenStream {
        self.construct(owner, |Field { binding, .. }| quote!(#binding))
    }
}

impl Field<'_> {
    pub fn name(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }
}

fn fields<'a>(fields: &'a syn::Fields, owner: &Ident) -> Result<Vec<Field<'a>>> {
    let numbered = fields.iter().zip(fields.members()).enumerate();
    numbered
        .map(|(index, (field, member))| {
            check_portable(&field.ty, owner)?;
            Ok(Field {
                member,
                visibility: &field.vis,
                ty: &field.ty,
                attributes: FieldAttributes::parse(&field.attrs)?,
                binding: format_ident!("__value{index}"),
                place: format_ident!("__place{index}"),
            })
        })
        .collect()
}

/// Refuses, at the token and with the remedy, types that would otherwise fail far from their cause.
fn check_portable(ty: &Type, owner: &Ident) -> Result<()> {
    let refuse = |message: &str| Err(Error::new_spanned(ty, message));
    match ty {
        Type::Ptr(_) => {
            refuse("a pointer means nothing on a device; store a u32 index into an array")
        }
        Type::Array(array) => check_portable(&array.elem, owner),
        Type::Slice(slice) => check_portable(&slice.elem, owner),
        Type::Reference(reference) => check_portable(&reference.elem, owner),
        Type::Group(group) => check_portable(&group.elem, owner),
        Type::Paren(paren) => check_portable(&paren.elem, owner),
        Type::Tuple(tuple) => {
            tuple.elems.iter().try_for_each(|element| check_portable(element, owner))
        }
        Type::Path(path) => {
            let Some(last) = path.path.segments.last() else { return Ok(()) };
            let is_bare = path.qself.is_none()
                && path.path.leading_colon.is_none()
                && path.path.segments.len() == 1;
            if is_bare && (last.ident == "usize" || last.ident == "isize") {
                return refuse(
                    "the size of this type differs between targets; use u32, i32, u64 or i64",
                );
            }
            if is_bare && (last.ident == *owner || last.ident == "Self") {
                return refuse(
                    "a type that names itself has no layout; keep the nodes in one array and link them by u32 index",
                );
            }
            match &last.arguments {
                // Only these are sure to store their first argument. Any other has its own derive.
                PathArguments::AngleBracketed(arguments)
                    if CONTAINERS.iter().any(|name| last.ident == name) =>
                {
                    match arguments
                        .args
                        .iter()
                        .find(|argument| matches!(argument, GenericArgument::Type(_)))
                    {
                        Some(GenericArgument::Type(element)) => check_portable(element, owner),
                        _ => Ok(()),
                    }
                }
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

pub const PRIMITIVES: [&str; 14] = [
    "bool", "char", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "u128", "i128", "f32",
    "f64",
];

pub const CONTAINERS: [&str; 9] =
    ["Vec", "Box", "Cow", "Option", "ArrayRef", "Append", "Columns", "Rc", "Arc"];
