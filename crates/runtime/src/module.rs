//! Compiled code on a device, with its variables.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex};

#[cfg(feature = "compiler")]
use cuda2wasm_compiler::Messages;
use cuda2wasm_format::Variable;

use crate::driver::{Loaded, Program};
use crate::{Buffer, Device, Element, Kernel, Result, Signature, Slice, find_name, lock};

/// The kernels and variables of one source file, on one device. A clone is the same module.
#[derive(Clone)]
pub struct Module(pub(crate) Arc<Contents>);

pub(crate) struct Contents {
    device: Device,
    pub program: Box<dyn Program>,
    pub kernels: Vec<Signature>,
    variables: Vec<Variable>,
    globals: Mutex<Buffer<u8>>,
    pub globals_address: u64,
    /// The place in the globals that has yet to be told where the heap is.
    heap_extent: Mutex<Option<u32>>,
    #[cfg(feature = "compiler")]
    messages: Messages,
}

impl Module {
    pub(crate) fn new(device: &Device, loaded: Loaded) -> Result<Self> {
        let Loaded { program, kernels, globals, data, .. } = loaded;
        let (layout, mut globals) = (&globals, device.zeros::<u8>(globals.size as usize)?);
        let globals_address = globals.address();
        globals.write(|bytes| {
            bytes[..data.len()].copy_from_slice(&data);
            layout.relocate(bytes, globals_address);
        })?;
        let (device, globals) = (device.clone(), Mutex::new(globals));
        Ok(Self(Arc::new(Contents {
            device,
            program,
            kernels,
            variables: layout.variables.clone(),
            globals,
            globals_address,
            heap_extent: Mutex::new(layout.heap),
            #[cfg(feature = "compiler")]
            messages: loaded.messages,
        })))
    }

    /// The device that it is loaded on.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// What the compiler said about it. A module loaded from bytes has no messages.
    #[cfg(feature = "compiler")]
    pub fn messages(&self) -> &Messages {
        &self.0.messages
    }

    /// Every kernel.
    pub fn kernels(&self) -> impl ExactSizeIterator<Item = Kernel> {
        (0..self.0.kernels.len()).map(|index| Kernel::new(self, index))
    }

    /// Finds a kernel, as [`find_name`] does.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let names = self.0.kernels.iter().map(|kernel| kernel.name.as_str());
        Ok(Kernel::new(self, find_name("kernel", name, names)?))
    }

    /// Every `__device__` and `__constant__` variable.
    pub fn variables(&self) -> &[Variable] {
        &self.0.variables
    }

    /// What a pointer to one of its [`variables`](Self::variables) holds.
    pub fn variable_address(&self, index: usize) -> u64 {
        match self.0.program.variable(index) {
            Some((allocation, _)) => allocation.address(),
            None => self.0.globals_address + u64::from(self.variables()[index].offset),
        }
    }

    /// The addresses of its data, which has its string literals too.
    pub fn data_addresses(&self) -> Range<u64> {
        self.0.globals_address..self.0.globals_address + lock(&self.0.globals).len() as u64
    }

    /// A copy of a variable, as elements of any type whose size divides its own.
    pub fn read_variable<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        self.with_variable(self.find_variable(name)?, |variable| {
            let mut values = bytemuck::zeroed_vec(variable.len() / size_of::<T>());
            variable.copy_to(bytemuck::cast_slice_mut(&mut values))?;
            Ok(values)
        })
    }

    /// Replaces the start of a variable, or all of it, as `cudaMemcpyToSymbol` does.
    pub fn write_variable<T: Element>(&self, name: &str, values: &[T]) -> Result<()> {
        let values = bytemuck::cast_slice::<T, u8>(values);
        self.with_variable(self.find_variable(name)?, |variable| {
            variable.slice_mut(..values.len().min(variable.len()))?.copy_from(values)
        })
    }

    /// Readies the device's heap for this module's kernels.
    pub(crate) fn attach_heap(&self) -> Result<()> {
        let Contents { device, globals, heap_extent, .. } = &*self.0;
        let mut unwritten = lock(heap_extent);
        let Some(offset) = *unwritten else {
            lock(&device.heap).mark_used();
            return Ok(());
        };
        let extent = lock(&device.heap).extent(&*device.driver)?.map(u64::to_le_bytes);
        let bytes = offset as usize..offset as usize + size_of_val(&extent);
        lock(globals).slice_mut(bytes)?.copy_from(extent.as_flattened())?;
        *unwritten = None;
        Ok(())
    }

    fn find_variable(&self, name: &str) -> Result<usize> {
        find_name("variable", name, self.variables().iter().map(|variable| variable.name.as_str()))
    }

    /// Lends the bytes of one of its [`variables`](Self::variables) to `act`, which must not use
    /// this module.
    pub fn with_variable<R>(
        &self,
        index: usize,
        act: impl FnOnce(&mut Slice<u8>) -> Result<R>,
    ) -> Result<R> {
        let Variable { offset, ty, .. } = &self.variables()[index];
        match self.0.program.variable(index) {
            Some((allocation, len)) => act(&mut Buffer::over(self.device(), allocation, len)),
            None => {
                let bytes = *offset as usize..(offset + ty.size()) as usize;
                act(&mut lock(&self.0.globals).slice_mut(bytes)?)
            }
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.kernels()).finish()
    }
}
