//! Makes and caches pipelines and bind groups.

use std::collections::HashSet;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use dunnage::wgsl::Space;
use smallvec::SmallVec;

use super::commands::Dispatch;
use super::{Gpu, Memory};
use crate::backend::lock;
use crate::cache::Cache;
use crate::plan::{EachDispatch, Plan};
use crate::shader::{Binding, ENTRY_POINT, Program, Resource, Shader, tidy};
use crate::{Error, Result};

pub(super) struct Pipeline {
    id: u64,
    pub raw: wgpu::ComputePipeline,
    pub groups: Vec<Group>,
}

pub(super) struct Group {
    pub index: u32,
    layout: wgpu::BindGroupLayout,
    /// How many of its bindings lie in the argument buffer.
    pub dynamic: usize,
}

/// One for each of a pipeline's groups.
pub(super) type BindGroups = Vec<wgpu::BindGroup>;

/// The pipeline's id, then the block, offset and length of each slot.
type BindKey = Box<[u64]>;

pub(super) struct Pipelines {
    pipelines: Mutex<Cache<Shader, Arc<Pipeline>>>,
    bind_groups: Mutex<Cache<BindKey, Arc<BindGroups>>>,
}

impl Default for Pipelines {
    fn default() -> Self {
        Self { pipelines: Mutex::new(Cache::new(256)), bind_groups: Mutex::new(Cache::new(512)) }
    }
}

impl Pipelines {
    /// How many pipelines and sets of bind groups have been made.
    pub fn made(&self) -> (u64, u64) {
        let pipelines = lock(&self.pipelines).insertions;
        (pipelines, lock(&self.bind_groups).insertions)
    }

    pub fn forget_blocks(&self, ids: &HashSet<u64>) {
        let is_live = |key: &BindKey| !key[1..].iter().step_by(3).any(|id| ids.contains(id));
        lock(&self.bind_groups).retain(is_live);
    }
}

impl Gpu {
    /// The plan's dispatches, lacking only the place of their arguments.
    pub(super) fn prepare(
        &self,
        program: &Program,
        plan: &Plan,
        memories: &[&Memory],
    ) -> Result<EachDispatch<Dispatch>> {
        let pipeline = self.pipeline(program)?;
        let prepare_one = |index| {
            let mut key = SmallVec::<[u64; 32]>::from_slice(&[pipeline.id]);
            for (slot, memory) in memories.iter().enumerate() {
                let range = plan.bound_range(index, slot);
                key.extend([memory.block.id, range.start, range.end]);
            }
            let cached = lock(&self.pipelines.bind_groups).get(&key[..]);
            let bind_groups = match cached {
                Some(bind_groups) => bind_groups,
                None => {
                    let resource =
                        |binding: &Binding| self.resource(binding, plan, index, memories);
                    let made = Arc::new(self.bind_groups(&pipeline, program, resource)?);
                    lock(&self.pipelines.bind_groups).insert(key.into_boxed_slice(), made.clone());
                    made
                }
            };
            let groups = plan.dispatches()[index].groups;
            Ok(Dispatch { pipeline: pipeline.clone(), bind_groups, arguments_at: 0, groups })
        };
        (0..plan.dispatches().len()).map(prepare_one).collect()
    }

