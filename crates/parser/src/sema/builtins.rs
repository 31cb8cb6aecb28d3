//! What the compiler provides and no header can: launch variables and type traits.

use cuda2wasm_format::abi;
use cuda2wasm_ir::{Axis, Span, Special};

use super::build::Build;
use super::entity::Entity;
use super::expr::Operand;
use super::lookup::Filter;
use super::scope::Scope;
use super::template::{self, Given};
use super::tree::{Expr, ExprKind, Object};
use super::types::{Arg, Kind, Type};
use super::{
    aggregate, class, conversion, declare, exceptions, init, layout, names, special, type_expr,
    virtuals,
};
use crate::error::{Error, Result, bail, recover};
use crate::syntax::ast::{self, Ident, Name, Pos};

/// A name as if it were written at the end of the file, if any token spells it.
pub fn name<'a>(scope: &'a Scope<'a>, text: &str, span: Span) -> Option<&'a Name<'a>> {
    let id = scope.cx.id(text)?;
    Some(scope.cx.alloc(Name::simple(Ident { id, pos: Pos::MAX, span })))
}

/// The class `std::name<args...>`, or `std::name`.
pub fn standard<'a>(
    scope: &'a Scope<'a>,
    text: &str,
    args: &[Arg<'a>],
    span: Span,
) -> Result<Type<'a>> {
    let missing = || Error::new(span, format!("`std::{text}` is not declared"));
    let (std, member) =
        name(scope, "std", span).zip(name(scope, text, span)).ok_or_else(missing)?;
    let ident = member.last.ident;
    let entity =
        names::segment(scope, Some(names::namespace(scope.root(), std)?), ident, Filter::Any)?;
    if args.is_empty() {
        return type_expr::as_type(entity, member);
    }
    let given: Vec<_> = args.iter().copied().map(Given::Arg).collect();
    type_expr::as_type(template::apply(entity, &given, scope, ident)?, member)
}

/// Each variable that gives a thread's place in its launch, with its type.
const COORDINATES: [(&str, &str, Coordinate); 4] = [
    ("threadIdx", "uint3", Special::ThreadIdx),
    ("blockIdx", "uint3", Special::BlockIdx),
    ("blockDim", "dim3", Special::BlockDim),
    ("gridDim", "dim3", Special::GridDim),
];
const WARP_SIZE: &str = "warpSize";

type Coordinate = fn(Axis) -> Special;

/// The names of the built-in variables. Each needs a symbol, if only to be suggested.
pub fn variable_names() -> impl Iterator<Item = &'static str> {
    COORDINATES.into_iter().map(|(name, ..)| name).chain([WARP_SIZE])
}

/// Declares `threadIdx` and its like in the global scope, with types from the bundled headers.
pub fn declare_variables<'a>(global: &'a Scope<'a>) -> Result<()> {
    let b = Build::at(global.cx, Span::default());
    for (variable, ty, special) in COORDINATES {
        let bundled = b.cx.id(ty).and_then(|id| global.named(id).last());
        if let Some((id, bundled)) = b.cx.id(variable).zip(bundled)
            && let Entity::Type(ty) = declare::entity(bundled)?
        {
            let value = b.prvalue(ExprKind::Coordinates(Axis::ALL.map(special)), ty);
            global.bind_everywhere(id, Entity::Value(value));
        }
    }
    if let Some(id) = b.cx.id(WARP_SIZE) {
        global.bind_everywhere(id, Entity::Value(b.integer(Type::INT, abi::WARP_SIZE.into())));
    }
    Ok(())
}

/// A call of a built-in function, if `name` is one.
pub fn call<'a>(b: Build<'a>, name: &str, args: &[Operand<'a>]) -> Result<Option<&'a Expr<'a>>> {
    Ok(Some(match (name, args) {
        (
            "__builtin_assert_fail",
            [
                Operand::Expr(Expr {
                    kind: ExprKind::Object(Object::String([text @ .., _])), ..
                }),
            ],
        ) => b.prvalue(ExprKind::Fail(text), Type::VOID),
        ("__builtin_is_constant_evaluated", []) => b.prvalue(ExprKind::IsConstant, Type::BOOL),
        ("__builtin_addressof", &[Operand::Expr(place)]) => b.address(b.glvalue(place)?),
        _ => return Ok(None),
    }))
}

