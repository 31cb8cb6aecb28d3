//! The registers and numbers that PTX instructions name. Only their bits count, not their types.

use cuda2wasm_format::abi;
use cuda2wasm_ir::{self as ir, Const, Conversion, Op, Special};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::preprocess::literal::{self, Number};
use crate::sema::arithmetic;
use crate::sema::build::Build;
use crate::sema::tree::Expr;
use crate::sema::types::{Arithmetic, Type};

/// The bits of a scalar as another type. An integer is cut down or extended to fit.
pub fn reinterpret<'a>(b: Build<'a>, value: &'a Expr<'a>, to: Type<'a>) -> &'a Expr<'a> {
    let bits_of = |float: Type| match float.value_type() {
        Some(ir::Type::F32) => Some(Type::INT),
        Some(ir::Type::F64) => Some(Type::LONG),
        _ => None,
    };
    let bitcast = |value, ty| b.op(Op::Convert(Conversion::Bitcast), &[value], ty);
    match (bits_of(value.ty), bits_of(to)) {
        (from, wanted) if from == wanted => arithmetic::convert(b, value, to),
        (Some(bits), _) => reinterpret(b, bitcast(value, bits), to),
        (None, bits) => bitcast(arithmetic::convert(b, value, bits.unwrap_or(to)), to),
    }
}

#[derive(Default)]
pub struct Registers<'a> {
    places: FxHashMap<String, &'a Expr<'a>>,
}

impl<'a> Registers<'a> {
    pub fn declare(&mut self, name: &str, place: &'a Expr<'a>) {
        self.places.insert(name.into(), place);
    }

    pub fn place(&self, b: Build<'a>, name: &str) -> Result<&'a Expr<'a>> {
        self.places
            .get(name)
            .copied()
            .ok_or_else(|| Error::unsupported(b.span, format_args!("the PTX operand `{name}`")))
    }

    pub fn type_of(&self, name: &str) -> Option<Type<'a>> {
        self.places.get(name).map(|place| place.ty)
    }

    /// The value of a register or a number, if `name` is one.
    pub fn value(&self, b: Build<'a>, name: &str) -> Option<&'a Expr<'a>> {
        let declared = self.places.get(name).map(|place| b.read(place));
        declared.or_else(|| coordinate(b, name)).or_else(|| number(b, name))
    }
}

fn coordinate<'a>(b: Build<'a>, name: &str) -> Option<&'a Expr<'a>> {
    let (register, axis) = name.split_once('.')?;
    let special = match register {
        "%tid" => Special::ThreadIdx,
        "%ntid" => Special::BlockDim,
        "%ctaid" => Special::BlockIdx,
        "%nctaid" => Special::GridDim,
        _ => return None,
    };
    Some(b.op(Op::Special(special(axis.parse().ok()?)), &[], Arithmetic::Unsigned.into()))
}

/// An integer, or a float by its bits as in `0f3F800000`.
fn number<'a>(b: Build<'a>, text: &str) -> Option<&'a Expr<'a>> {
    if let Some(bits) = ["0f", "0F", "0d", "0D"].iter().find_map(|prefix| text.strip_prefix(prefix))
    {
        return Some(b.integer(Type::SIZE, u64::from_str_radix(bits, 16).ok()?.into()));
    }
    if text == "WARP_SZ" {
        return Some(b.integer(Type::LONG, abi::WARP_SIZE.into()));
    }
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    Some(match literal::number(digits).ok()? {
        Number::Int(value, _) => b.integer(Type::LONG, i128::from(sign) * i128::from(value)),
        Number::Float(value, _) => {
            b.constant(Arithmetic::LongDouble.into(), Const::from(f64::from(sign) * value))
        }
    })
}
