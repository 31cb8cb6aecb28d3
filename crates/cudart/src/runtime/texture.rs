//! Textures and surfaces. An object is the device address of a descriptor, which the device library
//! reads as `__lib::Texture`. A texture reference is a variable that holds an object.

use super::array::{Array, cudaArray_t, cudaChannelFormatDesc, cudaExtent, cudaMipmappedArray_t};
use crate::c::{Address, ConstAddress, In, Out, c_alias, c_enum, c_struct, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};
use crate::memory::Space;

calls![
    cudaCreateTextureObject,
    cudaDestroyTextureObject,
    cudaCreateSurfaceObject,
    cudaDestroySurfaceObject = cudaDestroyTextureObject,
    __cuda2wasm_bind_texture,
];

c_enum!(cudaResourceType {
    cudaResourceTypeArray = 0,
    cudaResourceTypeMipmappedArray = 1,
    cudaResourceTypeLinear = 2,
    cudaResourceTypePitch2D = 3,
});

c_enum!(cudaTextureAddressMode {
    cudaAddressModeWrap = 0,
    cudaAddressModeClamp = 1,
    cudaAddressModeMirror = 2,
    cudaAddressModeBorder = 3,
});

c_enum!(cudaTextureFilterMode { cudaFilterModePoint = 0, cudaFilterModeLinear = 1 });
c_enum!(cudaTextureReadMode { cudaReadModeElementType = 0, cudaReadModeNormalizedFloat = 1 });

c_struct!(cudaTextureDesc {
    addressMode: [cudaTextureAddressMode; 3],
    filterMode: cudaTextureFilterMode,
    readMode: cudaTextureReadMode,
    sRGB: i32,
    borderColor: [f32; 4],
    normalizedCoords: i32,
    maxAnisotropy: u32,
    mipmapFilterMode: cudaTextureFilterMode,
    mipmapLevelBias: f32,
    minMipmapLevelClamp: f32,
    maxMipmapLevelClamp: f32,
    disableTrilinearOptimization: i32,
    seamlessCubemap: i32,
});

/// The largest member of C's union, of which the others are the start.
#[derive(Clone, Copy)]
#[repr(C)]
struct cudaResourceDesc {
    kind: cudaResourceType,
    handle_or_address: usize,
    format: cudaChannelFormatDesc,
    width_or_bytes: usize,
    height: usize,
    pitch: usize,
}

c_alias!(
    cudaResourceDesc = "typedef struct cudaResourceDesc {
    cudaResourceType resType;
    union {
        struct { cudaArray_t array; } array;
        struct { cudaMipmappedArray_t mipmap; } mipmap;
        struct { void* devPtr; cudaChannelFormatDesc desc; size_t sizeInBytes; } linear;
        struct { void* devPtr; cudaChannelFormatDesc desc; size_t width, height, pitchInBytes; } pitch2D;
    } res;
} cudaResourceDesc;",
    cudaResourceType,
    cudaArray_t,
    cudaMipmappedArray_t,
    cudaChannelFormatDesc
);

/// One mip level. The others follow it.
#[repr(C)]
struct Descriptor {
    texels: usize,
    size: [u32; 3],
    row_pitch: u32,
    slice_pitch: u32,
    channels: u32,
    channel_bytes: u32,
    kind: i32,
    sampler: cudaTextureDesc,
    levels: u32,
    padding: u32,
}

const NO_SAMPLER: cudaTextureDesc = cudaTextureDesc {
    addressMode: [cudaTextureAddressMode::cudaAddressModeWrap; 3],
    filterMode: cudaTextureFilterMode::cudaFilterModePoint,
    readMode: cudaTextureReadMode::cudaReadModeElementType,
    sRGB: 0,
    borderColor: [0.0; 4],
    normalizedCoords: 0,
    maxAnisotropy: 0,
    mipmapFilterMode: cudaTextureFilterMode::cudaFilterModePoint,
    mipmapLevelBias: 0.0,
    minMipmapLevelClamp: 0.0,
    maxMipmapLevelClamp: 0.0,
    disableTrilinearOptimization: 0,
    seamlessCubemap: 0,
};

