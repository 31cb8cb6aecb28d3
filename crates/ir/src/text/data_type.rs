//! The text of the types that a host sees.

use cuda2wasm_format::{DataType, Field, Scalar, Struct};

use super::tokens::{Result, Tokens, list};
use super::{name_in, named_in, quoted};

const SCALARS: [(Scalar, &str); 13] = [
    (Scalar::Bool, "bool"),
    (Scalar::Char, "char"),
    (Scalar::I8, "i8"),
    (Scalar::U8, "u8"),
    (Scalar::I16, "i16"),
    (Scalar::U16, "u16"),
    (Scalar::I32, "i32"),
    (Scalar::U32, "u32"),
    (Scalar::I64, "i64"),
    (Scalar::U64, "u64"),
    (Scalar::F16, "f16"),
    (Scalar::F32, "f32"),
    (Scalar::F64, "f64"),
];

pub(super) fn print(ty: &DataType) -> String {
    match ty {
        DataType::Scalar(scalar) => name_in(&SCALARS, scalar).expect("a row for each").into(),
        DataType::Pointer { pointee, constant: true } => format!("*const {}", print(pointee)),
        DataType::Pointer { pointee, constant: false } => format!("*{}", print(pointee)),
        DataType::Array { element, length } => format!("[{length}]{}", print(element)),
        DataType::Opaque(name) => format!("opaque {}", quoted(name)),
        DataType::Struct(Struct { name, size, align, vector, fields }) => {
            let field =
                |f: &Field| format!("{} at {}: {}", quoted(&f.name), f.offset, print(&f.ty));
            let fields = fields.iter().map(field).collect::<Vec<_>>().join(", ");
            let keyword = if *vector { "vector" } else { "struct" };
            format!("{keyword} {} size {size} align {align} ({fields})", quoted(name))
        }
    }
}

pub(super) fn parse(tokens: &mut Tokens) -> Result<DataType> {
    if tokens.eat("*") {
        let constant = tokens.eat("const");
        return Ok(DataType::Pointer { constant, pointee: parse(tokens)?.into() });
    }
    if tokens.eat("[") {
        let length = tokens.parse("a length")?;
        tokens.expect("]")?;
        return Ok(DataType::Array { length, element: parse(tokens)?.into() });
    }
    if tokens.eat("opaque") {
        return tokens.string().map(DataType::Opaque);
    }
    let vector = tokens.eat("vector");
    if !vector && !tokens.eat("struct") {
        return tokens.read("a type", |word| named_in(&SCALARS, word)).map(DataType::Scalar);
    }
    let (name, size, align) = (tokens.string()?, tokens.field("size")?, tokens.field("align")?);
    tokens.expect("(")?;
    let fields = list(tokens, |tokens| {
        let (name, offset) = (tokens.string()?, tokens.field("at")?);
        tokens.expect(":")?;
        Ok(Field { name, offset, ty: parse(tokens)? })
    })?;
    tokens.expect(")")?;
    Ok(DataType::Struct(Struct { name, size, align, vector, fields }))
}
