//! Choosing, configuring and resetting the one device.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::capture;
use crate::c::{Out, Status, c_enum, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::lock;

calls![
    cudaGetDeviceCount,
    cudaGetDevice,
    cudaSetDevice,
    cudaInitDevice,
    cudaSetDeviceFlags,
    cudaGetDeviceFlags,
    cudaDeviceSynchronize,
    cudaThreadSynchronize = cudaDeviceSynchronize,
    cudaDeviceReset,
    cudaThreadExit = cudaDeviceReset,
    cudaDeviceGetLimit,
    cudaThreadGetLimit = cudaDeviceGetLimit,
    cudaDeviceSetLimit,
    cudaThreadSetLimit = cudaDeviceSetLimit,
    cudaDeviceGetCacheConfig,
    cudaThreadGetCacheConfig = cudaDeviceGetCacheConfig,
    cudaDeviceSetCacheConfig,
    cudaThreadSetCacheConfig = cudaDeviceSetCacheConfig,
    cudaDeviceGetSharedMemConfig,
    cudaDeviceSetSharedMemConfig,
    cudaDeviceCanAccessPeer,
    cudaDeviceGetP2PAttribute,
    cudaDeviceEnablePeerAccess,
    cudaDeviceDisablePeerAccess,
    cudaDriverGetVersion = cudaRuntimeGetVersion,
    cudaRuntimeGetVersion,
    cudaProfilerStart = nothing,
    cudaProfilerStop = nothing,
    cudaCtxResetPersistingL2Cache = nothing,
];

c_enum!(cudaLimit {
    cudaLimitStackSize = 0,
    cudaLimitPrintfFifoSize = 1,
    cudaLimitMallocHeapSize = 2,
    cudaLimitDevRuntimeSyncDepth = 3,
    cudaLimitDevRuntimePendingLaunchCount = 4,
    cudaLimitMaxL2FetchGranularity = 5,
    cudaLimitPersistingL2CacheSize = 6,
});

c_enum!(cudaFuncCache {
    cudaFuncCachePreferNone = 0,
    cudaFuncCachePreferShared = 1,
    cudaFuncCachePreferL1 = 2,
    cudaFuncCachePreferEqual = 3,
});

c_enum!(cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault = 0,
    cudaSharedMemBankSizeFourByte = 1,
    cudaSharedMemBankSizeEightByte = 2,
});

c_enum!(cudaDeviceP2PAttr {
    cudaDevP2PAttrPerformanceRank = 1,
    cudaDevP2PAttrAccessSupported = 2,
    cudaDevP2PAttrNativeAtomicSupported = 3,
    cudaDevP2PAttrCudaArrayAccessSupported = 4,
});

static FLAGS: AtomicU32 = AtomicU32::new(0);
static CACHE: Mutex<cudaFuncCache> = Mutex::new(cudaFuncCache::cudaFuncCachePreferNone);
/// By [`cudaLimit`]. These limit nothing, and the device keeps the size of its heap itself.
static LIMITS: Mutex<[usize; 7]> = Mutex::new([1 << 10, 1 << 20, 0, 2, 2048, 64, 0]);

/// Checks a device's number.
pub(super) fn check(device: i32) -> Result<()> {
    if device == 0 { Ok(()) } else { Err(cudaError::cudaErrorInvalidDevice) }
}

fn cudaGetDeviceCount(_: &Context, count: Out<i32>) -> Result<()> {
    count.set(1)
}

fn cudaGetDevice(_: &Context, device: Out<i32>) -> Result<()> {
    device.set(0)
}

fn cudaSetDevice(_: &Context, device: i32) -> Result<()> {
    check(device)
}

fn cudaInitDevice(cx: &Context, device: i32, flags: u32, sets_flags: u32) -> Result<()> {
    check(device)?;
    if sets_flags == 0 { Ok(()) } else { cudaSetDeviceFlags(cx, flags) }
}

fn cudaSetDeviceFlags(_: &Context, flags: u32) -> Result<()> {
    require(flags <= 0xff)?;
    FLAGS.store(flags, Relaxed);
    Ok(())
}

fn cudaGetDeviceFlags(_: &Context, flags: Out<u32>) -> Result<()> {
    flags.set(FLAGS.load(Relaxed))
}

fn cudaDeviceSynchronize(cx: &Context) -> Result<()> {
    capture::forbid_on_thread()?;
    cx.synchronize()
}

/// The one call that works after a fault.
fn cudaDeviceReset() -> cudaError {
    let reset = Context::get().map(Context::reset);
    let status = reset.err().unwrap_or(cudaError::SUCCESS);
    status.returned();
    status
}

fn with_limit<R>(limit: cudaLimit, act: impl FnOnce(&mut usize) -> R) -> Result<R> {
    lock(&LIMITS).get_mut(limit.0 as usize).map(act).ok_or(cudaError::cudaErrorUnsupportedLimit)
}

fn cudaDeviceGetLimit(cx: &Context, value: Out<usize>, limit: cudaLimit) -> Result<()> {
    if limit == cudaLimit::cudaLimitMallocHeapSize {
        return value.set(cx.gpu.device().heap_size() as usize);
    }
    value.set(with_limit(limit, |value| *value)?)
}

fn cudaDeviceSetLimit(cx: &Context, limit: cudaLimit, value: usize) -> Result<()> {
    if limit == cudaLimit::cudaLimitMallocHeapSize {
        return Ok(cx.gpu.device().set_heap_size(value as u64)?);
    }
    with_limit(limit, |old| *old = value)
}

fn cudaDeviceGetCacheConfig(_: &Context, cache: Out<cudaFuncCache>) -> Result<()> {
    cache.set(*lock(&CACHE))
}

fn cudaDeviceSetCacheConfig(_: &Context, cache: cudaFuncCache) -> Result<()> {
    *lock(&CACHE) = cache;
    Ok(())
}

fn cudaDeviceGetSharedMemConfig(_: &Context, banks: Out<cudaSharedMemConfig>) -> Result<()> {
    banks.set(cudaSharedMemConfig::cudaSharedMemBankSizeFourByte)
}

/// As on every recent GPU, the size of a bank is fixed.
fn cudaDeviceSetSharedMemConfig(_: &Context, _: cudaSharedMemConfig) -> Result<()> {
    Ok(())
}

fn cudaDeviceCanAccessPeer(_: &Context, can: Out<i32>, device: i32, peer: i32) -> Result<()> {
    check(device).and(check(peer))?;
    can.set(0)
}

/// The two devices must differ, and there is only one.
fn cudaDeviceGetP2PAttribute(
    _: &Context,
    _value: Out<i32>,
    _: cudaDeviceP2PAttr,
    _device: i32,
    _peer: i32,
) -> Result<()> {
    Err(cudaError::cudaErrorInvalidDevice)
}

fn cudaDeviceEnablePeerAccess(_: &Context, _peer: i32, _flags: u32) -> Result<()> {
    Err(cudaError::cudaErrorInvalidDevice)
}

fn cudaDeviceDisablePeerAccess(_: &Context, peer: i32) -> Result<()> {
    check(peer).and(Err(cudaError::cudaErrorPeerAccessNotEnabled))
}

fn cudaRuntimeGetVersion(_: &Context, version: Out<i32>) -> Result<()> {
    version.set(12090)
}

fn nothing(_: &Context) -> Result<()> {
    Ok(())
}
