//! Allocating and freeing, and asking about pointers.

use super::array::cudaExtent;
use super::copy::cudaPitchedPtr;
use super::stream::{self, cudaStream_t};
use super::{capture, device};
use crate::c::{Address, ConstAddress, Out, c_enum, c_struct, calls};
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
    cudaFree,
    cudaFreeHost,
    cudaHostRegister,
    cudaHostUnregister,
    cudaHostGetDevicePointer,
    cudaPointerGetAttributes,
    cudaGetSymbolAddress,
    cudaGetSymbolSize,
    cudaMemPrefetchAsync[0],
    cudaMemAdvise,
    cudaStreamAttachMemAsync[0, cudaMemAttachSingle],
    __cuda2wasm_managed,
    __cuda2wasm_address_range,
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

c_struct!(cudaPointerAttributes {
    r#type: cudaMemoryType,
    device: i32,
    devicePointer: Address,
    hostPointer: Address,
});

fn allocate(cx: &Context, pointer: Out<Address>, size: usize, space: Space) -> Result<()> {
    pointer.set(Address(0))?;
    capture::forbid_if_strict()?;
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

fn cudaHostAlloc(cx: &Context, pointer: Out<Address>, size: usize, flags: u32) -> Result<()> {
    require(flags < 8)?;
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

fn cudaFree(cx: &Context, pointer: Address) -> Result<()> {
    cx.synchronize()?;
    cx.memory.free(pointer.0, &[Space::Device, Space::Managed])
}

fn cudaFreeHost(cx: &Context, pointer: Address) -> Result<()> {
    cx.synchronize()?;
    cx.memory.free(pointer.0, &[Space::Pinned])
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

/// The driver's `cuMemGetAddressRange`.
fn __cuda2wasm_address_range(
    cx: &Context,
    start: Out<u64>,
    size: Out<usize>,
    inside: u64,
) -> Result<()> {
    let (block, _) = cx.memory.find(inside as usize).ok_or(cudaError::cudaErrorSymbolNotFound)?;
    start.offer(block.start as u64);
    size.offer(block.len());
    Ok(())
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

/// Where a `__managed__` variable is, given the host's stand-in for it.
fn __cuda2wasm_managed(symbol: ConstAddress) -> Address {
    let found = Context::get().and_then(|cx| cx.symbols.variable(symbol.0));
    Address(found.map(|place| place.start).unwrap_or_else(|_: cudaError| {
        printing::complain("a `__managed__` variable has no place on the device");
        std::process::exit(1)
    }))
}
