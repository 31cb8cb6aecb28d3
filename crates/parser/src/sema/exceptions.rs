//! The `noexcept` operator. Device code cannot throw, but templates still ask what is declared.

use super::build::Build;
use super::entity::Function;
use super::names::Names;
use super::tree::{self, Expr, ExprKind};
use super::types::Type;
use super::{constant, expr};
use crate::error::{Error, Result};
use crate::syntax;
use crate::syntax::ast::{Exceptions, Id};

/// `noexcept(operand)`
pub fn is_free_of<'a>(b: Build<'a>, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    Ok(b.integer(Type::BOOL, (!may_throw(b, b.discard(operand)?)?).into()))
}

pub fn may_throw<'a>(b: Build<'a>, operand: &'a Expr<'a>) -> Result<bool> {
    use ExprKind::{
        BitField, Call, Clear, Conditional, Const, Coordinates, Distance, Fail, IsConstant, Let,
        Load, Member, Object, Op, Placeholder, Repeat, Same, Sequence, Statements, Store,
        Temporary, Unevaluated, Zero,
    };
    let any = |parts: &[&'a Expr<'a>]| {
        parts.iter().try_fold(false, |found, part| Ok(found || may_throw(b, part)?))
    };
    b.cx.deeper(b.span, || match operand.kind {
        Call(callee, args) => match callee.kind {
            Object(tree::Object::Function(known)) => Ok(any(args)? || can_throw(b, known)?),
            _ => Err(Error::unsupported(b.span, "`noexcept` of a virtual or indirect call")),
        },
        Statements(_) => Err(Error::unsupported(b.span, "`noexcept` of a statement expression")),
        Const(_) | Zero(_) | Object(_) | Placeholder(_) | Coordinates(_) => Ok(false),
        IsConstant | Fail(_) | Unevaluated(_) => Ok(false),
        Same(one) | Member(one, _) | BitField { unit: one, .. } | Load(one) | Clear(one) => {
            any(&[one])
        }
        Distance(one, other) | Store(one, other) | Let(_, one, other) | Repeat(_, one, other) => {
            any(&[one, other])
        }
        Conditional(condition, then, otherwise) => any(&[condition, then, otherwise]),
        Op(_, parts) | ExprKind::Build(_, parts) => any(parts),
        Sequence(effects, last) => Ok(any(effects)? || any(last.as_slice())?),
        Temporary(it) => Ok(any(&[it.value])? || any(it.cleanup.get().as_slice())?),
    })
}

fn can_throw<'a>(b: Build<'a>, function: &'a Function<'a>) -> Result<bool> {
    let scope = function.scope;
    match function.exceptions {
        Exceptions::Never => Ok(false),
        Exceptions::NeverIf(tokens) => b.cx.within(scope.instance, || {
            let condition = syntax::expression(b.cx.source, tokens, &Names(scope))?;
            Ok(constant::number(b.cx, expr::condition(scope, condition)?)?.bits() == 0)
        }),
        Exceptions::Unspecified if function.id == Id::Destructor => Ok(false),
        // The bundled headers do not repeat what NVIDIA's and the host's declare.
        Exceptions::Unspecified if function.is_library() || function.is_defaulted() => {
            Err(Error::unsupported(b.span, format_args!("`noexcept` of a call of `{function}`")))
        }
        Exceptions::Unspecified => Ok(true),
    }
}
