//! A kernel, ready to launch.

use std::fmt;
use std::time::{Duration, Instant};

use cuda2wasm_format::{Cooperative, Param, Path};
#[cfg(feature = "compiler")]
use cuda2wasm_ir as ir;

use crate::arguments::{Packed, pack};
use crate::driver::{Request, Running};
use crate::{
    Activity, Argument, Arguments, Error, Launch, Module, Output, Result, without_parameters,
};

/// What a caller can know of a kernel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Signature {
    /// Its qualified C++ name, with template arguments.
    pub name: String,
    /// Its parameters.
    pub params: Vec<Param>,
    /// The most threads that a block may have.
    pub max_threads: u32,
    /// Bytes of static shared memory.
    pub static_shared: u32,
    /// How its threads run, on the wasm back end.
    pub path: Option<Path>,
    /// Whether it may call `malloc` or `free`.
    pub uses_heap: bool,
    /// Whether it synchronises the grid, so that every launch of it is cooperative.
    pub syncs_grid: bool,
}

impl From<&cuda2wasm_format::Kernel> for Signature {
    fn from(kernel: &cuda2wasm_format::Kernel) -> Self {
        Self {
            name: kernel.name.clone(),
            params: kernel.params.clone(),
            max_threads: kernel.max_threads,
            static_shared: kernel.static_shared,
            path: Some(kernel.path),
            uses_heap: kernel.heap,
            syncs_grid: kernel.cooperative == Some(Cooperative::Required),
        }
    }
}

#[cfg(feature = "compiler")]
impl Signature {
    /// For a device that has no manifest.
    pub(crate) fn of_ir(module: &ir::Module, kernel: &ir::Kernel, static_shared: u32) -> Self {
        let needs = ir::layout::Needs::of(module, kernel.function);
        Self {
            name: kernel.name.clone(),
            params: kernel.params.clone(),
            max_threads: kernel.max_threads.unwrap_or(cuda2wasm_format::abi::MAX_THREADS),
            static_shared,
            path: None,
            uses_heap: needs.heap,
            syncs_grid: needs.grid_sync,
        }
    }
}

/// As in C++: `scale(float* x, int n)`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let params = self.params.iter().map(|Param { name, ty, .. }| format!("{ty} {name}"));
        write!(f, "{}({})", without_parameters(&self.name), params.collect::<Vec<_>>().join(", "))
    }
}

/// A kernel of a loaded module, which it keeps alive.
#[derive(Clone)]
pub struct Kernel {
    module: Module,
    index: usize,
    output: Output,
}

impl Kernel {
    pub(crate) fn new(module: &Module, index: usize) -> Self {
        Self { module: module.clone(), index, output: module.device().output.clone() }
    }

    /// Its name, parameters and limits.
    pub fn signature(&self) -> &Signature {
        &self.module.0.kernels[self.index]
    }

    /// The module that it belongs to.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Sends what it prints here, and not to its device's output.
    #[must_use]
    pub fn with_output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    /// Checks that its device can run it in this shape, as [`launch`](Self::launch) does first.
    pub fn check(&self, launch: Launch) -> Result<()> {
        let signature = self.signature();
        (launch.of(signature))
            .check(signature)
            .map_err(|problem| Error::Launch { kernel: signature.name.clone(), problem })?;
        self.module.0.program.check(self.index, &launch)
    }

    /// Runs the kernel and waits for it. After a fault, buffers hold what was written until then.
    pub fn launch<'a>(&self, launch: Launch, arguments: impl Arguments<'a>) -> Result<()> {
        let arguments = self.prepare(launch, arguments.into_list().as_ref())?;
        self.start(&launch, &arguments)?.wait().map(drop)
    }

    /// Like [`launch`](Self::launch), and gives how long the kernel ran. A GPU uses its own clock
    /// if it has one, which leaves out the cost of submitting and waiting.
    pub fn time<'a>(&self, launch: Launch, arguments: impl Arguments<'a>) -> Result<Duration> {
        self.run_timed(&launch, &self.prepare(launch, arguments.into_list().as_ref())?)
    }

    /// Makes every check of a launch, and lays out its arguments.
    pub(crate) fn prepare(&self, launch: Launch, arguments: &[Argument]) -> Result<Packed> {
        self.check(launch)?;
        let Signature { name, params, uses_heap, .. } = self.signature();
        let packed = pack(params, arguments, self.module.device())
            .map_err(|problem| Error::Arguments { kernel: name.clone(), problem })?;
        if *uses_heap {
            self.module.attach_heap()?;
        }
        Ok(packed)
    }

    pub(crate) fn start(&self, launch: &Launch, arguments: &[u8]) -> Result<Running> {
        if self.module.device().is_profiled() {
            return self.run_timed(launch, arguments).map(|_| Running::ENDED);
        }
        self.request(launch, arguments, false)
    }

    fn run_timed(&self, launch: &Launch, arguments: &[u8]) -> Result<Duration> {
        let start = Instant::now();
        let time = self.request(launch, arguments, true)?.wait()?.unwrap_or(start.elapsed());
        self.module.device().account(Activity::Launch(self.signature().name.clone()), 0, time);
        Ok(time)
    }

    fn request(&self, launch: &Launch, arguments: &[u8], timed: bool) -> Result<Running> {
        let launch = &launch.of(self.signature());
        let (kernel, globals, output) = (self.index, self.module.0.globals_address, &self.output);
        self.module.0.program.launch(&Request { kernel, launch, arguments, globals, output, timed })
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Kernel({})", self.signature())
    }
}
