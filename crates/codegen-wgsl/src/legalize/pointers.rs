//! Turns pointers into integers, and has each access name its variable.
//!
//! A pointer that stays within one variable becomes an `I32` offset in it. Any other becomes its
//! `I64` device address, and an access through it chooses a variable by the high half. Every
//! variable starts at an address whose low half is zero, so an offset is an address's low half.

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::Cause;
use cuda2wasm_format::wgsl::launch;
use cuda2wasm_ir::{
    Access, BinaryOp, Block, Builder, CompareOp, Const, Conversion, Function, GlobalId, Inst,
    MemType, Op, Order, Space, Type, Value, Values,
};
use cuda2wasm_opt::Replacements;

use super::Faults;
use super::build::Build;
use super::objects::{Object, Objects};
use super::places::Places;
use crate::form::Threads;
use crate::support::Routine;
use crate::variable::{Home, Variables, is_access, refer};

pub fn run(
    function: &mut Function,
    objects: &Objects,
    places: Places,
    faults: &mut Faults,
) -> Variables {
    let workgroup = function.types.push(Type::I32);
    let launch = std::mem::replace(&mut function.body.params, vec![workgroup])[0];
    function.body.insts.insert(0, Inst::new(Op::Const(0.into()), &[], &[launch], function.span));
    let mut kinds = SecondaryMap::new();
    for (value, ty) in function.types.iter_mut().filter(|(_, ty)| **ty == Type::Ptr) {
        kinds[value] = Kind::of(objects.of(value), &places);
        *ty = if kinds[value] == Kind::Address { Type::I64 } else { Type::I32 };
    }
    let mut lowerer =
        Lowerer { objects, places, kinds, workgroup, faults, replaced: Replacements::default() };
    let (insts, span) = (&mut Vec::new(), function.span);
    lowerer.block(
        &mut Builder { types: &mut function.types, insts, span },
        &mut function.body,
        &[],
        &[],
    );
    lowerer.replaced.apply(function);
    lowerer.places.variables
}

/// What a value is now.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    /// It never was a pointer.
    #[default]
    Number,
    Offset(GlobalId),
    Address,
}

impl Kind {
    fn of(objects: &[Object], places: &Places) -> Self {
        let mut variables = objects.iter().map(|&object| places.variable(object));
        match variables.next().flatten() {
            Some(only) if variables.all(|other| other == Some(only)) => {
                match places.variables[only].home {
                    Home::Heap(_) => Self::Address,
                    _ => Self::Offset(only),
                }
            }
            _ => Self::Address,
        }
    }
}

struct Lowerer<'a> {
    objects: &'a Objects,
    places: Places<'a>,
    kinds: SecondaryMap<Value, Kind>,
    workgroup: Value,
    faults: &'a mut Faults,
    replaced: Replacements,
}

