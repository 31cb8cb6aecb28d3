//! Every device keeps subnormal numbers, even a GPU whose own arithmetic flushes them.

use std::fmt::Debug;

use bytemuck::bytes_of;
use cuda2wasm_compiler::{Options, Source};
use cuda2wasm_runtime::{Device, Element, Launch};
use fastrand::Rng;

use crate::{builder, every_device};

const CASES: usize = 1 << 13;

/// An expression of `a`, `b` and `c`, and each answer that it may have.
type Row<T> = (&'static str, fn(T, T, T) -> [T; 2]);

macro_rules! rows {
    ($ty:ty) => {{
        fn one(answer: $ty) -> [$ty; 2] {
            [answer; 2]
        }
        let rows: [Row<$ty>; 14] = [
            ("a + b", |a, b, _| one(a + b)),
            ("a - b", |a, b, _| one(a - b)),
            ("b * c", |_, b, c| one(b * c)),
            ("a / b", |a, b, _| one(a / b)),
            ("sqrt(fabs(a))", |a, _, _| one(a.abs().sqrt())),
            ("fma(a, b, c)", |a, b, c| one(a.mul_add(b, c))),
            ("a * b + 1", |a, b, _| [a * b + 1.0, a.mul_add(b, 1.0)]),
            ("c * T(0.0078125) * c", |_, _, c| one(c * 0.0078125 * c)),
            ("(a + c) / 3", |a, _, c| one((a + c) / 3.0)),
            ("floor(a) - ceil(b)", |a, b, _| one(a.floor() - b.ceil())),
            ("a < b ? -a : fabs(c)", |a, b, c| one(if a < b { -a } else { c.abs() })),
            ("b <= 0 ? 1 : a == c ? 2 : 3", |a, b, c| {
                one(if b <= 0.0 { 1.0 } else { 3.0 - <$ty>::from(a == c) })
            }),
            ("halved(a, n)", |a, _, _| one(a * 0.5 * 0.5 * 0.5)),
            ("sum(a, b, n)", |a, b, _| one(a + b + b + b)),
        ];
        rows
    }};
}

const HELPERS: &str = "
    __device__ T halved(T x, int n) { for (int i = 0; i < n; i++) x *= T(0.5); return x; }
    __device__ T sum(T x, T y, int n) { for (int i = 0; i < n; i++) x += y; return x; }";

/// Bits of a float whose exponent is often at an edge, or puts a product or quotient near one.
fn random_bits(rng: &mut Rng, width: u32, fraction: u32) -> u64 {
    let top = (1 << (width - 1 - fraction)) - 1;
    let near = |rng: &mut Rng, field: u64| (field + rng.u64(..50)).saturating_sub(25).min(top - 1);
    let field = match rng.u8(..40) {
        0 => top,
        1..12 => 0,
        12..20 => near(rng, 0),
        20..26 => near(rng, top / 4),
        26..34 => near(rng, top / 2),
        34..36 => near(rng, top),
        _ => rng.u64(..top),
    };
    let some = |rng: &mut Rng, most: u32| rng.u32(..2) * rng.u32(..most);
    let digits = rng.u64(..) >> some(rng, fraction) << some(rng, 64);
    u64::from(rng.bool()) << (width - 1) | field << fraction | digits >> (64 - fraction)
}

/// Each expression's value for each three of `inputs`.
fn evaluate<T: Element>(
    device: &Device,
    ty: &str,
    fmad: bool,
    all: &[&str],
    inputs: &[T],
) -> Vec<T> {
    let stores = all.iter().map(|expression| format!("*out++ = {expression};"));
    let text = format!(
        "typedef {ty} T; {HELPERS}
        __global__ void k(const T* in, T* out, int n) {{
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            T a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
            out += {} * i;
            {}
        }}",
        all.len(),
        stores.collect::<String>()
    );
    let options = Options { fmad, ..Options::default() };
    let module = device.compile_with(Source::new("k.cu", &text), &options).unwrap();
    let inputs = device.upload(inputs).unwrap();
    let out = device.zeros::<T>(CASES * all.len()).unwrap();
    let launch = Launch::new(CASES as u32 / 128, 128);
    module.kernel("k").unwrap().launch(launch, (&inputs, &out, 3)).unwrap();
    out.download().unwrap()
}

fn check<T: Element + Debug>(ty: &str, rows: &[Row<T>], inputs: &[T]) {
    let expressions: Vec<&str> = rows.iter().map(|row| row.0).collect();
    for device in every_device(builder()) {
        for fmad in [true, false] {
            let results = evaluate(&device, ty, fmad, &expressions, inputs);
            for (&[a, b, c], found) in inputs.as_chunks().0.iter().zip(results.chunks(rows.len())) {
                for ((expression, answers), found) in rows.iter().zip(found) {
                    // As text, NaNs are equal and zeros have their signs.
                    let answers = answers(a, b, c);
                    assert!(
                        answers.iter().any(|answer| bytes_of(answer) == bytes_of(found))
                            || format!("{:?}", answers[0]) == format!("{found:?}"),
                        "{expression} of {:?} is {found:?}, not {answers:?}, with fmad={fmad} on {}",
                        [a, b, c],
                        device.properties().description
                    );
                }
            }
        }
    }
}

#[test]
fn floats_agree_with_the_host() {
    let rng = &mut Rng::with_seed(1);
    let inputs = (0..3 * CASES).map(|_| f32::from_bits(random_bits(rng, 32, 23) as u32));
    check("float", &rows!(f32), &inputs.collect::<Vec<_>>());
}

#[test]
fn doubles_agree_with_the_host() {
    let rng = &mut Rng::with_seed(2);
    let inputs = (0..3 * CASES).map(|_| f64::from_bits(random_bits(rng, 64, 52)));
    check("double", &rows!(f64), &inputs.collect::<Vec<_>>());
}

/// Rounding once and rounding twice each leave less than one unit of a subnormal result.
#[test]
fn a_multiply_add_is_near_the_exact_one() {
    let rng = &mut Rng::with_seed(3);
    let inputs = (0..3 * CASES).map(|_| f32::from_bits(random_bits(rng, 32, 23) as u32));
    let inputs: Vec<f32> = inputs.collect();
    for device in every_device(builder()) {
        let results = evaluate(&device, "float", true, &["a * b + c"], &inputs);
        for (&[a, b, c], found) in inputs.as_chunks().0.iter().zip(results) {
            let agrees = |answer: f32| {
                found.is_nan() && answer.is_nan()
                    || found == answer
                    || (found - answer).abs() <= f32::from_bits(1)
            };
            let answers = [a * b + c, a.mul_add(b, c)];
            assert!(
                answers.into_iter().any(agrees),
                "{:?} gave {found:?}, not {answers:?}",
                [a, b, c]
            );
        }
    }
}
