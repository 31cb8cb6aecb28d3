//! Makes the nodes of typed trees.

use std::cell::Cell;

use cuda2wasm_ir::{self as ir, BinaryOp, Const, Op, Span};

use super::context::Cx;
use super::entity::Variable;
use super::tree::{Category, Expr, ExprKind, Object, Placeholder, Temporary};
use super::types::{Arithmetic, Kind, RefKind, Type};
use super::{arithmetic, constant, layout, special};
use crate::error::{Result, bail};

/// Makes nodes that all have one span.
#[derive(Clone, Copy)]
pub struct Build<'a> {
    pub cx: Cx<'a>,
    pub span: Span,
}

impl<'a> Build<'a> {
    pub fn at(cx: Cx<'a>, span: Span) -> Self {
        Self { cx, span }
    }

    pub fn node(self, kind: ExprKind<'a>, ty: Type<'a>, category: Category) -> &'a Expr<'a> {
        self.cx.nodes.update(|nodes| nodes + 1);
        self.cx.alloc(Expr { kind, ty, category, span: self.span })
    }

    /// Only a prvalue of class or array type keeps its qualifiers.
    pub fn prvalue(self, kind: ExprKind<'a>, ty: Type<'a>) -> &'a Expr<'a> {
        self.node(kind, if ty.is_compound() { ty } else { ty.unqualified() }, Category::Prvalue)
    }

    /// The same computation, as a type that is represented in the same way.
    pub fn retype(self, value: &'a Expr<'a>, ty: Type<'a>) -> &'a Expr<'a> {
        match value.kind {
            _ if value.ty == ty => value,
            ExprKind::Zero(zero) => self.constant(ty, zero),
            _ => self.cx.alloc(Expr { ty, ..*value }),
        }
    }

    pub fn constant(self, ty: Type<'a>, value: Const) -> &'a Expr<'a> {
        self.prvalue(ExprKind::Const(value), ty)
    }

    /// An integer, an enumerator, a null pointer, or with zero any scalar.
    pub fn integer(self, ty: Type<'a>, value: i128) -> &'a Expr<'a> {
        self.constant(ty, Const::new(ty.value_type().expect("a scalar type"), value as u64))
    }

    pub fn void(self) -> &'a Expr<'a> {
        self.sequence(&[], None)
    }

    /// An instruction, or its result if that is already known.
    pub fn op(self, op: Op, args: &[&'a Expr<'a>], ty: Type<'a>) -> &'a Expr<'a> {
        let known: Option<smallvec::SmallVec<[Const; 3]>> =
            args.iter().map(|arg| arg.constant()).collect();
        let folded = known.filter(|known| !divides_by_zero(op, known)).zip(ty.value_type());
        match folded.and_then(|(known, result)| ir::eval::apply(op, &known, result)) {
            Some(value) => self.constant(ty, value),
            None => self.prvalue(ExprKind::Op(op, self.cx.slice(args)), ty),
        }
    }

    pub fn binary(self, op: BinaryOp, left: &'a Expr<'a>, right: &'a Expr<'a>) -> &'a Expr<'a> {
        self.op(Op::Binary(op), &[left, right], left.ty)
    }

    pub fn object(self, object: Object<'a>, ty: Type<'a>) -> &'a Expr<'a> {
        self.node(ExprKind::Object(object), ty, Category::Lvalue)
    }

    /// The variable itself, even if it is a reference.
    pub fn storage(self, variable: &'a Variable<'a>) -> &'a Expr<'a> {
        self.object(Object::Variable(variable), variable.ty)
    }

    /// What a place stands for: its referent if it holds a reference, and else itself.
    pub fn follow(self, place: &'a Expr<'a>) -> &'a Expr<'a> {
        match place.ty.kind {
            Kind::Reference(&referent, _) => {
                self.node(ExprKind::Same(self.read(place)), referent, Category::Lvalue)
            }
            _ => place,
        }
    }

