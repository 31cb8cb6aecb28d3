//! CUDA arrays, which are plain row-major memory here.

use crate::c::{In, Out, c_enum, c_handle, c_struct, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::memory::Space;
use crate::registry::Registry;

calls![
    cudaMallocArray[0, 0],
    cudaMalloc3DArray[0],
    cudaFreeArray,
    cudaArrayGetInfo,
    cudaGetChannelDesc,
    cudaMallocMipmappedArray[0],
    cudaGetMipmappedArrayLevel,
    cudaFreeMipmappedArray,
];

/// The flags with which an array's depth counts layers or faces, which mip levels do not shrink.
const LAYERED_OR_CUBEMAP: u32 = 0x01 | 0x04;

c_handle!(cudaArray_t = "cudaArray");
c_handle!(cudaMipmappedArray_t = "cudaMipmappedArray");
c_struct!(cudaExtent { width: usize, height: usize, depth: usize });
c_struct!(cudaChannelFormatDesc { x: i32, y: i32, z: i32, w: i32, f: cudaChannelFormatKind });

c_enum!(cudaChannelFormatKind {
    cudaChannelFormatKindSigned = 0,
    cudaChannelFormatKindUnsigned = 1,
    cudaChannelFormatKindFloat = 2,
    cudaChannelFormatKindNone = 3,
});

impl cudaChannelFormatDesc {
    /// The number of channels, and the bytes in each.
    pub fn channels(self) -> Result<(usize, usize)> {
        let count = match [self.y, self.z, self.w] {
            [0, 0, 0] => 1,
            [y, 0, 0] if y == self.x => 2,
            rest if rest == [self.x; 3] => 4,
            _ => 0,
        };
        match (count, self.x, self.f.0) {
            (1.., 8, 0 | 1) | (1.., 16 | 32, 0..=2) => Ok((count, self.x as usize / 8)),
            _ => Err(cudaError::cudaErrorInvalidChannelDescriptor),
        }
    }

    pub fn texel_size(self) -> Result<usize> {
        self.channels().map(|(count, bytes)| count * bytes)
    }
}

/// Texels in device memory.
#[derive(Clone, Copy)]
pub(super) struct Array {
    pub address: usize,
    pub format: cudaChannelFormatDesc,
    /// As the program gave it, with 0 for an unused dimension.
    pub extent: cudaExtent,
    /// Bytes between rows.
    pub pitch: usize,
    pub flags: u32,
}

impl Array {
    pub fn get(handle: cudaArray_t) -> Result<Self> {
        ARRAYS.get(handle.0)
    }

    pub fn levels(handle: cudaMipmappedArray_t) -> Result<Vec<Self>> {
        MIPMAPS.get(handle.0)?.into_iter().map(Self::get).collect()
    }

    pub fn size(self) -> [usize; 3] {
        [self.extent.width, self.extent.height.max(1), self.extent.depth.max(1)]
    }

    fn create(
        cx: &Context,
        format: cudaChannelFormatDesc,
        extent: cudaExtent,
        flags: u32,
    ) -> Result<cudaArray_t> {
        require(extent.width > 0)?;
        let pitch = extent.width.saturating_mul(format.texel_size()?);
        let size = pitch.saturating_mul(extent.height.max(1)).saturating_mul(extent.depth.max(1));
        let address = cx.memory.allocate(&cx.gpu, size, Space::Opaque)?;
        Ok(cudaArray_t(ARRAYS.add(Self { address, format, extent, pitch, flags })))
    }
}

static ARRAYS: Registry<Array> = Registry::new();
static MIPMAPS: Registry<Vec<cudaArray_t>> = Registry::new();

fn cudaMallocArray(
    cx: &Context,
    array: Out<cudaArray_t>,
    format: In<cudaChannelFormatDesc>,
    width: usize,
    height: usize,
    flags: u32,
) -> Result<()> {
    cudaMalloc3DArray(cx, array, format, cudaExtent { width, height, depth: 0 }, flags)
}

fn cudaMalloc3DArray(
    cx: &Context,
    array: Out<cudaArray_t>,
    format: In<cudaChannelFormatDesc>,
    extent: cudaExtent,
    flags: u32,
) -> Result<()> {
    require(!array.is_null())?;
    array.set(Array::create(cx, format.get()?, extent, flags)?)
}

fn cudaFreeArray(cx: &Context, array: cudaArray_t) -> Result<()> {
    cx.synchronize()?;
    match array.0 {
        0 => Ok(()),
        handle => cx.memory.free(ARRAYS.remove(handle)?.address, &[Space::Opaque]),
    }
}

fn cudaArrayGetInfo(
    _: &Context,
    format: Out<cudaChannelFormatDesc>,
    extent: Out<cudaExtent>,
    flags: Out<u32>,
    array: cudaArray_t,
) -> Result<()> {
    let array = Array::get(array)?;
    format.offer(array.format);
    extent.offer(array.extent);
    flags.offer(array.flags);
    Ok(())
}

fn cudaGetChannelDesc(_: &Context, out: Out<cudaChannelFormatDesc>, of: cudaArray_t) -> Result<()> {
    out.set(Array::get(of)?.format)
}

fn cudaMallocMipmappedArray(
    cx: &Context,
    mipmap: Out<cudaMipmappedArray_t>,
    format: In<cudaChannelFormatDesc>,
    extent: cudaExtent,
    levels: u32,
    flags: u32,
) -> Result<()> {
    require(!mipmap.is_null() && extent.width > 0)?;
    let depth_shrinks = flags & LAYERED_OR_CUBEMAP == 0;
    let longest = extent.width.max(extent.height).max(if depth_shrinks { extent.depth } else { 0 });
    let level = |level: u32| {
        let shrink = |size: usize| (size >> level).max(size.min(1));
        let depth = if depth_shrinks { shrink(extent.depth) } else { extent.depth };
        let extent =
            cudaExtent { width: shrink(extent.width), height: shrink(extent.height), depth };
        Array::create(cx, format.get()?, extent, flags)
    };
    let levels = (0..levels.clamp(1, longest.ilog2() + 1)).map(level).collect::<Result<_>>()?;
    mipmap.set(cudaMipmappedArray_t(MIPMAPS.add(levels)))
}

fn cudaGetMipmappedArrayLevel(
    _: &Context,
    array: Out<cudaArray_t>,
    mipmap: cudaMipmappedArray_t,
    level: u32,
) -> Result<()> {
    let found = MIPMAPS.get(mipmap.0)?.get(level as usize).copied();
    array.set(found.ok_or(cudaError::cudaErrorInvalidValue)?)
}

fn cudaFreeMipmappedArray(cx: &Context, mipmap: cudaMipmappedArray_t) -> Result<()> {
    MIPMAPS.remove(mipmap.0)?.into_iter().try_for_each(|level| cudaFreeArray(cx, level))
}
