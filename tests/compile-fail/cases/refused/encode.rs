#[derive(dunnage::DeviceData)]
struct Weights {
    table: [u32; 8],
}

fn main() {
    let _ = dunnage::encoded_len::<dunnage::rules::Uniform>(&Weights { table: [0; 8] });
}