    /// What a pointer or reference value leads to. An rvalue reference gives an xvalue.
    pub fn deref(self, address: &'a Expr<'a>) -> &'a Expr<'a> {
        let (ty, category) = match address.ty.kind {
            Kind::Reference(&ty, RefKind::Rvalue) if ty.function().is_none() => {
                (ty, Category::Xvalue)
            }
            Kind::Reference(&ty, _) | Kind::Pointer(&ty) => (ty, Category::Lvalue),
            _ => return address,
        };
        self.node(ExprKind::Same(address), ty, category)
    }

    /// What a call or cast that gives `result` stands for.
    pub fn deref_if_reference(self, result: &'a Expr<'a>) -> &'a Expr<'a> {
        if result.ty.is_reference() { self.deref(result) } else { result }
    }

    /// The address of a glvalue, as a pointer or reference of type `ty`.
    pub fn address_as(self, place: &'a Expr<'a>, ty: Type<'a>) -> &'a Expr<'a> {
        self.prvalue(ExprKind::Same(place), ty)
    }

    pub fn address(self, place: &'a Expr<'a>) -> &'a Expr<'a> {
        self.address_as(place, place.ty.pointer(self.cx))
    }

    /// What a template's pointer or reference parameter stands for.
    pub fn address_constant(self, ty: Type<'a>, object: Object<'a>) -> &'a Expr<'a> {
        let method = ty.member_pointer().map(|(_, method)| method);
        let place = self.object(object, ty.pointee().or(method).unwrap_or(ty.without_reference()));
        if ty.is_reference() { place } else { self.address_as(place, ty) }
    }

    /// The part of `object` that has type `ty` and starts at `offset`.
    pub fn member(self, object: &'a Expr<'a>, offset: u32, ty: Type<'a>) -> &'a Expr<'a> {
        self.node(ExprKind::Member(object, offset), ty, object.category)
    }

    /// Moves `pointer` by `count` of its pointee.
    pub fn advance(self, pointer: &'a Expr<'a>, count: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let stride = self.stride(pointer.ty)?;
        let mut bytes = arithmetic::convert(self, count, Type::LONG);
        if stride != 1 {
            bytes = self.binary(BinaryOp::Mul, bytes, self.integer(Type::LONG, stride.into()));
        }
        Ok(self.op(Op::PtrAdd, &[pointer, bytes], pointer.ty))
    }

    /// The size of what a pointer points to. As in GNU C, `void` counts as a byte.
    pub fn stride(self, pointer: Type<'a>) -> Result<u32> {
        match pointer.pointee().filter(|pointee| !pointee.is_void()) {
            Some(pointee) => Ok(layout::of(pointee, self.span)?.size),
            None => Ok(1),
        }
    }

    /// An element of a glvalue array.
    pub fn element(self, array: &'a Expr<'a>, index: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let first = self.value(array)?;
        let offset = index
            .constant()
            .and_then(|index| index.bits().checked_mul(self.stride(first.ty).ok()?.into()));
        let size = layout::of_storage(array.ty, self.span)?.size;
        if let (Some(offset), Some(ty)) =
            (offset.filter(|&offset| offset < size.into()), first.ty.pointee())
        {
            return Ok(self.member(array, offset as u32, ty));
        }
        Ok(self
            .cx
            .alloc(Expr { category: array.category, ..*self.deref(self.advance(first, index)?) }))
    }

    /// Loads from a place that is not a bit-field.
    pub fn read(self, place: &'a Expr<'a>) -> &'a Expr<'a> {
        self.prvalue(ExprKind::Load(place), place.ty.unqualified())
    }

