//! Turns a function's tree of blocks into flat code.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::layout::{self, Layout};
use cuda2wasm_ir::schedule::{Schedule, Turns};
use cuda2wasm_ir::{BinaryOp, Block, Diagnostic, Function, Inst, Op, Slot, Span, Type, Value};

use crate::code::{Call, Code, Instr, Pc, Reg};

pub fn flatten(function: &Function, schedule: &Schedule) -> Result<Code, Diagnostic> {
    let body = &function.body;
    let mut flat = Flattener {
        function,
        turns: schedule.turns(function),
        slots: layout::slots(function)?,
        registers: Registers::default(),
        instrs: Vec::new(),
        spans: Vec::new(),
    };
    flat.registers.define(&body.params);
    body.insts.iter().for_each(|inst| flat.inst(inst));
    flat.push(Instr::Return(flat.registers.list(&body.yields).into()), function.span);
    Ok(Code {
        instrs: flat.instrs,
        spans: flat.spans,
        registers: flat.registers.most,
        slot_size: flat.slots.size,
        slot_align: flat.slots.align,
        library: function.library,
        span: function.span,
    })
}

/// Hands out registers like a stack, since a value dies with its block.
#[derive(Default)]
struct Registers {
    of: SecondaryMap<Value, Reg>,
    live: u32,
    most: u32,
}

impl Registers {
    fn fresh(&mut self) -> Reg {
        self.live += 1;
        self.most = self.most.max(self.live);
        Reg(self.live - 1)
    }

    /// A register for a result that nothing reads.
    fn scratch(&mut self) -> Reg {
        self.most = self.most.max(self.live + 1);
        Reg(self.live)
    }

    fn define(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.of[value] = self.fresh());
    }

    fn list(&self, values: &[Value]) -> Vec<Reg> {
        values.iter().map(|&value| self.of[value]).collect()
    }
}

struct Flattener<'a> {
    function: &'a Function,
    turns: Turns<'a>,
    slots: Layout<Slot>,
    registers: Registers,
    instrs: Vec<Instr>,
    spans: Vec<Span>,
}

