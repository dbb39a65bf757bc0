//! Times launches, by the device's clock where it has one.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::commands::Command;
use super::faults::{Check, Inbox};
use super::{Gpu, Memory};
use crate::backend::Wait;
use crate::backend::pool::Role;
use crate::{Clock, Plan, Result, Timing};

impl Gpu {
    /// Times `repeats` launches in a row. A fault of theirs is returned here and nowhere else, since
    /// a tuner's trials are no other thread's concern.
    pub async fn time(
        self: &Arc<Self>,
        plan: &Plan,
        memories: &[&Memory],
        repeats: u32,
        wait: Wait,
    ) -> Result<Timing> {
        let inbox = Inbox::default();
        let record = |stamps| self.record_launches(plan, memories, repeats, Some((stamps, &inbox)));
        let (timing, check) = if self.info.timestamps {
            self.time_on_device(|stamps| record(Some(stamps)), wait).await?
        } else {
            self.finish(wait).await?;
            let (start, check) = (Instant::now(), record(None)?);
            self.finish(wait).await?;
            (Timing { elapsed: start.elapsed(), clock: Clock::Host }, check)
        };
        if let Some(checked) = check {
            _ = checked.await;
        }
        self.note_loss(inbox.take()).map(|()| timing)
    }

    async fn time_on_device(
        self: &Arc<Self>,
        record: impl FnOnce(wgpu::QuerySet) -> Result<Check>,
        wait: Wait,
    ) -> Result<(Timing, Check)> {
        let (stamps, resolved) = self.catch(|| {
            let ty = wgpu::QueryType::Timestamp;
            let stamps = wgpu::QuerySetDescriptor { label: None, ty, count: 2 };
            let resolved = wgpu::BufferDescriptor {
                label: None,
                size: 16,
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            };
            (self.device.create_query_set(&stamps), self.device.create_buffer(&resolved))
        })?;
        let check = record(stamps.clone())?;
        let readback = self.allocate(Role::Readback, 16)?;
        let resolve = self.catch(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.resolve_query_set(&stamps, 0..2, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, readback.raw(), 0, 16);
            encoder.finish()
        })?;
        self.record(Command::Recorded(resolve), &[&readback])?;
        let mapped = readback.map_for_reading(16, wait).await?;
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&mapped.view);
        let nanoseconds =
            end.saturating_sub(start) as f64 * f64::from(self.queue.get_timestamp_period());
        Ok((
            Timing { elapsed: Duration::from_nanos(nanoseconds as u64), clock: Clock::Device },
            check,
        ))
    }
}
