//! From a shader's text to a pipeline.

use cuda2wasm_format::wgsl::{Binding, Resource, Shader, overrides};
use wgpu::{BindGroupLayout, BufferBinding, BufferBindingType, ComputePipeline};

use super::adapter::{Gpu, enable_lines};
use super::queue::Queue;
use crate::{Launch, Result};

/// A shader, compiled for one shape of block.
#[derive(Clone)]
pub(super) struct Pipeline {
    pipeline: ComputePipeline,
    layout: BindGroupLayout,
}

impl Pipeline {
    pub fn new(
        gpu: &Gpu,
        queue: &mut Queue,
        shader: &Shader,
        source: &str,
        launch: &Launch,
    ) -> Result<Self> {
        let block = <[u32; 3]>::from(launch.block).map(f64::from);
        let mut constants: Vec<_> = overrides::BLOCK_DIM.into_iter().zip(block).collect();
        constants.push((overrides::DYNAMIC_SHARED, launch.shared.into()));
        constants.push((overrides::FUSED, fuses(gpu, queue)?.into()));
        let source = enable_lines(&shader.features) + source;
        let pipeline =
            Self::compile(gpu, source, &shader.entry_point, &shader.bindings, &constants);
        queue.check()?;
        Ok(pipeline)
    }

    fn compile(
        gpu: &Gpu,
        source: String,
        entry_point: &str,
        bindings: &[Binding],
        constants: &[(&str, f64)],
    ) -> Self {
        let (device, label) = (&gpu.device, Some(entry_point));
        let entries: Vec<_> = bindings.iter().map(layout_entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let force_loop_bounding = gpu.info.backend != wgpu::Backend::Vulkan;
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding, ..Default::default() };
        // SAFETY: bounds checks stay on. So do loop counters for Metal and HLSL, whose compilers
        // may take an endless loop, such as one with a step of zero, for unreachable. In SPIR-V
        // such a loop is defined.
        let module = unsafe {
            device.create_shader_module_trusted(
                wgpu::ShaderModuleDescriptor { label, source },
                checks,
            )
        };
        let groups = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&groups),
            module: &module,
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Self { pipeline, layout }
    }

    /// Adds one dispatch to the queue, with each buffer at the binding of that number.
    pub fn dispatch<'a>(
        &self,
        gpu: &Gpu,
        queue: &mut Queue,
        buffers: impl Iterator<Item = (u32, BufferBinding<'a>)>,
        [x, y, z]: [u32; 3],
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) -> Result<()> {
        let entry = |(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(buffer),
        };
        let (layout, entries) = (&self.layout, &buffers.map(entry).collect::<Vec<_>>());
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries,
        });
        // An invalid group would take the other commands of its submission with it.
        queue.check()?;
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        let mut pass = queue.commands().begin_compute_pass(&descriptor);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(x, y, z);
        Ok(())
    }
}

fn layout_entry(binding: &Binding) -> wgpu::BindGroupLayoutEntry {
    let ty = match binding.resource {
        Resource::Launch { .. } => BufferBindingType::Uniform,
        _ => BufferBindingType::Storage { read_only: !binding.writable },
    };
    wgpu::BindGroupLayoutEntry {
        binding: binding.index,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    }
}

/// Whether the device's `fma` rounds once.
fn fuses(gpu: &Gpu, queue: &mut Queue) -> Result<bool> {
    if let Some(&fused) = gpu.fused.get() {
        return Ok(fused);
    }
    let fused = probe(gpu, queue, overrides::FUSED_PROBE)?;
    Ok(*gpu.fused.get_or_init(|| fused))
}

/// Whether one workgroup of a shader changes four zero bytes.
pub(super) fn probe(gpu: &Gpu, queue: &mut Queue, source: &str) -> Result<bool> {
    let binding = Binding { index: 0, resource: Resource::Globals, writable: true };
    let probe = Pipeline::compile(gpu, source.into(), "main", &[binding], &[]);
    let cell = queue.lease_with(&[0; 4])?;
    probe.dispatch(gpu, queue, [(0, cell.binding())].into_iter(), [1; 3], None)?;
    let snapshot = queue.snapshot(&cell)?;
    queue.read(&snapshot, |bytes| bytes != [0; 4])
}
