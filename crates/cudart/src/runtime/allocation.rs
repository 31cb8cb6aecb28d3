//! Allocating and freeing, and asking about pointers.

use super::array::cudaExtent;
use super::copy::cudaPitchedPtr;
use super::device;
use super::stream::{self, cudaStream_t};
use crate::c::{Address, ConstAddress, Out, c_enum, c_handle, c_struct, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::memory::Space;
use crate::printing;

calls![
    cudaMalloc,
    cudaMallocManaged[cudaMemAttachGlobal],
    cudaMallocHost,
    cudaHostAlloc,
    cudaMallocPitch,
    cudaMalloc3D,
    cudaMallocAsync,
    cudaMallocFromPoolAsync,
    cudaFree,
    cudaFreeHost,
    cudaFreeAsync,
    cudaHostRegister,
    cudaHostUnregister,
    cudaHostGetDevicePointer,
    cudaPointerGetAttributes,
    cudaGetSymbolAddress,
    cudaGetSymbolSize,
    cudaMemPrefetchAsync[0],
    cudaMemAdvise,
    cudaStreamAttachMemAsync[0, cudaMemAttachSingle],
    cudaDeviceGetDefaultMemPool,
    cudaDeviceGetMemPool = cudaDeviceGetDefaultMemPool,
    cudaMemPoolSetAttribute,
    cudaMemPoolTrimTo,
    __cuda2wasm_managed,
];

const PITCH: usize = 512;

c_enum!(cudaMemoryType {
    cudaMemoryTypeUnregistered = 0,
    cudaMemoryTypeHost = 1,
    cudaMemoryTypeDevice = 2,
    cudaMemoryTypeManaged = 3,
});

c_enum!(cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly = 1,
    cudaMemAdviseUnsetReadMostly = 2,
    cudaMemAdviseSetPreferredLocation = 3,
    cudaMemAdviseUnsetPreferredLocation = 4,
    cudaMemAdviseSetAccessedBy = 5,
    cudaMemAdviseUnsetAccessedBy = 6,
});

c_enum!(cudaMemPoolAttr {
    cudaMemPoolReuseFollowEventDependencies = 1,
    cudaMemPoolReuseAllowOpportunistic = 2,
    cudaMemPoolReuseAllowInternalDependencies = 3,
    cudaMemPoolAttrReleaseThreshold = 4,
});

c_handle!(cudaMemPool_t = "CUmemPoolHandle_st");

/// There is one pool, which never gives memory back.
const POOL: cudaMemPool_t = cudaMemPool_t(1);

c_struct!(cudaPointerAttributes {
    r#type: cudaMemoryType,
    device: i32,
    devicePointer: Address,
    hostPointer: Address,
});

fn allocate(cx: &Context, pointer: Out<Address>, size: usize, space: Space) -> Result<()> {
    pointer.set(Address(0))?;
    pointer.set(Address(cx.memory.allocate(&cx.gpu, size, space)?))
}

fn cudaMalloc(cx: &Context, pointer: Out<Address>, size: usize) -> Result<()> {
    allocate(cx, pointer, size, Space::Device)
}

fn cudaMallocManaged(cx: &Context, pointer: Out<Address>, size: usize, flags: u32) -> Result<()> {
    require(matches!(flags, 1 | 2))?;
    allocate(cx, pointer, size, Space::Managed)
}

fn cudaMallocHost(cx: &Context, pointer: Out<Address>, size: usize) -> Result<()> {
    allocate(cx, pointer, size, Space::Pinned)
}

fn cudaHostAlloc(cx: &Context, pointer: Out<Address>, size: usize, _flags: u32) -> Result<()> {
    cudaMallocHost(cx, pointer, size)
}

fn cudaMallocPitch(
    cx: &Context,
    pointer: Out<Address>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
) -> Result<()> {
    let padded = width.checked_next_multiple_of(PITCH).unwrap_or(usize::MAX);
    pitch.set(padded)?;
    cudaMalloc(cx, pointer, padded.saturating_mul(height))
}

fn cudaMalloc3D(cx: &Context, out: Out<cudaPitchedPtr>, extent: cudaExtent) -> Result<()> {
    require(!out.is_null())?;
    let cudaExtent { width, height, depth } = extent;
    let pitch = width.checked_next_multiple_of(PITCH).unwrap_or(usize::MAX);
    let size = pitch.saturating_mul(height).saturating_mul(depth);
    let ptr = Address(cx.memory.allocate(&cx.gpu, size, Space::Device)?);
    out.set(cudaPitchedPtr { ptr, pitch, xsize: width, ysize: height })
}

fn cudaMallocAsync(
    cx: &Context,
    pointer: Out<Address>,
    size: usize,
    on: cudaStream_t,
) -> Result<()> {
    stream::check(on)?;
    cudaMalloc(cx, pointer, size)
}

fn cudaMallocFromPoolAsync(
    cx: &Context,
    pointer: Out<Address>,
    size: usize,
    pool: cudaMemPool_t,
    on: cudaStream_t,
) -> Result<()> {
    require(pool == POOL)?;
    cudaMallocAsync(cx, pointer, size, on)
}

