//! Functions and statements.
//!
//! A result of class type is written through a pointer that comes before the other parameters,
//! and a parameter of class type is a pointer to the caller's temporary.

use cranelift_entity::EntityRef;
use cuda2wasm_ir::{self as ir, Inlining, Op, Span, Value};
use rustc_hash::FxHashMap;

use super::expr::{Emitter, Home};
use super::flow::{self, Flow};
use super::symbols::Symbols;
use crate::error::{Result, bail};
use crate::preprocess::Keyword;
use crate::sema::entity::{Function, Variable};
use crate::sema::tree::{Expr, Label, Stmt};
use crate::sema::types::Type;
use crate::sema::{body_of, function};

pub fn lower<'a>(symbols: &mut Symbols<'a>, function: &'a Function<'a>) -> Result<ir::Function> {
    let (span, cx) = (function.span, symbols.cx);
    cx.nodes.set(0);
    let mut emitter = Emitter::new(symbols, span);
    let body = body_of(function)?;
    let result = function::result_type(function, span)?;
    let mut params = Vec::new();
    let home = match result.value_type() {
        _ if result.is_void() => None,
        Some(_) => Some(emitter.slot("", result, 1, span)?),
        None => Some(Home::At(*params.push_mut(emitter.function.types.push(ir::Type::Ptr)))),
    };
    for variable in
        function.this.into_iter().chain(function.params.iter().map(|param| param.variable))
    {
        params.push(parameter(&mut emitter, variable, function.is_kernel())?);
    }
    let yields = match function.intrinsic().and_then(Op::intrinsic) {
        // Only an intrinsic whose address is taken needs a body.
        Some(op) => emitter.instruction(op, &params, result, span).into_iter().collect(),
        None => {
            cx.within(function.scope.instance, || {
                statements(&mut emitter, body, home.map(|home| (home, result)))
            })?;
            home.filter(|_| !result.is_compound())
                .map(|home| emitter.load_from(home, result, span))
                .into_iter()
                .collect()
        }
    };
    let (insts, function_so_far) = emitter.finish()?;
    Ok(ir::Function {
        name: function.to_string(),
        body: ir::Block { params, insts, yields },
        inlining: if function.keywords.has(Keyword::NoInline) {
            Inlining::Avoid
        } else {
            Inlining::Default
        },
        library: function.is_library(),
        span,
        ..function_so_far
    })
}

fn parameter<'a>(
    emitter: &mut Emitter<'_, 'a>,
    variable: &'a Variable<'a>,
    of_kernel: bool,
) -> Result<Value> {
    let (ty, span) = (variable.ty, variable.span);
    let passed = match ty.value_type() {
        Some(ir::Type::Bool) if of_kernel => ir::Type::I32,
        scalar => scalar.unwrap_or(ir::Type::Ptr),
    };
    let param = emitter.function.types.push(passed);
    let home = match ty.is_compound() {
        true if !of_kernel => Home::At(param),
        false if ty.is_reference() || variable.name == "this" => Home::Holding(param),
        is_compound => {
            let home = emitter.slot(variable.name, ty, 1, span)?;
            let address = emitter.address(home, span);
            if is_compound {
                emitter.copy(address, param, ty, u32::MAX, span)?;
            } else {
                emitter.store(address, param, ty, u32::MAX, span);
            }
            home
        }
    };
    emitter.variables.insert(variable, home);
    Ok(param)
}

/// Emits statements that no jump leaves. `result` is where a `return` puts its value.
pub fn statements<'a>(
    emitter: &mut Emitter<'_, 'a>,
    body: &'a [Stmt<'a>],
    result: Option<(Home, Type<'a>)>,
) -> Result<()> {
    let before = std::mem::take(&mut emitter.insts);
    let mut lowering =
        Statements { emitter, result, labels: FxHashMap::default(), deferred: Vec::new() };
    let mut flow = lowering.list(body)?;
    flow.push(Flow::Label(flow::Label::new(END)));
    emitter.insts = before;
    emitter.insts.extend(flow::structure(flow, &mut emitter.function));
    Ok(())
}

