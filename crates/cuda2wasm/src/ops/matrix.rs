//! Matrix multiply and transpose.

use super::{Float, MAX_ELEMENTS, Ops, Tensor, Tiling, int};
use crate::{Result, Slice};

/// How a batch of matrices lies in a buffer, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Where the first matrix starts.
    pub offset: usize,
    /// From one matrix to the next. With 0, the whole batch shares one.
    pub step: usize,
    /// From one row to the next, or from one column to the next if it is transposed. This is
    /// BLAS's leading dimension.
    pub stride: usize,
    /// Whether it is stored column by column.
    pub transposed: bool,
}

impl Layout {
    /// Matrices of `rows` by `columns`, stored row by row with no gaps.
    pub fn by_rows(rows: usize, columns: usize) -> Self {
        Self { offset: 0, step: rows.saturating_mul(columns), stride: columns, transposed: false }
    }

    /// Matrices of `rows` by `columns`, stored column by column with no gaps. That is how the
    /// transposes of tensors of `[columns, rows]` lie.
    pub fn by_columns(rows: usize, columns: usize) -> Self {
        Self::by_rows(columns, rows).flipped()
    }

    fn flipped(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }
}

/// `c = alpha * a * b + beta * c` for a batch of matrices, as [`Ops::gemm`] takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gemm<T> {
    /// How many products there are.
    pub batch: usize,
    /// The rows of `a` and `c`.
    pub m: usize,
    /// The columns of `b` and `c`.
    pub n: usize,
    /// The columns of `a`, and the rows of `b`.
    pub k: usize,
    /// If it is 0, `a` and `b` are not read.
    pub alpha: T,
    /// If it is 0, `c` is not read.
    pub beta: T,
    /// How `a` lies.
    pub a: Layout,
    /// How `b` lies.
    pub b: Layout,
    /// How `c` lies. Its matrices may not overlap.
    pub c: Layout,
}

impl<T: Float> Gemm<T> {
    /// `c = a * b` for one product, of matrices that are stored row by row with no gaps.
    pub fn new(m: usize, n: usize, k: usize) -> Self {
        let [a, b, c] =
            [(m, k), (k, n), (m, n)].map(|(rows, columns)| Layout::by_rows(rows, columns));
        Self { batch: 1, m, n, k, alpha: T::from_f64(1.0), beta: T::from_f64(0.0), a, b, c }
    }
}

/// A batch of matrices as it is stored: `lines` of `width` neighbouring elements in each.
struct Stored {
    layout: Layout,
    batch: usize,
    lines: usize,
    width: usize,
}

impl Stored {
    fn new(layout: Layout, batch: usize, rows: usize, columns: usize) -> Self {
        let (lines, width) = if layout.transposed { (columns, rows) } else { (rows, columns) };
        Self { layout, batch, lines, width }
    }

    /// The kernels' `Layout`, if it stays within `len` elements.
    fn checked(&self, name: &str, len: usize) -> Result<[i32; 4]> {
        let Self { layout: Layout { offset, step, stride, transposed }, batch, lines, width } =
            *self;
        if batch == 0 || lines == 0 || width == 0 {
            return Ok([0; 4]);
        }
        require!(
            stride >= width,
            "the stride of `{name}` is {stride}, and must be at least {width}"
        );
        let end = offset.saturating_add(reach(batch, step, reach(lines, stride, width)));
        require!(end <= len, "`{name}` needs {end} elements, and has {len}");
        require!(end <= MAX_ELEMENTS, "`{name}` is past the limit of {MAX_ELEMENTS} elements");
        // A distance is unused where there is just one, and may then be any number.
        Ok([offset, step.min(end), stride.min(end), transposed.into()].map(int))
    }

    /// Whether the matrices follow one another, or stand side by side in the same lines.
    fn is_disjoint(&self) -> bool {
        let Self { layout: Layout { step, stride, .. }, batch, lines, width } = *self;
        batch <= 1
            || step >= reach(lines, stride, width)
            || step >= width && stride >= reach(batch, step, width)
    }
}

/// The elements from the start of the first of `count` things to the end of the last.
fn reach(count: usize, distance: usize, size: usize) -> usize {
    count.saturating_sub(1).saturating_mul(distance).saturating_add(size)
}