    /// The prvalue that an operand gives: a scalar's value, a class's bytes, or a pointer to an
    /// array's first element or to a function.
    pub fn value(self, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        if matches!(operand.ty.kind, Kind::Array(..) | Kind::Function(_)) {
            return Ok(self.address_as(self.glvalue(operand)?, operand.ty.decayed(self.cx)));
        }
        if !operand.is_glvalue() {
            return Ok(operand);
        }
        let (b, ty) = (Self::at(self.cx, operand.span), operand.ty.unqualified());
        // Reading each possible place, not a chosen address, lets variables stay in registers.
        Ok(match operand.kind {
            _ if ty.is_void() => bail!(operand.span, "a `void` cannot be read"),
            ExprKind::Conditional(condition, then, otherwise) => {
                b.prvalue(ExprKind::Conditional(condition, b.value(then)?, b.value(otherwise)?), ty)
            }
            ExprKind::Sequence(effects, Some(last)) => b.sequence(effects, Some(b.value(last)?)),
            ExprKind::Let(placeholder, shared, body) => {
                b.prvalue(ExprKind::Let(placeholder, shared, b.value(body)?), ty)
            }
            ExprKind::Store(place, value) if !ty.is_compound() => {
                b.share(value, |value| Ok(b.sequence(&[b.store(place, value)], Some(value))))?
            }
            ExprKind::BitField { unit, shift, width } => b.extract(b.read(unit), shift, width, ty),
            _ => match constant::known_value(operand)? {
                Some(value) => b.constant(ty, value),
                None => b.read(operand),
            },
        })
    }

    /// A prvalue is put in a temporary.
    pub fn glvalue(self, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        if operand.is_glvalue() {
            return Ok(operand);
        }
        layout::of(operand.ty, self.span)?;
        let (object, place) = self.placeholder(operand.ty, Category::Lvalue);
        let cleanup = Cell::new(special::destroy(self, place)?);
        let temporary = self.cx.alloc(Temporary { value: operand, object, cleanup });
        Ok(self.node(ExprKind::Temporary(temporary), operand.ty, Category::Xvalue))
    }

    /// An operand whose value is not used. If it makes an object, that must still be destroyed.
    pub fn discard(self, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        if operand.ty.is_compound() { self.glvalue(operand) } else { Ok(operand) }
    }

    /// Writes a prvalue of the place's own type. A bit-field gives its new value.
    pub fn store(self, place: &'a Expr<'a>, value: &'a Expr<'a>) -> &'a Expr<'a> {
        let ExprKind::BitField { unit, shift, width } = place.kind else {
            return self.node(ExprKind::Store(place, value), place.ty, Category::Lvalue);
        };
        let word = word_for(unit.ty);
        let ((shared_value, new), (shared_unit, target)) = (
            self.placeholder(word, Category::Prvalue),
            self.placeholder(unit.ty, Category::Lvalue),
        );
        let mask = ((1 << width) - 1) << shift;
        let old = arithmetic::convert(self, self.read(target), word);
        let moved = self.binary(BinaryOp::Shl, new, self.integer(word, shift.into()));
        let kept = self.binary(BinaryOp::And, old, self.integer(word, !mask));
        let set = self.binary(BinaryOp::And, moved, self.integer(word, mask));
        let merged = self.binary(BinaryOp::Or, kept, set);
        let write = self.store(target, arithmetic::convert(self, merged, unit.ty));
        let body = self.sequence(&[write], Some(self.extract(new, 0, width, place.ty)));
        let body = self.prvalue(ExprKind::Let(shared_unit, unit, body), place.ty);
        self.prvalue(
            ExprKind::Let(shared_value, arithmetic::convert(self, value, word), body),
            place.ty,
        )
    }

    /// The value of type `ty` in some bits of an unsigned integer.
    fn extract(self, bits: &'a Expr<'a>, shift: u32, width: u32, ty: Type<'a>) -> &'a Expr<'a> {
        let word = word_for(bits.ty);
        let (size, is_signed) = (word.value_type().map_or(0, ir::Type::bits), is_signed(ty));
        let count = |count: u32| self.integer(word, count.into());
        let high = self.binary(
            BinaryOp::Shl,
            arithmetic::convert(self, bits, word),
            count(size - shift - width),
        );
        let low = self.binary(
            if is_signed { BinaryOp::Sshr } else { BinaryOp::Ushr },
            high,
            count(size - width),
        );
        let signed_word = if size == 64 { Type::LONG } else { Type::INT };
        arithmetic::convert(self, if is_signed { self.retype(low, signed_word) } else { low }, ty)
    }

