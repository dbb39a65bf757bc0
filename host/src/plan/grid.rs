//! Cuts a grid into dispatches that a device accepts.
//!
//! Each dispatch is told where it lies in the whole, so a shader sees one large grid and no
//! invocation divides to find its place.

use std::ops::Range;

use dunnage_kernels::Grid;

use super::EachDispatch;
use crate::{Error, Result};

/// More than any real launch needs, and few enough to list.
const MOST_DISPATCHES: u64 = 1 << 16;

/// One dispatch of a [`Plan`](super::Plan).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatch {
    /// Its first workgroup in the launch's grid.
    pub first_group: [u32; 3],
    /// Its workgroups along each axis.
    pub groups: [u32; 3],
    /// The elements that it sees of arrays too large for one binding.
    pub window: Option<Range<u32>>,
}

pub(super) fn check_axis(items: u64) -> Result<u32> {
    let what = || "items along one axis of a launch".into();
    Error::check_limit(items, u32::MAX, what, "use more axes, or more launches")?;
    Ok(items as u32)
}

/// The items along each axis. A plain entry whose item has fewer axes gets the rest multiplied
/// into its last.
pub(super) fn items(grid: Grid, group_size: [u32; 3], axes: usize) -> Result<[u32; 3]> {
    let mut items = [1; 3];
    for axis in 0..3 {
        let size = match grid {
            Grid::Items(items) => u64::from(items[axis]),
            Grid::Groups(groups) => u64::from(groups[axis]) * u64::from(group_size[axis]),
        };
        let into = &mut items[axis.min(axes - 1)];
        *into = check_axis(size.saturating_mul(u64::from(*into)))?;
    }
    Ok(items)
}

pub(super) fn groups(items: [u32; 3], group_size: [u32; 3]) -> [u32; 3] {
    std::array::from_fn(|axis| items[axis].div_ceil(group_size[axis]))
}

/// `window` is the most items along x that a dispatch may have, a multiple of the group size.
pub(super) fn dispatches(
    items: [u32; 3],
    group_size: [u32; 3],
    groups_per_axis: u32,
    window: Option<u32>,
) -> Result<EachDispatch<Dispatch>> {
    if items.contains(&0) {
        return Ok(EachDispatch::new());
    }
    let groups = groups(items, group_size);
    let mut step = [groups_per_axis.max(1); 3];
    if let Some(window) = window {
        step[0] = window / group_size[0];
    }
    let mut count = 1u64;
    for axis in 0..3 {
        // An invocation whose index wrapped round would run an early item again.
        check_axis((u64::from(groups[axis]) * u64::from(group_size[axis])).saturating_sub(1))?;
        count = count.saturating_mul(groups[axis].div_ceil(step[axis]).into());
    }
    let what = || "dispatches in one launch".into();
    Error::check_limit(count, MOST_DISPATCHES, what, "use larger workgroups, or more launches")?;

    let mut dispatches = EachDispatch::with_capacity(count as usize);
    let starts = |axis: usize| (0..groups[axis]).step_by(step[axis] as usize);
    for z in starts(2) {
        for y in starts(1) {
            dispatches.extend(starts(0).map(|x| {
                let first_group = [x, y, z];
                let start = x * group_size[0];
                Dispatch {
                    first_group,
                    groups: std::array::from_fn(|a| step[a].min(groups[a] - first_group[a])),
                    window: window.map(|len| start..start.saturating_add(len).min(items[0])),
                }
            }));
        }
    }
    Ok(dispatches)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_group_of_a_large_grid_is_in_exactly_one_dispatch() {
        let mut visits = [[[0; 7]; 4]; 5];
        for dispatch in dispatches([13, 4, 10], [2, 1, 2], 3, None).unwrap() {
            assert!(dispatch.groups.iter().all(|&groups| (1..=3).contains(&groups)));
            let [x, y, z] = [0, 1, 2].map(|axis| {
                let first = dispatch.first_group[axis] as usize;
                first..first + dispatch.groups[axis] as usize
            });
            let rows = visits[z].iter_mut().flat_map(|plane| &mut plane[y.clone()]);
            rows.flat_map(|row| &mut row[x.clone()]).for_each(|count| *count += 1);
        }
        assert_eq!(visits, [[[1; 7]; 4]; 5]);
    }

    #[test]
    fn a_grid_whose_last_invocation_has_no_u32_index_is_refused() {
        assert!(dispatches([u32::MAX, 1, 1], [64, 1, 1], 65_535, None).is_ok());
        assert!(dispatches([u32::MAX, 1, 1], [100, 1, 1], 65_535, None).is_err());
    }
}
