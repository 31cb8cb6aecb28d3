//! A loaded image, and its launches.

use std::ffi::c_void;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use cuda2wasm_format::{Globals, Variable};
use cuda2wasm_ir::GlobalKind;
use cudarc::driver::sys::{
    self, CUdevice_attribute as Limit, CUfunction_attribute as Attribute, CUresult,
};
use cudarc::driver::{CudaEvent, DriverError, result};

use super::gpu::{Gpu, Memory};
use super::nvrtc::{self, Image};
use crate::driver::{Allocation, Loaded, Program, Request, Running};
use crate::remote::Remote;
use crate::{Dim3, Error, Launch, Result, Signature};

/// How often a launch with a time limit is looked at.
const POLL: Duration = Duration::from_micros(50);

/// Unloads a module when dropped.
struct Module {
    gpu: Arc<Gpu>,
    handle: sys::CUmodule,
    kernels: Vec<Entry>,
    /// Each variable's address and size.
    variables: Vec<(sys::CUdeviceptr, usize)>,
}

struct Entry {
    function: sys::CUfunction,
    signature: Signature,
    /// The most threads that its registers and its `__launch_bounds__` allow.
    max_threads: u32,
    max_dynamic_shared: u32,
}

// SAFETY: the driver's handles may be used from any thread that has their context, as `call` sees to.
unsafe impl Send for Module {}
// SAFETY: as above, and the driver locks for itself.
unsafe impl Sync for Module {}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: it is unloaded once, after all work has ended.
        let unload = |()| unsafe { result::module::unload(self.handle) };
        let _ = self.gpu.call(|| result::ctx::synchronize().and_then(unload));
    }
}

pub(super) fn load(gpu: &Arc<Gpu>, image: Image) -> Result<Loaded> {
    let Image { bytes, lowered, symbols } = image;
    // SAFETY: NVRTC wrote the image.
    let handle = gpu.call(|| unsafe { result::module::load_data(bytes.as_ptr().cast()) })?;
    let mut module =
        Module { gpu: gpu.clone(), handle, kernels: Vec::new(), variables: Vec::new() };
    let mut symbols = symbols.into_iter();
    for (kernel, symbol) in lowered.module.kernels.iter().zip(&mut symbols) {
        // SAFETY: the module is loaded.
        let function = gpu.call(|| unsafe { result::module::get_function(handle, symbol) })?;
        module.kernels.push(gpu.call(|| Entry::new(gpu, function, &lowered.module, kernel))?);
    }
    let mut globals = Globals::default();
    for (global, symbol) in nvrtc::variables(&lowered).zip(symbols) {
        // SAFETY: the module is loaded.
        module.variables.push(gpu.call(|| unsafe { result::module::get_global(handle, symbol) })?);
        globals.variables.extend(global.host_type.clone().map(|ty| {
            let constant = global.kind == GlobalKind::Constant;
            Variable { name: global.name.clone(), offset: 0, ty, constant }
        }));
    }
    Ok(Loaded {
        kernels: module.kernels.iter().map(|entry| entry.signature.clone()).collect(),
        program: Box::new(Arc::new(module)),
        globals,
        data: Vec::new(),
        messages: lowered.messages,
    })
}

