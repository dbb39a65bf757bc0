use std::sync::LazyLock;

use dunnage::container::MAGIC;
use dunnage_kernels::Kernel;
use dunnage_kernels::gemm::{self, Product};
use dunnage_kernels::selection::{Hardware, Library, Problem};

use super::{accepted, assert_is_text, reseal};

static KERNEL: LazyLock<Kernel> = LazyLock::new(gemm::kernel);

pub(super) fn run(bytes: &[u8]) -> bool {
    let mut bytes = bytes.to_vec();
    if bytes.starts_with(&MAGIC) {
        reseal(&mut bytes);
    }
    let Some(library) = accepted(Library::open(bytes)) else { return false };
    let text = library.to_string();
    assert_is_text(&text);
    let again: Library = text.parse().unwrap();
    assert!(again.as_bytes() == Library::from_rows(library.rows()).unwrap().as_bytes());

    // Writing a library again orders its rows afresh, which must change no answer.
    let hardware = Hardware { backend: "vulkan".into(), ..Hardware::default() };
    for size in [0, 7, 256, u32::MAX] {
        let problem = Problem::new(&KERNEL, Product::new(size, 12, size).dims()).unwrap();
        let answer = |library: &Library| {
            accepted(library.find(&hardware, &problem)).map(|it| (it.row.variant, it.distance))
        };
        assert_eq!(answer(&library), answer(&again));
    }
    true
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let rows = (1..100).map(|size| format!("{size} {} tile_4x4 {size}\n", size * 37 % 101));
    let long = format!("dunnage-library 1\nkernel gemm\nsizes m k\n{}", rows.collect::<String>());
    vec![
        include_bytes!("../../data/v1/library.dunnage").into(),
        include_bytes!("../../data/v1/library.txt").into(),
        long.parse::<Library>().unwrap().as_bytes().into(),
    ]
}
