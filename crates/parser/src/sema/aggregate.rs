//! Braced initialisation of arrays and plain classes, with designators and elided braces.

use std::iter::Peekable;

use cuda2wasm_ir::{BinaryOp, Order};

use super::build::Build;
use super::entity::Entity;
use super::expr::{Designator, Operand};
use super::lookup::Filter;
use super::special::{self, Part};
use super::tree::{Category, Expr, ExprKind, Object};
use super::types::{Kind, Length, Type};
use super::{class, conversion, init, layout, names};
use crate::error::{Result, bail};
use crate::syntax::ast::{Ident, Init};

pub fn is_aggregate(ty: Type) -> Result<bool> {
    match ty.kind {
        Kind::Class(class) => Ok(special::traits(class)?.is_aggregate),
        _ => Ok(ty.is_compound()),
    }
}

/// Whether `value` is a string literal that can fill the array `ty`.
pub fn is_string_for(ty: Type, value: &Expr) -> bool {
    let size = |ty: Type| match ty.element()?.kind {
        Kind::Arithmetic(character) if !character.is_float() => Some(character.facts().size),
        _ => None,
    };
    matches!(value.kind, ExprKind::Object(Object::String(_))) && size(ty) == size(value.ty)
}

pub fn string<'a>(b: Build<'a>, ty: Type<'a>, text: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    let (character, length) = (ty.innermost().0, text.ty.innermost().1);
    let exact = character.array(b.cx, Length::Known(length));
    let copy = b.retype(b.read(text), exact);
    match ty.kind {
        Kind::Array(_, Length::Known(room)) if room < length => {
            bail!(
                b.span,
                "a string of {length} characters, with its final zero, does not fit in `{ty}`"
            )
        }
        Kind::Array(_, Length::Known(room)) if room > length => {
            b.build(ty, |array| Ok(vec![b.clear(array), b.store(b.member(array, 0, exact), copy)]))
        }
        _ => Ok(copy),
    }
}

/// For an array of unknown length, the result's type has the length.
pub fn initialize<'a>(
    b: Build<'a>,
    mut ty: Type<'a>,
    elements: &'a [Operand<'a>],
) -> Result<&'a Expr<'a>> {
    let (placeholder, object) = b.placeholder(ty.unqualified(), Category::Lvalue);
    let mut filler = Filler { b, effects: Vec::new(), has_gaps: false };
    let length = filler.braced(object, elements)?;
    if let Kind::Array(element, Length::Unknown) = ty.kind {
        ty = element.array(b.cx, Length::Known(length));
    }
    layout::of(ty, b.span)?;
    if filler.has_gaps {
        filler.effects.insert(0, b.clear(b.retype(object, ty)));
    }
    Ok(b.prvalue(ExprKind::Build(placeholder, b.cx.slice(&filler.effects)), ty))
}

type Operands<'a> = Peekable<std::iter::Copied<std::slice::Iter<'a, Operand<'a>>>>;

struct Filler<'a> {
    b: Build<'a>,
    effects: Vec<&'a Expr<'a>>,
    /// Whether anything is left to be zero.
    has_gaps: bool,
}

/// An aggregate whose elements are being given.
struct Target<'a> {
    object: &'a Expr<'a>,
    /// Those of a class.
    parts: Vec<Part<'a>>,
    length: u64,
}

