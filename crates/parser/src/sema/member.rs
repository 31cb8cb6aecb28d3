//! Members of objects: `.`, `->`, `this`, and the steps from a class to its bases.

use cuda2wasm_ir::{Op, Span};

use super::build::Build;
use super::entity::{Class, Entity, Field};
use super::lookup::{self, Filter};
use super::scope::Scope;
use super::subobjects::Subobject;
use super::tree::{Category, Expr, ExprKind};
use super::types::{Arithmetic, Quals, Type};
use super::{arithmetic, class, expr, layout, names, operators, virtuals};
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::preprocess::Punct;
use crate::syntax::ast::{self, Id, Ident, Name, Pos};

fn find<'a>(b: Build<'a>, whole: &'a Class<'a>, part: &'a Class<'a>) -> Result<Subobject<'a>> {
    let found = layout::find_part(whole, part, b.span)?;
    found.ok_or_else(|| Error::new(b.span, format!("`{part}` is not a base of `{whole}`")))
}

/// Where a base or anonymous member is within `whole`, for a use that needs a fixed place.
pub fn offset<'a>(b: Build<'a>, whole: &'a Class<'a>, part: &'a Class<'a>) -> Result<u32> {
    match find(b, whole, part)? {
        Subobject { within: None, offset, .. } => Ok(offset),
        _ => bail!(b.span, "`{part}` is a virtual base of `{whole}`, so it has no fixed place"),
    }
}

/// The base or anonymous member of type `class` in the glvalue `object`.
pub fn part<'a>(b: Build<'a>, object: &'a Expr<'a>, class: &'a Class<'a>) -> Result<&'a Expr<'a>> {
    let Some(whole) = object.ty.class().filter(|&whole| whole != class) else { return Ok(object) };
    let Subobject { within, offset, .. } = find(b, whole, class)?;
    let holder = match within {
        Some(base) => b.share(object, |object| virtuals::base(b, object, whole, base))?,
        None => object,
    };
    Ok(b.member(holder, offset, Type::from(class).qualified(object.ty.quals)))
}

/// Converts a pointer to a class to `ty`, which points or refers to its `base`. Null stays null.
pub fn upcast<'a>(
    b: Build<'a>,
    pointer: &'a Expr<'a>,
    [derived, base]: [&'a Class<'a>; 2],
    ty: Type<'a>,
) -> Result<&'a Expr<'a>> {
    if let Subobject { within: None, offset, .. } = find(b, derived, base)? {
        return shift_pointer(b, pointer, offset.into(), ty);
    }
    b.share(pointer, |pointer| {
        let moved = b.address_as(part(b, b.deref(pointer), base)?, ty);
        Ok(b.conditional(arithmetic::convert(b, pointer, Type::BOOL), moved, b.integer(ty, 0)))
    })
}

/// Moves a pointer between a class and its base. Null stays null.
pub fn shift_pointer<'a>(
    b: Build<'a>,
    pointer: &'a Expr<'a>,
    bytes: i128,
    ty: Type<'a>,
) -> Result<&'a Expr<'a>> {
    let pointer = arithmetic::convert(b, pointer, ty);
    if bytes == 0 {
        return Ok(pointer);
    }
    b.share(pointer, |pointer| {
        let moved = b.op(Op::PtrAdd, &[pointer, b.integer(Type::LONG, bytes)], pointer.ty);
        Ok(b.op(
            Op::Select,
            &[arithmetic::convert(b, pointer, Type::BOOL), moved, pointer],
            pointer.ty,
        ))
    })
}

/// A field of a glvalue of its own class. For a reference, the place that holds the address.
pub fn field_storage<'a>(
    b: Build<'a>,
    object: &'a Expr<'a>,
    field: &'a Field<'a>,
) -> Result<&'a Expr<'a>> {
    let layout::Position { offset, unit, shift } = layout::position(field)?;
    let quals = object.ty.quals.without(if field.is_mutable { Quals::CONST } else { Quals::NONE });
    let ty = field.ty.qualified(quals);
    let Some(width) = field.width else { return Ok(b.member(object, offset, ty)) };
    let unit = match unit {
        1 => Arithmetic::UnsignedChar,
        2 => Arithmetic::UnsignedShort,
        4 => Arithmetic::Unsigned,
        _ => Arithmetic::UnsignedLong,
    };
    let unit = b.member(object, offset, Type::from(unit).qualified(ty.quals));
    Ok(b.node(ExprKind::BitField { unit, shift, width }, ty, object.category))
}

pub fn field<'a>(b: Build<'a>, object: &'a Expr<'a>, field: &'a Field<'a>) -> Result<&'a Expr<'a>> {
    if let ExprKind::Coordinates(specials) = object.kind {
        let axis = layout::position(field)?.offset as usize / size_of::<u32>();
        return Ok(b.op(Op::Special(specials[axis]), &[], field.ty));
    }
    Ok(b.follow(field_storage(b, part(b, b.glvalue(object)?, field.class)?, field)?))
}

