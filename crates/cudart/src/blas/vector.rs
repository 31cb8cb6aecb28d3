//! Calls on vectors, and sums of matrices.

use cuda2wasm::Launch;

use super::KERNELS;
use super::handle::{Queue, cublasHandle_t};
use super::operands::{Matrices, Scalar, words};
use super::types::{Number, Real, Result, cublasOperation_t};
use crate::c::{CType, In, Out, calls};
use crate::context::Context;
use crate::error::{self, cudaError, require};
use crate::runtime::capture;

calls![
    cublasSaxpy = axpy::<f32>,
    cublasDaxpy = axpy::<f64>,
    cublasSscal = scal::<f32>,
    cublasDscal = scal::<f64>,
    cublasScopy = copy::<f32>,
    cublasDcopy = copy::<f64>,
    cublasSswap = swap::<f32>,
    cublasDswap = swap::<f64>,
    cublasSrot = rot::<f32>,
    cublasDrot = rot::<f64>,
    cublasSgeam = geam::<f32>,
    cublasDgeam = geam::<f64>,
    cublasSdot = dot::<f32>,
    cublasDdot = dot::<f64>,
    cublasSasum = reduce::<f32, Magnitudes>,
    cublasDasum = reduce::<f64, Magnitudes>,
    cublasSnrm2 = reduce::<f32, Norm>,
    cublasDnrm2 = reduce::<f64, Norm>,
    cublasIsamax = reduce::<f32, Extreme<true>>,
    cublasIdamax = reduce::<f64, Extreme<true>>,
    cublasIsamin = reduce::<f32, Extreme<false>>,
    cublasIdamin = reduce::<f64, Extreme<false>>,
];

fn vector<T: Real>(x: In<T>, increment: i32, count: i32) -> Matrices {
    Matrices::vector(x.address(), increment, count, T::NUMBER)
}

/// Sets `out` to the sum of up to two terms, each a matrix and its factor.
fn combine(
    cx: &Context,
    number: Number,
    [rows, columns]: [i32; 2],
    terms: &[(Matrices, f64)],
    out: Matrices,
) -> error::Result<()> {
    const THREADS: u32 = 1024;
    if rows <= 0 || columns <= 0 {
        return Ok(());
    }
    // The kernel takes a null operand for one that is left out.
    require(terms.iter().all(|(matrix, _)| matrix.address != 0))?;
    let [(a, alpha), (b, beta)] = [0, 1].map(|index| terms.get(index).copied().unwrap_or_default());
    let blocks = (rows as u32).div_ceil(THREADS).saturating_mul(columns as u32);
    let arguments = words(&[a, b, out], &[rows as u64, columns as u64], &[alpha, beta]);
    KERNELS.launch(
        cx,
        &format!("combine<{}, {THREADS}>", number.name()),
        Launch::new(blocks, THREADS),
        &arguments,
    )
}

fn axpy<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    n: i32,
    alpha: In<T>,
    x: In<T>,
    incx: i32,
    y: Out<T>,
    incy: i32,
) -> Result<()> {
    let queue = handle.queue()?;
    let alpha = queue.scalar(cx, alpha.address(), T::NUMBER)?;
    let (x, y) = (vector(x, incx, n), vector(y.input(), incy, n));
    queue.enqueue(cx, move |cx: &Context| match alpha.value(cx) {
        0.0 => Ok(()),
        alpha => combine(cx, T::NUMBER, [n, 1], &[(y, 1.0), (x, alpha)], y),
    })
}

fn scal<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    n: i32,
    alpha: In<T>,
    x: Out<T>,
    incx: i32,
) -> Result<()> {
    let (queue, n) = (handle.queue()?, counted(n, incx));
    let (alpha, x) = (queue.scalar(cx, alpha.address(), T::NUMBER)?, vector(x.input(), incx, n));
    queue
        .enqueue(cx, move |cx: &Context| combine(cx, T::NUMBER, [n, 1], &[(x, alpha.value(cx))], x))
}

fn copy<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    n: i32,
    x: In<T>,
    incx: i32,
    y: Out<T>,
    incy: i32,
) -> Result<()> {
    let (x, y) = (vector(x, incx, n), vector(y.input(), incy, n));
    handle.queue()?.enqueue(cx, move |cx: &Context| combine(cx, T::NUMBER, [n, 1], &[(x, 1.0)], y))
}

