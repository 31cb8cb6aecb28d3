//! One instruction as a call of the library's function for it.

use cuda2wasm_ir::{BinaryOp, Op};

use super::opcode::{Library, Opcode, is_float};
use super::registers::{Registers, reinterpret};
use super::text::{Instruction, Operand};
use crate::error::{Error, Result, bail};
use crate::sema::build::Build;
use crate::sema::call::{self, Dispatch};
use crate::sema::entity::Function;
use crate::sema::tree::Expr;
use crate::sema::types::{Arithmetic, Type};
use crate::sema::{arithmetic, class, function, layout};

/// The register that holds the carry flag, once an instruction has set it.
pub const CARRY: &str = "the carry";

/// Reads and writes the operands of one statement's instructions.
#[derive(Clone, Copy)]
pub struct Machine<'a, 'r> {
    pub b: Build<'a>,
    pub library: Library<'a>,
    pub registers: &'r Registers<'a>,
}

impl<'a> Machine<'a, '_> {
    pub fn unsupported(self, instruction: &Instruction) -> Error {
        let opcode = instruction.opcode.join(".");
        Error::unsupported(self.b.span, format_args!("the PTX instruction `{opcode}`"))
    }

    fn call(self, function: &'a Function<'a>, args: &[&'a Expr<'a>]) -> Result<&'a Expr<'a>> {
        let operands: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        call::build(self.b, function, None, &operands, Dispatch::Static)
    }

    /// Calls a helper of one parameter.
    fn pass_through(self, name: &str, value: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let helper = self.library.functions(name, &[value.ty])?;
        self.call(helper.first().expect("the library has it"), &[value])
    }

    pub fn read(self, name: &str, ty: Type<'a>) -> Result<&'a Expr<'a>> {
        let b = self.b;
        if let Some(predicate) = name.strip_prefix('!') {
            let negated =
                b.binary(BinaryOp::Xor, self.read(predicate, Type::INT)?, b.integer(Type::INT, 1));
            return Ok(reinterpret(b, negated, ty));
        }
        let value = match self.registers.value(b, name) {
            // A float in decimal has a value, and no bits of its own.
            Some(decimal) if decimal.ty == Arithmetic::LongDouble.into() => {
                return Ok(arithmetic::convert(b, decimal, ty));
            }
            Some(value) => value,
            None => {
                let special = name.strip_prefix('%').map(|name| self.library.functions(name, &[]));
                match special.transpose()?.as_deref() {
                    Some(&[special]) if special.params.is_empty() => self.call(special, &[])?,
                    _ => self.registers.place(b, name)?,
                }
            }
        };
        Ok(reinterpret(b, value, ty))
    }

    fn write(self, name: &str, value: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        if name == "_" {
            return Ok(value);
        }
        let place = self.registers.place(self.b, name)?;
        Ok(self.b.store(place, reinterpret(self.b, value, place.ty)))
    }

    /// All that `instruction` does, if its guard lets it.
    pub fn effect(self, instruction: &Instruction) -> Result<&'a Expr<'a>> {
        let Instruction { opcode: parts, operands, .. } = instruction;
        let has_predicate = matches!(operands.first(), Some(Operand::WithPredicate(_)));
        let opcode = Opcode::new(self.library, parts, has_predicate.then_some("p"))?;
        let has_vector = operands.iter().any(|operand| matches!(operand, Operand::Vector(_)));
        if let (&["mov", _], &[ty], true) = (&**parts, &*opcode.types, has_vector) {
            return self.repack(instruction, ty);
        }
        let call = self.choose(instruction, &opcode)?;
        let mut effects: Vec<_> =
            (0..call.lanes()).map(|lane| call.effect(lane)).collect::<Result<_>>()?;
        let fence = self.b.op(Op::Fence, &[], Type::VOID);
        let is_access = matches!(parts[0], "ld" | "st" | "atom" | "red");
        let orders = |way| is_access && (instruction.has(way) || instruction.has("acq_rel"));
        effects.splice(..0, orders("release").then_some(fence));
        effects.extend(orders("acquire").then_some(fence));
        Ok(self.b.sequence(&effects, None))
    }

    /// The overload that has a parameter for each operand, and a `bool` just for each predicate.
    fn choose<'c>(
        self,
        instruction: &'c Instruction<'c>,
        opcode: &'c Opcode<'a, 'c>,
    ) -> Result<Call<'a, 'c>>
    where
        Self: 'c,
    {
        let operands = &instruction.operands;
        let count =
            operands.len().saturating_sub(instruction.opcode.contains(&"L2::cache_hint").into());
        for &function in &opcode.candidates {
            let has_result = !function::result_type(function, self.b.span)?.is_void();
            let params = function.ty.params.iter().filter(|ty| !ty.is_reference());
            if count != params.clone().count() + usize::from(has_result) {
                continue;
            }
            let (destination, sources) = operands[..count].split_at(has_result.into());
            let fits = |(source, &ty): (&Operand, &Type)| match *source {
                Operand::Plain(name) if let Some(held) = self.registers.type_of(name) => {
                    (held == Type::BOOL) == (ty == Type::BOOL)
                }
                _ => true,
            };
            if sources.iter().zip(params).all(fits) {
                let destination = destination.first();
                return Ok(Call {
                    machine: self,
                    instruction,
                    opcode,
                    function,
                    destination,
                    sources,
                });
            }
        }
        if opcode.candidates.is_empty() {
            return Err(self.unsupported(instruction));
        }
        let opcode = instruction.opcode.join(".");
        Err(Error::unsupported(self.b.span, format_args!("`{opcode}` with these operands")))
    }

    /// `mov` between one register and its parts.
    fn repack(self, instruction: &Instruction, ty: Type<'a>) -> Result<&'a Expr<'a>> {
        let (b, bits) = (self.b, 8 * layout::of(ty, self.b.span)?.size as usize);
        let word = if bits == 64 { Type::SIZE } else { Arithmetic::Unsigned.into() };
        let number = |value: usize| b.integer(word, value as i128);
        match &*instruction.operands {
            [Operand::Vector(parts), Operand::Plain(source)] => {
                b.share(self.read(source, word)?, |whole| {
                    let part = |(index, name): (usize, &&str)| {
                        let start = number(index * bits / parts.len());
                        self.write(name, b.binary(BinaryOp::Ushr, whole, start))
                    };
                    let writes: Result<Vec<_>> = parts.iter().enumerate().map(part).collect();
                    Ok(b.sequence(&writes?, None))
                })
            }
            [Operand::Plain(destination), Operand::Vector(parts)] => {
                let (mut packed, width) = (number(0), bits / parts.len());
                let mask = b.integer(word, (1 << width) - 1);
                for (index, name) in parts.iter().enumerate() {
                    let part = b.binary(BinaryOp::And, self.read(name, word)?, mask);
                    let placed = b.binary(BinaryOp::Shl, part, number(index * width));
                    packed = b.binary(BinaryOp::Or, packed, placed);
                }
                self.write(destination, packed)
            }
            _ => Err(self.unsupported(instruction)),
        }
    }
}