/// The pointer that `id`, which is `this` or a lambda's own object, stands for in `scope`.
fn object_pointer<'a>(scope: &'a Scope<'a>, id: Id, span: Span) -> Result<Option<&'a Expr<'a>>> {
    let (b, ident) = (Build::at(scope.cx, span), Ident { id, pos: Pos::MAX, span });
    Ok(match lookup::meaning(lookup::unqualified(scope, ident, Filter::Any)?, ident)? {
        Some(Entity::Value(pointer)) => Some(pointer),
        Some(Entity::Field(captured)) => {
            let captured = implicit_field(scope, captured, span)?;
            Some(if captured.ty.class().is_some() {
                b.address(captured)
            } else {
                b.value(captured)?
            })
        }
        _ => None,
    })
}

pub fn this<'a>(scope: &'a Scope<'a>, span: Span) -> Result<Option<&'a Expr<'a>>> {
    object_pointer(scope, Id::This, span)
}

/// The object that a member of `class` belongs to where it is named without one.
pub fn implicit_object<'a>(
    scope: &'a Scope<'a>,
    class: &'a Class<'a>,
    span: Span,
) -> Result<Option<&'a Expr<'a>>> {
    let id = if class.is_closure() { Id::Closure } else { Id::This };
    let Some(pointer) = object_pointer(scope, id, span)? else { return Ok(None) };
    let object = Build::at(scope.cx, span).deref(pointer);
    let has_it = match object.ty.class() {
        Some(whole) if class.name.is_empty() => layout::find_part(whole, class, span)?.is_some(),
        Some(whole) => class::distance(whole, class)?.is_some(),
        None => false,
    };
    Ok(has_it.then_some(object))
}

/// A field named without an object. With none in reach, it serves only for its type.
pub fn implicit_field<'a>(
    scope: &'a Scope<'a>,
    member: &'a Field<'a>,
    span: Span,
) -> Result<&'a Expr<'a>> {
    let b = Build::at(scope.cx, span);
    if let Some(object) = implicit_object(scope, member.class, span)? {
        return field(b, object, member);
    }
    let name = scope.cx.spell(member.id);
    let message = match member.class.is_closure() {
        true => format!("`{name}` is not captured by this lambda"),
        false => format!("`{name}` is a member of `{}`, and needs an object", member.class),
    };
    let message = scope.cx.source.arena.alloc_str(&message);
    Ok(b.node(ExprKind::Unevaluated(message), member.ty.without_reference(), Category::Lvalue))
}

/// The object before `.` or `->`.
pub fn object<'a>(
    scope: &'a Scope<'a>,
    syntax: &'a ast::Expr<'a>,
    arrow: bool,
) -> Result<&'a Expr<'a>> {
    let (b, mut object) = (Build::at(scope.cx, syntax.span), expr::check(scope, syntax)?);
    if !arrow {
        return Ok(object);
    }
    for _ in 0..limits::NESTING.most {
        let Some(class) = object.ty.class() else { break };
        let Some(next) = operators::member_operator(scope, b, Punct::Arrow, object, &[])? else {
            return Err(Error::new(b.span, format!("`{class}` is not a pointer"))
                .help("use `.` in place of `->`"));
        };
        object = next;
    }
    match b.value(object)? {
        pointer if pointer.ty.pointee().is_some() => Ok(b.deref(pointer)),
        other => bail!(b.span, "`->` needs a pointer, and this is `{}`", other.ty),
    }
}

/// What `name` stands for in `object`.
pub fn entity<'a>(
    scope: &'a Scope<'a>,
    object: &'a Expr<'a>,
    name: &Name<'a>,
) -> Result<Entity<'a>> {
    let Some(class) = object.ty.class() else {
        let error = Error::new(name.span, format!("`{}` has no members", object.ty));
        let points_to_class = object.ty.pointee().is_some_and(|pointee| pointee.class().is_some());
        return Err(if points_to_class { error.help("use `->` in place of `.`") } else { error });
    };
    let members = class::complete(class, name.span)?.scope;
    let owner = names::qualifier(scope, name)
        .or_else(|_| names::qualifier(members, name))?
        .unwrap_or(members);
    let entity = names::segment(scope, Some(owner), name.last.ident, Filter::Any)?;
    names::with_arguments(scope, entity, &name.last)
}

/// The member `entity` of `object`, as a value.
pub fn access<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    object: &'a Expr<'a>,
    entity: Entity<'a>,
) -> Result<&'a Expr<'a>> {
    match entity {
        Entity::Field(member) => field(b, object, member),
        Entity::Functions(_) => bail!(b.span, "a method must be called"),
        _ => {
            let member = expr::of_entity_at(scope, entity, b.span)?.expr()?;
            let has_effects = !matches!(object.kind, ExprKind::Object(_));
            Ok(if has_effects { b.sequence(&[b.discard(object)?], Some(member)) } else { member })
        }
    }
}
