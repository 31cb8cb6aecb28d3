//! The calls of `cuda_runtime_api.h`, one topic a module.

mod allocation;
mod array;
mod attributes;
pub(crate) mod capture;
mod copy;
mod device;
mod event;
mod graph;
mod launch;
mod node;
mod pool;
mod properties;
pub(crate) mod stream;
mod texture;
mod transfer;

use crate::c::{CType, Library};
use crate::error;

pub(crate) const LIBRARY: Library = Library {
    name: "runtime",
    calls: &[
        error::CALLS,
        device::CALLS,
        properties::CALLS,
        allocation::CALLS,
        pool::CALLS,
        array::CALLS,
        copy::CALLS,
        stream::CALLS,
        event::CALLS,
        launch::CALLS,
        attributes::CALLS,
        graph::CALLS,
        node::CALLS,
        capture::CALLS,
        texture::CALLS,
    ],
    types: &[properties::cudaComputeMode::define],
    headers: &[
        (
            "cuda_runtime_api.h driver_types.h driver_functions.h texture_types.h surface_types.h \
             cuda_profiler_api.h cuda_device_runtime_api.h",
            include_str!("../../include/cuda_runtime_api.h"),
        ),
        ("cuda_runtime.h", include_str!("../../include/cuda_runtime.h")),
        ("cuda2wasm/library.h", include_str!("../../include/library.h")),
        ("cuda2wasm/overloads.h", include_str!("../../include/overloads.h")),
        ("cuda2wasm/textures.h", include_str!("../../include/textures.h")),
        ("cuda2wasm/stubs.h", include_str!("../../include/stubs.h")),
        ("library_types.h", include_str!("../../include/library_types.h")),
        ("cuda.h", include_str!("../../include/cuda.h")),
        (
            "builtin_types.h channel_descriptor.h common_functions.h crt/common_functions.h \
             crt/device_functions.h crt/host_config.h crt/host_defines.h crt/math_functions.h \
             cuda_stdint.h cuda_surface_types.h cuda_texture_types.h device_atomic_functions.h \
             device_double_functions.h device_functions.h device_launch_parameters.h \
             device_types.h host_config.h host_defines.h math_functions.h \
             sm_11_atomic_functions.h sm_12_atomic_functions.h sm_13_double_functions.h \
             sm_20_atomic_functions.h sm_20_intrinsics.h sm_30_intrinsics.h \
             sm_32_atomic_functions.h sm_32_intrinsics.h sm_35_atomic_functions.h \
             sm_35_intrinsics.h sm_60_atomic_functions.h sm_61_intrinsics.h surface_functions.h \
             surface_indirect_functions.h texture_fetch_functions.h texture_indirect_functions.h \
             vector_functions.h vector_types.h",
            "#include <cuda_runtime.h>\n",
        ),
        // Programs often include these and use nothing of them. One that does is told the name.
        (
            "cudaProfiler.h cuda_occupancy.h cufft.h cufftXt.h cusolverDn.h cusolverSp.h \
             cusparse.h cusparse_v2.h nvml.h nvrtc.h",
            "#include <cuda_runtime.h>\n",
        ),
    ],
};
