//! Arithmetic and activations.

use super::{Float, Ops, Tensor, int};
use crate::Result;

impl Ops {
    /// `a + b`, of the same shape.
    pub fn add<T: Float>(&self, a: &Tensor<T>, b: &Tensor<T>) -> Result<Tensor<T>> {
        self.binary("add", a, b)
    }

    /// `a - b`, of the same shape.
    pub fn subtract<T: Float>(&self, a: &Tensor<T>, b: &Tensor<T>) -> Result<Tensor<T>> {
        self.binary("subtract", a, b)
    }

    /// `a * b`, element by element, of the same shape.
    pub fn multiply<T: Float>(&self, a: &Tensor<T>, b: &Tensor<T>) -> Result<Tensor<T>> {
        self.binary("multiply", a, b)
    }

    /// `a / b`, of the same shape.
    pub fn divide<T: Float>(&self, a: &Tensor<T>, b: &Tensor<T>) -> Result<Tensor<T>> {
        self.binary("divide", a, b)
    }

    /// `max(x, 0)`. A NaN stays one.
    pub fn relu<T: Float>(&self, x: &Tensor<T>) -> Result<Tensor<T>> {
        self.unary("relu", x)
    }

    /// `x * (1 + erf(x / √2)) / 2`.
    pub fn gelu<T: Float>(&self, x: &Tensor<T>) -> Result<Tensor<T>> {
        self.unary("gelu", x)
    }

    /// GPT-2's approximation of GELU: `x * (1 + tanh(√(2/π) * (x + 0.044715 x³))) / 2`.
    pub fn gelu_tanh<T: Float>(&self, x: &Tensor<T>) -> Result<Tensor<T>> {
        self.unary("gelu_tanh", x)
    }

    fn unary<T: Float>(&self, name: &'static str, x: &Tensor<T>) -> Result<Tensor<T>> {
        let mut out = self.allocate::<T>(x.shape())?;
        self.launch::<T>(name, &[x.len()], (&**x, &mut *out, int(x.len())))?;
        Ok(out)
    }

    fn binary<T: Float>(
        &self,
        name: &'static str,
        a: &Tensor<T>,
        b: &Tensor<T>,
    ) -> Result<Tensor<T>> {
        let (shape, other) = (a.shape(), b.shape());
        require!(
            shape == other,
            "`{name}` needs equal shapes, and was given {shape:?} and {other:?}"
        );
        let mut out = self.allocate::<T>(shape)?;
        self.launch::<T>(name, &[a.len()], (&**a, &**b, &mut *out, int(a.len())))?;
        Ok(out)
    }
}
