use cuda2wasm::ops::Sliding;

use super::*;

in_both_types!(conv2d, max_pool2d);

#[derive(Clone, Debug)]
struct Geometry {
    image: [usize; 2],
    window: [usize; 2],
    sliding: Sliding,
}

impl Geometry {
    fn any() -> impl Strategy<Value = Self> {
        let parts = ([size(13), size(67)], [1..6usize, 1..8], [1..4usize, 1..4], [0..3usize, 0..4]);
        let geometries = parts.prop_map(|(image, window, stride, padding)| Self {
            image,
            window,
            sliding: Sliding { stride, padding },
        });
        let fitting = geometries
            .prop_filter("the window must fit", |it| it.output().iter().all(|&size| size > 0));
        // A block goes over this window in several rounds.
        let sliding = Sliding { stride: [1, 7], padding: [0, 2] };
        prop_oneof![6 => fitting, 1 => Just(Self { image: [2, 400], window: [1, 290], sliding })]
    }

    fn output(&self) -> [usize; 2] {
        [0, 1].map(|axis| {
            let starts = (0..).step_by(self.sliding.stride[axis]);
            let padded = self.image[axis] + 2 * self.sliding.padding[axis];
            starts.take_while(|start| start + self.window[axis] <= padded).count()
        })
    }

    /// The taps of an output's window that are inside the image, and their pixels.
    fn taps(&self, output: usize) -> impl Iterator<Item = (usize, usize)> {
        let (Sliding { stride, padding }, width) = (self.sliding, self.output()[1]);
        (0..self.window[0] * self.window[1]).filter_map(move |tap| {
            let y = (output / width * stride[0] + tap / self.window[1]).checked_sub(padding[0])?;
            let x = (output % width * stride[1] + tap % self.window[1]).checked_sub(padding[1])?;
            (y < self.image[0] && x < self.image[1]).then_some((tap, y * self.image[1] + x))
        })
    }
}

fn conv2d<T: Float>() {
    let inputs = (Geometry::any(), [size(2), size(3), size(13)], any::<bool>(), any::<u64>());
    holds::<T, _>(50, inputs, |ops, (geometry, [batch, channels, filters], biased, seed)| {
        let Geometry { image: [height, width], window, sliding } = geometry;
        let random = |shape: &[usize], n| Input::<T>::random(ops, shape, seed ^ n, [-1.0, 1.0]);
        let images = random(&[batch, channels, height, width], 1);
        let weights = random(&[filters, channels, window[0], window[1]], 2);
        let bias = biased.then(|| random(&[filters], 3));
        let [rows, columns] = geometry.output();
        let expected = (0..batch * filters * rows * columns).map(|index| {
            let (plane, output) = (index / (rows * columns), index % (rows * columns));
            let (n, f) = (plane / filters, plane % filters);
            let mut terms: Vec<f64> = bias.iter().map(|bias| bias.values[f]).collect();
            for c in 0..channels {
                let image = &images.values[(n * channels + c) * height * width..];
                let filter = &weights.values[(f * channels + c) * window[0] * window[1]..];
                terms.extend(geometry.taps(output).map(|(tap, pixel)| filter[tap] * image[pixel]));
            }
            total(terms.into_iter())
        });
        let result = ops.conv2d(
            &images.tensor,
            &weights.tensor,
            bias.as_ref().map(|it| &it.tensor),
            sliding,
        );
        assert_matches(result, &[batch, filters, rows, columns], expected);
    });
}

fn max_pool2d<T: Float>() {
    let inputs = (Geometry::any(), [size(2), size(3)], any::<u64>());
    holds::<T, _>(80, inputs, |ops, (geometry, [batch, channels], seed)| {
        let Geometry { image: [height, width], window, sliding } = geometry;
        let shape = [batch, channels, height, width];
        let mut values = Input::<T>::random(ops, &shape, seed, [-2.0, -1.0]).values;
        values.iter_mut().skip(7).step_by(101).for_each(|value| *value = f64::NAN);
        let images = Input::<T>::new(ops, &shape, values);
        let result = ops.max_pool2d(&images.tensor, window, sliding);
        if (0..2).any(|axis| 2 * sliding.padding[axis] > window[axis]) {
            return assert_refused(result, "more than half");
        }
        let [rows, columns] = geometry.output();
        let expected = (0..batch * channels * rows * columns).map(|index| {
            let image = &images.values[index / (rows * columns) * height * width..];
            let pixels = geometry.taps(index % (rows * columns)).map(|(_, pixel)| image[pixel]);
            exactly(pixels.fold(f64::NEG_INFINITY, maximum))
        });
        assert_matches(result, &[batch, channels, rows, columns], expected);
    });
}

#[test]
fn shapes_are_checked() {
    let ops = wasm();
    let [images, deep, flat] =
        [&[1, 1, 2, 2][..], &[1, 3, 1, 1], &[4]].map(|shape| ops.zeros::<f32>(shape).unwrap());
    let plain = Sliding::default();
    assert_refused(ops.conv2d(&flat, &images, None, plain), "needs images of four axes");
    assert_refused(
        ops.conv2d(&images, &deep, None, plain),
        "images of 1 channels, and weights of 3",
    );
    assert_refused(ops.conv2d(&images, &images, Some(&flat), plain), "needs a bias of [1]");
    assert_refused(ops.conv2d(&images, &images, None, Sliding::new(1, usize::MAX)), "too large");
    assert_refused(ops.max_pool2d(&images, [3, 1], plain), "does not fit an image of [2, 2]");
    assert_refused(ops.max_pool2d(&images, [1, 1], Sliding::new(0, 0)), "must be at least 1");
}
