//! Launching kernels, and asking about them.

use std::slice;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use cuda2wasm_runtime::{Argument, Launch};

use super::device::{cudaFuncCache, cudaSharedMemConfig};
use super::properties::{BLOCKS_PER_PROCESSOR, MAX_SHARED, THREADS_PER_PROCESSOR};
use super::stream::{self, cudaStream_t};
use crate::c::{Address, ConstAddress, In, Out, c_alias, c_enum, c_struct, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::printing;
use crate::symbols::Function;

calls![
    __cuda2wasm_launch,
    cudaLaunchKernel[0, 0],
    cudaLaunchCooperativeKernel[0, 0],
    cudaFuncGetAttributes,
    cudaFuncSetAttribute,
    cudaFuncSetCacheConfig,
    cudaFuncSetSharedMemConfig,
    cudaOccupancyMaxActiveBlocksPerMultiprocessor,
];

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct dim3([u32; 3]);
c_alias!(dim3);

c_enum!(cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
    cudaFuncAttributePreferredSharedMemoryCarveout = 9,
});

c_struct!(cudaFuncAttributes {
    sharedSizeBytes: usize,
    constSizeBytes: usize,
    localSizeBytes: usize,
    maxThreadsPerBlock: i32,
    numRegs: i32,
    ptxVersion: i32,
    binaryVersion: i32,
    cacheModeCA: i32,
    maxDynamicSharedSizeBytes: i32,
    preferredShmemCarveout: i32,
});

c_struct!(__cuda2wasm_configuration {
    grid: dim3,
    block: dim3,
    shared: usize,
    stream: cudaStream_t
});
// An unnamed parameter has no address.
c_struct!(__cuda2wasm_argument { address: ConstAddress, size: usize });

/// A launch that has been checked, with copies of its arguments.
pub(super) struct Prepared {
    function: Arc<Function>,
    shape: Launch,
    arguments: Vec<Argument<'static>>,
}

impl Prepared {
    /// `find` gives each argument's address, from its index and its size on the device.
    fn new(
        function: &Arc<Function>,
        (grid, block, shared): (dim3, dim3, usize),
        find: impl Fn(usize, usize) -> Result<usize>,
    ) -> Result<Self> {
        let (shape, signature) = (Launch::new(grid.0, block.0), function.kernel.signature());
        let past_bounds =
            (u64::from(signature.max_threads) + 1..=1024).contains(&shape.block.count());
        require(!past_bounds)?;
        function.kernel.check(shape)?;
        require(shared <= function.max_dynamic_shared.load(Relaxed) as usize)?;
        let arguments = signature.params.iter().enumerate().map(|(index, param)| {
            let size = param.ty.size() as usize;
            Ok(match find(index, size)? {
                0 => Argument::bytes(&vec![0; size]),
                address => {
                    // SAFETY: the program vouches that such an argument is there.
                    Argument::bytes(unsafe { slice::from_raw_parts(address as *const u8, size) })
                }
            })
        });
        let arguments = arguments.collect::<Result<_>>()?;
        Ok(Self { function: function.clone(), shape: shape.with_shared(shared as u32), arguments })
    }

    /// From a kernel's address and a list of pointers to its arguments.
    pub fn from_pointers(
        cx: &Context,
        kernel: usize,
        shape: (dim3, dim3, usize),
        arguments: Out<Address>,
    ) -> Result<Self> {
        Self::new(cx.symbols.function(kernel)?, shape, |index, _| {
            Ok(arguments.input().at(index)?.0)
        })
    }

    pub fn run(&self, cx: &Context) -> Result<()> {
        cx.launch(&self.function.kernel, self.shape, &self.arguments);
        Ok(())
    }

    fn enqueue(self, cx: &Context, on: cudaStream_t) -> Result<()> {
        stream::enqueue(cx, on, move |cx| self.run(cx))
    }
}

