//! Sets single bytes of device memory, which no copy command can, without waiting for the device.

use dunnage::Atomic;
use dunnage::rules::Storage;
use dunnage_kernels::{Access, Grid, Kernel, Signature, Slot};

use crate::backend::{Memory, Region};
use crate::plan::{Extent, Request};
use crate::{Client, Result};

/// Keeps a script far below any device's binding limit.
const MOST_BYTES_A_SCRIPT: usize = 1 << 20;

pub(crate) fn scatter_kernel() -> Kernel {
    let signature = Signature::new("set bytes")
        .slot(Slot::new::<[Atomic<u32>], Storage>("words", Access::InOut))
        .slot(Slot::new::<[u32], Storage>("script", Access::Input));
    Kernel::new(signature).wgsl(include_str!("scatter.wgsl"))
}

#[derive(Clone, Copy)]
enum Source {
    Value(u8),
    /// The byte at this offset of other memory.
    Moved(u64),
}

/// Bytes to set, each once, in ascending order of their offsets.
#[derive(Default)]
pub(super) struct Scatter(Vec<(u64, Source)>);

impl Scatter {
    pub fn set(&mut self, at: usize, bytes: &[u8]) {
        self.0.extend((at as u64..).zip(bytes.iter().copied().map(Source::Value)));
    }

    pub fn shift(&mut self, Region { from, to, len }: Region) {
        self.0.extend((0..len).map(|offset| (to + offset, Source::Moved(from + offset))));
    }

    /// `origin` is the memory that shifted bytes come from.
    pub fn apply(&self, client: &Client, target: &Memory, origin: Option<&Memory>) -> Result<()> {
        let limits = client.info().limits;
        let align = u64::from(limits.storage_offset_alignment);
        let window = limits.storage_binding_bytes.min(u32::MAX.into()) / align * align;
        let windows = self.0.chunk_by(|a, b| a.0 / window == b.0 / window);
        for bytes in windows.flat_map(|bytes| bytes.chunks(MOST_BYTES_A_SCRIPT)) {
            let start = bytes[0].0 / window * window;
            let (words, copies) = script(bytes, start);
            let script = client.upload_as::<Storage, _>(&words)?;
            if let Some(origin) = origin {
                script.memory.copy_from(origin, copies)?;
            }
            let len = (bytes[bytes.len() - 1].0 + 1 - start).next_multiple_of(4);
            let slots = smallvec::smallvec![
                Extent { start, ..Extent::whole(len, None) },
                Extent::whole(script.binding_len(), None),
            ];
            let grid = Some(Grid::Items([bytes.len() as u32, 1, 1]));
            let kernel = client.scatter_kernel();
            let (dims, params, constants) = Default::default();
            let request = Request { kernel, variant: None, grid, dims, params, constants, slots };
            let plan = client.planner().plan(request)?.internal();
            client.backend().launch(&plan, [target, &script.memory])?;
        }
        Ok(())
    }
}

/// The script for `scatter.wgsl`, and the copies that bring shifted bytes into it.
fn script(bytes: &[(u64, Source)], start: u64) -> (Vec<u32>, Vec<Region>) {
    let mut words = vec![0; 2 * bytes.len()];
    let mut copies: Vec<Region> = Vec::new();
    for (item, &(to, source)) in bytes.iter().enumerate() {
        let next = 4 * words.len() as u64;
        let at = match source {
            Source::Value(byte) => {
                words.push(byte.into());
                next
            }
            Source::Moved(from) => {
                let word = from / 4 * 4;
                match copies.last_mut() {
                    Some(last) if (last.from..last.from + last.len).contains(&word) => {}
                    Some(last) if (last.from + last.len, last.to + last.len) == (word, next) => {
                        last.len += 4
                    }
                    _ => copies.push(Region { from: word, to: next, len: 4 }),
                }
                let Region { from: first, to, len } = copies[copies.len() - 1];
                words.resize(words.len().max(((to + len) / 4) as usize), 0);
                to + from - first
            }
        };
        words[2 * item..][..2].copy_from_slice(&[(to - start) as u32, at as u32]);
    }
    (words, copies)
}
