//! Emits instructions that never wait, and whole functions that are made of them.

use cuda2wasm_format::abi;
use cuda2wasm_ir::{BinaryOp, Block, Inst, Op, Special, Value};
use rustc_hash::FxHashMap;

use super::frame::{self, block, thread};
use super::plan::{Plan, Planned};
use crate::assemble::Assembler;
use crate::code::{Body, Code, Node, Ty, Var};
use crate::launch::Launch;

/// A generous guess at the engine's stack for one call: this much, and 16 bytes for each local.
const ENGINE_CALL: u32 = 64;
/// The part of [`abi::ENGINE_STACK`] that recursion may take by that guess.
const ENGINE_BUDGET: u32 = abi::ENGINE_STACK / 4 * 3;

/// What a function that never waits is told about its callers.
#[derive(Clone, Copy)]
pub struct Depth {
    /// The bytes in use in the common stack.
    common: Node,
    /// The guess at the bytes in use in the engine's stack.
    engine: Node,
}

impl Depth {
    pub fn outermost(code: &mut Code) -> Self {
        Self { common: code.word(0), engine: code.word(0) }
    }

    /// The arguments that come before a function's own.
    pub fn context(self, launch: &Launch) -> [Node; 4] {
        [launch.record, launch.frame, self.common, self.engine]
    }
}

/// Builds `(record, frame, depth..., arguments...) -> results...`. A kernel reads its arguments
/// from the record instead.
pub fn plain_function(
    assembler: &Assembler,
    plan: &Plan,
    planned: &Planned,
    is_kernel: bool,
) -> Body {
    let function = planned.function;
    let types =
        |values: &[Value]| values.iter().map(|&v| function.types[v].into()).collect::<Vec<_>>();
    let own_params = if is_kernel { Vec::new() } else { types(&function.body.params) };
    let params = [&[Ty::I32; 4], &own_params[..]].concat();
    let build = |engine_bytes: u32| {
        let mut code = Code::new(&params, &types(&function.body.yields));
        code.span = function.span;
        let launch = Launch::read(&mut code, assembler, &plan.layout);
        let (common, engine) = (code.param(2), code.param(3));
        let call = code.add(launch.frame, common);
        let call = code.with(BinaryOp::Add, call, plan.common_start.into());
        let depth = Depth {
            common: code.with(BinaryOp::Add, common, planned.size.into()),
            engine: code.with(BinaryOp::Add, engine, engine_bytes.into()),
        };
        let mut emitter = Emitter::new(code, launch, plan, planned, call, depth);
        for (index, &param) in function.body.params.iter().enumerate() {
            let value =
                if is_kernel { emitter.argument(index) } else { emitter.code.param(4 + index) };
            emitter.values.insert(param, value);
        }
        let results = emitter.block(&function.body);
        emitter.code.ret(&results);
        emitter.code.finish()
    };
    // Only a first attempt tells how many locals there are.
    let body = build(0);
    if plan.common.recurses() { build(ENGINE_CALL + 16 * body.locals) } else { body }
}

/// One WebAssembly function that runs part or all of a thread's function.
pub struct Emitter<'a> {
    pub code: Code,
    pub launch: Launch<'a>,
    pub plan: &'a Plan<'a>,
    pub planned: &'a Planned<'a>,
    pub values: FxHashMap<Value, Node>,
    /// The address of this call in its stack.
    pub call: Node,
    /// What a callee is told.
    depth: Depth,
}

impl<'a> Emitter<'a> {
    pub fn new(
        code: Code,
        launch: Launch<'a>,
        plan: &'a Plan<'a>,
        planned: &'a Planned<'a>,
        call: Node,
        depth: Depth,
    ) -> Self {
        Self { code, launch, plan, planned, values: FxHashMap::default(), call, depth }
    }

    pub fn argument(&mut self, index: usize) -> Node {
        self.launch.argument(&mut self.code, &self.plan.kernel.params[index])
    }

    pub fn nodes(&self, values: &[Value]) -> Vec<Node> {
        values.iter().map(|value| self.values[value]).collect()
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.planned.function.types[value].into()
    }

    fn block(&mut self, block: &Block) -> Vec<Node> {
        block.insts.iter().for_each(|inst| self.inst(inst));
        self.nodes(&block.yields)
    }

    pub fn inst(&mut self, inst: &Inst) {
        self.code.span = inst.span;
        let args = self.nodes(&inst.args);
        let results = match inst.op {
            Op::If => self.branch(inst, args[0]),
            Op::Loop => self.repeat(inst, &args),
            Op::Call(callee) => self.plain_call(inst, &self.plan.functions[&callee], &args),
            _ => self.operation(inst, &args).into_iter().collect(),
        };
        self.values.extend(inst.results.iter().copied().zip(results));
    }

