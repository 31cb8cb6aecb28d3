//! `cudaMemcpy` and `cudaMemset` in all their forms.

use super::array::{Array, cudaArray_t, cudaExtent};
use super::device;
use super::stream::cudaStream_t;
use super::transfer::{Place, Size, Transfer, cudaMemcpyKind as Kind};
use crate::c::{Address, ConstAddress, In, c_struct, calls};
use crate::context::Context;
use crate::error::{Result, cudaError, require};

c_struct!(cudaPos { x: usize, y: usize, z: usize });
c_struct!(cudaPitchedPtr { ptr: Address, pitch: usize, xsize: usize, ysize: usize });

c_struct!(cudaMemcpy3DParms {
    srcArray: cudaArray_t,
    srcPos: cudaPos,
    srcPtr: cudaPitchedPtr,
    dstArray: cudaArray_t,
    dstPos: cudaPos,
    dstPtr: cudaPitchedPtr,
    extent: cudaExtent,
    kind: Kind,
});

c_struct!(cudaMemcpy3DPeerParms {
    srcArray: cudaArray_t,
    srcPos: cudaPos,
    srcPtr: cudaPitchedPtr,
    srcDevice: i32,
    dstArray: cudaArray_t,
    dstPos: cudaPos,
    dstPtr: cudaPitchedPtr,
    dstDevice: i32,
    extent: cudaExtent,
});

/// Each row is a call that waits and its twin that takes a stream, with the default arguments of
/// each, their parameters, and the [`Transfer`] that these mean.
macro_rules! transfers {
    ($cx:ident; $($waits:ident [$($default:expr),*] $queues:ident [$($queued_default:expr),*]
        ($($name:ident: $ty:ty),*) $transfer:block)*
    ) => {
        calls![$($waits[$($default),*], $queues[$($queued_default),*]),*];

        $(
            #[allow(clippy::too_many_arguments, reason = "CUDA's signature")]
            fn $waits($cx: &Context, $($name: $ty),*) -> Result<()> {
                $transfer?.wait($cx)
            }

            #[allow(clippy::too_many_arguments, reason = "CUDA's signature")]
            fn $queues($cx: &Context, $($name: $ty,)* on: cudaStream_t) -> Result<()> {
                $transfer?.enqueue($cx, on)
            }
        )*
    };
}

transfers! {
    cx;

    cudaMemcpy[] cudaMemcpyAsync[0] (to: Address, from: ConstAddress, size: usize, kind: Kind) {
        line(cx, to.0, from.0, size, kind)
    }

    cudaMemcpyPeer[] cudaMemcpyPeerAsync[0]
    (to: Address, to_device: i32, from: ConstAddress, from_device: i32, size: usize) {
        device::check(to_device).and(device::check(from_device))?;
        line(cx, to.0, from.0, size, Kind::cudaMemcpyDeviceToDevice)
    }

    cudaMemcpyToSymbol[0, cudaMemcpyHostToDevice]
    cudaMemcpyToSymbolAsync[0, cudaMemcpyHostToDevice, 0]
    (symbol: ConstAddress, from: ConstAddress, size: usize, offset: usize, kind: Kind) {
        let to = in_symbol(cx, symbol, offset, size, kind, Kind::cudaMemcpyHostToDevice)?;
        line(cx, to, from.0, size, kind)
    }

    cudaMemcpyFromSymbol[0, cudaMemcpyDeviceToHost]
    cudaMemcpyFromSymbolAsync[0, cudaMemcpyDeviceToHost, 0]
    (to: Address, symbol: ConstAddress, size: usize, offset: usize, kind: Kind) {
        let from = in_symbol(cx, symbol, offset, size, kind, Kind::cudaMemcpyDeviceToHost)?;
        line(cx, to.0, from, size, kind)
    }

    cudaMemcpy2D[] cudaMemcpy2DAsync[0]
    (to: Address, to_pitch: usize, from: ConstAddress, from_pitch: usize, width: usize,
     height: usize, kind: Kind) {
        let (to, from) = (Place::rows(to.0, to_pitch), Place::rows(from.0, from_pitch));
        Transfer::copy(cx, to, from, [width, height, 1], kind)
    }

    cudaMemcpyToArray[] cudaMemcpyToArrayAsync[0]
    (to: cudaArray_t, x: usize, y: usize, from: ConstAddress, size: usize, kind: Kind) {
        line(cx, in_array(to, x, y)?.address, from.0, size, kind)
    }

    cudaMemcpyFromArray[] cudaMemcpyFromArrayAsync[0]
    (to: Address, from: cudaArray_t, x: usize, y: usize, size: usize, kind: Kind) {
        line(cx, to.0, in_array(from, x, y)?.address, size, kind)
    }

    cudaMemcpy2DToArray[] cudaMemcpy2DToArrayAsync[0]
    (to: cudaArray_t, x: usize, y: usize, from: ConstAddress, pitch: usize, width: usize,
     height: usize, kind: Kind) {
        Transfer::copy(cx, in_array(to, x, y)?, Place::rows(from.0, pitch), [width, height, 1], kind)
    }

    cudaMemcpy2DFromArray[] cudaMemcpy2DFromArrayAsync[0]
    (to: Address, pitch: usize, from: cudaArray_t, x: usize, y: usize, width: usize,
     height: usize, kind: Kind) {
        Transfer::copy(cx, Place::rows(to.0, pitch), in_array(from, x, y)?, [width, height, 1], kind)
    }

    cudaMemcpy3D[] cudaMemcpy3DAsync[0] (parameters: In<cudaMemcpy3DParms>) {
        parameters.get()?.transfer(cx)
    }

    cudaMemcpy3DPeer[] cudaMemcpy3DPeerAsync[0] (parameters: In<cudaMemcpy3DPeerParms>) {
        parameters.get()?.on_one_device()?.transfer(cx)
    }

    cudaMemset[] cudaMemsetAsync[0] (to: Address, value: i32, size: usize) {
        Transfer::fill(cx, Place::line(to.0), value, [size, 1, 1])
    }

    cudaMemset2D[] cudaMemset2DAsync[0]
    (to: Address, pitch: usize, value: i32, width: usize, height: usize) {
        Transfer::fill(cx, Place::rows(to.0, pitch), value, [width, height, 1])
    }

    cudaMemset3D[] cudaMemset3DAsync[0] (to: cudaPitchedPtr, value: i32, extent: cudaExtent) {
        Transfer::fill(cx, to.place(), value, [extent.width, extent.height, extent.depth])
    }
}

