//! Loads a kernel's arguments from the launch's uniform buffer, to which its one parameter then
//! points.

use cuda2wasm_format::wgsl::launch;
use cuda2wasm_ir::{Access, Function, Inst, Kernel, MemType, Op, Space, Span, Type};

use super::build::prepend;

pub fn run(function: &mut Function, kernel: &Kernel) {
    let start = function.types.push(Type::Ptr);
    let values = std::mem::replace(&mut function.body.params, vec![start]);
    prepend(function, |b| {
        for (param, value) in kernel.params.iter().zip(values) {
            let offset = b.constant((launch::ARGUMENTS + param.offset) as i32);
            let (op, args) = match MemType::of_param(&param.ty) {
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