fn geam<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    a_op: cublasOperation_t,
    b_op: cublasOperation_t,
    m: i32,
    n: i32,
    alpha: In<T>,
    a: In<T>,
    lda: i32,
    beta: In<T>,
    b: In<T>,
    ldb: i32,
    c: Out<T>,
    ldc: i32,
) -> Result<()> {
    let (queue, c) = (handle.queue()?, Matrices::new(c.input().address(), ldc));
    c.check(m, n)?;
    let term = |op: cublasOperation_t, factor: In<T>, matrix: In<T>, stride: i32| -> Result<_> {
        let matrix = Matrices::new(matrix.address(), stride).transposed_if(op.transposes()?);
        matrix.check(m, n)?;
        require(matrix.address != c.address || matrix == c)?;
        Ok((matrix, queue.scalar(cx, factor.address(), T::NUMBER)?))
    };
    let terms = [term(a_op, alpha, a, lda)?, term(b_op, beta, b, ldb)?];
    queue.enqueue(cx, move |cx: &Context| {
        let terms = terms.iter().map(|&(matrix, factor)| (matrix, factor.value(cx)));
        combine(cx, T::NUMBER, [m, n], &terms.filter(|term| term.1 != 0.0).collect::<Vec<_>>(), c)
    })
}

/// Queues a kernel that changes each pair of elements.
fn on_pairs<T: Real>(
    cx: &Context,
    queue: Queue,
    kernel: &str,
    n: i32,
    vectors: [(Out<T>, i32); 2],
    scalars: Vec<Scalar>,
) -> Result<()> {
    if n <= 0 {
        return Ok(());
    }
    let vectors = vectors.map(|(x, increment)| vector(x.input(), increment, n));
    let kernel = format!("{kernel}<{}>", T::NUMBER.name());
    queue.enqueue(cx, move |cx: &Context| {
        let scalars: Vec<_> = scalars.iter().map(|scalar| scalar.value(cx)).collect();
        KERNELS.launch(
            cx,
            &kernel,
            Launch::cover(n as usize),
            &words(&vectors, &[n as u64], &scalars),
        )
    })
}

fn swap<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    n: i32,
    x: Out<T>,
    incx: i32,
    y: Out<T>,
    incy: i32,
) -> Result<()> {
    on_pairs(cx, handle.queue()?, "exchange", n, [(x, incx), (y, incy)], Vec::new())
}

fn rot<T: Real>(
    cx: &Context,
    handle: cublasHandle_t,
    n: i32,
    x: Out<T>,
    incx: i32,
    y: Out<T>,
    incy: i32,
    cosine: In<T>,
    sine: In<T>,
) -> Result<()> {
    let queue = handle.queue()?;
    let scalar = |it: In<T>| queue.scalar(cx, it.address(), T::NUMBER);
    on_pairs(cx, queue, "rotate", n, [(x, incx), (y, incy)], vec![scalar(cosine)?, scalar(sine)?])
}

/// In BLAS, a call on one vector takes one whose increment is not positive as empty.
fn counted(n: i32, increment: i32) -> i32 {
    if increment > 0 { n.max(0) } else { 0 }
}

/// The numbers that have a dot product or a norm.
trait Summed: Real + Default + Into<f64> + Send + Sync + 'static {
    fn rounded(value: f64) -> Self;
}

impl Summed for f32 {
    fn rounded(value: f64) -> Self {
        value as Self
    }
}

impl Summed for f64 {
    fn rounded(value: f64) -> Self {
        value
    }
}

/// A vector's elements, which are fetched some at a time. The host sums them, in `f64`.
fn elements<T: Summed>(
    cx: &Context,
    x: Matrices,
    n: i32,
) -> error::Result<impl Iterator<Item = f64> + Clone> {
    let (count, step) = (n.max(0) as usize, x.stride as isize * size_of::<T>() as isize);
    let at = move |start: usize, index: usize| {
        start.wrapping_add_signed(step.wrapping_mul(index as isize))
    };
    if let Some(last) = count.checked_sub(1).map(|last| at(x.address, last)) {
        let size = last.abs_diff(x.address).saturating_add(size_of::<T>());
        cx.memory
            .check(last.min(x.address), size)
            .map_err(|_| cudaError::cudaErrorIllegalAddress)?;
    }
    let (start, run) = (cx.memory.for_host(x.address), if x.stride == 1 { 4096 } else { 1 });
    Ok((0..count).step_by(run).flat_map(move |first| {
        let mut values = vec![T::default(); run.min(count - first)];
        let to = values.as_mut_ptr().expose_provenance();
        // SAFETY: the whole vector is in one allocation.
        unsafe { cx.gpu.copy(to, at(start, first), size_of_val(&values[..])) };
        values.into_iter().map(Into::into)
    }))
}

