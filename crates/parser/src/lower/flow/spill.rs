//! Carries a value through a slot where new nesting has put a use outside its block.

use cranelift_entity::{EntitySet, SecondaryMap};
use cuda2wasm_ir::{
    Access, Block, Builder, CompareOp, Conversion, Function, Inst, MemType, Op, Slot, SlotData,
    Type, Value,
};

/// A slot that holds one value.
#[derive(Clone, Copy)]
pub struct Variable {
    slot: Slot,
    ty: Type,
}

impl Variable {
    pub fn new(ty: Type, function: &mut Function) -> Self {
        let size = stored_as(ty).size();
        let slot = function.slots.push(SlotData { size, align: size, ..SlotData::default() });
        Self { slot, ty }
    }

    pub fn store(self, mut value: Value, b: &mut Builder) {
        if self.ty == Type::Bool {
            value = b.convert(Conversion::Zext, value, Type::I32);
        }
        let address = b.value(Op::SlotAddr(self.slot), &[], Type::Ptr);
        b.effect(Op::Store(Access::plain(stored_as(self.ty))), &[address, value]);
    }

    pub fn load(self, b: &mut Builder) -> Value {
        let (stored, address) =
            (stored_as(self.ty), b.value(Op::SlotAddr(self.slot), &[], Type::Ptr));
        let value = b.value(Op::Load(Access::plain(stored)), &[address], stored.value_type());
        if self.ty != Type::Bool {
            return value;
        }
        let zero = b.constant(0);
        b.compare(CompareOp::Ne, value, zero)
    }
}

fn stored_as(ty: Type) -> MemType {
    match ty {
        Type::Bool | Type::I32 => MemType::I32,
        Type::I64 => MemType::I64,
        Type::F32 => MemType::F32,
        Type::F64 => MemType::F64,
        Type::Ptr => MemType::Ptr,
    }
}

/// Makes every value that `insts` define visible wherever they use it.
pub fn carry_across_blocks(insts: &mut Vec<Inst>, function: &mut Function) {
    let mut body = Block { insts: std::mem::take(insts), ..Block::default() };
    let mut survey = Survey::default();
    survey.block(&body);
    let (mut variables, mut any) = (SecondaryMap::new(), false);
    for value in survey.unseen.iter().filter(|&value| survey.defined.contains(value)) {
        variables[value] = Some(Variable::new(function.types[value], function));
        any = true;
    }
    if any {
        rewrite(&mut body, &variables, function);
    }
    *insts = body.insts;
}

#[derive(Default)]
struct Survey {
    defined: EntitySet<Value>,
    visible: EntitySet<Value>,
    /// The values used where they are not visible, the function's parameters among them.
    unseen: EntitySet<Value>,
}

impl Survey {
    fn block(&mut self, block: &Block) {
        for inst in &block.insts {
            self.uses(&inst.args);
            inst.blocks.iter().for_each(|inner| self.block(inner));
            self.defined.extend(inst.results.iter().copied());
            self.visible.extend(inst.results.iter().copied());
        }
        self.uses(&block.yields);
        for &result in block.insts.iter().flat_map(|inst| &inst.results) {
            self.visible.remove(result);
        }
    }

    fn uses(&mut self, values: &[Value]) {
        self.unseen.extend(values.iter().copied().filter(|&value| !self.visible.contains(value)));
    }
}

/// Stores each of `variables` where its value is defined, and loads it at each use.
fn rewrite(
    block: &mut Block,
    variables: &SecondaryMap<Value, Option<Variable>>,
    function: &mut Function,
) {
    let reload = |values: &mut [Value], b: &mut Builder| {
        values.iter_mut().for_each(|v| *v = variables[*v].map_or(*v, |variable| variable.load(b)));
    };
    let mut span = function.span;
    for mut inst in std::mem::take(&mut block.insts) {
        inst.blocks.iter_mut().for_each(|inner| rewrite(inner, variables, function));
        span = inst.span;
        let b = &mut Builder { types: &mut function.types, insts: &mut block.insts, span };
        reload(&mut inst.args, b);
        let results = inst.results.clone();
        b.insts.push(inst);
        for result in results {
            variables[result].inspect(|variable| variable.store(result, b));
        }
    }
    reload(
        &mut block.yields,
        &mut Builder { types: &mut function.types, insts: &mut block.insts, span },
    );
}
