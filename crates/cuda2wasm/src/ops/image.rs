//! Convolution and pooling, of `[batch, channels, height, width]`.

use super::{Float, MAX_ELEMENTS, Ops, Tensor, int};
use crate::{Error, Result};

/// With fewer filters than this, a thread that takes several at once would mostly work in vain.
const FEW_FILTERS: usize = 3;

/// The kernels' `Slide`: the input, output, window, stride and padding along one axis.
type Slide = [i32; 5];

/// How a window moves over an image. Each pair is down, then across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sliding {
    /// The pixels from one window to the next.
    pub stride: [usize; 2],
    /// The pixels that are added on each side.
    pub padding: [usize; 2],
}

impl Sliding {
    /// The same in both directions.
    pub fn new(stride: usize, padding: usize) -> Self {
        Self { stride: [stride; 2], padding: [padding; 2] }
    }

    /// The output's height and width, and the slide along each.
    fn over(self, image: [usize; 2], window: [usize; 2]) -> Result<([usize; 2], [Slide; 2])> {
        let Self { stride, padding } = self;
        let padded = [0, 1].map(|axis| padding[axis].saturating_mul(2).saturating_add(image[axis]));
        for axis in 0..2 {
            require!(stride[axis] > 0, "a stride must be at least 1, and this one is {stride:?}");
            require!(padded[axis] <= MAX_ELEMENTS, "a padding of {padding:?} is too large");
            require!(
                (1..=padded[axis]).contains(&window[axis]),
                "a window of {window:?} does not fit an image of {padded:?}, with its padding"
            );
        }
        let output = [0, 1].map(|axis| (padded[axis] - window[axis]) / stride[axis] + 1);
        let slide = |axis: usize| {
            let stride = stride[axis].min(padded[axis]);
            [image[axis], output[axis], window[axis], stride, padding[axis]].map(int)
        };
        Ok((output, [0, 1].map(slide)))
    }
}

/// A stride of 1, and no padding.
impl Default for Sliding {
    fn default() -> Self {
        Self::new(1, 0)
    }
}

impl Ops {
    /// Convolves `[batch, channels, height, width]` with `weights` of `[filters, channels, height,
    /// width]`, and adds a `bias` of `[filters]`.
    ///
    /// As in PyTorch, the filters are not flipped and the padding is zeros.
    ///
    /// ```
    /// use cuda2wasm::ops::{Ops, Sliding};
    ///
    /// let ops = Ops::new(&cuda2wasm::Device::wasm()?);
    /// let image = ops.tensor(&[1, 1, 2, 3], &[1.0f32, 2.0, 4.0, 8.0, 16.0, 32.0])?;
    /// let edges = ops.tensor(&[1, 1, 1, 2], &[-1.0, 1.0])?;
    /// let out = ops.conv2d(&image, &edges, None, Sliding::default())?;
    /// assert_eq!(out.shape(), [1, 1, 2, 2]);
    /// assert_eq!(out.download()?, [1.0, 2.0, 8.0, 16.0]);
    /// # Ok::<(), cuda2wasm::Error>(())
    /// ```
    pub fn conv2d<T: Float>(
        &self,
        images: &Tensor<T>,
        weights: &Tensor<T>,
        bias: Option<&Tensor<T>>,
        sliding: Sliding,
    ) -> Result<Tensor<T>> {
        let [batch, channels, image @ ..] = four_axes("conv2d", "images", images)?;
        let [filters, depth, window @ ..] = four_axes("conv2d", "weights", weights)?;
        require!(
            depth == channels,
            "`conv2d` was given images of {channels} channels, and weights of {depth}"
        );
        let Some(bias) = bias else {
            return self.conv2d(images, weights, Some(&self.zeros(&[filters])?), sliding);
        };
        require!(
            bias.shape() == [filters],
            "`conv2d` needs a bias of [{filters}], and was given {:?}",
            bias.shape()
        );
        let ([height, width], [down, across]) = sliding.over(image, window)?;
        let mut out = self.allocate::<T>(&[batch, filters, height, width])?;
        let dealt = self.deal(images, batch * channels, down, across)?;
        let arguments =
            (&*dealt, &**weights, &**bias, &mut *out, int(channels), int(filters), down, across);
        let name = if filters < FEW_FILTERS { "conv2d_by_filter" } else { "conv2d" };
        self.launch::<T>(name, &[batch, filters, height * width], arguments)?;
        Ok(out)
    }

    /// Padded images, in the order in which the kernels of a convolution read them.
    fn deal<T: Float>(
        &self,
        images: &Tensor<T>,
        planes: usize,
        down: Slide,
        across: Slide,
    ) -> Result<Tensor<T>> {
        let hands = |slide: Slide| {
            let [_, output, window, stride, _] = slide.map(|size| size as usize);
            (stride.min(window), output + (window - 1) / stride)
        };
        let [(hands_down, rows), (hands_across, columns)] = [down, across].map(hands);
        let mut out = self.allocate::<T>(&[planes, hands_down, hands_across, rows, columns])?;
        let extents = [planes * hands_down * hands_across, rows, columns];
        self.launch::<T>("deal", &extents, (&**images, &mut *out, down, across))?;
        Ok(out)
    }

    /// The greatest pixel in each `window` of `[batch, channels, height, width]`, or NaN if it has one.
    ///
    /// The padding never wins, and may be at most half of the window.
    pub fn max_pool2d<T: Float>(
        &self,
        images: &Tensor<T>,
        window: [usize; 2],
        sliding: Sliding,
    ) -> Result<Tensor<T>> {
        let [batch, channels, image @ ..] = four_axes("max_pool2d", "images", images)?;
        let padding = sliding.padding;
        require!(
            (0..2).all(|axis| padding[axis] <= window[axis] / 2),
            "a padding of {padding:?} is more than half of a window of {window:?}"
        );
        let ([height, width], [down, across]) = sliding.over(image, window)?;
        let mut out = self.allocate::<T>(&[batch, channels, height, width])?;
        let extents = [batch * channels, height, width];
        self.launch::<T>("max_pool2d", &extents, (&**images, &mut *out, down, across))?;
        Ok(out)
    }
}

fn four_axes<T: Float>(name: &str, role: &str, x: &Tensor<T>) -> Result<[usize; 4]> {
    let shape = x.shape();
    let wrong = |_| format!("`{name}` needs {role} of four axes, and was given {shape:?}");
    shape.try_into().map_err(wrong).map_err(Error::Shape)
}
