//! Removes jumps that go forward to a label of a list around them.
//!
//! What follows `if (c) goto l;` moves into the `else`, up to `l`. A jump out of a loop becomes a
//! `BreakIf` as soon as it gets to the loop's top level. Otherwise each target has a flag of its
//! own, which leaves an `If` as a result, and the code that a jump skips runs under a guard.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::Peekable;
use std::vec;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use cuda2wasm_ir::{
    BinaryOp, Block, Builder, CompareOp, Function, Inst, Op, Span, Type, UnaryOp, Value,
};

use super::{Flow, Label};

/// How many levels of nesting skipped code may add. Past this, guards follow one another.
const MAX_DEPTH: usize = 16;

/// Up to this many jumps under way, a guard is made of their flags alone, which leaves out the
/// divergence of any that have arrived.
const FEW_JUMPS: usize = 4;

/// Structures a function's `body`.
pub fn eliminate(mut body: Vec<Flow>, function: &mut Function) -> Vec<Inst> {
    let mut loops_around = SecondaryMap::new();
    count_loops(&mut body, 0, &mut loops_around);
    let (types, span, jumps) = (&mut function.types, function.span, SecondaryMap::new());
    Eliminator { types, loops_around, jumps, depth: 0, span }.block(body, 0, Role::Owner).insts
}

fn count_loops(list: &mut [Flow], loops: u32, loops_around: &mut SecondaryMap<Label, u32>) {
    for statement in list {
        if let Flow::Label(label) = *statement {
            loops_around[label] = loops;
        }
        let loops = loops + u32::from(matches!(statement, Flow::Loop { .. }));
        statement.lists().for_each(|inner| count_loops(inner, loops, loops_around));
    }
}

type Statements = Peekable<vec::IntoIter<Flow>>;

/// A condition, which is often known.
#[derive(Clone, Copy, Default, PartialEq)]
enum Flag {
    #[default]
    Never,
    Always,
    When(Value),
}

impl Flag {
    fn value(self, b: &mut Builder) -> Value {
        if let Self::When(value) = self { value } else { b.constant(self == Self::Always) }
    }

    fn or(self, other: Self, b: &mut Builder) -> Self {
        match (self, other) {
            (Self::When(x), Self::When(y)) => Self::When(b.binary(BinaryOp::Or, x, y)),
            (Self::Never, flag) | (flag, Self::Never) => flag,
            _ => Self::Always,
        }
    }

    fn not(self, b: &mut Builder) -> Self {
        match self {
            Self::Never => Self::Always,
            Self::Always => Self::Never,
            Self::When(value) => Self::When(b.unary(UnaryOp::Not, value)),
        }
    }
}

/// A label after the number of loops around it, so that those outside a loop sort first.
type Target = (u32, Label);

/// The jumps to one target that are under way.
#[derive(Clone, Copy, Default)]
struct Exit {
    taken: Flag,
    /// How many `Goto` statements it stands for.
    jumps: u32,
}

/// A block under construction. Exactly one of `running` and the flags of `exits` holds at its end.
struct Path {
    insts: Vec<Inst>,
    running: Flag,
    exits: BTreeMap<Target, Exit>,
    /// The number of loops around it.
    loops: u32,
    /// For a loop's body: the index of each `BreakIf`, its target and the jumps it stands for.
    breaks: Vec<(usize, Target, u32)>,
}

impl Path {
    fn new(loops: u32) -> Self {
        let (insts, exits, breaks) = Default::default();
        Self { insts, running: Flag::Always, exits, loops, breaks }
    }

    fn leaves_loop(&self) -> bool {
        self.exits.first_key_value().is_some_and(|(&(loops, _), _)| loops < self.loops)
    }

    /// A thread that gets here with no jump under way is running.
    fn settle(&mut self) {
        if self.exits.is_empty() && self.running != Flag::Never {
            self.running = Flag::Always;
        }
    }

    fn always_jumps(&self) -> bool {
        self.running == Flag::Never && !self.exits.is_empty()
    }
}

