//! A module that is ready to run, and the start of a launch.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use cuda2wasm_format::{Param, abi};
use cuda2wasm_ir::layout::{self, GlobalsBlock, Layout};
use cuda2wasm_ir::schedule::Schedule;
use cuda2wasm_ir::{
    Diagnostic, FuncId, GlobalId, GlobalKind, MemType, MessageId, Module, dispatch,
};

use crate::block::Block;
use crate::code::Code;
use crate::flatten::flatten;
use crate::memory::{self, Memory, SLACK, Window};
use crate::thread::World;
use crate::{Fault, Host, Launch};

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

    /// Runs a kernel to its end, or to its first fault.
    pub fn run(&self, launch: &Launch, host: Host) -> Result<(), Fault> {
        let entry = &self.kernels[launch.kernel];
        let dynamic_start = SLACK + entry.shared.size.next_multiple_of(abi::ALIGN);
        let shared_end = dynamic_start + launch.dynamic_shared.next_multiple_of(abi::ALIGN) + SLACK;
        let memory = Memory {
            base: host.base,
            device: host.memory,
            shared: vec![0; shared_end as usize],
            arguments: launch.arguments,
        };
        let mut addresses = SecondaryMap::new();
        for (id, kind) in &self.kinds {
            addresses[id] = match kind {
                GlobalKind::Shared => {
                    memory.address(Window::Shared, SLACK + entry.shared.offset(id))
                }
                GlobalKind::DynamicShared => memory.address(Window::Shared, dynamic_start),
                _ => {
                    memory.address(Window::Device, launch.globals + self.globals.layout.offset(id))
                }
            };
        }
        let arguments: Vec<u64> = entry.params.iter().map(|p| argument(p, &memory)).collect();
        let mut world = World {
            functions: &self.functions,
            messages: &self.messages,
            addresses,
            launch,
            block_idx: [0; 3],
            memory,
            print: host.print,
            stop: host.stop,
            clock: 0,
            stack_bytes: 0,
        };
        let mut block = Block::new(entry.function, arguments, launch.block);
        for z in 0..launch.grid[2] {
            for y in 0..launch.grid[1] {
                for x in 0..launch.grid[0] {
                    world.block_idx = [x, y, z];
                    block.run(&mut world)?;
                }
            }
        }
        Ok(())
    }
}

/// What a kernel's body gets for a parameter.
fn argument(param: &Param, memory: &Memory) -> u64 {
    match MemType::of_param(&param.ty) {
        Some(ty) => memory::decode(&memory.arguments[param.offset as usize..], ty),
        None => memory.address(Window::Arguments, param.offset),
    }
}
