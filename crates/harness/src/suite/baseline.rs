//! Each operator as a Rust programmer would write it for speed, with ndarray and rayon.
//!
//! Small jobs stay on the calling thread, outputs are allocated beforehand, and every inner loop can
//! be vectorised but for `exp` and `erf`. ndarray's matrix product uses AVX where it can.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayD, ArrayView2, ArrayViewMut2, Axis, aview1, s};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::cases::{EPSILON, POOL_STRIDE, Size};

pub(super) type Array = ArrayD<f32>;

/// Elements that are worth a task.
const GRAIN: usize = 1 << 16;
/// Independent partial results, which a compiler keeps in vectors.
const LANES: usize = 32;

/// The baseline's threads.
pub(super) struct Cpu(ThreadPool);

impl Cpu {
    pub fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        ThreadPoolBuilder::new().num_threads(threads).build().map(Self)
    }

    pub fn threads(&self) -> usize {
        self.0.current_num_threads()
    }

    /// Calls `fill` with each `chunk` of `out`, and where that starts.
    fn fill(&self, out: &mut [f32], chunk: usize, fill: impl Fn(usize, &mut [f32]) + Sync) {
        if out.len() <= chunk {
            return fill(0, out);
        }
        let fill = |(index, part)| fill(index * chunk, part);
        self.0.install(|| out.par_chunks_mut(chunk).enumerate().for_each(fill));
    }

    /// Like [`fill`](Self::fill), for `width` outputs at a time that together `cost` that many elements.
    fn fill_rows(
        &self,
        out: &mut [f32],
        width: usize,
        cost: usize,
        fill: impl Fn(usize, &mut [f32]) + Sync,
    ) {
        self.fill(out, GRAIN.div_ceil(cost) * width, |start, rows| {
            rows.chunks_mut(width).zip(start / width..).for_each(|(row, index)| fill(index, row));
        });
    }

    /// What `reduce` makes of each chunk of `x`.
    fn parts<R: Send>(&self, x: &Array, reduce: impl Fn(&[f32]) -> R + Sync) -> Vec<R> {
        if x.len() <= GRAIN {
            return vec![reduce(flat(x))];
        }
        self.0.install(|| flat(x).par_chunks(GRAIN).map(&reduce).collect())
    }

    fn map(
        &self,
        x: &[Array],
        out: &mut [f32],
        chunk: usize,
        function: impl Fn(f32) -> f32 + Sync,
    ) {
        self.fill(out, chunk, |start, out| {
            out.iter_mut().zip(&flat(&x[0])[start..]).for_each(|(out, &x)| *out = function(x));
        });
    }

    pub fn zip(&self, x: &[Array], out: &mut [f32], function: impl Fn(f32, f32) -> f32 + Sync) {
        self.fill(out, GRAIN, |start, out| {
            let pairs = flat(&x[0])[start..].iter().zip(&flat(&x[1])[start..]);
            out.iter_mut().zip(pairs).for_each(|(out, (&a, &b))| *out = function(a, b));
        });
    }
}

pub(super) fn flat(x: &Array) -> &[f32] {
    x.as_slice().expect("inputs are contiguous")
}

/// With every axis but the first as one.
fn matrix(x: &Array) -> ArrayView2<'_, f32> {
    let rows = x.shape()[0];
    ArrayView2::from_shape((rows, x.len() / rows), flat(x)).expect("the sizes agree")
}

fn rows_of(out: &mut [f32], width: usize) -> ArrayViewMut2<'_, f32> {
    ArrayViewMut2::from_shape((out.len() / width, width), out).expect("it has whole rows")
}

/// Folds in lanes, which it leaves for the caller to join.
fn fold_lanes(x: &[f32], start: f32, step: impl Fn(f32, f32) -> f32) -> [f32; LANES] {
    let (mut lanes, (chunks, rest)) = ([start; LANES], x.as_chunks::<LANES>());
    let mut take =
        |chunk: &[f32]| lanes.iter_mut().zip(chunk).for_each(|(lane, &x)| *lane = step(*lane, x));
    chunks.iter().for_each(|chunk| take(chunk));
    take(rest);
    lanes
}

