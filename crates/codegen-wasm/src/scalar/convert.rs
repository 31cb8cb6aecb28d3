//! Scalar conversions.

use cuda2wasm_format::abi;
use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, Op, Type, eval};

use crate::code::{Code, Node, Pure};
use crate::launch::Launch;

impl Code {
    /// A conversion between numbers. One to the type that `a` already has does nothing.
    pub fn convert(&mut self, op: Conversion, a: Node, to: Type) -> Node {
        use {Conversion::*, Pure::*};
        let from = self.number_type(a);
        if from == to {
            return a;
        }
        if let Some(folded) = self.fold(Op::Convert(op), &[a], to) {
            return folded;
        }
        let pair = usize::from(to.bits() == 64) * 2 + usize::from(from.bits() == 64);
        let instruction = match op {
            Zext => I64ExtendI32U,
            Sext => I64ExtendI32S,
            Wrap => match self.recipe(a) {
                Some((I64ExtendI32S | I64ExtendI32U, &[narrow])) => return narrow,
                _ => I32WrapI64,
            },
            Bitcast if to.is_float() => [F32ReinterpretI32, F64ReinterpretI64][pair / 2],
            Bitcast => [I32ReinterpretF32, I64ReinterpretF64][pair / 2],
            FloatResize => [F32DemoteF64, F64PromoteF32][pair / 2],
            SintToFloat => [F32ConvertI32S, F32ConvertI64S, F64ConvertI32S, F64ConvertI64S][pair],
            UintToFloat => [F32ConvertI32U, F32ConvertI64U, F64ConvertI32U, F64ConvertI64U][pair],
            FloatToSint => {
                [I32TruncSatF32S, I32TruncSatF64S, I64TruncSatF32S, I64TruncSatF64S][pair]
            }
            FloatToUint => {
                [I32TruncSatF32U, I32TruncSatF64U, I64TruncSatF32U, I64TruncSatF64U][pair]
            }
            RoundSmall => {
                let bias = self.constant(eval::rounding_bias(from));
                let sum = self.binary(BinaryOp::FaddExact, a, bias);
                let [sum, bias] = [sum, bias].map(|value| self.convert(Bitcast, value, to));
                return self.sub(sum, bias);
            }
            PtrToInt | IntToPtr => unreachable!("a pointer's conversion depends on the launch"),
        };
        let result = self.pure(instruction, &[a]);
        if matches!(op, FloatToSint | FloatToUint) && (from, to) != (Type::F32, Type::I32) {
            let is_nan = self.compare(CompareOp::Fne, a, a);
            let top_bit = self.int_like(result, 1 << (to.bits() - 1));
            return self.select(is_nan, top_bit, result);
        }
        result
    }

    pub fn pointer_to_address(&mut self, launch: &Launch, pointer: Node) -> Node {
        let offset = self.convert(Conversion::Zext, pointer, Type::I64);
        let in_memory = self.compare_with(CompareOp::Ult, pointer, abi::NULL_OFFSET.into());
        let near_null = self.constant(-i64::from(abi::NULL_OFFSET));
        let base = self.select(in_memory, launch.base, near_null);
        self.add(base, offset)
    }

    pub fn address_to_pointer(&mut self, launch: &Launch, address: Node) -> Node {
        let offset = self.sub(address, launch.base);
        let in_memory = self.compare_with(CompareOp::Ult, offset, abi::MEMORY_LIMIT.into());
        let near_null = self.compare_with(CompareOp::Ule, address, (!abi::NULL_OFFSET).into());
        let [offset, small] =
            [offset, address].map(|n| self.convert(Conversion::Wrap, n, Type::I32));
        let small = self.with(BinaryOp::Add, small, abi::NULL_OFFSET.into());
        let wild = self.word(abi::WILD_OFFSET);
        let outside = self.select(near_null, small, wild);
        self.select(in_memory, offset, outside)
    }
}
