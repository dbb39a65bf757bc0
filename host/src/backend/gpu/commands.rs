//! Commands as plain data, and their translation into wgpu's.
//!
//! A batch is kept as data until it is submitted. So recording needs no error scope, and launches
//! that follow one another share a pass and skip what is already set.

use std::sync::Arc;

use super::pipeline::{BindGroups, Pipeline};
use crate::backend::Region;

pub(super) enum Command {
    Copy {
        from: wgpu::Buffer,
        to: wgpu::Buffer,
        regions: Vec<Region>,
    },
    Clear {
        buffer: wgpu::Buffer,
        len: u64,
    },
    Dispatch(Dispatch),
    /// Recorded by the caller, or for a stopwatch.
    Recorded(wgpu::CommandBuffer),
}

#[derive(Clone)]
pub(super) struct Dispatch {
    pub pipeline: Arc<Pipeline>,
    pub bind_groups: Arc<BindGroups>,
    /// Where its arguments are in the argument buffer.
    pub arguments_at: u32,
    pub groups: [u32; 3],
}

/// The two timestamps around a run of passes, which may span several submissions.
pub(super) struct Stopwatch {
    pub stamps: wgpu::QuerySet,
    pub has_started: bool,
}

pub(super) fn encode(
    device: &wgpu::Device,
    commands: impl Iterator<Item = Command>,
    mut stopwatch: Option<&mut Stopwatch>,
) -> Vec<wgpu::CommandBuffer> {
    let mut commands = commands.peekable();
    let mut finished = Vec::new();
    let mut open = None;
    let start = || device.create_command_encoder(&Default::default());
    while let Some(command) = commands.next() {
        match command {
            Command::Recorded(recorded) => {
                finished.extend(open.take().map(wgpu::CommandEncoder::finish));
                finished.push(recorded);
            }
            Command::Copy { from, to, regions } => {
                let encoder = open.get_or_insert_with(start);
                for region in regions {
                    encoder.copy_buffer_to_buffer(&from, region.from, &to, region.to, region.len);
                }
            }
            Command::Clear { buffer, len } => {
                open.get_or_insert_with(start).clear_buffer(&buffer, 0, Some(len));
            }
            Command::Dispatch(first) => {
                let following = std::iter::from_fn(|| {
                    commands.next_if_map(|command| match command {
                        Command::Dispatch(dispatch) => Ok(dispatch),
                        other => Err(other),
                    })
                });
                let dispatches = std::iter::once(first).chain(following);
                encode_pass(open.get_or_insert_with(start), dispatches, stopwatch.as_deref_mut());
            }
        }
    }
    finished.extend(open.map(wgpu::CommandEncoder::finish));
    finished
}

fn encode_pass(
    encoder: &mut wgpu::CommandEncoder,
    dispatches: impl Iterator<Item = Dispatch>,
    stopwatch: Option<&mut Stopwatch>,
) {
    let timestamp_writes = stopwatch.map(|stopwatch| wgpu::ComputePassTimestampWrites {
        beginning_of_pass_write_index: (!std::mem::replace(&mut stopwatch.has_started, true))
            .then_some(0),
        end_of_pass_write_index: Some(1),
        query_set: &stopwatch.stamps,
    });
    let descriptor = wgpu::ComputePassDescriptor { label: Some("dunnage"), timestamp_writes };
    let mut pass = encoder.begin_compute_pass(&descriptor);
    let mut previous: Option<Dispatch> = None;
    for dispatch in dispatches {
        let Dispatch { pipeline, bind_groups, arguments_at, groups: [x, y, z] } = &dispatch;
        if !previous.as_ref().is_some_and(|last| Arc::ptr_eq(&last.pipeline, pipeline)) {
            pass.set_pipeline(&pipeline.raw);
        }
        let is_bound = |last: Dispatch| {
            Arc::ptr_eq(&last.bind_groups, bind_groups) && last.arguments_at == *arguments_at
        };
        if !previous.is_some_and(is_bound) {
            for (group, bind_group) in pipeline.groups.iter().zip(bind_groups.iter()) {
                pass.set_bind_group(group.index, bind_group, &[*arguments_at; 2][..group.dynamic]);
            }
        }
        pass.dispatch_workgroups(*x, *y, *z);
        previous = Some(dispatch);
    }
}