// Unlike the operators, these two let a NaN lose, which is a single instruction.
fn greater(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

fn fold(x: &[f32], identity: f32, step: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    fold_lanes(x, identity, step).into_iter().fold(identity, step)
}

fn fold_in_parallel(
    cpu: &Cpu,
    x: &Array,
    identity: f32,
    step: impl Fn(f32, f32) -> f32 + Copy + Sync,
) -> f32 {
    fold(&cpu.parts(x, |part| fold(part, identity, step)), identity, step)
}

fn total(x: &[f32]) -> f32 {
    fold(x, 0.0, |a, b| a + b)
}

pub(super) fn sum(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    out[0] = total(&cpu.parts(&x[0], total));
}

pub(super) fn mean(cpu: &Cpu, x: &[Array], size: &Size, out: &mut [f32]) {
    sum(cpu, x, size, out);
    out[0] /= x[0].len() as f32;
}

pub(super) fn product(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    out[0] = fold_in_parallel(cpu, &x[0], 1.0, |a, b| a * b);
}

pub(super) fn max(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    out[0] = fold_in_parallel(cpu, &x[0], f32::NEG_INFINITY, greater);
}

pub(super) fn min(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    out[0] = fold_in_parallel(cpu, &x[0], f32::INFINITY, lesser);
}

/// Two passes over each chunk, while it is in the cache.
pub(super) fn variance(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    let parts = cpu.parts(&x[0], |part| {
        let mean = total(part) / part.len() as f32;
        let squares = total(&fold_lanes(part, 0.0, |sum, x| sum + (x - mean) * (x - mean)));
        [part.len() as f32, mean, squares].map(f64::from)
    });
    let count = x[0].len() as f64;
    let mean = parts.iter().map(|[count, mean, _]| count * mean).sum::<f64>() / count;
    let squares = parts.iter().map(|[count, own, squares]| squares + count * (own - mean).powi(2));
    out[0] = (squares.sum::<f64>() / count) as f32;
}

pub(super) fn standard_deviation(cpu: &Cpu, x: &[Array], size: &Size, out: &mut [f32]) {
    variance(cpu, x, size, out);
    out[0] = out[0].sqrt();
}

pub(super) fn row_sums(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    let width = x[0].shape()[1];
    cpu.fill_rows(out, 1, width, |row, out| out[0] = total(&flat(&x[0])[row * width..][..width]));
}

pub(super) fn column_sums(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    let width = out.len();
    let add_rows = |rows: &[f32]| {
        rows.chunks(width).fold(Array1::zeros(width), |sums, row| sums + aview1(row))
    };
    let sums =
        cpu.parts(&x[0], add_rows).into_iter().reduce(|a, b| a + b).expect("there is a part");
    out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum);
}

pub(super) fn relu(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    cpu.map(x, out, GRAIN, |x| greater(0.0, x));
}

pub(super) fn gelu(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    cpu.map(x, out, GRAIN / 16, |x| 0.5 * x * (1.0 + libm::erff(x * FRAC_1_SQRT_2)));
}

pub(super) fn gelu_tanh(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    let scale = -2.0 * FRAC_2_PI.sqrt();
    cpu.map(x, out, GRAIN / 16, |x| x / (1.0 + (scale * (x + 0.044715 * x * x * x)).exp()));
}

pub(super) fn softmax(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    let width = x[0].shape()[1];
    cpu.fill_rows(out, width, 16 * width, |row, out| {
        let row = &flat(&x[0])[row * width..][..width];
        let most = fold(row, f32::NEG_INFINITY, greater);
        out.iter_mut().zip(row).for_each(|(out, x)| *out = (x - most).exp());
        let scale = total(out).recip();
        out.iter_mut().for_each(|out| *out *= scale);
    });
}

pub(super) fn batch_norm(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    let pixels = x[0].shape()[2];
    cpu.fill_rows(out, pixels, pixels, |channel, out| {
        let [mean, variance, scale, bias] = [1, 2, 3, 4].map(|index| x[index][channel]);
        let scale = scale / (variance + EPSILON).sqrt();
        let image = &flat(&x[0])[channel * pixels..];
        out.iter_mut().zip(image).for_each(|(out, x)| *out = (x - mean) * scale + bias);
    });
}

