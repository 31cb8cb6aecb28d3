//! Turns calls and deep nests, which a shader cannot hold as they are, into a state machine.
//!
//! The code is cut into numbered *stretches* wherever it jumps. One loop then runs the stretch that
//! a thread's state names, and carries each value that passes from one stretch to another. A callee
//! is written once, with a variable for the stretch to return to. Threads drift apart in such a
//! loop, so it never holds a barrier or a warp operation.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use cuda2wasm_ir::{
    BinaryOp, Block, Builder, CompareOp, FuncId, Function, Inst, Op, Order, Span, Type, Value,
    Values,
};
use cuda2wasm_opt::Renamer;
use rustc_hash::FxHashMap;

use super::Obstacle;
use super::build::Build;
use super::callees::Copier;
use super::warps::meets_others;

/// The most stretches, or groups of them, that are tested in turn.
const FAN_OUT: usize = 8;

/// Takes apart each branch, loop or call for which `opens` holds, unless threads meet in it.
pub fn run(
    function: &mut Function,
    copier: &mut Copier,
    opens: fn(&Inst) -> bool,
) -> Result<(), Obstacle> {
    let (mut body, mut uses) = (std::mem::take(&mut function.body), SecondaryMap::new());
    body.for_each_use(&mut |value| uses[value] += 1);
    Pass { function, copier, opens, uses }.block(&mut body)?;
    function.body = body;
    Ok(())
}

struct Pass<'a, 'm> {
    function: &'a mut Function,
    copier: &'a mut Copier<'m>,
    opens: fn(&Inst) -> bool,
    uses: SecondaryMap<Value, u32>,
}

impl Pass<'_, '_> {
    fn block(&mut self, block: &mut Block) -> Result<(), Obstacle> {
        let mut run = Vec::new();
        for mut inst in std::mem::take(&mut block.insts) {
            if inst.op == Op::BreakIf || inst.contains(&meets_others) {
                self.emit(&mut block.insts, std::mem::take(&mut run))?;
                inst.blocks.iter_mut().try_for_each(|inner| self.block(inner))?;
                block.insts.push(inst);
            } else if run.is_empty() && !(self.opens)(&inst) {
                block.insts.push(inst);
            } else {
                run.push(inst);
            }
        }
        self.emit(&mut block.insts, run)
    }

    /// Makes one machine of `run`, as far as it has anything to open.
    fn emit(&mut self, insts: &mut Vec<Inst>, mut run: Vec<Inst>) -> Result<(), Obstacle> {
        let Some(last) = run.iter().rposition(self.opens) else { return Ok(()) };
        let (after, span) = (run.split_off(last + 1), run[0].span);
        let mut inner_uses = FxHashMap::<Value, u32>::default();
        for inst in &run {
            inst.for_each_use(&mut |value| *inner_uses.entry(value).or_default() += 1);
        }
        let outlives = |value: &Value| self.uses[*value] > inner_uses.get(value).map_or(0, |n| *n);
        let computed = run.iter().filter(|inst| !is_given(inst));
        let results: Vec<Value> =
            computed.flat_map(|inst| &inst.results).copied().filter(outlives).collect();
        let cutter = Cutter {
            state: self.function.types.push(Type::I32),
            function: self.function,
            copier: self.copier,
            opens: self.opens,
            before: insts,
            stretches: Vec::new(),
            current: Vec::new(),
            callees: FxHashMap::default(),
            pending: Vec::new(),
        };
        let (state, stretches) = (cutter.state, cutter.cut_all(run)?);
        let b = &mut Builder { types: &mut self.function.types, insts, span };
        Weaver::new(&stretches, state, &results).emit(b, &results);
        insts.extend(after);
        Ok(())
    }
}

/// Whether an instruction, such as a constant, could stand anywhere.
fn is_given(inst: &Inst) -> bool {
    inst.op.is_pure() && inst.args.is_empty()
}

/// Instructions that run in order, and then set some values anew, all at once.
struct Stretch {
    insts: Vec<Inst>,
    /// The state is one of them.
    targets: Vec<Value>,
    sources: Vec<Value>,
}