/// What a kernel's stub calls, with an address inside itself.
fn __cuda2wasm_launch(
    cx: &Context,
    in_stub: ConstAddress,
    configuration: In<__cuda2wasm_configuration>,
    arguments: In<__cuda2wasm_argument>,
    count: usize,
) -> Result<()> {
    let missing = cudaError::cudaErrorMissingConfiguration;
    let __cuda2wasm_configuration { grid, block, shared, stream } =
        configuration.get().map_err(|_| missing)?;
    let function = cx.symbols.function_around(in_stub.0)?;
    let find = |index, size| {
        let Some(given) = (index < count).then(|| arguments.at(index)).transpose()? else {
            return Ok(0);
        };
        if given.address.0 != 0 && given.size != size {
            let signature = function.kernel.signature();
            printing::complain(format_args!(
                "`{}` of the kernel `{}` has {} bytes on the host, and {size} on the device",
                signature.params[index].name, signature.name, given.size
            ));
            return Err(cudaError::cudaErrorInvalidDeviceFunction);
        }
        Ok(given.address.0)
    };
    Prepared::new(function, (grid, block, shared), find)?.enqueue(cx, stream)
}

pub(super) fn cudaLaunchKernel(
    cx: &Context,
    kernel: ConstAddress,
    grid: dim3,
    block: dim3,
    arguments: Out<Address>,
    shared: usize,
    on: cudaStream_t,
) -> Result<()> {
    Prepared::from_pointers(cx, kernel.0, (grid, block, shared), arguments)?.enqueue(cx, on)
}

/// A grid may be larger than the occupancy calls say, as long as it fits in memory.
pub(super) fn cudaLaunchCooperativeKernel(
    cx: &Context,
    kernel: ConstAddress,
    grid: dim3,
    block: dim3,
    arguments: Out<Address>,
    shared: usize,
    on: cudaStream_t,
) -> Result<()> {
    let mut launch = Prepared::from_pointers(cx, kernel.0, (grid, block, shared), arguments)?;
    launch.shape = launch.shape.cooperative();
    let too_large = cudaError::cudaErrorCooperativeLaunchTooLarge;
    launch.function.kernel.check(launch.shape).map_err(|_| too_large)?;
    launch.enqueue(cx, on)
}

fn cudaFuncGetAttributes(
    cx: &Context,
    out: Out<cudaFuncAttributes>,
    kernel: ConstAddress,
) -> Result<()> {
    let function = cx.symbols.function(kernel.0)?;
    let signature = function.kernel.signature();
    let constants = function.kernel.module().variables().iter().filter(|one| one.constant);
    out.set(cudaFuncAttributes {
        sharedSizeBytes: signature.static_shared as usize,
        constSizeBytes: constants.map(|variable| variable.ty.size() as usize).sum(),
        localSizeBytes: 0,
        maxThreadsPerBlock: signature.max_threads as i32,
        numRegs: 32,
        ptxVersion: 80,
        binaryVersion: 80,
        cacheModeCA: 0,
        maxDynamicSharedSizeBytes: function.max_dynamic_shared.load(Relaxed) as i32,
        preferredShmemCarveout: -1,
    })
}

fn cudaFuncSetAttribute(
    cx: &Context,
    kernel: ConstAddress,
    attribute: cudaFuncAttribute,
    value: i32,
) -> Result<()> {
    let function = cx.symbols.function(kernel.0)?;
    if attribute != cudaFuncAttribute::cudaFuncAttributeMaxDynamicSharedMemorySize {
        return require(
            attribute == cudaFuncAttribute::cudaFuncAttributePreferredSharedMemoryCarveout,
        );
    }
    require(value as u32 <= MAX_SHARED - function.kernel.signature().static_shared)?;
    function.max_dynamic_shared.store(value as u32, Relaxed);
    Ok(())
}

fn cudaFuncSetCacheConfig(cx: &Context, kernel: ConstAddress, _: cudaFuncCache) -> Result<()> {
    cx.symbols.function(kernel.0).map(drop)
}

fn cudaFuncSetSharedMemConfig(
    cx: &Context,
    kernel: ConstAddress,
    _: cudaSharedMemConfig,
) -> Result<()> {
    cx.symbols.function(kernel.0).map(drop)
}

fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    cx: &Context,
    blocks: Out<i32>,
    kernel: ConstAddress,
    threads: i32,
    shared: usize,
) -> Result<()> {
    require(threads > 0)?;
    let function = cx.symbols.function(kernel.0)?;
    let (signature, threads) = (function.kernel.signature(), threads as u32);
    if threads > signature.max_threads
        || shared > function.max_dynamic_shared.load(Relaxed) as usize
    {
        return blocks.set(0);
    }
    let by_shared = MAX_SHARED / (signature.static_shared + shared as u32).max(1);
    let by_threads = THREADS_PER_PROCESSOR / threads.next_multiple_of(32);
    blocks.set(by_shared.min(by_threads).min(BLOCKS_PER_PROCESSOR) as i32)
}
