//! Initialisation, which is also how every implicit conversion is carried out.
//!
//! Each function gives a prvalue of the type asked for. For a reference, that is the address.

use cuda2wasm_ir::Span;

use super::build::Build;
use super::context::Cx;
use super::entity::{Class, Function};
use super::expr::{self, Operand};
use super::overload::{self, Call, Choice};
use super::scope::Scope;
use super::tree::{Category, Expr, ExprKind};
use super::types::{Kind, Length, Quals, RefKind, Type};
use super::{
    aggregate, arithmetic, call, conversion, deduce, lambda, layout, member, member_pointers,
    special,
};
use crate::error::{Error, Result, bail};
use crate::preprocess::Keyword;
use crate::syntax::ast::{Id, Init};

#[derive(Clone, Copy)]
pub enum Initializer<'a> {
    Default,
    Copy(Operand<'a>),
    Direct(&'a [Operand<'a>]),
    List(&'a [Operand<'a>], Span),
}

impl<'a> Initializer<'a> {
    pub fn check(scope: &'a Scope<'a>, syntax: Init<'a>) -> Result<Self> {
        Ok(match syntax {
            Init::None => Self::Default,
            Init::Copy(value) => Self::Copy(expr::operand(scope, value)?),
            Init::Direct(args) => Self::Direct(expr::operands(scope, args)?),
            Init::List(list) => match expr::operand(scope, list)? {
                Operand::List(elements, span) => Self::List(elements, span),
                other => Self::Copy(other),
            },
        })
    }

    /// What a constructor would be given.
    pub fn operands(self, cx: Cx<'a>) -> &'a [Operand<'a>] {
        match self {
            Self::Default => &[],
            Self::Direct(args) | Self::List(args, _) | Self::Copy(Operand::List(args, _)) => args,
            Self::Copy(only) => cx.slice(&[only]),
        }
    }
}

pub fn initialize<'a>(
    cx: Cx<'a>,
    ty: Type<'a>,
    initializer: Initializer<'a>,
    span: Span,
) -> Result<&'a Expr<'a>> {
    let b = Build::at(cx, span);
    match initializer {
        Initializer::Default => default(b, ty),
        Initializer::Copy(operand) => copy(cx, ty, operand),
        Initializer::Direct(args) => direct(b, ty, args),
        Initializer::List(elements, span) => list(Build::at(cx, span), ty, elements, true),
    }
}

/// With no initialiser.
pub fn default<'a>(b: Build<'a>, ty: Type<'a>) -> Result<&'a Expr<'a>> {
    layout::of(ty, b.span)?;
    match ty.kind {
        Kind::Reference(..) => bail!(b.span, "a reference must be initialised"),
        Kind::Class(class) => construct(b, class, &[], true),
        Kind::Array(..) => each_element(b, ty, default),
        _ => b.build(ty, |_| Ok(Vec::new())),
    }
}

/// With empty brackets.
pub fn empty<'a>(b: Build<'a>, ty: Type<'a>) -> Result<&'a Expr<'a>> {
    if ty.is_void() {
        return Ok(b.void());
    }
    let value = default(b, ty)?;
    if !ty.is_compound() {
        return Ok(b.integer(ty, 0));
    }
    if let Some(class) = ty.innermost().0.class()
        && !constructor(b, class, &[])?.is_defaulted()
    {
        return Ok(value);
    }
    b.build(ty, |object| {
        Ok([b.clear(object)].into_iter().chain(b.initialize(object, value)).collect())
    })
}

fn each_element<'a>(
    b: Build<'a>,
    ty: Type<'a>,
    value: fn(Build<'a>, Type<'a>) -> Result<&'a Expr<'a>>,
) -> Result<&'a Expr<'a>> {
    b.build(ty, |array| {
        let effect = special::each_element(b, array, |element, _| {
            Ok(b.initialize(element, value(b, element.ty)?))
        });
        Ok(effect?.into_iter().collect())
    })
}

/// As by `=`, or passing an argument.
pub fn copy<'a>(cx: Cx<'a>, ty: Type<'a>, operand: Operand<'a>) -> Result<&'a Expr<'a>> {
    let b = Build::at(cx, operand.span());
    cx.deeper(b.span, || match operand {
        Operand::Expr(value) => convert(b, value, ty, false),
        Operand::List(elements, _) => list(b, ty, elements, false),
        Operand::Overloads(set) => convert(b, set.choose(ty)?, ty, false),
        Operand::Designated(..) => bail!(b.span, "a designator cannot stand here"),
        Operand::Unknown(_) => bail!(b.span, "the type of this is not known"),
    })
}

