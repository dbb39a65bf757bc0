//! The variants, each of which is `gemm.wgsl` with other constants.

use alloc::format;

use crate::selection::{Condition, Test};
use crate::{Grid, Variant};

/// How a tile's sum along `k` is organised.
#[derive(Clone, Copy, PartialEq)]
enum Sum {
    /// One step at a time.
    Plain,
    /// Four steps at a time.
    Unrolled,
    /// As many steps at a time as the square workgroup is wide, through workgroup memory.
    Staged,
    /// By this many invocations.
    Split(u32),
}

pub(super) struct Tiling {
    name: &'static str,
    /// The rows and columns that an invocation sums.
    tile: [u32; 2],
    /// The rows and columns of tiles in a workgroup.
    group: [u32; 2],
    sum: Sum,
}

const fn tiling(name: &'static str, tile: [u32; 2], group: [u32; 2], sum: Sum) -> Tiling {
    Tiling { name, tile, group, sum }
}

/// All fit WebGPU's default limits. Libraries name them, so a name keeps its meaning.
pub(super) const TILINGS: [Tiling; 10] = [
    tiling("tile_2x2", [2, 2], [8, 8], Sum::Plain),
    tiling("tile_4x4", [4, 4], [8, 8], Sum::Plain),
    tiling("tile_8x8", [8, 8], [8, 8], Sum::Plain),
    tiling("wide_1x4", [1, 4], [1, 32], Sum::Plain),
    tiling("tall_4x1", [4, 1], [32, 1], Sum::Plain),
    tiling("unrolled_1x1", [1, 1], [32, 1], Sum::Unrolled),
    tiling("split_4x4", [4, 4], [1, 1], Sum::Split(32)),
    tiling("split_8x8", [8, 8], [2, 2], Sum::Split(8)),
    tiling("staged_4x4", [4, 4], [16, 16], Sum::Staged),
    tiling("staged_8x8", [8, 8], [8, 8], Sum::Staged),
];

impl Tiling {
    pub fn variant(&self) -> Variant {
        let Self { name, tile: [rows, columns], group: [group_y, group_x], sum } = *self;
        let (is_staged, unroll) = (sum == Sum::Staged, if sum == Sum::Unrolled { 4 } else { 1 });
        let split = if let Sum::Split(invocations) = sum { invocations } else { 1 };
        let source = format!(
            "{}\nconst ROWS = {rows}u;\nconst COLUMNS = {columns}u;\nconst GROUP_X = {group_x}u;\n\
             const GROUP_Y = {group_y}u;\nconst SPLIT = {split}u;\nconst UNROLL = {unroll}u;\n\
             const STAGED = {is_staged};\n",
            include_str!("gemm.wgsl")
        );
        let variant = Variant::new(name).wgsl(source).grid(move |dims| {
            let across = dims.get("n")?.div_ceil(columns * group_x);
            let down = dims.get("m")?.div_ceil(rows * group_y);
            Some(Grid::Groups([across, down, dims.get("batch")?]))
        });
        match if is_staged { group_x } else { unroll } {
            1 => variant,
            step => variant.requires(Condition::new("k", Test::MultipleOf(step))),
        }
    }
}
