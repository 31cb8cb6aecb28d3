//! Inline PTX. Each instruction becomes a call of a function in the bundled `builtin/ptx`.

mod effect;
mod opcode;
mod registers;
mod text;

use cuda2wasm_ir::{Op, Span};

use super::build::Build;
use super::operators::Operator;
use super::scope::Scope;
use super::tree::{Expr, Stmt};
use super::types::{Kind, RefKind, Type};
use super::{expr, local};
use crate::error::{Error, Result, bail};
use crate::preprocess::Punct;
use crate::syntax::ast::{Asm, AsmOperand};
use effect::{CARRY, Machine};
use opcode::Library;
use registers::Registers;
use text::{Instruction, Operand};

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
        // Only a register that PTX declares is a predicate.
        let ty = if ty == Type::BOOL { Type::INT } else { ty };
        let register =
            self.variable(ty, if constraint.starts_with('=') { b.integer(ty, 0) } else { value })?;
        self.registers.declare(&format!("%{index}"), register);
        let assign = Operator { scope: self.scope, b, op: Punct::Eq, pos: syntax.value.pos };
        is_output.then(|| assign.binary(value, register.into()).map(Stmt::Expr)).transpose()
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let b = self.b;
        if let ["reg", suffix] = *instruction.opcode {
            return self.declare(instruction, suffix);
        }
        if instruction.has("cc") && !instruction.opcode[0].ends_with('c') {
            self.register(CARRY, Type::BOOL)?;
        }
        let machine = self.machine();
        let effects = b.cx.slice(&[Stmt::Expr(machine.effect(instruction)?)]);
        let statement = match instruction.guard {
            None => Stmt::Block(effects),
            Some((predicate, true)) => Stmt::If(machine.read(predicate, Type::BOOL)?, effects, &[]),
            Some((predicate, false)) => {
                Stmt::If(machine.read(predicate, Type::BOOL)?, &[], effects)
            }
        };
        self.statements.push(statement);
        Ok(())
    }

    fn machine(&self) -> Machine<'a, '_> {
        let library = Library { global: self.scope.root(), span: self.b.span };
        Machine { b: self.b, library, registers: &self.registers }
    }

    /// `.reg`, where `r<3>` stands for `r0, r1, r2`.
    fn declare(&mut self, instruction: &Instruction, suffix: &str) -> Result<()> {
        let machine = self.machine();
        let ty =
            machine.library.type_named(suffix)?.ok_or_else(|| machine.unsupported(instruction))?;
        for &name in instruction.operands.iter().flat_map(Operand::registers) {
            let family = name.strip_suffix('>').and_then(|name| name.split_once('<'));
            match family.and_then(|(stem, count)| Some((stem, count.parse::<u8>().ok()?))) {
                Some((stem, count)) => {
                    (0..count).try_for_each(|index| self.register(&format!("{stem}{index}"), ty))?
                }
                None => self.register(name, ty)?,
            }
        }
        Ok(())
    }

    /// Declares a register, unless one of that name and type is there to be used again.
    fn register(&mut self, name: &str, ty: Type<'a>) -> Result<()> {
        if self.registers.type_of(name) != Some(ty) {
            let register = self.variable(ty, self.b.integer(ty, 0))?;
            self.registers.declare(name, register);
        }
        Ok(())
    }
}
