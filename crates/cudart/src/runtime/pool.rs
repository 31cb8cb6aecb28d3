//! Allocating in a stream's order or a graph's. All pools draw on the device's one allocator, so a
//! pool only counts its bytes and remembers its settings.

use std::sync::{LazyLock, Mutex};

use super::stream::{self, Work, cudaStream_t};
use super::{capture, device};
use crate::c::{Address, In, Out, c_enum, c_handle, c_struct, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::lock;
use crate::memory::{Account, Space};
use crate::registry::Registry;

calls![
    cudaMallocAsync,
    cudaMallocFromPoolAsync,
    cudaFreeAsync,
    cudaDeviceGetDefaultMemPool,
    cudaDeviceGetMemPool,
    cudaDeviceSetMemPool,
    cudaMemPoolCreate,
    cudaMemPoolDestroy,
    cudaMemPoolGetAttribute,
    cudaMemPoolSetAttribute,
    cudaMemPoolSetAccess,
    cudaMemPoolTrimTo,
    cudaDeviceGetGraphMemAttribute,
    cudaDeviceGraphMemTrim,
];

c_handle!(cudaMemPool_t = "CUmemPoolHandle_st");

c_enum!(cudaMemPoolAttr {
    cudaMemPoolReuseFollowEventDependencies = 1,
    cudaMemPoolReuseAllowOpportunistic = 2,
    cudaMemPoolReuseAllowInternalDependencies = 3,
    cudaMemPoolAttrReleaseThreshold = 4,
    cudaMemPoolAttrReservedMemCurrent = 5,
    cudaMemPoolAttrReservedMemHigh = 6,
    cudaMemPoolAttrUsedMemCurrent = 7,
    cudaMemPoolAttrUsedMemHigh = 8,
});

c_enum!(cudaGraphMemAttributeType {
    cudaGraphMemAttrUsedMemCurrent = 0,
    cudaGraphMemAttrUsedMemHigh = 1,
    cudaGraphMemAttrReservedMemCurrent = 2,
    cudaGraphMemAttrReservedMemHigh = 3,
});

c_enum!(cudaMemLocationType {
    cudaMemLocationTypeInvalid = 0,
    cudaMemLocationTypeDevice = 1,
    cudaMemLocationTypeHost = 2,
});

c_enum!(cudaMemAccessFlags {
    cudaMemAccessFlagsProtNone = 0,
    cudaMemAccessFlagsProtRead = 1,
    cudaMemAccessFlagsProtReadWrite = 3,
});

c_enum!(cudaMemAllocationType { cudaMemAllocationTypeInvalid = 0, cudaMemAllocationTypePinned = 1 });
c_enum!(cudaMemAllocationHandleType { cudaMemHandleTypeNone = 0 });
c_struct!(cudaMemLocation { r#type: cudaMemLocationType, id: i32 });
c_struct!(cudaMemAccessDesc { location: cudaMemLocation, flags: cudaMemAccessFlags });

c_struct!(cudaMemPoolProps {
    allocType: cudaMemAllocationType,
    handleTypes: cudaMemAllocationHandleType,
    location: cudaMemLocation,
    win32SecurityAttributes: Address,
    maxSize: usize,
});

impl cudaMemLocation {
    fn check(self) -> Result<()> {
        require(self.r#type == cudaMemLocationType::cudaMemLocationTypeDevice)?;
        device::check(self.id)
    }
}

impl cudaMemPoolProps {
    pub(super) fn check(self) -> Result<()> {
        require(self.allocType == cudaMemAllocationType::cudaMemAllocationTypePinned)?;
        require(self.handleTypes.0 == 0).and(self.location.check())
    }
}

#[derive(Clone)]
struct Pool {
    account: Account,
    limit: u64,
    /// The first three attributes, each an `int`.
    reuse: [i32; 3],
    threshold: u64,
}

static POOLS: Registry<Pool> = Registry::new();
static DEFAULT: LazyLock<cudaMemPool_t> = LazyLock::new(|| create(u64::MAX));
static CURRENT: Mutex<Option<cudaMemPool_t>> = Mutex::new(None);
static OF_GRAPHS: LazyLock<Account> = LazyLock::new(Account::default);

fn create(limit: u64) -> cudaMemPool_t {
    let pool = Pool { account: Account::default(), limit, reuse: [1; 3], threshold: 0 };
    cudaMemPool_t(POOLS.add(pool))
}

fn current() -> cudaMemPool_t {
    lock(&CURRENT).unwrap_or(*DEFAULT)
}

/// The address that a graph's node allocates at each launch, and the work of that node.
pub(super) fn allocating(cx: &Context, size: usize) -> Result<(usize, impl Work + use<>)> {
    struct Held(usize);

    impl Drop for Held {
        fn drop(&mut self) {
            Context::get().into_iter().for_each(|cx| cx.memory.release(self.0));
        }
    }

    let held = Held(cx.memory.allocate_from(&cx.gpu, size, &OF_GRAPHS)?);
    cx.memory.hold(held.0, false);
    Ok((held.0, move |cx: &Context| {
        let Held(address) = &held;
        cx.memory.hold(*address, true);
        Ok(())
    }))
}

pub(super) fn freeing(address: usize) -> impl Work {
    move |cx: &Context| cx.memory.free(address, &[Space::Device, Space::Managed])
}

fn cudaMallocAsync(cx: &Context, out: Out<Address>, size: usize, on: cudaStream_t) -> Result<()> {
    cudaMallocFromPoolAsync(cx, out, size, current(), on)
}

fn cudaMallocFromPoolAsync(
    cx: &Context,
    out: Out<Address>,
    size: usize,
    pool: cudaMemPool_t,
    on: cudaStream_t,
) -> Result<()> {
    out.set(Address(0))?;
    let Pool { account, limit, .. } = POOLS.get(pool.0)?;
    if capture::position(on)?.is_some() {
        let (address, work) = allocating(cx, size)?;
        return stream::enqueue(cx, on, work).and_then(|()| out.set(Address(address)));
    } else if lock(&account).current.saturating_add(size as u64) > limit {
        return Err(cudaError::cudaErrorMemoryAllocation);
    }
    out.set(Address(cx.memory.allocate_from(&cx.gpu, size, &account)?))
}

fn cudaFreeAsync(cx: &Context, pointer: Address, on: cudaStream_t) -> Result<()> {
    stream::enqueue(cx, on, freeing(pointer.0))
}

fn cudaDeviceGetDefaultMemPool(_: &Context, pool: Out<cudaMemPool_t>, number: i32) -> Result<()> {
    device::check(number).and_then(|()| pool.set(*DEFAULT))
}

fn cudaDeviceGetMemPool(_: &Context, pool: Out<cudaMemPool_t>, number: i32) -> Result<()> {
    device::check(number).and_then(|()| pool.set(current()))
}

fn cudaDeviceSetMemPool(_: &Context, number: i32, pool: cudaMemPool_t) -> Result<()> {
    device::check(number).and(POOLS.get(pool.0))?;
    *lock(&CURRENT) = Some(pool);
    Ok(())
}

fn cudaMemPoolCreate(
    _: &Context,
    pool: Out<cudaMemPool_t>,
    properties: In<cudaMemPoolProps>,
) -> Result<()> {
    let properties = properties.get()?;
    properties.check().and(require(!pool.is_null()))?;
    pool.set(create(if properties.maxSize == 0 { u64::MAX } else { properties.maxSize as u64 }))
}

fn cudaMemPoolDestroy(_: &Context, pool: cudaMemPool_t) -> Result<()> {
    require(pool != *DEFAULT)?;
    lock(&CURRENT).take_if(|current| *current == pool);
    POOLS.remove(pool.0).map(drop)
}

fn cudaMemPoolGetAttribute(
    _: &Context,
    pool: cudaMemPool_t,
    attribute: cudaMemPoolAttr,
    value: Out<()>,
) -> Result<()> {
    let pool = POOLS.get(pool.0)?;
    let usage = *lock(&pool.account);
    match attribute.0 {
        number @ 1..=3 => value.cast().set(pool.reuse[number as usize - 1]),
        4 => value.cast().set(pool.threshold),
        5 | 7 => value.cast().set(usage.current),
        6 | 8 => value.cast().set(usage.highest),
        _ => Err(cudaError::cudaErrorInvalidValue),
    }
}

fn cudaMemPoolSetAttribute(
    _: &Context,
    pool: cudaMemPool_t,
    attribute: cudaMemPoolAttr,
    value: Out<()>,
) -> Result<()> {
    POOLS.with(pool.0, |pool| {
        match attribute.0 {
            number @ 1..=3 => pool.reuse[number as usize - 1] = value.cast().input().get()?,
            4 => pool.threshold = value.cast().input().get()?,
            6 | 8 if value.cast::<u64>().input().get()? == 0 => {
                let mut usage = lock(&pool.account);
                usage.highest = usage.current;
            }
            _ => return Err(cudaError::cudaErrorInvalidValue),
        }
        Ok(())
    })?
}

/// The one device always has access.
fn cudaMemPoolSetAccess(
    _: &Context,
    pool: cudaMemPool_t,
    rights: In<cudaMemAccessDesc>,
    count: usize,
) -> Result<()> {
    POOLS.get(pool.0)?;
    rights.list(count)?.into_iter().try_for_each(|right| {
        right.location.check()?;
        require(right.flags == cudaMemAccessFlags::cudaMemAccessFlagsProtReadWrite)
    })
}

/// A pool keeps nothing that it has not given out.
fn cudaMemPoolTrimTo(_: &Context, pool: cudaMemPool_t, _kept: usize) -> Result<()> {
    POOLS.get(pool.0).map(drop)
}

fn cudaDeviceGetGraphMemAttribute(
    _: &Context,
    number: i32,
    attribute: cudaGraphMemAttributeType,
    value: Out<()>,
) -> Result<()> {
    device::check(number).and(require((0..4).contains(&attribute.0)))?;
    let usage = *lock(&OF_GRAPHS);
    value.cast().set(if attribute.0 % 2 == 0 { usage.current } else { usage.highest })
}

/// A graph's memory goes with the graph, so there is none to spare.
fn cudaDeviceGraphMemTrim(_: &Context, number: i32) -> Result<()> {
    device::check(number)
}