/// With arguments in parentheses.
pub fn direct<'a>(b: Build<'a>, ty: Type<'a>, args: &'a [Operand<'a>]) -> Result<&'a Expr<'a>> {
    match (ty.kind, args) {
        (_, []) => empty(b, ty),
        (Kind::Class(class), _) => construct(b, class, args, true),
        (_, &[Operand::Expr(value)]) => convert(b, value, ty, true),
        (_, &[only]) => copy(b.cx, ty, only),
        _ => bail!(b.span, "`{ty}` is initialised from one value, and is given {}", args.len()),
    }
}

fn list<'a>(
    b: Build<'a>,
    ty: Type<'a>,
    elements: &'a [Operand<'a>],
    is_direct: bool,
) -> Result<&'a Expr<'a>> {
    let target = ty.without_reference();
    if let &[Operand::Expr(only)] = elements
        && (aggregate::is_string_for(ty, only)
            || (target.is_compound() || ty.is_reference())
                && conversion::relation(only.ty, target)?.is_some())
    {
        return convert(b, only, ty, is_direct);
    }
    match (ty.kind, elements) {
        (Kind::Reference(..), _) => convert(b, list(b, target, elements, is_direct)?, ty, false),
        _ if let Some(element) = ty.list_element() => {
            let array =
                element.qualified(Quals::CONST).array(b.cx, Length::Known(elements.len() as u64));
            let first = b.value(aggregate::initialize(b, array, elements)?)?;
            let length = b.integer(Type::SIZE, elements.len() as i128);
            aggregate::initialize(b, ty, b.cx.slice(&[first.into(), length.into()]))
        }
        _ if aggregate::is_aggregate(ty)? => aggregate::initialize(b, ty, elements),
        (Kind::Class(class), [_, ..]) if let Some(whole) = from_whole_list(b, class, elements)? => {
            Ok(whole)
        }
        (_, []) => empty(b, ty),
        (Kind::Class(class), _) => construct(b, class, elements, is_direct),
        (Kind::Enum(enumeration), &[Operand::Expr(only)])
            if is_direct && enumeration.is_fixed && only.ty.is_integral() =>
        {
            Ok(arithmetic::convert(b, b.value(only)?, ty))
        }
        (_, &[only]) if !is_direct => copy(b.cx, ty, only),
        _ => direct(b, ty, elements),
    }
}

/// A constructor that takes a `std::initializer_list` comes before all others, if it fits.
fn from_whole_list<'a>(
    b: Build<'a>,
    class: &'a Class<'a>,
    elements: &'a [Operand<'a>],
) -> Result<Option<&'a Expr<'a>>> {
    let mut overloads = Vec::new();
    for &overload in special::constructors(class)? {
        if deduce::takes_list(overload)? {
            overloads.push(overload);
        }
    }
    let call = Call::new(b.cx.slice(&[Operand::List(elements, b.span)]), b.span);
    match overload::choose(b.cx, &overloads, &call)?.0 {
        Choice::None => Ok(None),
        Choice::One(viable) => {
            special::construct_with(b, class, viable.function, call.args).map(Some)
        }
        Choice::Ambiguous(one, other) => Err(overload::ambiguous(b.span, one, other)),
    }
}

pub fn no_conversion<'a>(from: Operand<'a>, to: Type<'a>) -> Error {
    let error = Error::new(from.span(), format!("{from} cannot be converted to `{to}`"));
    let Operand::Expr(value) = from else { return error };
    let (source, target) = (value.ty.pointee().or(value.ty.element()), to.pointee());
    match source.zip(target) {
        Some((source, target)) if source.kind == target.kind => {
            error.help("that would drop a qualifier of what it points to")
        }
        Some(_) => error.help("cast it, if the memory really holds that type"),
        None => error,
    }
}