    fn operation(&mut self, inst: &Inst, args: &[Node]) -> Option<Node> {
        let (code, launch, types) = (&mut self.code, &self.launch, &self.planned.function.types);
        match inst.op {
            Op::Load(access) => {
                return Some(code.load_scalar(launch, access.ty, code.address(args[0])));
            }
            Op::Store(access) => {
                code.store_scalar(launch, access.ty, code.address(args[0]), args[1])
            }
            Op::Atomic(op, space) => {
                return Some(code.atomic(op, space.into(), code.address(args[0]), &args[1..]));
            }
            Op::Fence => code.fence(),
            Op::Print => {
                let types = inst.args.iter().map(|&arg| types[arg]);
                let values: Vec<_> = args.iter().copied().zip(types).skip(1).collect();
                launch.print(code, launch.frame.at(self.plan.print_start), args[0], &values);
            }
            Op::Clock => return Some(launch.clock(code)),
            Op::Trap(assertion) => launch.trap(code, assertion),
            Op::SlotAddr(slot) => {
                let offset = self.planned.slots_start + self.planned.slots.offset(slot);
                return Some(code.with(BinaryOp::Add, self.call, offset.into()));
            }
            Op::Special(special) => return Some(self.special(special)),
            op => return Some(code.scalar(launch, op, args, types[inst.result()])),
        }
        None
    }

    pub fn special(&mut self, special: Special) -> Node {
        let frame = self.launch.frame;
        let mut of_thread =
            |offset| self.code.load_raw(Ty::I32, frame.at(block::THREAD)).at(offset);
        let address = match special {
            Special::ThreadIdx(axis) => of_thread(thread::INDEX + 4 * axis as u32),
            Special::ThreadRank => of_thread(thread::RANK),
            Special::BlockIdx(axis) => frame.at(block::INDEX + 4 * axis as u32),
            _ => return self.launch.special(special),
        };
        self.code.load_raw(Ty::I32, address)
    }

    fn plain_call(&mut self, inst: &Inst, callee: &Planned, args: &[Node]) -> Vec<Node> {
        let (stack, caller) = (self.plan.common, self.planned.function);
        self.launch.poll(&mut self.code);
        stack.check(&mut self.code, caller, self.depth.common);
        if stack.recurses() {
            frame::check_depth(&mut self.code, caller, self.depth.engine, ENGINE_BUDGET);
        }
        let results: Vec<Ty> = inst.results.iter().map(|&result| self.ty(result)).collect();
        self.code.call(callee.index, &[&self.depth.context(&self.launch), args].concat(), &results)
    }

    fn vars(&mut self, values: &[Value]) -> Vec<Var> {
        values.iter().map(|&value| self.code.var(self.ty(value))).collect()
    }

    fn set_all(&mut self, vars: &[Var], values: &[Node]) {
        vars.iter().zip(values).for_each(|(&var, &value)| self.code.set(var, value));
    }

    fn get_all(&mut self, vars: &[Var]) -> Vec<Node> {
        vars.iter().map(|&var| self.code.get(var)).collect()
    }

    fn branch(&mut self, inst: &Inst, condition: Node) -> Vec<Node> {
        let results = self.vars(&inst.results);
        self.code.open_if(condition);
        let yields = self.block(&inst.blocks[0]);
        self.set_all(&results, &yields);
        self.code.open_else();
        let yields = self.block(&inst.blocks[1]);
        self.set_all(&results, &yields);
        self.code.close();
        self.get_all(&results)
    }

    fn repeat(&mut self, repeat: &Inst, initial: &[Node]) -> Vec<Node> {
        let body = &repeat.blocks[0];
        let (results, carried) = (self.vars(&repeat.results), self.vars(&body.params));
        self.set_all(&carried, initial);
        let (done, again) = (self.code.open_block(), self.code.open_loop());
        let params = self.get_all(&carried);
        self.values.extend(body.params.iter().copied().zip(params));
        for inst in &body.insts {
            if inst.op == Op::BreakIf {
                let args = self.nodes(&inst.args);
                self.code.open_if(args[0]);
                self.set_all(&results, &args[1..]);
                self.code.br(done);
                self.code.close();
            } else {
                self.inst(inst);
            }
        }
        self.set_all(&carried, &self.nodes(&body.yields));
        self.code.span = repeat.span;
        self.launch.poll(&mut self.code);
        self.code.br(again);
        self.code.close();
        self.code.close();
        self.get_all(&results)
    }
}
