//! Everything that a program does to its device passes through here.
//!
//! The device must keep its memory in this process, where a device address is also the host's.

use std::ptr;
use std::time::Duration;

use cuda2wasm_runtime::{Argument, Buffer, Builder, Device, Kernel, Launch, Module, Result};

use crate::{Observer, Unit, checking, printing};

/// How a program's kernels run.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The device, which must be a CPU's.
    pub device: Builder,
    /// How long one launch may take.
    pub timeout: Option<Duration>,
    /// Who is told of the findings, if the device checks.
    pub observer: Option<Observer>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { device: Device::builder(), timeout: None, observer: None }
    }
}

pub(crate) struct Gpu {
    device: Device,
    timeout: Option<Duration>,
}

impl Gpu {
    pub fn open(Settings { device, timeout, .. }: Settings) -> Result<Self> {
        let device = device.output(printing::output()).build()?;
        checking::watch(&device);
        Ok(Self { device, timeout })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Loads a unit's module, or compiles its source if it has none.
    pub fn load(&self, unit: &Unit, wasm: &[u8]) -> Result<Module> {
        match wasm {
            [] => self.device.compile_with(unit.source(), &unit.options()),
            _ => self.device.load(wasm),
        }
    }

    /// The memory is freed when the buffer is dropped.
    pub fn allocate(&self, size: usize) -> Result<Buffer<u8>> {
        self.device.allocate(size)
    }

    /// Copies within or between the host's memory and the device's.
    ///
    /// # Safety
    /// Both ranges must be the program's to use. As on a GPU, it must not race for them.
    pub unsafe fn copy(&self, to: usize, from: usize, size: usize) {
        checking::written(to, Some(from), size);
        let (from, to) = (ptr::with_exposed_provenance(from), ptr::with_exposed_provenance_mut(to));
        // SAFETY: by the contract.
        unsafe { ptr::copy::<u8>(from, to, size) };
    }

    /// # Safety
    /// As for [`copy`](Self::copy).
    pub unsafe fn fill(&self, to: usize, byte: u8, size: usize) {
        checking::written(to, None, size);
        // SAFETY: by the contract.
        unsafe { ptr::with_exposed_provenance_mut::<u8>(to).write_bytes(byte, size) };
    }

    pub fn launch(&self, kernel: &Kernel, launch: Launch, arguments: &[Argument]) -> Result<()> {
        checking::launched(kernel.launch(launch.with_timeout(self.timeout), arguments))
    }
}
