//! [`eval`] compiled once for each operation and type, so that choosing among them costs one call.

use cuda2wasm_ir::{BinaryOp, CompareOp, Const, Type, eval};

/// An operation on the bits of two values.
pub type Apply = fn(u64, u64) -> u64;

/// Gives `$body` with `$value` as the constant `$name`.
macro_rules! with_constant {
    ($name:ident: $ty:ident = $value:ident in [$($variant:ident)*] { $body:expr }) => {
        match $value {
            $($ty::$variant => {
                const $name: $ty = $ty::$variant;
                $body
            })*
        }
    };
}

pub fn binary(op: BinaryOp, ty: Type) -> Apply {
    with_constant!(OP: BinaryOp = op in [
        Add Sub Mul SmulHigh UmulHigh Sdiv Udiv Srem Urem Smin Smax Umin Umax And Or Xor Shl Sshr
        Ushr Fadd Fsub Fmul FaddExact FsubExact FmulExact Fdiv Fmin Fmax
    ] {
        with_constant!(TYPE: Type = ty in [Bool I32 I64 F32 F64 Ptr] {
            |a, b| eval::binary(OP, Const::new(TYPE, a), Const::new(TYPE, b)).bits()
        })
    })
}

pub fn compare(op: CompareOp, ty: Type) -> Apply {
    with_constant!(OP: CompareOp = op in [Eq Ne Slt Sle Ult Ule Feq Fne Flt Fle] {
        with_constant!(TYPE: Type = ty in [Bool I32 I64 F32 F64 Ptr] {
            |a, b| eval::compare(OP, Const::new(TYPE, a), Const::new(TYPE, b)).into()
        })
    })
}
