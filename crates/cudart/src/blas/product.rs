//! Products of matrices, and of a matrix and a vector.

use cuda2wasm::Launch;
use cuda2wasm::ops::Ops;

use super::KERNELS;
use super::handle::{Queue, cublasHandle_t};
use super::operands::{Matrices, Scalar, words};
use super::types::{
    __half, Number, Real, Result, UNSUPPORTED, cublasComputeType_t, cublasGemmAlgo_t,
    cublasOperation_t, cudaDataType,
};
use crate::c::{Address, ConstAddress, In, Out, calls};
use crate::context::Context;
use crate::error::require;

calls![
    cublasSgemm = gemm::<f32>,
    cublasDgemm = gemm::<f64>,
    cublasHgemm = gemm::<__half>,
    cublasSgemm_v2 = gemm::<f32>,
    cublasDgemm_v2 = gemm::<f64>,
    cublasSgemmBatched = batched::<f32>,
    cublasDgemmBatched = batched::<f64>,
    cublasHgemmBatched = batched::<__half>,
    cublasSgemmStridedBatched = strided::<f32>,
    cublasDgemmStridedBatched = strided::<f64>,
    cublasHgemmStridedBatched = strided::<__half>,
    cublasSgemmEx,
    cublasGemmEx,
    cublasGemmBatchedEx,
    cublasGemmStridedBatchedEx,
    cublasSgemv = gemv::<f32>,
    cublasDgemv = gemv::<f64>,
    cublasSger = ger::<f32>,
    cublasDger = ger::<f64>,
];

/// The types of a product: of its factors, its result, and `alpha` and `beta`.
#[derive(Clone, Copy)]
pub(super) struct Types {
    input: Number,
    pub output: Number,
    pub scale: Number,
}

impl Types {
    fn all(number: Number) -> Self {
        Self { input: number, output: number, scale: number }
    }

    /// Takes the mixtures that cuBLAS does.
    pub fn mixed([a, b, c]: [cudaDataType; 3], compute: cublasComputeType_t) -> Result<Self> {
        use Number::*;
        let (input, output, scale) = (a.number()?, c.number()?, compute.number()?);
        match (input, output, scale) {
            _ if a != b => Err(UNSUPPORTED),
            (Half, Half, Half | Float)
            | (Bfloat, Bfloat, Float)
            | (Byte | Half | Bfloat | Float, Float, Float)
            | (Double, Double, Double)
            | (Byte, Int, Int) => Ok(Self { input, output, scale }),
            _ => Err(UNSUPPORTED),
        }
    }
}

/// What follows a product, in cuBLASLt.
#[derive(Clone, Copy, Default)]
pub(super) struct Epilogue {
    /// The address and type of what is added to each column.
    pub bias: Option<(usize, Number)>,
    /// Where the sums go as they are before the activation.
    pub aux: Matrices,
    /// A function of `functions.cuh`.
    pub activation: Option<&'static str>,
}

/// `d = alpha * a * b + beta * c`, for each of a batch.
#[derive(Clone, Copy)]
pub(super) struct Product {
    pub types: Types,
    /// `m`, `n` and `k`.
    pub sizes: [i32; 3],
    pub batch: i32,
    /// `a`, `b`, `c` and `d`.
    pub matrices: [Matrices; 4],
    pub epilogue: Epilogue,
}

impl Product {
    /// Checks it, and queues it with the scalars at `alpha` and `beta`.
    pub fn run(self, cx: &Context, queue: Queue, [alpha, beta]: [usize; 2]) -> Result<()> {
        let ([m, n, k], [a, b, c, d]) = (self.sizes, self.matrices);
        a.check(m, k).and(b.check(k, n)).and(c.check(m, n)).and(d.check(m, n))?;
        require(self.batch >= 0)?;
        if self.is_empty() {
            return Ok(());
        }
        let scalar = |address| queue.scalar(cx, address, self.types.scale);
        self.enqueue(cx, queue, [scalar(alpha)?, scalar(beta)?])
    }

    fn is_empty(&self) -> bool {
        self.batch == 0 || self.sizes[..2].contains(&0)
    }

    fn enqueue(self, cx: &Context, queue: Queue, scalars: [Scalar; 2]) -> Result<()> {
        let Self { types, sizes: [m, n, k], batch, matrices: [a, b, c, d], epilogue } = self;
        let (bias, bias_type) = epilogue.bias.unwrap_or((0, types.output));
        // Sums of halves are kept as floats.
        let sum = if types.scale == Number::Half { Number::Float } else { types.scale };
        let ops = Ops::new(cx.gpu.device());
        let tiling =
            if sum == Number::Double { ops.gemm_tiling::<f64>() } else { ops.gemm_tiling::<f32>() };
        let names = [types.input, types.output, sum, bias_type].map(Number::name).join(", ");
        let activation = epilogue.activation.unwrap_or("Identity");
        let kernel = tiling.fill_in(&format!("gemm<{names}, {activation}, $block, $tile, $span>"));
        let launch = tiling.launch(&[batch, n, m].map(|size| size as usize));
        queue.enqueue(cx, move |cx: &Context| {
            let integers = [bias as u64, m as u64, n as u64, k as u64];
            let arguments =
                words(&[a, b, c, d, epilogue.aux], &integers, &scalars.map(|it| it.value(cx)));
            KERNELS.launch(cx, &kernel, launch, &arguments)
        })
    }
}