pub(super) fn line(
    cx: &Context,
    to: usize,
    from: usize,
    size: usize,
    kind: Kind,
) -> Result<Transfer> {
    Transfer::copy(cx, Place::line(to), Place::line(from), [size, 1, 1], kind)
}

/// The address of some bytes of a variable, for a copy whose kind is `usual` if it has the host's
/// memory on its other side.
fn in_symbol(
    cx: &Context,
    symbol: ConstAddress,
    offset: usize,
    size: usize,
    kind: Kind,
    usual: Kind,
) -> Result<usize> {
    let variable = cx.symbols.variable(symbol.0)?;
    if ![usual, Kind::cudaMemcpyDeviceToDevice, Kind::cudaMemcpyDefault].contains(&kind) {
        return Err(cudaError::cudaErrorInvalidMemcpyDirection);
    }
    require(offset.saturating_add(size) <= variable.len())?;
    Ok(variable.start + offset)
}

fn in_array(handle: cudaArray_t, byte: usize, row: usize) -> Result<Place> {
    let array = Array::get(handle)?;
    require(byte < array.pitch && row < array.size()[1])?;
    Ok(Place::of(array).at([byte, row, 0]))
}

impl cudaPitchedPtr {
    fn place(self) -> Place {
        Place {
            address: self.ptr.0,
            pitch: self.pitch,
            slice: self.pitch.saturating_mul(self.ysize),
        }
    }
}

impl cudaMemcpy3DPeerParms {
    fn on_one_device(self) -> Result<cudaMemcpy3DParms> {
        device::check(self.srcDevice).and(device::check(self.dstDevice))?;
        let Self { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, .. } = self;
        let kind = Kind::cudaMemcpyDeviceToDevice;
        Ok(cudaMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind })
    }
}

impl cudaMemcpy3DParms {
    /// Widths count texels where an array takes part, and otherwise bytes.
    pub(super) fn transfer(self, cx: &Context) -> Result<Transfer> {
        let side = |array: cudaArray_t, pointer: cudaPitchedPtr, at: cudaPos| {
            require((array.0 == 0) != (pointer.ptr.0 == 0))?;
            let (place, unit) = match array.0 {
                0 => (pointer.place(), 1),
                _ => Array::get(array).and_then(|a| Ok((Place::of(a), a.format.texel_size()?)))?,
            };
            Result::<_>::Ok((place.at([at.x.saturating_mul(unit), at.y, at.z]), unit))
        };
        let (to, to_unit) = side(self.dstArray, self.dstPtr, self.dstPos)?;
        let (from, from_unit) = side(self.srcArray, self.srcPtr, self.srcPos)?;
        let cudaExtent { width, height, depth } = self.extent;
        let size: Size = [width.saturating_mul(to_unit.max(from_unit)), height, depth];
        Transfer::copy(cx, to, from, size, self.kind)
    }
}
