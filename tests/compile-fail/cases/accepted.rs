#![deny(warnings)]
#![forbid(unsafe_code)]

#[derive(dunnage::DeviceData)]
struct Weights([dunnage::Vector<u32, 4>; 2]);

fn main() {
    let bytes = dunnage::to_vec::<dunnage::rules::Uniform>(&Weights([dunnage::Vector([1; 4]); 2]));
    assert_eq!(bytes.unwrap().len(), 32);
}