impl Lowerer<'_> {
    /// `targets` receive the block's yields, and `exits` the values of each `BreakIf`.
    fn block(
        &mut self,
        outer: &mut Builder,
        block: &mut Block,
        targets: &[Value],
        exits: &[Value],
    ) {
        let insts = std::mem::take(&mut block.insts);
        let b = &mut Builder { types: outer.types, insts: &mut block.insts, span: outer.span };
        for inst in insts {
            b.span = inst.span;
            self.inst(b, inst, exits);
        }
        self.pass(b, &mut block.yields, targets);
    }

    fn inst(&mut self, b: &mut Builder, mut inst: Inst, exits: &[Value]) {
        let results = inst.results.clone();
        let gives_pointer =
            results.first().is_some_and(|&result| self.kinds[result] != Kind::Number);
        match inst.op {
            Op::If => inst.blocks.iter_mut().for_each(|arm| self.block(b, arm, &results, &[])),
            Op::Loop => {
                let params = inst.blocks[0].params.clone();
                self.pass(b, &mut inst.args, &params);
                self.block(b, &mut inst.blocks[0], &params, &results);
            }
            Op::BreakIf => self.pass(b, &mut inst.args[1..], exits),
            Op::Select => self.pass(b, &mut inst.args[1..], &[results[0]; 2]),
            Op::Compare(op) if self.kinds[inst.args[0]] != Kind::Number => {
                inst.op = Op::Compare(self.compare(b, op, &mut inst.args));
            }
            Op::PtrAdd => {
                inst.op = Op::Binary(BinaryOp::Add);
                inst.args[0] = self.coerce(b, inst.args[0], self.kinds[results[0]]);
                if self.kinds[results[0]] == Kind::Address {
                    inst.args[1] = b.convert(Conversion::Sext, inst.args[1], Type::I64);
                }
            }
            Op::Const(value) if value.ty() == Type::Ptr => {
                inst.op = Op::Const(Const::new(Type::I64, value.bits()))
            }
            Op::Convert(Conversion::PtrToInt | Conversion::IntToPtr) => {
                let address = self.coerce(b, inst.args[0], Kind::Address);
                return self.define(b, results[0], address);
            }
            Op::SlotAddr(_) | Op::GlobalAddr(_) => {
                let start = self.start(b, inst.op, results[0]);
                return self.define(b, results[0], start);
            }
            Op::Load(_) if gives_pointer && self.is_at_start(results[0]) => {
                inst = Inst::new(Op::Const(0.into()), &[], &results, inst.span);
            }
            op if is_access(op) => {
                let given = self.access(b, inst);
                return results
                    .into_iter()
                    .zip(given)
                    .for_each(|(result, value)| self.define(b, result, value));
            }
            _ => {}
        }
        b.insts.push(inst);
    }

    /// Lets `value`, or its low half, stand for `result`.
    fn define(&mut self, b: &mut Builder, result: Value, value: Value) {
        self.replaced.insert(result, b.resize(value, b.types[result]));
    }

    /// Whether a pointer is an argument that the host binds from the pointer on.
    fn is_at_start(&self, pointer: Value) -> bool {
        self.kinds[pointer] != Kind::Address && self.places.form.threads != Threads::Folded
    }

    /// Gives each value the kind of the one that receives it.
    fn pass(&self, b: &mut Builder, values: &mut [Value], targets: &[Value]) {
        for (value, &target) in values.iter_mut().zip(targets) {
            *value = self.coerce(b, *value, self.kinds[target]);
        }
    }

    fn coerce(&self, b: &mut Builder, value: Value, to: Kind) -> Value {
        match (self.kinds[value], to) {
            (Kind::Offset(variable), Kind::Address) => {
                let base = self.base(b, variable);
                let offset = b.convert(Conversion::Sext, value, Type::I64);
                b.binary(BinaryOp::Add, base, offset)
            }
            (Kind::Address, Kind::Offset(_)) => b.resize(value, Type::I32),
            _ => value,
        }
    }

    fn compare(&self, b: &mut Builder, op: CompareOp, pointers: &mut [Value]) -> CompareOp {
        let [first, second] = [0, 1].map(|index| self.kinds[pointers[index]]);
        match op {
            _ if first != second || first == Kind::Address => {
                pointers
                    .iter_mut()
                    .for_each(|pointer| *pointer = self.coerce(b, *pointer, Kind::Address));
                op
            }
            // A pointer just before its variable has a negative offset.
            CompareOp::Ult => CompareOp::Slt,
            CompareOp::Ule => CompareOp::Sle,
            _ => op,
        }
    }

    fn start(&self, b: &mut Builder, op: Op, pointer: Value) -> Value {
        let object = self.objects.of(pointer)[0];
        match (op, object) {
            (Op::GlobalAddr(id), Object::Globals) => {
                let offset = b.constant(i64::from(self.places.context.globals.layout.offset(id)));
                if self.kinds[pointer] != Kind::Address {
                    return offset;
                }
                let base = self.launch_address(b, launch::GLOBALS);
                b.binary(BinaryOp::Add, base, offset)
            }
            _ => self.places.start(b, object, self.workgroup),
        }
    }

    fn launch_address(&self, b: &mut Builder, offset: u32) -> Value {
        let variable = self.places.variable(Object::Launch).expect("every shader has a launch");
        let args = [b.constant(offset as i32), refer(b, variable)];
        let access = Access { space: Space::Constant, ..Access::plain(MemType::I64) };
        b.value(Op::Load(access), &args, Type::I64)
    }

    /// The device address of a variable's first byte.
    fn base(&self, b: &mut Builder, variable: GlobalId) -> Value {
        match self.places.variables[variable].home {
            Home::Argument(offset) => {
                let address = self.launch_address(b, launch::ARGUMENTS + offset);
                b.with(BinaryOp::And, address, -1 << 32)
            }
            Home::Globals => self.launch_address(b, launch::GLOBALS),
            _ => b.constant(i64::from(Places::number(variable)) << 32),
        }
    }

    fn access(&mut self, b: &mut Builder, mut inst: Inst) -> Values {
        if let Op::Load(access) | Op::Store(access) = &mut inst.op
            && access.ty == MemType::Ptr
        {
            access.ty = MemType::I64;
            inst.args[1..]
                .iter_mut()
                .for_each(|stored| *stored = self.coerce(b, *stored, Kind::Address));
        }
        let objects = self.objects.of(inst.args[0]).iter();
        let mut candidates: Vec<GlobalId> =
            objects.filter_map(|&object| self.places.variable(object)).collect();
        // Arguments are never written, and the heap takes whatever no other variable does.
        let home = |variable: &GlobalId| &self.places.variables[*variable].home;
        candidates.retain(|variable| {
            matches!(inst.op, Op::Load(_)) || !matches!(home(variable), Home::Launch(_))
        });
        candidates.order_by_key(|variable| (matches!(home(variable), Home::Heap(_)), *variable));
        candidates.dedup();
        let result = match inst.op {
            Op::Load(access) => Some(access.ty.value_type()),
            _ => inst.results.first().map(|&result| b.types[result]),
        };
        self.choose(b, &inst, &candidates, result)
    }

    /// Makes an access in the one of some variables that its address lies in.
    fn choose(
        &mut self,
        b: &mut Builder,
        inst: &Inst,
        candidates: &[GlobalId],
        result: Option<Type>,
    ) -> Values {
        let pointer = inst.args[0];
        match *candidates {
            [] => {
                let site = self.faults.site(b, Cause::Access);
                Routine::Fault.call(b, &[site]);
                result.map(|ty| b.value(Op::Undef, &[], ty)).into_iter().collect()
            }
            [only] => {
                let mut args = inst.args.clone();
                if !matches!(self.places.variables[only].home, Home::Heap(_)) {
                    args[0] = b.resize(pointer, Type::I32);
                }
                args.push(refer(b, only));
                let results: Values = result.map(|ty| b.types.push(ty)).into_iter().collect();
                b.insts.push(Inst::new(inst.op, &args, &results, inst.span));
                results
            }
            _ => {
                let (some, others) = candidates.split_at(candidates.len() / 2);
                let tests: Vec<Value> =
                    some.iter().map(|&variable| self.lies_in(b, pointer, variable)).collect();
                let in_some = tests.into_iter().reduce(|x, y| b.binary(BinaryOp::Or, x, y));
                let [then, otherwise] = [some, others]
                    .map(|half| b.block(|b| self.choose(b, inst, half, result).to_vec()));
                b.branch(in_some.expect("half of several is some"), then, otherwise)
            }
        }
    }

    fn lies_in(&self, b: &mut Builder, address: Value, variable: GlobalId) -> Value {
        let [own, wanted] = [address, self.base(b, variable)].map(|address| {
            let high = b.with(BinaryOp::Ushr, address, 32);
            b.resize(high, Type::I32)
        });
        b.compare(CompareOp::Eq, own, wanted)
    }
}
