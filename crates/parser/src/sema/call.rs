//! Calls: what is being called, and how its arguments get there.

use cuda2wasm_ir::Op;

use super::build::Build;
use super::entity::{Entity, Function, Overload, require_supported};
use super::expr::{self, Operand};
use super::lookup::{self, Filter};
use super::member_pointers::Bound;
use super::overload::{self, Call};
use super::scope::Scope;
use super::tree::{Expr, ExprKind, Object};
use super::types::{Arithmetic, FunctionType, Kind, Type};
use super::{
    arithmetic, builtins, cast, class_arguments, function, init, member, names, operators, special,
    template, type_expr, virtuals,
};
use crate::error::{Error, Result, bail, recover};
use crate::preprocess::Punct;
use crate::syntax::ast::{self, Body, Id, Name};

/// Whether a call of a virtual function goes to the object's overrider.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dispatch {
    Static,
    Dynamic,
}

pub fn check<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    written: &'a ast::Expr<'a>,
    args: &'a [ast::Expr<'a>],
) -> Result<&'a Expr<'a>> {
    let mut callee = written;
    while let ast::ExprKind::Paren(inner) = callee.kind {
        callee = inner;
    }
    match callee.kind {
        ast::ExprKind::Name(name) if name.last.ident.id != Id::This => {
            let is_bare = std::ptr::eq(callee, written) && !name.is_qualified();
            by_name(scope, b, name, expr::operands(scope, args)?, is_bare)
        }
        ast::ExprKind::Member { object, arrow, name } => {
            let object = member::object(scope, object, arrow)?;
            if name.last.ident.id == Id::Destructor {
                return destroy(b, object);
            }
            match member::entity(scope, object, name)? {
                Entity::Functions(overloads) => {
                    named(scope, b, name, overloads, Some(object), expr::operands(scope, args)?)
                }
                entity => value(
                    scope,
                    b,
                    member::access(scope, b, object, entity)?,
                    expr::operands(scope, args)?,
                ),
            }
        }
        ast::ExprKind::Binary(op @ (Punct::DotStar | Punct::ArrowStar), left, right)
            if let Some(bound) =
                Bound::new(b, op, expr::check(scope, left)?, expr::check(scope, right)?)? =>
        {
            let args = expr::operands(scope, args)?;
            match bound.member.function() {
                Some(ty) if ty.quals.contains(bound.object.ty.quals) => {
                    through(b, bound.pointer, ty, Some(b.address(bound.object)), args)
                }
                Some(_) => bail!(
                    b.span,
                    "`{}` cannot be called on a `{}`",
                    bound.pointer.ty,
                    bound.object.ty
                ),
                None => value(scope, b, bound.field(b)?, args),
            }
        }
        _ => value(scope, b, expr::check(scope, callee)?, expr::operands(scope, args)?),
    }
}

/// A bare name is also looked up in the namespaces of the arguments' types.
pub fn by_name<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    name: &'a Name<'a>,
    args: &'a [Operand<'a>],
    is_bare: bool,
) -> Result<&'a Expr<'a>> {
    let ident = name.last.ident;
    let is_undeclared = is_bare && lookup::unqualified(scope, ident, Filter::Any)?.is_empty();
    let mut overloads = match is_undeclared {
        true if let Some(result) = builtins::call(b, b.cx.spell(ident.id), args)? => {
            return Ok(result);
        }
        true => Vec::new(),
        false => match names::entity(scope, name)? {
            Entity::Functions(overloads) => overloads.to_vec(),
            entity @ Entity::Type(_) => {
                return cast::functional(b, type_expr::as_type(entity, name)?, args);
            }
            Entity::Template(template) if template.makes_types() => {
                return cast::functional(
                    b,
                    class_arguments::deduce(template, args, name.span)?,
                    args,
                );
            }
            entity => return value(scope, b, expr::of_entity(scope, entity, name)?.expr()?, args),
        },
    };
    let class = overloads.iter().find(|one| one.is_method()).and_then(|one| one.home().class());
    if is_bare && overloads.iter().all(|one| one.home().class().is_none()) {
        overloads.extend(lookup::by_arguments(scope, ident, args.iter().filter_map(Operand::ty))?);
    }
    if overloads.is_empty() {
        return Err(names::undeclared(scope, None, ident));
    }
    let object =
        class.map(|class| member::implicit_object(scope, class, b.span)).transpose()?.flatten();

    named(scope, b, name, &overloads, object, args)
}

