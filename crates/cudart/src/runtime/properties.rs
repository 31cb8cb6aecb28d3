//! What the device says of itself: the limits of compute capability 8.0, with a multiprocessor for
//! each thread that runs blocks.

use std::array;

use cuda2wasm_runtime::Device;

use super::device;
use crate::c::{Char, In, Out, c_enum, c_struct, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::symbols::DEFAULT_SHARED;

calls![
    cudaGetDeviceProperties,
    cudaDeviceGetAttribute,
    cudaDeviceGetPCIBusId,
    cudaChooseDevice,
    cudaMemGetInfo,
];

/// The most shared memory that a kernel can ask for.
pub(super) const MAX_SHARED: u32 = 163 << 10;
pub(super) const THREADS_PER_PROCESSOR: u32 = 2048;
pub(super) const BLOCKS_PER_PROCESSOR: u32 = 32;

c_enum!(cudaComputeMode {
    cudaComputeModeDefault = 0,
    cudaComputeModeExclusive = 1,
    cudaComputeModeProhibited = 2,
    cudaComputeModeExclusiveProcess = 3,
});

c_struct!(cudaUUID_t { bytes: [Char; 16] });

/// Each row is a field with its value, then the attributes that give it or its elements.
macro_rules! properties {
    ($device:ident; $($field:ident: $ty:ty = $value:expr
        $(, $attribute:ident $([$index:literal])? = $number:literal)*;)*
    ) => {
        c_struct!(cudaDeviceProp { $($field: $ty),* });
        c_enum!(cudaDeviceAttr { $($($attribute = $number,)*)* });

        impl cudaDeviceProp {
            fn of($device: &Device) -> Self {
                Self { $($field: $value),* }
            }

            fn attribute(&self, attribute: cudaDeviceAttr) -> Option<i32> {
                match attribute {
                    $($(cudaDeviceAttr::$attribute => Some(self.$field $([$index])? as i32),)*)*
                    _ => None,
                }
            }
        }
    };
}

properties! {
    device;
    name: [Char; 256] = text("cuda2wasm");
    uuid: cudaUUID_t = cudaUUID_t { bytes: text("cuda2wasm") };
    luid: [Char; 8] = text("");
    luidDeviceNodeMask: u32 = 0;
    totalGlobalMem: usize = device.statistics().limit as usize;
    sharedMemPerBlock: usize = DEFAULT_SHARED as usize, cudaDevAttrMaxSharedMemoryPerBlock = 8;
    regsPerBlock: i32 = 65536, cudaDevAttrMaxRegistersPerBlock = 12;
    warpSize: i32 = 32, cudaDevAttrWarpSize = 10;
    memPitch: usize = i32::MAX as usize, cudaDevAttrMaxPitch = 11;
    maxThreadsPerBlock: i32 = 1024, cudaDevAttrMaxThreadsPerBlock = 1;
    maxThreadsDim: [i32; 3] = [1024, 1024, 64], cudaDevAttrMaxBlockDimX[0] = 2,
        cudaDevAttrMaxBlockDimY[1] = 3, cudaDevAttrMaxBlockDimZ[2] = 4;
    maxGridSize: [i32; 3] = [i32::MAX, 65535, 65535], cudaDevAttrMaxGridDimX[0] = 5,
        cudaDevAttrMaxGridDimY[1] = 6, cudaDevAttrMaxGridDimZ[2] = 7;
    // In kHz. A kernel's `clock` counts nanoseconds.
    clockRate: i32 = 1_000_000, cudaDevAttrClockRate = 13;
    totalConstMem: usize = 64 << 10, cudaDevAttrTotalConstantMemory = 9;
    major: i32 = 8, cudaDevAttrComputeCapabilityMajor = 75;
    minor: i32 = 0, cudaDevAttrComputeCapabilityMinor = 76;
    textureAlignment: usize = 256, cudaDevAttrTextureAlignment = 14;
    texturePitchAlignment: usize = 32, cudaDevAttrTexturePitchAlignment = 51;
    deviceOverlap: i32 = 1, cudaDevAttrGpuOverlap = 15;
    multiProcessorCount: i32 = processors(device) as i32, cudaDevAttrMultiProcessorCount = 16;
    kernelExecTimeoutEnabled: i32 = 0, cudaDevAttrKernelExecTimeout = 17;
    integrated: i32 = 0, cudaDevAttrIntegrated = 18;
    canMapHostMemory: i32 = 1, cudaDevAttrCanMapHostMemory = 19;
    computeMode: i32 = 0, cudaDevAttrComputeMode = 20;
    maxTexture1D: i32 = 131072, cudaDevAttrMaxTexture1DWidth = 21;
    maxTexture1DMipmap: i32 = 32768, cudaDevAttrMaxTexture1DMipmappedWidth = 77;
    maxTexture1DLinear: i32 = 1 << 28, cudaDevAttrMaxTexture1DLinearWidth = 69;
    maxTexture2D: [i32; 2] = [131072, 65536], cudaDevAttrMaxTexture2DWidth[0] = 22,
        cudaDevAttrMaxTexture2DHeight[1] = 23;
    maxTexture2DMipmap: [i32; 2] = [32768; 2], cudaDevAttrMaxTexture2DMipmappedWidth[0] = 73,
        cudaDevAttrMaxTexture2DMipmappedHeight[1] = 74;
    maxTexture2DLinear: [i32; 3] = [131072, 65000, 2097120],
        cudaDevAttrMaxTexture2DLinearWidth[0] = 70, cudaDevAttrMaxTexture2DLinearHeight[1] = 71,
        cudaDevAttrMaxTexture2DLinearPitch[2] = 72;
    maxTexture2DGather: [i32; 2] = [32768; 2], cudaDevAttrMaxTexture2DGatherWidth[0] = 45,
        cudaDevAttrMaxTexture2DGatherHeight[1] = 46;
    maxTexture3D: [i32; 3] = [16384; 3], cudaDevAttrMaxTexture3DWidth[0] = 24,
        cudaDevAttrMaxTexture3DHeight[1] = 25, cudaDevAttrMaxTexture3DDepth[2] = 26;
    maxTexture3DAlt: [i32; 3] = [8192, 8192, 32768], cudaDevAttrMaxTexture3DWidthAlt[0] = 47,
        cudaDevAttrMaxTexture3DHeightAlt[1] = 48, cudaDevAttrMaxTexture3DDepthAlt[2] = 49;
    maxTextureCubemap: i32 = 32768, cudaDevAttrMaxTextureCubemapWidth = 52;
    maxTexture1DLayered: [i32; 2] = [32768, 2048], cudaDevAttrMaxTexture1DLayeredWidth[0] = 42,
        cudaDevAttrMaxTexture1DLayeredLayers[1] = 43;
    maxTexture2DLayered: [i32; 3] = [32768, 32768, 2048],
        cudaDevAttrMaxTexture2DLayeredWidth[0] = 27, cudaDevAttrMaxTexture2DLayeredHeight[1] = 28,
        cudaDevAttrMaxTexture2DLayeredLayers[2] = 29;
    maxTextureCubemapLayered: [i32; 2] = [32768, 2046],
        cudaDevAttrMaxTextureCubemapLayeredWidth[0] = 53,
        cudaDevAttrMaxTextureCubemapLayeredLayers[1] = 54;
    maxSurface1D: i32 = 32768, cudaDevAttrMaxSurface1DWidth = 55;
    maxSurface2D: [i32; 2] = [131072, 65536], cudaDevAttrMaxSurface2DWidth[0] = 56,
        cudaDevAttrMaxSurface2DHeight[1] = 57;
    maxSurface3D: [i32; 3] = [16384; 3], cudaDevAttrMaxSurface3DWidth[0] = 58,
        cudaDevAttrMaxSurface3DHeight[1] = 59, cudaDevAttrMaxSurface3DDepth[2] = 60;
    maxSurface1DLayered: [i32; 2] = [32768, 2048], cudaDevAttrMaxSurface1DLayeredWidth[0] = 61,
        cudaDevAttrMaxSurface1DLayeredLayers[1] = 62;
    maxSurface2DLayered: [i32; 3] = [32768, 32768, 2048],
        cudaDevAttrMaxSurface2DLayeredWidth[0] = 63, cudaDevAttrMaxSurface2DLayeredHeight[1] = 64,
        cudaDevAttrMaxSurface2DLayeredLayers[2] = 65;
    maxSurfaceCubemap: i32 = 32768, cudaDevAttrMaxSurfaceCubemapWidth = 66;
    maxSurfaceCubemapLayered: [i32; 2] = [32768, 2046],
        cudaDevAttrMaxSurfaceCubemapLayeredWidth[0] = 67,
        cudaDevAttrMaxSurfaceCubemapLayeredLayers[1] = 68;
    surfaceAlignment: usize = 256, cudaDevAttrSurfaceAlignment = 30;
    concurrentKernels: i32 = 0, cudaDevAttrConcurrentKernels = 31;
    ECCEnabled: i32 = 0, cudaDevAttrEccEnabled = 32;
    pciBusID: i32 = 0, cudaDevAttrPciBusId = 33;
    pciDeviceID: i32 = 0, cudaDevAttrPciDeviceId = 34;
    pciDomainID: i32 = 0, cudaDevAttrPciDomainId = 50;
    tccDriver: i32 = 0, cudaDevAttrTccDriver = 35;
    asyncEngineCount: i32 = 1, cudaDevAttrAsyncEngineCount = 40;
    unifiedAddressing: i32 = 1, cudaDevAttrUnifiedAddressing = 41;
    memoryClockRate: i32 = 1_600_000, cudaDevAttrMemoryClockRate = 36;
    memoryBusWidth: i32 = 128, cudaDevAttrGlobalMemoryBusWidth = 37;
    l2CacheSize: i32 = 4 << 20, cudaDevAttrL2CacheSize = 38;
    persistingL2CacheMaxSize: i32 = 0, cudaDevAttrMaxPersistingL2CacheSize = 108;
    accessPolicyMaxWindowSize: i32 = 0, cudaDevAttrMaxAccessPolicyWindowSize = 109;
    maxThreadsPerMultiProcessor: i32 = THREADS_PER_PROCESSOR as i32,
        cudaDevAttrMaxThreadsPerMultiProcessor = 39;
    maxBlocksPerMultiProcessor: i32 = BLOCKS_PER_PROCESSOR as i32,
        cudaDevAttrMaxBlocksPerMultiprocessor = 106;
    streamPrioritiesSupported: i32 = 1, cudaDevAttrStreamPrioritiesSupported = 78;
    globalL1CacheSupported: i32 = 1, cudaDevAttrGlobalL1CacheSupported = 79;
    localL1CacheSupported: i32 = 1, cudaDevAttrLocalL1CacheSupported = 80;
    sharedMemPerMultiprocessor: usize = MAX_SHARED as usize + 1024,
        cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81;
    sharedMemPerBlockOptin: usize = MAX_SHARED as usize,
        cudaDevAttrMaxSharedMemoryPerBlockOptin = 97;
    reservedSharedMemPerBlock: usize = 1024, cudaDevAttrReservedSharedMemoryPerBlock = 111;
    regsPerMultiprocessor: i32 = 65536, cudaDevAttrMaxRegistersPerMultiprocessor = 82;
    managedMemory: i32 = 1, cudaDevAttrManagedMemory = 83;
    isMultiGpuBoard: i32 = 0, cudaDevAttrIsMultiGpuBoard = 84;
    multiGpuBoardGroupID: i32 = 0, cudaDevAttrMultiGpuBoardGroupID = 85;
    hostNativeAtomicSupported: i32 = 0, cudaDevAttrHostNativeAtomicSupported = 86;
    singleToDoublePrecisionPerfRatio: i32 = 2, cudaDevAttrSingleToDoublePrecisionPerfRatio = 87;
    pageableMemoryAccess: i32 = 0, cudaDevAttrPageableMemoryAccess = 88;
    pageableMemoryAccessUsesHostPageTables: i32 = 0,
        cudaDevAttrPageableMemoryAccessUsesHostPageTables = 100;
    concurrentManagedAccess: i32 = 1, cudaDevAttrConcurrentManagedAccess = 89;
    directManagedMemAccessFromHost: i32 = 1, cudaDevAttrDirectManagedMemAccessFromHost = 101;
    computePreemptionSupported: i32 = 0, cudaDevAttrComputePreemptionSupported = 90;
    canUseHostPointerForRegisteredMem: i32 = 0, cudaDevAttrCanUseHostPointerForRegisteredMem = 91;
    hostRegisterSupported: i32 = 1, cudaDevAttrHostRegisterSupported = 99;
    cooperativeLaunch: i32 = 1, cudaDevAttrCooperativeLaunch = 95;
    cooperativeMultiDeviceLaunch: i32 = 0, cudaDevAttrCooperativeMultiDeviceLaunch = 96;
    memoryPoolsSupported: i32 = 1, cudaDevAttrMemoryPoolsSupported = 115;
    memoryPoolSupportedHandleTypes: u32 = 0, cudaDevAttrMemoryPoolSupportedHandleTypes = 119;
    hostRegisterReadOnlySupported: i32 = 0, cudaDevAttrHostRegisterReadOnlySupported = 113;
    sparseCudaArraySupported: i32 = 0, cudaDevAttrSparseCudaArraySupported = 112;
    deferredMappingCudaArraySupported: i32 = 0, cudaDevAttrDeferredMappingCudaArraySupported = 121;
    timelineSemaphoreInteropSupported: i32 = 0, cudaDevAttrTimelineSemaphoreInteropSupported = 114;
    gpuDirectRDMASupported: i32 = 0, cudaDevAttrGPUDirectRDMASupported = 116;
    ipcEventSupported: i32 = 0, cudaDevAttrIpcEventSupport = 125;
    unifiedFunctionPointers: i32 = 0;
    clusterLaunch: i32 = 0, cudaDevAttrClusterLaunch = 120;
}

fn text<const N: usize>(text: &str) -> [Char; N] {
    array::from_fn(|index| Char(text.as_bytes().get(index).copied().unwrap_or(0)))
}

pub(super) fn processors(device: &Device) -> u32 {
    device.properties().threads.unwrap_or(1) as u32
}

fn cudaGetDeviceProperties(cx: &Context, out: Out<cudaDeviceProp>, number: i32) -> Result<()> {
    device::check(number)?;
    out.set(cudaDeviceProp::of(cx.gpu.device()))
}

fn cudaDeviceGetAttribute(
    cx: &Context,
    value: Out<i32>,
    attribute: cudaDeviceAttr,
    number: i32,
) -> Result<()> {
    device::check(number)?;
    let found = cudaDeviceProp::of(cx.gpu.device()).attribute(attribute);
    value.set(found.ok_or(cudaError::cudaErrorInvalidValue)?)
}

fn cudaDeviceGetPCIBusId(_: &Context, out: Out<Char>, room: i32, number: i32) -> Result<()> {
    device::check(number).and(require(room > 0))?;
    let bytes = "0000:00:00.0".bytes().take(room as usize - 1).chain([0]);
    bytes.enumerate().try_for_each(|(index, byte)| out.set_at(index, Char(byte)))
}

fn cudaChooseDevice(_: &Context, number: Out<i32>, _: In<cudaDeviceProp>) -> Result<()> {
    number.set(0)
}

fn cudaMemGetInfo(cx: &Context, free: Out<usize>, total: Out<usize>) -> Result<()> {
    let statistics = cx.gpu.device().statistics();
    free.offer((statistics.limit - statistics.in_use) as usize);
    total.offer(statistics.limit as usize);
    Ok(())
}
