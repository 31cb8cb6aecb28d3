//! Runs programs before and after structuring, and checks the shape of the usual ones.

use cranelift_entity::EntityRef;
use cuda2wasm_ir::{Block, Const, Function, Inst, Op, Slot, Span, Type, Value, eval};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::{Flow, Label, structure};

/// Writes programs in which `Print` logs its argument and `Clock` reads the next random input.
#[derive(Default)]
struct Writer {
    function: Function,
    marks: i32,
}

impl Writer {
    fn value(&mut self, op: Op, ty: Type, list: &mut Vec<Flow>) -> Value {
        let value = self.function.types.push(ty);
        list.push(Flow::Inst(Inst::new(op, &[], &[value], Span::default())));
        value
    }

    fn mark(&mut self) -> Vec<Flow> {
        self.marks += 1;
        let mut list = Vec::new();
        let mark = self.value(Op::Const(self.marks.into()), Type::I32, &mut list);
        list.push(Flow::Inst(Inst::new(Op::Print, &[mark], &[], Span::default())));
        list
    }

    fn branch(&mut self, then: Vec<Flow>, otherwise: Vec<Flow>) -> Vec<Flow> {
        let mut list = Vec::new();
        let condition = self.value(Op::Clock, Type::Bool, &mut list);
        list.push(Flow::If { condition, then, otherwise, span: Span::default() });
        list
    }

    fn switch(&mut self, cases: Vec<(u64, Label)>, default: Label) -> Vec<Flow> {
        let mut list = Vec::new();
        let value = self.value(Op::Clock, Type::I32, &mut list);
        list.push(Flow::Switch { value, cases, default, span: Span::default() });
        list
    }

    /// Reads `x` for a mark, `if { .. } else { .. }`, `loop { .. }`, `3:` for a label, `>3` for a
    /// jump, and `switch,1,2,9` for cases 0 and 1 and a default.
    fn parse<'a>(
        &mut self,
        words: &mut std::iter::Peekable<impl Iterator<Item = &'a str>>,
    ) -> Vec<Flow> {
        let label = |text: &str| Label::new(text.parse().unwrap());
        let (mut list, span) = (Vec::new(), Span::default());
        while let Some(word) = words.next().filter(|&word| word != "}") {
            list.extend(match word {
                "{" => continue,
                "x" => self.mark(),
                "loop" => vec![Flow::Loop { body: self.parse(words), span }],
                "if" => {
                    let then = self.parse(words);
                    let otherwise = words.next_if_eq(&"else").map(|_| self.parse(words));
                    self.branch(then, otherwise.unwrap_or_default())
                }
                _ if let Some(target) = word.strip_prefix('>') => {
                    vec![Flow::Goto(label(target), span)]
                }
                _ if let Some(targets) = word.strip_prefix("switch,") => {
                    let mut cases: Vec<_> = (0..).zip(targets.split(',').map(label)).collect();
                    let (_, default) = cases.pop().unwrap();
                    self.switch(cases, default)
                }
                _ => vec![Flow::Label(label(word.trim_end_matches(':')))],
            });
        }
        list
    }

    fn program(text: &str) -> (Vec<Flow>, Function) {
        let mut writer = Self::default();
        (writer.parse(&mut text.split_whitespace().peekable()), writer.function)
    }
}

/// Ends a run, once its log is long enough.
struct Done;

struct Machine {
    inputs: Rng,
    log: Vec<u64>,
    values: FxHashMap<Value, Const>,
    slots: FxHashMap<Slot, Const>,
}

impl Machine {
    fn new(seed: u64) -> Self {
        let (log, values, slots) = Default::default();
        Self { inputs: Rng::with_seed(seed), log, values, slots }
    }

    fn execute(&mut self, inst: &Inst, function: &Function) -> Result<(), Done> {
        let args: Vec<_> = inst.args.iter().map(|arg| self.values[arg]).collect();
        let slot = || Slot::new(args[0].bits() as usize);
        let ty = inst.results.first().map_or(Type::I32, |&result| function.types[result]);
        let result = match inst.op {
            Op::Print => {
                self.log.push(args[0].bits());
                return if self.log.len() < 50 { Ok(()) } else { Err(Done) };
            }
            Op::Store(_) => {
                self.slots.insert(slot(), args[1]);
                return Ok(());
            }
            Op::Clock => Const::new(ty, self.inputs.i64(-1..7) as u64),
            Op::SlotAddr(slot) => Const::new(ty, slot.index() as u64),
            Op::Load(_) => self.slots[&slot()],
            op => eval::apply(op, &args, ty).unwrap(),
        };
        self.values.insert(inst.result(), result);
        Ok(())
    }

