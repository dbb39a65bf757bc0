use dunnage::DeviceData;

#[derive(DeviceData)]
struct Length {
    counts: Vec<usize>,
}

#[derive(DeviceData)]
struct Pointer {
    next: *const u8,
}

#[derive(DeviceData)]
struct Tree {
    children: Vec<Tree>,
}

#[derive(DeviceData)]
union Either {
    a: u32,
    b: f32,
}

#[derive(DeviceData)]
enum Never {}

#[derive(DeviceData)]
#[repr(usize)]
enum PointerSized {
    A,
}

#[derive(DeviceData)]
struct BadAlignment {
    #[dunnage(align = 12)]
    a: u32,
}

#[derive(DeviceData)]
struct UnknownAttribute {
    #[dunnage(offset = 4)]
    a: u32,
}

#[derive(DeviceData)]
#[dunnage(index_into = Palette::colors)]
struct Colour(u8);

struct Palette {
    colours: Vec<u32>,
}

fn main() {}