/// A built-in whose arguments start with a type.
pub fn with_types<'a>(b: Build<'a>, name: &str, given: &[Given<'a>]) -> Result<&'a Expr<'a>> {
    if let ("__builtin_bit_cast", &[Given::Arg(Arg::Type(ty)), Given::Value(value)]) = (name, given)
    {
        let source = b.glvalue(value.expr()?)?;
        if layout::of(ty, b.span)?.size != layout::of(source.ty, b.span)?.size {
            bail!(b.span, "`{}` and `{ty}` differ in size", source.ty);
        }
        return Ok(b.read(b.member(source, 0, ty)));
    }
    let as_type = |one: &Given<'a>| match *one {
        Given::Arg(arg @ Arg::Type(ty)) if !arg.is_dependent() => Ok(ty),
        _ => bail!(b.span, "`{name}` takes types"),
    };
    let types: Vec<_> = given.iter().map(as_type).collect::<Result<_>>()?;
    let answer = type_trait(b, name, &types)?
        .ok_or_else(|| Error::unsupported(b.span, format_args!("this use of `{name}`")))?;
    Ok(b.integer(Type::BOOL, answer.into()))
}

fn type_trait<'a>(b: Build<'a>, name: &str, types: &[Type<'a>]) -> Result<Option<bool>> {
    let declval = |ty: Type<'a>| {
        let reference = ty.reference(b.cx, ast::RefKind::Rvalue);
        Operand::Expr(b.deref(b.integer(reference, 0)))
    };
    let is_copyable =
        |ty| special::has_trait(ty, |t| t.trivial_copy && t.trivial_assign && t.trivial_destroy);
    Ok(Some(match (name.trim_start_matches("__is_"), types) {
        ("same", [one, other]) => one == other,
        ("enum", [ty]) => matches!(ty.kind, Kind::Enum(_)),
        ("class", [ty]) => ty.class().is_some_and(|class| !class.is_union()),
        ("union", [ty]) => ty.class().is_some_and(|class| class.is_union()),
        ("empty", &[ty]) => ty.class().is_some() && layout::of(ty, b.span)?.data_size == 0,
        ("polymorphic", [ty]) => ty.class().map_or(Ok(false), virtuals::is_polymorphic)?,
        ("abstract", [ty]) => ty.class().map_or(Ok(None), virtuals::pure_function)?.is_some(),
        ("aggregate", &[ty]) => aggregate::is_aggregate(ty)?,
        ("standard_layout", &[ty]) => layout::is_standard(ty)?,
        ("trivially_constructible", &[ty]) => special::has_trivial_default(ty)?,
        ("trivially_constructible", &[ty, from]) if from.without_reference().kind == ty.kind => {
            special::has_trait(ty, |traits| traits.trivial_copy)?
        }
        ("trivially_copyable", &[ty]) => is_copyable(ty)?,
        ("trivially_destructible", &[ty]) => {
            special::has_trait(ty, |traits| traits.trivial_destroy)?
        }
        ("trivial" | "pod", &[ty]) => is_copyable(ty)? && special::has_trivial_default(ty)?,
        ("base_of", [base, derived]) => match derived.class().zip(base.class()) {
            Some((derived, base)) => class::distance(derived, base)?.is_some(),
            None => false,
        },
        ("convertible" | "convertible_to", &[from, to]) if from.is_void() || to.is_void() => {
            from.kind == to.kind
        }
        ("convertible" | "convertible_to", &[from, to]) => {
            conversion::implicit(b.cx, declval(from), to, true)?.is_some()
        }
        (name @ ("constructible" | "nothrow_constructible"), [ty, args @ ..]) => {
            let args: Vec<_> = args.iter().copied().map(declval).collect();
            match recover(init::direct(b, *ty, b.cx.slice(&args)))? {
                Some(value) => name == "constructible" || !exceptions::may_throw(b, value)?,
                None => false,
            }
        }
        _ => return Ok(None),
    }))
}
