use cuda2wasm::ops::{Gemm, Layout};

use super::*;

in_both_types!(gemm, transpose);

/// A layout with gaps, and the elements that it needs.
fn spread_out(
    rows: usize,
    columns: usize,
    batch: usize,
    (transposed, gap): (bool, usize),
) -> (Layout, usize) {
    let (lines, width) = if transposed { (columns, rows) } else { (rows, columns) };
    let (stride, offset) = (width + gap, gap);
    let step = lines * stride + gap;
    (Layout { offset, step, stride, transposed }, offset + batch * step)
}

fn place(layout: Layout, matrix: usize, row: usize, column: usize) -> usize {
    let (line, along) = if layout.transposed { (column, row) } else { (row, column) };
    layout.offset + matrix * layout.step + line * layout.stride + along
}

fn gemm<T: Float>() {
    let sizes = [size(2), size(257), size(257), size(257)];
    let sizes = sizes.prop_filter("too large", |sizes| sizes.iter().product::<usize>() < 1_200_000);
    let storage = || (any::<bool>(), 0..3usize);
    let factor = || select(vec![0.0, 1.0, -0.75, 2.5]);
    let inputs = (sizes, [storage(), storage(), storage()], [factor(), factor()], any::<u64>());
    holds::<T, _>(60, inputs, |ops, ([batch, m, n, k], storages, [alpha, beta], seed)| {
        let (a_layout, a_len) = spread_out(m, k, batch, storages[0]);
        let (b_layout, b_len) = spread_out(k, n, batch, storages[1]);
        let (c_layout, c_len) = spread_out(m, n, batch, storages[2]);
        // What must not be read is NaN.
        let input = |len, seed, factor: f64| {
            Input::<T>::random(
                ops,
                &[len],
                seed,
                if factor == 0.0 { [f64::NAN; 2] } else { [-1.0, 1.0] },
            )
        };
        let (a, b) = (input(a_len, seed, alpha), input(b_len, seed ^ 1, alpha));
        let mut c = input(c_len, seed ^ 2, beta);

        let mut expected: Vec<_> = c.values.iter().copied().map(exactly).collect();
        for (at, i, j) in (0..batch * m * n).map(|index| (index / n / m, index / n % m, index % n))
        {
            let product = |p| {
                alpha * a.values[place(a_layout, at, i, p)] * b.values[place(b_layout, at, p, j)]
            };
            let out = place(c_layout, at, i, j);
            let before = (beta != 0.0).then(|| beta * c.values[out]);
            expected[out] = total((0..k).filter(|_| alpha != 0.0).map(product).chain(before));
        }
        let (alpha, beta) = (T::from_f64(alpha), T::from_f64(beta));
        let gemm = Gemm { batch, m, n, k, alpha, beta, a: a_layout, b: b_layout, c: c_layout };
        ops.gemm(&gemm, &a.tensor, &b.tensor, &mut c.tensor).unwrap();
        assert_matches(Ok(c.tensor), &[c_len], expected);
    });
}

fn transpose<T: Float>() {
    holds::<T, _>(
        24,
        (size(3), size(131), size(131), any::<u64>()),
        |ops, (batch, rows, columns, seed)| {
            let shape = [batch, rows, columns];
            let x = Input::<T>::random(ops, &shape, seed, [-1.0, 1.0]);
            let expected = lines(&shape, 1).flatten().map(|i| exactly(x.values[i]));
            assert_matches(ops.transpose(&x.tensor), &[batch, columns, rows], expected);
        },
    );
}

#[test]
fn one_matrix_serves_a_whole_batch() {
    for ops in devices::<f32>() {
        let batch = ops.tensor(&[2, 1, 2], &[1.0f32, 2.0, 3.0, 4.0]).unwrap();
        let column = ops.tensor(&[2, 1], &[10.0, 100.0]).unwrap();
        assert_matches(ops.matmul(&batch, &column), &[2, 1, 1], [210.0, 430.0].map(exactly));
        let outer = [10.0, 20.0, 100.0, 200.0, 30.0, 40.0, 300.0, 400.0];
        assert_matches(ops.matmul(&column, &batch), &[2, 2, 2], outer.map(exactly));
    }
}

#[test]
fn shapes_and_layouts_are_checked() {
    let ops = wasm();
    let [a, flat, mut c] =
        [&[2, 3][..], &[12], &[12]].map(|shape| ops.zeros::<f32>(shape).unwrap());
    assert_refused(ops.matmul(&a, &a), "was given [2, 3] and [2, 3]");
    assert_refused(ops.transpose(&flat), "needs two axes or more");
    let mut run = |gemm| ops.gemm(&gemm, &flat, &flat, &mut c);
    let (square, tight) = (Gemm::new(2, 2, 2), Layout::by_rows(2, 2));
    assert_refused(run(Gemm::new(2, 2, 7)), "`a` needs 14 elements, and has 12");
    assert_refused(
        run(Gemm { b: Layout { stride: 1, ..tight }, ..square }),
        "the stride of `b` is 1",
    );
    assert_refused(run(Gemm { c: Layout { offset: usize::MAX, ..tight }, ..square }), "`c` needs");
    assert_refused(run(Gemm { batch: 2, c: Layout { step: 3, ..tight }, ..square }), "overlap");
    run(Gemm { batch: 2, c: Layout { step: 2, stride: 4, ..tight }, ..square }).unwrap();
}
