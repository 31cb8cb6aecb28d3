//! Runs expressions and statements.

use cuda2wasm_ir::{self as ir, Const, Conversion, Op, Span};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Image;
use super::memory::{self, Memory};
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::sema::build::divides_by_zero;
use crate::sema::context::Cx;
use crate::sema::entity::{Function, Variable};
use crate::sema::tree::{Expr, ExprKind, Label, Object, Placeholder, Stmt};
use crate::sema::types::Type;
use crate::sema::{body_of, function, layout};
use crate::syntax::ast::Id;

pub struct Machine<'a> {
    cx: Cx<'a>,
    pub memory: Memory<'a>,
    frame: Frame<'a>,
    /// Whether constructors may run without being `constexpr`, as for a `__device__` variable.
    runs_any_constructor: bool,
    calls: u64,
    steps: u64,
}

#[derive(Default)]
struct Frame<'a> {
    variables: FxHashMap<&'a Variable<'a>, u64>,
    placeholders: FxHashMap<Placeholder, Const>,
    /// Where a result of class type goes.
    destination: Option<u64>,
}

/// How a list of statements ends.
enum Exit<'a> {
    End,
    Goto(&'a Label),
    Return(Option<Const>),
}

fn pointer(address: u64) -> Const {
    Const::new(ir::Type::Ptr, address)
}

impl<'a> Machine<'a> {
    pub fn new(cx: Cx<'a>, runs_any_constructor: bool) -> Self {
        Self {
            cx,
            memory: Memory::default(),
            frame: Frame::default(),
            runs_any_constructor,
            calls: 0,
            steps: 0,
        }
    }

