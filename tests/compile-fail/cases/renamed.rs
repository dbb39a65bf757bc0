//! `::dunnage` names another crate here, so nothing that the macros expand to may rely on it.
#![deny(warnings)]

extern crate dunnage as renamed;
#[allow(unused_extern_crates)]
extern crate core as dunnage;

mod engine {
    pub use renamed::*;
}

#[derive(renamed::DeviceData)]
#[dunnage(crate = renamed)]
struct Mesh<T> {
    first: Corner,
    corners: Vec<T>,
    scale: Percent,
}

#[derive(engine::DeviceData)]
#[dunnage(crate = crate::engine)]
enum Corner {
    Sharp = 3,
}

struct Percent(u8);

engine::stored_as! { impl Percent as u8, to: |percent| percent.0, from: Percent }

fn main() {
    let mesh = Mesh { first: Corner::Sharp, corners: vec![7u8], scale: Percent(9) };
    let bytes = engine::to_vec::<engine::rules::Natural>(&mesh).unwrap();
    assert_eq!(bytes, [3, 0, 0, 0, 1, 0, 0, 0, 7, 9]);
}
