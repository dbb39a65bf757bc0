//! The first byte chooses a type.

use dunnage::inspect::validate;
use dunnage::layout::{Alignment, Layout};
use dunnage::random::Random;
use dunnage::rules::{Natural, Rules, Storage};
use dunnage::{Base, DeviceData, ErrorKind, from_bytes, to_vec, view};
use dunnage_kernels::bvh::{Builder, Bvh, Format, Geometry, Instance, Mesh, Ray, Tracer};
use glam::{Affine3A, Vec3};

use super::accepted;
use crate::records::Wide;
use crate::version_1::{EveryKind, Lit};

/// Types that are borrowed as slices, or built in uninitialised memory.
type InPlace = (Vec<Wide>, Vec<char>, Vec<[bool; 3]>, [Vec<String>; 2]);
/// A trailing array whose length only the stream's gives.
type Trailing = (dunnage::Vector<u32, 4>, Vec<bool>);

/// Reads a trailing array as a shader and a layout do.
const UNPADDED: Base = Base(Alignment::VECTOR);

pub(super) fn run(bytes: &[u8]) -> bool {
    let Some((choice, stream)) = bytes.split_first() else { return false };
    match choice % 5 {
        0 => agree::<Natural, EveryKind>(stream),
        1 => agree::<Storage, Lit>(stream),
        2 => agree::<Storage, Trailing>(stream),
        3 => slices(stream),
        _ => tree(stream),
    }
}

/// Every decoder gives one verdict, and what was accepted encodes to a stream that stands for itself.
fn agree<R: Rules, T: DeviceData>(stream: &[u8]) -> bool {
    let owned = UNPADDED.read::<R, T>(stream);
    // A layout does not say how many variable-size elements a Rust array has.
    let is_miscounted =
        matches!(&owned, Err(e) if matches!(e.kind(), ErrorKind::WrongCount { .. }));
    let owned = accepted(owned);
    assert_eq!(UNPADDED.view::<R, T>(stream).is_ok(), owned.is_some());
    assert!(is_miscounted || validate(&Layout::of::<T, R>(), stream).is_ok() == owned.is_some());
    accepted(from_bytes::<R, T>(stream));
    owned.is_some_and(|owned| {
        let bytes = to_vec::<R>(&owned).unwrap();
        let len = dunnage::unpadded_len::<R>(&owned).unwrap();
        assert!(len <= stream.len());
        let again = UNPADDED.read::<R, T>(&bytes[..len]).unwrap();
        assert_eq!(to_vec::<R>(&again).unwrap(), bytes);
        true
    })
}

fn slices(stream: &[u8]) -> bool {
    let aligned = to_vec::<Natural>(&(0u64, 0u32, stream)).unwrap();
    if let Ok((wide, letters, flags, _)) = view::<Natural, InPlace>(&aligned[16..]) {
        let flags_of_wide = wide.as_slice().unwrap().iter().map(|wide| wide.flag);
        assert!(flags_of_wide.eq(wide.iter().map(|wide| wide.flag)));
        assert!(letters.as_slice().unwrap().iter().copied().eq(letters));
        assert!(flags.as_slice().unwrap().iter().copied().eq(flags));
    }
    agree::<Natural, InPlace>(stream)
}

fn tree(stream: &[u8]) -> bool {
    let tracer = accepted(view::<Natural, Bvh>(stream)).and_then(|bvh| accepted(Tracer::new(bvh)));
    tracer.is_some_and(|tracer| {
        for direction in [Vec3::ONE, Vec3::X, Vec3::new(9.0, 1.0, 1.0)] {
            let ray = Ray::new(Vec3::ZERO, direction);
            std::hint::black_box(tracer.closest(&ray).map(|hit| tracer.normal(&hit)));
            tracer.any_with(&ray, |_, _| None);
        }
        true
    })
}

fn trees() -> Vec<Vec<u8>> {
    let corners = |n: u8| Vec3::AXES.map(|axis| axis + Vec3::X * f32::from(n));
    let positions: Vec<_> = (0..12).flat_map(corners).collect();
    let triangles: Vec<_> = (0..12).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    let mesh = Mesh { positions: &positions, triangles: &triangles };
    let instances = [Instance { mesh: 0, transform: Affine3A::IDENTITY }; 2];
    [(Format::Compact, Geometry::Fast), (Format::Wide, Geometry::Small)]
        .map(|(format, geometry)| Builder { format, geometry })
        .iter()
        .flat_map(|builder| [builder.mesh(mesh), builder.instances(&[mesh], &instances)])
        .map(|bvh| to_vec::<Natural>(&bvh.unwrap()).unwrap().to_vec())
        .collect()
}

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let random =
        |layout: Layout| (0..4).map(|seed| Random::default().bytes(&layout, seed)).collect();
    let streams: [Vec<Vec<u8>>; 5] = [
        random(Layout::of::<EveryKind, Natural>()),
        random(Layout::of::<Lit, Storage>()),
        random(Layout::of::<Trailing, Storage>()),
        random(Layout::of::<InPlace, Natural>()),
        trees(),
    ];
    let with_choice = |(streams, choice): (Vec<Vec<u8>>, u8)| {
        streams.into_iter().map(move |stream| [&[choice], &stream[..]].concat())
    };
    streams.into_iter().zip(0..).flat_map(with_choice).collect()
}
