//! Which of a kernel's shaders fits a launch.

use std::collections::BTreeMap;
use std::sync::Arc;

use cuda2wasm_format::wgsl::{Binding, Feature, Resource, Shader};

use super::adapter::Gpu;
use super::memory::split;
use super::pool::Lease;
use crate::Launch;
use crate::driver::Request;

/// Live allocations, by number.
pub(super) type Live = BTreeMap<u32, Arc<Lease>>;

pub(super) fn has_features(gpu: &Gpu, shader: &Shader) -> bool {
    shader.features.iter().all(|feature| gpu.features.contains(feature))
}

/// Whether a device can run a shader in a launch of this shape.
pub(super) fn is_within_limits(gpu: &Gpu, shader: &Shader, launch: &Launch) -> bool {
    let (limits, block) = (&gpu.limits, launch.block);
    let (threads, buffers) = (block.count() as u32, shader.bindings.len() as u32);
    let block_fits = threads <= limits.max_compute_invocations_per_workgroup
        && block.x <= limits.max_compute_workgroup_size_x
        && block.y <= limits.max_compute_workgroup_size_y
        && block.z <= limits.max_compute_workgroup_size_z;
    let in_one_row = shader.features.contains(&Feature::Subgroups);
    has_features(gpu, shader)
        && (shader.folded || block_fits)
        && (!in_one_row || threads <= limits.max_compute_workgroup_size_x)
        && shader.workgroup_memory.bytes(threads, launch.shared)
            <= limits.max_compute_workgroup_storage_size.into()
        && buffers - 1 <= limits.max_storage_buffers_per_shader_stage
        // On Metal, the uniform buffer takes the place of a storage buffer.
        && buffers <= limits.max_buffers_and_acceleration_structures_per_shader_stage
}

/// Whether each allocation that a shader binds exists, and is bound as WebGPU allows.
pub(super) fn can_bind(shader: &Shader, request: &Request, live: &Live) -> bool {
    let mut writable_by_number = BTreeMap::new();
    shader.bindings.iter().all(|Binding { resource, writable, .. }| {
        let Some(address) = bound_address(resource, request) else { return true };
        let (number, offset) = split(address);
        let at_start = matches!(resource, Resource::Argument { at_start: true, .. });
        let earlier = writable_by_number.insert(number, *writable);
        live.contains_key(&number)
            && (offset == 0 || !at_start)
            && earlier.is_none_or(|earlier| !earlier && !writable)
    })
}

/// An address in the allocation that a resource stands for, if it stands for one.
pub(super) fn bound_address(resource: &Resource, request: &Request) -> Option<u64> {
    match *resource {
        Resource::Argument { offset, .. } => Some(pointer_at(offset, request)),
        Resource::Globals => Some(request.globals),
        _ => None,
    }
}

/// The pointer at an offset in the arguments. Only a damaged module looks past them, and gets null.
pub(super) fn pointer_at(offset: u32, request: &Request) -> u64 {
    let bytes = request.arguments.get(offset as usize..).and_then(<[u8]>::first_chunk);
    bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes))
}
