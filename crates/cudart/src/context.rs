//! The device as a program has it, and the rules for a kernel's fault.

use std::sync::{Mutex, OnceLock};

use cuda2wasm_runtime::{Argument, Error, Kernel, Launch};

use crate::error::{Result, cudaError};
use crate::gpu::Gpu;
use crate::memory::Memory;
use crate::symbols::Symbols;
use crate::{lock, printing, program};

static CONTEXT: OnceLock<Option<Context>> = OnceLock::new();
static HEALTH: Mutex<Health> = Mutex::new(Health::Sound);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Health {
    Sound,
    /// A kernel has faulted. The program learns of it when it next waits, as it would on a GPU.
    Faulted(cudaError),
    /// It has learnt, and every call fails until the device is reset.
    Sticky(cudaError),
}

/// The one device of a process.
pub(crate) struct Context {
    pub gpu: Gpu,
    pub memory: Memory,
    pub symbols: Symbols,
}

impl Context {
    /// The device, which the first call opens.
    pub fn get() -> Result<&'static Self> {
        let context =
            CONTEXT.get_or_init(|| Self::open().inspect_err(|e| printing::complain(e)).ok());
        context.as_ref().ok_or(cudaError::cudaErrorInitializationError)
    }

    fn open() -> Result<Self, Error> {
        let gpu = Gpu::open(program::settings())?;
        let symbols = Symbols::load(&gpu, program::symbols())?;
        let memory = Memory::new(&symbols);
        Ok(Self { gpu, memory, symbols })
    }

    /// The device, unless a fault has ruined it.
    pub fn usable() -> Result<&'static Self> {
        Self::sticky_error().map_or_else(Self::get, Err)
    }

    pub fn sticky_error() -> Option<cudaError> {
        if let Health::Sticky(error) = *lock(&HEALTH) { Some(error) } else { None }
    }

    /// Whether queued work is still done.
    pub fn is_sound(&self) -> bool {
        *lock(&HEALTH) == Health::Sound
    }

    /// What every call that waits for the device does.
    pub fn synchronize(&self) -> Result<()> {
        printing::release();
        let mut health = lock(&HEALTH);
        let (Health::Faulted(error) | Health::Sticky(error)) = *health else { return Ok(()) };
        *health = Health::Sticky(error);
        Err(error)
    }

    /// Runs a kernel now. A fault is explained at once, and returned by the next wait.
    pub fn launch(&self, kernel: &Kernel, launch: Launch, arguments: &[Argument]) {
        let launched =
            self.memory.mirrored(&self.gpu, || self.gpu.launch(kernel, launch, arguments));
        if let Err(error) = launched {
            printing::complain(&error);
            *lock(&HEALTH) = Health::Faulted(error.into());
        }
    }

    /// Frees all memory, gives variables their first values, and forgets any fault.
    pub fn reset(&self) {
        printing::release();
        self.memory.free_all();
        self.symbols.reset(&self.gpu);
        *lock(&HEALTH) = Health::Sound;
    }
}
