//! The shapes of type that the derive accepts.
#![forbid(unsafe_code)]

use std::marker::PhantomData;

use dunnage::rules::Natural;
use dunnage::{DeviceData, View, to_vec, view};

use crate::{bytes_of, words};

#[derive(DeviceData, Debug, PartialEq, Clone, Copy)]
struct Private(u16);

#[derive(DeviceData, Debug, PartialEq)]
pub struct Public {
    hidden: Private,
    list: Vec<Private>,
}

/// A name that a generated view must not take.
#[derive(DeviceData, Debug, PartialEq)]
struct PublicView;

#[derive(DeviceData, Debug, PartialEq)]
struct Generic<T: Clone, Marker, const N: usize = 2>
where
    T: std::fmt::Debug,
{
    items: [T; N],
    marker: PhantomData<Marker>,
}

#[derive(DeviceData, Debug, PartialEq)]
enum Either<L, R> {
    Left(L),
    Right { r#type: R },
    Neither,
}

#[derive(DeviceData, Debug, PartialEq, Clone, Copy)]
#[repr(C, packed)]
struct Packed {
    byte: u8,
    word: u32,
}

#[test]
fn unit_tuple_generic_and_packed_structs_are_laid_out_in_declaration_order() {
    assert!(bytes_of(&PublicView).is_empty());
    assert_eq!(
        bytes_of(&Public { hidden: Private(1), list: vec![Private(2)] }),
        [1, 0, 0, 0, 1, 0, 0, 0, 2, 0]
    );
    assert_eq!(
        words(&bytes_of(&Generic::<u32, usize> { items: [3, 4], marker: PhantomData })),
        [3, 4]
    );
    assert_eq!(words(&bytes_of(&vec![Packed { byte: 1, word: 2 }])), [1, 1, 2]);
}

#[test]
fn a_generic_type_is_viewed_whole_or_in_parts_as_its_arguments_decide() {
    let fixed = bytes_of(&Either::<u8, u32>::Right { r#type: 5 });
    assert_eq!(view::<Natural, Either<u8, u32>>(&fixed).unwrap(), Either::Right { r#type: 5 });

    type Variable = Either<u8, String>;
    let variable = bytes_of(&Variable::Right { r#type: "five".into() });
    let viewed = view::<Natural, Variable>(&variable).unwrap();
    assert!(matches!(viewed, View::<Variable>::Right { r#type: "five" }), "{viewed:?}");
    assert_eq!(bytes_of(&Variable::Left(9)), [0, 9]);
    assert_eq!(bytes_of(&Variable::Neither), [2]);
}

#[test]
fn a_borrowed_form_shares_the_bytes_and_the_schema_of_the_owned_one() {
    #[derive(DeviceData)]
    struct Borrowed<'a> {
        hidden: Private,
        list: &'a [Private],
    }
    fn schema_is_static<T: DeviceData>(_: &T) -> std::any::TypeId {
        std::any::TypeId::of::<T::Schema>()
    }
    let owned = Public { hidden: Private(1), list: vec![Private(2)] };
    let borrowed = Borrowed { hidden: owned.hidden, list: &owned.list };
    const { dunnage::assert_same_layout::<Borrowed<'_>, Public>() };
    assert_eq!(to_vec::<Natural>(&borrowed).unwrap(), bytes_of(&owned));
    assert_eq!(schema_is_static(&owned.list), schema_is_static(&borrowed.list));
    assert_eq!(
        view::<Natural, Borrowed<'_>>(&bytes_of(&owned)).unwrap().list.get(0),
        Some(Private(2))
    );
}

#[test]
fn a_typed_index_is_stored_as_its_integer() {
    #[derive(DeviceData, Debug, PartialEq)]
    #[dunnage(index_into = Palette::colours)]
    struct ColourId(u16);
    #[derive(DeviceData, Debug, PartialEq)]
    struct Palette {
        colours: Vec<u32>,
        chosen: ColourId,
    }
    assert_eq!(
        bytes_of(&Palette { colours: vec![9], chosen: ColourId(0x102) }),
        [1, 0, 0, 0, 9, 0, 0, 0, 2, 1]
    );
}

mod without_prelude {
    #![no_implicit_prelude]

    use ::dunnage as renamed;

    #[derive(renamed::DeviceData)]
    #[dunnage(crate = renamed)]
    pub enum Bare<T> {
        Some(T),
        Ok(::std::vec::Vec<u8>),
    }
}

#[test]
fn the_derive_needs_no_prelude_and_finds_a_renamed_crate() {
    assert_eq!(to_vec::<Natural>(&without_prelude::Bare::Some(3u8)).unwrap(), [0, 3]);
}

#[test]
fn a_variant_may_have_the_name_of_one_of_the_traits_items() {
    #[derive(DeviceData, Debug, PartialEq)]
    enum Plain {
        Size,
        Parts,
    }
    #[derive(DeviceData, Debug, PartialEq)]
    enum Model {
        Schema,
        Parts(Vec<Plain>),
    }
    assert_eq!(bytes_of(&Model::Parts(vec![Plain::Parts])), [1, 0, 0, 0, 1, 0, 0, 0, 1]);
}

#[test]
#[deny(deprecated)]
fn a_field_may_be_deprecated_or_name_a_constant_of_self() {
    #[derive(DeviceData, Debug, PartialEq, Default)]
    struct Key {
        #[deprecated]
        old: [u8; Self::LEN],
        rest: Vec<u8>,
    }
    impl Key {
        const LEN: usize = 4;
    }
    assert_eq!(bytes_of(&Key::default()), [0; 8]);
}

#[test]
fn a_parameter_that_only_marks_or_configures_needs_no_layout() {
    trait Config {
        type Index: DeviceData;
    }
    struct Small;
    impl Config for Small {
        type Index = u16;
    }
    macro_rules! declare {
        ($marker:ty) => {
            #[derive(DeviceData)]
            struct Mesh<C: Config> {
                first: <C as Config>::Index,
                rest: Vec<C::Index>,
                marker: $marker,
            }
        };
    }
    declare!(PhantomData<C>);
    let mesh = Mesh::<Small> { first: 5, rest: vec![6], marker: PhantomData };
    assert_eq!(to_vec::<Natural>(&mesh).unwrap(), [5, 0, 0, 0, 1, 0, 0, 0, 6, 0]);
}

#[derive(DeviceData, Debug, PartialEq)]
struct Leaf<T>(T);

#[derive(DeviceData, Debug, PartialEq)]
pub struct Tree<T, const N: usize = 1> {
    left: Leaf<T>,
    right: Leaf<T>,
    keys: [Private; N],
}

#[test]
fn a_public_generic_type_may_have_fields_of_private_types() {
    fn tree<T>(left: T, right: T) -> Tree<T> {
        Tree { left: Leaf(left), right: Leaf(right), keys: [Private(3)] }
    }
    fn whole<T: DeviceData<Size = dunnage::Fixed>>(bytes: &[u8]) -> Tree<T> {
        view::<Natural, Tree<T>>(bytes).unwrap()
    }
    assert_eq!(bytes_of(&tree(1u8, 2)), [1, 2, 3, 0]);
    assert_eq!(whole::<u8>(&[1, 2, 3, 0]), tree(1, 2));
    let variable = bytes_of(&tree(String::new(), "right".into()));
    assert_eq!(view::<Natural, Tree<String>>(&variable).unwrap().right.0, "right");
}
