//! What a back end implements. Checking, naming and relocating are done once, above these traits.

use cuda2wasm_compiler::{Messages, Options, Source};
use cuda2wasm_format::Globals;

use crate::{Launch, Output, Properties, Result, Signature, Statistics};

/// A device's memory and its way from source to code.
pub(crate) trait Driver: Send + Sync {
    fn properties(&self) -> Properties;
    fn statistics(&self) -> Statistics;
    /// Gives 256-aligned bytes with unspecified values.
    fn allocate(&self, bytes: u64) -> Result<Box<dyn Allocation>>;
    fn compile(&self, source: Source, options: &Options) -> Result<Loaded>;
    fn load(&self, wasm: &[u8]) -> Result<Loaded>;
}

/// Device memory, which goes back to its pool when dropped.
pub(crate) trait Allocation: Send + Sync {
    /// What a pointer to it holds.
    fn address(&self) -> u64;
    /// Calls `view` once if it succeeds, with the bytes aligned as on the device.
    fn read(&self, view: &mut dyn FnMut(&[u8])) -> Result<()>;
    /// Like `read`, and keeps the changes.
    fn write(&mut self, view: &mut dyn FnMut(&mut [u8])) -> Result<()>;
}

/// A module's code on a device.
pub(crate) trait Program: Send + Sync {
    /// Runs a kernel to its end.
    fn launch(&self, request: &Request) -> Result<()>;
}

/// A module that a back end has accepted.
pub(crate) struct Loaded {
    pub program: Box<dyn Program>,
    pub kernels: Vec<Signature>,
    pub globals: Globals,
    /// The first bytes of the globals.
    pub data: Vec<u8>,
    pub messages: Messages,
}

/// A launch that has passed every check.
pub(crate) struct Request<'a> {
    /// An index into [`Loaded::kernels`].
    pub kernel: usize,
    pub launch: &'a Launch,
    /// Each argument at its parameter's offset.
    pub arguments: &'a [u8],
    /// The device address of the module's globals.
    pub globals: u64,
    pub output: &'a Output,
}
