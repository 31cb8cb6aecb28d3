use std::f64::consts::PI;

use cuda2wasm::ops::BatchNorm;

use super::*;

in_both_types!(arithmetic, activations, softmax, softmax_of_extremes, batch_norm);

fn arithmetic<T: Float>() {
    holds::<T, _>(16, (shape_and_axis(), any::<u64>()), |ops, ((shape, _), seed)| {
        let a = Input::<T>::random(ops, &shape, seed, [-9.0, 9.0]);
        let b = Input::<T>::random(ops, &shape, !seed, [0.5, 3.0]);
        let check = |result, of: fn(f64, f64) -> f64| {
            assert_matches(
                result,
                &shape,
                a.values.iter().zip(&b.values).map(|(&a, &b)| closely(of(a, b))),
            );
        };
        check(ops.add(&a.tensor, &b.tensor), |a, b| a + b);
        check(ops.subtract(&a.tensor, &b.tensor), |a, b| a - b);
        check(ops.multiply(&a.tensor, &b.tensor), |a, b| a * b);
        check(ops.divide(&a.tensor, &b.tensor), |a, b| a / b);
    });
}

/// The normal distribution's function, by its series: 1/2 + φ(x) (x + x³/3 + x⁵/15 + ...).
fn normal_below(x: f64) -> f64 {
    let terms = (1..200)
        .scan(x, |term, n| Some(std::mem::replace(term, *term * x * x / f64::from(2 * n + 1))));
    0.5 + total(terms).0 * (-x * x / 2.0).exp() / (2.0 * PI).sqrt()
}

fn activations<T: Float>() {
    holds::<T, _>(12, (size(1031), any::<u64>()), |ops, (count, seed)| {
        let mut values = Input::<T>::random(ops, &[count], seed, [-5.0, 5.0]).values;
        values.iter_mut().skip(4).step_by(50).for_each(|value| *value = f64::NAN);
        let x = Input::<T>::new(ops, &[count], values);
        let check = |result, of: fn(f64) -> Expected| {
            assert_matches(result, &[count], x.values.iter().map(|&x| of(x)));
        };
        check(ops.relu(&x.tensor), |x| exactly(maximum(x, 0.0)));
        check(ops.gelu(&x.tensor), |x| (x * normal_below(x), x.abs()));
        check(ops.gelu_tanh(&x.tensor), |x| {
            (0.5 * x * (1.0 + ((2.0 / PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh()), x.abs())
        });
    });
}

fn check_softmax<T: Float>(ops: &Ops, x: &Input<T>, axis: usize) {
    let (shape, mut expected) = (x.tensor.shape(), vec![exactly(0.0); x.values.len()]);
    for line in lines(shape, axis) {
        let most = line.iter().map(|&i| x.values[i]).fold(f64::NEG_INFINITY, maximum);
        let power = |i: usize| (x.values[i] - most).exp();
        let sum = total(line.iter().map(|&i| power(i))).0;
        line.iter().for_each(|&i| expected[i] = closely(power(i) / sum));
    }
    assert_matches(ops.softmax(&x.tensor, axis), shape, expected);
}

fn softmax<T: Float>() {
    holds::<T, _>(40, (shape_and_axis(), any::<u64>()), |ops, ((shape, axis), seed)| {
        check_softmax(ops, &Input::<T>::random(ops, &shape, seed, [995.0, 1005.0]), axis);
    });
}

fn softmax_of_extremes<T: Float>() {
    const MASK: f64 = f64::NEG_INFINITY;
    for ops in devices::<T>() {
        for length in [3, 300, 8209] {
            let rows = [[1.0, MASK], [MASK, MASK], [f64::NAN, 1.0], [f64::INFINITY, 1.0]];
            let row = |[last, others]: [f64; 2]| vec![others; length - 1].into_iter().chain([last]);
            check_softmax(
                ops,
                &Input::<T>::new(ops, &[4, length], rows.into_iter().flat_map(row)),
                1,
            );
        }
    }
}

fn batch_norm<T: Float>() {
    holds::<T, _>(
        24,
        (size(67), size(13), size(67), any::<u64>()),
        |ops, (batch, channels, pixels, seed)| {
            let shape = [batch, channels, pixels];
            let x = Input::<T>::random(ops, &shape, seed, [1.0, 5.0]);
            let channel = |i: usize| i / pixels % channels;
            let moments: Vec<_> = (0..channels)
                .map(|c| {
                    let own = x.values.iter().enumerate().filter(|&(i, _)| channel(i) == c);
                    reduce::moments(&own.map(|(_, &x)| x).collect::<Vec<_>>(), 0)
                })
                .collect();
            let (mean, variance) = ops.batch_statistics(&x.tensor).unwrap();
            assert_matches(Ok(mean), &[channels], moments.iter().map(|it| closely(it.0)));
            assert_matches(Ok(variance), &[channels], moments.iter().map(|it| closely(it.1)));

            let [mean, variance, scale, bias] =
                [1, 2, 3, 4].map(|n| Input::<T>::random(ops, &[channels], seed ^ n, [0.5, 2.0]));
            let expected = x.values.iter().enumerate().map(|(i, x)| {
                let [mean, variance, scale, bias] =
                    [&mean, &variance, &scale, &bias].map(|it| it.values[channel(i)]);
                total([(x - mean) / (variance + 0.25).sqrt() * scale, bias].into_iter())
            });
            let [mean, variance, scale, bias] =
                [&mean, &variance, &scale, &bias].map(|it| &it.tensor);
            let norm = BatchNorm { mean, variance, scale, bias, epsilon: T::from_f64(0.25) };
            assert_matches(ops.batch_norm(&x.tensor, norm), &shape, expected);
        },
    );
}

#[test]
fn shapes_are_checked() {
    let ops = wasm();
    let [wide, tall, two] =
        [&[2, 3][..], &[3, 2], &[2]].map(|shape| ops.zeros::<f32>(shape).unwrap());
    assert_refused(
        ops.add(&wide, &tall),
        "`add` needs equal shapes, and was given [2, 3] and [3, 2]",
    );
    assert_refused(ops.softmax(&wide, 2), "has no axis 2");
    let norm = BatchNorm { mean: &two, variance: &two, scale: &two, bias: &two, epsilon: 0.0 };
    assert_refused(ops.batch_norm(&wide, norm), "needs a mean of [3], and was given [2]");
}
