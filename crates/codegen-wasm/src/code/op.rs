//! The WebAssembly instructions that we emit, as hashable values.

use wasm_encoder::{Instruction, MemArg, ValType};

/// A WebAssembly value type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    I32,
    I64,
    F32,
    F64,
    V128,
}

impl From<cuda2wasm_ir::Type> for Ty {
    /// A `Bool` is 0 or 1, and a `Ptr` is an offset in memory.
    fn from(ty: cuda2wasm_ir::Type) -> Self {
        use cuda2wasm_ir::Type;
        match ty {
            Type::Bool | Type::I32 | Type::Ptr => Self::I32,
            Type::I64 => Self::I64,
            Type::F32 => Self::F32,
            Type::F64 => Self::F64,
        }
    }
}

impl From<Ty> for ValType {
    fn from(ty: Ty) -> Self {
        match ty {
            Ty::I32 => Self::I32,
            Ty::I64 => Self::I64,
            Ty::F32 => Self::F32,
            Ty::F64 => Self::F64,
            Ty::V128 => Self::V128,
        }
    }
}

/// A function's index in the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FuncIndex(pub u32);

/// Whether a float vector holds four `f32` or two `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    Single,
    Double,
}

macro_rules! pure_ops {
    ($($ty:ident: $($name:ident)*;)* @lanes $($lane_ty:ident: $($lane:ident)*;)*) => {
        /// An instruction without effects, under its name in the specification.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Pure {
            $($($name,)*)*
            $($($lane(u8),)*)*
            /// A scalar's bits.
            Const(Ty, u64),
            V128Const([u8; 16]),
            I8x16Shuffle([u8; 16]),
            /// `(a, b, mask)`, where each 32-bit lane of the mask is all ones or all zeros.
            Blend,
            /// Four `f32` to `i32`, for lanes that are in range.
            TruncateSmall,
            /// `(a, b, c)`: fused in the module's relaxed form, and not in its baseline.
            MulAdd(Precision),
            /// `(a, b, c)`: fused in both forms, in the baseline by calling this function.
            Fma(Precision, FuncIndex),
            /// `(a, b, condition)`, for values of this type.
            Select(Ty),
        }

        impl Pure {
            pub fn ty(self) -> Ty {
                match self {
                    $($(Self::$name)|* => Ty::$ty,)*
                    $($(Self::$lane(_))|* => Ty::$lane_ty,)*
                    Self::Const(ty, _) | Self::Select(ty) => ty,
                    _ => Ty::V128,
                }
            }

            /// The instruction that gives the result in the baseline module.
            pub(super) fn instruction(self) -> Instruction<'static> {
                match self {
                    $($(Self::$name => Instruction::$name,)*)*
                    $($(Self::$lane(lane) => Instruction::$lane(lane),)*)*
                    Self::Const(Ty::I32, bits) => Instruction::I32Const(bits as i32),
                    Self::Const(Ty::I64, bits) => Instruction::I64Const(bits as i64),
                    Self::Const(Ty::F32, bits) => Instruction::F32Const(f32::from_bits(bits as u32).into()),
                    Self::Const(Ty::F64, bits) => Instruction::F64Const(f64::from_bits(bits).into()),
                    Self::Const(Ty::V128, bits) => Instruction::V128Const(bits.into()),
                    Self::V128Const(bytes) => Instruction::V128Const(i128::from_le_bytes(bytes)),
                    Self::I8x16Shuffle(bytes) => Instruction::I8x16Shuffle(bytes),
                    Self::Blend => Instruction::V128Bitselect,
                    Self::TruncateSmall => Instruction::I32x4TruncSatF32x4S,
                    Self::MulAdd(Precision::Single) => Instruction::F32x4Add,
                    Self::MulAdd(Precision::Double) => Instruction::F64x2Add,
                    Self::Fma(_, function) => Instruction::Call(function.0),
                    Self::Select(_) => Instruction::Select,
                }
            }
        }
    };
}