/// A band of rows for each thread.
pub(super) fn matmul(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    let (a, b) = (matrix(&x[0]), matrix(&x[1]));
    let rows = a.nrows().div_ceil(cpu.threads()).max(16 * GRAIN / b.len());
    cpu.fill(out, rows * b.ncols(), |start, out| {
        let (mut c, top) = (rows_of(out, b.ncols()), start / b.ncols());
        general_mat_mul(1.0, &a.slice(s![top..top + c.nrows(), ..]), &b, 0.0, &mut c);
    });
}

/// In tiles that fit the cache.
pub(super) fn transpose(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    const TILE: usize = 8;
    let (x, rows, columns) = (flat(&x[0]), x[0].shape()[0], x[0].shape()[1]);
    cpu.fill_rows(out, 2 * TILE * rows, 2 * TILE * rows, |band, out| {
        for top in (0..rows).step_by(TILE) {
            for (column, out) in (band * 2 * TILE..).zip(out.chunks_mut(rows)) {
                let down = x[top * columns + column..].iter().step_by(columns);
                out[top..][..TILE].iter_mut().zip(down).for_each(|(out, &x)| *out = x);
            }
        }
    });
}

/// For each row of the output, its windows are unfolded into a matrix and multiplied by the filters.
pub(super) fn conv2d(cpu: &Cpu, x: &[Array], size: &Size, out: &mut [f32]) {
    let (image, filters, bias) = (flat(&x[0]), matrix(&x[1]), matrix(&x[2]));
    let (side, window, padding) = (x[0].shape()[2], size.window, size.window / 2);
    let convolve_row = |unfolded: &mut Array2<f32>, (y, mut out): (usize, ArrayViewMut2<f32>)| {
        let lines = unfolded.as_slice_mut().expect("it is contiguous").chunks_mut(side);
        for (tap, line) in lines.enumerate() {
            let (channel, i, j) = (tap / window / window, tap / window % window, tap % window);
            match (y + i).checked_sub(padding).filter(|&row| row < side) {
                Some(row) => {
                    let (to, from) = (padding.saturating_sub(j), j.saturating_sub(padding));
                    let (count, pixels) =
                        (side - to - from, &image[(channel * side + row) * side..]);
                    line[to..][..count].copy_from_slice(&pixels[from..][..count]);
                }
                None => line.fill(0.0),
            }
        }
        out.assign(&bias);
        general_mat_mul(1.0, &filters, unfolded, 1.0, &mut out);
    };
    let mut out = rows_of(out, side * side);
    let rows = out.axis_chunks_iter_mut(Axis(1), side).into_par_iter().enumerate();
    cpu.0.install(|| rows.for_each_init(|| Array2::zeros((filters.ncols(), side)), convolve_row));
}

/// Down the window's rows in vectors, and then across.
pub(super) fn max_pool2d(cpu: &Cpu, x: &[Array], size: &Size, out: &mut [f32]) {
    let (side, window) = (x[0].shape()[2], size.window);
    let width = (side - window) / POOL_STRIDE + 1;
    cpu.fill_rows(out, width * width, side * side * window, |channel, out| {
        let mut columns = vec![0.0; side];
        for (y, out) in out.chunks_mut(width).enumerate() {
            columns.fill(f32::NEG_INFINITY);
            for row in
                flat(&x[0])[(channel * side + y * POOL_STRIDE) * side..].chunks(side).take(window)
            {
                columns.iter_mut().zip(row).for_each(|(most, &x)| *most = greater(*most, x));
            }
            for (out, pixels) in out.iter_mut().zip(columns.windows(window).step_by(POOL_STRIDE)) {
                *out = pixels.iter().copied().fold(f32::NEG_INFINITY, greater);
            }
        }
    });
}

pub(super) fn copy(cpu: &Cpu, x: &[Array], _: &Size, out: &mut [f32]) {
    let chunk = out.len().div_ceil(cpu.threads()).max(GRAIN);
    cpu.fill(out, chunk, |start, out| out.copy_from_slice(&flat(&x[0])[start..][..out.len()]));
}