    /// Like `store`, but nothing at all for a value that leaves its object undefined.
    pub fn initialize(self, place: &'a Expr<'a>, value: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
        (!matches!(value.kind, ExprKind::Build(_, []))).then(|| self.store(place, value))
    }

    pub fn clear(self, place: &'a Expr<'a>) -> &'a Expr<'a> {
        self.prvalue(ExprKind::Clear(place), Type::VOID)
    }

    pub fn sequence(self, effects: &[&'a Expr<'a>], result: Option<&'a Expr<'a>>) -> &'a Expr<'a> {
        let (ty, category) =
            result.map_or((Type::VOID, Category::Prvalue), |last| (last.ty, last.category));
        self.node(ExprKind::Sequence(self.cx.slice(effects), result), ty, category)
    }

    /// Chooses between two operands of one type and category.
    pub fn conditional(
        self,
        condition: &'a Expr<'a>,
        then: &'a Expr<'a>,
        otherwise: &'a Expr<'a>,
    ) -> &'a Expr<'a> {
        match condition.constant() {
            Some(known) => [otherwise, then][known.bits() as usize],
            None => {
                self.node(ExprKind::Conditional(condition, then, otherwise), then.ty, then.category)
            }
        }
    }

    pub fn placeholder(self, ty: Type<'a>, category: Category) -> (Placeholder, &'a Expr<'a>) {
        let placeholder = Placeholder(self.cx.serial());
        (placeholder, self.node(ExprKind::Placeholder(placeholder), ty, category))
    }

    /// Evaluates a glvalue or scalar once, for `body` to use any number of times.
    pub fn share(
        self,
        shared: &'a Expr<'a>,
        body: impl FnOnce(&'a Expr<'a>) -> Result<&'a Expr<'a>>,
    ) -> Result<&'a Expr<'a>> {
        let evaluated = match shared.kind {
            ExprKind::Const(_) | ExprKind::Object(_) | ExprKind::Placeholder(_) => {
                return body(shared);
            }
            ExprKind::BitField { unit, .. } => unit,
            _ => shared,
        };
        let (placeholder, mut stand_in) = self.placeholder(evaluated.ty, evaluated.category);
        if let ExprKind::BitField { shift, width, .. } = shared.kind {
            stand_in = self.node(
                ExprKind::BitField { unit: stand_in, shift, width },
                shared.ty,
                shared.category,
            );
        }
        let body = body(stand_in)?;
        Ok(self.node(ExprKind::Let(placeholder, evaluated, body), body.ty, body.category))
    }

    /// A prvalue whose object `effects` initialise.
    pub fn build(
        self,
        ty: Type<'a>,
        effects: impl FnOnce(&'a Expr<'a>) -> Result<Vec<&'a Expr<'a>>>,
    ) -> Result<&'a Expr<'a>> {
        let (placeholder, object) = self.placeholder(ty.unqualified(), Category::Lvalue);
        Ok(self.prvalue(ExprKind::Build(placeholder, self.cx.slice(&effects(object)?)), ty))
    }

    /// Repeats an effect, if there is one, for each index below `count`.
    pub fn repeat(
        self,
        count: &'a Expr<'a>,
        effect: impl FnOnce(&'a Expr<'a>) -> Result<Option<&'a Expr<'a>>>,
    ) -> Result<Option<&'a Expr<'a>>> {
        let (placeholder, index) = self.placeholder(Type::SIZE, Category::Prvalue);
        Ok(effect(index)?
            .map(|body| self.prvalue(ExprKind::Repeat(placeholder, count, body), Type::VOID)))
    }
}

pub fn divides_by_zero(op: Op, args: &[Const]) -> bool {
    use BinaryOp::*;
    matches!(op, Op::Binary(Sdiv | Udiv | Srem | Urem)) && args[1].bits() == 0
}

fn is_signed(ty: Type) -> bool {
    ty.representation().is_some_and(|arithmetic| arithmetic.facts().signed)
}

/// The unsigned type in which the bits of `unit` are worked on.
fn word_for<'a>(unit: Type) -> Type<'a> {
    if unit.value_type() == Some(ir::Type::I64) { Type::SIZE } else { Arithmetic::Unsigned.into() }
}
