//! Softmax and batch norm.

use super::reduce::{FIND_MOMENTS, Lines, MAX, MERGE_MOMENTS, SUM};
use super::{Float, Ops, Tensor, int};
use crate::{Result, Slice};

/// What [`Ops::batch_norm`] applies. Each tensor has the shape `[channels]`.
#[derive(Clone, Copy, Debug)]
pub struct BatchNorm<'a, T: Float> {
    /// What is subtracted.
    pub mean: &'a Tensor<T>,
    /// The square of what is divided by.
    pub variance: &'a Tensor<T>,
    /// What is then multiplied by.
    pub scale: &'a Tensor<T>,
    /// What is then added.
    pub bias: &'a Tensor<T>,
    /// What is added to the variance, usually `1e-5`.
    pub epsilon: T,
}

impl Ops {
    /// `exp(x)` over its sum along `axis`. Large numbers do not overflow, and `-inf` gives 0.
    pub fn softmax<T: Float>(&self, x: &Tensor<T>, axis: usize) -> Result<Tensor<T>> {
        const ROWS: &str = "softmax_rows";
        let lines = Lines::of(x.shape(), Some(axis))?;
        if self.suits_blocks::<T>(lines) && lines.length <= self.0.tiling::<T>(ROWS).span {
            let mut out = self.allocate::<T>(x.shape())?;
            self.launch::<T>(ROWS, &[lines.outer], (&**x, &mut *out, int(lines.length)))?;
            return Ok(out);
        }
        let powers = self.with_line("exp_minus_line", x, &self.reduce(MAX, x, lines)?, lines)?;
        self.with_line("divide_by_line", &powers, &self.reduce(SUM, &powers, lines)?, lines)
    }

    /// Runs a kernel on each element and the number for its line.
    fn with_line<T: Float>(
        &self,
        name: &'static str,
        x: &Tensor<T>,
        numbers: &Slice<T>,
        lines: Lines,
    ) -> Result<Tensor<T>> {
        let mut out = self.allocate::<T>(x.shape())?;
        let arguments =
            (&**x, numbers, &mut *out, int(x.len()), int(lines.length), int(lines.inner));
        self.launch::<T>(name, &[x.len()], arguments)?;
        Ok(out)
    }

    /// `(x - mean) / sqrt(variance + epsilon) * scale + bias`, where `x` is `[batch, channels, ...]`.
    ///
    /// For training, take the mean and variance from [`batch_statistics`](Self::batch_statistics).
    pub fn batch_norm<T: Float>(&self, x: &Tensor<T>, norm: BatchNorm<T>) -> Result<Tensor<T>> {
        let Lines { length: channels, inner, .. } = Lines::of(x.shape(), Some(1))?;
        let BatchNorm { mean, variance, scale, bias, epsilon } = norm;
        for (name, given) in
            [("mean", mean), ("variance", variance), ("scale", scale), ("bias", bias)]
        {
            let given = given.shape();
            require!(
                given == [channels],
                "`batch_norm` needs a {name} of [{channels}], and was given {given:?}"
            );
        }
        let mut out = self.allocate::<T>(x.shape())?;
        let [count, channels, inner] = [x.len(), channels, inner].map(int);
        let [x, mean, variance, scale, bias] = [x, mean, variance, scale, bias].map(|it| &**it);
        let arguments =
            (x, mean, variance, scale, bias, epsilon, &mut *out, count, channels, inner);
        self.launch::<T>("batch_norm", &[x.len()], arguments)?;
        Ok(out)
    }

    /// The mean and the population variance of each channel of `[batch, channels, ...]`.
    pub fn batch_statistics<T: Float>(&self, x: &Tensor<T>) -> Result<(Tensor<T>, Tensor<T>)> {
        let Lines { outer: batch, length: channels, inner: pixels } =
            Lines::of(x.shape(), Some(1))?;
        let across_batch = Lines { outer: 1, length: batch, inner: channels };
        let moments = if pixels == 1 {
            self.reduce(FIND_MOMENTS, x, across_batch)?
        } else {
            let images = Lines { outer: batch * channels, length: pixels, inner: 1 };
            self.reduce(MERGE_MOMENTS, &self.reduce(FIND_MOMENTS, x, images)?, across_batch)?
        };
        let mut mean = self.allocate::<T>(&[channels])?;
        self.launch::<T>("mean_of_moments", &[channels], (&moments, &mut *mean, int(channels)))?;
        let variance = self.finish("variance_of_moments", &moments, channels, batch * pixels)?;
        Ok((mean, Tensor::new(variance, &[channels])?))
    }
}
