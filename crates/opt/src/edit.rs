//! Ways to change a function that several passes share.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use cuda2wasm_ir::{
    Access, Block, Builder, Function, Inst, MemType, Op, Slot, SlotData, Space, Type, Value,
};
use rustc_hash::FxHashMap;

/// The types of a function's values.
pub type Types = PrimaryMap<Value, Type>;

/// Replaces each instruction, nested ones first, with whatever `replace` appends.
pub fn rewrite(block: &mut Block, types: &mut Types, replace: &mut impl FnMut(&mut Builder, Inst)) {
    let old = std::mem::take(&mut block.insts);
    block.insts.reserve(old.len());
    for mut inst in old {
        inst.blocks.iter_mut().for_each(|inner| rewrite(inner, types, replace));
        replace(&mut Builder { types, insts: &mut block.insts, span: inst.span }, inst);
    }
}

/// Values that others now stand for.
#[derive(Default)]
pub struct Replacements {
    by: SecondaryMap<Value, PackedOption<Value>>,
    any: bool,
}

impl Replacements {
    /// Lets `new` stand for `old`.
    pub fn insert(&mut self, old: Value, new: Value) {
        self.by[old] = self.resolve(new).into();
        self.any = true;
    }

    /// Lets each new value stand for its old one.
    pub fn insert_all(&mut self, old: &[Value], new: &[Value]) {
        old.iter().zip(new).for_each(|(&old, &new)| self.insert(old, new));
    }

    /// What stands for a value in the end.
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(next) = self.by[value].expand() {
            value = next;
        }
        value
    }

    /// Whether nothing is replaced.
    pub fn is_empty(&self) -> bool {
        !self.any
    }

    /// Updates every use, and says whether anything was replaced.
    pub fn apply(&self, function: &mut Function) -> bool {
        if self.any {
            function.body.map_uses(&mut |value| self.resolve(value));
        }
        self.any
    }
}

/// Gives copied code values of its own. Values that it has not met keep their names.
#[derive(Default)]
pub struct Renamer(FxHashMap<Value, Value>);

impl Renamer {
    /// Gives each old value its new name.
    pub fn bind(&mut self, old: &[Value], new: &[Value]) {
        self.0.extend(old.iter().copied().zip(new.iter().copied()));
    }

    /// A value's new name.
    pub fn get(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    /// `fresh` makes a new value like an old one.
    pub fn inst(&mut self, inst: &mut Inst, fresh: &mut impl FnMut(Value) -> Value) {
        inst.args.iter_mut().for_each(|arg| *arg = self.get(*arg));
        self.define(&mut inst.results, fresh);
        inst.blocks.iter_mut().for_each(|block| self.block(block, fresh));
    }

    /// Like [`Self::inst`], for a whole block.
    pub fn block(&mut self, block: &mut Block, fresh: &mut impl FnMut(Value) -> Value) {
        self.define(&mut block.params, fresh);
        block.insts.iter_mut().for_each(|inst| self.inst(inst, fresh));
        block.yields.iter_mut().for_each(|value| *value = self.get(*value));
    }

    /// Appends a copy of an instruction of the builder's own function.
    pub fn copy(&mut self, builder: &mut Builder, inst: &Inst) {
        let mut copy = inst.clone();
        self.inst(&mut copy, &mut |old| builder.types.push(builder.types[old]));
        builder.insts.push(copy);
    }

    fn define(&mut self, values: &mut [Value], fresh: &mut impl FnMut(Value) -> Value) {
        for value in values {
            let new = fresh(*value);
            self.0.insert(std::mem::replace(value, new), new);
        }
    }
}

/// Adds a nameless slot for one scalar.
pub fn scalar_slot(slots: &mut PrimaryMap<Slot, SlotData>, size: u32) -> Slot {
    slots.push(SlotData { size, align: size, ..SlotData::default() })
}

/// Shorthands for memory operations.
pub trait BuildMemory {
    fn offset(&mut self, pointer: Value, bytes: i32) -> Value;
    fn load(&mut self, access: Access, pointer: Value) -> Value;
    fn load_slot(&mut self, slot: Slot, ty: MemType) -> Value;
    fn store_slot(&mut self, slot: Slot, ty: MemType, value: Value);
}

impl BuildMemory for Builder<'_> {
    fn offset(&mut self, pointer: Value, bytes: i32) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let bytes = self.constant(bytes);
        self.value(Op::PtrAdd, &[pointer, bytes], Type::Ptr)
    }

    fn load(&mut self, access: Access, pointer: Value) -> Value {
        self.value(Op::Load(access), &[pointer], access.ty.value_type())
    }

    fn load_slot(&mut self, slot: Slot, ty: MemType) -> Value {
        let pointer = self.value(Op::SlotAddr(slot), &[], Type::Ptr);
        self.load(local(ty), pointer)
    }

    fn store_slot(&mut self, slot: Slot, ty: MemType, value: Value) {
        let pointer = self.value(Op::SlotAddr(slot), &[], Type::Ptr);
        self.effect(Op::Store(local(ty)), &[pointer, value]);
    }
}

fn local(ty: MemType) -> Access {
    Access { space: Space::Local, ..Access::plain(ty) }
}
