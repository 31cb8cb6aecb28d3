//! Turns a function's tree of blocks into flat code. It keeps every access to memory that could
//! be wrong, and only merges neighbouring instructions.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::layout::{self, Layout};
use cuda2wasm_ir::schedule::{Schedule, Turns};
use cuda2wasm_ir::{
    BarrierKind, BinaryOp, Block, Conversion, Diagnostic, Function, Inst, Op, Slot, Span, Type,
    UnaryOp, Value,
};

use crate::arithmetic;
use crate::code::{Call, Code, Instr, Pc, Reg, Scale};
use crate::variables::Variables;

pub fn flatten(function: &Function, schedule: &Schedule) -> Result<Code, Diagnostic> {
    let (body, variables) = (&function.body, Variables::new(function));
    let mut flat = Flattener {
        function,
        turns: schedule.turns(function),
        slots: layout::slots(function)?,
        registers: Registers::new(function, &variables),
        variables,
        listing: Listing::default(),
    };
    body.insts.iter().for_each(|inst| flat.inst(inst));
    flat.listing.push(Instr::Return(flat.registers.list(&body.yields).into()), function.span);
    Ok(Code {
        instrs: flat.listing.instrs,
        origins: flat.listing.origins,
        registers: flat.registers.most,
        params: body.params.len() as u32,
        constants: flat.registers.constants,
        slot_size: flat.slots.size,
        slot_align: flat.slots.align,
        library: function.library,
        span: function.span,
    })
}

/// The bits of an operation's result, if they are the same in every launch.
fn constant(op: Op) -> Option<u64> {
    match op {
        Op::Const(value) => Some(value.bits()),
        Op::Undef => Some(0),
        Op::FuncAddr(id) => Some(layout::function_address(id).into()),
        _ => None,
    }
}

/// Whether a branch only computes a value, as `?:` and `&&` mostly do.
fn only_chooses(branch: &Inst) -> bool {
    let acts = |inst: &Inst| !inst.op.is_pure() && !matches!(inst.op, Op::Load(_) | Op::If);
    branch.results.len() == 1 && !branch.contains(&acts)
}

/// Hands out registers like a stack, since a value dies with its block.
#[derive(Default)]
struct Registers {
    of: SecondaryMap<Value, Reg>,
    of_variable: SecondaryMap<Slot, Reg>,
    first_constant: u32,
    constants: Vec<u64>,
    live: u32,
    most: u32,
}

impl Registers {
    /// With those that last for the whole call.
    fn new(function: &Function, variables: &Variables) -> Self {
        let (mut registers, mut known) = (Self::default(), BTreeMap::new());
        registers.define(&function.body.params);
        registers.first_constant = registers.live;
        function.body.walk(&mut |inst| {
            let Some(bits) = constant(inst.op) else { return };
            registers.of[inst.result()] = *known.entry(bits).or_insert_with(|| {
                registers.constants.push(bits);
                registers.fresh()
            });
        });
        variables.all().for_each(|slot| registers.of_variable[slot] = registers.fresh());
        registers
    }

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

    fn constant_in(&self, register: Reg) -> Option<u64> {
        self.constants.get(register.0.checked_sub(self.first_constant)? as usize).copied()
    }
}

/// The instructions so far.
#[derive(Default)]
struct Listing {
    instrs: Vec<Instr>,
    origins: Vec<(Span, Option<Value>)>,
    /// The latest target of a jump. No instruction before it can be merged with one after it.
    last_label: Pc,
}

impl Listing {
    fn push(&mut self, instr: Instr, span: Span) -> Pc {
        self.define(instr, span, None);
        self.instrs.len() as Pc - 1
    }

    fn define(&mut self, instr: Instr, span: Span, result: Option<Value>) {
        self.instrs.push(instr);
        self.origins.push((span, result));
    }

    fn pop(&mut self) {
        self.instrs.pop();
        self.origins.pop();
    }

    fn label(&mut self) -> Pc {
        self.last_label = self.instrs.len() as Pc;
        self.last_label
    }

    /// Points the forward jump at `jump` to the next instruction.
    fn land(&mut self, jump: Pc) {
        let here = self.label();
        if let Instr::Branch { target, .. }
        | Instr::Choose { target, .. }
        | Instr::SkipElse(target)
        | Instr::Break(target) = &mut self.instrs[jump as usize]
        {
            *target = here;
        }
    }

    /// The last instruction, if the next always follows it, and its result.
    fn last(&mut self) -> Option<(&mut Instr, Value)> {
        Some((self.instrs[self.last_label as usize..].last_mut()?, self.origins.last()?.1?))
    }
}