    /// Runs `list`, from the label `entry` if there is one, up to its end or the first jump.
    fn until_jump(
        &mut self,
        list: &[Flow],
        mut entry: Option<Label>,
        function: &Function,
    ) -> Result<Option<Label>, Done> {
        let start = entry.and_then(|label| position(list, label)).unwrap_or(0);
        for statement in &list[start..] {
            let mut entry = entry.take();
            let jump = match statement {
                Flow::Label(_) => None,
                Flow::Goto(label, _) => Some(*label),
                Flow::Inst(inst) => self.execute(inst, function).map(|()| None)?,
                Flow::If { condition, then, otherwise, .. } => {
                    let holds = || self.values[condition].bits() == 1;
                    let first = entry.map_or_else(holds, |label| position(then, label).is_some());
                    self.until_jump(if first { then } else { otherwise }, entry, function)?
                }
                Flow::Loop { body, .. } => loop {
                    if let Some(jump) = self.until_jump(body, entry.take(), function)? {
                        break Some(jump);
                    }
                },
                Flow::Switch { value, cases, default, .. } => {
                    let value = self.values[value].signed() as u64;
                    Some(cases.iter().find(|case| case.0 == value).map_or(*default, |case| case.1))
                }
            };
            if jump.is_some() {
                return Ok(jump);
            }
        }
        Ok(None)
    }

    /// Gives the block's yields or its `BreakIf`'s results, and whether it was the latter. Its
    /// values are forgotten, so that a use outside it fails.
    fn block(&mut self, block: &Block, function: &Function) -> Result<(Vec<Const>, bool), Done> {
        let mut exit = None;
        for inst in &block.insts {
            let results = match inst.op {
                Op::BreakIf if self.values[&inst.args[0]].bits() == 0 => continue,
                Op::BreakIf => {
                    exit = Some(&inst.args[1..]);
                    break;
                }
                Op::If => {
                    let arm = &inst.blocks[1 - self.values[&inst.args[0]].bits() as usize];
                    let (results, broke) = self.block(arm, function)?;
                    assert!(!broke, "a `BreakIf` is not directly in its loop");
                    results
                }
                Op::Loop => loop {
                    if let (results, true) = self.block(&inst.blocks[0], function)? {
                        break results;
                    }
                },
                _ => {
                    self.execute(inst, function)?;
                    continue;
                }
            };
            assert_eq!(results.len(), inst.results.len());
            self.values.extend(inst.results.iter().copied().zip(results));
        }
        let results = exit.unwrap_or(&block.yields).iter().map(|v| self.values[v]).collect();
        block.insts.iter().flat_map(|inst| &inst.results).for_each(|v| _ = self.values.remove(v));
        Ok((results, exit.is_some()))
    }
}

/// The index of the statement that is or holds `label`.
fn position(list: &[Flow], label: Label) -> Option<usize> {
    list.iter().position(|statement| match statement {
        Flow::Label(here) => *here == label,
        Flow::If { then, otherwise, .. } => {
            position(then, label).or(position(otherwise, label)).is_some()
        }
        Flow::Loop { body, .. } => position(body, label).is_some(),
        _ => false,
    })
}

/// Structures `body`, and checks that it logs what it did before.
fn checked(body: Vec<Flow>, mut function: Function, name: &str) -> Block {
    let run = |seed| {
        let (mut machine, mut entry) = (Machine::new(seed), None);
        while let Ok(jump @ Some(_)) = machine.until_jump(&body, entry, &function) {
            entry = jump;
        }
        machine.log
    };
    let expected: Vec<_> = (0..6).map(run).collect();
    let block = Block { insts: structure(body, &mut function), ..Block::default() };
    for (seed, log) in (0..).zip(expected) {
        let mut machine = Machine::new(seed);
        _ = machine.block(&block, &function);
        assert_eq!(machine.log, log, "{name}");
    }
    block
}

fn structured(text: &str) -> Block {
    let (body, function) = Writer::program(text);
    checked(body, function, text)
}

/// The control flow of `block`, with `x` for a mark and `if'` for an `If` with one result.
fn shape(block: &Block) -> String {
    let words = block.insts.iter().filter_map(|inst| {
        let results = "'".repeat(inst.results.len());
        let inner: Vec<_> =
            inst.blocks.iter().map(|block| format!("{{{}}}", shape(block))).collect();
        Some(match inst.op {
            Op::Print => "x".into(),
            Op::BreakIf => "break".into(),
            Op::Store(_) => "store".into(),
            Op::If => format!("if{results}{}", inner.concat()),
            Op::Loop => format!("loop{results}{}", inner.concat()),
            _ => return None,
        })
    });
    words.collect::<Vec<_>>().join(" ")
}

fn depth(block: &Block) -> usize {
    block.insts.iter().flat_map(|inst| &inst.blocks).map(|b| 1 + depth(b)).max().unwrap_or(0)
}

