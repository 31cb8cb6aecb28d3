//! Where variables go in memory, and what a kernel reaches: one answer for every back end.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use cuda2wasm_format::{Globals, Variable, abi};

use crate::{
    BarrierKind, Diagnostic, FuncId, Function, Global, GlobalId, GlobalKind, Module, Op, Order,
    Slot, Span, Symbol,
};

/// The most bytes of `__device__` and `__constant__` data in a module.
pub const MAX_GLOBALS: u32 = 2 << 30;
/// The most bytes of static shared memory in a kernel, as on a GPU.
pub const MAX_STATIC_SHARED: u32 = 48 << 10;
/// The most bytes of variables in one call of a function, as on a GPU.
pub const MAX_SLOTS: u32 = 512 << 10;

/// A function's address as an integer. No function has the address 0.
pub fn function_address(function: FuncId) -> u32 {
    function.as_u32() + 1
}

/// The functions whose address the module takes, in ascending order.
pub fn address_taken(module: &Module) -> Vec<FuncId> {
    let mut taken = EntitySet::new();
    for relocation in module.globals.values().flat_map(|global| &global.relocations) {
        if let Symbol::Function(function) = relocation.target {
            taken.insert(function);
        }
    }
    for function in module.functions.values() {
        function.body.walk(&mut |inst| {
            if let Op::FuncAddr(function) = inst.op {
                taken.insert(function);
            }
        });
    }
    module.functions.keys().filter(|&function| taken.contains(function)).collect()
}

/// The functions that may run when `root` does, with `root` first. An indirect call may reach any
/// function whose address is taken, since another kernel may have stored the pointer.
pub fn reached_functions(module: &Module, root: FuncId) -> Vec<FuncId> {
    let (mut reached, mut seen) = (vec![root], EntitySet::new());
    seen.insert(root);
    let (mut next, mut calls_indirectly) = (0, false);
    while let Some(&function) = reached.get(next) {
        next += 1;
        let mut callees = Vec::new();
        module.functions[function].body.walk(&mut |inst| match inst.op {
            Op::Call(callee) => callees.push(callee),
            Op::CallIndirect if !calls_indirectly => {
                calls_indirectly = true;
                callees.extend(address_taken(module));
            }
            _ => {}
        });
        reached.extend(callees.into_iter().filter(|&callee| seen.insert(callee)));
    }
    reached
}

/// What a kernel may ask of its launch, beyond threads and shared memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// The device heap.
    pub heap: bool,
    /// Every block at once, to synchronise the grid.
    pub grid_sync: bool,
    /// Somewhere to print.
    pub output: bool,
}

impl Needs {
    /// Those of the kernel whose body is `root`.
    pub fn of(module: &Module, root: FuncId) -> Self {
        let mut needs = Self::default();
        for function in reached_functions(module, root) {
            module.functions[function].body.walk(&mut |inst| match inst.op {
                Op::GlobalAddr(id) => needs.heap |= module.globals[id].is_heap(),
                Op::Print => needs.output = true,
                op => needs.grid_sync |= op == Op::Barrier(BarrierKind::Grid),
            });
        }
        needs
    }
}

/// Variables of one kind, placed one after another.
#[derive(Clone, Debug)]
pub struct Layout<Id: EntityRef> {
    offsets: SecondaryMap<Id, u32>,
    /// The bytes that they take together.
    pub size: u32,
    /// The largest of their alignments, which is at most [`abi::ALIGN`].
    pub align: u32,
}

impl<Id: EntityRef> Layout<Id> {
    /// Bytes from the start to a variable that was placed.
    pub fn offset(&self, id: Id) -> u32 {
        self.offsets[id]
    }

    fn place(
        variables: impl Iterator<Item = Placed<Id>>,
        what: &str,
        limit: u32,
    ) -> Result<Self, Diagnostic> {
        let mut layout = Self { offsets: SecondaryMap::new(), size: 0, align: 1 };
        for Placed { id, size, align, span } in variables {
            if align > abi::ALIGN {
                let message = format!("an alignment of {align} bytes is not supported yet");
                let help = format!("ask for at most {} bytes", abi::ALIGN);
                return Err(Diagnostic::error(span, message).with_help(help));
            }
            let offset = layout.size.next_multiple_of(align);
            let end = u64::from(offset) + u64::from(size);
            if end > limit.into() {
                let message = format!("{what} take {end} bytes, and the limit is {limit}");
                let help = "make the array smaller, or pass a buffer to the kernel";
                return Err(Diagnostic::error(span, message).with_help(help));
            }
            layout.offsets[id] = offset;
            layout.size = end as u32;
            layout.align = layout.align.max(align);
        }
        Ok(layout)
    }
}

