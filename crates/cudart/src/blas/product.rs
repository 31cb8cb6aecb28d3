//! Products of matrices, and of a matrix and a vector.

use std::array;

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

/// How the matrices of a batch are found.
struct Batch {
    count: i32,
    /// From one `a`, `b` and `c` to the next.
    steps: [i64; 3],
    /// Whether each address is that of a list of pointers.
    indirect: bool,
}

impl Batch {
    const ONE: Self = Self { count: 1, steps: [0; 3], indirect: false };
}

impl Product {
    /// `stored` has the address and leading dimension of `a`, `b` and `c`, which is also `d`.
    fn new(
        types: Types,
        [a_op, b_op]: [cublasOperation_t; 2],
        sizes: [i32; 3],
        stored: [(usize, i32); 3],
        Batch { count, steps, indirect }: Batch,
    ) -> Result<Self> {
        let [a, b, c] = array::from_fn(|index| {
            let (address, stride) = stored[index];
            Matrices { step: steps[index], indirect, ..Matrices::new(address, stride) }
        });
        let (a, b) = (a.transposed_if(a_op.transposes()?), b.transposed_if(b_op.transposes()?));
        let epilogue = Epilogue::default();
        Ok(Self { types, sizes, batch: count, matrices: [a, b, c, c], epilogue })
    }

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

/// Each row is a form of `gemm`: the types of its scalars, factors and result, the parameters that
/// it adds to the plain form's, and its [`Types`].
macro_rules! forms {
    ($($name:ident $(<$T:ident>)? ($Scalar:ty, $Factor:ty, $Result:ty)
        $(typed($a_type:ident, $b_type:ident, $c_type:ident))?
        $(strided($a_step:ident, $b_step:ident, $c_step:ident, $count:ident))?
        $(listed($listed:ident))?
        $(computed($compute:ident))?
        => $types:expr;
    )*) => {$(
        fn $name $(<$T: Real>)? (
            cx: &Context,
            handle: cublasHandle_t,
            a_op: cublasOperation_t, b_op: cublasOperation_t,
            m: i32, n: i32, k: i32,
            alpha: $Scalar,
            a: $Factor, $($a_type: cudaDataType,)? lda: i32, $($a_step: i64,)?
            b: $Factor, $($b_type: cudaDataType,)? ldb: i32, $($b_step: i64,)?
            beta: $Scalar,
            c: $Result, $($c_type: cudaDataType,)? ldc: i32, $($c_step: i64,)?
            $($count: i32,)? $($listed: i32,)?
            $($compute: cublasComputeType_t, _: cublasGemmAlgo_t,)?
        ) -> Result<()> {
            let batch = Batch {
                $(count: $count, steps: [$a_step, $b_step, $c_step],)?
                $(count: $listed, indirect: true,)?
                ..Batch::ONE
            };
            let stored = [(a.into(), lda), (b.into(), ldb), (c.into(), ldc)];
            let product = Product::new($types, [a_op, b_op], [m, n, k], stored, batch)?;
            product.run(cx, handle.queue()?, [alpha.into(), beta.into()])
        }
    )*};
}

forms! {
    gemm<T>(In<T>, In<T>, Out<T>) => Types::all(T::NUMBER);
    strided<T>(In<T>, In<T>, Out<T>) strided(da, db, dc, count) => Types::all(T::NUMBER);
    batched<T>(In<T>, In<In<T>>, In<Out<T>>) listed(count) => Types::all(T::NUMBER);

    cublasSgemmEx(In<f32>, ConstAddress, Address) typed(a, b, c)
        => Types::mixed([a, b, c], cublasComputeType_t::CUBLAS_COMPUTE_32F)?;
    cublasGemmEx(ConstAddress, ConstAddress, Address) typed(a, b, c) computed(compute)
        => Types::mixed([a, b, c], compute)?;
    cublasGemmStridedBatchedEx(ConstAddress, ConstAddress, Address)
        typed(a, b, c) strided(da, db, dc, count) computed(compute)
        => Types::mixed([a, b, c], compute)?;
    cublasGemmBatchedEx(ConstAddress, In<ConstAddress>, In<Address>)
        typed(a, b, c) listed(count) computed(compute)
        => Types::mixed([a, b, c], compute)?;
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