fn cudaFree(cx: &Context, pointer: Address) -> Result<()> {
    cx.synchronize()?;
    cx.memory.free(pointer.0, &[Space::Device, Space::Managed])
}

fn cudaFreeHost(cx: &Context, pointer: Address) -> Result<()> {
    cx.synchronize()?;
    cx.memory.free(pointer.0, &[Space::Pinned])
}

fn cudaFreeAsync(cx: &Context, pointer: Address, on: cudaStream_t) -> Result<()> {
    /// A graph keeps its memory for all its launches.
    struct FreeOnDrop(usize);

    impl Drop for FreeOnDrop {
        fn drop(&mut self) {
            let _ = Context::get().and_then(|cx| cx.memory.free(self.0, &[Space::Device]));
        }
    }

    if stream::capture(on)?.is_none() {
        return cx.memory.free(pointer.0, &[Space::Device, Space::Managed]);
    }
    let owner = FreeOnDrop(pointer.0);
    stream::enqueue(cx, on, move |_| {
        let _kept = &owner;
        Ok(())
    })
}

fn cudaHostRegister(cx: &Context, pointer: Address, size: usize, _flags: u32) -> Result<()> {
    cx.memory.register(pointer.0, size)
}

fn cudaHostUnregister(cx: &Context, pointer: Address) -> Result<()> {
    cx.memory.unregister(pointer.0)
}

fn cudaHostGetDevicePointer(cx: &Context, out: Out<Address>, host: Address, _: u32) -> Result<()> {
    out.set(Address(cx.memory.for_kernels(&cx.gpu, host.0)?))
}

fn cudaPointerGetAttributes(
    cx: &Context,
    out: Out<cudaPointerAttributes>,
    ConstAddress(address): ConstAddress,
) -> Result<()> {
    let (r#type, device, on_device, on_host) = match cx.memory.find(address).map(|found| found.1) {
        None => (cudaMemoryType::cudaMemoryTypeUnregistered, -2, 0, address),
        Some(Space::Managed) => (cudaMemoryType::cudaMemoryTypeManaged, 0, address, address),
        Some(Space::Pinned | Space::Registered) => (
            cudaMemoryType::cudaMemoryTypeHost,
            0,
            cx.memory.for_kernels(&cx.gpu, address)?,
            address,
        ),
        Some(_) => (cudaMemoryType::cudaMemoryTypeDevice, 0, address, 0),
    };
    let (devicePointer, hostPointer) = (Address(on_device), Address(on_host));
    out.set(cudaPointerAttributes { r#type, device, devicePointer, hostPointer })
}

fn cudaGetSymbolAddress(cx: &Context, address: Out<Address>, symbol: ConstAddress) -> Result<()> {
    address.set(Address(cx.symbols.variable(symbol.0)?.start))
}

fn cudaGetSymbolSize(cx: &Context, size: Out<usize>, symbol: ConstAddress) -> Result<()> {
    size.set(cx.symbols.variable(symbol.0)?.len())
}

/// Checks a hint about managed memory, which never has to move.
fn check_hint(cx: &Context, pointer: usize, size: usize, device: i32) -> Result<()> {
    const HOST: i32 = -1;
    if device != HOST {
        device::check(device)?;
    }
    require(matches!(cx.memory.find(pointer), Some((_, Space::Managed | Space::Variable))))?;
    cx.memory.check(pointer, size)
}

fn cudaMemPrefetchAsync(
    cx: &Context,
    pointer: ConstAddress,
    size: usize,
    device: i32,
    on: cudaStream_t,
) -> Result<()> {
    stream::check(on).and(check_hint(cx, pointer.0, size, device))
}

fn cudaMemAdvise(
    cx: &Context,
    pointer: ConstAddress,
    size: usize,
    _: cudaMemoryAdvise,
    device: i32,
) -> Result<()> {
    check_hint(cx, pointer.0, size, device)
}

fn cudaStreamAttachMemAsync(
    cx: &Context,
    on: cudaStream_t,
    pointer: Address,
    size: usize,
    _flags: u32,
) -> Result<()> {
    stream::check(on).and(check_hint(cx, pointer.0, size, 0))
}

fn cudaDeviceGetDefaultMemPool(_: &Context, pool: Out<cudaMemPool_t>, number: i32) -> Result<()> {
    device::check(number)?;
    pool.set(POOL)
}

fn cudaMemPoolSetAttribute(
    _: &Context,
    pool: cudaMemPool_t,
    _: cudaMemPoolAttr,
    _value: Address,
) -> Result<()> {
    require(pool == POOL)
}

fn cudaMemPoolTrimTo(_: &Context, pool: cudaMemPool_t, _kept: usize) -> Result<()> {
    require(pool == POOL)
}

/// Where a `__managed__` variable is, given the host's stand-in for it.
fn __cuda2wasm_managed(symbol: ConstAddress) -> Address {
    let found = Context::get().and_then(|cx| cx.symbols.variable(symbol.0));
    Address(found.map(|place| place.start).unwrap_or_else(|_: cudaError| {
        printing::complain("a `__managed__` variable has no place on the device");
        std::process::exit(1)
    }))
}
