//! What a block does once: its uniform values, and the control flow around its barriers.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Inst, Op, Value};
use cuda2wasm_opt::threads::{PhaseId, Region, Stage};

use super::{Source, sweep};
use crate::code::{Code, Label, Node, Var};
use crate::launch::Launch;

/// The values that are the same in all of a block's threads.
pub type Uniforms = SecondaryMap<Value, Option<Node>>;

pub fn emit(code: &mut Code, launch: &Launch, source: &Source, args: &[Node]) {
    let mut block = Block { code, launch, source, uniforms: Uniforms::new() };
    block.bind(&source.plan.body.params, args.iter().copied());
    block.region(&source.plan.body, None);
}

struct Block<'a> {
    code: &'a mut Code,
    launch: &'a Launch<'a>,
    source: &'a Source<'a>,
    uniforms: Uniforms,
}

impl Block<'_> {
    /// `exit` is the end of the loop whose body this is, and the variables of its results.
    fn region(&mut self, region: &Region, exit: Option<(Label, &[Var])>) {
        for stage in &region.stages {
            match stage {
                Stage::Once(inst) => self.once(inst),
                &Stage::Threads(phase) => self.phase(phase),
                Stage::Control(inst, regions) => self.control(inst, regions),
                Stage::BreakIf(inst, phase) => {
                    let (end, results) = exit.expect("a `BreakIf` is in a loop");
                    let args = self.nodes(&inst.args);
                    self.code.open_if(args[0]);
                    phase.inspect(|&phase| self.phase(phase));
                    self.code.set_all(results, &args[1..]);
                    self.code.br(end);
                    self.code.close();
                }
            }
        }
    }

    fn once(&mut self, inst: &Inst) {
        let (args, result) = (self.nodes(&inst.args), inst.result());
        self.code.span = inst.span;
        self.uniforms[result] = Some(match inst.op {
            Op::Load(access) => {
                self.code.load_scalar(self.launch, access.ty, self.code.address(args[0]))
            }
            op => self.code.scalar(self.launch, op, &args, self.source.function.types[result]),
        });
    }

    fn phase(&mut self, id: PhaseId) {
        let phase = &self.source.plan.phases[id];
        let results: Vec<Value> =
            phase.exports.iter().copied().chain(phase.count.map(|(_, n)| n)).collect();
        let vars = self.vars(&results);
        for (&var, &value) in vars.iter().zip(&results) {
            let zero =
                self.code.scalar(self.launch, Op::Undef, &[], self.source.function.types[value]);
            self.code.set(var, zero);
        }
        sweep::emit(self.code, self.launch, self.source, phase, &self.uniforms, &vars);
        self.read(&results, &vars);
    }

    fn control(&mut self, inst: &Inst, regions: &[Region]) {
        let (args, results) = (self.nodes(&inst.args), self.vars(&inst.results));
        if let [then, otherwise] = regions {
            self.code.open_if(args[0]);
            self.run_into(then, None, &results);
            self.code.open_else();
            self.run_into(otherwise, None, &results);
        } else {
            let params = self.vars(&regions[0].params);
            self.code.set_all(&params, &args);
            let (end, again) = (self.code.open_block(), self.code.open_loop());
            self.read(&regions[0].params, &params);
            self.run_into(&regions[0], Some((end, &results)), &params);
            self.code.span = inst.span;
            self.launch.repeat_unless_stopped(self.code, again);
            self.code.close();
        }
        self.code.close();
        self.read(&inst.results, &results);
    }

    fn run_into(&mut self, region: &Region, exit: Option<(Label, &[Var])>, vars: &[Var]) {
        self.region(region, exit);
        self.code.set_all(vars, &self.nodes(&region.yields));
    }

    fn vars(&mut self, values: &[Value]) -> Vec<Var> {
        values
            .iter()
            .map(|&value| self.code.var(self.source.function.types[value].into()))
            .collect()
    }

    fn nodes(&self, values: &[Value]) -> Vec<Node> {
        values
            .iter()
            .map(|&value| self.uniforms[value].expect("it is defined before its use"))
            .collect()
    }

    fn read(&mut self, values: &[Value], vars: &[Var]) {
        let nodes: Vec<Node> = vars.iter().map(|&var| self.code.get(var)).collect();
        self.bind(values, nodes);
    }

    fn bind(&mut self, values: &[Value], nodes: impl IntoIterator<Item = Node>) {
        values.iter().zip(nodes).for_each(|(&value, node)| self.uniforms[value] = Some(node));
    }
}
