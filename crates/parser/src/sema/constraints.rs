//! Whether concepts and `requires` clauses are satisfied.

use cuda2wasm_ir::Span;

use super::entity::Function;
use super::scope::Scope;
use super::{constant, expr, function, template};
use crate::error::{Error, Result, recover};
use crate::preprocess::Punct;
use crate::syntax::ast::{Expr, ExprKind, Requires, TemplateArg};

/// A part that is invalid is false, and what comes after a deciding part is not looked at.
pub fn holds<'a>(scope: &'a Scope<'a>, constraint: &'a Expr<'a>) -> Result<bool> {
    scope.cx.deeper(constraint.span, || match constraint.kind {
        ExprKind::Paren(inner) | ExprKind::Constraint(inner) => holds(scope, inner),
        ExprKind::Binary(Punct::AmpAmp, left, right) => {
            Ok(holds(scope, left)? && holds(scope, right)?)
        }
        ExprKind::Binary(Punct::PipePipe, left, right) => {
            Ok(holds(scope, left)? || holds(scope, right)?)
        }
        _ => match recover(expr::condition(scope, constraint))? {
            Some(value) => Ok(constant::number(scope.cx, value)?.bits() != 0),
            None => Ok(false),
        },
    })
}

/// Fails at `span` unless `constraint` holds.
pub fn require<'a>(scope: &'a Scope<'a>, constraint: &'a Expr<'a>, span: Span) -> Result<()> {
    if holds(scope, constraint)? {
        return Ok(());
    }
    Err(Error::new(span, "a constraint is not satisfied").note(constraint.span, "this one"))
}

pub fn are_met<'a>(outer: &'a Scope<'a>, requires: &'a Requires<'a>) -> Result<bool> {
    let Some(scope) =
        recover(function::parameter_scope(outer, requires.prototype, Span::default()))?
    else {
        return Ok(false);
    };
    for &requirement in requires.requirements {
        let is_met = match requirement {
            TemplateArg::Expr(constraint @ Expr { kind: ExprKind::Constraint(_), .. }) => {
                holds(scope, constraint)?
            }
            _ => recover(template::argument(scope, requirement))?.is_some(),
        };
        if !is_met {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn is_constrained(function: &Function) -> bool {
    let params = function.instance.map_or(&[][..], |instance| instance.template.params());
    function.constraint.is_some() || params.iter().any(|param| param.constraint.is_some())
}