impl Entry {
    /// Also opts the kernel in to all of the GPU's shared memory, as the other devices need no such step.
    fn new(
        gpu: &Gpu,
        function: sys::CUfunction,
        module: &cuda2wasm_ir::Module,
        kernel: &cuda2wasm_ir::Kernel,
    ) -> Result<Self, DriverError> {
        // SAFETY: the function's module is loaded.
        let get =
            |attribute| unsafe { result::function::get_function_attribute(function, attribute) };
        let static_shared = get(Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
        // A GPU with nothing to opt in to may give zero for the second.
        let usual =
            gpu.context.attribute(Limit::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?;
        let most = Limit::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
        let dynamic = gpu.context.attribute(most)?.max(usual) - static_shared;
        let opt_in = Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: as above.
        unsafe { result::function::set_function_attribute(function, opt_in, dynamic) }?;
        Ok(Self {
            function,
            signature: Signature::of_ir(module, kernel, static_shared as u32),
            max_threads: get(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u32,
            max_dynamic_shared: dynamic as u32,
        })
    }
}

impl Program for Arc<Module> {
    fn check(&self, kernel: usize, launch: &Launch) -> Result<()> {
        let Entry { signature, max_threads, max_dynamic_shared, .. } = &self.kernels[kernel];
        let problem = if launch.block.count() > (*max_threads).into() {
            format!(
                "its registers or its launch bounds allow only {max_threads} threads in a block"
            )
        } else if launch.shared > *max_dynamic_shared {
            format!("this GPU gives it at most {max_dynamic_shared} bytes of dynamic shared memory")
        } else {
            return Ok(());
        };
        Err(Error::Launch { kernel: signature.name.clone(), problem })
    }

    fn launch(&self, request: &Request) -> Result<Running> {
        let (gpu, Launch { grid, block, shared, timeout, cooperative }) =
            (self.gpu.clone(), *request.launch);
        let Entry { function, signature, .. } = &self.kernels[request.kernel];
        let pointer = |offset: u32| request.arguments[offset as usize..].as_ptr().cast_mut().cast();
        let mut arguments: Vec<*mut c_void> =
            signature.params.iter().map(|param| pointer(param.offset)).collect();
        let [grid, block] = [grid, block].map(|Dim3 { x, y, z }| (x, y, z));
        let stream = gpu.context.default_stream();
        let mark = || stream.record_event(Some(sys::CUevent_flags::CU_EVENT_DEFAULT));
        let launch =
            if cooperative { result::launch_cooperative_kernel } else { result::launch_kernel };
        let (start, end) = gpu.call(|| {
            let start = request.timed.then(mark).transpose()?;
            // SAFETY: each argument has its parameter's size, and the driver only copies it. The
            // kernel runs on the GPU, where no memory of Rust's is lent.
            unsafe { launch(*function, grid, block, shared, stream.cu_stream(), &mut arguments) }?;
            Ok((start, mark()?))
        })?;
        let name = timeout.map(|timeout| (timeout, signature.name.clone()));
        Ok(Running::until(move || {
            if let Some((timeout, name)) = name {
                wait_at_most(&gpu, &end, timeout, &name)?;
            }
            // This also writes out what the kernel printed. Later launches have their own limits.
            gpu.call(|| end.synchronize())?;
            let milliseconds =
                gpu.call(|| start.map(|start| start.elapsed_ms(&end)).transpose())?;
            Ok(milliseconds.map(|time| Duration::from_secs_f32(time.max(0.0) / 1e3)))
        }))
    }

    fn variable(&self, index: usize) -> Option<(Box<dyn Allocation>, usize)> {
        let (address, len) = self.variables[index];
        let memory = Memory { gpu: self.gpu.clone(), address, len, _owner: self.clone() };
        Some((Remote::boxed(memory), len))
    }
}

/// CUDA cannot stop a kernel, so one that runs for too long costs the device.
fn wait_at_most(gpu: &Gpu, end: &CudaEvent, timeout: Duration, kernel: &str) -> Result<()> {
    let start = Instant::now();
    // SAFETY: the event lives.
    let has_ended = || match unsafe { result::event::query(end.cu_event()) } {
        Err(DriverError(CUresult::CUDA_ERROR_NOT_READY)) => Ok(false),
        queried => queried.map(|()| true),
    };
    while !gpu.call(has_ended)? {
        if start.elapsed() > timeout {
            return Err(gpu.lose(format!("kernel `{kernel}` timed out after {timeout:?}")));
        }
        thread::sleep(POLL);
    }
    Ok(())
}
