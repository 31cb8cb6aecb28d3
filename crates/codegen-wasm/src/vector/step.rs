//! A phase's instructions, for the lanes of one step.

use std::ops::Range;

use cuda2wasm_ir::{Access, Axis, BinaryOp, Inst, MemType, Op, Special, Type, UnaryOp, Value};
use cuda2wasm_opt::threads::{Cell, Phase, Shape};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Source;
use super::block::Uniforms;
use super::pace::Pace;
use super::rows::{Pairing, Position, Row};
use super::simd::{Active, Guess, Lanes, Pattern, Place, Simd, Store, Typed, Update, element};
use super::version::{Assumes, Version};
use crate::code::{Address, Node, Var};

pub struct Step<'a> {
    pub simd: Simd<'a>,
    pub source: &'a Source<'a>,
    pub version: &'a Version<'a>,
    pub uniforms: &'a Uniforms,
    /// One row, or with a pairing several. The first also holds what they share.
    pub rows: Vec<Row>,
    pub pairing: Option<&'a Pairing>,
    pub active: Active,
    pub pace: Pace,
    /// What the innermost loop passes to its next round, and so needs no pin.
    pub carried: Vec<Value>,
    /// What is about to be stored, which pins it as well.
    pub stored_next: Option<Value>,
    /// The values that are still in their cells.
    pub unread: FxHashMap<Value, Cell>,
    /// Whether this code is the slower of two copies, and so is not copied again.
    pub rare: bool,
}

impl<'a> Step<'a> {
    /// A step of one row, in which every lane is active.
    pub fn new(
        simd: Simd<'a>,
        source: &'a Source,
        version: &'a Version,
        uniforms: &'a Uniforms,
        row: Row,
    ) -> Self {
        Self {
            rare: simd.compact,
            simd,
            source,
            version,
            uniforms,
            rows: vec![row],
            pairing: None,
            active: Active::All,
            pace: Pace::default(),
            carried: Vec::new(),
            stored_next: None,
            unread: FxHashMap::default(),
        }
    }