impl Flattener<'_> {
    fn here(&self) -> Pc {
        self.instrs.len() as Pc
    }

    fn push(&mut self, instr: Instr, span: Span) -> Pc {
        self.instrs.push(instr);
        self.spans.push(span);
        self.here() - 1
    }

    /// Points the forward jump at `jump` to the next instruction.
    fn land(&mut self, jump: Pc) {
        let here = self.here();
        if let Instr::Jump(target) | Instr::JumpUnless { target, .. } =
            &mut self.instrs[jump as usize]
        {
            *target = here;
        }
    }

    /// Copies each of `values` to its target, all at once.
    fn assign(&mut self, targets: &[Value], values: &[Value], span: Span) {
        let (targets, mut sources) = (self.registers.list(targets), self.registers.list(values));
        // The targets were defined together, so their registers are consecutive.
        let overwritten = targets.first().map_or(0..0, |to| to.0..to.0 + targets.len() as u32);
        for (source, &target) in sources.iter_mut().zip(&targets) {
            if overwritten.contains(&source.0) && *source != target {
                let to = self.registers.fresh();
                self.push(Instr::Move { to, from: std::mem::replace(source, to) }, span);
            }
        }
        for (to, from) in targets.into_iter().zip(sources).filter(|(to, from)| to != from) {
            self.push(Instr::Move { to, from }, span);
        }
    }

    fn turn(&mut self, ends_loop: bool, span: Span) {
        let to = self.registers.scratch();
        self.push(Instr::Turn { to, ends_loop }, span);
    }

    fn inst(&mut self, inst: &Inst) {
        self.registers.define(&inst.results);
        if self.turns.before(inst) {
            self.turn(false, inst.span);
        }
        match inst.op {
            Op::If => self.branch(inst),
            Op::Loop => self.repeat(inst),
            // Every access is already seen by the next, whichever thread makes it.
            Op::Fence => {}
            _ => {
                let instr = self.operation(inst);
                self.push(instr, inst.span);
            }
        }
        if self.turns.after(inst) {
            self.turn(false, inst.span);
        }
    }

    fn jump_unless(&mut self, inst: &Inst) -> Pc {
        let condition = self.registers.of[inst.args[0]];
        self.push(Instr::JumpUnless { condition, target: 0 }, inst.span)
    }

    fn branch(&mut self, inst: &Inst) {
        let to_else = self.jump_unless(inst);
        self.arm(inst, &inst.blocks[0]);
        let to_end = self.push(Instr::Jump(0), inst.span);
        self.land(to_else);
        self.arm(inst, &inst.blocks[1]);
        self.land(to_end);
    }

    fn arm(&mut self, branch: &Inst, block: &Block) {
        let live = self.registers.live;
        block.insts.iter().for_each(|inst| self.inst(inst));
        self.assign(&branch.results, &block.yields, branch.span);
        self.registers.live = live;
    }

    fn repeat(&mut self, repeat: &Inst) {
        let (body, live) = (&repeat.blocks[0], self.registers.live);
        self.registers.define(&body.params);
        self.assign(&body.params, &repeat.args, repeat.span);
        let (start, mut exits) = (self.here(), Vec::new());
        for inst in &body.insts {
            if inst.op == Op::BreakIf {
                let stay = self.jump_unless(inst);
                self.assign(&repeat.results, &inst.args[1..], inst.span);
                exits.push(self.push(Instr::Jump(0), inst.span));
                self.land(stay);
            } else {
                self.inst(inst);
            }
        }
        self.assign(&body.params, &body.yields, repeat.span);
        if self.turns.at_end_of(repeat) {
            self.turn(true, repeat.span);
        }
        self.push(Instr::Repeat(start), repeat.span);
        exits.into_iter().for_each(|exit| self.land(exit));
        self.registers.live = live;
    }

    fn operation(&mut self, inst: &Inst) -> Instr {
        let to = match inst.results.first() {
            Some(&result) => self.registers.of[result],
            None => self.registers.scratch(),
        };
        let args = self.registers.list(&inst.args);
        let arg_type = |index: usize| self.function.types[inst.args[index]];
        match (inst.op, &args[..]) {
            (Op::Const(value), []) => Instr::Const { to, bits: value.bits() },
            (Op::Undef, []) => Instr::Const { to, bits: 0 },
            (Op::Unary(op), &[a]) => Instr::Unary { op, ty: arg_type(0), to, a },
            (Op::Binary(op), &[a, b]) => Instr::Binary { op, ty: arg_type(0), to, a, b },
            (Op::Compare(op), &[a, b]) => Instr::Compare { op, ty: arg_type(0), to, a, b },
            (Op::Convert(op), &[a]) => {
                let ty = self.function.types[inst.result()];
                Instr::Convert { op, from_ty: arg_type(0), ty, to, a }
            }
            (Op::Select, &[condition, a, b]) => Instr::Select { to, condition, a, b },
            (Op::MulAdd | Op::Fma, &[a, b, c]) => Instr::Fma { ty: arg_type(0), to, a, b, c },
            (Op::Special(special), []) => Instr::Special { to, special },
            (Op::SlotAddr(slot), []) => Instr::SlotAddr { to, offset: self.slots.offset(slot) },
            (Op::GlobalAddr(global), []) => Instr::GlobalAddr { to, global },
            (Op::FuncAddr(id), []) => {
                Instr::Const { to, bits: layout::function_address(id).into() }
            }
            (Op::PtrAdd, &[pointer, bytes]) if arg_type(1) == Type::I32 => {
                Instr::NarrowPtrAdd { to, pointer, bytes }
            }
            (Op::PtrAdd, &[a, b]) => Instr::Binary { op: BinaryOp::Add, ty: Type::I64, to, a, b },
            (Op::Load(access), &[pointer]) => Instr::Load { ty: access.ty, to, pointer },
            (Op::Store(access), &[pointer, value]) => {
                Instr::Store { ty: access.ty, pointer, value }
            }
            (Op::Copy { size, .. }, &[target, source]) => Instr::Copy { size, target, source },
            (Op::Zero { size, .. }, &[pointer]) => Instr::Zero { size, pointer },
            (Op::Atomic(op, _), &[pointer, .., last]) => {
                Instr::Atomic { op, ty: arg_type(1), to, pointer, operands: [args[1], last] }
            }
            (Op::Barrier(_), vote) => Instr::Barrier { to, vote: vote.first().copied() },
            (Op::WarpSync, &[mask]) => Instr::Ballot { to, mask, vote: None },
            (Op::Ballot, &[mask, vote]) => Instr::Ballot { to, mask, vote: Some(vote) },
            (Op::Shuffle(mode), &[mask, value, lane, width]) => {
                Instr::Shuffle { mode, to, mask, value, lane, width }
            }
            (Op::ActiveMask, []) => Instr::Turn { to, ends_loop: false },
            (Op::Call(callee), args) => {
                let results = self.registers.list(&inst.results);
                Instr::Call(Box::new(Call { callee, args: args.into(), results }))
            }
            (Op::Print, args) => Instr::Print(args.into()),
            (Op::Clock, []) => Instr::Clock { to },
            (Op::Trap(message), []) => Instr::Trap(message),
            (op, args) => unreachable!("{op:?} with {} arguments was ruled out", args.len()),
        }
    }
}
