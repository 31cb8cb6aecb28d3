//! Types as a host sees them.

use cuda2wasm_format::{DataType, Field, Scalar, Struct};
use cuda2wasm_ir::Span;

use crate::error::{Error, Result};
use crate::limits;
use crate::sema::entity::Class;
use crate::sema::types::{Arithmetic, Kind, Length, Type};
use crate::sema::{class, layout};
use crate::syntax::ast::Attribute;

pub fn of(ty: Type, span: Span) -> Result<DataType> {
    Describer { span, parts: 0 }.describe(ty, true)
}

struct Describer {
    span: Span,
    /// How many types it has described. A struct's description repeats those of its fields.
    parts: u64,
}

impl Describer {
    /// A pointer to a struct shows that struct's fields only if it `is_outermost`.
    fn describe(&mut self, ty: Type, is_outermost: bool) -> Result<DataType> {
        self.parts += 1;
        limits::DESCRIBED_FIELDS.check(self.parts, self.span)?;
        Ok(match ty.kind {
            Kind::Pointer(&pointee) | Kind::Reference(&pointee, _) => {
                let is_shown = match pointee.innermost().0.class() {
                    // Whatever is wrong with a type that the kernel never looks into is no matter.
                    Some(class) => is_outermost && layout::of(class.into(), self.span).is_ok(),
                    None => true,
                };
                let described =
                    if is_shown { self.describe(pointee, is_outermost)? } else { opaque(pointee) };
                DataType::Pointer { pointee: Box::new(described), constant: pointee.quals.constant }
            }
            Kind::Nullptr => {
                DataType::Pointer { pointee: Box::new(opaque(Type::VOID)), constant: true }
            }
            Kind::Array(&element, length) => DataType::Array {
                element: Box::new(self.describe(element, is_outermost)?),
                length: if let Length::Known(length) = length { length as u32 } else { 0 },
            },
            Kind::Class(class) => self.class(class)?,
            Kind::MemberPointer(_) => {
                return Err(Error::unsupported(
                    self.span,
                    "sharing a pointer to a member with the host",
                ));
            }
            _ => match ty.representation() {
                Some(arithmetic) => DataType::Scalar(scalar(arithmetic, self.span)?),
                None => opaque(ty),
            },
        })
    }

    fn class<'a>(&mut self, class: &'a Class<'a>) -> Result<DataType> {
        if class.name == "__half" && class.cx().is_library(class.span) {
            return Ok(DataType::Scalar(Scalar::F16));
        }
        let layout::Layout { size, align, .. } = layout::of(class.into(), self.span)?;
        let is_vector = |attribute: &Attribute| matches!(attribute, Attribute::CudaVector);
        let vector = class.spec.is_some_and(|spec| spec.attributes.iter().any(is_vector));
        let mut fields = Vec::new();
        self.fields(class, 0, &mut fields)?;
        Ok(DataType::Struct(Struct { name: class.to_string(), size, align, vector, fields }))
    }

    /// Bit-fields and virtual bases are left out, as they have no offset of their own.
    fn fields<'a>(
        &mut self,
        class: &'a Class<'a>,
        start: u32,
        fields: &mut Vec<Field>,
    ) -> Result<()> {
        for base in class::bases(class)?.iter().filter(|base| !base.is_virtual) {
            self.fields(base.class, start + base.offset.get(), fields)?;
        }
        for field in class::fields(class)?.iter().filter(|field| field.width.is_none()) {
            let offset = start + layout::position(field)?.offset;
            match field.anonymous_class() {
                Some(inner) => self.fields(inner, offset, fields)?,
                None => {
                    let name = class.cx().spell(field.id).into();
                    fields.push(Field { name, offset, ty: self.describe(field.ty, false)? });
                }
            }
        }
        Ok(())
    }
}

fn opaque(ty: Type) -> DataType {
    DataType::Opaque(ty.unqualified().to_string())
}

fn scalar(arithmetic: Arithmetic, span: Span) -> Result<Scalar> {
    let facts = arithmetic.facts();
    Ok(match (arithmetic, facts.size, facts.signed) {
        (Arithmetic::LongDouble, ..) => {
            return Err(Error::unsupported(span, "sharing a `long double` with the host"));
        }
        (Arithmetic::Bool, ..) => Scalar::Bool,
        (Arithmetic::Char, ..) => Scalar::Char,
        (Arithmetic::Float, ..) => Scalar::F32,
        (Arithmetic::Double, ..) => Scalar::F64,
        (_, 1, true) => Scalar::I8,
        (_, 1, false) => Scalar::U8,
        (_, 2, true) => Scalar::I16,
        (_, 2, false) => Scalar::U16,
        (_, 4, true) => Scalar::I32,
        (_, 4, false) => Scalar::U32,
        (_, _, true) => Scalar::I64,
        (_, _, false) => Scalar::U64,
    })
}