    pub fn phase(&mut self, phase: &Phase, results: &[Var]) {
        self.unread = phase.loads.iter().copied().collect();
        self.insts(&phase.body.insts);
        phase.outputs().for_each(|value| self.read_cell(value));
        for &(value, cell) in &phase.stores {
            (0..self.rows.len()).for_each(|row| self.write_cell(value, cell, row));
        }
        for (&value, &var) in phase.exports.iter().zip(results) {
            self.simd.code.set(var, self.get(value, 0).base());
        }
        if let (Some((predicate, _)), Some(&total)) = (phase.count, results.last()) {
            let votes = self.simd.ballot(&self.get(predicate, 0), &self.active);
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
                    (0..self.rows.len()).for_each(|row| self.store_together(&stores, row));
                }
                None => {
                    self.stored_next = stored_next(later);
                    self.inst(first)
                }
            }
            insts = later;
        }
    }

    pub fn inst(&mut self, inst: &Inst) {
        self.simd.code.span = inst.span;
        match (inst.op, &inst.results[..]) {
            (Op::If, _) => self.branch(inst),
            (Op::Loop, _) => self.repeat(inst),
            // What is assumed comes from the start of the run.
            (_, [result])
                if self.version.limits.contains_key(result)
                    && self.rows[0].values.contains_key(result) => {}
            (op, &[result]) if !matches!(op, Op::Atomic(..)) || self.source.uses[result] > 0 => {
                for row in self.rows_of(result) {
                    let lanes =
                        self.with_args(&inst.args, row, |step, args| step.value(inst, args, row));
                    self.rows[row].values.insert(result, lanes);
                }
                self.keep_pace(inst);
            }
            _ => {
                for row in 0..self.rows.len() {
                    self.with_args(&inst.args, row, |step, args| step.effect(inst, args, row));
                }
            }
        }
    }

    fn keep_pace(&mut self, inst: &Inst) {
        let lanes = self.get(inst.result(), 0);
        let vectors = if let Lanes::Vector(vectors) = &lanes { &vectors[..] } else { &[] };
        let is_pinned = self.carried.iter().chain(&self.stored_next).any(|&v| v == inst.result());
        if self.pace.is_due(inst, vectors.len() as u32) && !is_pinned {
            for (index, &vector) in (0..).zip(vectors) {
                self.simd.code.pin(self.simd.scratch.plus(16 * index), vector);
            }
        }
    }

    pub fn with_args<T>(
        &mut self,
        args: &[Value],
        row: usize,
        emit: impl FnOnce(&mut Self, &[Typed]) -> T,
    ) -> T {
        let lanes: SmallVec<[Lanes; 3]> = args.iter().map(|&arg| self.get(arg, row)).collect();
        let args: SmallVec<[Typed; 3]> =
            lanes.iter().zip(args).map(|(l, &arg)| (l, self.ty(arg))).collect();
        emit(self, &args)
    }

    fn value(&mut self, inst: &Inst, args: &[Typed], row: usize) -> Lanes {
        let (ty, shape, at) =
            (self.ty(inst.result()), self.shape(inst.result()), self.rows[row].at);
        let (simd, active) = (&mut self.simd, &self.active);
        match inst.op {
            Op::Special(Special::ThreadRank) => self.rising(at.rank),
            Op::Special(Special::ThreadIdx(axis)) => self.thread_index(at, axis),
            Op::SlotAddr(slot) => {
                let first = self.source.storage.slot_address(simd.code, simd.launch, slot, at.rank);
                simd.assemble([first][..].into(), shape, ty)
            }
            Op::Load(access) => {
                let place = self.place(inst.args[0], access.ty.size(), row);
                self.simd.load(access.ty, &place, &self.active)
            }
            Op::Atomic(op, space) => {
                simd.exchange_atomically(Update { op, sharing: space.into(), args }, active)
            }
            Op::Shuffle(mode) => simd.exchange(mode, [args[1], args[2], args[3]], shape, active),
            Op::Ballot => {
                let votes = Lanes::Uniform(simd.ballot(args[1].0, active));
                simd.apply(Op::Binary(BinaryOp::And), &[(&votes, ty), args[0]], ty, shape)
            }
            // Scalars fuse only by way of a vector, which takes longer than two instructions.
            Op::MulAdd if self.version.assumes == Assumes::Alone => {
                let product = simd.code.binary(BinaryOp::Fmul, args[0].0.base(), args[1].0.base());
                Lanes::Uniform(simd.code.binary(BinaryOp::Fadd, product, args[2].0.base()))
            }
            // x86 overwrites the first factor. A splat is needed again, unless it serves one vector.
            Op::MulAdd | Op::Fma if shape == Shape::Varying => {
                let splat = usize::from(args[0].0.uniform().is_none());
                let is_spent = simd.count(ty) == 1 && self.source.uses[inst.args[splat]] == 1;
                let first = if is_spent { splat } else { 1 - splat };
                simd.apply(inst.op, &[args[first], args[1 - first], args[2]], ty, shape)
            }
            Op::ActiveMask => Lanes::Uniform(simd.active_bits(active)),
            Op::Clock => Lanes::Uniform(simd.launch.clock(simd.code)),
            Op::Binary(op @ (BinaryOp::Fmin | BinaryOp::Fmax))
                if shape == Shape::Varying
                    && let Some(number) =
                        inst.args.iter().position(|arg| self.source.never_nan.contains(arg)) =>
            {
                Lanes::Vector(simd.float_extreme(op, args[number].0, args[1 - number].0, ty, true))
            }
            Op::Binary(
                op @ (BinaryOp::Sdiv | BinaryOp::Udiv | BinaryOp::Srem | BinaryOp::Urem),
            ) if shape == Shape::Varying
                && let Some(divisor) = args[1].0.uniform()
                && let Some(&may_be_negative) = self.source.small.get(&inst.args[0])
                && (!may_be_negative || matches!(op, BinaryOp::Sdiv | BinaryOp::Srem)) =>
            {
                Lanes::Vector(simd.divide(op, args[0].0, divisor, true))
            }
            op => {
                if shape == Shape::Varying {
                    let guesses: SmallVec<[_; 3]> =
                        inst.args.iter().map(|&arg| self.guess(arg, row)).collect();
                    let guess = self.simd.guess(op, args, &guesses);
                    self.rows[row].guesses.insert(inst.result(), guess);
                }
                self.simd.apply(op, args, ty, shape)
            }
        }
    }

    fn effect(&mut self, inst: &Inst, args: &[Typed], row: usize) {
        let (simd, active) = (&mut self.simd, &self.active);
        match inst.op {
            Op::Store(access) => self.store(access, inst.args[0], args[1].0, row),
            Op::Atomic(op, space) => {
                simd.update_atomically(Update { op, sharing: space.into(), args }, active)
            }
            Op::Print => simd.print(args, active),
            Op::Trap(assertion) => simd.launch.trap(simd.code, assertion),
            Op::Fence => simd.code.fence(),
            // The lanes of a step are in lockstep already.
            Op::WarpSync => {}
            op => unreachable!("{op:?} does not reach a phase"),
        }
    }

    fn place(&self, pointer: Value, size: u32, row: usize) -> Place {
        let addresses = &self.source.addresses;
        let pattern = Pattern::of(self.shape(pointer), size, addresses.depends_on_data(pointer));
        // A pointer from another phase may have left its base there.
        let is_here = |base| {
            self.rows[0].values.contains_key(&base) && self.shape(base) == self.shape(pointer)
        };
        let (base, offset) = Some(addresses.split(pointer))
            .filter(|&(base, _)| is_here(base))
            .unwrap_or((pointer, 0));
        Place {
            pattern,
            pointer: self.get(base, row),
            offset,
            guess: self.guess(base, row),
            // Four rows that go down a column often read a square.
            in_record: addresses.is_in_record(pointer)
                || self.rows.len() == 4 && matches!(pattern, Pattern::Strided(_)),
        }
    }

    fn store(&mut self, access: Access, pointer: Value, value: &Lanes, row: usize) {
        let (place, sharing) = (&self.place(pointer, access.ty.size(), row), access.space.into());
        self.simd.store(Store { ty: access.ty, sharing, place, value }, &self.active);
    }

    /// Stores to the adjacent fields of a record.
    fn store_together(&mut self, stores: &[&Inst], row: usize) {
        let Op::Store(access) = stores[0].op else { unreachable!("they are stores") };
        let (pointer, size) = (stores[0].args[0], access.ty.size());
        let fields: Vec<Value> = stores.iter().map(|store| store.args[1]).collect();
        self.simd.code.span = stores[0].span;
        self.with_args(&fields, row, |step, fields| {
            if size < 4 {
                let word = step.simd.pack(fields, size);
                step.store(Access { ty: MemType::I32, ..access }, pointer, &word, row);
            } else {
                step.simd.store_record(&step.place(pointer, size, row), fields, &step.active);
            }
        });
    }

    fn rising(&mut self, base: Node) -> Lanes {
        let stride = self.simd.code.word(1);
        if self.simd.width == 1 { Lanes::Uniform(base) } else { Lanes::Affine { base, stride } }
    }

    fn thread_index(&mut self, at: Position, axis: Axis) -> Lanes {
        match at.index {
            Some([x, ..]) if axis == Axis::X => self.rising(x),
            Some(index) => Lanes::Uniform(index[axis as usize]),
            None => {
                let (mut index, mut sizes) = (self.rising(at.rank), self.simd.launch.block_dim);
                sizes[0] = self.simd.launch.row_length;
                for &size in &sizes[..axis as usize] {
                    index = self.simd.integer(BinaryOp::Udiv, &index, &Lanes::Uniform(size));
                }
                self.simd.integer(BinaryOp::Urem, &index, &Lanes::Uniform(sizes[axis as usize]))
            }
        }
    }

    fn cell(&mut self, cell: Cell, row: usize) -> (Address, Type) {
        let start = self.simd.launch.frame.at(self.source.storage.cells[cell]);
        let ty = self.source.plan.cells[cell];
        (element(self.simd.code, start, self.rows[row].at.rank, ty), ty)
    }

    fn read_cell(&mut self, value: Value) {
        let Some(cell) = self.unread.remove(&value) else { return };
        for row in 0..self.rows.len() {
            let (at, ty) = self.cell(cell, row);
            let lanes = self.simd.reload(at, ty);
            self.rows[row].values.insert(value, lanes);
        }
    }

    fn write_cell(&mut self, value: Value, cell: Cell, row: usize) {
        let ((at, ty), mut lanes) = (self.cell(cell, row), self.get(value, row));
        if let Active::Some { vectors: mask, .. } = &self.active {
            let old = self.simd.reload(at, ty);
            let [new, old] = [&lanes, &old].map(|lanes| self.simd.vectors(lanes, ty));
            lanes = Lanes::Vector(self.simd.blend(mask, &new, &old));
        }
        self.simd.store_all(at, &lanes, ty);
    }

    /// The rows that compute `value` for themselves.
    pub fn rows_of(&self, value: Value) -> Range<usize> {
        0..if self.pairing.is_some_and(|pairing| !pairing.is_shared(value)) {
            self.rows.len()
        } else {
            1
        }
    }

    pub fn get(&self, value: Value, row: usize) -> Lanes {
        self.rows[row % self.rows_of(value).end].get(value, self.uniforms)
    }

    fn guess(&self, value: Value, row: usize) -> Option<Guess> {
        *self.rows[row % self.rows_of(value).end].guesses.get(&value)?
    }

    pub fn ty(&self, value: Value) -> Type {
        self.source.function.types[value]
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.version.shapes.of(value)
    }
}

/// The value that `insts` begin by storing, after the few instructions that give its address.
fn stored_next(insts: &[Inst]) -> Option<Value> {
    let effect = insts.iter().take(8).find(|inst| !inst.op.is_pure())?;
    matches!(effect.op, Op::Store(_)).then(|| effect.args[1])
}
