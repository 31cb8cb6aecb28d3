//! Reductions, of a whole tensor or along an axis.

use super::{Float, Ops, Tensor, int};
use crate::{Buffer, Result, Slice};

/// A tensor as `[outer, length, inner]`: `outer * inner` lines of `length` elements.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    pub outer: usize,
    pub length: usize,
    pub inner: usize,
}

impl Lines {
    /// The lines along `axis`, or with `None` one line of all the elements.
    pub fn of(shape: &[usize], axis: Option<usize>) -> Result<Self> {
        let count = |axes: &[usize]| axes.iter().product();
        let Some(axis) = axis else { return Ok(Self { outer: 1, length: count(shape), inner: 1 }) };
        require!(axis < shape.len(), "the shape {shape:?} has no axis {axis}");
        Ok(Self {
            outer: count(&shape[..axis]),
            length: shape[axis],
            inner: count(&shape[axis + 1..]),
        })
    }

    pub fn count(self) -> usize {
        self.outer * self.inner
    }
}

/// The two kernels of a reduction.
pub(super) struct Reduction {
    by_thread: &'static str,
    by_block: &'static str,
    /// The numbers in each result.
    width: usize,
    /// What reduces its results further, if it does not itself.
    then: Option<&'static Reduction>,
}

macro_rules! reduction {
    ($name:literal, $width:literal, $then:expr) => {
        &Reduction {
            by_thread: concat!($name, "_by_thread"),
            by_block: concat!($name, "_by_block"),
            width: $width,
            then: $then,
        }
    };
}

pub(super) const SUM: &Reduction = reduction!("sum", 1, None);
pub(super) const MAX: &Reduction = reduction!("max", 1, None);
const MIN: &Reduction = reduction!("min", 1, None);
const PRODUCT: &Reduction = reduction!("product", 1, None);
pub(super) const MERGE_MOMENTS: &Reduction = reduction!("merge_moments", 4, None);
pub(super) const FIND_MOMENTS: &Reduction = reduction!("find_moments", 4, Some(MERGE_MOMENTS));

/// Each of these takes an `axis`, which the result lacks, or `None` to give a single number. As in
/// NumPy, any NaN among the elements makes the result NaN.
impl Ops {
    /// The sum, which for no elements is 0.
    pub fn sum<T: Float>(
        &self,
        x: &Tensor<T>,
        axis: impl Into<Option<usize>>,
    ) -> Result<Tensor<T>> {
        along(x, axis.into(), |lines| self.reduce(SUM, x, lines))
    }

    /// The product, which for no elements is 1.
    pub fn product<T: Float>(
        &self,
        x: &Tensor<T>,
        axis: impl Into<Option<usize>>,
    ) -> Result<Tensor<T>> {
        along(x, axis.into(), |lines| self.reduce(PRODUCT, x, lines))
    }

    /// The greatest element. It is an error if there are none.
    pub fn max<T: Float>(
        &self,
        x: &Tensor<T>,
        axis: impl Into<Option<usize>>,
    ) -> Result<Tensor<T>> {
        self.extreme("max", MAX, x, axis.into())
    }

    /// The least element. It is an error if there are none.
    pub fn min<T: Float>(
        &self,
        x: &Tensor<T>,
        axis: impl Into<Option<usize>>,
    ) -> Result<Tensor<T>> {
        self.extreme("min", MIN, x, axis.into())
    }

    /// The mean, which for no elements is NaN.
    pub fn mean<T: Float>(
        &self,
        x: &Tensor<T>,
        axis: impl Into<Option<usize>>,
    ) -> Result<Tensor<T>> {
        along(x, axis.into(), |lines| {
            let sums = self.reduce(SUM, x, lines)?;
            self.finish("divide_by_scalar", &sums, lines.count(), lines.length)
        })
    }

    /// The squared distances from the mean, summed and divided by their number less `ddof`. That is
    /// 0 for a whole population, and 1 for a sample.
    pub fn variance<T: Float>(
        &self,
        x: &Tensor<T>,
        axis: impl Into<Option<usize>>,
        ddof: usize,
    ) -> Result<Tensor<T>> {
        self.spread("variance_of_moments", x, axis.into(), ddof)
    }

    /// The square root of the [`variance`](Self::variance).
    pub fn standard_deviation<T: Float>(
        &self,
        x: &Tensor<T>,
        axis: impl Into<Option<usize>>,
        ddof: usize,
    ) -> Result<Tensor<T>> {
        self.spread("deviation_of_moments", x, axis.into(), ddof)
    }

    fn extreme<T: Float>(
        &self,
        name: &str,
        reduction: &Reduction,
        x: &Tensor<T>,
        axis: Option<usize>,
    ) -> Result<Tensor<T>> {
        along(x, axis, |lines| {
            require!(
                lines.length > 0,
                "there is no `{name}` of no elements, and the shape is {:?}",
                x.shape()
            );
            self.reduce(reduction, x, lines)
        })
    }

    fn spread<T: Float>(
        &self,
        name: &'static str,
        x: &Tensor<T>,
        axis: Option<usize>,
        ddof: usize,
    ) -> Result<Tensor<T>> {
        along(x, axis, |lines| {
            let moments = self.reduce(FIND_MOMENTS, x, lines)?;
            self.finish(name, &moments, lines.count(), lines.length.saturating_sub(ddof))
        })
    }

    /// Runs a kernel that makes a number of each of `count` results, and divides it.
    pub(super) fn finish<T: Float>(
        &self,
        name: &'static str,
        results: &Slice<T>,
        count: usize,
        divisor: usize,
    ) -> Result<Buffer<T>> {
        let (mut out, divisor) = (self.device().allocate::<T>(count)?, T::from_f64(divisor as f64));
        self.launch::<T>(name, &[count], (results, divisor, &mut out, int(count)))?;
        Ok(out)
    }

    /// A result for each line.
    pub(super) fn reduce<T: Float>(
        &self,
        reduction: &Reduction,
        x: &Slice<T>,
        lines: Lines,
    ) -> Result<Buffer<T>> {
        let Lines { length, inner, .. } = lines;
        let by_block = self.suits_blocks::<T>(lines);
        let name = if by_block { reduction.by_block } else { reduction.by_thread };
        let parts = length.div_ceil(self.0.tiling::<T>(name).span).max(1);
        let count = lines.count() * parts;
        let mut out = self.device().allocate::<T>(count * reduction.width)?;
        if by_block {
            self.launch::<T>(name, &[count], (x, &mut out, int(length), int(parts)))?;
        } else {
            let arguments = (x, &mut out, int(count), int(length), int(inner), int(parts));
            self.launch::<T>(name, &[count], arguments)?;
        }
        if parts == 1 {
            return Ok(out);
        }
        self.reduce(reduction.then.unwrap_or(reduction), &out, Lines { length: parts, ..lines })
    }

    /// Whether the lines are rows, and longer than one thread would take.
    pub(super) fn suits_blocks<T: Float>(&self, lines: Lines) -> bool {
        lines.inner == 1 && lines.length > self.0.tiling::<T>(SUM.by_thread).span
    }
}

/// Gives the numbers that `reduce` makes of the lines along `axis` the shape of the other axes.
fn along<T: Float>(
    x: &Tensor<T>,
    axis: Option<usize>,
    reduce: impl FnOnce(Lines) -> Result<Buffer<T>>,
) -> Result<Tensor<T>> {
    let shape = x.shape();
    let results = reduce(Lines::of(shape, axis)?)?;
    Tensor::new(
        results,
        &axis.map_or(Vec::new(), |axis| [&shape[..axis], &shape[axis + 1..]].concat()),
    )
}
