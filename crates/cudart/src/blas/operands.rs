//! A call's scalars and matrices, on their way to a kernel.

use super::types::Number;
use crate::context::Context;
use crate::error::{Result, require};

/// An `alpha` or a `beta`.
#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Known(f64),
    /// It is read when the work is done, which for a graph is later.
    OnDevice(usize, Number),
}

impl Scalar {
    pub fn new(cx: &Context, address: usize, number: Number, on_device: bool) -> Result<Self> {
        require(address != 0)?;
        let there = Self::OnDevice(address, number);
        if on_device {
            cx.memory.check(address, number.size())?;
        }
        Ok(if on_device { there } else { Self::Known(there.value(cx)) })
    }

    pub fn value(self, cx: &Context) -> f64 {
        match self {
            Self::Known(value) => value,
            Self::OnDevice(address, number) => {
                let mut bits = 0u64;
                let to = (&raw mut bits).expose_provenance();
                // SAFETY: the program vouches for its pointer, and a number fits in `bits`.
                unsafe { cx.gpu.copy(to, cx.memory.for_host(address), number.size()) };
                number.value(bits)
            }
        }
    }
}

/// What `Matrices` is in `blas.cu`. The default is an operand that is left out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Matrices {
    pub address: usize,
    pub stride: i64,
    pub transposed: bool,
    pub step: i64,
    pub indirect: bool,
}

impl Matrices {
    /// One matrix, stored by columns.
    pub fn new(address: usize, stride: impl Into<i64>) -> Self {
        Self { address, stride: stride.into(), ..Self::default() }
    }

    /// A column of `count`. As in BLAS, one with a negative increment starts at its far end.
    pub fn vector(address: usize, increment: i32, count: i32, number: Number) -> Self {
        let back = (increment.min(0).unsigned_abs() as usize)
            .wrapping_mul((count.max(1) as usize - 1) * number.size());
        Self::new(address.wrapping_add(back), increment).transposed_if(true)
    }

    pub fn transposed_if(self, flip: bool) -> Self {
        Self { transposed: self.transposed != flip, ..self }
    }

    /// Checks the leading dimension of a matrix of this shape.
    pub fn check(self, rows: i32, columns: i32) -> Result<()> {
        let least = if self.transposed { columns } else { rows }.max(1);
        require(
            rows >= 0 && columns >= 0 && (least.into()..=i32::MAX.into()).contains(&self.stride),
        )
    }

    pub fn words(self) -> [u64; 5] {
        let Self { address, stride, transposed, step, indirect } = self;
        [address as u64, stride as u64, transposed.into(), step as u64, indirect.into()]
    }
}

/// A kernel's parameters, where its matrices come first and its scalars last.
pub(super) fn words(matrices: &[Matrices], integers: &[u64], scalars: &[f64]) -> Vec<u64> {
    let matrices = matrices.iter().flat_map(|matrices| matrices.words());
    matrices.chain(integers.iter().copied()).chain(scalars.iter().map(|it| it.to_bits())).collect()
}
