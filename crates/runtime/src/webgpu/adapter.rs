//! Finding an adapter, and opening it with all that shaders can use.

use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock};

use cuda2wasm_format::abi;
use cuda2wasm_format::wgsl::{Feature, MAX_ALLOCATION, PADDING, SUBGROUPS_PROBE, overrides};
use wgpu::{Adapter, AdapterInfo, DeviceType, Features, Limits, naga};

use super::memory::Allocations;
use super::pipeline::probe;
use super::queue::Queue;
use crate::{Backend, Builder, Error, Result, lock};

/// What each of a shader's features is to wgpu, and its name for people.
const FEATURES: [(Feature, Features, &str); 4] = [
    (Feature::Subgroups, Features::SUBGROUP, "subgroups"),
    (Feature::F64, Features::SHADER_F64.union(Features::SHADER_INT64), "f64"),
    (
        Feature::WideAtomics,
        Features::SHADER_INT64.union(Features::SHADER_INT64_ATOMIC_ALL_OPS),
        "64-bit atomics",
    ),
    (Feature::Shorts, Features::SHADER_I16, "16-bit integers"),
];

/// The machine's adapters, likely fastest first. Asking loads every driver, so it is done once.
static ADAPTERS: LazyLock<Vec<Adapter>> = LazyLock::new(|| {
    let mut settings = wgpu::InstanceDescriptor::new_without_display_handle();
    settings.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(settings.with_env());
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
});

/// An open device.
pub(super) struct Gpu {
    pub device: wgpu::Device,
    pub info: AdapterInfo,
    pub limits: Limits,
    pub features: Vec<Feature>,
    /// Whether `fma` rounds once, probed on first use.
    pub fused: OnceLock<bool>,
    queue: Mutex<Queue>,
    /// Never held while waiting for `queue`.
    allocations: Mutex<Allocations>,
}

impl Gpu {
    pub fn open(settings: &Builder) -> Result<Self> {
        let unavailable = |reason| Error::Unavailable { backend: Backend::WebGpu, reason };
        let adapter = ADAPTERS.get(settings.index).ok_or_else(|| {
            unavailable(match ADAPTERS.len() {
                0 => "no Vulkan, Metal or DX12 driver has an adapter".into(),
                count => format!("there is no adapter {}, as there are {count}", settings.index),
            })
        })?;
        let info = adapter.get_info();
        let (mut offered, limits) = match settings.core_webgpu {
            true => (Features::empty(), Limits::defaults()),
            false => (adapter.features(), adapter.limits()),
        };
        if info.subgroup_min_size < abi::WARP_SIZE {
            offered.remove(Features::SUBGROUP);
        }
        let usable = || FEATURES.into_iter().filter(|&(_, needs, _)| offered.contains(needs));
        let timestamps = offered & Features::TIMESTAMP_QUERY;
        let request = wgpu::DeviceDescriptor {
            required_features: usable().fold(timestamps, |all, (_, needs, _)| all | needs),
            required_limits: limits.clone(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&request))
            .map_err(|error| unavailable(format!("{} cannot be opened: {error}", info.name)))?;
        let mut gpu = Self {
            queue: Mutex::new(Queue::new(&device, queue)),
            allocations: Mutex::new(Allocations::new(settings.memory_limit)),
            features: usable().map(|(feature, ..)| feature).collect(),
            fused: OnceLock::new(),
            device,
            info,
            limits,
        };
        if gpu.features.contains(&Feature::Subgroups)
            && gpu.with_queue(|queue| probe(&gpu, queue, SUBGROUPS_PROBE))?
        {
            gpu.features.retain(|&feature| feature != Feature::Subgroups);
        }
        Ok(gpu)
    }

    /// The most bytes that a shader can bind.
    pub fn largest_buffer(&self) -> u64 {
        let Limits { max_storage_buffer_binding_size, max_buffer_size, .. } = self.limits;
        let largest = max_storage_buffer_binding_size.min(max_buffer_size).min(MAX_ALLOCATION);
        largest - largest % u64::from(PADDING)
    }

    /// Bytes in all of its buffers, idle ones included.
    pub fn reserved(&self) -> u64 {
        lock(&self.queue).reserved()
    }

    pub fn allocations(&self) -> MutexGuard<'_, Allocations> {
        lock(&self.allocations)
    }

    /// Every call to wgpu is made in here, so that an error that it reports belongs to `act`.
    pub fn with_queue<R>(&self, act: impl FnOnce(&mut Queue) -> Result<R>) -> Result<R> {
        let mut queue = lock(&self.queue);
        queue.check()?;
        let result = act(&mut queue);
        queue.check().and(result)
    }
}

pub(super) fn name_of(feature: Feature) -> &'static str {
    FEATURES.into_iter().find(|row| row.0 == feature).map_or("", |(.., name)| name)
}

/// What naga wants before a shader with these features.
pub(super) fn enable_lines(features: &[Feature]) -> String {
    let line = |feature: &Feature| match feature {
        Feature::F64 => "enable wgpu_f64;\n",
        Feature::Shorts => "enable wgpu_int16;\n",
        Feature::Subgroups | Feature::WideAtomics => "",
    };
    features.iter().map(line).collect()
}

/// Asks naga, with no device, whether it accepts a shader given only these features. The error
/// shows the line at fault.
pub fn validate_wgsl(source: &str, features: &[Feature]) -> Result<(), String> {
    use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    let source = enable_lines(features) + source;
    let capabilities =
        features.iter().fold(Capabilities::default(), |all, feature| match feature {
            Feature::Subgroups => all | Capabilities::SUBGROUP,
            Feature::Shorts => all | Capabilities::SHADER_INT16,
            Feature::F64 => all | Capabilities::FLOAT64 | Capabilities::SHADER_INT64,
            Feature::WideAtomics => {
                all | Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_ALL_OPS
            }
        });
    let module =
        naga::front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string(&source))?;
    let validated = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    let info = validated.map_err(|error| error.emit_to_string(&source))?;
    // naga validates again once the pipeline's constants are known, and may then disagree.
    let constants = overrides::BLOCK_DIM.map(|name| (name.to_owned(), 4.0)).into_iter().collect();
    match process_overrides(&module, &info, None, &constants) {
        Err(PipelineConstantError::ValidationError(error)) => Err(error.emit_to_string(&source)),
        processed => processed.map(drop).map_err(|error| error.to_string()),
    }
}
