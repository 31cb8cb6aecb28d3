//! Cuts a function that waits into segments, and gives a home to each value that outlives one.
//!
//! A segment runs from its start to one of its exits without waiting. Branches and loops that
//! never wait stay whole inside it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::schedule::{Schedule, Turns, names_partners};
use cuda2wasm_ir::{Block, Function, Inst, Op, Order, Span, Type, Value};

/// An index into a function's segments, which are in program order.
pub type SegmentId = usize;

/// A jump that sets `targets` to `values` on its way.
#[derive(Clone, Copy)]
pub struct Edge<'a> {
    pub to: SegmentId,
    pub targets: &'a [Value],
    pub values: &'a [Value],
    pub span: Span,
}

/// A part of a segment. Those that wait end it, and go on with the next segment.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// An instruction that never waits.
    Run(&'a Inst),
    /// Jumps if the value equals the flag.
    JumpIf(Value, bool, Edge<'a>),
    Jump(Edge<'a>),
    Turn {
        ends_loop: bool,
    },
    /// Starts a barrier, a warp operation, or a call of a function that waits.
    Begin(&'a Inst),
    /// Takes the results of the instruction that ended the previous segment.
    Finish(&'a Inst),
    Return(&'a [Value]),
}

impl Step<'_> {
    pub fn for_each_use(&self, visit: &mut impl FnMut(Value)) {
        match *self {
            Self::Run(inst) | Self::Begin(inst) => inst.for_each_use(visit),
            Self::JumpIf(condition, _, edge) => {
                visit(condition);
                Self::Jump(edge).for_each_use(visit);
            }
            Self::Jump(Edge { values, .. }) | Self::Return(values) => {
                values.iter().copied().for_each(visit);
            }
            Self::Turn { .. } | Self::Finish(_) => {}
        }
    }
}

/// Where a segment finds a value that it did not compute.
#[derive(Clone, Copy, Default)]
pub enum Home<'a> {
    /// No other segment needs it.
    #[default]
    None,
    /// This instruction has no arguments, and runs again.
    Again(&'a Inst),
    /// The kernel's argument with this index.
    Argument(usize),
    /// This many bytes into the call.
    Saved(u32),
}

/// Where a call keeps the segment to which it returns.
pub const RETURN_TO: u32 = 0;

/// Where a call leaves the result with this index.
pub fn result_offset(index: usize) -> u32 {
    8 + 8 * index as u32
}

/// A function that waits.
pub struct Machine<'a> {
    pub segments: Vec<Vec<Step<'a>>>,
    pub homes: SecondaryMap<Value, Home<'a>>,
    /// The bytes of a call before its slots.
    pub saved: u32,
}

impl<'a> Machine<'a> {
    pub fn new(function: &'a Function, schedule: &Schedule, is_kernel: bool) -> Self {
        let mut cutter = Cutter {
            schedule,
            turns: schedule.turns(function),
            segments: vec![Vec::new()],
            loops: Vec::new(),
        };
        function.body.insts.iter().for_each(|inst| cutter.inst(inst));
        cutter.push(Step::Return(&function.body.yields));

        let mut homes = SecondaryMap::new();
        function.body.walk(&mut |inst| {
            if inst.op.is_pure() && inst.args.is_empty() {
                homes[inst.result()] = Home::Again(inst);
            }
        });
        if is_kernel {
            (0..).zip(&function.body.params).for_each(|(i, &v)| homes[v] = Home::Argument(i));
        }
        let saved = result_offset(function.body.yields.len());
        let mut machine = Self { segments: cutter.segments, homes, saved };
        machine.save(function, cutter.loops);
        machine
    }

    /// Gives values the same bytes if no segment lies in the lifetimes of both.
    fn save(&mut self, function: &Function, loops: Vec<(SegmentId, SegmentId)>) {
        let lifetimes = lifetimes(function, &self.segments, loops);
        let mut order: Vec<(Lifetime, Value)> = (lifetimes.iter())
            .filter_map(|(value, &lifetime)| Some((lifetime?, value)))
            .filter(|&(life, value)| {
                life.first < life.last && matches!(self.homes[value], Home::None)
            })
            .collect();
        order.order_by_key(|(lifetime, _)| lifetime.first);
        let mut busy: [BinaryHeap<Reverse<(usize, u32)>>; 2] = Default::default();
        for (Lifetime { first, last }, value) in order {
            let wide = matches!(function.types[value], Type::I64 | Type::F64);
            let (busy, size) = (&mut busy[usize::from(wide)], 4 << u32::from(wide));
            let offset = match busy.peek() {
                Some(&Reverse((until, offset))) if until < first => {
                    busy.pop();
                    offset
                }
                _ => {
                    self.saved = self.saved.next_multiple_of(size) + size;
                    self.saved - size
                }
            };
            busy.push(Reverse((last, offset)));
            self.homes[value] = Home::Saved(offset);
        }
    }
}

/// Segments counted from 1, since the caller sets the parameters before the first.
#[derive(Clone, Copy)]
struct Lifetime {
    first: usize,
    last: usize,
}

/// `loops` has the first and last segment of each loop that waits, inner loops first.
fn lifetimes(
    function: &Function,
    segments: &[Vec<Step>],
    mut loops: Vec<(SegmentId, SegmentId)>,
) -> SecondaryMap<Value, Option<Lifetime>> {
    let mut lifetimes = SecondaryMap::new();
    function.body.params.iter().for_each(|&v| lifetimes[v] = Some(Lifetime { first: 0, last: 0 }));
    loops.order_by_key(|&(start, _)| Reverse(start));
    let mut open: Vec<(SegmentId, SegmentId)> = Vec::new();
    for (index, steps) in segments.iter().enumerate() {
        open.retain(|&(_, end)| index <= end);
        open.extend(loops.pop_if(|(start, _)| *start == index));
        let now = index + 1;
        let mut touch = |value: Value, defines: bool| match &mut lifetimes[value] {
            Some(Lifetime { first, last }) => {
                // A value from outside a loop is live all through it.
                let entered = open.iter().find(|(start, _)| *start >= *first);
                *last = entered.map_or(now, |(_, end)| end + 1).max(*last);
            }
            unset => *unset = defines.then_some(Lifetime { first: now, last: now }),
        };
        for step in steps {
            step.for_each_use(&mut |value| touch(value, false));
            let defined: &[Value] = match step {
                Step::Run(inst) | Step::Finish(inst) => &inst.results,
                Step::JumpIf(_, _, edge) | Step::Jump(edge) => edge.targets,
                _ => &[],
            };
            defined.iter().for_each(|&value| touch(value, true));
        }
    }
    lifetimes
}

struct Cutter<'a, 's> {
    schedule: &'s Schedule,
    turns: Turns<'s>,
    segments: Vec<Vec<Step<'a>>>,
    loops: Vec<(SegmentId, SegmentId)>,
}

/// A step, by its segment and its index there.
type Position = (SegmentId, usize);

impl<'a> Cutter<'a, '_> {
    fn push(&mut self, step: Step<'a>) -> Position {
        let current = self.segments.len() - 1;
        self.segments[current].push(step);
        (current, self.segments[current].len() - 1)
    }

    /// Starts a segment, and points the steps at `jumps` to it.
    fn start(&mut self, jumps: &[Position]) -> SegmentId {
        let next = self.segments.len();
        for &(segment, index) in jumps {
            if let Step::Jump(edge) | Step::JumpIf(_, _, edge) = &mut self.segments[segment][index]
            {
                edge.to = next;
            }
        }
        self.segments.push(Vec::new());
        next
    }

    fn wait(&mut self, step: Step<'a>) {
        self.push(step);
        self.start(&[]);
    }

    fn waits_itself(&self, op: Op) -> bool {
        names_partners(op) || op == Op::ActiveMask || self.schedule.waiting.called_by(op)
    }

    fn inst(&mut self, inst: &'a Inst) {
        let waits = |inst: &Inst| {
            self.waits_itself(inst.op) || self.turns.before(inst) || self.turns.at_end_of(inst)
        };
        let cut = inst.contains(&waits);
        if self.turns.before(inst) {
            self.wait(Step::Turn { ends_loop: false });
        }
        match inst.op {
            Op::If if cut => self.branch(inst),
            Op::Loop if cut => self.repeat(inst),
            op if self.waits_itself(op) => {
                self.wait(Step::Begin(inst));
                self.push(Step::Finish(inst));
            }
            _ => drop(self.push(Step::Run(inst))),
        }
        if self.turns.after(inst) {
            self.wait(Step::Turn { ends_loop: false });
        }
    }

    fn arm(&mut self, branch: &'a Inst, block: &'a Block) -> Position {
        block.insts.iter().for_each(|inst| self.inst(inst));
        self.push(Step::Jump(forward(&branch.results, &block.yields, branch.span)))
    }

    fn branch(&mut self, branch: &'a Inst) {
        let (then, otherwise) = (&branch.blocks[0], &branch.blocks[1]);
        let mut skip = forward(&[], &[], branch.span);
        if otherwise.insts.is_empty() {
            skip = forward(&branch.results, &otherwise.yields, branch.span);
        }
        let mut other_exit = self.push(Step::JumpIf(branch.args[0], false, skip));
        let exit = self.arm(branch, then);
        if !otherwise.insts.is_empty() {
            self.start(&[other_exit]);
            other_exit = self.arm(branch, otherwise);
        }
        self.start(&[exit, other_exit]);
    }

    fn repeat(&mut self, repeat: &'a Inst) {
        let body = &repeat.blocks[0];
        let entry = self.push(Step::Jump(forward(&body.params, &repeat.args, repeat.span)));
        let (start, mut exits) = (self.start(&[entry]), Vec::new());
        for inst in &body.insts {
            if inst.op == Op::BreakIf {
                let exit = forward(&repeat.results, &inst.args[1..], inst.span);
                exits.push(self.push(Step::JumpIf(inst.args[0], true, exit)));
            } else {
                self.inst(inst);
            }
        }
        if self.turns.at_end_of(repeat) {
            self.wait(Step::Turn { ends_loop: true });
        }
        let back = Edge { to: start, ..forward(&body.params, &body.yields, repeat.span) };
        let (end, _) = self.push(Step::Jump(back));
        self.loops.push((start, end));
        self.start(&exits);
        // Nothing after an endless loop runs, but it may still name the loop's results.
        if exits.is_empty() {
            self.push(Step::Finish(repeat));
        }
    }
}

/// An edge to a segment that has not started yet.
fn forward<'a>(targets: &'a [Value], values: &'a [Value], span: Span) -> Edge<'a> {
    Edge { to: SegmentId::MAX, targets, values, span }
}
