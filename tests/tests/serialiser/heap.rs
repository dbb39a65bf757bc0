//! Values behind pointers, and values that are large for a stack.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use dunnage::rules::{Natural, Storage};
use dunnage::{ArrayLength, Columns, DeviceData, assert_same_layout, from_bytes, to_vec, view};

use crate::{bytes_of, words};

#[test]
fn a_pointer_is_stored_as_what_it_points_to() {
    type More<'a> = (Rc<str>, Cow<'a, [u32]>);
    #[derive(DeviceData, Debug, PartialEq)]
    struct Shared<'a> {
        flag: Box<bool>,
        pair: Rc<(u8, u16)>,
        ids: Arc<[u16]>,
        name: Cow<'a, str>,
        more: Option<Rc<More<'a>>>,
    }
    #[derive(DeviceData)]
    struct Plain {
        flag: bool,
        pair: (u8, u16),
        ids: Vec<u16>,
        name: String,
        more: Option<(String, Vec<u32>)>,
    }
    const { assert_same_layout::<Shared<'_>, Plain>() };
    let bytes = bytes_of(&Shared {
        flag: Box::new(true),
        pair: Rc::new((2, 3)),
        ids: Arc::new([4, 5]),
        name: "abc".into(),
        more: Some(Rc::new(("".into(), [6][..].into()))),
    });
    assert_eq!(words(&bytes), [0x2_0001, 3, 2, 0x5_0004, 3, 0x0163_6261, 0, 1, 6]);
    let shared = view::<Natural, Shared<'_>>(&bytes).unwrap();
    assert_eq!((shared.name, shared.more.unwrap().1.get(0)), ("abc", Some(6)));
}

#[test]
fn a_pointer_serves_as_a_row_of_columns_and_as_a_trailing_array() {
    assert_eq!(words(&bytes_of(&Columns(vec![Box::new((7u32,))]))), [1, 0, 0, 0, 7]);
    let counted = (ArrayLength, Arc::new(vec![8u32, 9]));
    assert_eq!(words(&to_vec::<Storage>(&counted).unwrap()), [2, 8, 9]);
}

/// Runs `test` with the stack that Rust gives a thread by default.
fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

const PAGE: usize = 300_000;

fn two_pages() -> Vec<u8> {
    [vec![2, 0, 0, 0], vec![5; PAGE], vec![6; PAGE]].concat()
}

#[test]
fn large_elements_are_read_and_written_on_a_small_stack() {
    on_a_small_stack(|| {
        let pages = from_bytes::<Natural, Vec<[u8; PAGE]>>(&two_pages()).unwrap();
        assert!(to_vec::<Natural>(&pages).unwrap() == two_pages());
    });
    on_a_small_stack(|| {
        let bytes = two_pages();
        let pages = view::<Natural, Vec<[u8; PAGE]>>(&bytes).unwrap();
        assert!(matches!(pages.get(1), Some([6, .., 6])));
    });
    on_a_small_stack(|| {
        let bytes = two_pages();
        let mut sum = 0;
        for page in view::<Natural, Vec<[u8; PAGE]>>(&bytes).unwrap() {
            sum += page[PAGE - 1];
        }
        assert_eq!(sum, 11);
    });
}

#[test]
fn a_boxed_array_may_be_larger_than_the_stack() {
    on_a_small_stack(|| {
        let bytes = vec![1; 4 + (8 << 20)];
        let value = from_bytes::<Natural, (u32, Box<[u8; 8 << 20]>)>(&bytes).unwrap();
        assert!(to_vec::<Natural>(&value).unwrap() == bytes);
    });
}