/// How a path relates to the list that it reads.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The list is its own, and it reads all of it.
    Owner,
    /// The same, for a loop's body.
    LoopBody,
    /// It takes over statements that a jump skips, and may stop at any of them.
    Guest,
}

struct Eliminator<'a> {
    types: &'a mut PrimaryMap<Value, Type>,
    loops_around: SecondaryMap<Label, u32>,
    /// How many jumps to each label have been met.
    jumps: SecondaryMap<Label, u32>,
    /// The number of guests at work.
    depth: usize,
    /// The place of the latest branch, for the instructions that flags need.
    span: Span,
}

impl Eliminator<'_> {
    fn builder<'b>(&'b mut self, insts: &'b mut Vec<Inst>) -> Builder<'b> {
        Builder { types: self.types, insts, span: self.span }
    }

    fn block(&mut self, list: Vec<Flow>, loops: u32, role: Role) -> Path {
        let mut path = Path::new(loops);
        self.read(&mut path, &mut list.into_iter().peekable(), role);
        path
    }

    fn read_as_guest(&mut self, path: &mut Path, rest: &mut Statements) {
        self.depth += 1;
        self.read(path, rest, Role::Guest);
        self.depth -= 1;
    }

    /// Adds statements to `path`, up to a label that some other path jumps to.
    fn read(&mut self, path: &mut Path, rest: &mut Statements, role: Role) {
        while let Some(next) = rest.peek() {
            match (next, path.running) {
                (&Flow::Label(label), _) => {
                    let target = (self.loops_around[label], label);
                    if path.exits.get(&target).map_or(0, |exit| exit.jumps) != self.jumps[label] {
                        return;
                    }
                    rest.next();
                    self.arrive(path, target);
                }
                (_, Flag::Never) => drop(rest.next()),
                (_, Flag::When(_)) if role == Role::Guest && self.depth >= MAX_DEPTH => return,
                (_, Flag::When(running)) => {
                    let mut guarded = Path::new(path.loops);
                    self.read_as_guest(&mut guarded, rest);
                    let skipped = Path { running: Flag::Never, ..Path::new(path.loops) };
                    self.join(path, running, [guarded, skipped]);
                }
                (_, Flag::Always) => self.statement(path, rest, role),
            }
            while role == Role::LoopBody && path.leaves_loop() {
                self.break_out(path);
            }
        }
    }

    /// Adds the first of `rest` to a path with no jump under way.
    fn statement(&mut self, path: &mut Path, rest: &mut Statements, role: Role) {
        match rest.next() {
            Some(Flow::Inst(inst)) => path.insts.push(inst),
            Some(Flow::Goto(label, span)) => {
                self.jumps[label] += 1;
                (self.span, path.running) = (span, Flag::Never);
                let exit = Exit { taken: Flag::Always, jumps: 1 };
                path.exits.insert((self.loops_around[label], label), exit);
            }
            Some(Flow::If { condition, then, otherwise, span }) => {
                let mut arms =
                    [then, otherwise].map(|arm| self.block(arm, path.loops, Role::Owner));
                let breaks = role == Role::LoopBody && arms.iter().any(Path::leaves_loop);
                if !breaks
                    && self.depth < MAX_DEPTH
                    && let Some(jumping) = arms.iter().position(Path::always_jumps)
                    && arms[1 - jumping].running != Flag::Never
                {
                    self.read_as_guest(&mut arms[1 - jumping], rest);
                }
                self.span = span;
                self.join(path, condition, arms);
            }
            Some(Flow::Loop { body, span }) => {
                let body = self.block(body, path.loops + 1, Role::LoopBody);
                self.span = span;
                self.repeat(path, body);
            }
            _ => unreachable!("labels are read by the caller, and switches are expanded"),
        }
    }

    /// Ends the jumps to `target`.
    fn arrive(&mut self, path: &mut Path, target: Target) {
        let Some(exit) = path.exits.remove(&target) else { return };
        let b = &mut self.builder(&mut path.insts);
        path.running = match (path.running, path.exits.len()) {
            (_, 0) => Flag::Always,
            (Flag::When(_), ..=FEW_JUMPS) => {
                path.exits.values().fold(Flag::Never, |any, exit| any.or(exit.taken, b)).not(b)
            }
            (running, _) => running.or(exit.taken, b),
        };
    }

    /// Adds an `If`, whose results are the flags that its condition does not give.
    fn join(&mut self, path: &mut Path, condition: Value, mut arms: [Path; 2]) {
        let mut yields = [Vec::new(), Vec::new()];
        let mut results = Vec::new();
        let mut merge = |arms: &mut [Path; 2], flags: [Flag; 2]| match flags {
            [Flag::Always, Flag::Never] => Flag::When(condition),
            [Flag::Never, Flag::Always] => {
                Flag::When(condition).not(&mut self.builder(&mut path.insts))
            }
            [first, second] if first == second => first,
            _ => {
                for ((arm, yields), flag) in arms.iter_mut().zip(&mut yields).zip(flags) {
                    yields.push(flag.value(&mut self.builder(&mut arm.insts)));
                }
                let result = self.types.push(Type::Bool);
                results.push(result);
                Flag::When(result)
            }
        };
        let running = arms.each_ref().map(|arm| arm.running);
        path.running = merge(&mut arms, running);
        let targets: BTreeSet<_> = arms.iter().flat_map(|arm| arm.exits.keys()).copied().collect();
        let mut exits = Vec::with_capacity(targets.len());
        for target in targets {
            let [a, b] =
                arms.each_ref().map(|arm| arm.exits.get(&target).copied().unwrap_or_default());
            exits.push((target, merge(&mut arms, [a.taken, b.taken]), a.jumps + b.jumps));
        }

        let block =
            |(arm, yields): (Path, _)| Block { params: Vec::new(), insts: arm.insts, yields };
        let blocks = arms.into_iter().zip(yields).map(block).collect();
        path.insts.push(Inst { blocks, ..Inst::new(Op::If, &[condition], &results, self.span) });
        for (target, taken, jumps) in exits {
            let exit = path.exits.entry(target).or_default();
            exit.taken = exit.taken.or(taken, &mut self.builder(&mut path.insts));
            exit.jumps += jumps;
        }
        path.settle();
    }

    /// Turns the first jump under way in a loop's `body` into a `BreakIf`.
    fn break_out(&mut self, body: &mut Path) {
        let (target, exit) = body.exits.pop_first().expect("the caller found one");
        let b = &mut self.builder(&mut body.insts);
        let condition = exit.taken.value(b);
        body.breaks.push((b.insts.len(), target, exit.jumps));
        b.effect(Op::BreakIf, &[condition]);
        body.settle();
    }

    /// Adds a `Loop`. If it has several targets, its result tells which one was meant.
    fn repeat(&mut self, path: &mut Path, mut body: Path) {
        for &(_, target, jumps) in &body.breaks {
            path.exits.entry(target).or_insert(Exit { taken: Flag::Always, jumps: 0 }).jumps +=
                jumps;
        }
        path.running = Flag::Never;
        let b = &mut self.builder(&mut path.insts);
        let chosen = (path.exits.len() > 1).then(|| b.types.push(Type::I32));
        let mut codes = BTreeMap::new();
        if chosen.is_some() {
            codes.extend(
                path.exits.keys().zip(0i32..).map(|(&target, code)| (target, b.constant(code))),
            );
            for &(index, target, _) in &body.breaks {
                body.insts[index].args.push(codes[&target]);
            }
        }
        let blocks = vec![Block { insts: body.insts, ..Block::default() }];
        b.insts.push(Inst { blocks, ..Inst::new(Op::Loop, &[], chosen.as_slice(), b.span) });
        if let Some(chosen) = chosen {
            for (target, exit) in &mut path.exits {
                exit.taken = Flag::When(b.compare(CompareOp::Eq, chosen, codes[target]));
            }
        }
    }
}
