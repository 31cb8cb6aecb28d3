//! Turns a finished function into bytes: drops needless copies, shares locals, and encodes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use cuda2wasm_format::Cause;
use cuda2wasm_ir::{Order, Span};
use wasm_encoder::{Encode, Instruction, ValType};

use super::{Code, Item, Precision, Ty, Var};

/// An encoded function. Offsets count from the start of `bytes`.
pub struct Body {
    pub params: Vec<Ty>,
    pub results: Vec<Ty>,
    /// Its locals and instructions.
    pub bytes: Vec<u8>,
    /// How many locals it has, parameters included.
    pub locals: u32,
    /// Where each stretch of code that can trap begins.
    pub sites: Vec<(u32, Span, Cause)>,
    /// What the relaxed form has in place of the baseline's bytes.
    pub relaxed: Vec<(u32, Vec<u8>)>,
}

const TYPES: [Ty; 5] = [Ty::I32, Ty::I64, Ty::F32, Ty::F64, Ty::V128];
const NOP: u8 = 0x01;

impl Code {
    /// Ends the function, whose every scope is closed. With results, it must end in a `ret`.
    pub fn finish(mut self) -> Body {
        assert_eq!(self.depth(), 0, "a scope is still open");
        let items = drop_needless_copies(std::mem::take(&mut self.scopes[0].items));
        let (locals, counts) = assign_locals(&items, &self.vars, self.params.len());
        let mut body = Body {
            locals: self.params.len() as u32 + counts.iter().sum::<u32>(),
            params: self.params,
            results: self.results,
            bytes: Vec::new(),
            sites: Vec::new(),
            relaxed: Vec::new(),
        };
        TYPES.len().encode(&mut body.bytes);
        for (ty, count) in TYPES.into_iter().zip(counts) {
            count.encode(&mut body.bytes);
            ValType::from(ty).encode(&mut body.bytes);
        }
        for item in items {
            body.append(item, &locals);
        }
        Instruction::End.encode(&mut body.bytes);
        body
    }
}

impl Body {
    fn append(&mut self, item: Item, locals: &SecondaryMap<Var, u32>) {
        let (baseline, relaxed) = match item {
            Item::Pure(op) => (op.instruction(), op.relaxed()),
            Item::Product(Precision::Single) => (Instruction::F32x4Mul, Some(Instruction::Nop)),
            Item::Product(Precision::Double) => (Instruction::F64x2Mul, Some(Instruction::Nop)),
            Item::Memory(op, offset) => (op.instruction(offset), None),
            Item::Plain(instruction) => (instruction, None),
            Item::Get(var) => (Instruction::LocalGet(locals[var]), None),
            Item::Set(var) => (Instruction::LocalSet(locals[var]), None),
            Item::Tee(var) => (Instruction::LocalTee(locals[var]), None),
            Item::Declare(_) => return,
            Item::Site(span, cause) => {
                if self.sites.last().is_none_or(|(_, s, c)| (s, c) != (&span, &cause)) {
                    self.sites.push((self.bytes.len() as u32, span, cause));
                }
                return;
            }
        };
        let start = self.bytes.len();
        baseline.encode(&mut self.bytes);
        if let Some(relaxed) = relaxed {
            let mut patch = Vec::new();
            relaxed.encode(&mut patch);
            let length = patch.len().max(self.bytes.len() - start);
            patch.resize(length, NOP);
            self.bytes.resize(start + length, NOP);
            self.relaxed.push((start as u32, patch));
        }
    }
}

/// Leaves a value on the stack where that is all its variable is for.
fn drop_needless_copies(items: Vec<Item>) -> Vec<Item> {
    let mut reads = SecondaryMap::<Var, u32>::new();
    for item in &items {
        if let Item::Get(var) = item {
            reads[*var] += 1;
        }
    }
    let mut kept = Vec::with_capacity(items.len());
    for item in items {
        match (kept.last(), &item) {
            (_, &Item::Tee(var)) if reads[var] == 0 => {}
            (Some(Item::Get(_)), &Item::Set(var)) if reads[var] == 0 => drop(kept.pop()),
            (Some(&Item::Set(set)), &Item::Get(var)) if set == var => {
                kept.pop();
                kept.extend((reads[var] > 1).then_some(Item::Tee(var)));
            }
            _ => kept.push(item),
        }
    }
    kept
}

/// For each variable, the first item that names it and the last at which it may be live.
fn lifetimes(items: &[Item]) -> SecondaryMap<Var, Option<(usize, usize)>> {
    let mut ends = vec![0; items.len()];
    let mut open = Vec::new();
    for (index, item) in items.iter().enumerate() {
        match item {
            Item::Plain(Instruction::Block(_) | Instruction::Loop(_) | Instruction::If(_)) => {
                open.push(index);
            }
            Item::Plain(Instruction::End) => ends[open.pop().expect("scopes nest")] = index,
            _ => {}
        }
    }
    let mut lifetimes = SecondaryMap::<Var, Option<(usize, usize)>>::new();
    let mut loops: Vec<usize> = Vec::new();
    for (index, item) in items.iter().enumerate() {
        loops.pop_if(|start| ends[*start] == index);
        match *item {
            Item::Plain(Instruction::Loop(_)) => loops.push(index),
            Item::Declare(var) | Item::Get(var) | Item::Set(var) | Item::Tee(var) => {
                let (first, last) = lifetimes[var].get_or_insert((index, index));
                // A variable from outside a loop is live all through it.
                let entered = loops.get(loops.partition_point(|start| start < first));
                *last = entered.map_or(index, |&start| ends[start]).max(*last);
            }
            _ => {}
        }
    }
    lifetimes
}

/// Gives variables whose lifetimes do not overlap the same local, as engines limit locals.
fn assign_locals(
    items: &[Item],
    vars: &PrimaryMap<Var, Ty>,
    params: usize,
) -> (SecondaryMap<Var, u32>, [u32; 5]) {
    let lifetimes = lifetimes(items);
    let mut order: Vec<_> =
        vars.keys().skip(params).filter_map(|var| Some((lifetimes[var]?, var))).collect();
    order.order_by_key(|&(lifetime, _)| lifetime);

    let mut locals = SecondaryMap::new();
    let mut busy: [BinaryHeap<Reverse<(usize, u32)>>; 5] = Default::default();
    for &((first, last), var) in &order {
        let busy = &mut busy[vars[var] as usize];
        locals[var] = match busy.peek() {
            Some(&Reverse((until, local))) if until < first => {
                busy.pop();
                local
            }
            _ => busy.len() as u32,
        };
        busy.push(Reverse((last, locals[var])));
    }
    let counts = busy.map(|busy| busy.len() as u32);
    for &(_, var) in &order {
        locals[var] += params as u32 + counts[..vars[var] as usize].iter().sum::<u32>();
    }
    for index in 0..params {
        locals[Var::new(index)] = index as u32;
    }
    (locals, counts)
}
