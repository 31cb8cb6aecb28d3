//! C++20's comparisons: `<=>`, operators that are `= default`, and those that follow from others.

use std::cmp::Ordering;

use cuda2wasm_ir::{Op, UnaryOp};

use super::build::Build;
use super::entity::Function;
use super::operators::{self, Operator};
use super::overload::Viable;
use super::tree::{Expr, Stmt};
use super::types::{Arithmetic, Quals, RefKind, Type};
use super::{arithmetic, builtins, expr, init, layout, special};
use crate::error::{Result, bail, recover};
use crate::preprocess::Punct;
use crate::syntax::ast::Pos;

/// The types that `<=>` gives, each stricter than the next.
const CATEGORIES: [&str; 3] = ["strong_ordering", "weak_ordering", "partial_ordering"];
/// What each of them holds: -1, 0, 1 or [`UNORDERED`].
const ORDER: Arithmetic = Arithmetic::SignedChar;
const UNORDERED: i128 = 2;

fn category<'a>(at: Operator<'a>, index: usize) -> Result<Type<'a>> {
    builtins::standard(at.scope, CATEGORIES[index], &[], at.b.span)
}

fn ordering<'a>(b: Build<'a>, category: Type<'a>, order: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    b.build(category, |object| Ok(vec![b.store(b.member(object, 0, order.ty), order)]))
}

/// `<=>` on two prvalues, if it is defined for them.
pub fn three_way<'a>(
    at: Operator<'a>,
    left: &'a Expr<'a>,
    right: &'a Expr<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    let b = at.b;
    // Unlike `==`, it takes no null constant beside a pointer.
    let is_ordered = |one: &Expr| match left.ty.pointee() {
        Some(_) => one.ty.pointee().is_some(),
        None => one.ty.representation().is_some(),
    };
    if !(is_ordered(left) && is_ordered(right))
        || arithmetic::binary(b, Punct::Lt, left, right)?.is_none()
    {
        return Ok(None);
    }
    let is_float = |one: &Expr| one.ty.representation().is_some_and(Arithmetic::is_float);
    let is_partial = is_float(left) || is_float(right);
    let order = |order| b.integer(ORDER.into(), order);
    let choose = |left, right| {
        let cases = [(Punct::EqEq, 0), (Punct::Lt, -1), (Punct::Gt, 1)];
        cases.into_iter().try_fold(order(UNORDERED), |other, (op, value)| {
            let holds = arithmetic::binary(b, op, left, right)?.expect("`<` is defined for them");
            Ok(b.op(Op::Select, &[holds, order(value), other], other.ty))
        })
    };
    let order = b.share(left, |left| b.share(right, |right| choose(left, right)))?;
    ordering(b, category(at, if is_partial { 2 } else { 0 })?, order).map(Some)
}

/// A comparison by way of the user's `<=>`, if that fits better than the operator that is written.
pub fn through_three_way<'a>(
    at: Operator<'a>,
    left: &'a Expr<'a>,
    right: &'a Expr<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    use Punct::*;
    let b = at.b;
    if !matches!(at.op, Lt | Gt | Le | Ge | Spaceship | EqEq | Ne)
        || left.ty.class().or(right.ty.class()).is_none()
        || b.cx.id(Spaceship.as_str()).is_none()
    {
        return Ok(None);
    }
    let (three_way, equal) = (Operator { op: Spaceship, ..at }, Operator { op: EqEq, ..at });
    let written = at.closest(left, right)?;
    for (first, second, is_reversed) in [(left, right, false), (right, left, true)] {
        let Some(mut rival) = three_way.closest(first, second)? else { continue };
        if is_reversed {
            rival.scores.reverse();
        }
        if written.as_ref().is_some_and(|written| !is_better(&rival, written)) {
            continue;
        }
        if !matches!(at.op, EqEq | Ne) {
            let order = three_way.as_written(first, second.into())?;
            let zero = expr::number(b, "0")?;
            let (left, right) = if is_reversed { (zero, order) } else { (order, zero) };
            return at.as_written(left, right.into()).map(Some);
        }
        // A `<=>` that is `= default` also declares `==`, unless its class does.
        let is_declared = |one, other| Ok(equal.closest(one, other)?.is_some());
        if rival.function.is_defaulted() && !is_declared(left, right)? && !is_declared(right, left)?
        {
            let class = rival.function.ty.params[0].without_reference().qualified(Quals::CONST);
            let bound = |one: &'a Expr<'a>| {
                Ok(b.deref(init::copy(b.cx, class.reference(b.cx, RefKind::Lvalue), one.into())?))
            };
            let are_equal = b.share(bound(left)?, |left| {
                b.share(bound(right)?, |right| have_equal_parts(equal, left, right))
            })?;
            return Ok(Some(as_asked(at, are_equal)));
        }
    }
    Ok(None)
}

fn is_better<'a>(one: &Viable<'a>, other: &Viable<'a>) -> bool {
    let pairs = one.scores.iter().flatten().zip(other.scores.iter().flatten());
    let mut orders = pairs.map(|(one, other)| one.compare(other));
    orders.clone().all(Ordering::is_le) && orders.any(Ordering::is_lt)
}

/// A class's `==` also serves for `!=`, and with its operands exchanged.
pub fn through_equality<'a>(
    at: Operator<'a>,
    left: &'a Expr<'a>,
    right: &'a Expr<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    if !matches!(at.op, Punct::EqEq | Punct::Ne) {
        return Ok(None);
    }
    let equal = Operator { op: Punct::EqEq, ..at };
    let result = recover(
        equal.as_written(left, right.into()).or_else(|_| equal.as_written(right, left.into())),
    )?;
    Ok(result.filter(|value| value.ty == Type::BOOL).map(|value| as_asked(at, value)))
}