/// How to call a function that has been copied into the machine.
#[derive(Clone)]
struct Callee {
    entry: Value,
    /// Its parameters, and last the stretch to return to.
    params: Vec<Value>,
    yields: Vec<Value>,
}

/// Cuts code into stretches. A *label* is a constant that will hold the number of one.
struct Cutter<'a, 'm> {
    function: &'a mut Function,
    copier: &'a mut Copier<'m>,
    opens: fn(&Inst) -> bool,
    state: Value,
    /// What precedes the machine.
    before: &'a mut Vec<Inst>,
    stretches: Vec<Stretch>,
    current: Vec<Inst>,
    callees: FxHashMap<(FuncId, Option<Span>), Callee>,
    /// The callees that are yet to be cut.
    pending: Vec<(Callee, Vec<Inst>)>,
}

impl Cutter<'_, '_> {
    /// The machine starts at the first stretch, and has ended when its state is past the last.
    fn cut_all(mut self, insts: Vec<Inst>) -> Result<Vec<Stretch>, Obstacle> {
        let end = self.label();
        self.cut(insts, None)?;
        self.jump(end, &[], &[]);
        while let Some((Callee { entry, params, .. }, insts)) = self.pending.pop() {
            self.place(entry);
            self.cut(insts, None)?;
            self.jump(params[params.len() - 1], &[], &[]);
        }
        self.place(end);
        Ok(self.stretches)
    }

    fn label(&mut self) -> Value {
        self.function.types.push(Type::I32)
    }

    /// Gives a label to the stretch that is beginning.
    fn place(&mut self, label: Value) {
        let number = Op::Const((self.stretches.len() as i32).into());
        self.before.push(Inst::new(number, &[], &[label], Span::default()));
    }

    /// Ends the current stretch.
    fn jump(&mut self, to: Value, targets: &[Value], sources: &[Value]) {
        self.stretches.push(Stretch {
            insts: std::mem::take(&mut self.current),
            targets: [targets, &[self.state]].concat(),
            sources: [sources, &[to]].concat(),
        });
    }

    fn builder(&mut self, span: Span) -> Builder<'_> {
        Builder { types: &mut self.function.types, insts: &mut self.current, span }
    }

    /// `exit` is the label after the loop whose body this is, and that loop's results.
    fn cut(&mut self, insts: Vec<Inst>, exit: Option<(Value, &[Value])>) -> Result<(), Obstacle> {
        for inst in insts {
            if is_given(&inst) {
                self.before.push(inst);
            } else if let (Op::BreakIf, Some((exit, results))) = (inst.op, exit) {
                let next = self.label();
                let to = self.builder(inst.span).select(inst.args[0], exit, next);
                self.jump(to, results, &inst.args[1..]);
                self.place(next);
            } else if !(self.opens)(&inst) {
                self.current.push(inst);
            } else if let Op::Call(id) = inst.op {
                self.call(id, &inst)?;
            } else {
                self.open(inst)?;
            }
        }
        Ok(())
    }

    /// Cuts a branch or a loop.
    fn open(&mut self, Inst { op, args, results, blocks, span }: Inst) -> Result<(), Obstacle> {
        let (starts, after): (Values, _) =
            (blocks.iter().map(|_| self.label()).collect(), self.label());
        if op == Op::If {
            let to = self.builder(span).select(args[0], starts[0], starts[1]);
            self.jump(to, &[], &[]);
        } else {
            self.jump(starts[0], &blocks[0].params, &args);
        }
        for (start, Block { params, insts, yields }) in starts.into_iter().zip(blocks) {
            self.place(start);
            self.cut(insts, Some((after, &results)))?;
            match op {
                Op::If => self.jump(after, &results, &yields),
                _ => self.jump(start, &params, &yields),
            }
        }
        self.place(after);
        Ok(())
    }

    fn call(&mut self, id: FuncId, call: &Inst) -> Result<(), Obstacle> {
        let key = (id, self.copier.needs_own_line(id).then_some(call.span));
        if !self.callees.contains_key(&key) {
            let types = &mut self.function.types;
            let mut params: Vec<Value> = call.args.iter().map(|&v| types.push(types[v])).collect();
            let Block { insts, yields, .. } =
                self.copier.copy(self.function, id, &params, call.span)?;
            params.push(self.label());
            let callee = Callee { entry: self.label(), params, yields };
            self.pending.push((callee.clone(), insts));
            self.callees.insert(key, callee);
        }
        let (Callee { entry, params, yields }, back) = (self.callees[&key].clone(), self.label());
        self.jump(entry, &params, &[&call.args[..], &[back]].concat());
        self.place(back);
        // The results are copies, as the next call overwrites the yields.
        let always = self.builder(call.span).constant(true);
        for (&result, value) in call.results.iter().zip(yields) {
            self.current.push(Inst::new(Op::Select, &[always, value, value], &[result], call.span));
        }
        Ok(())
    }
}