struct Flattener<'a> {
    function: &'a Function,
    turns: Turns<'a>,
    slots: Layout<Slot>,
    variables: Variables,
    registers: Registers,
    listing: Listing,
}

impl Flattener<'_> {
    /// The last instruction, if it computes the register's value for the next alone.
    fn just_computed(&mut self, register: Reg) -> Option<&mut Instr> {
        let (instr, result) = self.listing.last()?;
        let is_temporary = self.variables.is_used_once(result);
        (is_temporary && self.registers.of[result] == register).then_some(instr)
    }

    /// Copies each of `values` to its target, all at once.
    fn assign(&mut self, targets: &[Value], values: &[Value], span: Span) {
        let (targets, mut sources) = (self.registers.list(targets), self.registers.list(values));
        // The targets were defined together, so their registers are consecutive.
        let overwritten = targets.first().map_or(0..0, |to| to.0..to.0 + targets.len() as u32);
        for (source, &target) in sources.iter_mut().zip(&targets) {
            if overwritten.contains(&source.0) && *source != target {
                let to = self.registers.fresh();
                self.listing.push(Instr::Move { to, from: std::mem::replace(source, to) }, span);
            }
        }
        for (to, from) in targets.into_iter().zip(sources).filter(|(to, from)| to != from) {
            self.listing.push(Instr::Move { to, from }, span);
        }
    }

    fn turn(&mut self, ends_loop: bool, span: Span) {
        let to = self.registers.scratch();
        self.listing.push(Instr::Turn { to, ends_loop }, span);
    }

    fn inst(&mut self, inst: &Inst) {
        let variable = inst.args.first().and_then(|&pointer| self.variables.at(pointer));
        match (inst.op, variable) {
            (Op::Load(_), Some(slot)) => self.read_variable(inst, slot),
            (Op::Store(_), Some(slot)) => self.write_variable(inst, slot),
            (Op::SlotAddr(_), _) if self.variables.at(inst.result()).is_some() => {}
            (op, _) if constant(op).is_some() => {}
            _ => self.in_turn(inst),
        }
    }

    fn read_variable(&mut self, load: &Inst, slot: Slot) {
        let (value, from) = (load.result(), self.registers.of_variable[slot]);
        if self.variables.keeps(slot, value) {
            self.registers.of[value] = from;
        } else {
            self.registers.define(&load.results);
            self.listing.push(Instr::Move { to: self.registers.of[value], from }, load.span);
        }
    }

    fn write_variable(&mut self, store: &Inst, slot: Slot) {
        let (to, from) = (self.registers.of_variable[slot], self.registers.of[store.args[1]]);
        match self.just_computed(from).and_then(Instr::result_mut) {
            Some(result) => *result = to,
            None => _ = self.listing.push(Instr::Move { to, from }, store.span),
        }
    }

    fn in_turn(&mut self, inst: &Inst) {
        self.registers.define(&inst.results);
        if self.turns.before(inst) {
            self.turn(false, inst.span);
        }
        match inst.op {
            Op::If => self.branch(inst),
            Op::Loop => self.repeat(inst),
            _ => {
                let instr = self.operation(inst);
                self.listing.define(instr, inst.span, inst.results.first().copied());
            }
        }
        if self.turns.after(inst) {
            self.turn(false, inst.span);
        }
    }

    fn jump_if(&mut self, inst: &Inst, mut when: bool) -> Pc {
        let mut condition = self.registers.of[inst.args[0]];
        if let Some(&mut Instr::Unary { op: UnaryOp::Not, a, .. }) = self.just_computed(condition) {
            self.listing.pop();
            (condition, when) = (a, !when);
        }
        self.listing.push(Instr::Branch { condition, when, target: 0 }, inst.span)
    }

    fn branch(&mut self, inst: &Inst) {
        let (condition, chooses) = (self.registers.of[inst.args[0]], only_chooses(inst));
        let mut jump = match chooses {
            true => self.listing.push(Instr::Choose { condition, target: 0 }, inst.span),
            false => self.jump_if(inst, false),
        };
        self.arm(inst, &inst.blocks[0]);
        if inst.blocks[1] != Block::default() {
            let to_end = self.listing.push(Instr::SkipElse(0), inst.span);
            self.listing.land(std::mem::replace(&mut jump, to_end));
            self.arm(inst, &inst.blocks[1]);
        }
        self.listing.land(jump);
        if chooses {
            // This tells a monitor that the result depends on the condition.
            let (ty, to) = (self.function.types[inst.result()], self.registers.of[inst.result()]);
            self.listing.push(Instr::Select { ty, to, condition, a: to, b: to }, inst.span);
        }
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
        let (start, mut exits) = (self.listing.label(), Vec::new());
        for inst in &body.insts {
            if inst.op != Op::BreakIf {
                self.inst(inst);
            } else if repeat.results.is_empty() {
                exits.push(self.jump_if(inst, true));
            } else {
                let stay = self.jump_if(inst, false);
                self.assign(&repeat.results, &inst.args[1..], inst.span);
                exits.push(self.listing.push(Instr::Break(0), inst.span));
                self.listing.land(stay);
            }
        }
        self.assign(&body.params, &body.yields, repeat.span);
        if self.turns.at_end_of(repeat) {
            self.turn(true, repeat.span);
        }
        self.listing.push(Instr::Repeat(start), repeat.span);
        exits.into_iter().for_each(|exit| self.listing.land(exit));
        self.registers.live = live;
    }

    /// Takes over the multiplication and the widening that turned an index into `bytes`.
    fn index(&mut self, bytes: Reg) -> (Reg, Scale) {
        let (mut index, mut scale) = (bytes, Scale { factor: 1, signed: false });
        if let Some(&mut Instr::Binary { op: BinaryOp::Mul, a, b, .. }) = self.just_computed(index)
            && let Some(Ok(factor)) = self.registers.constant_in(b).map(u32::try_from)
        {
            self.listing.pop();
            (index, scale.factor) = (a, factor);
        }
        if let Some(&mut Instr::Convert { op, a, .. }) = self.just_computed(index)
            && matches!(op, Conversion::Sext | Conversion::Zext)
        {
            self.listing.pop();
            (index, scale.signed) = (a, op == Conversion::Sext);
        }
        (index, scale)
    }

    fn operation(&mut self, inst: &Inst) -> Instr {
        let to = match inst.results.first() {
            Some(&result) => self.registers.of[result],
            None => self.registers.scratch(),
        };
        let (args, types) = (self.registers.list(&inst.args), &self.function.types);
        let arg_type = |index: usize| types[inst.args[index]];
        match (inst.op, &args[..]) {
            (Op::Unary(op), &[a]) => Instr::Unary { op, ty: arg_type(0), to, a },
            (Op::Binary(op), &[a, b]) => {
                let ty = arg_type(0);
                Instr::Binary { op, ty, apply: arithmetic::binary(op, ty), to, a, b }
            }
            (Op::Compare(op), &[a, b]) => {
                Instr::Compare { op, apply: arithmetic::compare(op, arg_type(0)), to, a, b }
            }
            (Op::Convert(op), &[a]) => {
                Instr::Convert { op, from_ty: arg_type(0), ty: types[inst.result()], to, a }
            }
            (Op::Select, &[condition, a, b]) => {
                Instr::Select { ty: arg_type(1), to, condition, a, b }
            }
            (Op::MulAdd | Op::Fma, &[a, b, c]) => Instr::Fma { ty: arg_type(0), to, a, b, c },
            (Op::Special(special), []) => Instr::Special { to, special },
            (Op::SlotAddr(slot), []) => {
                Instr::SlotAddr { to, slot, offset: self.slots.offset(slot) }
            }
            (Op::GlobalAddr(global), []) => Instr::GlobalAddr { to, global },
            (Op::PtrAdd, &[pointer, bytes]) if arg_type(1) == Type::I32 => {
                Instr::NarrowPtrAdd { to, pointer, bytes }
            }
            (Op::PtrAdd, &[pointer, bytes]) => {
                let (index, scale) = self.index(bytes);
                Instr::PtrAdd { to, pointer, index, scale }
            }
            (Op::Load(access), &[pointer]) => Instr::Load { access, to, pointer },
            (Op::Store(access), &[pointer, value]) => Instr::Store { access, pointer, value },
            (Op::Copy { size, align }, &[target, source]) => {
                Instr::Copy { size, align, target, source: Some(source) }
            }
            (Op::Zero { size, align }, &[target]) => {
                Instr::Copy { size, align, target, source: None }
            }
            (Op::Atomic(op, _), &[pointer, .., last]) => {
                Instr::Atomic { op, ty: arg_type(1), to, pointer, operands: [args[1], last] }
            }
            (Op::Fence, []) => Instr::Fence,
            (Op::Barrier(kind), vote) => Instr::Barrier {
                to,
                vote: vote.first().copied(),
                for_grid: kind == BarrierKind::Grid,
            },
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
