//! Inline PTX. Each instruction becomes a call of a function in the bundled `builtin/ptx.h`.

mod registers;
mod text;

use cuda2wasm_ir::{BinaryOp, Op, Span};

use super::build::Build;
use super::call::{self, Dispatch};
use super::entity::{Entity, Function, Overload};
use super::lookup::Filter;
use super::operators::Operator;
use super::scope::Scope;
use super::template::Given;
use super::tree::{Expr, Stmt};
use super::types::{Arg, Arithmetic, Kind, RefKind, Type};
use super::{arithmetic, builtins, deduce, expr, function, layout, local, names};
use crate::error::{Error, Result, bail, recover};
use crate::preprocess::Punct;
use crate::syntax::ast::{Asm, AsmOperand};
use registers::{Registers, reinterpret, type_named};
use text::{Instruction, Operand};

/// The modifiers that change nothing here: hints, and what allows less than we give.
const IGNORED: &[&str] = &[
    "approx", "full", "lo", "global", "nc", "ca", "cs", "lu", "wb", "wt", "weak", "cta", "gl",
    "gpu", "sys", "sc", "acq_rel", "L1", "L2", "v2", "v4", "ftz",
];
/// The modifiers of an access that must see other threads' stores.
const UNCACHED: &[&str] = &["cg", "cv", "relaxed"];

struct Translator<'a> {
    scope: &'a Scope<'a>,
    b: Build<'a>,
    registers: Registers<'a>,
    statements: Vec<Stmt<'a>>,
}

pub fn check<'a>(scope: &'a Scope<'a>, asm: &Asm<'a>, span: Span) -> Result<&'a [Stmt<'a>]> {
    let b = Build::at(scope.cx, span);
    let mut translator =
        Translator { scope, b, registers: Registers::default(), statements: Vec::new() };
    let mut results = Vec::new();
    for (index, operand) in asm.outputs.iter().chain(asm.inputs).enumerate() {
        results.extend(translator.operand(index, operand, index < asm.outputs.len())?);
    }
    let text = String::from_utf8_lossy(&expr::text(b, asm.text)?.bytes).replace("%%", "%");
    let instructions = text::instructions(&text);
    if instructions.is_empty() && asm.clobbers_memory {
        translator.statements.push(Stmt::Expr(b.op(Op::Fence, &[], Type::VOID)));
    }
    instructions.iter().try_for_each(|instruction| translator.instruction(instruction))?;
    Ok(b.cx.slice(&[translator.statements, results].concat()))
}

impl<'a> Translator<'a> {
    fn variable(&mut self, ty: Type<'a>, value: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        local::hidden(self.scope, ty, value.into(), self.b.span, &mut self.statements)
    }

