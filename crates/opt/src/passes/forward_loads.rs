//! Replaces a load with the value that was last loaded from its address, or stored there.

use cuda2wasm_ir::{Block, Builder, Function, Inst, MemType, Op, Space, Value};
use rustc_hash::FxHashMap;

use super::Context;
use super::punning::reload;
use crate::analysis::{Effect, Location, Memory, Scope, Scopes};
use crate::edit::{Replacements, Types};

/// The most effects to look back over for one load.
const MAX_EFFECTS: usize = 64;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let mut forwarder = Forwarder {
        memory: Memory::new(function, context),
        types: &mut function.types,
        scopes: Scopes::default(),
        contents: FxHashMap::default(),
        effects: Vec::new(),
        loaded: Replacements::default(),
    };
    forwarder.block(&mut function.body);
    forwarder.loaded.apply(function)
}

/// What some bytes were seen to hold.
#[derive(Clone, Copy)]
struct Content {
    value: Value,
    /// The load that gave the value, or nothing if it was stored.
    loaded_as: Option<MemType>,
    scope: Scope,
    /// How many effects had come before.
    time: usize,
}

struct Forwarder<'a> {
    memory: Memory,
    types: &'a mut Types,
    scopes: Scopes,
    /// By base, offset and size.
    contents: FxHashMap<(Value, i64, u32), Content>,
    /// Every effect that may have happened so far, in order.
    effects: Vec<Effect>,
    loaded: Replacements,
}

impl Forwarder<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut inst in std::mem::take(&mut block.insts) {
            if inst.op == Op::Loop {
                inst.walk(&mut |inner| self.effects.extend(self.memory.effect(inner)));
            }
            for inner in &mut inst.blocks {
                self.scopes.enter();
                self.block(inner);
                self.scopes.leave();
            }
            self.effects.extend(self.memory.effect(&inst));
            if !self.forward(&inst, &mut block.insts) {
                block.insts.push(inst);
            }
        }
    }

    /// Learns from an access, and says whether it is a load that is no longer needed.
    fn forward(&mut self, inst: &Inst, out: &mut Vec<Inst>) -> bool {
        let (access, value, loaded_as) = match inst.op {
            Op::Load(access) if !access.volatile => (access, inst.result(), Some(access.ty)),
            Op::Store(access) if !access.volatile => (access, inst.args[1], None),
            _ => return false,
        };
        let location = self.memory.location(inst.args[0], access.ty.size());
        let key = (location.base, location.offset, location.size);
        if loaded_as.is_some()
            && let Some(&known) = self.contents.get(&key)
            && self.still_holds(&known, &location)
        {
            let builder = &mut Builder { types: self.types, insts: out, span: inst.span };
            let same = known.loaded_as == loaded_as;
            let known = if same { known.value } else { reload(builder, known.value, access.ty) };
            self.loaded.insert(value, known);
            return true;
        }
        let (scope, time) = (self.scopes.current(), self.effects.len());
        self.contents.insert(key, Content { value, loaded_as, scope, time });
        false
    }

    fn still_holds(&self, content: &Content, location: &Location) -> bool {
        let since = &self.effects[content.time..];
        let unchanged = || since.iter().all(|effect| !effect.may_change(location));
        self.scopes.is_open(content.scope)
            && (location.origin.space == Space::Constant
                || since.len() <= MAX_EFFECTS && unchanged())
    }
}
