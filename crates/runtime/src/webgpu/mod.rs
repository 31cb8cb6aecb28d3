//! The device that runs a module's WGSL shaders through wgpu, as `cuda2wasm_format::wgsl` says.

mod adapter;
mod choice;
mod heap;
mod launch;
mod memory;
mod pipeline;
mod pool;
mod queue;
mod report;

use std::sync::Arc;

pub use adapter::validate_wgsl;
#[cfg(feature = "compiler")]
use cuda2wasm_compiler::{Messages, Options, Source, compile};
use cuda2wasm_format::StoredModule;

use self::adapter::Gpu;
use self::launch::Code;
use crate::driver::{Allocation, Driver, Loaded};
use crate::{Backend, Builder, Error, Properties, Result, Signature, Statistics};

pub(crate) struct WebGpu {
    gpu: Arc<Gpu>,
    check_accesses: bool,
}

impl WebGpu {
    pub fn new(settings: &Builder) -> Result<Self> {
        let gpu = Arc::new(Gpu::open(settings)?);
        Ok(Self { gpu, check_accesses: settings.check_accesses })
    }
}

impl Driver for WebGpu {
    fn properties(&self) -> Properties {
        let Gpu { info, features, .. } = &*self.gpu;
        let mut description = format!("{} on {:?}", info.name, info.backend);
        if !features.is_empty() {
            let names = features.iter().map(|&feature| adapter::name_of(feature));
            description += &format!(", with {}", names.collect::<Vec<_>>().join(", "));
        }
        Properties {
            backend: Backend::WebGpu,
            description,
            threads: None,
            software: info.device_type == wgpu::DeviceType::Cpu,
            largest_buffer: self.gpu.largest_buffer(),
        }
    }

    fn statistics(&self) -> Statistics {
        let reserved = self.gpu.reserved();
        Statistics { reserved, ..self.gpu.allocations().statistics(self.gpu.largest_buffer()) }
    }

    fn allocate(&self, bytes: u64) -> Result<Box<dyn Allocation>> {
        memory::allocate(&self.gpu, bytes)
    }

    #[cfg(feature = "compiler")]
    fn compile(&self, source: Source, options: &Options) -> Result<Loaded> {
        let compiled = compile(source, &Options { shaders: true, ..options.clone() })?;
        Ok(Loaded { messages: compiled.messages, ..self.load(&compiled.wasm)? })
    }

    fn load(&self, wasm: &[u8]) -> Result<Loaded> {
        let stored = StoredModule::read(wasm)?;
        let (manifest, shaders) = (stored.manifest(), stored.shaders()?.ok_or(Error::NoShaders)?);
        let signature = |kernel| Signature { path: None, ..Signature::from(kernel) };
        let names = manifest.kernels.iter().map(|kernel| kernel.name.clone()).collect();
        let code = Code::new(self.gpu.clone(), shaders, names, self.check_accesses);
        Ok(Loaded {
            program: Box::new(code),
            kernels: manifest.kernels.iter().map(signature).collect(),
            globals: manifest.globals.clone(),
            data: stored.data().to_vec(),
            #[cfg(feature = "compiler")]
            messages: Messages::default(),
        })
    }

    fn finish(&self) -> Result<()> {
        self.gpu.with_queue(queue::Queue::finish)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Write};

    use super::*;
    use crate::{Device, Launch};

    #[test]
    fn a_lost_device_gives_errors() {
        let driver = match WebGpu::new(&Device::builder()) {
            Ok(driver) => driver,
            Err(error) => return writeln!(io::stderr(), "skipped: {error}").unwrap(),
        };
        let handle = driver.gpu.device.clone();
        let device = Device::new(Arc::new(driver), &Device::builder());
        let module = device.compile("__global__ void k(int* x) { *x = 1; }").unwrap();
        let (kernel, buffer) = (module.kernel("k").unwrap(), device.zeros::<i32>(1).unwrap());
        handle.destroy();
        for _ in 0..2 {
            let launched = kernel.launch(Launch::new(1, 1), (&buffer,));
            assert!(matches!(launched, Err(Error::Lost(_))), "{launched:?}");
            assert!(matches!(buffer.download(), Err(Error::Lost(_))));
            assert!(matches!(device.zeros::<u8>(1), Err(Error::Lost(_))));
        }
    }
}
