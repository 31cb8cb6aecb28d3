//! What two devices left, number by number.

use std::fmt;
use std::iter::zip;

use anyhow::Result;
use cuda2wasm_format::{DataType, Scalar};
use cuda2wasm_runtime::Element;
use serde::Serialize;

use crate::Bindings;
use crate::values::number;

/// A copy of a buffer or variable.
pub(super) struct Snapshot {
    name: String,
    element: DataType,
    bytes: Vec<u8>,
}

impl Snapshot {
    pub fn of<T: Element>(name: &str, values: &[T]) -> Self {
        let element = DataType::Scalar(T::SCALAR.unwrap_or(Scalar::U8));
        Self { name: name.into(), element, bytes: bytemuck::cast_slice(values).into() }
    }
}

/// A copy of all that a kernel can write.
pub(super) fn snapshots(bindings: &Bindings) -> Result<Vec<Snapshot>> {
    bindings.results(|name, array| {
        let (element, bytes) = (array.shown_element(), array.buffer.download()?);
        Ok(Snapshot { name: name.into(), element, bytes })
    })
}

/// The largest errors, and the first number past the tolerance.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Comparison {
    pub absolute: f64,
    /// Among numbers that are not expected to be zero.
    pub relative: f64,
    pub first: Option<Difference>,
}

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Difference {
    name: String,
    index: usize,
    /// The way to the number inside a struct, such as `.velocity.x`.
    field: String,
    expected: String,
    actual: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, index, field, expected, actual } = self;
        write!(f, "{name}[{index}]{field} is {actual}, expected {expected}")
    }
}

/// A number inside an element.
struct Leaf {
    path: String,
    offset: usize,
    scalar: Scalar,
}

/// Leaves out padding, and pointers, which differ from device to device.
fn leaves(ty: &DataType, path: String, offset: u32) -> Vec<Leaf> {
    match ty {
        &DataType::Scalar(scalar) => vec![Leaf { path, offset: offset as usize, scalar }],
        DataType::Pointer { .. } | DataType::Opaque(_) => Vec::new(),
        DataType::Array { element, length } => (0..*length)
            .flat_map(|at| leaves(element, format!("{path}[{at}]"), offset + at * element.size()))
            .collect(),
        DataType::Struct(layout) => (layout.fields.iter())
            .flat_map(|it| leaves(&it.ty, format!("{path}.{}", it.name), offset + it.offset))
            .collect(),
    }
}

/// Integers must be equal. A float may be off by `tolerance * (1 + abs(expected))`.
pub(super) fn all(expected: &[Snapshot], actual: &[Snapshot], tolerance: f64) -> Comparison {
    let mut comparison = Comparison::default();
    for (Snapshot { name, element, bytes }, actual) in zip(expected, actual) {
        let (leaves, size) = (leaves(element, String::new(), 0), element.size().max(1) as usize);
        let elements = zip(bytes.chunks_exact(size), actual.bytes.chunks_exact(size));
        for (index, (want, got)) in elements.enumerate().filter(|(_, (want, got))| want != got) {
            for &Leaf { ref path, offset, scalar } in &leaves {
                let [want, got] = [want, got].map(|it| &it[offset..][..scalar.size() as usize]);
                if !comparison.admits(scalar, want, got, tolerance) && comparison.first.is_none() {
                    let [expected, actual] = [want, got].map(|bytes| number::show(scalar, bytes));
                    let (name, field) = (name.clone(), path.clone());
                    comparison.first = Some(Difference { name, index, field, expected, actual });
                }
            }
        }
    }
    comparison
}

impl Comparison {
    /// Counts one number's error in, and tells whether it is within the tolerance.
    fn admits(&mut self, scalar: Scalar, want: &[u8], got: &[u8], tolerance: f64) -> bool {
        let [expected, actual] = [want, got].map(|bytes| number::approximate(scalar, bytes));
        if want == got || (expected.is_nan() && actual.is_nan()) {
            return true;
        }
        let finite = expected.is_finite() && actual.is_finite();
        let error = if finite { (actual - expected).abs() } else { f64::INFINITY };
        self.absolute = self.absolute.max(error);
        if expected != 0.0 {
            self.relative = self.relative.max(if finite { error / expected.abs() } else { error });
        }
        scalar.is_float() && finite && error <= tolerance * (1.0 + expected.abs())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare<T: Element>(expected: &[T], actual: &[T]) -> Comparison {
        all(&[Snapshot::of("x", expected)], &[Snapshot::of("x", actual)], 0.25)
    }

    #[test]
    fn the_tolerance_is_absolute_and_relative() {
        let within = compare(&[0.0, 100.0, f32::NAN, -0.0], &[0.25, 125.0, -f32::NAN, 0.0]);
        assert_eq!(within, Comparison { absolute: 25.0, relative: 0.25, first: None });
        let past = compare(&[1.0f32, 1.0, 1.0], &[1.5, 1.75, 3.0]);
        assert_eq!(past.first.unwrap().to_string(), "x[1] is 1.75, expected 1");
        assert_eq!(past.absolute, 2.0);
    }

    #[test]
    fn integers_and_special_values_must_match() {
        assert!(compare(&[u64::MAX], &[u64::MAX - 1]).first.is_some());
        for (expected, actual) in [(f32::INFINITY, f32::MAX), (1.0, f32::NAN), (f32::NAN, 1.0)] {
            let comparison = compare(&[expected], &[actual]);
            assert!(comparison.first.is_some() && comparison.absolute.is_infinite());
        }
    }
}