/// An instruction whose function is known.
struct Call<'a, 'c> {
    machine: Machine<'a, 'c>,
    instruction: &'c Instruction<'c>,
    opcode: &'c Opcode<'a, 'c>,
    function: &'a Function<'a>,
    destination: Option<&'c Operand<'c>>,
    sources: &'c [Operand<'c>],
}

impl<'a> Call<'a, '_> {
    /// How often the function is called: for a vector access, once for each element.
    fn lanes(&self) -> usize {
        let lanes = [(2, "v2"), (4, "v4")].into_iter().find(|(_, word)| self.instruction.has(word));
        lanes.map_or(1, |(lanes, _)| lanes)
    }

    fn effect(&self, lane: usize) -> Result<&'a Expr<'a>> {
        let (machine, b) = (self.machine, self.machine.b);
        let params = self.function.ty.params;
        let (carry, params) = params.split_at(params.len() - self.sources.len());
        let mut args = Vec::new();
        if !carry.is_empty() {
            let unset = || Error::unsupported(b.span, "a carry from another `asm` statement");
            args.push(machine.registers.place(b, CARRY).map_err(|_| unset())?);
        }
        for (index, (source, &ty)) in self.sources.iter().zip(params).enumerate() {
            args.push(self.argument(source, index == 0, ty, lane)?);
        }
        let mut result = self.flushed(machine.call(self.function, &args)?)?;
        for clamp in &self.opcode.clamps {
            result = machine.pass_through(clamp, result)?;
        }
        match self.destination {
            None => Ok(result),
            Some(destination) if result.ty.class().is_some() => {
                b.share(b.glvalue(result)?, |all| {
                    let write = |(name, element)| machine.write(name, b.read(element));
                    let writes = self.elements(destination, all)?.into_iter().map(write);
                    Ok(b.sequence(&writes.collect::<Result<Vec<_>>>()?, None))
                })
            }
            Some(destination) => machine.write(self.register(destination, lane)?, result),
        }
    }

    /// Only an instruction's first address can be in shared space.
    fn argument(
        &self,
        source: &Operand,
        is_first: bool,
        ty: Type<'a>,
        lane: usize,
    ) -> Result<&'a Expr<'a>> {
        let (machine, b) = (self.machine, self.machine.b);
        match *source {
            Operand::Address(base, offset) if ty.pointee().is_some() => {
                let is_pointer = machine.registers.type_of(base).and_then(Type::pointee).is_some();
                let base = match is_first && self.instruction.has("shared") && !is_pointer {
                    true => machine.pass_through("shared", machine.read(base, Type::SIZE)?)?,
                    false => machine.read(base, ty)?,
                };
                let address = b.op(Op::PtrAdd, &[base, machine.read(offset, Type::LONG)?], ty);
                b.advance(address, b.integer(Type::LONG, lane as i128))
            }
            _ if ty.class().is_some() => b.build(ty, |all| {
                let read = |(name, element): (_, &'a Expr<'a>)| {
                    Ok(b.store(element, machine.read(name, element.ty)?))
                };
                self.elements(source, all)?.into_iter().map(read).collect()
            }),
            _ => self.flushed(machine.read(self.register(source, lane)?, ty)?),
        }
    }

    /// The register that `operand` has for one call.
    fn register<'t>(&self, operand: &Operand<'t>, lane: usize) -> Result<&'t str> {
        Ok(self.exactly(self.lanes(), operand)?[lane])
    }

    /// Pairs the registers of `operand` with the elements of the library's `Registers`.
    fn elements<'t>(
        &self,
        operand: &Operand<'t>,
        all: &'a Expr<'a>,
    ) -> Result<Vec<(&'t str, &'a Expr<'a>)>> {
        let (b, class) = (self.machine.b, all.ty.class().expect("the caller has checked"));
        let (element, count) = class::fields(class)?[0].ty.innermost();
        let size = layout::of(element, b.span)?.size;
        let names = self.exactly(count as usize, operand)?.iter().zip(0..);
        Ok(names.map(|(&name, index)| (name, b.member(all, index * size, element))).collect())
    }

    fn exactly<'o, 't>(&self, count: usize, operand: &'o Operand<'t>) -> Result<&'o [&'t str]> {
        let registers = operand.registers();
        if registers.len() != count {
            let (opcode, found) = (self.instruction.opcode.join("."), registers.len());
            bail!(
                self.machine.b.span,
                "`{opcode}` needs {count} registers in an operand that has {found}"
            );
        }
        Ok(registers)
    }

    /// With `.ftz`, a subnormal is zero. In a conversion that goes only for `f32`.
    fn flushed(&self, value: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
        let applies = value.ty == Arithmetic::Float.into()
            || (self.instruction.opcode[0] != "cvt" && is_float(value.ty));
        match self.instruction.has("ftz") && applies {
            true => self.machine.pass_through("ftz", value),
            false => Ok(value),
        }
    }
}
