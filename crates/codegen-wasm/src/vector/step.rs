//! A phase's instructions, for the lanes of one step.

use cuda2wasm_ir::{Access, Axis, BinaryOp, Inst, MemType, Op, Special, Type, UnaryOp, Value};
use cuda2wasm_opt::threads::{Cell, Phase, Shape};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Source;
use super::block::Uniforms;
use super::simd::{Active, Lanes, Pattern, Place, Simd, Store, Typed, Vectors, element};
use super::version::Version;
use crate::code::{Address, Node, Var};

/// A step's first thread.
#[derive(Clone, Copy)]
pub struct Position {
    pub rank: Node,
    /// Its `threadIdx`, if the step lies in one row.
    pub index: Option<[Node; 3]>,
}

impl Position {
    pub fn x(self) -> Node {
        self.index.map_or(self.rank, |index| index[0])
    }
}

/// The values that a phase has computed.
#[derive(Default)]
pub struct Values(FxHashMap<Value, Lanes>);

impl Values {
    pub fn get(&self, value: Value, uniforms: &Uniforms) -> Lanes {
        let from_block = || Lanes::Uniform(uniforms[value].expect("it is defined before its use"));
        self.0.get(&value).cloned().unwrap_or_else(from_block)
    }

    pub fn set(&mut self, value: Value, lanes: Lanes) {
        self.0.insert(value, lanes);
    }
}

pub struct Step<'a> {
    pub simd: Simd<'a>,
    pub source: &'a Source<'a>,
    pub version: &'a Version<'a>,
    pub uniforms: &'a Uniforms,
    pub at: Position,
    pub values: Values,
    pub active: Active,
    /// The values that are still in their cells.
    pub unread: FxHashMap<Value, Cell>,
    /// Whether this code is the slower of two copies, and so is not copied again.
    pub rare: bool,
}

/// The variables through which control flow passes some values, each in the form of its shape.
pub struct Merge(Vec<(Value, SmallVec<[Var; 8]>)>);