/// What every form of `gemm` comes to.
fn multiply(
    cx: &Context,
    handle: cublasHandle_t,
    types: Types,
    [a_op, b_op]: [cublasOperation_t; 2],
    [m, n, k, batch]: [i32; 4],
    scalars: [usize; 2],
    [a, b, c]: [Matrices; 3],
) -> Result<()> {
    let matrices = [a.transposed_if(a_op.transposes()?), b.transposed_if(b_op.transposes()?), c, c];
    let product =
        Product { types, sizes: [m, n, k], batch, matrices, epilogue: Epilogue::default() };
    product.run(cx, handle.queue()?, scalars)
}

fn spaced((address, stride, step): (usize, i32, i64)) -> Matrices {
    Matrices { step, ..Matrices::new(address, stride) }
}

fn listed((address, stride): (usize, i32)) -> Matrices {
    Matrices { indirect: true, ..Matrices::new(address, stride) }
}

fn gemm<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    a_op: cublasOperation_t,
    b_op: cublasOperation_t,
    m: i32,
    n: i32,
    k: i32,
    alpha: In<T>,
    a: In<T>,
    lda: i32,
    b: In<T>,
    ldb: i32,
    beta: In<T>,
    c: Out<T>,
    ldc: i32,
) -> Result<()> {
    strided(cx, handle, a_op, b_op, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1)
}

fn strided<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    a_op: cublasOperation_t,
    b_op: cublasOperation_t,
    m: i32,
    n: i32,
    k: i32,
    alpha: In<T>,
    a: In<T>,
    lda: i32,
    a_step: i64,
    b: In<T>,
    ldb: i32,
    b_step: i64,
    beta: In<T>,
    c: Out<T>,
    ldc: i32,
    c_step: i64,
    batch: i32,
) -> Result<()> {
    let [a, b, c, alpha, beta] = [a, b, c.input(), alpha, beta].map(In::address);
    let matrices = [(a, lda, a_step), (b, ldb, b_step), (c, ldc, c_step)].map(spaced);
    multiply(
        cx,
        handle,
        Types::all(T::NUMBER),
        [a_op, b_op],
        [m, n, k, batch],
        [alpha, beta],
        matrices,
    )
}

fn batched<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    a_op: cublasOperation_t,
    b_op: cublasOperation_t,
    m: i32,
    n: i32,
    k: i32,
    alpha: In<T>,
    a: In<In<T>>,
    lda: i32,
    b: In<In<T>>,
    ldb: i32,
    beta: In<T>,
    c: In<Out<T>>,
    ldc: i32,
    batch: i32,
) -> Result<()> {
    let matrices = [(a.address(), lda), (b.address(), ldb), (c.address(), ldc)].map(listed);
    let scalars = [alpha, beta].map(In::address);
    multiply(cx, handle, Types::all(T::NUMBER), [a_op, b_op], [m, n, k, batch], scalars, matrices)
}

fn cublasSgemmEx(
    cx: &Context,
    handle: cublasHandle_t,
    a_op: cublasOperation_t,
    b_op: cublasOperation_t,
    m: i32,
    n: i32,
    k: i32,
    alpha: In<f32>,
    a: ConstAddress,
    a_type: cudaDataType,
    lda: i32,
    b: ConstAddress,
    b_type: cudaDataType,
    ldb: i32,
    beta: In<f32>,
    c: Address,
    c_type: cudaDataType,
    ldc: i32,
) -> Result<()> {
    let types = Types::mixed([a_type, b_type, c_type], cublasComputeType_t::CUBLAS_COMPUTE_32F)?;
    let matrices = [(a.0, lda, 0), (b.0, ldb, 0), (c.0, ldc, 0)].map(spaced);
    multiply(
        cx,
        handle,
        types,
        [a_op, b_op],
        [m, n, k, 1],
        [alpha, beta].map(In::address),
        matrices,
    )
}

fn cublasGemmEx(
    cx: &Context,
    handle: cublasHandle_t,
    a_op: cublasOperation_t,
    b_op: cublasOperation_t,
    m: i32,
    n: i32,
    k: i32,
    alpha: ConstAddress,
    a: ConstAddress,
    a_type: cudaDataType,
    lda: i32,
    b: ConstAddress,
    b_type: cudaDataType,
    ldb: i32,
    beta: ConstAddress,
    c: Address,
    c_type: cudaDataType,
    ldc: i32,
    compute: cublasComputeType_t,
    _: cublasGemmAlgo_t,
) -> Result<()> {
    let types = Types::mixed([a_type, b_type, c_type], compute)?;
    let matrices = [(a.0, lda, 0), (b.0, ldb, 0), (c.0, ldc, 0)].map(spaced);
    multiply(cx, handle, types, [a_op, b_op], [m, n, k, 1], [alpha.0, beta.0], matrices)
}

