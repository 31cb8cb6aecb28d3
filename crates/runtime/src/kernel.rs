//! A kernel, ready to launch.

use std::fmt;

use cuda2wasm_format::{Param, Path};

use crate::arguments::pack;
use crate::driver::Request;
use crate::{Arguments, Error, Launch, Module, Output, Result, without_parameters};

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
}

impl From<&cuda2wasm_format::Kernel> for Signature {
    fn from(kernel: &cuda2wasm_format::Kernel) -> Self {
        Self {
            name: kernel.name.clone(),
            params: kernel.params.clone(),
            max_threads: kernel.max_threads,
            static_shared: kernel.static_shared,
            path: Some(kernel.path),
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

    /// Checks the shape of a launch, as [`launch`](Self::launch) does first.
    pub fn check(&self, launch: Launch) -> Result<()> {
        let signature = self.signature();
        launch
            .check(signature)
            .map_err(|problem| Error::Launch { kernel: signature.name.clone(), problem })
    }

    /// Runs the kernel and waits for it. After a fault, buffers hold what was written until then.
    pub fn launch<'a>(&self, launch: Launch, arguments: impl Arguments<'a>) -> Result<()> {
        self.check(launch)?;
        let Signature { name, params, .. } = self.signature();
        let arguments = arguments.into_list();
        let packed = pack(params, arguments.as_ref(), self.module.device())
            .map_err(|problem| Error::Arguments { kernel: name.clone(), problem })?;
        self.module.0.program.launch(&Request {
            kernel: self.index,
            launch: &launch,
            arguments: &packed,
            globals: self.module.0.globals_address,
            output: &self.output,
        })
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Kernel({})", self.signature())
    }
}
