//! Each operator against a plain `f64` loop, on random shapes, in both types and on each device.

mod elementwise;
mod image;
mod matrix;
mod reduce;

use std::fmt::Debug;
use std::sync::LazyLock;

use cuda2wasm::ops::{Float, Ops, Tensor};
use cuda2wasm::{Backend, Device, Error, Result};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// WebGPU is held to what every browser has, but for `double`, which is slow to emulate.
fn devices<T: Float>() -> &'static [Ops] {
    static DEVICES: LazyLock<[Vec<Ops>; 2]> = LazyLock::new(|| [true, false].map(open));
    &DEVICES[usize::from(size_of::<T>() == 8)]
}

fn open(core_webgpu: bool) -> Vec<Ops> {
    let settings = Device::builder().threads(3).core_webgpu(core_webgpu);
    let open = |backend| crate::open_or_skip(settings.clone().backend(backend));
    let backends = [Backend::Wasm, Backend::WebGpu, Backend::Cuda];
    backends.into_iter().filter_map(open).map(|device| Ops::new(&device)).collect()
}

fn wasm() -> &'static Ops {
    &devices::<f32>()[0]
}

/// Defines tests that run generic functions in each type.
macro_rules! in_both_types {
    ($($name:ident),*) => {$(
        mod $name {
            #[test]
            fn f32() {
                super::$name::<f32>();
            }

            #[test]
            fn f64() {
                super::$name::<f64>();
            }
        }
    )*};
}
use in_both_types;

/// Checks a property on each device, for the same `cases` inputs in every run. The first few
/// also run on the checker, where a race or a memory error fails the launch.
fn holds<T: Float, S: Strategy>(cases: u32, inputs: S, check: impl Fn(&Ops, S::Value)) {
    let checker = Ops::new(&Device::checker().unwrap());
    let checked = (size_of::<T>() == 4).then_some((&checker, 3));
    for (ops, cases) in devices::<T>().iter().map(|ops| (ops, cases)).chain(checked) {
        let config = Config {
            cases,
            rng_seed: RngSeed::Fixed(1),
            max_shrink_iters: 50,
            failure_persistence: None,
            ..Config::default()
        };
        let outcome = TestRunner::new(config).run(&inputs, |input| {
            check(ops, input);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| {
            panic!("on {}: {failure}", ops.device().properties().backend)
        });
    }
}

/// 0, 1, primes, and sizes at the edges of tiles.
fn size(most: usize) -> impl Strategy<Value = usize> + Clone {
    let sizes = [0, 1, 2, 3, 5, 7, 13, 16, 31, 32, 33, 64, 67, 131, 257, 1031, 8192, 8209, 40_009];
    select(sizes.into_iter().filter(|&size| size <= most).collect::<Vec<_>>())
}

/// A shape with one axis that may be long, and that axis.
fn shape_and_axis() -> impl Strategy<Value = (Vec<usize>, usize)> {
    let parts = (prop::collection::vec(size(33), 0..3), size(40_009), any::<prop::sample::Index>());
    let shapes = parts.prop_map(|(mut shape, length, place)| {
        let axis = place.index(shape.len() + 1);
        shape.insert(axis, length);
        (shape, axis)
    });
    shapes.prop_filter("too large", |(shape, _)| shape.iter().product::<usize>() < 150_000)
}

/// A tensor, and its elements on the host.
struct Input<T> {
    tensor: Tensor<T>,
    values: Vec<f64>,
}

impl<T: Float> Input<T> {
    fn new(ops: &Ops, shape: &[usize], values: impl IntoIterator<Item = f64>) -> Self {
        let rounded: Vec<T> = values.into_iter().map(T::from_f64).collect();
        let tensor = ops.tensor(shape, &rounded).unwrap();
        Self { tensor, values: rounded.into_iter().map(Into::into).collect() }
    }

    /// Numbers from `low` to `high`.
    fn random(ops: &Ops, shape: &[usize], seed: u64, [low, high]: [f64; 2]) -> Self {
        let (mut random, count) = (fastrand::Rng::with_seed(seed), shape.iter().product());
        Self::new(ops, shape, (0..count).map(|_| low + (high - low) * random.f64()))
    }
}

/// The right value, and the size of the terms that it came from, which bounds its rounding error.
type Expected = (f64, f64);

fn exactly(value: f64) -> Expected {
    (value, 0.0)
}

fn closely(value: f64) -> Expected {
    (value, value.abs())
}

fn total(terms: impl Iterator<Item = f64>) -> Expected {
    // Neumaier's correction, so that this is a reference for `f64` too.
    let (mut sum, mut lost, mut scale) = (0.0f64, 0.0, 0.0);
    for term in terms {
        let next = sum + term;
        lost += if sum.abs() > term.abs() { (sum - next) + term } else { (term - next) + sum };
        (sum, scale) = (next, scale + term.abs());
    }
    (if sum.is_finite() { sum + lost } else { sum }, scale)
}

#[track_caller]
fn assert_matches<T: Float>(
    result: Result<Tensor<T>>,
    shape: &[usize],
    expected: impl IntoIterator<Item = Expected>,
) {
    let result = result.unwrap();
    let backend = result.device().properties().backend;
    assert_eq!(result.shape(), shape);
    let epsilon = if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
    let expected: Vec<_> = expected.into_iter().collect();
    assert_eq!(result.len(), expected.len());
    for (i, (got, (want, scale))) in
        result.download().unwrap().into_iter().zip(expected).enumerate()
    {
        let got: f64 = got.into();
        let is_close = want.is_finite() && (got - want).abs() <= 16.0 * epsilon * scale;
        let is_right = is_close || got == want || got.is_nan() && want.is_nan();
        assert!(is_right, "on {backend}, element {i} is {got}, and should be {want}");
    }
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, message: &str) {
    match result {
        Err(Error::Shape(problem)) => assert!(problem.contains(message), "{problem}"),
        other => panic!("{other:?}"),
    }
}

/// Each line along `axis`, as the indexes of its elements.
fn lines(shape: &[usize], axis: usize) -> impl Iterator<Item = Vec<usize>> {
    let [outer, inner] =
        [&shape[..axis], &shape[axis + 1..]].map(|axes| axes.iter().product::<usize>());
    let length = shape[axis];
    let line = move |o, i| (0..length).map(|at| (o * length + at) * inner + i).collect();
    (0..outer).flat_map(move |o| (0..inner).map(move |i| line(o, i)))
}

/// NumPy's `maximum`.
fn maximum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { a.max(b) }
}

#[test]
fn a_tensor_must_fit_its_shape() {
    let ops = wasm();
    assert_refused(ops.tensor(&[2, 2], &[1.0f32]), "has 4 elements, and 1 were given");
    assert_refused(ops.zeros::<f32>(&[usize::MAX, 0, usize::MAX]), "past the limit");
    let six = ops.zeros::<f32>(&[6]).unwrap();
    assert_refused(six.item(), "needs one element");
    assert_eq!(six.reshape(&[3, 2]).unwrap().shape(), [3, 2]);
}
