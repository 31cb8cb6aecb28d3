use super::*;

in_both_types!(along_any_axis, special_values, variance_far_from_zero);

/// The mean and the variance, in two passes over distances from the first number.
pub(super) fn moments(values: &[f64], ddof: usize) -> (f64, f64) {
    let first = values.first().copied().unwrap_or_default();
    let offset = total(values.iter().map(|x| x - first)).0 / values.len() as f64;
    let squares = total(values.iter().map(|x| (x - first - offset).powi(2))).0;
    (first + offset, squares / values.len().saturating_sub(ddof) as f64)
}

fn check_reductions<T: Float>(ops: &Ops, x: &Input<T>, axis: Option<usize>) {
    let (mut shape, tensor) = (x.tensor.shape().to_vec(), &x.tensor);
    let lines: Vec<Vec<f64>> = match axis {
        Some(axis) => {
            lines(&shape, axis).map(|line| line.iter().map(|&i| x.values[i]).collect()).collect()
        }
        None => vec![x.values.clone()],
    };
    let length = match axis {
        Some(axis) => shape.remove(axis),
        None => shape.drain(..).product(),
    };
    let check = |result, of: &dyn Fn(&[f64]) -> Expected| {
        assert_matches(result, &shape, lines.iter().map(|line| of(line)));
    };
    let sum = |line: &[f64]| total(line.iter().copied());
    check(ops.sum(tensor, axis), &sum);
    check(ops.mean(tensor, axis), &|line| {
        (sum(line).0 / length as f64, sum(line).1 / length as f64)
    });
    check(ops.product(tensor, axis), &|line| {
        let product: f64 = line.iter().product();
        (product, product.abs() * (length as f64).sqrt())
    });
    check(ops.variance(tensor, axis, 0), &|line| closely(moments(line, 0).1));
    check(ops.standard_deviation(tensor, axis, 1), &|line| closely(moments(line, 1).1.sqrt()));
    if length == 0 {
        assert_refused(ops.max(tensor, axis), "there is no `max` of no elements");
        assert_refused(ops.min(tensor, axis), "there is no `min` of no elements");
    } else {
        let most = |line: &[f64], sign: f64| line.iter().map(|x| sign * x).reduce(maximum).unwrap();
        check(ops.max(tensor, axis), &|line| exactly(most(line, 1.0)));
        check(ops.min(tensor, axis), &|line| exactly(-most(line, -1.0)));
    }
}

fn along_any_axis<T: Float>() {
    let inputs = (shape_and_axis(), prop::bool::weighted(0.2), any::<u64>());
    holds::<T, _>(40, inputs, |ops, ((shape, axis), whole, seed)| {
        // Near 1 or -1, so that a product stays in range.
        let random = Input::<T>::random(ops, &shape, seed, [-0.02, 0.02]).values;
        let x = Input::<T>::new(
            ops,
            &shape,
            random.iter().map(|x| (x.abs() - 0.01).exp() * x.signum()),
        );
        check_reductions(ops, &x, (!whole).then_some(axis));
    });
}

fn special_values<T: Float>() {
    for ops in devices::<T>() {
        for length in [0, 1, 3, 8209] {
            let specials = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
            let row =
                |special, place| (0..length).map(move |i| if i == place { special } else { 1.0 });
            let rows = specials
                .iter()
                .flat_map(|&it| [0, length / 2, length.max(1) - 1].map(|at| row(it, at)));
            let x = Input::<T>::new(ops, &[9, length], rows.flatten());
            [Some(0), Some(1), None].into_iter().for_each(|axis| check_reductions(ops, &x, axis));
        }
    }
}

fn variance_far_from_zero<T: Float>() {
    for ops in devices::<T>() {
        let near = Input::<T>::random(ops, &[100_003], 1, [1e6 - 1.0, 1e6 + 1.0]);
        let after_outlier = [0.0].into_iter().chain(near.values[1..].iter().copied());
        for x in [&Input::new(ops, &[100_003], after_outlier), &near] {
            assert_matches(
                ops.variance(&x.tensor, None, 0),
                &[],
                [closely(moments(&x.values, 0).1)],
            );
        }
    }
}

/// A running sum in `f32` stops growing at 2²¹ here, a third of the way.
#[test]
fn the_sum_of_64m_floats_is_accurate() {
    let (ops, count) = (wasm(), 64 << 20);
    let mut x = ops.zeros(&[count]).unwrap();
    x.fill(0.1f32).unwrap();
    assert_matches(ops.sum(&x, None), &[], [closely(f64::from(0.1f32) * count as f64)]);
}