pub fn named<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    name: &Name<'a>,
    overloads: &[Overload<'a>],
    object: Option<&'a Expr<'a>>,
    args: &'a [Operand<'a>],
) -> Result<&'a Expr<'a>> {
    let mut overloads = overloads.to_vec();
    if let Some(written) = name.conversion {
        let wanted = type_expr::resolve(scope, written)?;
        overloads.retain(|one| one.function().is_some_and(|function| function.ty.result == wanted));
    }
    let given = name.last.args.map(|syntax| template::arguments(scope, syntax)).transpose()?;
    let call =
        Call { object, given: given.map(|given| b.cx.slice(&given)), ..Call::new(args, b.span) };
    let chosen = overload::resolve(b.cx, &b.cx.spell(name.last.ident.id), &overloads, &call)?;
    build(
        b,
        chosen,
        object,
        args,
        if name.is_qualified() { Dispatch::Static } else { Dispatch::Dynamic },
    )
}

/// `object.name()`, or if there is no such method, `name(object)`.
pub fn member_or_free<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    name: &'a Name<'a>,
    object: &'a Expr<'a>,
) -> Result<&'a Expr<'a>> {
    if let Some(Entity::Functions(overloads)) = recover(member::entity(scope, object, name))? {
        return named(scope, b, name, overloads, Some(object), &[]);
    }
    let overloads = lookup::by_arguments(scope, name.last.ident, [object.ty].into_iter())?;
    named(scope, b, name, &overloads, None, b.cx.slice(&[object.into()]))
}

/// `object.~T()`
pub fn destroy<'a>(b: Build<'a>, object: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    b.share(b.glvalue(object)?, |object| {
        if let Some(class) = object.ty.class()
            && let Some(slot) = virtuals::destructor_slot(class)?
        {
            let call = ExprKind::Call(
                virtuals::overrider(b, object, slot),
                b.cx.slice(&[b.address(object)]),
            );
            return Ok(b.prvalue(call, Type::VOID));
        }
        Ok(special::destroy(b, object)?.unwrap_or_else(|| b.void()))
    })
}

/// Calls an object, a function or a pointer to one.
fn value<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    callee: &'a Expr<'a>,
    args: &'a [Operand<'a>],
) -> Result<&'a Expr<'a>> {
    if let Some(result) = operators::member_operator(scope, b, Punct::LParen, callee, args)? {
        return Ok(result);
    }
    let pointer = b.value(operators::as_builtin(b, callee, None)?)?;
    let Some(ty) = pointer.ty.pointee().and_then(Type::function) else {
        bail!(callee.span, "a `{}` cannot be called", callee.ty);
    };
    through(b, pointer, ty, None, args)
}

/// Calls through a pointer to a function, or to a method of the object at `this`.
fn through<'a>(
    b: Build<'a>,
    pointer: &'a Expr<'a>,
    ty: &FunctionType<'a>,
    this: Option<&'a Expr<'a>>,
    args: &'a [Operand<'a>],
) -> Result<&'a Expr<'a>> {
    if args.len() < ty.params.len() || (args.len() > ty.params.len() && !ty.variadic) {
        bail!(b.span, "`{}` cannot be called with {} arguments", pointer.ty, args.len());
    }
    match pointer.kind {
        ExprKind::Same(&Expr { kind: ExprKind::Object(Object::Function(known)), .. })
            if known.ty == ty && this.is_none() =>
        {
            build(b, known, None, args, Dispatch::Static)
        }
        _ => Ok(finish(
            b,
            pointer,
            &this.into_iter().chain(arguments(b, ty, args)?).collect::<Vec<_>>(),
            ty.result,
        )),
    }
}

/// Converts each operand for its parameter, or promotes it for `...`.
fn arguments<'a>(
    b: Build<'a>,
    ty: &FunctionType<'a>,
    operands: &[Operand<'a>],
) -> Result<Vec<&'a Expr<'a>>> {
    let convert = |(index, &operand): (usize, &Operand<'a>)| match ty.params.get(index) {
        Some(&param) => argument(b, param, operand),
        None => {
            let value = arithmetic::operand_value(b, operand.expr()?)?;
            match value.ty.representation() {
                Some(Arithmetic::Float) => {
                    Ok(arithmetic::convert(b, value, Arithmetic::Double.into()))
                }
                Some(number) => Ok(arithmetic::convert(b, value, number.promoted().into())),
                None if value.ty.value_type().is_some() => Ok(value),
                None => Ok(b.node(
                    ExprKind::Unevaluated("only numbers and pointers can be passed for `...`"),
                    Type::INT,
                    value.category,
                )),
            }
        }
    };
    operands.iter().enumerate().map(convert).collect()
}

