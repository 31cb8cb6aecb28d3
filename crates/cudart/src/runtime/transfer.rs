//! A copy or fill of a box of bytes: checked once, and then done any number of times.

use super::array::Array;
use super::stream::{self, cudaStream_t};
use crate::c::c_enum;
use crate::context::Context;
use crate::error::{Result, cudaError, require};

c_enum!(cudaMemcpyKind {
    cudaMemcpyHostToHost = 0,
    cudaMemcpyHostToDevice = 1,
    cudaMemcpyDeviceToHost = 2,
    cudaMemcpyDeviceToDevice = 3,
    cudaMemcpyDefault = 4,
});

/// Where a box starts, and the bytes between its rows and between its slices.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub address: usize,
    pub pitch: usize,
    pub slice: usize,
}

/// Bytes in a row, rows in a slice, and slices.
pub(super) type Size = [usize; 3];

impl Place {
    /// For a box of one row.
    pub fn line(address: usize) -> Self {
        Self::rows(address, usize::MAX)
    }

    /// For a box of one slice.
    pub fn rows(address: usize, pitch: usize) -> Self {
        Self { address, pitch, slice: 0 }
    }

    pub fn of(array: Array) -> Self {
        Self { address: array.address, pitch: array.pitch, slice: array.pitch * array.size()[1] }
    }

    pub fn at(self, [byte, row, slice]: Size) -> Self {
        let offsets = [byte, row.saturating_mul(self.pitch), slice.saturating_mul(self.slice)];
        Self { address: offsets.into_iter().fold(self.address, usize::saturating_add), ..self }
    }

    /// Only the host's own memory, which CUDA does not know, is taken on trust.
    fn checked(self, cx: &Context, [width, height, depth]: Size, on_device: bool) -> Result<Self> {
        if width > self.pitch {
            return Err(cudaError::cudaErrorInvalidPitchValue);
        }
        let place = Self { address: cx.memory.for_host(self.address), ..self };
        let bytes = place.at([width, height - 1, depth - 1]).address - place.address;
        if on_device || cx.memory.find(place.address).is_some() {
            cx.memory.check(place.address, bytes)?;
        }
        require(place.address != 0).map(|()| place)
    }
}

#[derive(Clone, Copy)]
enum Source {
    Bytes(Place),
    Byte(u8),
}

#[derive(Clone, Copy)]
pub(super) struct Transfer {
    to: Place,
    from: Source,
    size: Size,
}

impl Transfer {
    pub fn copy(
        cx: &Context,
        to: Place,
        from: Place,
        size: Size,
        kind: cudaMemcpyKind,
    ) -> Result<Self> {
        let (from_device, to_device) = match kind {
            cudaMemcpyKind::cudaMemcpyHostToHost | cudaMemcpyKind::cudaMemcpyDefault => {
                (false, false)
            }
            cudaMemcpyKind::cudaMemcpyHostToDevice => (false, true),
            cudaMemcpyKind::cudaMemcpyDeviceToHost => (true, false),
            cudaMemcpyKind::cudaMemcpyDeviceToDevice => (true, true),
            _ => return Err(cudaError::cudaErrorInvalidMemcpyDirection),
        };
        if size.contains(&0) {
            return Self::fill(cx, to, 0, size);
        }
        let from = Source::Bytes(from.checked(cx, size, from_device)?);
        Ok(Self { to: to.checked(cx, size, to_device)?, from, size })
    }

    pub fn fill(cx: &Context, to: Place, value: i32, size: Size) -> Result<Self> {
        let (to, size) =
            if size.contains(&0) { (to, [0; 3]) } else { (to.checked(cx, size, true)?, size) };
        Ok(Self { to, from: Source::Byte(value as u8), size })
    }

    pub fn run(self, cx: &Context) -> Result<()> {
        let [width, height, depth] = self.size;
        for start in (0..depth).flat_map(|slice| (0..height).map(move |row| [0, row, slice])) {
            let to = self.to.at(start).address;
            // SAFETY: each place was checked to be in an allocation, or the program vouches for it.
            unsafe {
                match self.from {
                    Source::Bytes(from) => cx.gpu.copy(to, from.at(start).address, width),
                    Source::Byte(byte) => cx.gpu.fill(to, byte, width),
                }
            }
        }
        Ok(())
    }

    /// Does it as a call that blocks the host would.
    pub fn wait(self, cx: &Context) -> Result<()> {
        cx.synchronize()?;
        self.run(cx)
    }

    pub fn enqueue(self, cx: &Context, on: cudaStream_t) -> Result<()> {
        stream::enqueue(cx, on, move |cx| self.run(cx))
    }
}