    /// Gives an operand its register. For an output, gives the statement that writes it back.
    fn operand(
        &mut self,
        index: usize,
        syntax: &AsmOperand<'a>,
        is_output: bool,
    ) -> Result<Option<Stmt<'a>>> {
        let (b, mut value) =
            (Build::at(self.b.cx, syntax.value.span), expr::check(self.scope, syntax.value)?);
        let (ty, constraint) = (value.ty.decayed(b.cx), syntax.constraint);
        let size = match constraint.trim_start_matches(['=', '+', '&']) {
            "h" => Some(2),
            "r" | "f" => Some(4),
            "l" | "d" => Some(8),
            "n" => None,
            _ => {
                return Err(Error::unsupported(
                    b.span,
                    format_args!("the constraint `{constraint}`"),
                ));
            }
        };
        let actual = ty.memory_type().map(|stored| stored.size());
        if actual.is_none()
            || size.is_some_and(|size| Some(size) != actual)
            || is_output != constraint.starts_with(['=', '+'])
        {
            bail!(b.span, "the constraint `{constraint}` does not fit this `{ty}`");
        }
        if is_output {
            value =
                self.variable(Type::from(Kind::Auto).reference(b.cx, RefKind::Rvalue), value)?;
        }
        let register =
            self.variable(ty, if constraint.starts_with('=') { b.integer(ty, 0) } else { value })?;
        self.registers.declare(&format!("%{index}"), register);
        let assign = Operator { scope: self.scope, b, op: Punct::Eq, pos: syntax.value.pos };
        is_output.then(|| assign.binary(value, register.into()).map(Stmt::Expr)).transpose()
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let b = self.b;
        if let ["reg", suffix] = *instruction.opcode {
            let ty = type_named(suffix).ok_or_else(|| self.unsupported(instruction))?;
            for operand in &instruction.operands {
                let Operand::Plain(name) = operand else {
                    return Err(self.unsupported(instruction));
                };
                let register = self.variable(ty, b.integer(ty, 0))?;
                self.registers.declare(name, register);
            }
            return Ok(());
        }
        let effects = b.cx.slice(&[Stmt::Expr(self.effect(instruction)?)]);
        self.statements.push(match instruction.guard {
            None => Stmt::Block(effects),
            Some((predicate, true)) => Stmt::If(self.read(predicate, Type::BOOL)?, effects, &[]),
            Some((predicate, false)) => Stmt::If(self.read(predicate, Type::BOOL)?, &[], effects),
        });
        Ok(())
    }

    fn unsupported(&self, instruction: &Instruction) -> Error {
        Error::unsupported(
            self.b.span,
            format_args!("the PTX instruction `{}`", instruction.opcode.join(".")),
        )
    }

    /// The function `ptx_name<types...>`.
    fn function(&self, name: &str, types: &[Type<'a>]) -> Result<Option<&'a Function<'a>>> {
        let (global, span) = (self.scope.root(), self.b.span);
        let named = |text: &str| builtins::name(global, text, span);
        let Some((library, name)) = named("__lib").zip(named(&format!("ptx_{name}"))) else {
            return Ok(None);
        };
        let library = names::namespace(global, library)?;
        let given: Vec<_> = types.iter().map(|&ty| Given::Arg(Arg::Type(ty))).collect();
        match recover(names::segment(global, Some(library), name.last.ident, Filter::Any))? {
            Some(Entity::Functions(&[Overload::Template(template)])) => {
                recover(deduce::for_type(template, &given, None, span))
            }
            Some(Entity::Functions(&[only])) => Ok(only.function()),
            _ => Ok(None),
        }
    }

    fn call(&self, function: &'a Function<'a>, args: &[&'a Expr<'a>]) -> Result<&'a Expr<'a>> {
        let operands: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        call::build(self.b, function, None, &operands, Dispatch::Static)
    }

    fn read(&self, name: &str, ty: Type<'a>) -> Result<&'a Expr<'a>> {
        let b = self.b;
        let special =
            name.strip_prefix('%').map(|name| self.function(name, &[])).transpose()?.flatten();
        let value = match (
            self.registers.value(b, name),
            special.filter(|function| function.params.is_empty()),
        ) {
            // A float in decimal has a value, and no bits of its own.
            (Some(decimal), _) if decimal.ty == Arithmetic::LongDouble.into() => {
                return Ok(arithmetic::convert(b, decimal, ty));
            }
            (Some(value), _) => value,
            (None, Some(special)) => self.call(special, &[])?,
            (None, None) => self.registers.place(b, name)?,
        };
        Ok(reinterpret(b, value, ty))
    }

    fn write(&self, name: &str, value: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        if name == "_" {
            return Ok(value);
        }
        let place = self.registers.place(self.b, name)?;
        Ok(self.b.store(place, reinterpret(self.b, value, place.ty)))
    }

    fn effect(&self, instruction: &Instruction) -> Result<&'a Expr<'a>> {
        let (b, opcode) = (self.b, &instruction.opcode);
        let types: Vec<_> = opcode.iter().filter_map(|part| type_named(part)).collect();
        let matters = |part: &&str| {
            type_named(part).is_none()
                && !IGNORED.contains(&part.split("::").next().unwrap_or(part))
        };
        let words = opcode
            .iter()
            .copied()
            .filter(matters)
            .map(|part| if UNCACHED.contains(&part) { "volatile" } else { part });
        let name = words.collect::<Vec<_>>().join("_");
        let function =
            self.function(&name, &types)?.ok_or_else(|| self.unsupported(instruction))?;
        let mut lengths = instruction.operands.iter().filter_map(|operand| match operand {
            Operand::Vector(elements) => Some(elements.len()),
            _ => None,
        });
        match (lengths.next(), &*types) {
            (None, _) => self.apply(instruction, function, 0),
            (Some(_), &[ty]) if name == "mov" => self.repack(instruction, ty),
            (Some(length), _)
                if opcode.contains(&&*format!("v{length}")) && lengths.next().is_none() =>
            {
                let effects: Vec<_> = (0..length)
                    .map(|lane| self.apply(instruction, function, lane))
                    .collect::<Result<_>>()?;
                Ok(b.sequence(&effects, None))
            }
            _ => Err(self.unsupported(instruction)),
        }
    }

    /// An instruction, or for a vector access the part of it for one element.
    fn apply(
        &self,
        instruction: &Instruction,
        function: &'a Function<'a>,
        lane: usize,
    ) -> Result<&'a Expr<'a>> {
        let b = self.b;
        let has_result = !function::result_type(function, b.span)?.is_void();
        if instruction.operands.len() != function.params.len() + usize::from(has_result) {
            bail!(
                b.span,
                "`{}` cannot have {} operands",
                instruction.opcode.join("."),
                instruction.operands.len()
            );
        }
        let flush = self.function("ftz", &[])?.filter(|_| instruction.opcode.contains(&"ftz"));
        let flushed = |value: &'a Expr<'a>| match flush {
            Some(flush) if value.ty == Arithmetic::Float.into() => self.call(flush, &[value]),
            _ => Ok(value),
        };
        let (destination, sources) = instruction.operands.split_at(usize::from(has_result));
        let mut args = Vec::new();
        for (source, &ty) in sources.iter().zip(function.ty.params) {
            args.push(match *source {
                Operand::Address(base, offset) if ty.pointee().is_some() => {
                    let address = b.op(
                        Op::PtrAdd,
                        &[self.read(base, ty)?, self.read(offset, Type::LONG)?],
                        ty,
                    );
                    b.advance(address, b.integer(Type::LONG, lane as i128))?
                }
                _ => flushed(self.read(source.register(lane), ty)?)?,
            });
        }
        let result = flushed(self.call(function, &args)?)?;
        destination
            .first()
            .map_or(Ok(result), |destination| self.write(destination.register(lane), result))
    }

    /// `mov` between one register and its parts.
    fn repack(&self, instruction: &Instruction, ty: Type<'a>) -> Result<&'a Expr<'a>> {
        let (b, bits) = (self.b, 8 * layout::of(ty, self.b.span)?.size as usize);
        let number = |value: usize| b.integer(Type::SIZE, value as i128);
        let whole = |name| Ok(arithmetic::convert(b, self.read(name, ty)?, Type::SIZE));
        match &*instruction.operands {
            [Operand::Vector(parts), Operand::Plain(source)] => b.share(whole(source)?, |whole| {
                let part = |(index, name): (usize, &&str)| {
                    self.write(
                        name,
                        b.binary(BinaryOp::Ushr, whole, number(index * bits / parts.len())),
                    )
                };
                Ok(b.sequence(
                    &parts.iter().enumerate().map(part).collect::<Result<Vec<_>>>()?,
                    None,
                ))
            }),
            [Operand::Plain(destination), Operand::Vector(parts)] => {
                let (mut packed, width) = (number(0), bits / parts.len());
                for (index, name) in parts.iter().enumerate() {
                    let top =
                        b.binary(BinaryOp::Shl, self.read(name, Type::SIZE)?, number(64 - width));
                    packed = b.binary(
                        BinaryOp::Or,
                        packed,
                        b.binary(BinaryOp::Ushr, top, number(64 - width - index * width)),
                    );
                }
                self.write(destination, packed)
            }
            _ => Err(self.unsupported(instruction)),
        }
    }
}
