//! The variables through which control flow passes values in a step.

use cuda2wasm_ir::Value;
use smallvec::SmallVec;

use super::simd::Vectors;
use super::step::Step;
use crate::code::{Node, Var};

/// Variables for some values, each in the form of its shape.
pub struct Merge(Vec<Merged>);

#[derive(Clone)]
struct Merged {
    /// Its place among the values.
    index: usize,
    value: Value,
    row: usize,
    vars: SmallVec<[Var; 8]>,
}

impl Merge {
    /// The values whose places pass `test`, and the others.
    pub fn partition(&self, test: impl Fn(usize) -> bool) -> (Self, Self) {
        let (chosen, others) = self.0.iter().cloned().partition(|merged| test(merged.index));
        (Self(chosen), Self(others))
    }
}

impl Step<'_> {
    /// Variables for `values`, which start as zero.
    pub fn merge(&mut self, values: &[Value]) -> Merge {
        let mut merged = Vec::new();
        for (index, &value) in values.iter().enumerate() {
            let zeros = self.simd.zeros(self.ty(value));
            let parts = self.simd.parts(&zeros, self.shape(value), self.ty(value));
            // In this order, Cranelift fits the sums of two rows into its sixteen registers.
            for row in self.rows_of(value).rev() {
                let vars = parts.iter().map(|&part| self.simd.code.var_with(part)).collect();
                merged.push(Merged { index, value, row, vars });
            }
        }
        Merge(merged)
    }

    /// Passes `sources` on, in all lanes or only in those of `mask`.
    pub fn pass(&mut self, merge: &Merge, sources: &[Value], mask: Option<&[Node]>) {
        for &Merged { index, value, row, ref vars } in &merge.0 {
            if self.source.constants.is_undefined(sources[index]) {
                continue;
            }
            let source = self.get(sources[index], row);
            let mut parts = self.simd.parts(&source, self.shape(value), self.ty(value));
            if let Some(mask) = mask {
                let others: Vectors = vars.iter().map(|&var| self.simd.code.get(var)).collect();
                parts = self.simd.blend(mask, &parts, &others);
            }
            self.simd.code.set_all(vars, &parts);
        }
    }

    /// Defines the merged values as what was last passed.
    pub fn receive(&mut self, merge: &Merge) {
        for &Merged { value, row, ref vars, .. } in &merge.0 {
            let parts = vars.iter().map(|&var| self.simd.code.get(var)).collect();
            let lanes = self.simd.assemble(parts, self.shape(value), self.ty(value));
            self.rows[row].values.insert(value, lanes);
        }
    }
}
