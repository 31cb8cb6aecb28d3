//! Loads a kernel's arguments from the launch's uniform buffer, to which its one parameter then
//! points.

use cuda2wasm_format::wgsl::launch;
use cuda2wasm_format::{DataType, Scalar};
use cuda2wasm_ir::{Access, Function, Inst, Kernel, MemType, Op, Space, Span, Type};

use super::build::prepend;

pub fn run(function: &mut Function, kernel: &Kernel) {
    let start = function.types.push(Type::Ptr);
    let values = std::mem::replace(&mut function.body.params, vec![start]);
    prepend(function, |b| {
        for (param, value) in kernel.params.iter().zip(values) {
            let offset = b.constant((launch::ARGUMENTS + param.offset) as i32);
            let (op, args) = match passed_as(&param.ty) {
                Some(ty) => {
                    let access = Access { space: Space::Constant, ..Access::plain(ty) };
                    (Op::Load(access), vec![b.value(Op::PtrAdd, &[start, offset], Type::Ptr)])
                }
                None => (Op::PtrAdd, vec![start, offset]),
            };
            b.insts.push(Inst::new(op, &args, &[value], Span::default()));
        }
    });
}

/// How to load an argument that the kernel takes as a value.
fn passed_as(ty: &DataType) -> Option<MemType> {
    let scalar = match ty {
        DataType::Pointer { .. } => return Some(MemType::Ptr),
        DataType::Scalar(scalar) => *scalar,
        _ => return None,
    };
    Some(match (scalar, scalar.size(), scalar.is_signed()) {
        (Scalar::F32, ..) => MemType::F32,
        (Scalar::F64, ..) => MemType::F64,
        (_, 1, true) => MemType::S8,
        (_, 1, false) => MemType::U8,
        (_, 2, true) => MemType::S16,
        (_, 2, false) => MemType::U16,
        (_, 4, _) => MemType::I32,
        _ => MemType::I64,
    })
}
