//! A module that is ready to run, and the start of a launch.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use cuda2wasm_format::{Param, abi};
use cuda2wasm_ir::layout::{self, GlobalsBlock, Layout};
use cuda2wasm_ir::schedule::Schedule;
use cuda2wasm_ir::{
    Diagnostic, FuncId, GlobalId, GlobalKind, MemType, MessageId, Module, dispatch,
};

use crate::code::Code;
use crate::flatten::flatten;
use crate::memory::{self, Memory, SLACK, Window};
use crate::world::World;
use crate::{Fault, Host, Launch, Monitor, Word, grid};

/// A module that is ready to run.
#[derive(Debug)]
pub struct Program {
    functions: PrimaryMap<FuncId, Code>,
    messages: PrimaryMap<MessageId, String>,
    kernels: Vec<Entry>,
    globals: GlobalsBlock,
    kinds: PrimaryMap<GlobalId, GlobalKind>,
}

#[derive(Debug)]
struct Entry {
    function: FuncId,
    params: Vec<Param>,
    shared: Layout<GlobalId>,
}

impl Program {
    /// Prepares a module that the verifier accepts. It fails if variables exceed their limits.
    pub fn new(module: &Module) -> Result<Self, Diagnostic> {
        let module = &*dispatch::make_calls_direct(module);
        let schedule = Schedule::new(module);
        let functions = module.functions.values().map(|function| flatten(function, &schedule));
        let kernels = module.kernels.iter().map(|kernel| {
            let reached = layout::reached_functions(module, kernel.function);
            let shared = layout::static_shared(module, &reached)?;
            Ok(Entry { function: kernel.function, params: kernel.params.clone(), shared })
        });
        Ok(Self {
            functions: functions.collect::<Result<_, _>>()?,
            messages: module.messages.clone(),
            kernels: kernels.collect::<Result<_, _>>()?,
            globals: GlobalsBlock::new(module)?,
            kinds: module.globals.values().map(|global| global.kind).collect(),
        })
    }

    /// What the caller puts in memory before the first launch.
    pub fn globals(&self) -> &GlobalsBlock {
        &self.globals
    }

    /// Bytes of static shared memory in the kernel with this index.
    pub fn static_shared(&self, kernel: usize) -> u32 {
        self.kernels[kernel].shared.size
    }

    /// A function's flat form.
    pub fn code(&self, function: FuncId) -> &Code {
        &self.functions[function]
    }

    /// Runs a kernel to its end, or to its first fault.
    pub fn run(&self, launch: &Launch, host: Host) -> Result<(), Fault> {
        self.watch(launch, host, &mut ())
    }

    /// Like [`run`](Self::run), under a monitor.
    pub fn watch<M: Monitor>(
        &self,
        launch: &Launch,
        host: Host,
        monitor: &mut M,
    ) -> Result<(), Fault> {
        let entry = &self.kernels[launch.kernel];
        let memory = Memory {
            base: host.base,
            device: host.memory,
            shared: Vec::new(),
            arguments: launch.arguments,
        };
        let mut addresses = SecondaryMap::new();
        for global in self.kinds.keys() {
            addresses[global] = self.address(global, launch, host.base);
        }
        let arguments = entry.params.iter().enumerate().map(|(index, param)| Word {
            bits: argument(param, &memory),
            mark: monitor.argument(index),
        });
        let mut world = World {
            functions: &self.functions,
            messages: &self.messages,
            addresses,
            launch,
            kernel: entry.function,
            arguments: arguments.collect(),
            block_idx: [0; 3],
            memory,
            print: host.print,
            stop: host.stop,
            monitor,
            clock: 0,
            stack_bytes: 0,
        };
        grid::run(&mut world, self.shared_bytes(launch))
    }

    /// Where a global is during a launch, if device memory starts at `base`.
    pub fn address(&self, global: GlobalId, launch: &Launch, base: u64) -> u64 {
        let entry = &self.kernels[launch.kernel];
        match self.kinds[global] {
            GlobalKind::Shared => Window::Shared.address(base, SLACK + entry.shared.offset(global)),
            GlobalKind::DynamicShared => Window::Shared.address(base, entry.dynamic_start()),
            _ => Window::Device.address(base, launch.globals + self.globals.layout.offset(global)),
        }
    }

    /// The size of a block's shared memory, with the spare bytes around its variables.
    pub fn shared_bytes(&self, launch: &Launch) -> u32 {
        let start = self.kernels[launch.kernel].dynamic_start();
        start + launch.dynamic_shared.next_multiple_of(abi::ALIGN) + SLACK
    }
}

impl Entry {
    fn dynamic_start(&self) -> u32 {
        SLACK + self.shared.size.next_multiple_of(abi::ALIGN)
    }
}

/// What a kernel's body gets for a parameter.
fn argument(param: &Param, memory: &Memory) -> u64 {
    match MemType::of_param(&param.ty) {
        Some(ty) => memory::decode(&memory.arguments[param.offset as usize..], ty),
        None => Window::Arguments.address(memory.base, param.offset),
    }
}
