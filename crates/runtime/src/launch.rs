//! The shape of a launch, and CUDA's limits on it.

use std::fmt;
use std::time::Duration;

use cuda2wasm_format::abi;

use crate::Signature;

const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const MAX_BLOCK: [u32; 3] = [abi::MAX_THREADS, abi::MAX_THREADS, 64];
/// What a kernel can opt in to at compute capability 9.0.
const MAX_SHARED: u64 = 227 << 10;

/// A size or an index in three dimensions. A number and tuples convert into a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Dim3 {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

impl Dim3 {
    /// `x * y * z`, saturating.
    pub fn count(self) -> u64 {
        (u64::from(self.x) * u64::from(self.y)).saturating_mul(self.z.into())
    }

    /// The index of element number `linear`, counting along `x` first.
    pub(crate) fn index(self, linear: u64) -> Self {
        let (x, y) = (u64::from(self.x), u64::from(self.y));
        [linear % x, linear / x % y, linear / x / y].map(|index| index as u32).into()
    }
}

impl From<u32> for Dim3 {
    fn from(x: u32) -> Self {
        Self { x, y: 1, z: 1 }
    }
}

impl From<(u32, u32)> for Dim3 {
    fn from((x, y): (u32, u32)) -> Self {
        Self { x, y, z: 1 }
    }
}

impl From<(u32, u32, u32)> for Dim3 {
    fn from((x, y, z): (u32, u32, u32)) -> Self {
        Self { x, y, z }
    }
}

impl From<[u32; 3]> for Dim3 {
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Dim3> for [u32; 3] {
    fn from(Dim3 { x, y, z }: Dim3) -> Self {
        [x, y, z]
    }
}

impl fmt::Display for Dim3 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}

/// What CUDA writes between `<<<` and `>>>`, and a time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Launch {
    /// `gridDim`.
    pub grid: Dim3,
    /// `blockDim`.
    pub block: Dim3,
    /// Bytes of dynamic shared memory.
    pub shared: u32,
    /// How long the kernel may run before it is stopped.
    pub timeout: Option<Duration>,
    /// Whether every block is resident at once.
    pub cooperative: bool,
}

impl Launch {
    /// A launch with no dynamic shared memory and no time limit.
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self {
            grid: grid.into(),
            block: block.into(),
            shared: 0,
            timeout: None,
            cooperative: false,
        }
    }

    /// Enough blocks of 256 for one thread an element, and at least one.
    pub fn cover(elements: usize) -> Self {
        Self::cover_with([elements, 1, 1], 256)
    }

    /// Enough blocks of 32 by 8 for one thread a cell, with `x` along the width.
    pub fn cover_2d(width: usize, height: usize) -> Self {
        Self::cover_with([width, height, 1], (32, 8))
    }

    /// Enough blocks of the given shape for `threads` along `x`, `y` and `z`, and at least one.
    pub fn cover_with(threads: [usize; 3], block: impl Into<Dim3>) -> Self {
        let block: [u32; 3] = block.into().into();
        let blocks = |axis: usize| threads[axis].div_ceil(block[axis].max(1) as usize).max(1);
        Self::new([0, 1, 2].map(|axis| u32::try_from(blocks(axis)).unwrap_or(u32::MAX)), block)
    }

    /// Sets the bytes of dynamic shared memory.
    pub fn with_shared(self, shared: u32) -> Self {
        Self { shared, ..self }
    }

    /// Sets the time limit.
    pub fn with_timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// Keeps every block resident, as `cudaLaunchCooperativeKernel` does, so that any block may
    /// wait for any other. A kernel that synchronises its grid is always launched like this.
    pub fn cooperative(self) -> Self {
        Self { cooperative: true, ..self }
    }

    /// This launch as that kernel gets it.
    pub(crate) fn of(self, kernel: &Signature) -> Self {
        Self { cooperative: self.cooperative || kernel.syncs_grid, ..self }
    }

    /// Says what a GPU would refuse, if anything.
    pub(crate) fn check(&self, kernel: &Signature) -> Result<(), String> {
        for (what, size, limits) in
            [("grid", self.grid, MAX_GRID), ("block", self.block, MAX_BLOCK)]
        {
            for ((axis, size), limit) in "xyz".chars().zip(<[u32; 3]>::from(size)).zip(limits) {
                if !(1..=limit).contains(&size) {
                    return Err(format!(
                        "the {what}'s {axis} is {size}, and must be from 1 to {limit}"
                    ));
                }
            }
        }
        let (threads, limit) = (self.block.count(), kernel.max_threads.min(abi::MAX_THREADS));
        if threads > limit.into() {
            let whose = if limit < abi::MAX_THREADS { "its `__launch_bounds__`" } else { "CUDA" };
            let block = self.block;
            return Err(format!(
                "a block of {block} has {threads} threads, and {whose} allows {limit}"
            ));
        }
        let most = abi::MAX_RESIDENT / threads.next_multiple_of(abi::WARP_SIZE.into());
        if self.cooperative && self.grid.count() > most {
            return Err(format!(
                "a cooperative launch keeps every block resident, and at most {most} of these fit"
            ));
        }
        let shared = u64::from(self.shared) + u64::from(kernel.static_shared);
        if shared > MAX_SHARED {
            return Err(format!(
                "a block needs {shared} bytes of shared memory ({} static), and the limit is {MAX_SHARED}",
                kernel.static_shared
            ));
        }
        Ok(())
    }
}