fn convert<'a>(
    b: Build<'a>,
    value: &'a Expr<'a>,
    ty: Type<'a>,
    is_direct: bool,
) -> Result<&'a Expr<'a>> {
    let target = ty.without_reference();
    let is_related = conversion::relation(value.ty, target)?.is_some();
    match ty.kind {
        Kind::Reference(_, kind) if is_related => return bind(b, value, ty, kind),
        Kind::Class(class) if is_related => {
            return construct(b, class, b.cx.slice(&[value.into()]), true);
        }
        Kind::Array(..) if aggregate::is_string_for(ty, value) => {
            return aggregate::string(b, ty, value);
        }
        Kind::Array(_, Length::Known(_)) if is_related && !value.is_glvalue() => return Ok(value),
        _ if conversion::standard(b.cx, value, target)?.is_none() => {}
        Kind::Reference(_, kind) if conversion::accepts(kind, target, Category::Prvalue) => {
            return bind(b, scalar(b, value, target)?, ty, kind);
        }
        Kind::Reference(..) => {}
        _ => return scalar(b, value, ty),
    }
    match conversion::user(b.cx, value, ty, is_direct)? {
        Choice::None => Err(no_conversion(value.into(), ty)),
        Choice::Ambiguous(one, other) => Err(overload::ambiguous(b.span, one, other)),
        Choice::One(viable) => {
            let converted = match target.class() {
                Some(class) if viable.function.id == Id::Constructor => {
                    special::construct_with(b, class, viable.function, b.cx.slice(&[value.into()]))?
                }
                _ => call::build(b, viable.function, Some(value), &[], call::Dispatch::Dynamic)?,
            };
            convert(b, converted, ty, false)
        }
    }
}

/// Carries out a standard conversion.
fn scalar<'a>(b: Build<'a>, operand: &'a Expr<'a>, ty: Type<'a>) -> Result<&'a Expr<'a>> {
    let value = b.value(lambda::as_function(b, operand, ty)?.unwrap_or(operand))?;
    if ty.member_pointer().is_some() {
        return member_pointers::convert(b, value, ty);
    }
    match value.ty.pointee().and_then(Type::class).zip(ty.pointee().and_then(Type::class)) {
        Some((derived, base)) => member::upcast(b, value, [derived, base], ty),
        None => Ok(arithmetic::convert(b, value, ty)),
    }
}

/// Binds a reference to something of its own type or a derived one.
fn bind<'a>(
    b: Build<'a>,
    value: &'a Expr<'a>,
    ty: Type<'a>,
    kind: RefKind,
) -> Result<&'a Expr<'a>> {
    let target = ty.without_reference();
    let is_bit_field = matches!(value.kind, ExprKind::BitField { .. });
    let value = if is_bit_field { b.value(value)? } else { value };
    if !target.quals.contains(value.ty.quals) {
        bail!(b.span, "`{ty}` cannot refer to a `{}`: that would drop a qualifier", value.ty);
    }
    if !conversion::accepts(kind, target, value.category) {
        let what = match value.category {
            _ if is_bit_field => "a bit-field",
            Category::Lvalue => "an lvalue",
            _ => "a temporary value",
        };
        bail!(b.span, "`{ty}` cannot refer to {what}");
    }
    let place = b.glvalue(value)?;
    let place = target.class().map_or(Ok(place), |class| member::part(b, place, class))?;
    Ok(b.address_as(place, ty))
}

pub fn constructor<'a>(
    b: Build<'a>,
    class: &'a Class<'a>,
    args: &'a [Operand<'a>],
) -> Result<&'a Function<'a>> {
    overload::resolve(b.cx, &class, special::constructors(class)?, &Call::new(args, b.span))
}

fn construct<'a>(
    b: Build<'a>,
    class: &'a Class<'a>,
    args: &'a [Operand<'a>],
    may_be_explicit: bool,
) -> Result<&'a Expr<'a>> {
    layout::of(class.into(), b.span)?;
    if let &[Operand::Expr(value)] = args
        && value.ty.class() == Some(class)
    {
        if !value.is_glvalue() {
            return Ok(b.retype(value, class.into()));
        }
        if special::traits(class)?.is_only_bytes {
            return b.value(value);
        }
    }
    let chosen = constructor(b, class, args);
    // `T(x)` may also copy what an `explicit operator T` gives.
    if let (Err(error), &[Operand::Expr(value)], true) = (&chosen, args, may_be_explicit)
        && !error.is_fatal()
        && conversion::relation(value.ty, class.into())?.is_none()
        && let Choice::One(viable) = conversion::user(b.cx, value, class.into(), true)?
        && viable.function.keywords.has(Keyword::Explicit)
    {
        return convert(b, value, class.into(), true);
    }
    let chosen = chosen?;
    if chosen.keywords.has(Keyword::Explicit) && !may_be_explicit {
        bail!(b.span, "this constructor of `{class}` is `explicit`, so the type must be named");
    }
    special::construct_with(b, class, chosen, args)
}