/// The result of `==` or `!=`, given that of `==`.
fn as_asked<'a>(at: Operator<'a>, are_equal: &'a Expr<'a>) -> &'a Expr<'a> {
    match at.op {
        Punct::Ne => at.b.op(Op::Unary(UnaryOp::Not), &[are_equal], Type::BOOL),
        _ => are_equal,
    }
}

/// The body of a comparison that is `= default`.
pub fn body<'a>(function: &'a Function<'a>, op: Punct) -> Result<Stmt<'a>> {
    let b = Build::at(function.cx(), function.span);
    let this = function.this.map(|this| b.deref(b.read(b.storage(this))));
    let params = function.params.iter().map(|param| b.follow(b.storage(param.variable)));
    let at = Operator { scope: function.scope, b, op, pos: Pos::MAX };
    let (left, right) = match *this.into_iter().chain(params).collect::<Vec<_>>() {
        [left, right] if left.ty.class().is_some() && left.ty.kind == right.ty.kind => {
            (left, right)
        }
        _ => bail!(b.span, "this cannot be `= default`"),
    };
    let result = match op {
        Punct::Spaceship => order_of_parts(at, function, left, right)?,
        _ if function.ty.result != Type::BOOL => bail!(b.span, "this cannot be `= default`"),
        Punct::EqEq => have_equal_parts(at, left, right)?,
        Punct::Ne => as_asked(at, Operator { op: Punct::EqEq, ..at }.binary(left, right.into())?),
        Punct::Lt | Punct::Gt | Punct::Le | Punct::Ge => {
            let order = Operator { op: Punct::Spaceship, ..at }.binary(left, right.into())?;
            at.as_written(order, expr::number(b, "0")?.into())?
        }
        _ => bail!(b.span, "this cannot be `= default`"),
    };
    Ok(Stmt::Return(Some(result), b.span))
}

/// The operator applied to each base, field or element of `left` and that of `right`.
fn by_parts<'a>(
    at: Operator<'a>,
    left: &'a Expr<'a>,
    right: &'a Expr<'a>,
) -> Result<Vec<&'a Expr<'a>>> {
    let (b, mut results) = (at.b, Vec::new());
    for part in left.ty.class().map(special::parts).transpose()?.unwrap_or_default() {
        let (left, right) = (part.place(b, left)?, part.place(b, right)?);
        let (element, count) = left.ty.innermost();
        let size = layout::of(element, b.span)?.size;
        for offset in (0..count as u32).map(|index| index * size) {
            let one = |whole: &'a Expr<'a>| {
                if whole.ty.element().is_none() { whole } else { b.member(whole, offset, element) }
            };
            results.push(b.cx.deeper(b.span, || at.binary(one(left), one(right).into()))?);
        }
    }
    Ok(results)
}

fn have_equal_parts<'a>(
    equal: Operator<'a>,
    left: &'a Expr<'a>,
    right: &'a Expr<'a>,
) -> Result<&'a Expr<'a>> {
    let b = equal.b;
    let each = by_parts(equal, left, right)?.into_iter().map(|one| operators::truth(b, one));
    let both = |first, second| Ok(b.conditional(first, second, b.integer(Type::BOOL, 0)));
    joined(&each.collect::<Result<Vec<_>>>()?, b.integer(Type::BOOL, 1), &both)
}

/// The order of the first parts that differ. An `auto` result is the loosest of their categories.
fn order_of_parts<'a>(
    at: Operator<'a>,
    function: &'a Function<'a>,
    left: &'a Expr<'a>,
    right: &'a Expr<'a>,
) -> Result<&'a Expr<'a>> {
    let b = at.b;
    let categories = [category(at, 0)?, category(at, 1)?, category(at, 2)?];
    let (mut loosest, mut orders) = (0, Vec::new());
    for result in by_parts(at, left, right)? {
        let Some(index) = categories.iter().position(|ty| ty.kind == result.ty.kind) else {
            bail!(b.span, "`<=>` gives `{}` for a member, so this cannot be `= default`", result.ty)
        };
        loosest = loosest.max(index);
        orders.push(b.read(b.member(b.glvalue(result)?, 0, ORDER.into())));
    }
    let first_that_differs = |first, second| {
        b.share(first, |first| {
            Ok(b.conditional(arithmetic::convert(b, first, Type::BOOL), first, second))
        })
    };
    let order = joined(&orders, b.integer(ORDER.into(), 0), &first_that_differs)?;
    let result = ordering(b, categories[loosest], order)?;
    if !function.ty.result.has_auto() {
        return init::copy(b.cx, function.ty.result, result.into());
    }
    function.deduced_result.set(Some(result.ty));
    Ok(result)
}

/// Joins `all` in order, as a tree that stays shallow.
fn joined<'a>(
    all: &[&'a Expr<'a>],
    if_none: &'a Expr<'a>,
    join: &dyn Fn(&'a Expr<'a>, &'a Expr<'a>) -> Result<&'a Expr<'a>>,
) -> Result<&'a Expr<'a>> {
    match all {
        [] => Ok(if_none),
        [only] => Ok(only),
        _ => {
            let (first, second) = all.split_at(all.len() / 2);
            join(joined(first, if_none, join)?, joined(second, if_none, join)?)
        }
    }
}
