//! Expressions. Every variable gets a slot, which the optimiser turns into values.

use cuda2wasm_ir::{
    self as ir, Access, BinaryOp, Block, Builder, CompareOp, Const, Conversion, Inst, MemType, Op,
    Slot, SlotData, Span, Symbol, Value, Values,
};
use rustc_hash::FxHashMap;

use super::function;
use super::symbols::Symbols;
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::sema::entity::Variable;
use crate::sema::layout;
use crate::sema::tree::{Expr, ExprKind, Object, Placeholder, Temporary};
use crate::sema::types::Type;

/// Where an object or a shared value is.
#[derive(Clone, Copy)]
pub enum Home {
    Slot(Slot),
    /// At this address, or for a placeholder of a scalar, this value.
    At(Value),
    /// A parameter that can only be read, such as a reference, needs no memory.
    Holding(Value),
}

/// Emits the expressions of one function.
pub struct Emitter<'s, 'a> {
    symbols: &'s mut Symbols<'a>,
    /// Its values and slots so far.
    pub function: ir::Function,
    pub insts: Vec<Inst>,
    pub variables: FxHashMap<&'a Variable<'a>, Home>,
    placeholders: FxHashMap<Placeholder, Home>,
    /// How to destroy each temporary of the full expression. One that is made only in a branch
    /// has a flag that tells whether it was.
    cleanups: Vec<(&'a Expr<'a>, Option<Home>)>,
    in_branch: bool,
}

impl<'s, 'a> Emitter<'s, 'a> {
    pub fn new(symbols: &'s mut Symbols<'a>, span: Span) -> Self {
        let (insts, variables, placeholders, cleanups) = Default::default();
        let function = ir::Function { span, ..Default::default() };
        Self { symbols, function, insts, variables, placeholders, cleanups, in_branch: false }
    }

    pub fn finish(self) -> Result<(Vec<Inst>, ir::Function)> {
        let bytes = self.function.slots.values().map(|slot| u64::from(slot.size)).sum();
        limits::LOCAL_BYTES.check(bytes, self.function.span)?;
        Ok((self.insts, self.function))
    }

