//! The variables through which control flow passes values in a step.

use cuda2wasm_ir::Value;
use smallvec::SmallVec;

use super::simd::Vectors;
use super::step::Step;
use crate::code::{Node, Pure, Ty, Var};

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
            for row in self.rows_of(value) {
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

    /// Passes `sources` on and receives them, so that what is known about them is kept.
    pub fn forward(&mut self, merge: &Merge, sources: &[Value]) {
        let passed: Vec<_> = merge.0.iter().map(|m| self.get(sources[m.index], m.row)).collect();
        for (&Merged { value, row, ref vars, .. }, source) in merge.0.iter().zip(passed) {
            let (shape, ty) = (self.shape(value), self.ty(value));
            let parts = self.simd.parts(&source, shape, ty);
            self.simd.code.set_all(vars, &parts);
            let lanes = self.simd.assemble(parts, shape, ty);
            self.rows[row].values.insert(value, lanes);
        }
    }

    /// Copies the vectors in a way that an engine keeps. It would otherwise give them one home on
    /// both sides, and spill them in a hot loop because a rare one lacks registers.
    pub fn detach(&mut self, merge: &Merge) {
        for &var in merge.0.iter().flat_map(|merged| &merged.vars) {
            let value = self.simd.code.get(var);
            if self.simd.code.ty(value) == Ty::V128 {
                let copy = self.simd.code.pure(Pure::I8x16AvgrU, &[value, value]);
                self.simd.code.set(var, copy);
            }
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
