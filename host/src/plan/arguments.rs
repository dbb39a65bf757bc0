//! Packs what a dispatch is told: its place in the launch, the sizes, and the parameter record.

use std::ops::Range;

use dunnage::{DeviceData, Serialiser};
use dunnage_kernels::Signature;

use super::{Plan, grid};
use crate::{Error, Limits, Result};

/// The size of the buffer that holds the arguments of one batch.
pub(crate) const ARGUMENT_BYTES: usize = 256 << 10;
/// The uniform binding size that even WebGPU's compatibility mode has.
const LARGEST_PARAMS: u64 = 16 << 10;

/// `DunnageLaunch` in `launch.wgsl`, up to its sizes.
#[derive(DeviceData)]
pub(super) struct Header {
    first_item: [u32; 3],
    log_entry: u32,
    first_group: [u32; 3],
    window_start: u32,
    groups: [u32; 3],
    window_end: u32,
    items: [u32; 3],
    reserved: u32,
}

/// Where the parts of one dispatch's arguments lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    header_len: usize,
    params_at: usize,
    params_len: usize,
    stride: usize,
}

impl Packing {
    pub(super) fn new(signature: &Signature, params_len: usize, limits: &Limits) -> Result<Self> {
        let align = limits.uniform_offset_alignment.max(limits.storage_offset_alignment) as usize;
        let header_len = (size_of::<Header>() + 4 * signature.symbols().len()).next_multiple_of(16);
        let params_at = header_len.next_multiple_of(align);
        let params_len = signature
            .params_layout()
            .map_or(0, |layout| (layout.lead_in() + params_len).next_multiple_of(16).max(16));
        let what = || format!("bytes of arguments for kernel {:?}", signature.name());
        let largest = header_len.max(params_len) as u64;
        Error::check_limit(largest, LARGEST_PARAMS, what, "pass the record in a slot")?;
        let stride = (params_at + params_len).next_multiple_of(align);
        Ok(Self { header_len, params_at, params_len, stride })
    }
}

impl Plan {
    pub(crate) fn argument_stride(&self) -> usize {
        self.packing.stride
    }

    pub(crate) fn header_range(&self) -> Range<u64> {
        0..self.packing.header_len as u64
    }

    pub(crate) fn params_range(&self) -> Range<u64> {
        let Packing { params_at, params_len, .. } = self.packing;
        params_at as u64..(params_at + params_len) as u64
    }

    /// Appends `argument_stride` bytes.
    pub(crate) fn pack(&self, dispatch: usize, log_entry: u32, bytes: &mut Vec<u8>) -> Result<()> {
        let start = bytes.len();
        bytes.resize(start + self.packing.stride, 0);
        let (header, params) = bytes[start..].split_at_mut(self.packing.params_at);
        let mut serialiser = Serialiser::<16>::over_slice(header);
        serialiser.write(&self.header(dispatch, log_entry))?;
        self.dims.iter().try_for_each(|dim| serialiser.write(dim).map(drop))?;
        if let Some(layout) = self.kernel.signature().params_layout() {
            params[layout.lead_in()..][..self.params.len()].copy_from_slice(&self.params);
        }
        Ok(())
    }

    fn header(&self, dispatch: usize, log_entry: u32) -> Header {
        let group_size = self.program.as_ref().map_or([1; 3], |program| program.group_size);
        let dispatch = self.dispatches.get(dispatch);
        let first_group = dispatch.map_or([0; 3], |dispatch| dispatch.first_group);
        let window = dispatch.and_then(|dispatch| dispatch.window.clone()).unwrap_or(0..0);
        Header {
            first_item: std::array::from_fn(|axis| first_group[axis] * group_size[axis]),
            log_entry,
            first_group,
            window_start: window.start,
            groups: grid::groups(self.items, group_size),
            window_end: window.end,
            items: self.items,
            reserved: 0,
        }
    }
}