    fn at(&mut self, span: Span) -> Builder<'_> {
        Builder { types: &mut self.function.types, insts: &mut self.insts, span }
    }

    pub fn slot(&mut self, name: &str, ty: Type<'a>, least_align: u32, span: Span) -> Result<Home> {
        let layout::Layout { size, align, .. } = layout::of(ty, span)?;
        limits::LOCAL_BYTES.check(size.into(), span)?;
        Ok(Home::Slot(self.function.slots.push(SlotData {
            name: name.into(),
            size,
            align: align.max(least_align),
            strides: layout::strides(ty, span)?,
            span,
        })))
    }

    pub fn address(&mut self, home: Home, span: Span) -> Value {
        match home {
            Home::Slot(slot) => self.at(span).value(Op::SlotAddr(slot), &[], ir::Type::Ptr),
            Home::At(value) | Home::Holding(value) => value,
        }
    }

    /// An instruction with a result of type `ty`, unless that is not a scalar.
    pub fn instruction(
        &mut self,
        op: Op,
        args: &[Value],
        ty: Type<'a>,
        span: Span,
    ) -> Option<Value> {
        let mut builder = self.at(span);
        let result = ty.value_type().map(|ty| builder.value(op, args, ty));
        if result.is_none() {
            builder.effect(op, args);
        }
        result
    }

    fn load(&mut self, address: Value, ty: Type<'a>, align: u32, span: Span) -> Value {
        let (access, mut builder) = (access(ty, align), self.at(span));
        let value = builder.value(Op::Load(access), &[address], access.ty.value_type());
        if ty.value_type() != Some(ir::Type::Bool) {
            return value;
        }
        let zero = builder.constant(0);
        builder.compare(CompareOp::Ne, value, zero)
    }

    pub fn load_from(&mut self, home: Home, ty: Type<'a>, span: Span) -> Value {
        let address = self.address(home, span);
        self.load(address, ty.unqualified(), u32::MAX, span)
    }

    pub fn store(
        &mut self,
        address: Value,
        mut value: Value,
        ty: Type<'a>,
        align: u32,
        span: Span,
    ) {
        let mut builder = self.at(span);
        if builder.types[value] == ir::Type::Bool {
            value = builder.convert(Conversion::Zext, value, ir::Type::I32);
        }
        builder.effect(Op::Store(access(ty, align)), &[address, value]);
    }

    pub fn copy(
        &mut self,
        to: Value,
        from: Value,
        ty: Type<'a>,
        align: u32,
        span: Span,
    ) -> Result<()> {
        let layout = layout::of(ty, span)?;
        if layout.data_size > 0 {
            self.at(span).effect(
                Op::Copy { size: layout.data_size, align: align.min(layout.align) },
                &[to, from],
            );
        }
        Ok(())
    }

    fn offset(&mut self, address: Value, bytes: u32, span: Span) -> Value {
        if bytes == 0 {
            return address;
        }
        let mut builder = self.at(span);
        let bytes = builder.constant(i64::from(bytes));
        builder.value(Op::PtrAdd, &[address, bytes], ir::Type::Ptr)
    }

    /// The instructions that `fill` emits, as a block that yields what it gives.
    fn block(&mut self, fill: impl FnOnce(&mut Self) -> Result<Option<Value>>) -> Result<Block> {
        let (outer, in_branch) =
            (std::mem::take(&mut self.insts), std::mem::replace(&mut self.in_branch, true));
        let yields = fill(self)?.into_iter().collect();
        self.in_branch = in_branch;
        Ok(Block { params: Vec::new(), insts: std::mem::replace(&mut self.insts, outer), yields })
    }

    /// Runs `emit`, then destroys the temporaries that it made.
    pub fn full_expression<T>(&mut self, emit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (start, outer, in_branch) = (
            self.insts.len(),
            std::mem::take(&mut self.cleanups),
            std::mem::take(&mut self.in_branch),
        );
        let result = emit(self)?;
        for (cleanup, flag) in std::mem::replace(&mut self.cleanups, outer).into_iter().rev() {
            let Some(flag) = flag else {
                self.effect(cleanup)?;
                continue;
            };
            let span = cleanup.span;
            let unset = self.block(|this| Ok(this.set_flag(flag, false, span)))?;
            self.insts.splice(start..start, unset.insts);
            let (was_made, destroy) = (
                self.load_from(flag, Type::BOOL, span),
                self.block(|this| this.effect(cleanup).map(|()| None))?,
            );
            self.at(span).branch(was_made, destroy, Block::default());
        }
        self.in_branch = in_branch;
        Ok(result)
    }

    fn set_flag(&mut self, flag: Home, value: bool, span: Span) -> Option<Value> {
        let (address, value) = (self.address(flag, span), self.at(span).constant(value));
        self.store(address, value, Type::BOOL, 1, span);
        None
    }

    /// Emits a full expression for its effects.
    pub fn effect(&mut self, expr: &'a Expr<'a>) -> Result<()> {
        self.full_expression(|this| this.evaluate(expr, None).map(drop))
    }

    /// The value of a scalar, or the address of a glvalue.
    pub fn scalar(&mut self, expr: &'a Expr<'a>) -> Result<Value> {
        self.evaluate(expr, None)?.ok_or_else(|| Error::new(expr.span, "this has no value"))
    }

    fn scalars(&mut self, exprs: &[&'a Expr<'a>]) -> Result<Values> {
        exprs.iter().map(|expr| self.scalar(expr)).collect()
    }

    pub fn initialize(&mut self, home: Home, ty: Type<'a>, value: &'a Expr<'a>) -> Result<()> {
        if ty.is_compound() {
            let address = self.address(home, value.span);
            return self.evaluate(value, Some((address, u32::MAX))).map(drop);
        }
        let (scalar, address) = (self.scalar(value)?, self.address(home, value.span));
        self.store(address, scalar, ty.unqualified(), u32::MAX, value.span);
        Ok(())
    }

    /// A prvalue that is not a scalar goes to `destination`: an address and its alignment.
    fn evaluate(
        &mut self,
        expr: &'a Expr<'a>,
        destination: Option<(Value, u32)>,
    ) -> Result<Option<Value>> {
        if destination.is_none() && expr.ty.is_compound() && !expr.is_glvalue() {
            let home = self.slot("", expr.ty, 1, expr.span)?;
            return self.initialize(home, expr.ty, expr).map(|()| None);
        }
        let span = expr.span;
        Ok(Some(match expr.kind {
            ExprKind::Const(value) | ExprKind::Zero(value) => self.at(span).constant(value),
            ExprKind::IsConstant => self.at(span).constant(false),
            ExprKind::Object(object) => self.object(object, span)?,
            ExprKind::Placeholder(placeholder) => {
                self.address(self.placeholders[&placeholder], span)
            }
            ExprKind::Same(inner) | ExprKind::BitField { unit: inner, .. } => self.scalar(inner)?,
            ExprKind::Member(object, offset) => {
                let address = self.scalar(object)?;
                self.offset(address, offset, span)
            }
            ExprKind::Load(place) => return self.read(place, destination, span),
            ExprKind::Op(op, args) => {
                let args = self.scalars(args)?;
                return Ok(self.instruction(op, &args, expr.ty, span));
            }
            ExprKind::Distance(to, from) => {
                let (ends, mut builder) = (self.scalars(&[to, from])?, self.at(span));
                let [to, from] = [0, 1]
                    .map(|end| builder.convert(Conversion::PtrToInt, ends[end], ir::Type::I64));
                builder.binary(BinaryOp::Sub, to, from)
            }
            ExprKind::Store(place, value) => self.write(place, value, span)?,
            ExprKind::Conditional(condition, then, otherwise) => {
                let condition = self.scalar(condition)?;
                let then = self.block(|this| this.evaluate(then, destination))?;
                let otherwise = self.block(|this| this.evaluate(otherwise, destination))?;
                return Ok(self.at(span).branch(condition, then, otherwise).first().copied());
            }
            ExprKind::Sequence(effects, last) => {
                effects.iter().try_for_each(|effect| self.evaluate(effect, None).map(drop))?;
                return last.map_or(Ok(None), |last| self.evaluate(last, destination));
            }
            ExprKind::Call(callee, args) => return self.call(callee, args, destination, expr),
            ExprKind::Temporary(temporary) => self.temporary(temporary, expr.ty, span)?,
            ExprKind::Let(placeholder, shared, body) => {
                let value = self.scalar(shared)?;
                self.placeholders.insert(placeholder, Home::At(value));
                return self.evaluate(body, destination);
            }
            _ => return self.without_value(expr, destination).map(|()| None),
        }))
    }

    fn without_value(
        &mut self,
        expr: &'a Expr<'a>,
        destination: Option<(Value, u32)>,
    ) -> Result<()> {
        let span = expr.span;
        match (expr.kind, destination) {
            (ExprKind::Coordinates(specials), Some((address, _))) => {
                for (offset, special) in (0..).step_by(size_of::<u32>()).zip(specials) {
                    let value = self.at(span).value(Op::Special(special), &[], ir::Special::TYPE);
                    let address = self.offset(address, offset, span);
                    self.store(address, value, Type::INT, u32::MAX, span);
                }
            }
            (ExprKind::Build(object, effects), Some((address, _))) => {
                self.placeholders.insert(object, Home::At(address));
                effects.iter().try_for_each(|effect| self.evaluate(effect, None).map(drop))?;
            }
            (ExprKind::Clear(place), _) => {
                let (address, size, align) =
                    (self.scalar(place)?, layout::of(place.ty, span)?.data_size, alignment(place)?);
                if size > 0 {
                    self.at(span).effect(Op::Zero { size, align }, &[address]);
                }
            }
            (ExprKind::Repeat(index, count, body), _) => self.repeat(index, count, body)?,
            (ExprKind::Statements(statements), _) => function::statements(self, statements, None)?,
            (ExprKind::Fail(text), _) => {
                let message = self.symbols.message(text);
                self.at(span).effect(Op::Trap(Some(message)), &[]);
            }
            (ExprKind::Unevaluated(message), _) => bail!(span, "{message}"),
            _ => unreachable!("every other expression has a value or a destination"),
        }
        Ok(())
    }

    fn object(&mut self, object: Object<'a>, span: Span) -> Result<Value> {
        if let Object::Variable(variable) = object
            && let Some(&home) = self.variables.get(variable)
        {
            return Ok(self.address(home, span));
        }
        let op = match self.symbols.object(object, span)? {
            Symbol::Global(id) => Op::GlobalAddr(id),
            Symbol::Function(id) => Op::FuncAddr(id),
        };
        Ok(self.at(span).value(op, &[], ir::Type::Ptr))
    }

    fn read(
        &mut self,
        place: &'a Expr<'a>,
        destination: Option<(Value, u32)>,
        span: Span,
    ) -> Result<Option<Value>> {
        if let ExprKind::Object(Object::Variable(variable)) = place.kind
            && let Some(&Home::Holding(value)) = self.variables.get(variable)
        {
            return Ok(Some(value));
        }
        let (address, align) = (self.scalar(place)?, alignment(place)?);
        match destination {
            Some((to, to_align)) => {
                self.copy(to, address, place.ty, align.min(to_align), span).map(|()| None)
            }
            None => Ok(Some(self.load(address, place.ty, align, span))),
        }
    }

    fn write(&mut self, place: &'a Expr<'a>, value: &'a Expr<'a>, span: Span) -> Result<Value> {
        let (ty, align) = (place.ty, alignment(place)?);
        match value.kind {
            _ if !ty.is_compound() => {
                let (value, address) = (self.scalar(value)?, self.scalar(place)?);
                self.store(address, value, ty, align, span);
                Ok(address)
            }
            ExprKind::Load(source) => {
                let (from, to) = (self.scalar(source)?, self.scalar(place)?);
                self.copy(to, from, source.ty, align.min(alignment(source)?), span).map(|()| to)
            }
            _ => {
                let address = self.scalar(place)?;
                self.evaluate(value, Some((address, align))).map(|_| address)
            }
        }
    }

    fn call(
        &mut self,
        callee: &'a Expr<'a>,
        mut args: &[&'a Expr<'a>],
        destination: Option<(Value, u32)>,
        call: &Expr<'a>,
    ) -> Result<Option<Value>> {
        let mut values = Values::new();
        let op = match callee.kind {
            ExprKind::Object(Object::Function(function)) => {
                // A function cannot reach the arguments for its `...`.
                let extra;
                (args, extra) =
                    args.split_at(function.params.len() + usize::from(function.this.is_some()));
                self.scalars(extra)?;
                Op::Call(self.symbols.function(function, call.span)?)
            }
            _ => {
                values.push(self.scalar(callee)?);
                Op::CallIndirect
            }
        };
        values.extend(destination.map(|(address, _)| address));
        values.extend(self.scalars(args)?);
        Ok(self.instruction(op, &values, call.ty, call.span))
    }

    fn temporary(
        &mut self,
        temporary: &'a Temporary<'a>,
        ty: Type<'a>,
        span: Span,
    ) -> Result<Value> {
        let home = self.slot("", ty, 1, span)?;
        self.initialize(home, ty, temporary.value)?;
        self.placeholders.insert(temporary.object, home);
        if let Some(cleanup) = temporary.cleanup.get() {
            let flag = self.in_branch.then(|| self.slot("", Type::BOOL, 1, span)).transpose()?;
            flag.and_then(|flag| self.set_flag(flag, true, span));
            self.cleanups.push((cleanup, flag));
        }
        Ok(self.address(home, span))
    }

    fn repeat(
        &mut self,
        placeholder: Placeholder,
        count: &'a Expr<'a>,
        body: &'a Expr<'a>,
    ) -> Result<()> {
        let (span, count, index) =
            (body.span, self.scalar(count)?, self.function.types.push(ir::Type::I64));
        self.placeholders.insert(placeholder, Home::At(index));
        let block = self.block(|this| {
            let is_done = this.at(span).compare(CompareOp::Ule, count, index);
            this.at(span).effect(Op::BreakIf, &[is_done]);
            this.effect(body)?;
            let one = this.at(span).constant(1i64);
            Ok(Some(this.at(span).binary(BinaryOp::Add, index, one)))
        })?;
        let first = self.at(span).constant(Const::from(0i64));
        let blocks = vec![Block { params: vec![index], ..block }];
        self.insts.push(Inst { blocks, ..Inst::new(Op::Loop, &[first], &[], span) });
        Ok(())
    }
}

fn access(ty: Type, align: u32) -> Access {
    let stored: MemType = ty.memory_type().expect("only a scalar is loaded or stored");
    Access { align: align.min(stored.size()), volatile: ty.quals.volatile, ..Access::plain(stored) }
}

/// The alignment that the source promises for a glvalue, which a packed struct may lower.
fn alignment(place: &Expr) -> Result<u32> {
    let natural = layout::of_storage(place.ty, place.span)?.align;
    Ok(match place.kind {
        ExprKind::Member(whole, offset) => {
            natural.min(1 << (alignment(whole)? | offset).trailing_zeros())
        }
        _ => natural,
    })
}
