//! Reads a value's bytes as another type, as a trip through memory would.

use cuda2wasm_ir::{BinaryOp, Builder, Conversion, MemType, Type, Value};

/// The unsigned integer of a size that is a power of two, up to 8.
pub fn unsigned(size: u32) -> MemType {
    [MemType::U8, MemType::U16, MemType::I32, MemType::I64][size.ilog2() as usize]
}

/// The value of type `to` with the same bits.
pub fn reinterpret(builder: &mut Builder, value: Value, to: Type) -> Value {
    match (builder.types[value], to) {
        (from, _) if from == to => value,
        (Type::Ptr, _) => {
            let address = builder.convert(Conversion::PtrToInt, value, Type::I64);
            reinterpret(builder, address, to)
        }
        (_, Type::Ptr) => {
            let address = reinterpret(builder, value, Type::I64);
            builder.convert(Conversion::IntToPtr, address, to)
        }
        _ => builder.convert(Conversion::Bitcast, value, to),
    }
}

/// What a load of `ty` gives after a store of `value` that has the same size.
pub fn reload(builder: &mut Builder, value: Value, ty: MemType) -> Value {
    let unused_bits = 32 - 8 * ty.size() as i32;
    match ty {
        MemType::U8 | MemType::U16 => {
            let mask = builder.constant((u32::MAX >> unused_bits) as i32);
            builder.binary(BinaryOp::And, value, mask)
        }
        MemType::S8 | MemType::S16 => {
            let count = builder.constant(unused_bits);
            let raised = builder.binary(BinaryOp::Shl, value, count);
            builder.binary(BinaryOp::Sshr, raised, count)
        }
        _ => reinterpret(builder, value, ty.value_type()),
    }
}
