#[derive(dunnage::DeviceData)]
#[repr(C)]
struct Light {
    power: f32,
    position: dunnage::Vector<f32, 3>,
}

const _: () = dunnage::assert_memory_is_layout::<Light, dunnage::rules::Storage>();

fn main() {}