impl Step<'_> {
    pub fn phase(&mut self, phase: &Phase, results: &[Var]) {
        self.unread = phase.loads.iter().copied().collect();
        self.insts(&phase.body.insts);
        phase.outputs().for_each(|value| self.read_cell(value));
        for &(value, cell) in &phase.stores {
            self.write_cell(value, cell);
        }
        for (&value, &var) in phase.exports.iter().zip(results) {
            self.simd.code.set(var, self.get(value).base());
        }
        if let (Some((predicate, _)), Some(&total)) = (phase.count, results.last()) {
            let votes = self.simd.ballot(&self.get(predicate), &self.active);
            let code = &mut *self.simd.code;
            let (before, count) = (code.get(total), code.unary(UnaryOp::Popcount, votes));
            let after = code.add(before, count);
            code.set(total, after);
        }
    }

    pub fn insts(&mut self, mut insts: &[Inst]) {
        while let [first, ..] = insts {
            let scatters = |(stores, _): &(Vec<&Inst>, usize)| {
                self.shape(stores[0].args[0]) != Shape::Uniform && !self.simd.compact
            };
            let record = self.source.addresses.adjacent_stores(insts).filter(scatters);
            let (now, later) = insts.split_at(record.as_ref().map_or(1, |&(_, length)| length));
            // Each cell is read as late as it can be, so that fewer registers are in use.
            if !self.unread.is_empty() {
                now.iter().for_each(|inst| inst.for_each_use(&mut |value| self.read_cell(value)));
            }
            match record {
                Some((stores, _)) => {
                    now.iter().filter(|inst| inst.op.is_pure()).for_each(|inst| self.inst(inst));
                    self.store_together(&stores);
                }
                None => self.inst(first),
            }
            insts = later;
        }
    }

    pub fn inst(&mut self, inst: &Inst) {
        match inst.op {
            Op::If => return self.branch(inst),
            Op::Loop => return self.repeat(inst),
            _ => self.simd.code.span = inst.span,
        }
        let assumed = |result: &Value| {
            self.version.limits.contains_key(result) && self.values.0.contains_key(result)
        };
        if inst.results.iter().any(assumed) {
            return;
        }
        let lanes: SmallVec<[Lanes; 3]> = inst.args.iter().map(|&arg| self.get(arg)).collect();
        let args: SmallVec<[Typed; 3]> =
            lanes.iter().zip(&inst.args).map(|(l, &arg)| (l, self.ty(arg))).collect();
        match inst.results[..] {
            [result] => {
                let lanes = self.value(inst, &args, self.ty(result), self.shape(result));
                self.values.set(result, lanes);
            }
            _ => self.effect(inst, &args),
        }
    }

    fn value(&mut self, inst: &Inst, args: &[Typed], ty: Type, shape: Shape) -> Lanes {
        let (simd, active) = (&mut self.simd, &self.active);
        match inst.op {
            Op::Special(Special::ThreadRank) => self.rising(self.at.rank),
            Op::Special(Special::ThreadIdx(axis)) => self.thread_index(axis),
            Op::SlotAddr(slot) => {
                self.source.storage.slot_address(simd.code, simd.launch, slot, self.at.rank)
            }
            Op::Load(access) => {
                let place = self.place(inst.args[0], access.ty.size());
                self.simd.load(access.ty, &place, &self.active)
            }
            Op::Atomic(op, space) => simd.atomic(op, space.into(), args, active),
            Op::Shuffle(mode) => simd.exchange(mode, [args[1], args[2], args[3]], shape, active),
            Op::Ballot => {
                let votes = Lanes::Uniform(simd.ballot(args[1].0, active));
                simd.apply(Op::Binary(BinaryOp::And), &[(&votes, ty), args[0]], ty, shape)
            }
            Op::ActiveMask => Lanes::Uniform(simd.active_bits(active)),
            Op::Clock => Lanes::Uniform(simd.launch.clock(simd.code)),
            op => simd.apply(op, args, ty, shape),
        }
    }

    fn effect(&mut self, inst: &Inst, args: &[Typed]) {
        let (simd, active) = (&mut self.simd, &self.active);
        match inst.op {
            Op::Store(access) => self.store(access, inst.args[0], args[1].0),
            Op::Print => simd.print(args, active),
            Op::Trap(assertion) => simd.launch.trap(simd.code, assertion),
            Op::Fence => simd.code.fence(),
            // The lanes of a step are in lockstep already.
            Op::WarpSync => {}
            op => unreachable!("{op:?} does not reach a phase"),
        }
    }

    fn place(&self, pointer: Value, size: u32) -> Place {
        let addresses = &self.source.addresses;
        let pattern = Pattern::of(self.shape(pointer), size, addresses.depends_on_data(pointer));
        // A base from another phase may have been left behind there.
        let (base, offset) = Some(addresses.split(pointer))
            .filter(|&(base, _)| {
                self.values.0.contains_key(&base) && self.shape(base) == self.shape(pointer)
            })
            .unwrap_or((pointer, 0));
        Place {
            pattern,
            pointer: self.get(base),
            offset,
            in_record: addresses.is_in_record(pointer),
        }
    }

    fn store(&mut self, access: Access, pointer: Value, value: &Lanes) {
        let place = &self.place(pointer, access.ty.size());
        self.simd.store(
            Store { ty: access.ty, sharing: access.space.into(), place, value },
            &self.active,
        );
    }

    /// Stores to the adjacent fields of a record.
    fn store_together(&mut self, stores: &[&Inst]) {
        let Op::Store(access) = stores[0].op else { unreachable!("they are stores") };
        let (pointer, size) = (stores[0].args[0], access.ty.size());
        let lanes: Vec<Lanes> = stores.iter().map(|store| self.get(store.args[1])).collect();
        let fields: Vec<Typed> =
            lanes.iter().zip(stores).map(|(l, store)| (l, self.ty(store.args[1]))).collect();
        self.simd.code.span = stores[0].span;
        if size < 4 {
            let word = self.simd.pack(&fields, size);
            self.store(Access { ty: MemType::I32, ..access }, pointer, &word);
        } else {
            self.simd.store_record(&self.place(pointer, size), &fields, &self.active);
        }
    }

    fn rising(&mut self, base: Node) -> Lanes {
        Lanes::Affine { base, stride: self.simd.code.word(1) }
    }

    fn thread_index(&mut self, axis: Axis) -> Lanes {
        match self.at.index {
            Some([x, ..]) if axis == Axis::X => self.rising(x),
            Some(index) => Lanes::Uniform(index[axis as usize]),
            None => {
                let (mut index, sizes) = (self.rising(self.at.rank), self.simd.launch.block_dim);
                for &size in &sizes[..axis as usize] {
                    index = self.simd.integer(BinaryOp::Udiv, &index, &Lanes::Uniform(size));
                }
                self.simd.integer(BinaryOp::Urem, &index, &Lanes::Uniform(sizes[axis as usize]))
            }
        }
    }

    fn cell(&mut self, cell: Cell) -> (Address, Type) {
        let (start, ty) = (
            self.simd.launch.frame.at(self.source.storage.cells[cell]),
            self.source.plan.cells[cell],
        );
        (element(self.simd.code, start, self.at.rank, ty), ty)
    }

    fn read_cell(&mut self, value: Value) {
        if let Some(cell) = self.unread.remove(&value) {
            let (at, ty) = self.cell(cell);
            let lanes = self.simd.reload(at, ty);
            self.values.set(value, lanes);
        }
    }

    fn write_cell(&mut self, value: Value, cell: Cell) {
        let ((at, ty), mut lanes) = (self.cell(cell), self.get(value));
        if let Active::Some { vectors: mask, .. } = &self.active {
            let old = self.simd.reload(at, ty);
            let [new, old] = [&lanes, &old].map(|lanes| self.simd.vectors(lanes, ty));
            lanes = Lanes::Vector(self.simd.blend(mask, &new, &old));
        }
        self.simd.store_all(at, &lanes, ty);
    }

    pub fn get(&self, value: Value) -> Lanes {
        self.values.get(value, self.uniforms)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.source.function.types[value]
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.version.shapes.of(value)
    }

    /// Variables for `values`, which start as zero.
    pub fn merge(&mut self, values: &[Value]) -> Merge {
        let vars = |&value: &Value| {
            let zeros = self.simd.zeros(self.ty(value));
            let parts = self.simd.parts(&zeros, self.shape(value), self.ty(value));
            (value, parts.into_iter().map(|part| self.simd.code.var_with(part)).collect())
        };
        Merge(values.iter().map(vars).collect())
    }

    /// Passes `sources` on, in all lanes or only in those of `mask`.
    pub fn pass(&mut self, merge: &Merge, sources: &[Value], mask: Option<&[Node]>) {
        for (&(target, ref vars), &source) in merge.0.iter().zip(sources) {
            if self.source.constants.is_undefined(source) {
                continue;
            }
            let mut parts = self.simd.parts(&self.get(source), self.shape(target), self.ty(target));
            if let Some(mask) = mask {
                let others: Vectors = vars.iter().map(|&var| self.simd.code.get(var)).collect();
                parts = self.simd.blend(mask, &parts, &others);
            }
            self.simd.code.set_all(vars, &parts);
        }
    }

    /// Defines the merged values as what was last passed.
    pub fn receive(&mut self, merge: &Merge) {
        for &(value, ref vars) in &merge.0 {
            let parts = vars.iter().map(|&var| self.simd.code.get(var)).collect();
            let lanes = self.simd.assemble(parts, self.shape(value), self.ty(value));
            self.values.set(value, lanes);
        }
    }
}
