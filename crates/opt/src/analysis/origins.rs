//! The object and the address space that each pointer leads into.

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::DataType;
use cuda2wasm_ir::{Conversion, Function, GlobalId, GlobalKind, Op, Slot, Space, Type, Value};

use super::{Graph, for_each_merge};
use crate::passes::Context;

/// Something that pointer arithmetic never leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    /// What a kernel's parameter points into.
    Param {
        index: usize,
        restrict: bool,
    },
    Slot(Slot),
    /// A global with storage of its own.
    Global(GlobalId),
    DynamicShared,
}

/// What is known of a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    pub space: Space,
    pub object: Option<Object>,
}

impl Origin {
    const UNKNOWN: Self = Self { space: Space::Generic, object: None };

    fn of(object: Object, space: Space) -> Self {
        Self { space, object: Some(object) }
    }

    fn either(self, other: Self) -> Self {
        let space = if self.space == other.space { self.space } else { Space::Generic };
        Self { space, object: self.object.filter(|_| self.object == other.object) }
    }

    /// Whether a write through one may be seen through the other.
    pub fn may_alias(self, other: Self) -> bool {
        let spaces = [self.space, other.space];
        if spaces.contains(&Space::Constant)
            || self.space != other.space && !spaces.contains(&Space::Generic)
        {
            return false;
        }
        let (Some(a), Some(b)) = (self.object, other.object) else { return true };
        let any = |test: fn(Object) -> bool| test(a) || test(b);
        a == b
            || any(|object| matches!(object, Object::Param { .. }))
                && !any(|object| matches!(object, Object::Param { restrict: true, .. }))
    }
}

/// The origin of every pointer in a function.
pub struct Origins(SecondaryMap<Value, Option<Origin>>);

impl Origins {
    pub fn new(function: &Function, context: &Context) -> Self {
        let flow = Flow::new(function, context);
        // Pointers in memory come from the host, which has only global ones, unless a kernel or
        // a relocation put them there.
        let relocated = || context.globals.values().any(|global| !global.relocations.is_empty());
        if context.kernel.is_some() && !flow.calls && !flow.untraced.is_empty() && !relocated() {
            let origins = flow.spread(Origin { space: Space::Global, object: None });
            let is_global = |&pointer: &Value| {
                origins.0[pointer].is_none_or(|origin| origin.space == Space::Global)
            };
            if flow.leaked.iter().all(is_global) {
                return origins;
            }
        }
        flow.spread(Origin::UNKNOWN)
    }

    pub fn get(&self, pointer: Value) -> Origin {
        self.0[pointer].unwrap_or(Origin::UNKNOWN)
    }
}

/// How pointers come from one another. Null and undefined ones come from nowhere.
#[derive(Default)]
struct Flow {
    derived: Graph,
    sources: Vec<(Value, Origin)>,
    /// Pointers that come out of memory, integers or calls.
    untraced: Vec<Value>,
    /// Pointers that go into memory or integers.
    leaked: Vec<Value>,
    calls: bool,
}

impl Flow {
    fn new(function: &Function, context: &Context) -> Self {
        let mut flow = Self::default();
        let is_pointer = |value: &Value| function.types[*value] == Type::Ptr;
        for (index, &param) in function.body.params.iter().enumerate().filter(|p| is_pointer(p.1)) {
            let origin = context.kernel.map_or(Origin::UNKNOWN, |kernel| {
                let by_value = !matches!(kernel.params[index].ty, DataType::Pointer { .. });
                let object = Object::Param { index, restrict: kernel.restrict[index] };
                Origin::of(object, if by_value { Space::Constant } else { Space::Global })
            });
            flow.sources.push((param, origin));
        }
        function.body.walk(&mut |inst| {
            let results = inst.results.iter().copied().filter(is_pointer);
            match inst.op {
                Op::SlotAddr(slot) => {
                    let origin = Origin::of(Object::Slot(slot), Space::Local);
                    flow.sources.push((inst.result(), origin));
                }
                Op::GlobalAddr(id) => flow.sources.push((inst.result(), global(id, context))),
                Op::PtrAdd | Op::Select => {
                    let pointers = inst.args.iter().copied().filter(is_pointer);
                    pointers.for_each(|from| flow.derived.add(from, inst.result()));
                }
                Op::If | Op::Loop => for_each_merge(inst, &mut |from, to| {
                    if is_pointer(&to) {
                        flow.derived.add(from, to);
                    }
                }),
                Op::Store(_) | Op::Convert(Conversion::PtrToInt) => {
                    flow.leaked.extend(inst.args.last().copied().filter(is_pointer));
                }
                Op::Const(_) | Op::Undef => {}
                op => {
                    flow.calls |= matches!(op, Op::Call(_) | Op::CallIndirect);
                    flow.untraced.extend(results);
                }
            }
        });
        flow
    }

    fn spread(&self, untraced: Origin) -> Origins {
        let mut origins = SecondaryMap::<Value, Option<Origin>>::new();
        let mut work = self.sources.clone();
        work.extend(self.untraced.iter().map(|&pointer| (pointer, untraced)));
        while let Some((pointer, incoming)) = work.pop() {
            let merged = origins[pointer].map_or(incoming, |known| known.either(incoming));
            if origins[pointer].replace(merged) != Some(merged) {
                work.extend(self.derived.successors(pointer).map(|next| (next, merged)));
            }
        }
        Origins(origins)
    }
}

fn global(id: GlobalId, context: &Context) -> Origin {
    let object = Object::Global(id);
    match context.globals[id].kind {
        GlobalKind::Device => Origin::of(object, Space::Global),
        GlobalKind::Constant | GlobalKind::Literal => Origin::of(object, Space::Constant),
        GlobalKind::Shared => Origin::of(object, Space::Shared),
        GlobalKind::DynamicShared => Origin::of(Object::DynamicShared, Space::Shared),
    }
}
