//! The IR's operations on one thread's values, for both paths.

mod arithmetic;
mod convert;
mod memory;

pub use arithmetic::SMALL_OFFSET;
pub use memory::Sharing;

use cuda2wasm_format::abi;
use cuda2wasm_ir::{BinaryOp, Const, Conversion, Op, Type, UnaryOp, eval};

use crate::code::{Code, Node, Precision, Pure, Ty};
use crate::launch::Launch;

impl Code {
    /// A constant. A pointer becomes the offset that stands for it.
    pub fn constant(&mut self, value: impl Into<Const>) -> Node {
        let value = value.into();
        let bits = match value.ty() {
            Type::Ptr if value.bits() <= u64::from(!abi::NULL_OFFSET) => {
                value.bits() + u64::from(abi::NULL_OFFSET)
            }
            Type::Ptr => abi::WILD_OFFSET.into(),
            _ => value.bits(),
        };
        self.pure(Pure::Const(value.ty().into(), bits), &[])
    }

    /// An `I32` constant.
    pub fn word(&mut self, value: u32) -> Node {
        self.constant(value as i32)
    }

    /// An integer constant of the same type as `like`.
    pub fn int_like(&mut self, like: Node, value: i64) -> Node {
        self.constant(Const::new(self.number_type(like), value as u64))
    }

    /// The value of a scalar constant.
    pub fn known(&self, node: Node) -> Option<Const> {
        match self.recipe(node)? {
            (Pure::Const(_, bits), _) => Some(Const::new(self.number_type(node), bits)),
            _ => None,
        }
    }

    /// The IR's type for a scalar, counting `Bool` and `Ptr` as `I32`.
    pub fn number_type(&self, node: Node) -> Type {
        match self.ty(node) {
            Ty::I32 => Type::I32,
            Ty::I64 => Type::I64,
            Ty::F32 => Type::F32,
            Ty::F64 => Type::F64,
            Ty::V128 => unreachable!("a vector is not a scalar"),
        }
    }

    /// Any pure operation that depends only on its arguments and the launch. Its result is a `ty`.
    pub fn scalar(&mut self, launch: &Launch, op: Op, args: &[Node], ty: Type) -> Node {
        match (op, args) {
            (Op::Const(value), []) => self.constant(value),
            (Op::Undef, []) => self.constant(Const::new(ty, 0)),
            (Op::Unary(UnaryOp::Not), &[a]) if ty == Type::Bool => self.not(a),
            (Op::Unary(op), &[a]) => self.unary(op, a),
            (Op::Binary(op), &[a, b]) if ty == Type::Bool => self.logic(op, a, b),
            (Op::Binary(op), &[a, b]) => self.binary(op, a, b),
            (Op::Compare(op), &[a, b]) => self.compare(op, a, b),
            (Op::Convert(Conversion::PtrToInt), &[a]) => self.pointer_to_address(launch, a),
            (Op::Convert(Conversion::IntToPtr), &[a]) => self.address_to_pointer(launch, a),
            (Op::Convert(op), &[a]) => self.convert(op, a, ty),
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b),
            // Only vectors have a fused form, and a value must not depend on where it is computed.
            (Op::MulAdd | Op::Fma, &[a, b, c]) => {
                let args = [a, b, c].map(|arg| self.splat(arg));
                let result = self.pure(launch.multiply_add(op, ty), &args);
                self.unsplat(ty, result)
            }
            (Op::PtrAdd, &[pointer, bytes]) => {
                let bytes = self.convert(Conversion::Wrap, bytes, Type::I32);
                self.binary(BinaryOp::Add, pointer, bytes)
            }
            (Op::GlobalAddr(global), []) => launch.global_address(self, global),
            (Op::FuncAddr(function), []) => {
                self.constant(Const::new(Type::Ptr, u64::from(function.as_u32()) + 1))
            }
            (Op::Special(special), []) => launch.special(special),
            _ => unreachable!("{op:?} is not scalar arithmetic"),
        }
    }

    /// A scalar in every lane of a vector.
    pub fn splat(&mut self, value: Node) -> Node {
        if let Some(&vector) = self.splats.get(&value) {
            return vector;
        }
        if let Some(known) = self.known(value) {
            let (bytes, size) = (known.bits().to_le_bytes(), known.ty().bits() as usize / 8);
            return self.pure(Pure::V128Const(std::array::from_fn(|i| bytes[i % size])), &[]);
        }
        let op = [Pure::I32x4Splat, Pure::I64x2Splat, Pure::F32x4Splat, Pure::F64x2Splat];
        self.pure(op[self.ty(value) as usize], &[value])
    }

    /// The scalar in every lane of a vector of `ty`.
    pub fn unsplat(&mut self, ty: Type, vector: Node) -> Node {
        let value = self.extract(ty.into(), vector, 0);
        self.splats.insert(value, vector);
        value
    }

    /// One lane of a vector of `ty`.
    pub fn extract(&mut self, ty: Ty, vector: Node, lane: u8) -> Node {
        use Pure::*;
        let op = [I32x4ExtractLane, I64x2ExtractLane, F32x4ExtractLane, F64x2ExtractLane];
        self.pure(op[ty as usize](lane), &[vector])
    }

    fn fold(&mut self, op: Op, args: &[Node], ty: Type) -> Option<Node> {
        let args: smallvec::SmallVec<[Const; 3]> =
            args.iter().map(|&arg| self.known(arg)).collect::<Option<_>>()?;
        eval::apply(op, &args, ty).map(|value| self.constant(value))
    }
}

impl From<Type> for Precision {
    fn from(ty: Type) -> Self {
        if ty == Type::F32 { Self::Single } else { Self::Double }
    }
}