impl<'a> Filler<'a> {
    fn braced(&mut self, object: &'a Expr<'a>, elements: &'a [Operand<'a>]) -> Result<u64> {
        let mut operands = elements.iter().copied().peekable();
        let length = self.fill(object, &mut operands, true)?;
        match operands.next() {
            Some(extra) => {
                bail!(extra.span(), "this is one more value than `{}` has room for", object.ty)
            }
            None => Ok(length),
        }
    }

    /// Takes operands for the elements of `object`, and tells how far they reached.
    fn fill(
        &mut self,
        object: &'a Expr<'a>,
        operands: &mut Operands<'a>,
        is_braced: bool,
    ) -> Result<u64> {
        let parts = object.ty.class().map(special::parts).transpose()?.unwrap_or_default();
        let is_union = object.ty.class().is_some_and(|class| class.is_union());
        let length = match object.ty.kind {
            Kind::Array(_, Length::Known(length)) => length,
            Kind::Array(..) => u64::MAX,
            _ => parts.len() as u64,
        };
        let target = Target { object, parts, length };
        let (mut next, mut given) = (0, Vec::new());
        while let Some(&operand) = operands.peek().filter(|_| !is_union || given.is_empty()) {
            if let Operand::Designated(designator, value) = operand {
                if !is_braced {
                    break;
                }
                operands.next();
                next = self.designated(&target, designator, value)?;
            } else if next < length {
                let before = operands.len();
                self.b.cx.deeper(operand.span(), || {
                    self.element(self.place(&target, next)?, operands)
                })?;
                if operands.len() == before {
                    bail!(operand.span(), "an empty element needs braces of its own");
                }
            } else {
                break;
            }
            given.push(next);
            next += 1;
        }
        given.order();
        let reached = given.last().map_or(0, |last| last + 1);
        self.has_gaps |= is_union;
        if !is_union || given.is_empty() {
            let end = if length == u64::MAX { reached } else { length };
            let mut start = 0;
            for stop in given.into_iter().chain([end]) {
                self.gap(&target, start..stop, is_union)?;
                start = stop + 1;
            }
        }
        Ok(reached)
    }

    fn place(&self, target: &Target<'a>, index: u64) -> Result<&'a Expr<'a>> {
        let Some(element) = target.object.ty.element() else {
            return target.parts[index as usize].place(self.b, target.object);
        };
        let offset = layout::of(element.array(self.b.cx, Length::Known(index)), self.b.span)?.size;
        Ok(self.b.member(target.object, offset, element))
    }

    /// Initialises the element that `designator` names, and gives its index.
    fn designated(
        &mut self,
        target: &Target<'a>,
        designator: &'a Designator,
        value: &'a Operand<'a>,
    ) -> Result<u64> {
        let (ty, cx) = (target.object.ty, self.b.cx);
        let (index, value) = match (*designator, ty.class()) {
            (Designator::Index(index, _), None) if index < target.length => (index, value),
            (Designator::Field(ident), Some(_)) => match self.field_index(target, ident)? {
                (index, true) => (index, value),
                (index, false) => (index, cx.alloc(Operand::Designated(designator, value))),
            },
            _ => bail!(designator.span(), "`{ty}` has no such element"),
        };
        let place = self.place(target, index)?;
        match value {
            Operand::Designated(..) if is_aggregate(place.ty)? => {
                self.braced(place, std::slice::from_ref(value))?;
            }
            _ => {
                self.element(place, &mut std::slice::from_ref(value).iter().copied().peekable())?
            }
        }
        Ok(index)
    }

    /// The part that is the field `ident`, or else the anonymous member that has it.
    fn field_index(&self, target: &Target<'a>, ident: Ident) -> Result<(u64, bool)> {
        let ty = target.object.ty;
        let scope =
            class::complete(ty.class().expect("only a class has fields"), ident.span)?.scope;
        if let Entity::Field(wanted) = names::segment(scope, Some(scope), ident, Filter::Any)? {
            for (index, part) in (0..).zip(&target.parts) {
                let Part::Field(field) = *part else { continue };
                let holder = field
                    .anonymous_class()
                    .map(|inner| layout::find_part(inner, wanted.class, ident.span));
                if field == wanted || holder.transpose()?.flatten().is_some() {
                    return Ok((index, field == wanted));
                }
            }
        }
        bail!(ident.span, "`{}` is not a field of `{ty}` itself", self.b.cx.spell(ident.id))
    }

    /// Initialises `place` from the next operand, or from as many as it has elements.
    fn element(&mut self, place: &'a Expr<'a>, operands: &mut Operands<'a>) -> Result<()> {
        let (Some(&operand), ty, cx) = (operands.peek(), place.ty, self.b.cx) else {
            return Ok(());
        };
        if is_aggregate(ty)? {
            let is_whole = |value| {
                Ok(is_string_for(ty, value)
                    || ty.class().is_some()
                        && conversion::implicit(cx, value.into(), ty, true)?.is_some())
            };
            match operand {
                Operand::Expr(value) | Operand::List(&[Operand::Expr(value)], _)
                    if is_whole(value)? => {}
                Operand::List(elements, _) => {
                    operands.next();
                    return self.braced(place, elements).map(drop);
                }
                _ => return self.fill(place, operands, false).map(drop),
            }
        }
        operands.next();
        self.has_gaps |= matches!(place.kind, ExprKind::BitField { .. });
        let value = init::copy(cx, ty, operand)?;
        self.effects.extend(Build::at(cx, operand.span()).initialize(place, value));
        Ok(())
    }

    /// Initialises elements that were not given. Those that only need to be zero are left so.
    fn gap(
        &mut self,
        target: &Target<'a>,
        range: std::ops::Range<u64>,
        is_union: bool,
    ) -> Result<()> {
        let b = self.b;
        if range.is_empty() {
            return Ok(());
        }
        self.has_gaps = true;
        let fresh = |place: &'a Expr<'a>| match special::has_trivial_default(place.ty)? {
            true => Ok(None),
            false => {
                Ok(b.initialize(place, init::copy(b.cx, place.ty, Operand::List(&[], b.span))?))
            }
        };
        if target.object.ty.class().is_none() {
            let size = |count: u64| b.integer(Type::SIZE, count.into());
            let effect = b.repeat(size(range.end - range.start), |index| {
                fresh(b.element(target.object, b.binary(BinaryOp::Add, index, size(range.start)))?)
            });
            self.effects.extend(effect?);
            return Ok(());
        }
        for &part in &target.parts[range.start as usize..range.end as usize] {
            self.effects.extend(match part {
                Part::Field(field) if !matches!(field.default, Init::None) => b.initialize(
                    part.place(b, target.object)?,
                    special::field_default(b, target.object, field)?,
                ),
                _ if is_union => None,
                _ => fresh(part.place(b, target.object)?)?,
            });
        }
        Ok(())
    }
}