fn argument<'a>(b: Build<'a>, param: Type<'a>, operand: Operand<'a>) -> Result<&'a Expr<'a>> {
    let value = init::copy(b.cx, param, operand)?;
    if param.is_compound() { Ok(b.address(b.glvalue(value)?)) } else { Ok(value) }
}

/// A call of a function that has been chosen for these operands.
pub fn build<'a>(
    b: Build<'a>,
    function: &'a Function<'a>,
    object: Option<&'a Expr<'a>>,
    operands: &[Operand<'a>],
    dispatch: Dispatch,
) -> Result<&'a Expr<'a>> {
    require_callable(b, function)?;
    let mut args = arguments(b, function.ty, operands)?;
    for (param, &ty) in function.params.iter().zip(function.ty.params).skip(args.len()) {
        let Some(default) = param.default else { break };
        let scope = function.scope;
        args.push(b.cx.within(scope.instance, || argument(b, ty, expr::operand(scope, default)?))?);
    }
    let result = function::result_type(function, b.span)?;
    if let Some(name) = function.intrinsic() {
        return intrinsic(b, name, &args, result);
    }
    let callee = b.object(Object::Function(function), Kind::Function(function.ty).into());
    let (class, object) = match (function.this.and(function.class()), object) {
        (Some(class), Some(object)) => (class, object),
        (Some(_), None) => bail!(b.span, "`{function}` is a method, and needs an object"),
        (None, Some(object)) if !matches!(object.kind, ExprKind::Object(_) | ExprKind::Same(_)) => {
            return Ok(b.sequence(&[b.discard(object)?], Some(finish(b, callee, &args, result))));
        }
        (None, _) => return Ok(finish(b, callee, &args, result)),
    };
    let object = member::part(b, b.glvalue(object)?, class)?;
    if let (true, Id::Operator(Punct::Eq), &[source]) =
        (function.is_defaulted(), function.id, &*args)
    {
        return special::assign_parts(b, object, b.deref(source));
    }
    let slot = virtuals::slot_for(function, dispatch)?;
    let call =
        |callee, object| Ok(finish(b, callee, &[vec![b.address(object)], args].concat(), result));
    match slot {
        Some(slot) => b.share(object, |object| call(virtuals::overrider(b, object, slot), object)),
        None => call(callee, object),
    }
}

fn require_callable<'a>(b: Build<'a>, function: &'a Function<'a>) -> Result<()> {
    require_supported(function.attributes, b.span)?;
    if function.has_unknown_types() {
        return Err(function::host_only(function, b.span, function.span));
    }
    let problem = match function.syntax {
        Body::Delete => "is deleted",
        _ if function.is_kernel() => "is a kernel, which only the host can launch",
        _ => return Ok(()),
    };
    Err(Error::new(b.span, format!("`{function}` {problem}"))
        .note(function.span, "it is declared here"))
}

fn finish<'a>(
    b: Build<'a>,
    callee: &'a Expr<'a>,
    args: &[&'a Expr<'a>],
    result: Type<'a>,
) -> &'a Expr<'a> {
    b.deref_if_reference(b.prvalue(ExprKind::Call(callee, b.cx.slice(args)), result))
}

fn intrinsic<'a>(
    b: Build<'a>,
    name: &str,
    args: &[&'a Expr<'a>],
    result: Type<'a>,
) -> Result<&'a Expr<'a>> {
    match Op::intrinsic(name) {
        // CUDA's `printf` gives the number of arguments after its format.
        Some(Op::Print) => {
            let count = b.integer(result, args.len() as i128 - 1);
            Ok(b.sequence(&[b.op(Op::Print, args, Type::VOID)], Some(count)))
        }
        Some(op) => Ok(b.op(op, args, result)),
        None => bail!(b.span, "there is no intrinsic called `{name}`"),
    }
}
