//! Prints a function's control flow, and its instructions that have effects.

use std::fmt::{Display, Write};

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{
    AtomicOp, BarrierKind, BinaryOp, Const, Function, Inst, MemType, Op, Type, Value,
};
use cuda2wasm_opt::{Expr, Exprs, breaks};
use rustc_hash::FxHashSet;

use super::expression::{Expression, type_name};
use super::interface::Interface;
use super::layout::Layout;
use super::names::Names;
use super::source::Source;
use super::spelling::{Operand, Speller};
use crate::legalize::Legalized;
use crate::support::Routine;
use crate::variable::{Element, accessed};

/// The statements of a function, and the functions that they call.
pub fn print(
    shader: &Legalized,
    exprs: &Exprs,
    interface: &Interface,
    source: Source,
    names: Names,
) -> (String, Vec<&'static str>) {
    let function = &shader.function;
    let mut printer = Printer {
        function,
        exprs,
        interface,
        layout: Layout::new(function, &source, |inst| {
            accessed(inst, exprs).is_some_and(|id| interface.element(id) == Element::Fields)
        }),
        speller: Speller::new(interface.launch_name()),
        values: SecondaryMap::new(),
        names,
        page: Page { text: String::new(), depth: 1, source },
    };
    printer.values[function.body.params[0]] = Some(Expression::atom("workgroupRank"));
    printer.insts(&function.body.insts, &[]);
    (printer.page.text, printer.speller.needs)
}

/// Indented lines.
struct Page<'a> {
    text: String,
    depth: usize,
    source: Source<'a>,
}

impl Page<'_> {
    fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{:1$}{line}", "", 4 * self.depth).expect("a string takes any text");
    }

    fn open(&mut self, line: impl Display) {
        self.line(format_args!("{line} {{"));
        self.depth += 1;
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    fn otherwise(&mut self) {
        self.depth -= 1;
        self.open("} else");
    }
}

struct Printer<'a> {
    function: &'a Function,
    exprs: &'a Exprs,
    interface: &'a Interface<'a>,
    layout: Layout<'a>,
    speller: Speller<'a>,
    /// How to write each value that has been defined, but for those without arguments.
    values: SecondaryMap<Value, Option<Expression>>,
    names: Names<'a>,
    page: Page<'a>,
}