/// Queues the computing of a result. One for the host is waited for.
fn deliver<R: CType>(
    cx: &Context,
    handle: cublasHandle_t,
    result: Out<R>,
    compute: impl Fn(&Context) -> error::Result<R> + Send + Sync + 'static,
) -> Result<()> {
    let (queue, address) = (handle.queue()?, result.input().address());
    if queue.scalars_on_device {
        cx.memory.check(address, size_of::<R>())?;
    } else {
        capture::forbid(queue.stream)?;
    }
    require(address != 0)?;
    queue.enqueue(cx, move |cx: &Context| {
        let value = compute(cx)?;
        // SAFETY: the program vouches for a pointer to the host, and one to the device was checked.
        unsafe {
            cx.gpu.copy(
                cx.memory.for_host(address),
                (&raw const value).expose_provenance(),
                size_of::<R>(),
            )
        };
        Ok(())
    })?;
    Ok(if queue.scalars_on_device { Ok(()) } else { cx.synchronize() }?)
}

/// Unlike `Iterator::sum`, this gives no `-0` for no terms.
fn total(terms: impl Iterator<Item = f64>) -> f64 {
    terms.fold(0.0, |sum, term| sum + term)
}

fn dot<T: Summed>(
    cx: &Context,
    handle: cublasHandle_t,
    n: i32,
    x: In<T>,
    incx: i32,
    y: In<T>,
    incy: i32,
    result: Out<T>,
) -> Result<()> {
    let (x, y) = (vector(x, incx, n), vector(y, incy, n));
    deliver(cx, handle, result, move |cx| {
        let pairs = elements::<T>(cx, x, n)?.zip(elements::<T>(cx, y, n)?);
        Ok(T::rounded(total(pairs.map(|(x, y)| x * y))))
    })
}

/// A number that sums up one vector.
trait Reduction<T> {
    type Result: CType;

    fn of(elements: impl Iterator<Item = f64> + Clone) -> Self::Result;
}

fn reduce<T: Summed, R: Reduction<T>>(
    cx: &Context,
    handle: cublasHandle_t,
    n: i32,
    x: In<T>,
    incx: i32,
    result: Out<R::Result>,
) -> Result<()> {
    let (n, x) = (counted(n, incx), vector(x, incx, n));
    deliver(cx, handle, result, move |cx| Ok(R::of(elements::<T>(cx, x, n)?)))
}

struct Magnitudes;

impl<T: Summed> Reduction<T> for Magnitudes {
    type Result = T;

    fn of(elements: impl Iterator<Item = f64>) -> T {
        T::rounded(total(elements.map(f64::abs)))
    }
}

struct Norm;

impl<T: Summed> Reduction<T> for Norm {
    type Result = T;

    /// The elements are scaled by the largest, so that their squares stay in range.
    fn of(elements: impl Iterator<Item = f64> + Clone) -> T {
        let largest = elements.clone().fold(f64::MIN_POSITIVE, |most, x| most.max(x.abs()));
        let scale = largest.min(f64::MAX);
        T::rounded(scale * total(elements.map(|x| (x / scale).powi(2))).sqrt())
    }
}

/// The first place of the greatest or least magnitude, counted from 1.
struct Extreme<const GREATEST: bool>;

impl<T, const GREATEST: bool> Reduction<T> for Extreme<GREATEST> {
    type Result = i32;

    fn of(elements: impl Iterator<Item = f64>) -> i32 {
        let ranks = elements.map(|x| if GREATEST { x.abs() } else { -x.abs() });
        let best = ranks.zip(1..).reduce(|best, next| if next.0 > best.0 { next } else { best });
        best.map_or(0, |(_, place)| place)
    }
}
