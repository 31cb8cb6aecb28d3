//! Statements. Every loop exit, `case` and `goto` becomes a jump to a label.

use std::cell::Cell;

use cuda2wasm_ir::{Order, Span};
use rustc_hash::FxHashMap;

use super::build::Build;
use super::entity::{Function, Storage, Variable};
use super::expr::{self, Operand};
use super::scope::{Scope, ScopeKind};
use super::tree::{Category, Expr, ExprKind, Label, Object, Stmt};
use super::types::{Kind, Type};
use super::{arithmetic, constant, declare, deduce, init, local, operators, ptx, range_for};
use crate::error::{Error, Result, bail};
use crate::preprocess::Symbol;
use crate::syntax::ast::{self, Head, StmtKind};

/// After this many errors in one function, the rest are likely to follow from them.
const MAX_ERRORS: usize = 20;
/// The most values in a `case first ... last`.
const MAX_CASE_RANGE: i128 = 1 << 16;

/// Checks the statements of one function or statement expression.
pub struct Checker<'a> {
    /// A statement expression has none, and cannot return.
    function: Option<&'a Function<'a>>,
    /// The list being filled.
    out: Vec<Stmt<'a>>,
    /// How many [`Stmt::Defer`] are in force.
    deferred: usize,
    targets: Targets<'a>,
    switches: Vec<Switch<'a>>,
    labels: FxHashMap<Symbol, NamedLabel<'a>>,
    errors: Vec<Error>,
}

#[derive(Clone, Copy, Default)]
struct Targets<'a> {
    of_break: Option<&'a Label>,
    of_continue: Option<&'a Label>,
}

struct Switch<'a> {
    ty: Type<'a>,
    cases: FxHashMap<u64, (&'a Label, Span)>,
    default: Option<(&'a Label, Span)>,
}

struct NamedLabel<'a> {
    label: &'a Label,
    first_mention: Span,
    definition: Option<Span>,
}

fn new_label<'a>(scope: &Scope<'a>) -> &'a Label {
    scope.cx.alloc(Label { serial: scope.cx.serial(), deferred: Cell::new(0) })
}

/// GNU's `({ statements })`, whose value is its last statement's.
pub fn as_expression<'a>(
    outer: &'a Scope<'a>,
    b: Build<'a>,
    syntax: &'a [ast::Stmt<'a>],
) -> Result<&'a Expr<'a>> {
    let (scope, mut checker) = (outer.child(ScopeKind::Block), Checker::new(None));
    let (last, rest) = match syntax {
        [rest @ .., ast::Stmt { kind: StmtKind::Expr(last), .. }] => (Some(*last), rest),
        _ => (None, syntax),
    };
    checker.statements(scope, rest);
    let (mut declaration, mut result) = (None, None);
    match last.map(|last| expr::check(scope, last)).transpose()? {
        Some(value) if value.ty.is_void() => checker.push(Stmt::Expr(value)),
        Some(value) => {
            let variable =
                b.cx.alloc(Variable::automatic(scope, "", value.ty.decayed(b.cx), b.span));
            checker.push(Stmt::Expr(
                b.store(b.storage(variable), init::copy(b.cx, variable.ty, value.into())?),
            ));
            (declaration, result) =
                (Some(Stmt::Declare(variable)), Some(b.read(b.storage(variable))));
        }
        None => {}
    }
    let statements: Vec<_> =
        declaration.into_iter().chain([Stmt::Block(checker.finish(scope, &[])?)]).collect();
    Ok(b.sequence(&[b.prvalue(ExprKind::Statements(b.cx.slice(&statements)), Type::VOID)], result))
}

impl<'a> Checker<'a> {
    pub fn new(function: Option<&'a Function<'a>>) -> Self {
        let (out, switches, labels, errors) = Default::default();
        Self { function, out, deferred: 0, targets: Targets::default(), switches, labels, errors }
    }

