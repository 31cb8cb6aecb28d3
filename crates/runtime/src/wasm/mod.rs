//! The device that runs SIMD WebAssembly under wasmtime, with blocks spread over the cores.

mod cache;
mod code;
mod crew;
mod executor;
mod printer;
mod probe;
mod schedule;
mod workspace;

use std::sync::{Arc, OnceLock};

#[cfg(feature = "compiler")]
use cuda2wasm_compiler::{Messages, Options, Source, compile};
use cuda2wasm_format::{Features, ReadError, StoredModule};

use self::code::Code;
pub(crate) use self::crew::Pool;
use self::executor::Executor;
use crate::driver::{Allocation, Driver, Loaded, Program, Request, Running};
use crate::{Backend, Builder, Cache, Properties, Result, Signature, Statistics};

pub(crate) struct Wasm {
    executor: Arc<Executor>,
    cache: Cache,
    /// Probed on first use, unless the user turned it off.
    relaxed_simd: OnceLock<bool>,
}

impl Wasm {
    pub fn new(settings: &Builder) -> Result<Self> {
        Ok(Self {
            executor: Arc::new(Executor::new(settings)?),
            cache: Cache::new(settings.cache.clone()),
            relaxed_simd: if settings.relaxed_simd { OnceLock::new() } else { false.into() },
        })
    }

    fn relaxed_simd(&self) -> bool {
        if let Some(&known) = self.relaxed_simd.get() {
            return known;
        }
        // Not inside `get_or_init`: while rayon compiles, it may run another caller on this thread.
        let probe = || probe::fuses_multiply_add(self.executor.memory().engine(), &self.cache);
        let fuses = self.executor.crew().install(probe);
        *self.relaxed_simd.get_or_init(|| fuses)
    }
}

impl Driver for Wasm {
    fn properties(&self) -> Properties {
        let simd = if self.relaxed_simd() { "with" } else { "without" };
        let description = format!("128-bit SIMD under wasmtime, {simd} fused multiply-add");
        self.executor.memory().properties(Backend::Wasm, description, self.executor.threads())
    }

    fn statistics(&self) -> Statistics {
        self.executor.memory().statistics()
    }

    fn allocate(&self, bytes: u64) -> Result<Box<dyn Allocation>> {
        self.executor.memory().allocate(bytes)
    }

    #[cfg(feature = "compiler")]
    fn compile(&self, source: Source, options: &Options) -> Result<Loaded> {
        let compiled = compile(source, &Options { shaders: false, ..options.clone() })?;
        Ok(Loaded { messages: compiled.messages, ..self.load(&compiled.wasm)? })
    }

    fn load(&self, wasm: &[u8]) -> Result<Loaded> {
        let stored = StoredModule::read(wasm)?;
        let manifest = stored.manifest();
        let relaxed_simd = !manifest.patches.relaxed_simd.is_empty() && self.relaxed_simd();
        let wasm = stored.patched(Features { shared_memory: true, relaxed_simd });
        let compile = || self.cache.compile(self.executor.memory().engine(), &wasm);
        let code = (self.executor.crew().install(compile))
            .and_then(|module| self.executor.link(&module, manifest.clone()))
            .map_err(|error| ReadError::Damaged(format!("{error:#}")))?;
        Ok(Loaded {
            program: Box::new(Linked { code: Arc::new(code), executor: self.executor.clone() }),
            kernels: manifest.kernels.iter().map(Signature::from).collect(),
            globals: manifest.globals.clone(),
            data: stored.data().to_vec(),
            #[cfg(feature = "compiler")]
            messages: Messages::default(),
        })
    }
}

struct Linked {
    code: Arc<Code>,
    executor: Arc<Executor>,
}

impl Program for Linked {
    fn launch(&self, request: &Request) -> Result<Running> {
        self.executor.launch(&self.code, request).map(|()| Running::ENDED)
    }
}