    fn pipeline(&self, program: &Program) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = lock(&self.pipelines.pipelines).get(&program.shader) {
            return Ok(pipeline);
        }
        let mut module = None;
        let compiled = self.catch(|| {
            let (label, text) = (Some(program.kernel.as_str()), program.shader.text());
            let source = wgpu::ShaderSource::Wgsl(text.into());
            let descriptor = wgpu::ShaderModuleDescriptor { label, source };
            self.compile(program, module.insert(self.device.create_shader_module(descriptor)))
        });
        let pipeline = Arc::new(compiled.map_err(|error| match error {
            Error::Device(refusal) => {
                let diagnostic = module.as_ref().and_then(diagnostic).unwrap_or(refusal);
                Error::Shader { kernel: program.kernel.clone(), diagnostic: tidy(&diagnostic) }
            }
            other => other,
        })?);
        lock(&self.pipelines.pipelines).insert(program.shader.clone(), pipeline.clone());
        Ok(pipeline)
    }

    /// An automatic layout would drop the bindings that the shader does not use.
    fn compile(&self, program: &Program, module: &wgpu::ShaderModule) -> Pipeline {
        let label = Some(program.kernel.as_str());
        let entry = |&Binding { binding, space, resource, .. }: &Binding| {
            layout_entry(binding, wgpu::ShaderStages::COMPUTE, space, resource.is_argument())
        };
        let group = |bindings: &[Binding]| {
            let entries: Vec<_> = bindings.iter().map(entry).collect();
            let descriptor = wgpu::BindGroupLayoutDescriptor { label, entries: &entries };
            Group {
                index: bindings[0].group,
                layout: self.device.create_bind_group_layout(&descriptor),
                dynamic: bindings.iter().filter(|binding| binding.resource.is_argument()).count(),
            }
        };
        let groups: Vec<Group> = program.shader.groups().map(group).collect();
        let count = groups.last().map_or(0, |last| last.index + 1);
        let layout_of = |index| groups.iter().find(|group| group.index == index).map(|g| &g.layout);
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &(0..count).map(layout_of).collect::<Vec<_>>(),
            immediate_size: 0,
        });
        let raw = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&layout),
            module,
            entry_point: Some(ENTRY_POINT),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &program.shader.constants().collect::<Vec<_>>(),
                ..Default::default()
            },
            cache: None,
        });
        Pipeline { id: self.next_id(), raw, groups }
    }

    fn bind_groups<'a>(
        &self,
        pipeline: &Pipeline,
        program: &Program,
        resource: impl Fn(&Binding) -> wgpu::BufferBinding<'a>,
    ) -> Result<BindGroups> {
        let entry = |binding: &Binding| wgpu::BindGroupEntry {
            binding: binding.binding,
            resource: wgpu::BindingResource::Buffer(resource(binding)),
        };
        let bind_group = |(group, bindings): (&Group, &[Binding])| {
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(&program.kernel),
                layout: &group.layout,
                entries: &bindings.iter().map(entry).collect::<Vec<_>>(),
            })
        };
        self.catch(|| pipeline.groups.iter().zip(program.shader.groups()).map(bind_group).collect())
    }

    fn resource<'a>(
        &'a self,
        binding: &Binding,
        plan: &Plan,
        dispatch: usize,
        memories: &[&'a Memory],
    ) -> wgpu::BufferBinding<'a> {
        let (buffer, range) = match binding.resource {
            Resource::Slot(slot) => (memories[slot].raw(), plan.bound_range(dispatch, slot)),
            Resource::Header => (&self.arguments, plan.header_range()),
            Resource::Params => (&self.arguments, plan.params_range()),
            Resource::Faults => return self.faults.record.as_entire_buffer_binding(),
        };
        let size = wgpu::BufferSize::new(range.end - range.start);
        wgpu::BufferBinding { buffer, offset: range.start, size }
    }
}

/// An error scope says only that a shader was refused. The reason is kept with the module.
fn diagnostic(module: &wgpu::ShaderModule) -> Option<String> {
    let info = pin!(module.get_compilation_info());
    let Poll::Ready(info) = info.poll(&mut Context::from_waker(Waker::noop())) else { return None };
    info.messages.into_iter().next().map(|message| message.message)
}

pub(super) fn layout_entry(
    binding: u32,
    visibility: wgpu::ShaderStages,
    space: Space,
    has_dynamic_offset: bool,
) -> wgpu::BindGroupLayoutEntry {
    let ty = match space {
        Space::Uniform => wgpu::BufferBindingType::Uniform,
        Space::Read | Space::Immediate => wgpu::BufferBindingType::Storage { read_only: true },
        Space::ReadWrite => wgpu::BufferBindingType::Storage { read_only: false },
    };
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
}
