//! Computes addresses, and whatever else needs only the low half of an `I64`, in `I32`.
//!
//! Such a value gets an `I32` twin beside its definition. The original then usually dies.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use cuda2wasm_format::abi::MEMORY_LIMIT;
use cuda2wasm_ir::{
    BinaryOp, Block, Builder, Conversion, Function, Inst, Op, Span, Type, UnaryOp, Value,
};

use super::Context;
use crate::analysis::{Expr, Exprs, Graph, for_each_merge};
use crate::edit::{Replacements, Types, rewrite};

pub fn run(function: &mut Function, _: &Context) -> bool {
    let far = keep_far_offsets_wide(function);
    let Some(demand) = Demand::new(function) else { return far };
    let mut narrower = Narrower {
        demand,
        types: &mut function.types,
        twins: SecondaryMap::new(),
        wraps: Replacements::default(),
    };
    narrower.block(&mut function.body, &[], function.span);
    narrower.wraps.apply(function);
    true
}

/// Adds an offset whose constant part is larger than any memory to the pointer's 64-bit address,
/// so that the result is wild and does not wrap back into a buffer.
fn keep_far_offsets_wide(function: &mut Function) -> bool {
    let (mut constant_parts, mut changed) = (SecondaryMap::<Value, i64>::new(), false);
    let exprs = Exprs::new(function);
    rewrite(&mut function.body, &mut function.types, &mut |builder, inst| {
        let part = |value: Value| constant_parts[value];
        let own = match Expr::of(&inst, builder.types) {
            Some(Expr::Const(value)) if value.ty() == Type::I64 => value.signed(),
            Some(Expr::Binary(op, a, b)) => match (op, exprs.constant(b)) {
                (BinaryOp::Add, _) => part(a).wrapping_add(part(b)),
                (BinaryOp::Sub, _) => part(a).wrapping_sub(part(b)),
                (BinaryOp::Mul, Some(factor)) => part(a).wrapping_mul(factor.signed()),
                (BinaryOp::Shl, Some(count)) => part(a).unbounded_shl(count.bits() as u32),
                _ => 0,
            },
            Some(Expr::PtrAdd(pointer, bytes))
                if part(bytes).unsigned_abs() >= MEMORY_LIMIT.into() =>
            {
                let address = builder.convert(Conversion::PtrToInt, pointer, Type::I64);
                let sum = builder.binary(BinaryOp::Add, address, bytes);
                let op = Op::Convert(Conversion::IntToPtr);
                changed = true;
                return builder.insts.push(Inst::new(op, &[sum], &inst.results, inst.span));
            }
            _ => 0,
        };
        if own != 0 {
            constant_parts[inst.result()] = own;
        }
        builder.insts.push(inst);
    });
    changed
}

/// The arguments whose low halves alone decide the low half of an `I64` result, if any do.
fn low_inputs<'a>(inst: &'a Inst, types: &Types) -> Option<&'a [Value]> {
    use BinaryOp::*;
    let inputs = match inst.op {
        // An `I32` shift also reads a 32-bit count, and shifts everything out past its width.
        Op::Binary(Add | Sub | Mul | And | Or | Xor | Shl) | Op::Unary(UnaryOp::Not) => {
            &inst.args[..]
        }
        Op::Select => &inst.args[1..],
        _ => return None,
    };
    (types[inst.result()] == Type::I64).then_some(inputs)
}

/// The argument of which an instruction reads only the low half.
fn truncated(inst: &Inst, types: &Types) -> Option<Value> {
    match inst.op {
        Op::Convert(Conversion::Wrap) => Some(inst.args[0]),
        Op::PtrAdd if types[inst.args[1]] == Type::I64 => Some(inst.args[1]),
        _ => None,
    }
}

/// Which values get a twin, and how.
struct Demand {
    /// Their twin is computed from their inputs' twins.
    recomputed: EntitySet<Value>,
    /// They have a twin, which unless it is recomputed is a `Wrap`.
    low: EntitySet<Value>,
}