pure_ops! {
    I32: I32Eqz I32Eq I32Ne I32LtS I32LtU I32LeS I32LeU I64Eq I64Ne I64LtS I64LtU I64LeS I64LeU
        F32Eq F32Ne F32Lt F32Le F64Eq F64Ne F64Lt F64Le
        I32Clz I32Ctz I32Popcnt I32Add I32Sub I32Mul I32DivS I32DivU I32And I32Or I32Xor I32Shl
        I32ShrS I32ShrU I32WrapI64 I32ReinterpretF32
        I32TruncSatF32S I32TruncSatF32U I32TruncSatF64S I32TruncSatF64U
        I8x16Bitmask I32x4Bitmask;
    I64: I64Clz I64Ctz I64Popcnt I64Add I64Sub I64Mul I64DivS I64DivU I64And I64Or I64Xor I64Shl
        I64ShrS I64ShrU I64ExtendI32S I64ExtendI32U I64ReinterpretF64
        I64TruncSatF32S I64TruncSatF32U I64TruncSatF64S I64TruncSatF64U;
    F32: F32Abs F32Neg F32Ceil F32Floor F32Trunc F32Nearest F32Sqrt F32Add F32Sub F32Mul F32Div
        F32ConvertI32S F32ConvertI32U F32ConvertI64S F32ConvertI64U F32DemoteF64 F32ReinterpretI32;
    F64: F64Abs F64Neg F64Ceil F64Floor F64Trunc F64Nearest F64Sqrt F64Add F64Sub F64Mul F64Div
        F64ConvertI32S F64ConvertI32U F64ConvertI64S F64ConvertI64U F64PromoteF32 F64ReinterpretI64;
    V128: V128Not V128And V128AndNot V128Or V128Xor I32x4Splat I64x2Splat F32x4Splat F64x2Splat
        I8x16Popcnt I8x16AvgrU I8x16NarrowI16x8S I16x8NarrowI32x4S
        I16x8ExtAddPairwiseI8x16U I32x4ExtAddPairwiseI16x8U
        I32x4ExtendLowI16x8S I32x4ExtendHighI16x8S I32x4ExtendLowI16x8U I32x4ExtendHighI16x8U
        I32x4Eq I32x4LtS I32x4LeU I64x2Eq I64x2LtS I64x2LeS
        F32x4Eq F32x4Ne F32x4Lt F32x4Le F64x2Eq F64x2Ne F64x2Lt F64x2Le
        I32x4Abs I32x4Add I32x4Sub I32x4Mul I32x4MinS I32x4MinU I32x4MaxS I32x4MaxU
        I32x4Shl I32x4ShrS I32x4ShrU I64x2Add I64x2Sub I64x2Mul I64x2Shl I64x2ShrS I64x2ShrU
        I64x2ExtendLowI32x4S I64x2ExtendHighI32x4S I64x2ExtendLowI32x4U I64x2ExtendHighI32x4U
        I64x2ExtMulLowI32x4S I64x2ExtMulHighI32x4S I64x2ExtMulLowI32x4U I64x2ExtMulHighI32x4U
        F32x4Neg F32x4Ceil F32x4Floor F32x4Trunc F32x4Nearest F32x4Sqrt
        F32x4Add F32x4Sub F32x4Mul F32x4Div F32x4PMin F32x4PMax
        F64x2Abs F64x2Neg F64x2Ceil F64x2Floor F64x2Trunc F64x2Nearest F64x2Sqrt
        F64x2Add F64x2Sub F64x2Mul F64x2Div F64x2PMin F64x2PMax
        I32x4TruncSatF32x4S I32x4TruncSatF32x4U I32x4TruncSatF64x2SZero I32x4TruncSatF64x2UZero
        F32x4ConvertI32x4S F32x4ConvertI32x4U F64x2ConvertLowI32x4S F64x2ConvertLowI32x4U
        F32x4DemoteF64x2Zero F64x2PromoteLowF32x4;
    @lanes
    I32: I32x4ExtractLane;
    I64: I64x2ExtractLane;
    F32: F32x4ExtractLane;
    F64: F64x2ExtractLane;
    V128: I32x4ReplaceLane I64x2ReplaceLane F32x4ReplaceLane F64x2ReplaceLane;
}

