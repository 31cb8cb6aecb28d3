//! C++20's `operator==` that is `= default`.

use super::build::Build;
use super::entity::Function;
use super::operators::{self, Operator};
use super::tree::{Expr, Stmt};
use super::types::Type;
use super::{layout, special};
use crate::error::{Result, bail};
use crate::preprocess::Punct;
use crate::syntax::ast::Pos;

/// The body of `==` or `!=`.
pub fn body<'a>(function: &'a Function<'a>, op: Punct) -> Result<Stmt<'a>> {
    let b = Build::at(function.cx(), function.span);
    let this = function.this.map(|this| b.deref(b.read(b.storage(this))));
    let params = function.params.iter().map(|param| b.follow(b.storage(param.variable)));
    let equal = Operator { scope: function.scope, b, op: Punct::EqEq, pos: Pos::MAX };
    let result = match (op, &*this.into_iter().chain(params).collect::<Vec<_>>()) {
        _ if function.ty.result != Type::BOOL => bail!(b.span, "this cannot be `= default`"),
        (Punct::EqEq, &[left, right])
            if left.ty.class().is_some() && left.ty.kind == right.ty.kind =>
        {
            parts(equal, left, right)?
        }
        (Punct::Ne, &[left, right]) => {
            Operator { op: Punct::Bang, ..equal }.prefix(equal.binary(left, right.into())?)?
        }
        _ => bail!(b.span, "this cannot be `= default`"),
    };
    Ok(Stmt::Return(Some(result), b.span))
}

/// Whether each base, field or element of `left` equals that of `right`.
fn parts<'a>(equal: Operator<'a>, left: &'a Expr<'a>, right: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    let (b, mut pairs) = (equal.b, Vec::new());
    for part in left.ty.class().map(special::parts).transpose()?.unwrap_or_default() {
        let (left, right) = (part.place(b, left)?, part.place(b, right)?);
        let (element, count) = left.ty.innermost();
        let size = layout::of(element, b.span)?.size;
        for offset in (0..count as u32).map(|index| index * size) {
            let at = |whole: &'a Expr<'a>| {
                if whole.ty.element().is_none() { whole } else { b.member(whole, offset, element) }
            };
            pairs.push(b.cx.deeper(b.span, || {
                operators::truth(b, equal.binary(at(left), at(right).into())?)
            })?);
        }
    }
    Ok(all(b, &pairs))
}

/// `&&` over `conditions`, as a tree that stays shallow.
fn all<'a>(b: Build<'a>, conditions: &[&'a Expr<'a>]) -> &'a Expr<'a> {
    match conditions {
        [] => b.integer(Type::BOOL, 1),
        [only] => only,
        _ => {
            let (first, second) = conditions.split_at(conditions.len() / 2);
            b.conditional(all(b, first), all(b, second), b.integer(Type::BOOL, 0))
        }
    }
}
