//! How a range `for` walks its range.

use super::build::Build;

use super::expr::{self, Operand};
use super::operators::Operator;
use super::scope::Scope;
use super::tree::{Expr, Stmt};
use super::types::{Kind, Length, RefKind, Type};
use super::{call, local};
use crate::error::{Result, bail};
use crate::preprocess::Punct;
use crate::syntax::ast::{self, Ident, Name};

pub struct Walk<'a> {
    /// Declares the range and the iterators.
    pub setup: Vec<Stmt<'a>>,
    pub condition: &'a Expr<'a>,
    pub element: &'a Expr<'a>,
    pub step: &'a Expr<'a>,
}

pub fn walk<'a>(scope: &'a Scope<'a>, syntax: &'a ast::Expr<'a>) -> Result<Walk<'a>> {
    let (cx, span) = (scope.cx, syntax.span);
    let (b, auto, mut setup) = (Build::at(cx, span), Type::from(Kind::Auto), Vec::new());
    let operand = expr::operand(scope, syntax)?;
    let ty = match operand {
        Operand::List(elements @ [Operand::Expr(first), ..], _) => {
            first.ty.decayed(cx).array(cx, Length::Known(elements.len() as u64))
        }
        _ => auto.reference(cx, RefKind::Rvalue),
    };
    let range = local::hidden(scope, ty, operand, span, &mut setup)?;
    let (begin, end) = match range.ty.kind {
        Kind::Array(_, Length::Known(length)) => {
            (b.value(range)?, b.advance(b.value(range)?, b.integer(Type::SIZE, length.into()))?)
        }
        _ => (
            bound(scope, b, range, "begin", syntax.pos)?,
            bound(scope, b, range, "end", syntax.pos)?,
        ),
    };
    let at = local::hidden(scope, auto, begin.into(), span, &mut setup)?;
    let end = local::hidden(scope, auto, end.into(), span, &mut setup)?;
    let operator = |op| Operator { scope, b, op, pos: syntax.pos };
    Ok(Walk {
        setup,
        condition: operator(Punct::Ne).binary(at, end.into())?,
        element: operator(Punct::Star).prefix(at)?,
        step: b.discard(operator(Punct::PlusPlus).prefix(at)?)?,
    })
}

/// Calls `begin` or `end`, as a member or else with the range as its argument.
fn bound<'a>(
    scope: &'a Scope<'a>,
    b: Build<'a>,
    range: &'a Expr<'a>,
    which: &str,
    pos: ast::Pos,
) -> Result<&'a Expr<'a>> {
    let Some(id) = b.cx.id(which).filter(|_| range.ty.class().is_some()) else {
        bail!(b.span, "`{}` is not an array, and has no `{which}`", range.ty);
    };
    let name = b.cx.alloc(Name::simple(Ident { id, pos, span: b.span }));
    call::member_or_free(scope, b, name, range)
}