    pub fn push(&mut self, statement: Stmt<'a>) {
        match statement {
            Stmt::Defer(_) => self.deferred += 1,
            Stmt::Label(label) => label.deferred.set(self.deferred),
            _ => {}
        }
        self.out.push(statement);
    }

    fn extend(&mut self, statements: Vec<Stmt<'a>>) {
        statements.into_iter().for_each(|statement| self.push(statement));
    }

    /// Checks the outermost statements, and gives all that have been added.
    pub fn finish(
        mut self,
        scope: &'a Scope<'a>,
        syntax: &'a [ast::Stmt<'a>],
    ) -> Result<&'a [Stmt<'a>]> {
        self.statements(scope, syntax);
        let undefined = self.labels.iter().filter(|(_, label)| label.definition.is_none());
        let first = undefined
            .min_by_key(|(_, label)| label.first_mention.start)
            .filter(|_| self.errors.is_empty());
        if let Some((&name, label)) = first {
            bail!(
                label.first_mention,
                "there is no label `{}` in this function",
                &scope.cx.source.symbols[name]
            );
        }
        if self.errors.is_empty() {
            Ok(scope.cx.slice(&self.out))
        } else {
            Err(Error::all(self.errors))
        }
    }

    /// An error in one statement does not hide those in the others.
    fn statements(&mut self, scope: &'a Scope<'a>, syntax: &'a [ast::Stmt<'a>]) {
        for statement in syntax {
            let is_hopeless =
                self.errors.len() >= MAX_ERRORS || self.errors.last().is_some_and(Error::is_limit);
            if !is_hopeless
                && let Err(error) =
                    scope.cx.deeper(statement.span, || self.statement(scope, statement))
            {
                self.errors.push(error);
            }
        }
    }

    /// The statements that `fill` adds in the new `scope`.
    fn list(
        &mut self,
        scope: &'a Scope<'a>,
        fill: impl FnOnce(&mut Self, &'a Scope<'a>) -> Result<()>,
    ) -> Result<&'a [Stmt<'a>]> {
        let (out, deferred) = (std::mem::take(&mut self.out), self.deferred);
        let result = fill(self, scope);
        let inner = std::mem::replace(&mut self.out, out);
        self.deferred = deferred;
        result.map(|()| scope.cx.slice(&inner))
    }

    /// Adds a selection or loop, in a block that holds what its head declares.
    fn headed(
        &mut self,
        outer: &'a Scope<'a>,
        fill: impl FnOnce(&mut Self, &'a Scope<'a>) -> Result<()>,
    ) -> Result<()> {
        self.list(outer.child(ScopeKind::Head), fill).map(|list| self.push(Stmt::Block(list)))
    }

    /// Checks the body of a selection or loop into a list of its own.
    fn body(&mut self, outer: &'a Scope<'a>, syntax: &'a ast::Stmt<'a>) -> Result<&'a [Stmt<'a>]> {
        self.list(outer.child(ScopeKind::Block), |this, scope| {
            this.statements(
                scope,
                if let StmtKind::Block(inner) = syntax.kind {
                    inner
                } else {
                    std::slice::from_ref(syntax)
                },
            );
            Ok(())
        })
    }

    fn statement(&mut self, scope: &'a Scope<'a>, syntax: &'a ast::Stmt<'a>) -> Result<()> {
        let span = syntax.span;
        let statement = match syntax.kind {
            StmtKind::Empty => return Ok(()),
            StmtKind::Unreadable => bail!(span, "this statement cannot be parsed"),
            StmtKind::Expr(value) => effect(scope, value)?,
            StmtKind::Decl(decl) => {
                return local::declare(scope, decl).map(|added| self.extend(added));
            }
            StmtKind::Block(_) => Stmt::Block(self.body(scope, syntax)?),
            StmtKind::If { head, constant, then, otherwise } => {
                return self.headed(scope, |this, scope| {
                    this.if_statement(scope, head, constant, then, otherwise)
                });
            }
            StmtKind::Switch(head, body) => {
                return self.headed(scope, |this, scope| this.switch(scope, head, body));
            }
            StmtKind::For { head, step, body } => {
                return self.headed(scope, |this, scope| {
                    head.init.map_or(Ok(()), |init| this.statement(scope, init))?;
                    let top = |this: &mut Self, scope| {
                        let condition = this.head(scope, Head { init: None, ..head })?;
                        condition.map_or(Ok(()), |condition| this.leave_unless(scope, condition))
                    };
                    let bottom = |this: &mut Self, scope| {
                        step.map_or(Ok(()), |step| effect(scope, step).map(|step| this.push(step)))
                    };
                    this.repeat(scope, top, body, bottom)
                });
            }
            StmtKind::DoWhile(body, condition) => {
                let bottom = |this: &mut Self, scope| {
                    this.leave_unless(scope, expr::check(scope, condition)?)
                };
                return self.repeat(scope, |_, _| Ok(()), body, bottom);
            }
            StmtKind::RangeFor { variable, range, body } => {
                return self.headed(scope, |this, scope| {
                    let walk = range_for::walk(scope, range)?;
                    this.extend(walk.setup);
                    let top = |this: &mut Self, scope| {
                        this.leave_unless(scope, walk.condition)?;
                        local::declare_as(scope, variable, walk.element)
                            .map(|added| this.extend(added))
                    };
                    this.repeat(scope, top, body, |this, _| {
                        this.push(Stmt::Expr(walk.step));
                        Ok(())
                    })
                });
            }
            StmtKind::Case(first, last) => Stmt::Label(self.case(scope, first, last)?),
            StmtKind::Default => {
                let (switch, label) = (self.innermost_switch(span)?, new_label(scope));
                if let Some((_, older)) = switch.default.replace((label, span)) {
                    return Err(declare::redefined("default", span, older));
                }
                Stmt::Label(label)
            }
            StmtKind::Label(name) => {
                let named = self.named_label(scope, name, span);
                if let Some(older) = named.definition.replace(span) {
                    return Err(declare::redefined(&scope.cx.source.symbols[name], span, older));
                }
                Stmt::Label(named.label)
            }
            StmtKind::Goto(name) => Stmt::Goto(self.named_label(scope, name, span).label, span),
            StmtKind::Break => {
                self.jump(self.targets.of_break, span, "`break` must be in a loop or `switch`")?
            }
            StmtKind::Continue => {
                self.jump(self.targets.of_continue, span, "`continue` must be in a loop")?
            }
            StmtKind::Return(value) => self.return_statement(scope, value, span)?,
            StmtKind::Asm(asm) => Stmt::Block(ptx::check(scope, asm, span)?),
        };
        self.push(statement);
        Ok(())
    }

    fn jump(&self, target: Option<&'a Label>, span: Span, misplaced: &str) -> Result<Stmt<'a>> {
        match (target, self.function) {
            (Some(label), _) => Ok(Stmt::Goto(label, span)),
            (None, Some(_)) => Err(Error::new(span, misplaced)),
            (None, None) => Err(Error::unsupported(span, "leaving a statement expression")),
        }
    }

    fn named_label(&mut self, scope: &Scope<'a>, name: Symbol, span: Span) -> &mut NamedLabel<'a> {
        let fresh =
            || NamedLabel { label: new_label(scope), first_mention: span, definition: None };
        self.labels.entry(name).or_insert_with(fresh)
    }

    /// Declares what a statement's parentheses declare, and gives its unconverted condition.
    fn head(&mut self, scope: &'a Scope<'a>, head: Head<'a>) -> Result<Option<&'a Expr<'a>>> {
        head.init.map_or(Ok(()), |init| self.statement(scope, init))?;
        if let Some(variable) = head.variable {
            self.extend(local::declare(scope, ast::Decl::Simple(variable))?);
        }
        head.condition.map(|condition| expr::check(scope, condition)).transpose()
    }

    fn if_statement(
        &mut self,
        scope: &'a Scope<'a>,
        head: Head<'a>,
        is_constant: bool,
        then: &'a ast::Stmt<'a>,
        otherwise: Option<&'a ast::Stmt<'a>>,
    ) -> Result<()> {
        let condition = self.head(scope, head)?.expect("the parser requires a condition");
        let condition = operators::truth(Build::at(scope.cx, condition.span), condition)?;
        let mut list =
            |branch: Option<_>| branch.map_or(Ok(&[][..]), |branch| self.body(scope, branch));
        let statement = match is_constant {
            true if constant::number(scope.cx, condition)?.bits() != 0 => {
                Stmt::Block(list(Some(then))?)
            }
            true => Stmt::Block(list(otherwise)?),
            false => Stmt::If(condition, list(Some(then))?, list(otherwise)?),
        };
        self.push(statement);
        Ok(())
    }

    /// A loop of `top`, `body` and `bottom`. `continue` goes to `bottom`.
    fn repeat(
        &mut self,
        outer: &'a Scope<'a>,
        top: impl FnOnce(&mut Self, &'a Scope<'a>) -> Result<()>,
        body: &'a ast::Stmt<'a>,
        bottom: impl FnOnce(&mut Self, &'a Scope<'a>) -> Result<()>,
    ) -> Result<()> {
        let (end, next) = (new_label(outer), new_label(outer));
        let targets = std::mem::replace(
            &mut self.targets,
            Targets { of_break: Some(end), of_continue: Some(next) },
        );
        let list = self.list(outer.child(ScopeKind::Head), |this, scope| {
            top(this, scope)?;
            let body = this.body(scope, body)?;
            this.extend(vec![Stmt::Block(body), Stmt::Label(next)]);
            bottom(this, scope)
        });
        self.targets = targets;
        self.extend(vec![Stmt::Loop(list?, body.span), Stmt::Label(end)]);
        Ok(())
    }

    fn leave_unless(&mut self, scope: &'a Scope<'a>, condition: &'a Expr<'a>) -> Result<()> {
        let (b, end) = (
            Build::at(scope.cx, condition.span),
            self.targets.of_break.expect("this is in a loop"),
        );
        self.push(Stmt::If(
            operators::truth(b, condition)?,
            &[],
            b.cx.slice(&[Stmt::Goto(end, b.span)]),
        ));
        Ok(())
    }

    fn switch(
        &mut self,
        scope: &'a Scope<'a>,
        head: Head<'a>,
        body: &'a ast::Stmt<'a>,
    ) -> Result<()> {
        let value = self.head(scope, head)?.expect("the parser requires a condition");
        let b = Build::at(scope.cx, value.span);
        let value = b.value(operators::as_builtin(b, value, Some(Type::INT))?)?;
        let Some(integer) = value.ty.representation().filter(|number| !number.is_float()) else {
            bail!(b.span, "`switch` needs an integer or enum, and this is `{}`", value.ty);
        };
        let (end, ty) = (new_label(scope), value.ty.promoted().map_or(value.ty, Type::from));
        let value =
            arithmetic::convert(b, value, ty.promoted().unwrap_or(integer.promoted()).into());
        self.switches.push(Switch { ty, cases: FxHashMap::default(), default: None });
        let outer_break = self.targets.of_break.replace(end);
        let body = self.body(scope, body);
        self.targets.of_break = outer_break;
        let Switch { cases, default, .. } = self.switches.pop().expect("it was pushed above");
        let mut cases: Vec<_> =
            cases.into_iter().map(|(value, (label, _))| (value, label)).collect();
        cases.order_by_key(|&(value, label)| (label.serial, value));
        let jump = Stmt::Switch {
            value,
            cases: b.cx.slice(&cases),
            default: default.map_or(end, |(label, _)| label),
        };
        self.extend(vec![Stmt::Block(b.cx.slice(&[&[jump], body?].concat())), Stmt::Label(end)]);
        Ok(())
    }

    fn innermost_switch(&mut self, span: Span) -> Result<&mut Switch<'a>> {
        self.switches.last_mut().ok_or_else(|| Error::new(span, "this label must be in a `switch`"))
    }

    fn case(
        &mut self,
        scope: &'a Scope<'a>,
        first: &'a ast::Expr<'a>,
        last: Option<&'a ast::Expr<'a>>,
    ) -> Result<&'a Label> {
        let (cx, span, label) = (scope.cx, first.span, new_label(scope));
        let switch = self.innermost_switch(span)?;
        let value_of = |syntax| {
            let value = expr::check(scope, syntax)?;
            constant::integer(cx, value)?;
            constant::integer(cx, init::copy(cx, switch.ty, value.into())?)
        };
        let (first, last) = (value_of(first)?, value_of(last.unwrap_or(first))?);
        if last - first >= MAX_CASE_RANGE {
            return Err(Error::unsupported(
                span,
                format_args!("a range of more than {MAX_CASE_RANGE} cases"),
            ));
        }
        let is_wide = switch.ty.value_type() == Some(cuda2wasm_ir::Type::I64);
        for value in first..=last {
            let bits = if is_wide { value as u64 } else { u64::from(value as u32) };
            if let Some((_, older)) = switch.cases.insert(bits, (label, span)) {
                return Err(declare::redefined(format_args!("case {value}"), span, older));
            }
        }
        Ok(label)
    }

    fn return_statement(
        &self,
        scope: &'a Scope<'a>,
        syntax: Option<&'a ast::Expr<'a>>,
        span: Span,
    ) -> Result<Stmt<'a>> {
        let Some(function) = self.function else { return self.jump(None, span, "") };
        let (cx, declared) = (scope.cx, function.ty.result);
        let operand = syntax.map(|value| expr::operand(scope, value)).transpose()?;
        let result = match (declared.kind, syntax, operand) {
            _ if !declared.has_auto() => declared,
            (Kind::DecltypeAuto, Some(value), _) => expr::declared_type(scope, value)?,
            (_, _, Some(operand)) => deduce::auto(cx, declared, operand)?,
            _ => Type::VOID,
        };
        if let Some(earlier) =
            function.deduced_result.replace(Some(result)).filter(|&earlier| earlier != result)
        {
            bail!(span, "this returns `{result}`, and an earlier `return` gives `{earlier}`");
        }
        let value = match operand {
            // nvcc only warns of a missing value.
            None => None,
            Some(operand) if result.is_void() => match operand.ty().is_some_and(Type::is_void) {
                true => Some(operand.expr()?),
                false => bail!(
                    operand.span(),
                    "`{function}` returns `void`, so it cannot return a value"
                ),
            },
            Some(operand) if result.is_reference() => Some(init::copy(cx, result, operand)?),
            Some(operand) => Some(init::copy(cx, result, movable(scope, operand))?),
        };
        Ok(Stmt::Return(value, span))
    }
}

fn effect<'a>(scope: &'a Scope<'a>, syntax: &'a ast::Expr<'a>) -> Result<Stmt<'a>> {
    Build::at(scope.cx, syntax.span).discard(expr::check(scope, syntax)?).map(Stmt::Expr)
}

/// A local object that is returned may be moved from.
fn movable<'a>(scope: &'a Scope<'a>, operand: Operand<'a>) -> Operand<'a> {
    match operand {
        Operand::Expr(value @ Expr { kind: ExprKind::Object(Object::Variable(variable)), .. })
            if variable.storage == Storage::Automatic && value.ty.class().is_some() =>
        {
            Operand::Expr(scope.cx.alloc(Expr { category: Category::Xvalue, ..*value }))
        }
        _ => operand,
    }
}
