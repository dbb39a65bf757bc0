use dunnage::DeviceData;
use dunnage::rules::RuleSet;

#[derive(DeviceData)]
struct Weights {
    table: [u32; 8],
}

#[derive(DeviceData)]
struct Vertex {
    colour: [u8; 4],
}

#[derive(DeviceData)]
struct Mesh {
    vertices: Vec<Vertex>,
}

#[derive(DeviceData)]
struct TwoArrays {
    first: Vec<u32>,
    second: Vec<u32>,
}

#[derive(DeviceData)]
enum Shape {
    Point,
    Circle(f32),
}

const _: () = Weights::TYPE.assert_fits(RuleSet::Uniform);
const _: () = Mesh::TYPE.assert_fits(RuleSet::Storage);
const _: () = TwoArrays::TYPE.assert_fits(RuleSet::Storage);
const _: () = Shape::TYPE.assert_fits(RuleSet::Storage);
const _: () = <Vec<()>>::TYPE.assert_fits(RuleSet::Natural);
const _: () = dunnage::assert_same_layout::<Weights, Vertex>();

fn main() {}