/// Joins stretches into a loop.
struct Weaver<'a> {
    stretches: &'a [Stretch],
    state: Value,
    /// The values that are used outside the stretch that defines or sets them.
    carried: EntitySet<Value>,
    /// What each of them is at present.
    present: Renamer,
}

impl<'a> Weaver<'a> {
    fn new(stretches: &'a [Stretch], state: Value, results: &[Value]) -> Self {
        let (mut homes, mut carried) = (FxHashMap::default(), EntitySet::new());
        carried.extend(results.iter().copied());
        for (index, stretch) in stretches.iter().enumerate() {
            let defined = stretch.insts.iter().flat_map(|inst| &inst.results);
            homes.extend(defined.map(|&value| (value, index)));
            carried.extend(stretch.targets.iter().copied());
        }
        for (index, stretch) in stretches.iter().enumerate() {
            let mut note = |value| {
                carried.extend(homes.get(&value).filter(|&&home| home != index).map(|_| value));
            };
            stretch.insts.iter().for_each(|inst| inst.for_each_use(&mut note));
            stretch.sources.iter().copied().for_each(note);
        }
        Self { stretches, state, carried, present: Renamer::default() }
    }

    fn emit(mut self, b: &mut Builder, results: &[Value]) {
        let all = 0..self.stretches.len();
        let carried = self.changed_in(all.clone());
        let start = |&value: &Value| match value == self.state {
            true => b.constant(0),
            false => b.value(Op::Undef, &[], b.types[value]),
        };
        let initial: Vec<Value> = carried.iter().map(start).collect();
        let types: Vec<Type> = results.iter().map(|&value| b.types[value]).collect();
        b.repeat(&initial, &types, |b, params| {
            self.present.bind(&carried, params);
            self.weave(b, all.clone());
            let has_ended =
                b.compare_with(CompareOp::Eq, self.present.get(self.state), all.end as i64);
            b.effect(Op::BreakIf, &[vec![has_ended], self.read(results)].concat());
            self.read(&carried)
        });
        b.insts.last_mut().expect("the loop is last").results = results.into();
    }

    fn read(&self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|&value| self.present.get(value)).collect()
    }

    fn changed_in(&self, range: Range<usize>) -> Vec<Value> {
        let written = self.stretches[range].iter().flat_map(|stretch| {
            stretch.insts.iter().flat_map(|inst| &inst.results).chain(&stretch.targets)
        });
        let mut changed: Vec<Value> =
            written.copied().filter(|&value| self.carried.contains(value)).collect();
        changed.order();
        changed.dedup();
        changed
    }

    /// Runs each stretch in turn if the state names it, so that only a jump back costs a round.
    fn weave(&mut self, b: &mut Builder, range: Range<usize>) {
        if let [Stretch { insts, targets, sources }] = &self.stretches[range.clone()] {
            insts.iter().for_each(|inst| self.present.copy(b, inst));
            return self.present.bind(targets, &self.read(sources));
        }
        let step = range.len().div_ceil(FAN_OUT);
        for start in range.clone().step_by(step) {
            let group = start..range.end.min(start + step);
            let place = b.with(BinaryOp::Sub, self.present.get(self.state), start as i64);
            let is_due = b.compare_with(CompareOp::Ult, place, group.len() as i64);
            let changed = self.changed_in(group.clone());
            let skipped = Block { yields: self.read(&changed), ..Block::default() };
            let taken = b.block(|b| {
                self.weave(b, group);
                self.read(&changed)
            });
            self.present.bind(&changed, &b.branch(is_due, taken, skipped));
        }
    }
}
