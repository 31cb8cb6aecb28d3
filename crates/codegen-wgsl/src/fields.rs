//! The source's names for what the IR knows only by place.

use cuda2wasm_format::{DataType, Param};
use cuda2wasm_ir::{Function, GlobalKind, Module, Op};

/// The argument, or the member of one, that holds the byte at `offset`, such as `grid_width`.
pub fn name_at(params: &[Param], offset: u32) -> String {
    let holds =
        |start: u32, ty: &DataType, offset: u32| (start..start + ty.size()).contains(&offset);
    let Some(param) = params.iter().find(|param| holds(param.offset, &param.ty, offset)) else {
        return "padding".into();
    };
    let (mut name, mut ty, mut offset) = (param.name.clone(), &param.ty, offset - param.offset);
    loop {
        let (part, start, inner) = match ty {
            DataType::Array { element, .. } => {
                let index = offset / element.size();
                (index.to_string(), index * element.size(), &**element)
            }
            DataType::Struct(layout)
                if let Some(field) =
                    layout.fields.iter().find(|field| holds(field.offset, &field.ty, offset)) =>
            {
                (field.name.clone(), field.offset, &field.ty)
            }
            _ => return name,
        };
        (name, ty, offset) = (format!("{name}_{part}"), inner, offset - start);
    }
}

/// The first `extern __shared__` array that a function names.
pub fn dynamic_shared_name<'a>(function: &Function, module: &'a Module) -> &'a str {
    let mut name = None;
    function.body.walk(&mut |inst| match inst.op {
        Op::GlobalAddr(id) if module.globals[id].kind == GlobalKind::DynamicShared => {
            name.get_or_insert(module.globals[id].name.as_str());
        }
        _ => {}
    });
    name.unwrap_or_default()
}
