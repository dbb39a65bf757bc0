//! `#[repr(..)]` and `#[dunnage(..)]`.

use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, Ident, LitInt, Path, Result};

const TAG_TYPES: [&str; 8] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"];

#[derive(Default)]
pub struct TypeAttributes {
    pub root: Option<Path>,
    pub index_into: Option<Path>,
    pub align: Option<usize>,
    pub tag: Option<Ident>,
    pub is_c: bool,
    pub is_packed: bool,
}

impl TypeAttributes {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut parsed = Self::default();
        each(attributes, "repr", |meta| parsed.repr(&meta))?;
        each(attributes, "dunnage", |meta| {
            if meta.path.is_ident("crate") {
                set(&mut parsed.root, meta.value()?.call(Path::parse_mod_style)?, &meta)
            } else if meta.path.is_ident("index_into") {
                set(&mut parsed.index_into, meta.value()?.parse()?, &meta)
            } else {
                Err(meta.error("a type takes `index_into = Type::field` and `crate = path`; to align it, use #[repr(align(N))]"))
            }
        })?;
        Ok(parsed)
    }

    fn repr(&mut self, meta: &ParseNestedMeta<'_>) -> Result<()> {
        let name = meta.path.require_ident()?;
        let mut argument = None;
        if meta.input.peek(syn::token::Paren) {
            let inside;
            syn::parenthesized!(inside in meta.input);
            argument = Some(inside.parse::<LitInt>()?.base10_parse()?);
        }
        match name.to_string().as_str() {
            "C" => self.is_c = true,
            "packed" => self.is_packed = true,
            "align" => self.align = self.align.max(argument),
            "usize" | "isize" | "u128" | "i128" => {
                return Err(meta.error(
                    "a tag has one size on every target, of at most 64 bits; use #[repr(u32)]",
                ));
            }
            tag if TAG_TYPES.contains(&tag) => self.tag = Some(name.clone()),
            _ => {}
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct FieldAttributes {
    pub align: Option<usize>,
    pub size: Option<u32>,
}

impl FieldAttributes {
    pub fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut parsed = Self::default();
        each(attributes, "dunnage", |meta| {
            if meta.path.is_ident("align") {
                let literal: LitInt = meta.value()?.parse()?;
                let align: usize = literal.base10_parse()?;
                if !align.is_power_of_two() || align > 1 << 29 {
                    return Err(Error::new(
                        literal.span(),
                        "an alignment is a power of two, up to 2^29",
                    ));
                }
                set(&mut parsed.align, align, &meta)
            } else if meta.path.is_ident("size") {
                set(&mut parsed.size, meta.value()?.parse::<LitInt>()?.base10_parse()?, &meta)
            } else {
                Err(meta.error("a field takes `align = N` and `size = N`"))
            }
        })?;
        Ok(parsed)
    }
}

pub fn refuse_on_variant(attributes: &[Attribute]) -> Result<()> {
    each(attributes, "dunnage", |meta| {
        Err(meta.error("a variant takes no attributes; put this on one of its fields"))
    })
}

fn each(
    attributes: &[Attribute],
    name: &str,
    mut visit: impl FnMut(ParseNestedMeta<'_>) -> Result<()>,
) -> Result<()> {
    attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident(name))
        .try_for_each(|attribute| attribute.parse_nested_meta(&mut visit))
}

fn set<T>(slot: &mut Option<T>, value: T, meta: &ParseNestedMeta<'_>) -> Result<()> {
    slot.replace(value).map_or(Ok(()), |_| Err(meta.error("this is given twice")))
}