struct Placed<Id> {
    id: Id,
    size: u32,
    align: u32,
    span: Span,
}

/// Places a global. Sixteen bytes of alignment keep a vector access within one cache line.
fn placed(module: &Module, id: GlobalId) -> Placed<GlobalId> {
    let global = &module.globals[id];
    let align = if global.size.is_multiple_of(16) { global.align.max(16) } else { global.align };
    Placed { id, size: global.size, align, span: global.span }
}

/// The layout of one call's slots.
pub fn slots(function: &Function) -> Result<Layout<Slot>, Diagnostic> {
    let span = function.span;
    let slots = (function.slots.iter()).map(|(id, slot)| Placed {
        id,
        size: slot.size,
        align: slot.align,
        span,
    });
    Layout::place(slots, &format!("the local variables of `{}`", function.name), MAX_SLOTS)
}

/// The layout of the `__shared__` variables that `functions` use. It leaves out the `extern` ones.
pub fn static_shared(
    module: &Module,
    functions: &[FuncId],
) -> Result<Layout<GlobalId>, Diagnostic> {
    let mut used = Vec::new();
    for &function in functions {
        module.functions[function].body.walk(&mut |inst| match inst.op {
            Op::GlobalAddr(id) if module.globals[id].kind == GlobalKind::Shared => used.push(id),
            _ => {}
        });
    }
    // The most aligned go first, so that padding never takes a kernel over the limit.
    used.order_by_key(|&id| (std::cmp::Reverse(placed(module, id).align), id));
    used.dedup();
    let variables = used.into_iter().map(|id| placed(module, id));
    Layout::place(variables, "this kernel's `__shared__` variables", MAX_STATIC_SHARED)
}

/// The block of memory that holds every global that is not shared.
#[derive(Clone, Debug)]
pub struct GlobalsBlock {
    /// Where each global is.
    pub layout: Layout<GlobalId>,
    /// The first bytes, before relocation. The rest start as zero.
    pub data: Vec<u8>,
    /// What a host needs to know.
    pub manifest: Globals,
}

impl GlobalsBlock {
    /// Lays out a module's globals.
    pub fn new(module: &Module) -> Result<Self, Diagnostic> {
        let globals = &module.globals;
        let shared = |id: GlobalId| {
            matches!(globals[id].kind, GlobalKind::Shared | GlobalKind::DynamicShared)
        };
        let mut ids: Vec<GlobalId> = globals.keys().filter(|&id| !shared(id)).collect();
        // Zeros that a variable ends with need no data if nothing with data comes after them.
        ids.order_by_key(|&id| {
            let Global { init, relocations, size, .. } = &globals[id];
            (init.is_empty() && relocations.is_empty(), size.saturating_sub(init.len() as u32))
        });
        let variables = ids.iter().map(|&id| placed(module, id));
        let layout = Layout::place(variables, "this file's device variables", MAX_GLOBALS)?;
        let manifest = Globals { size: layout.size, ..Globals::default() };
        let mut block = Self { layout, data: Vec::new(), manifest };
        ids.into_iter().for_each(|id| block.add(id, &globals[id]));
        Ok(block)
    }

    fn add(&mut self, id: GlobalId, global: &Global) {
        let offset = self.layout.offset(id);
        if !global.init.is_empty() {
            self.write(offset, &global.init);
        }
        for relocation in &global.relocations {
            let target = match relocation.target {
                Symbol::Function(function) => function_address(function),
                Symbol::Global(target) => {
                    self.manifest.relocations.push(offset + relocation.offset);
                    self.layout.offset(target)
                }
            };
            let address = i64::from(target).wrapping_add(relocation.addend);
            self.write(offset + relocation.offset, &address.to_le_bytes());
        }
        if global.is_heap() {
            self.manifest.heap = Some(offset);
        }
        if let Some(ty) = global.host_type.clone() {
            let (name, constant) = (global.name.clone(), global.kind != GlobalKind::Device);
            self.manifest.variables.push(Variable { name, offset, ty, constant });
        }
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) {
        let end = offset as usize + bytes.len();
        self.data.resize(self.data.len().max(end), 0);
        self.data[offset as usize..end].copy_from_slice(bytes);
    }
}