impl Pure {
    /// What stands for [`Pure::instruction`] in the relaxed form, if that differs.
    pub(super) fn relaxed(self) -> Option<Instruction<'static>> {
        match self {
            Self::TruncateSmall => Some(Instruction::I32x4RelaxedTruncF32x4S),
            Self::Blend => Some(Instruction::I32x4RelaxedLaneselect),
            Self::MulAdd(precision) | Self::Fma(precision, _) => Some(match precision {
                Precision::Single => Instruction::F32x4RelaxedMadd,
                Precision::Double => Instruction::F64x2RelaxedMadd,
            }),
            _ => None,
        }
    }

    /// The 32-bit words in a lane, if each lane of the result depends only on that of each vector.
    pub fn lane_words(self) -> Option<usize> {
        use Pure::*;
        match self {
            V128Not
            | V128And
            | V128AndNot
            | V128Or
            | V128Xor
            | Blend
            | TruncateSmall
            | I32x4Eq
            | I32x4LtS
            | I32x4LeU
            | I32x4Abs
            | I32x4Add
            | I32x4Sub
            | I32x4Mul
            | I32x4MinS
            | I32x4MinU
            | I32x4MaxS
            | I32x4MaxU
            | I32x4Shl
            | I32x4ShrS
            | I32x4ShrU
            | F32x4Eq
            | F32x4Ne
            | F32x4Lt
            | F32x4Le
            | F32x4Neg
            | F32x4Ceil
            | F32x4Floor
            | F32x4Trunc
            | F32x4Nearest
            | F32x4Sqrt
            | F32x4Add
            | F32x4Sub
            | F32x4Mul
            | F32x4Div
            | F32x4PMin
            | F32x4PMax
            | I32x4TruncSatF32x4S
            | F32x4ConvertI32x4S
            | MulAdd(Precision::Single)
            | Fma(Precision::Single, _) => Some(1),
            F64x2Abs
            | F64x2Neg
            | F64x2Sqrt
            | F64x2Add
            | F64x2Sub
            | F64x2Mul
            | F64x2Div
            | I64x2Add
            | I64x2Sub
            | MulAdd(Precision::Double)
            | Fma(Precision::Double, _) => Some(2),
            _ => None,
        }
    }

    /// Engines leave a division inside its loop, because for all they know it traps.
    pub(super) fn needs_hoisting(self) -> bool {
        matches!(self, Self::I32DivS | Self::I32DivU | Self::I64DivS | Self::I64DivU)
    }
}

macro_rules! memory_ops {
    ($($result:expr, $align:literal: $($name:ident)*;)*
     @lanes $($lane_result:expr, $lane_align:literal: $lane:ident;)*) => {
        /// An instruction that touches memory, under its name in the specification.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Memory {
            $($($name,)*)*
            $($lane(u8),)*
        }

        impl Memory {
            pub(super) fn result(self) -> Option<Ty> {
                match self {
                    $($(Self::$name)|* => $result,)*
                    $(Self::$lane(_) => $lane_result,)*
                }
            }

            pub(super) fn instruction(self, offset: u32) -> Instruction<'static> {
                let memarg = |align| MemArg { offset: offset.into(), align, target: Default::default(), ordering: None };
                match self {
                    $($(Self::$name => Instruction::$name(memarg($align)),)*)*
                    $(Self::$lane(lane) => Instruction::$lane { memarg: memarg($lane_align), lane },)*
                }
            }
        }
    };
}

impl Memory {
    /// The store of a value in the form that it has in a local.
    pub fn store_of(ty: Ty) -> Self {
        [Self::I32Store, Self::I64Store, Self::F32Store, Self::F64Store, Self::V128Store]
            [ty as usize]
    }
}

memory_ops! {
    Some(Ty::I32), 0: I32Load8S I32Load8U;
    Some(Ty::I32), 1: I32Load16S I32Load16U;
    Some(Ty::I32), 2: I32Load I32AtomicLoad I32AtomicRmwAdd I32AtomicRmwAnd I32AtomicRmwOr
        I32AtomicRmwXor I32AtomicRmwXchg I32AtomicRmwCmpxchg;
    Some(Ty::I64), 3: I64Load I64AtomicLoad I64AtomicRmwAdd I64AtomicRmwAnd I64AtomicRmwOr
        I64AtomicRmwXor I64AtomicRmwXchg I64AtomicRmwCmpxchg;
    Some(Ty::F32), 2: F32Load;
    Some(Ty::F64), 3: F64Load;
    Some(Ty::V128), 2: V128Load;
    Some(Ty::V128), 0: V128Load8x8S V128Load8x8U V128Load16x4S V128Load16x4U;
    None, 0: I32Store8;
    None, 1: I32Store16;
    None, 2: I32Store F32Store V128Store;
    None, 3: I64Store F64Store;
    @lanes
    None, 0: V128Store8Lane;
    None, 1: V128Store16Lane;
    None, 2: V128Store32Lane;
    None, 3: V128Store64Lane;
}