/// The number of the label that a `return` jumps to.
const END: usize = 0;

struct Statements<'e, 's, 'a> {
    emitter: &'e mut Emitter<'s, 'a>,
    result: Option<(Home, Type<'a>)>,
    labels: FxHashMap<u32, flow::Label>,
    /// What must run on the way out of the blocks that are open, outermost first.
    deferred: Vec<&'a Expr<'a>>,
}

impl<'a> Statements<'_, '_, 'a> {
    fn label(&mut self, label: &Label) -> flow::Label {
        let next = flow::Label::new(END + 1 + self.labels.len());
        *self.labels.entry(label.serial).or_insert(next)
    }

    /// Adds the instructions emitted so far, then `next`.
    fn push(&mut self, out: &mut Vec<Flow>, next: Option<Flow>) {
        out.extend(self.emitter.insts.drain(..).map(Flow::Inst).chain(next));
    }

    fn list(&mut self, statements: &'a [Stmt<'a>]) -> Result<Vec<Flow>> {
        let mut out = Vec::new();
        self.block(statements, &mut out).map(|()| out)
    }

    fn block(&mut self, statements: &'a [Stmt<'a>], out: &mut Vec<Flow>) -> Result<()> {
        let outer = self.deferred.len();
        for &statement in statements {
            let next = self.statement(statement, out)?;
            self.push(out, next);
        }
        self.unwind(outer)?;
        self.deferred.truncate(outer);
        self.push(out, None);
        Ok(())
    }

    /// Emits all but the first `kept` of the deferred cleanups.
    fn unwind(&mut self, kept: usize) -> Result<()> {
        self.deferred[kept..].iter().rev().try_for_each(|cleanup| self.emitter.effect(cleanup))
    }

    fn require_reachable(&self, label: &Label, span: Span) -> Result<usize> {
        if label.deferred.get() > self.deferred.len() {
            bail!(span, "this jumps past the construction of an object");
        }
        Ok(label.deferred.get())
    }

    fn statement(&mut self, statement: Stmt<'a>, out: &mut Vec<Flow>) -> Result<Option<Flow>> {
        Ok(Some(match statement {
            Stmt::Expr(effect) => return self.emitter.effect(effect).map(|()| None),
            Stmt::Declare(variable) => {
                let home =
                    self.emitter.slot(variable.name, variable.ty, variable.align, variable.span)?;
                self.emitter.variables.insert(variable, home);
                return Ok(None);
            }
            Stmt::Defer(cleanup) => {
                self.deferred.push(cleanup);
                return Ok(None);
            }
            Stmt::Block(inner) => return self.block(inner, out).map(|()| None),
            Stmt::If(test, then, otherwise) => {
                let condition = self.emitter.full_expression(|emitter| emitter.scalar(test))?;
                self.push(out, None);
                Flow::If {
                    condition,
                    then: self.list(then)?,
                    otherwise: self.list(otherwise)?,
                    span: test.span,
                }
            }
            Stmt::Loop(body, span) => Flow::Loop { body: self.list(body)?, span },
            Stmt::Switch { value, cases, default } => {
                let span = value.span;
                cases
                    .iter()
                    .try_for_each(|(_, label)| self.require_reachable(label, span).map(drop))?;
                let cases = cases.iter().map(|&(bits, label)| (bits, self.label(label))).collect();
                let value = self.emitter.full_expression(|emitter| emitter.scalar(value))?;
                Flow::Switch { value, cases, default: self.label(default), span }
            }
            Stmt::Label(label) => Flow::Label(self.label(label)),
            Stmt::Goto(label, span) => {
                self.unwind(self.require_reachable(label, span)?)?;
                Flow::Goto(self.label(label), span)
            }
            Stmt::Return(value, span) => {
                match (value, self.result) {
                    (Some(value), Some((home, ty))) => self
                        .emitter
                        .full_expression(|emitter| emitter.initialize(home, ty, value))?,
                    (Some(value), None) => self.emitter.effect(value)?,
                    (None, _) => {}
                }
                self.unwind(0)?;
                Flow::Goto(flow::Label::new(END), span)
            }
        }))
    }
}
