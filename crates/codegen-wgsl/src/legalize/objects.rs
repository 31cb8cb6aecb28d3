//! The objects that each pointer may lead into.

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::wgsl::launch;
use cuda2wasm_ir::{
    Conversion, Function, GlobalId, GlobalKind, Inst, Module, Op, Order, Slot, Span, Type, Value,
};
use cuda2wasm_opt::{Expr, Exprs, Graph, for_each_merge};
use smallvec::SmallVec;

use crate::variable::is_access;

/// Something that pointer arithmetic never leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Object {
    /// The uniform buffer with the arguments.
    Launch,
    /// The allocation that the pointer at this offset in the arguments leads into.
    Argument(u32),
    Globals,
    /// Any allocation.
    Untraced,
    Shared(GlobalId),
    DynamicShared,
    Slot(Slot),
    /// Null, or another address that is only a number.
    Nothing,
}

impl Object {
    pub fn of_global(id: GlobalId, module: &Module) -> Self {
        match module.globals[id].kind {
            GlobalKind::Shared => Self::Shared(id),
            GlobalKind::DynamicShared => Self::DynamicShared,
            _ => Self::Globals,
        }
    }

    /// Whether it is one that a host allocates.
    pub fn is_allocation(self) -> bool {
        matches!(self, Self::Argument(_) | Self::Globals | Self::Untraced)
    }
}

/// For each pointer, its objects in order. An undefined one has none.
pub struct Objects(SecondaryMap<Value, SmallVec<[Object; 2]>>);

impl Objects {
    /// `function` has its arguments behind its one parameter.
    pub fn new(function: &Function, module: &Module) -> Self {
        let mut flow = Flow {
            function,
            exprs: Exprs::new(function),
            memory: function.types.next_key(),
            derived: Graph::default(),
            arrivals: vec![(function.body.params[0], Object::Launch)],
        };
        function.body.walk(&mut |inst| flow.note(inst, module));
        let Flow { memory, derived, mut arrivals, .. } = flow;
        arrivals.push((memory, Object::Untraced));
        let mut objects = SecondaryMap::<Value, SmallVec<_>>::new();
        while let Some((pointer, object)) = arrivals.pop() {
            let covered =
                pointer == memory && matches!(object, Object::Argument(_) | Object::Globals);
            if let (Err(position), false) = (objects[pointer].binary_search(&object), covered) {
                objects[pointer].insert(position, object);
                arrivals.extend(derived.successors(pointer).map(|next| (next, object)));
            }
        }
        Self(objects)
    }

    pub fn of(&self, pointer: Value) -> &[Object] {
        &self.0[pointer]
    }

    /// Every object of every pointer, in order.
    pub fn all(&self) -> Vec<Object> {
        let mut all: Vec<Object> = self.0.values().flatten().copied().collect();
        all.order();
        all.dedup();
        all
    }

    /// Whether a pointer is known to lead to memory that only the shader has.
    pub fn is_hidden_from_host(&self, pointer: Value) -> bool {
        let objects = self.of(pointer);
        !objects.iter().any(|object| matches!(object, Object::Untraced | Object::Nothing))
            && !objects.iter().all(|object| object.is_allocation())
    }

    /// The first access that may go to any allocation.
    pub fn first_untraced(&self, function: &Function) -> Option<Span> {
        let mut first = None;
        function.body.walk(&mut |inst| {
            if is_access(inst.op) && self.of(inst.args[0]).contains(&Object::Untraced) {
                first.get_or_insert(inst.span);
            }
        });
        first
    }
}

/// How pointers come from one another.
struct Flow<'a> {
    function: &'a Function,
    exprs: Exprs,
    /// Stands for every pointer that goes into or comes out of memory or an integer.
    memory: Value,
    derived: Graph,
    arrivals: Vec<(Value, Object)>,
}

impl Flow<'_> {
    fn note(&mut self, inst: &Inst, module: &Module) {
        let types = &self.function.types;
        let is_pointer = |value: &Value| types[*value] == Type::Ptr;
        let source = match inst.op {
            Op::If | Op::Loop => {
                return for_each_merge(inst, &mut |from, to| {
                    if is_pointer(&to) {
                        self.derived.add(from, to);
                    }
                });
            }
            Op::Store(_) | Op::Convert(Conversion::PtrToInt) => {
                let leaked = inst.args.last().filter(|last| is_pointer(last));
                return leaked.into_iter().for_each(|&from| self.derived.add(from, self.memory));
            }
            _ if !inst.results.iter().any(is_pointer) => return,
            Op::Undef => return,
            Op::PtrAdd | Op::Select => {
                let from = inst.args.iter().filter(|arg| is_pointer(arg));
                return from.for_each(|&from| self.derived.add(from, inst.result()));
            }
            Op::SlotAddr(slot) => Object::Slot(slot),
            Op::GlobalAddr(id) => Object::of_global(id, module),
            Op::Const(_) => Object::Nothing,
            Op::Load(_) if let Some(offset) = self.offset_in_arguments(inst.args[0]) => {
                Object::Argument(offset)
            }
            _ => return self.derived.add(self.memory, inst.result()),
        };
        self.arrivals.push((inst.result(), source));
    }

    fn offset_in_arguments(&self, mut pointer: Value) -> Option<u32> {
        let mut offset = -i64::from(launch::ARGUMENTS);
        while let Expr::PtrAdd(base, bytes) = self.exprs[pointer] {
            (pointer, offset) = (base, offset + self.exprs.constant(bytes)?.signed());
        }
        u32::try_from(offset).ok().filter(|_| pointer == self.function.body.params[0])
    }
}