impl Ops {
    /// The product of `[..., m, k]` and `[..., k, n]`. The leading axes are equal, or one side has
    /// none and serves each matrix of the other.
    pub fn matmul<T: Float>(&self, a: &Tensor<T>, b: &Tensor<T>) -> Result<Tensor<T>> {
        let ((a_batch, m, k), (b_batch, rows, n)) =
            (matrices("matmul", a)?, matrices("matmul", b)?);
        require!(
            k == rows && (a_batch == b_batch || a_batch.is_empty() || b_batch.is_empty()),
            "`matmul` needs [..., m, k] and [..., k, n], and was given {:?} and {:?}",
            a.shape(),
            b.shape()
        );
        let batch = if a_batch.is_empty() { b_batch } else { a_batch };
        let mut gemm = Gemm { batch: batch.iter().product(), ..Gemm::new(m, n, k) };
        for (layout, own) in [(&mut gemm.a, a_batch), (&mut gemm.b, b_batch)] {
            if own.is_empty() {
                layout.step = 0;
            }
        }
        let mut c = self.allocate(&[batch, &[m, n]].concat())?;
        self.gemm(&gemm, a, b, &mut c)?;
        Ok(c)
    }

    /// Matrix multiply with BLAS's transposes, strides, `alpha` and `beta`.
    ///
    /// ```
    /// use cuda2wasm::ops::{Gemm, Layout, Ops};
    ///
    /// let device = cuda2wasm::Device::wasm()?;
    /// let a = device.upload(&[1.0f64, 2.0, 3.0, 4.0])?;
    /// let mut c = device.upload(&[100.0; 4])?;
    /// // c += a * aᵀ
    /// let gemm = Gemm { beta: 1.0, b: Layout::by_columns(2, 2), ..Gemm::new(2, 2, 2) };
    /// Ops::new(&device).gemm(&gemm, &a, &a, &mut c)?;
    /// assert_eq!(c.download()?, [105.0, 111.0, 111.0, 125.0]);
    /// # Ok::<(), cuda2wasm::Error>(())
    /// ```
    pub fn gemm<T: Float>(
        &self,
        gemm: &Gemm<T>,
        a: &Slice<T>,
        b: &Slice<T>,
        c: &mut Slice<T>,
    ) -> Result<()> {
        let Gemm { batch, m, n, k, alpha, beta, .. } = *gemm;
        let stored = |layout, rows, columns| Stored::new(layout, batch, rows, columns);
        let a_layout = stored(gemm.a, m, k).checked("a", a.len())?;
        let b_layout = stored(gemm.b, k, n).checked("b", b.len())?;
        let c_layout = stored(gemm.c, m, n).checked("c", c.len())?;
        if batch == 0 || m == 0 || n == 0 {
            return Ok(());
        }
        require!(stored(gemm.c, m, n).is_disjoint(), "the matrices of `c` overlap");
        if gemm.c.transposed {
            let [b_flipped, a_flipped, c_flipped] = [gemm.b, gemm.a, gemm.c].map(Layout::flipped);
            let flipped = Gemm { m: n, n: m, a: b_flipped, b: a_flipped, c: c_flipped, ..*gemm };
            return self.gemm(&flipped, b, a, c);
        }
        let arguments =
            (a, a_layout, b, b_layout, c, c_layout, int(m), int(n), int(k), alpha, beta);
        self.launch::<T>("gemm", &[batch, m, n], arguments)
    }

    /// How [`gemm`](Self::gemm) divides `[batch, m, n]` on this device, for a kernel of your own that
    /// calls `multiply_tile` of `gemm.cuh`, from [`Includes`](super::Includes), with sums of `T`.
    pub fn gemm_tiling<T: Float>(&self) -> &'static Tiling {
        self.0.tiling::<T>("gemm")
    }

    /// Swaps the last two axes.
    pub fn transpose<T: Float>(&self, x: &Tensor<T>) -> Result<Tensor<T>> {
        let (batch, rows, columns) = matrices("transpose", x)?;
        let mut out = self.allocate::<T>(&[batch, &[columns, rows]].concat())?;
        let extents = [batch.iter().product(), rows, columns];
        self.launch::<T>("transpose", &extents, (&**x, &mut *out, int(rows), int(columns)))?;
        Ok(out)
    }
}

/// The leading axes, the rows and the columns.
fn matrices<'a, T: Float>(name: &str, x: &'a Tensor<T>) -> Result<(&'a [usize], usize, usize)> {
    let shape = x.shape();
    require!(shape.len() >= 2, "`{name}` needs two axes or more, and was given {shape:?}");
    let (batch, last) = shape.split_at(shape.len() - 2);
    Ok((batch, last[0], last[1]))
}
