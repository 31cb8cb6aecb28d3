//! One thread's loads, stores and atomics.

use cuda2wasm_format::abi;
use cuda2wasm_ir::{AtomicOp, BinaryOp, CompareOp, Conversion, MemType, Space, Type, eval};

use super::arithmetic::SMALL_OFFSET;
use crate::code::{Address, Code, Memory, Node, Ty};
use crate::launch::Launch;

/// Whether another worker can touch some memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// It is in the worker's frame, so that an atomic is a plain load and store.
    Owned,
    Contended,
}

impl From<Space> for Sharing {
    fn from(space: Space) -> Self {
        if matches!(space, Space::Shared | Space::Local) { Self::Owned } else { Self::Contended }
    }
}

impl Code {
    /// Moves a pointer's small constant into the access. The rest cannot have wrapped below
    /// zero, because nothing lives in the margin at the start of memory.
    pub fn address(&self, pointer: Node) -> Address {
        const { assert!(SMALL_OFFSET * 2 <= abi::MARGIN as i64) };
        match self.split_offset(pointer) {
            (base, offset @ 1..) => base.at(offset as u32),
            _ => pointer.at(0),
        }
    }

    /// Loads a value in the form that it has in a local.
    pub fn load_raw(&mut self, ty: Ty, address: Address) -> Node {
        use Memory::*;
        self.load([I32Load, I64Load, F32Load, F64Load, V128Load][ty as usize], address, &[])
    }

    /// Stores a value in the form that it has in a local.
    pub fn store_raw(&mut self, address: Address, value: Node) {
        self.store(Memory::store_of(self.ty(value)), address, value);
    }

    pub fn load_scalar(&mut self, launch: &Launch, ty: MemType, address: Address) -> Node {
        let op = match ty {
            MemType::S8 => Memory::I32Load8S,
            MemType::U8 => Memory::I32Load8U,
            MemType::S16 => Memory::I32Load16S,
            MemType::U16 => Memory::I32Load16U,
            MemType::Ptr => {
                let stored = self.load_raw(Ty::I64, address);
                return self.address_to_pointer(launch, stored);
            }
            _ => return self.load_raw(ty.value_type().into(), address),
        };
        self.load(op, address, &[])
    }

    pub fn store_scalar(&mut self, launch: &Launch, ty: MemType, address: Address, value: Node) {
        match ty {
            MemType::S8 | MemType::U8 => self.store(Memory::I32Store8, address, value),
            MemType::S16 | MemType::U16 => self.store(Memory::I32Store16, address, value),
            MemType::Ptr => {
                let stored = self.pointer_to_address(launch, value);
                self.store_raw(address, stored);
            }
            _ => self.store_raw(address, value),
        }
    }

    /// An atomic update, which gives the old value.
    pub fn atomic(
        &mut self,
        op: AtomicOp,
        sharing: Sharing,
        at: Address,
        operands: &[Node],
    ) -> Node {
        use Memory::*;
        let ty = self.number_type(operands[0]);
        let update = |code: &mut Self, old| code.updated(op, old, operands);
        let ops = match op {
            _ if sharing == Sharing::Owned => return self.update(sharing, ty, at, update),
            AtomicOp::Add => [I32AtomicRmwAdd, I64AtomicRmwAdd],
            AtomicOp::And => [I32AtomicRmwAnd, I64AtomicRmwAnd],
            AtomicOp::Or => [I32AtomicRmwOr, I64AtomicRmwOr],
            AtomicOp::Xor => [I32AtomicRmwXor, I64AtomicRmwXor],
            AtomicOp::Exchange => [I32AtomicRmwXchg, I64AtomicRmwXchg],
            AtomicOp::Cas => [I32AtomicRmwCmpxchg, I64AtomicRmwCmpxchg],
            _ => return self.update(sharing, ty, at, update),
        };
        self.load(ops[usize::from(ty.bits() == 64)], at, operands)
    }

    /// Replaces a value by `update` of it, trying again if another worker got there first.
    pub fn update(
        &mut self,
        sharing: Sharing,
        ty: Type,
        at: Address,
        update: impl FnOnce(&mut Self, Node) -> Node,
    ) -> Node {
        if sharing == Sharing::Owned {
            let old = self.load_raw(ty.into(), at);
            let new = update(self, old);
            self.store_raw(at, new);
            return old;
        }
        let (bits, load, swap) = match ty.bits() {
            32 => (Type::I32, Memory::I32AtomicLoad, Memory::I32AtomicRmwCmpxchg),
            _ => (Type::I64, Memory::I64AtomicLoad, Memory::I64AtomicRmwCmpxchg),
        };
        let first = self.load(load, at, &[]);
        let seen = self.var_with(first);
        let retry = self.open_loop();
        let expected = self.get(seen);
        let old = self.convert(Conversion::Bitcast, expected, ty);
        let new = update(self, old);
        let new = self.convert(Conversion::Bitcast, new, bits);
        // Most minima and maxima change nothing, and then need not take the cache line.
        let changes = self.compare(CompareOp::Ne, new, expected);
        self.open_if(changes);
        let found = self.load(swap, at, &[expected, new]);
        self.set(seen, found);
        let lost = self.compare(CompareOp::Ne, found, expected);
        self.br_if(lost, retry);
        self.close();
        self.close();
        let old = self.get(seen);
        self.convert(Conversion::Bitcast, old, ty)
    }

    /// What an atomic stores, given what it found.
    pub fn updated(&mut self, op: AtomicOp, old: Node, operands: &[Node]) -> Node {
        let operand = operands[0];
        match op {
            AtomicOp::Inc => {
                let below = self.compare(CompareOp::Ult, old, operand);
                let (next, zero) = (self.with(BinaryOp::Add, old, 1), self.word(0));
                self.select(below, next, zero)
            }
            AtomicOp::Dec => {
                let previous = self.with(BinaryOp::Sub, old, 1);
                self.binary(BinaryOp::Umin, previous, operand)
            }
            AtomicOp::Cas => {
                let equal = self.compare(CompareOp::Eq, old, operand);
                self.select(equal, operands[1], old)
            }
            _ => eval::atomic_as_binary(op).map_or(operand, |op| self.binary(op, old, operand)),
        }
    }
}