impl Demand {
    fn new(function: &Function) -> Option<Self> {
        let types = &function.types;
        let (mut inputs, mut linear_inputs) = (Graph::default(), Graph::default());
        let (mut wide, mut low, mut offsets) = (function.body.yields.clone(), vec![], vec![]);
        let mut edges = Vec::new();
        function.body.walk(&mut |inst| {
            if let Some(value) = truncated(inst, types) {
                low.push(value);
                offsets.extend((inst.op == Op::PtrAdd).then_some(value));
            } else if let Some(args) = low_inputs(inst, types) {
                use BinaryOp::*;
                let is_linear = matches!(inst.op, Op::Binary(Add | Sub | Mul | Shl));
                edges.extend(args.iter().map(|&arg| (inst.result(), arg, is_linear)));
            } else if matches!(inst.op, Op::If | Op::Loop | Op::BreakIf) {
                for_each_merge(inst, &mut |from, to| {
                    edges.extend((types[to] == Type::I64).then_some((to, from, true)));
                });
            } else {
                wide.extend(inst.args.iter().filter(|&&arg| types[arg] == Type::I64));
            }
        });
        if low.is_empty() {
            return None;
        }
        for &(value, input, is_linear) in &edges {
            inputs.add(value, input);
            if is_linear {
                linear_inputs.add(value, input);
            }
        }
        // Where the original stays alive, a second computation pays only as part of an address,
        // whose steps from thread to thread a back end can then follow.
        let (wide, in_address) = (inputs.reach(wide), linear_inputs.reach(offsets));
        edges.retain(|&(value, _, is_linear)| {
            !wide.contains(value) || is_linear && in_address.contains(value)
        });
        let mut twin_inputs = Graph::default();
        edges.iter().for_each(|&(value, input, _)| twin_inputs.add(value, input));
        let low = twin_inputs.reach(low);
        let mut recomputed = EntitySet::new();
        recomputed.extend(edges.iter().map(|edge| edge.0).filter(|&value| low.contains(value)));
        Some(Self { recomputed, low })
    }
}

struct Narrower<'a> {
    demand: Demand,
    types: &'a mut Types,
    twins: SecondaryMap<Value, PackedOption<Value>>,
    wraps: Replacements,
}

impl Narrower<'_> {
    /// The twin of a value, or the value itself if it is a condition.
    fn twin(&self, value: Value) -> Value {
        self.twins[value].expand().unwrap_or(value)
    }

    /// Appends a twin for each of `values` that is recomputed, and gives the originals' positions.
    fn add_twins(&mut self, values: &[Value], add: &mut impl Extend<Value>) -> Vec<usize> {
        let recomputed = |&index: &usize| self.demand.recomputed.contains(values[index]);
        let positions: Vec<usize> = (0..values.len()).filter(recomputed).collect();
        for &index in &positions {
            let twin = self.types.push(Type::I32);
            self.twins[values[index]] = twin.into();
            add.extend([twin]);
        }
        positions
    }

    fn twins_at(&self, values: &[Value], positions: &[usize]) -> Vec<Value> {
        positions.iter().map(|&index| self.twin(values[index])).collect()
    }

    fn wrap(&mut self, values: &[Value], out: &mut Vec<Inst>, span: Span) {
        let mut builder = Builder { types: self.types, insts: out, span };
        for &value in values {
            if self.demand.low.contains(value) && self.twins[value].is_none() {
                self.twins[value] = builder.convert(Conversion::Wrap, value, Type::I32).into();
            }
        }
    }

    /// `exits` are the positions of the results with twins, if this is a loop's body.
    fn block(&mut self, block: &mut Block, exits: &[usize], span: Span) {
        let insts = std::mem::take(&mut block.insts);
        self.wrap(&block.params, &mut block.insts, span);
        for mut inst in insts {
            let (results, span) = (inst.results.clone(), inst.span);
            match (inst.op, truncated(&inst, self.types)) {
                (Op::PtrAdd, Some(bytes)) => inst.args[1] = self.twin(bytes),
                (_, Some(value)) => {
                    self.wraps.insert(inst.result(), self.twin(value));
                    continue;
                }
                (Op::If | Op::Loop, _) => self.construct(&mut inst),
                (Op::BreakIf, _) => inst.args.extend(self.twins_at(&inst.args[1..], exits)),
                (op, _) => {
                    let args = inst.args.iter().map(|&arg| self.twin(arg)).collect();
                    let mut twin = Inst { args, ..Inst::new(op, &[], &[], span) };
                    if !self.add_twins(&results, &mut twin.results).is_empty() {
                        block.insts.push(twin);
                    }
                }
            }
            block.insts.push(inst);
            self.wrap(&results, &mut block.insts, span);
        }
    }

    fn construct(&mut self, inst: &mut Inst) {
        let results = self.add_twins(&inst.results.clone(), &mut inst.results);
        for block in &mut inst.blocks {
            let params = self.add_twins(&block.params.clone(), &mut block.params);
            inst.args.extend(self.twins_at(&inst.args, &params));
            self.block(block, &results, inst.span);
            let yielded = if inst.op == Op::Loop { &params } else { &results };
            block.yields.extend(self.twins_at(&block.yields, yielded));
        }
    }
}