    pub fn image(
        &mut self,
        variable: &'a Variable<'a>,
        size: u32,
        value: &'a Expr<'a>,
    ) -> Result<Image<'a>> {
        let address = self.memory.allocate(size);
        self.initialize(address, variable.ty, value)?;
        self.memory.take_image(self.cx, address, variable.ty, value.span)
    }

    /// The value of a scalar, or the address of a glvalue.
    pub fn scalar(&mut self, expr: &'a Expr<'a>) -> Result<Const> {
        self.evaluate(expr, None)?.ok_or_else(|| Error::new(expr.span, "this has no value"))
    }

    fn address(&mut self, expr: &'a Expr<'a>) -> Result<u64> {
        self.scalar(expr).map(Const::bits)
    }

    fn initialize(&mut self, address: u64, ty: Type<'a>, value: &'a Expr<'a>) -> Result<()> {
        if ty.is_compound() {
            return self.evaluate(value, Some(address)).map(drop);
        }
        let bits = self.scalar(value)?;
        self.store(address, ty, bits, value.span)
    }

    fn store(&mut self, address: u64, ty: Type<'a>, value: Const, span: Span) -> Result<()> {
        let size = ty.memory_type().map_or(0, ir::MemType::size);
        self.memory.write(address, size, &value.bits().to_le_bytes()[..size as usize], span)
    }

    fn spend(&mut self, steps: u64, span: Span) -> Result<()> {
        self.steps += steps;
        limits::CONSTEXPR_STEPS.check(self.steps, span)
    }

    fn evaluate(&mut self, expr: &'a Expr<'a>, destination: Option<u64>) -> Result<Option<Const>> {
        self.spend(1, expr.span)?;
        let destination = match destination {
            None if expr.ty.is_compound() && !expr.is_glvalue() => {
                Some(self.memory.allocate(layout::of(expr.ty, expr.span)?.size))
            }
            given => given,
        };
        self.cx.deeper(expr.span, || self.step(expr, destination))
    }

    fn step(&mut self, expr: &'a Expr<'a>, destination: Option<u64>) -> Result<Option<Const>> {
        let span = expr.span;
        Ok(Some(match expr.kind {
            ExprKind::Const(value) | ExprKind::Zero(value) => value,
            ExprKind::IsConstant => true.into(),
            ExprKind::Object(Object::Variable(variable))
                if let Some(&address) = self.frame.variables.get(variable) =>
            {
                pointer(address)
            }
            ExprKind::Object(object) => pointer(self.memory.address_of(object)),
            ExprKind::Placeholder(placeholder)
                if let Some(&value) = self.frame.placeholders.get(&placeholder) =>
            {
                value
            }
            ExprKind::Same(inner) | ExprKind::BitField { unit: inner, .. } => self.scalar(inner)?,
            ExprKind::Member(object, offset) => {
                pointer(self.address(object)?.wrapping_add(offset.into()))
            }
            ExprKind::Load(place) => return self.load(place, destination),
            ExprKind::Op(op, args) => self.operation(op, args, expr)?,
            ExprKind::Distance(to, from) => {
                Const::from(self.address(to)?.wrapping_sub(self.address(from)?) as i64)
            }
            ExprKind::Store(place, value) if !place.ty.is_compound() => {
                let (value, address) = (self.scalar(value)?, self.address(place)?);
                self.store(address, place.ty, value, span).map(|()| pointer(address))?
            }
            ExprKind::Store(place, value) => {
                let address = self.address(place)?;
                self.initialize(address, place.ty, value).map(|()| pointer(address))?
            }
            ExprKind::Clear(place) => {
                let (address, size) = (self.address(place)?, layout::of(place.ty, span)?.data_size);
                return self.memory.write(address, size, &[], span).map(|()| None);
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let chosen = if self.scalar(condition)?.bits() != 0 { then } else { otherwise };
                return self.evaluate(chosen, destination);
            }
            ExprKind::Sequence(effects, last) => {
                self.effects(effects)?;
                return last.map_or(Ok(None), |last| self.evaluate(last, destination));
            }
            ExprKind::Call(callee, args) => return self.call(callee, args, destination, span),
            ExprKind::Temporary(temporary) => {
                let address = self.memory.allocate(layout::of(expr.ty, span)?.size);
                self.initialize(address, expr.ty, temporary.value).map(|()| pointer(address))?
            }
            ExprKind::Build(object, effects) => {
                self.frame
                    .placeholders
                    .extend(destination.map(|address| (object, pointer(address))));
                return self.effects(effects).map(|()| None);
            }
            ExprKind::Let(placeholder, shared, body) => {
                let value = self.scalar(shared)?;
                self.frame.placeholders.insert(placeholder, value);
                return self.evaluate(body, destination);
            }
            ExprKind::Repeat(index, count, body) => {
                for value in 0..self.scalar(count)?.bits() {
                    self.frame.placeholders.insert(index, Const::from(value as i64));
                    self.evaluate(body, None)?;
                }
                return Ok(None);
            }
            ExprKind::Statements(statements) => return self.run(statements).map(|_| None),
            ExprKind::Fail(text) => {
                bail!(span, "the assertion `{}` fails", String::from_utf8_lossy(text))
            }
            ExprKind::Unevaluated(message) => bail!(span, "{message}"),
            ExprKind::Placeholder(_) | ExprKind::Coordinates(_) => return Err(not_constant(span)),
        }))
    }

    fn effects(&mut self, effects: &[&'a Expr<'a>]) -> Result<()> {
        effects.iter().try_for_each(|effect| self.evaluate(effect, None).map(drop))
    }

    fn load(&mut self, place: &'a Expr<'a>, destination: Option<u64>) -> Result<Option<Const>> {
        let (address, span) = (self.address(place)?, place.span);
        if place.ty.quals.volatile {
            return Err(not_constant(span));
        }
        let size = layout::of(place.ty, span)?.data_size;
        let bytes = if size == 0 { &[] } else { self.memory.read(address, size, span)? };
        let Some(destination) = destination else {
            return Ok(Some(memory::decode(bytes, 0, place.ty)));
        };
        let bytes = bytes.to_vec();
        self.spend(bytes.len() as u64 / BYTES_PER_STEP, span)?;
        self.memory.write(destination, size, &bytes, span).map(|()| None)
    }

    fn operation(&mut self, op: Op, args: &[&'a Expr<'a>], expr: &Expr<'a>) -> Result<Const> {
        let args: SmallVec<[Const; 3]> =
            args.iter().map(|arg| self.scalar(arg)).collect::<Result<_>>()?;
        let result = match op {
            Op::PtrAdd => Some(pointer(args[0].bits().wrapping_add(args[1].bits()))),
            Op::Convert(Conversion::PtrToInt) if Memory::is_symbolic(args[0].bits()) => None,
            _ if divides_by_zero(op, &args) => {
                bail!(expr.span, "this constant expression divides by zero")
            }
            _ => expr.ty.value_type().and_then(|ty| ir::eval::apply(op, &args, ty)),
        };
        result.ok_or_else(|| not_constant(expr.span))
    }

    fn call(
        &mut self,
        callee: &'a Expr<'a>,
        args: &[&'a Expr<'a>],
        destination: Option<u64>,
        span: Span,
    ) -> Result<Option<Const>> {
        let address = self.address(callee)?;
        let Some((Object::Function(declared), 0)) = self.memory.origin(address) else {
            return Err(not_constant(span));
        };
        if !self.may_run(declared) {
            let message = format!(
                "`{declared}` is not `constexpr`, so its result is not known at compile time"
            );
            return Err(Error::new(span, message).note(declared.span, "it is declared here"));
        }
        let args: SmallVec<[Const; 4]> =
            args.iter().map(|arg| self.scalar(arg)).collect::<Result<_>>()?;
        let function = function::definition(declared)?
            .filter(|one| one.intrinsic().is_none())
            .ok_or_else(|| not_constant(span))?;
        let (body, mark) = (body_of(function)?, self.memory.mark());
        limits::CONSTEXPR_DEPTH.check(self.calls + 1, span)?;
        self.spend(STEPS_PER_JUMP, span)?;
        let mut frame = Frame { destination, ..Frame::default() };
        for (variable, arg) in function
            .this
            .into_iter()
            .chain(function.params.iter().map(|one| one.variable))
            .zip(args)
        {
            let mut address = arg.bits();
            if let Some(stored) = variable.ty.memory_type() {
                address = self.memory.allocate(stored.size());
                self.store(address, variable.ty, arg, span)?;
            }
            frame.variables.insert(variable, address);
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        self.calls += 1;
        let exit = self.run(body);
        self.calls -= 1;
        self.frame = caller;
        self.memory.release(mark);
        match exit {
            Ok(Exit::Return(value)) => Ok(value),
            Ok(Exit::End) => Ok(None),
            Ok(Exit::Goto(_)) => {
                Err(Error::unsupported(span, "jumping into a block in a constant expression"))
            }
            Err(error) if self.calls == 0 => {
                Err(error.note(span, format_args!("while evaluating this call of `{function}`")))
            }
            Err(error) => Err(error),
        }
    }

    /// The bundled functions that compute and do nothing else count as `constexpr`.
    fn may_run(&self, function: &Function) -> bool {
        function.is_constexpr()
            || function.is_library()
            || (self.runs_any_constructor && function.id == Id::Constructor)
    }

    fn run(&mut self, statements: &'a [Stmt<'a>]) -> Result<Exit<'a>> {
        let mut next = 0;
        while let Some(&statement) = statements.get(next) {
            next += 1;
            match self.execute(statement)? {
                Exit::End => {}
                Exit::Goto(label) => {
                    let serial = label.serial;
                    let is_target =
                        |one: &Stmt| matches!(one, Stmt::Label(at) if at.serial == serial);
                    self.steps += statements.len() as u64;
                    let Some(target) = statements.iter().position(is_target) else {
                        return Ok(Exit::Goto(label));
                    };
                    next = target;
                }
                exit => return Ok(exit),
            }
        }
        Ok(Exit::End)
    }

    fn execute(&mut self, statement: Stmt<'a>) -> Result<Exit<'a>> {
        match statement {
            Stmt::Expr(effect) => self.evaluate(effect, None).map(|_| Exit::End),
            Stmt::Declare(variable) if !self.frame.variables.contains_key(variable) => {
                let address = self.memory.allocate(layout::of(variable.ty, variable.span)?.size);
                self.frame.variables.insert(variable, address);
                Ok(Exit::End)
            }
            Stmt::Declare(_) | Stmt::Label(_) => Ok(Exit::End),
            Stmt::Defer(cleanup) => {
                bail!(cleanup.span, "a destructor in a constant expression is not supported yet")
            }
            Stmt::Block(inner) => self.cx.deeper(Span::default(), || self.run(inner)),
            Stmt::If(condition, then, otherwise) => {
                let chosen = if self.scalar(condition)?.bits() != 0 { then } else { otherwise };
                self.run(chosen)
            }
            Stmt::Loop(body, span) => loop {
                self.spend(STEPS_PER_JUMP, span)?;
                match self.run(body)? {
                    Exit::End => {}
                    exit => break Ok(exit),
                }
            },
            Stmt::Switch { value, cases, default } => {
                let bits = self.scalar(value)?.bits();
                Ok(Exit::Goto(
                    cases
                        .iter()
                        .find(|&&(case, _)| case == bits)
                        .map_or(default, |&(_, label)| label),
                ))
            }
            Stmt::Goto(label, span) => self.spend(STEPS_PER_JUMP, span).map(|()| Exit::Goto(label)),
            Stmt::Return(value, _) => {
                let destination = self.frame.destination;
                value.map_or(Ok(None), |value| self.evaluate(value, destination)).map(Exit::Return)
            }
        }
    }
}

/// What a call, a turn of a loop or a jump costs, which allows some two million of them.
const STEPS_PER_JUMP: u64 = 32;
/// How much copying costs as much as one step.
const BYTES_PER_STEP: u64 = 64;

fn not_constant(span: Span) -> Error {
    Error::new(span, "this is not known at compile time")
}