fn cublasGemmStridedBatchedEx(
    cx: &Context,
    handle: cublasHandle_t,
    a_op: cublasOperation_t,
    b_op: cublasOperation_t,
    m: i32,
    n: i32,
    k: i32,
    alpha: ConstAddress,
    a: ConstAddress,
    a_type: cudaDataType,
    lda: i32,
    a_step: i64,
    b: ConstAddress,
    b_type: cudaDataType,
    ldb: i32,
    b_step: i64,
    beta: ConstAddress,
    c: Address,
    c_type: cudaDataType,
    ldc: i32,
    c_step: i64,
    batch: i32,
    compute: cublasComputeType_t,
    _: cublasGemmAlgo_t,
) -> Result<()> {
    let types = Types::mixed([a_type, b_type, c_type], compute)?;
    let matrices = [(a.0, lda, a_step), (b.0, ldb, b_step), (c.0, ldc, c_step)].map(spaced);
    multiply(cx, handle, types, [a_op, b_op], [m, n, k, batch], [alpha.0, beta.0], matrices)
}

fn cublasGemmBatchedEx(
    cx: &Context,
    handle: cublasHandle_t,
    a_op: cublasOperation_t,
    b_op: cublasOperation_t,
    m: i32,
    n: i32,
    k: i32,
    alpha: ConstAddress,
    a: In<ConstAddress>,
    a_type: cudaDataType,
    lda: i32,
    b: In<ConstAddress>,
    b_type: cudaDataType,
    ldb: i32,
    beta: ConstAddress,
    c: In<Address>,
    c_type: cudaDataType,
    ldc: i32,
    batch: i32,
    compute: cublasComputeType_t,
    _: cublasGemmAlgo_t,
) -> Result<()> {
    let types = Types::mixed([a_type, b_type, c_type], compute)?;
    let matrices = [(a.address(), lda), (b.address(), ldb), (c.address(), ldc)].map(listed);
    multiply(cx, handle, types, [a_op, b_op], [m, n, k, batch], [alpha.0, beta.0], matrices)
}

/// `a += alpha * x * yᵀ`, as a product with a `k` of 1.
fn ger<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    m: i32,
    n: i32,
    alpha: In<T>,
    x: In<T>,
    incx: i32,
    y: In<T>,
    incy: i32,
    a: Out<T>,
    lda: i32,
) -> Result<()> {
    let (queue, a) = (handle.queue()?, Matrices::new(a.input().address(), lda));
    a.check(m, n).and(require(incx != 0 && incy != 0))?;
    let column = Matrices::vector(x.address(), incx, m, T::NUMBER);
    let row = Matrices::vector(y.address(), incy, n, T::NUMBER).transposed_if(true);
    let (types, epilogue) = (Types::all(T::NUMBER), Epilogue::default());
    let product =
        Product { types, sizes: [m, n, 1], batch: 1, matrices: [column, row, a, a], epilogue };
    if product.is_empty() {
        return Ok(());
    }
    product.enqueue(cx, queue, [queue.scalar(cx, alpha.address(), T::NUMBER)?, Scalar::Known(1.0)])
}

fn gemv<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    op: cublasOperation_t,
    m: i32,
    n: i32,
    alpha: In<T>,
    a: In<T>,
    lda: i32,
    x: In<T>,
    incx: i32,
    beta: In<T>,
    y: Out<T>,
    incy: i32,
) -> Result<()> {
    const THREADS: u32 = 32;
    let (queue, a, transposed) =
        (handle.queue()?, Matrices::new(a.address(), lda), op.transposes()?);
    a.check(m, n).and(require(incx != 0 && incy != 0))?;
    if m == 0 || n == 0 {
        return Ok(());
    }
    let ([rows, columns], name) = (if transposed { [n, m] } else { [m, n] }, T::NUMBER.name());
    let (kernel, launch) = match transposed {
        true => (format!("gemv_by_block<{name}, {THREADS}>"), Launch::new(rows as u32, THREADS)),
        false => (format!("gemv_by_thread<{name}>"), Launch::cover(rows as usize)),
    };
    let x = Matrices::vector(x.address(), incx, columns, T::NUMBER);
    let y = Matrices::vector(y.input().address(), incy, rows, T::NUMBER);
    let scalar = |it: In<T>| queue.scalar(cx, it.address(), T::NUMBER);
    let scalars = [scalar(alpha)?, scalar(beta)?];
    queue.enqueue(cx, move |cx: &Context| {
        let arguments =
            words(&[a, x, y], &[rows as u64, columns as u64], &scalars.map(|it| it.value(cx)));
        KERNELS.launch(cx, &kernel, launch, &arguments)
    })
}