impl Printer<'_> {
    fn get(&mut self, value: Value) -> Expression {
        match self.exprs[value] {
            Expr::Const(constant) => self.speller.constant(constant),
            Expr::Undef(ty) => self.speller.constant(Const::new(ty, 0)),
            Expr::Special(special) => self.speller.special(special),
            _ if self.layout.inline.contains(value) => self.values[value].take().expect("one use"),
            _ => self.values[value].clone().expect("a value is defined before its uses"),
        }
    }

    fn fresh_name(&mut self, value: Value) -> String {
        match self.layout.names[value] {
            Some(name) => self.names.claim(name),
            None => self.names.temporary(),
        }
    }

    fn define(&mut self, value: Value, expression: Expression) {
        if self.layout.inline.contains(value) || self.layout.arguments.contains(value) {
            self.values[value] = Some(expression);
        } else if self.layout.uses[value] == 0 {
            self.page.line(format_args!("_ = {expression};"));
        } else {
            let name = self.fresh_name(value);
            self.page.line(format_args!("let {name} = {expression};"));
            self.values[value] = Some(expression.named(name));
        }
    }

    /// Declares the variable that holds a value which control flow decides.
    fn declare(&mut self, value: Value, initial: Option<Value>) {
        let (name, ty) = (self.fresh_name(value), type_name(self.function.types[value]));
        match initial.filter(|&initial| !self.is_undefined(initial)) {
            Some(initial) => {
                let initial = self.get(initial).plain();
                self.page.line(format_args!("var {name} = {initial};"));
            }
            None => self.page.line(format_args!("var {name}: {ty};")),
        }
        self.values[value] = Some(Expression::atom(name));
    }

    fn upper_bound(&self, value: Value) -> Option<Const> {
        match self.exprs.with_constant(value) {
            Some((BinaryOp::And, _, mask)) => Some(mask),
            _ => self.exprs.constant(value),
        }
    }

    fn is_undefined(&self, value: Value) -> bool {
        matches!(self.exprs[value], Expr::Undef(_))
    }

    /// Sets variables all at once.
    fn assign(&mut self, variables: &[Value], values: &[Value]) {
        let (mut assignments, mut changed) = (Vec::new(), FxHashSet::default());
        for (&variable, &value) in variables.iter().zip(values) {
            if self.is_undefined(value) {
                continue;
            }
            let (name, mut expression) = (self.get(variable).to_string(), self.get(value).plain());
            if name == expression.to_string() {
                continue;
            }
            if expression.words().any(|word| changed.contains(word)) {
                let early = self.names.temporary();
                self.page.line(format_args!("let {early} = {expression};"));
                expression = Expression::atom(early);
            }
            assignments.push(format!("{name} = {expression};"));
            changed.insert(name);
        }
        assignments.into_iter().for_each(|assignment| self.page.line(assignment));
    }

    /// `exits` are the variables that a `BreakIf` sets.
    fn insts(&mut self, insts: &[Inst], exits: &[Value]) {
        for inst in insts.iter().filter(|inst| !(inst.op.is_pure() && inst.args.is_empty())) {
            if self.layout.is_statement(inst)
                && let Some(comment) = self.page.source.quote(inst.span)
            {
                self.page.line(comment);
            }
            match inst.op {
                Op::If => self.branch(inst),
                Op::Loop => self.repeat(inst),
                Op::BreakIf => {
                    let condition = self.get(inst.args[0]);
                    self.page.open(format_args!("if ({condition})"));
                    self.assign(exits, &inst.args[1..]);
                    self.page.line("break;");
                    self.page.close();
                }
                Op::Barrier(kind) => self.barrier(kind, inst),
                Op::Call(id) => self.routine(Routine::called(id), inst),
                Op::Load(_) | Op::Store(_) | Op::Atomic(..) => self.access(inst),
                _ => {
                    let operand = |&arg: &Value| Operand {
                        expression: self.get(arg),
                        ty: self.function.types[arg],
                        constant: self.exprs.constant(arg),
                        is_small: self.upper_bound(arg).is_some_and(|bound| bound.bits() < 32),
                        is_given: self.exprs.constant(arg).is_some()
                            || self.layout.arguments.contains(arg),
                    };
                    let operands = inst.args.iter().map(operand).collect();
                    let written =
                        self.speller.operation(inst, operands, self.function.types[inst.result()]);
                    self.define(inst.result(), written);
                }
            }
        }
    }

    /// An arm that only yields values gives the variables their first values instead.
    fn branch(&mut self, inst: &Inst) {
        let mut arms = [&inst.blocks[0], &inst.blocks[1]];
        let mut condition = self.get(inst.args[0]);
        if arms[0].insts.is_empty() {
            arms.reverse();
            condition = condition.negated();
        }
        let has_else = !arms[1].insts.is_empty();
        for (&result, &other) in inst.results.iter().zip(&arms[1].yields) {
            self.declare(result, (!has_else).then_some(other));
        }
        self.page.open(format_args!("if ({condition})"));
        for (index, arm) in arms.into_iter().take(1 + usize::from(has_else)).enumerate() {
            if index == 1 {
                self.page.otherwise();
            }
            self.insts(&arm.insts, &[]);
            self.assign(&inst.results, &arm.yields);
        }
        self.page.close();
    }

    fn repeat(&mut self, inst: &Inst) {
        let body = &inst.blocks[0];
        for (&param, &initial) in body.params.iter().zip(&inst.args) {
            self.declare(param, Some(initial));
        }
        let exits: Vec<&Inst> = breaks(body).collect();
        let mut exits_assign = false;
        for (index, &result) in inst.results.iter().enumerate() {
            let mut given = exits
                .iter()
                .map(|exit| exit.args[1 + index])
                .filter(|&value| !self.is_undefined(value));
            match given.next() {
                Some(param)
                    if body.params.contains(&param) && given.all(|other| other == param) =>
                {
                    self.values[result] = self.values[param].clone();
                }
                _ => {
                    self.declare(result, None);
                    exits_assign = true;
                }
            }
        }
        let head = body.insts.iter().take_while(|inst| !self.layout.is_statement(inst)).count();
        match body.insts.split_at(head) {
            (test, [exit, rest @ ..]) if exit.op == Op::BreakIf && !exits_assign => {
                self.insts(test, &[]);
                let goes_on = self.get(exit.args[0]).negated();
                self.page.open(format_args!("while ({goes_on})"));
                self.insts(rest, &inst.results);
            }
            _ => {
                self.page.open("loop");
                self.insts(&body.insts, &inst.results);
            }
        }
        self.assign(&body.params, &body.yields);
        self.page.close();
    }

    fn barrier(&mut self, kind: BarrierKind, inst: &Inst) {
        if self.interface.shares_storage() {
            self.page.line("storageBarrier();");
        }
        if kind == BarrierKind::Sync {
            return self.page.line("workgroupBarrier();");
        }
        let mut number = self.get(inst.args[0]).plain();
        if self.function.types[inst.args[0]] == Type::Bool {
            number = Expression::call("i32", &[number]);
        }
        let total =
            self.speller.call("sum_over_block", &[Expression::atom("threadRank == 0"), number]);
        self.define(inst.result(), total);
    }

    fn routine(&mut self, routine: Routine, inst: &Inst) {
        if let Some(Expr::GlobalAddr(id)) = inst.args.first().map(|&arg| self.exprs[arg]) {
            let length = format!("arrayLength(&{})", self.interface.array(id));
            return self.define(inst.result(), Expression::atom(length).being_unsigned());
        }
        let mut args: Vec<Expression> =
            inst.args.iter().map(|&arg| self.get(arg).plain()).collect();
        match routine {
            _ if Routine::is_opaque(inst.op) => args.push(self.speller.launch("zero")),
            Routine::OutOfFuel => args.insert(0, self.speller.launch("fuel")),
            Routine::ReportStray if let Some(line) = self.interface.before_stray_report() => {
                self.page.line(line);
            }
            _ => {}
        }
        let call = self.speller.call(routine.into(), &args);
        match inst.results[..] {
            [result] => self.define(result, call),
            _ => self.page.line(format_args!("{call};")),
        }
    }

    fn access(&mut self, inst: &Inst) {
        let id = accessed(inst, self.exprs).expect("an access names its variable");
        let (element, mut args) = (self.interface.element(id), &inst.args[..inst.args.len() - 1]);
        let mut place = match (element, self.exprs.constant(args[0])) {
            (Element::Fields, Some(offset)) => {
                self.speller.launch(self.interface.field(offset.bits() as u32)).to_string()
            }
            _ => format!("{}[{}]", self.interface.array(id), self.get(args[0])),
        };
        if let (Element::Quad(_), Some((&component, others))) = (element, args.split_last()) {
            place += &match self.exprs.constant(component) {
                Some(component) => [".x", ".y", ".z", ".w"][component.bits() as usize].into(),
                None => format!("[{}]", self.get(component)),
            };
            args = others;
        }
        let mut operands: Vec<Expression> =
            args[1..].iter().map(|&arg| self.store_as(element, arg)).collect();
        let is_atomic = matches!(element, Element::Atomic { .. } | Element::WideAtomic);
        let name = match inst.op {
            Op::Load(_) if !is_atomic => {
                let loaded = self.loaded_from(element, Expression::atom(place));
                return self.define(inst.result(), loaded);
            }
            Op::Store(_) if !is_atomic => {
                return self.page.line(format_args!("{place} = {};", operands[0]));
            }
            Op::Load(_) => "atomicLoad",
            Op::Atomic(op, _) => atomic_name(op),
            _ => "atomicStore",
        };
        operands.insert(0, Expression::prefix('&', Expression::atom(place)));
        let call = Expression::call(name, &operands);
        match inst.results[..] {
            [old, swapped] => {
                let outcome = self.names.temporary();
                self.page.line(format_args!("let {outcome} = {call};"));
                self.values[old] = Some(
                    self.loaded_from(element, Expression::atom(format!("{outcome}.old_value"))),
                );
                self.values[swapped] = Some(Expression::atom(format!("{outcome}.exchanged")));
            }
            [old] if self.layout.uses[old] > 0 => {
                let loaded = self.loaded_from(element, call);
                self.define(old, loaded);
            }
            _ => self.page.line(format_args!("{call};")),
        }
    }

    fn store_as(&mut self, element: Element, value: Value) -> Expression {
        let expression = self.get(value);
        match element {
            Element::Atomic { signed: false } => expression.unsigned(),
            Element::WideAtomic => self.speller.call("to_u64", &[expression]),
            Element::Plain(MemType::U16) => Expression::call("u16", &[expression.unsigned()]),
            _ => expression.plain(),
        }
    }

    fn loaded_from(&mut self, element: Element, loaded: Expression) -> Expression {
        match element {
            Element::Atomic { signed: false } => loaded.being_unsigned(),
            Element::WideAtomic => self.speller.call("from_u64", &[loaded]),
            Element::Plain(MemType::U16) => loaded.unsigned(),
            _ => loaded,
        }
    }
}

fn atomic_name(op: AtomicOp) -> &'static str {
    match op {
        AtomicOp::Add => "atomicAdd",
        AtomicOp::And => "atomicAnd",
        AtomicOp::Or => "atomicOr",
        AtomicOp::Xor => "atomicXor",
        AtomicOp::Smin | AtomicOp::Umin => "atomicMin",
        AtomicOp::Smax | AtomicOp::Umax => "atomicMax",
        AtomicOp::Exchange => "atomicExchange",
        AtomicOp::Cas => "atomicCompareExchangeWeak",
        AtomicOp::Fadd | AtomicOp::Inc | AtomicOp::Dec => unreachable!("{op} has become a loop"),
    }
}