impl cudaResourceDesc {
    fn levels(self, cx: &Context) -> Result<Vec<Array>> {
        let Self { handle_or_address: address, format, width_or_bytes, height, pitch, .. } = self;
        let (width, height, pitch) = match self.kind {
            cudaResourceType::cudaResourceTypeArray => {
                return Ok(vec![Array::get(cudaArray_t(address))?]);
            }
            cudaResourceType::cudaResourceTypeMipmappedArray => {
                return Array::levels(cudaMipmappedArray_t(address));
            }
            cudaResourceType::cudaResourceTypeLinear => {
                let (block, _) = cx.memory.find(address).ok_or(cudaError::cudaErrorInvalidValue)?;
                let bytes = width_or_bytes.min(block.end - address);
                (bytes / format.texel_size()?, 1, bytes)
            }
            cudaResourceType::cudaResourceTypePitch2D => (width_or_bytes, height, pitch),
            _ => return Err(cudaError::cudaErrorInvalidValue),
        };
        let row = width.saturating_mul(format.texel_size()?);
        require(row <= pitch && width > 0 && height > 0)?;
        cx.memory.check(address, pitch.saturating_mul(height - 1).saturating_add(row))?;
        let extent = cudaExtent { width, height, depth: 0 };
        Ok(vec![Array { address, format, extent, pitch, flags: 0 }])
    }
}

impl Descriptor {
    fn new(array: Array, sampler: cudaTextureDesc, levels: usize) -> Result<Self> {
        const FLOAT: i32 = 2;
        let ((channels, channel_bytes), kind) = (array.format.channels()?, array.format.f.0);
        let normalizes = sampler.readMode == cudaTextureReadMode::cudaReadModeNormalizedFloat;
        if normalizes && kind != FLOAT && channel_bytes == 4 {
            return Err(cudaError::cudaErrorInvalidNormSetting);
        }
        let blends = sampler.filterMode == cudaTextureFilterMode::cudaFilterModeLinear;
        if blends && kind != FLOAT && !normalizes {
            return Err(cudaError::cudaErrorInvalidFilterSetting);
        }
        Ok(Self {
            texels: array.address,
            size: array.size().map(|size| size as u32),
            row_pitch: array.pitch as u32,
            slice_pitch: (array.pitch * array.size()[1]) as u32,
            channels: channels as u32,
            channel_bytes: channel_bytes as u32,
            kind,
            sampler,
            levels: levels as u32,
            padding: 0,
        })
    }
}

fn create(cx: &Context, resource: cudaResourceDesc, mut sampler: cudaTextureDesc) -> Result<u64> {
    if resource.kind == cudaResourceType::cudaResourceTypeLinear {
        sampler.filterMode = cudaTextureFilterMode::cudaFilterModePoint;
    }
    let levels = resource.levels(cx)?;
    let descriptors = levels.iter().map(|&level| Descriptor::new(level, sampler, levels.len()));
    let descriptors = descriptors.collect::<Result<Vec<_>>>()?;
    let size = size_of_val(&descriptors[..]);
    let object = cx.memory.allocate(&cx.gpu, size, Space::Opaque)?;
    // SAFETY: both have `size` bytes, and nothing else knows of either.
    unsafe { cx.gpu.copy(object, descriptors.as_ptr().expose_provenance(), size) };
    Ok(object as u64)
}

fn cudaCreateTextureObject(
    cx: &Context,
    object: Out<u64>,
    resource: In<cudaResourceDesc>,
    sampler: In<cudaTextureDesc>,
    view: ConstAddress,
) -> Result<()> {
    if view.0 != 0 {
        return Err(cudaError::cudaErrorNotSupported);
    }
    require(!object.is_null())?;
    object.set(create(cx, resource.get()?, sampler.get()?)?)
}

fn cudaCreateSurfaceObject(cx: &Context, object: Out<u64>, of: In<cudaResourceDesc>) -> Result<()> {
    require(!object.is_null() && of.get()?.kind == cudaResourceType::cudaResourceTypeArray)?;
    object.set(create(cx, of.get()?, NO_SAMPLER)?)
}

fn cudaDestroyTextureObject(cx: &Context, object: u64) -> Result<()> {
    cx.memory.free(object as usize, &[Space::Opaque])
}

/// Binds a texture or surface reference, or with no resource unbinds it.
fn __cuda2wasm_bind_texture(
    cx: &Context,
    reference: Address,
    resource: In<cudaResourceDesc>,
    sampler: In<cudaTextureDesc>,
) -> Result<()> {
    let variable =
        cx.symbols.variable(reference.0).map_err(|_| cudaError::cudaErrorInvalidTexture)?;
    require(variable.len() == size_of::<u64>())?;
    let sampler = sampler.get().unwrap_or(NO_SAMPLER);
    let (mut old, new) = (0u64, resource.get().map_or(Ok(0), |it| create(cx, it, sampler))?);
    // SAFETY: the variable and both numbers have the same size.
    unsafe {
        cx.gpu.copy((&raw mut old).expose_provenance(), variable.start, variable.len());
        cx.gpu.copy(variable.start, (&raw const new).expose_provenance(), variable.len());
    }
    cudaDestroyTextureObject(cx, old)
}
