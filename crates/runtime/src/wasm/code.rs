//! A module's machine code, with an instance for each worker.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use cuda2wasm_format::{Cause, Kernel, Location, Manifest, Site, abi};
use wasmtime::{
    Caller, InstancePre, Linker, Module, Store, Trap, TypedFunc, WasmBacktrace, format_err,
};

use super::printer::Printer;
use super::schedule::Cost;
use crate::cpu::Memory;
use crate::printf::{self, BadPointer};
use crate::{Place, lock};

/// The most arguments of one `printf` that are read. CUDA reads 32.
const MAX_PRINT_ARGUMENTS: u32 = 1024;

/// What the host's functions know of the instance that calls them.
#[derive(Clone)]
pub(super) struct Host {
    pub memory: Arc<Memory>,
    pub printer: Arc<Printer>,
    pub epoch: Instant,
    pub worker: usize,
}

impl Host {
    fn print(&self, format: u32, arguments: u32, count: u32, block: u64) -> Result<(), BadPointer> {
        // SAFETY: only a kernel calls this, and a kernel runs only under an `Exclusive`.
        let load = |address| unsafe { self.memory.load(address) };
        let address = |offset: u32| self.memory.base() + u64::from(offset);
        let bytes = (address(arguments)..).take(count.min(MAX_PRINT_ARGUMENTS) as usize * 8);
        let bytes: Vec<u8> = bytes.map(load).collect::<Option<_>>().ok_or(BadPointer)?;
        let arguments: Vec<_> =
            bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        self.printer.print(
            self.worker,
            block,
            &printf::format(address(format), &arguments, &load)?,
        );
        Ok(())
    }
}

pub(super) struct Code {
    manifest: Manifest,
    linked: InstancePre<Host>,
    host: Host,
    /// By worker, each made when that worker first runs a kernel.
    instances: Vec<Mutex<Option<Instance>>>,
    /// By kernel.
    costs: Vec<Cost>,
}

struct Instance {
    store: Store<Host>,
    /// Each kernel's plain export, and then the one for a cooperative launch.
    kernels: Vec<[TypedFunc<(u32, u32), ()>; 2]>,
}

/// A kernel's exports. One that never waits for another block needs none but the plain one.
fn exports(kernel: &Kernel) -> [String; 2] {
    let cooperative = kernel.cooperative.map(|_| kernel.cooperative_export());
    [kernel.name.clone(), cooperative.unwrap_or_else(|| kernel.name.clone())]
}

impl Code {
    /// Fails if the module's imports or exports are not those of the protocol.
    pub fn new(
        module: &Module,
        manifest: Manifest,
        host: Host,
        workers: usize,
    ) -> wasmtime::Result<Self> {
        let mut linker = Linker::new(module.engine());
        let print = |caller: Caller<Host>, _launch: u32, format, arguments, count, block| {
            caller.data().print(format, arguments, count, block).map_err(wasmtime::Error::new)
        };
        let clock = |caller: Caller<Host>| caller.data().epoch.elapsed().as_nanos() as u64;
        linker.func_wrap(abi::IMPORT_MODULE, abi::IMPORT_PRINT, print)?;
        linker.func_wrap(abi::IMPORT_MODULE, abi::IMPORT_CLOCK, clock)?;
        let store = Store::new(module.engine(), host.clone());
        linker.define(store, abi::IMPORT_MODULE, abi::IMPORT_MEMORY, host.memory.import())?;
        let code = Self {
            linked: linker.instantiate_pre(module)?,
            host,
            instances: (0..workers).map(|_| Mutex::default()).collect(),
            costs: manifest.kernels.iter().map(|_| Cost::default()).collect(),
            manifest,
        };
        let mut names = code.manifest.kernels.iter().flat_map(exports);
        match names.find(|name| module.get_export_index(name).is_none()) {
            Some(missing) => Err(format_err!("`{missing}` is not exported")),
            None => Ok(code),
        }
    }

    pub fn kernel(&self, kernel: usize) -> &Kernel {
        &self.manifest.kernels[kernel]
    }

    pub fn cost(&self, kernel: usize) -> &Cost {
        &self.costs[kernel]
    }

    /// Runs blocks until none is left. Some thread must hold the memory's `Exclusive`, also for
    /// the sake of instantiation, as a module could have a start function.
    pub fn call(
        &self,
        kernel: usize,
        cooperative: bool,
        worker: usize,
        parameters: (u32, u32),
    ) -> wasmtime::Result<()> {
        let mut slot = lock(&self.instances[worker]);
        let Instance { store, kernels } = match &mut *slot {
            Some(instance) => instance,
            None => slot.insert(self.instantiate(worker)?),
        };
        kernels[kernel][usize::from(cooperative)].call(store, parameters)
    }

    fn instantiate(&self, worker: usize) -> wasmtime::Result<Instance> {
        let host = Host { worker, ..self.host.clone() };
        let mut store = Store::new(self.linked.module().engine(), host);
        let instance = self.linked.instantiate(&mut store)?;
        let kernels = (self.manifest.kernels.iter())
            .map(|kernel| exports(kernel).map(|name| instance.get_typed_func(&mut store, &name)))
            .map(|[plain, cooperative]| Ok([plain?, cooperative?]))
            .collect::<wasmtime::Result<_>>()?;
        Ok(Instance { store, kernels })
    }

    /// What an error from [`call`](Self::call) means in the source, if the kernel caused it.
    pub fn explain(
        &self,
        kernel: usize,
        error: &wasmtime::Error,
    ) -> Option<(Cause, Option<Place>)> {
        let frames = error.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames);
        let sites = frames.iter().filter_map(|frame| self.site(frame.module_offset()?));
        let cause = match error.downcast_ref::<Trap>() {
            Some(Trap::UnreachableCodeReached) => {
                sites.clone().next().map_or(Cause::Trap, |site| site.cause.clone())
            }
            Some(Trap::StackOverflow) => Cause::StackOverflow,
            Some(_) => Cause::Access,
            None => error.downcast_ref::<BadPointer>().map(|_| Cause::Access)?,
        };
        let mut locations = sites.map(|site| site.location).chain([self.kernel(kernel).location]);
        Some((cause, locations.find_map(|location| self.place(location))))
    }

    fn site(&self, offset: usize) -> Option<&Site> {
        let sites = &self.manifest.sites;
        sites[..sites.partition_point(|site| site.offset as usize <= offset)].last()
    }

    pub fn place(&self, location: Location) -> Option<Place> {
        Place::of(location, &self.manifest.files)
    }
}