#[test]
fn everyday_jumps_need_no_flags() {
    for (program, expected) in [
        ("if { >0 } x if { x >0 } x 0: x", "if{}{x if{x}{x}} x"),
        ("if { x } else { >0 } x 0:", "if{x x}{}"),
        ("loop { if { } else { >0 } x 1: x } 0: x", "loop{break x x} x"),
        ("loop { if { >0 } if { >1 } x 1: x } 0:", "loop{break if{}{x} x}"),
        ("loop { x if { x >0 } x } 0:", "loop{x if{x}{} break x}"),
        ("if { >0 } loop { x if { >1 } } 1: x 0:", "if{}{loop{x break} x}"),
        (">0 x loop { x } 0: x", "x"),
        ("0: x if { >0 } x", "loop{x break} x"),
        ("0: x 1: x if { >1 } if { >0 }", "loop{x loop{x break} break}"),
        ("switch,0,1,9 0: x >9 1: x x >9 9: x", "if{x}{if{x x}{}} x"),
    ] {
        assert_eq!(shape(&structured(program)), expected, "{program}");
    }
}

#[test]
fn nested_exits_leave_as_results() {
    for (program, expected) in [
        ("if { if { >0 } x } x 0:", "if'{if{}{x}}{} if{x}{}"),
        ("loop { x if { if { >0 } x } x } 0:", "loop{x if'{if{}{x}}{} break x}"),
        ("loop { x if { >1 } if { >0 } } 1: x 0:", "loop'{x break break} if{x}{}"),
    ] {
        assert_eq!(shape(&structured(program)), expected, "{program}");
    }
}

#[test]
fn a_dispatch_loop_covers_only_its_cycle() {
    let shape = shape(&structured("x x switch,0,1,2 loop { 0: x 1: x 2: x if { >9 } } 9: x x"));
    assert!(shape.starts_with("x x if") && shape.ends_with("} x x"), "{shape}");
    assert_eq!((shape.matches("loop").count(), shape.matches('x').count()), (1, 7));
}

#[test]
fn the_ending_stays_after_an_endless_loop() {
    assert_eq!(shape(&structured("loop { x } x 0: x")), "loop{x} x");
}

#[test]
fn long_runs_of_jumps_stay_shallow_and_small() {
    const COUNT: usize = 1000;
    let repeated = |piece: &dyn Fn(usize) -> String| (1..=COUNT).map(piece).collect::<String>();
    let switch = format!("switch{},0", repeated(&|i| format!(",{i}")));
    for program in [
        format!("{} 0:", repeated(&|_| "x if { >0 } ".into())),
        format!("{switch} {} 0:", repeated(&|i| format!("{i}: x >0 "))),
        format!("loop {{ {switch} {} }} 0:", repeated(&|i| format!("{i}: x "))),
        format!(
            "loop {{ {} }} {}",
            repeated(&|i| format!("x if {{ >{i} }} ")),
            repeated(&|i| format!("{i}: x "))
        ),
        format!("0: x {}", repeated(&|i| format!("{i}: x if {{ >{} }} ", i - 1))),
    ] {
        let block = structured(&program);
        assert!(depth(&block) < 40 && block.size() < 60 * COUNT, "{}", &program[..40]);
    }
}

/// Writes programs whose jumps go anywhere, and whose every cycle logs something.
struct RandomWriter {
    writer: Writer,
    rng: Rng,
    labels: usize,
    unplaced: Vec<Label>,
}

impl RandomWriter {
    fn target(&mut self) -> Label {
        match self.rng.choice(&self.unplaced) {
            Some(&ahead) if self.rng.u8(..4) > 0 => ahead,
            _ => Label::new(self.rng.usize(..self.labels)),
        }
    }

    fn list(&mut self, depth: u32) -> Vec<Flow> {
        let (mut list, span) = (Vec::new(), Span::default());
        for _ in 0..self.rng.u32(..7 - depth) {
            match self.rng.u8(..if depth < 3 { 12 } else { 6 }) {
                0 | 1 => list.extend(self.writer.mark()),
                2 | 3 => list.extend(self.unplaced.pop().map(Flow::Label)),
                4 | 5 => {
                    list.extend(self.writer.mark());
                    list.push(Flow::Goto(self.target(), span));
                }
                6 => {
                    let mut body = self.writer.mark();
                    body.extend(self.list(depth + 1));
                    list.push(Flow::Loop { body, span });
                }
                7 => {
                    let values = (-1..6i64).filter(|_| self.rng.bool()).collect::<Vec<_>>();
                    let cases = values.into_iter().map(|v| (v as u64, self.target())).collect();
                    let default = self.target();
                    list.extend(self.writer.mark());
                    list.extend(self.writer.switch(cases, default));
                }
                _ => {
                    let (then, otherwise) = (self.list(depth + 1), self.list(depth + 1));
                    list.extend(self.writer.branch(then, otherwise));
                }
            }
        }
        list
    }
}

#[test]
fn random_programs_keep_their_meaning() {
    for seed in 0..600 {
        let labels = 1 + seed as usize % 9;
        let unplaced = (0..labels).map(Label::new).collect();
        let mut random =
            RandomWriter { writer: Writer::default(), rng: Rng::with_seed(seed), labels, unplaced };
        let mut body = Vec::new();
        while body.is_empty() || !random.unplaced.is_empty() {
            body.extend(random.list(0));
        }
        checked(body, random.writer.function, &format!("seed {seed}"));
    }
}
