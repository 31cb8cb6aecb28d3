//! The kernels and variables of a program, by the addresses that its host code has for them.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use cuda2wasm_runtime::{Error, Kernel, Module};

use crate::Unit;
use crate::error::{Result, cudaError};
use crate::gpu::Gpu;

/// Static and dynamic shared memory together, for a kernel that has not asked for more.
pub(crate) const DEFAULT_SHARED: u32 = 48 << 10;

/// What an address in host code stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub enum SymbolKind {
    /// It is a launch stub, named as in [`Unit::kernels`].
    Kernel,
    /// It is the host's stand-in for a variable, with the same qualified name.
    Variable,
}

/// One such address.
pub(crate) struct Symbol {
    pub kind: SymbolKind,
    pub address: usize,
    pub name: String,
    /// A [`Unit`] as JSON. Symbols of one module have the same slice.
    pub unit: &'static [u8],
    pub wasm: &'static [u8],
}

pub(crate) struct Function {
    pub kernel: Kernel,
    pub max_dynamic_shared: AtomicU32,
}

#[derive(Default)]
pub(crate) struct Symbols {
    functions: BTreeMap<usize, Arc<Function>>,
    /// Where each is on the device.
    variables: HashMap<usize, Range<usize>>,
    /// By device address, without the zeros that they end in.
    first_values: BTreeMap<usize, (usize, Vec<u8>)>,
    modules: BTreeMap<usize, (Unit, Module)>,
}

impl Symbols {
    pub fn load(gpu: &Gpu, symbols: &[Symbol]) -> Result<Self, Error> {
        let mut loaded = Self::default();
        symbols.iter().try_for_each(|symbol| loaded.add(gpu, symbol))?;
        Ok(loaded)
    }

    fn add(&mut self, gpu: &Gpu, symbol: &Symbol) -> Result<(), Error> {
        let (unit, module) = match self.modules.entry(symbol.unit.as_ptr().addr()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let unit = serde_json::from_slice(symbol.unit)
                    .map_err(|error| Error::Device(format!("the program is damaged: {error}")))?;
                let module = gpu.load(&unit, symbol.wasm)?;
                place.insert((unit, module))
            }
        };
        match symbol.kind {
            SymbolKind::Kernel => {
                let index = unit.kernels.iter().position(|name| *name == symbol.name);
                let kernel = index.and_then(|index| module.kernels().nth(index));
                let kernel =
                    kernel.ok_or_else(|| Error::Name(format!("{} is lost", symbol.name)))?;
                let room = DEFAULT_SHARED.saturating_sub(kernel.signature().static_shared);
                let function = Function { kernel, max_dynamic_shared: room.into() };
                // The linker keeps the first of several files' instances of one template.
                self.functions.entry(symbol.address).or_insert(function.into());
            }
            SymbolKind::Variable => {
                let variables = module.variables();
                let Some(index) = variables.iter().position(|one| one.name == symbol.name) else {
                    return Ok(());
                };
                let start = module.variable_address(index) as usize;
                let mut value = module.read_variable::<u8>(&symbol.name)?;
                let size = value.len();
                value.truncate(value.iter().rposition(|&byte| byte != 0).map_or(0, |at| at + 1));
                value.shrink_to_fit();
                self.variables.entry(symbol.address).or_insert(start..start + size);
                self.first_values.insert(start, (size, value));
            }
        }
        Ok(())
    }

    /// The kernel whose stub is at `address`.
    pub fn function(&self, address: usize) -> Result<&Arc<Function>> {
        self.functions.get(&address).ok_or(cudaError::cudaErrorInvalidDeviceFunction)
    }

    /// The kernel whose stub holds the instruction at `address`.
    pub fn function_around(&self, address: usize) -> Result<&Arc<Function>> {
        let found = self.functions.range(..=address).next_back();
        found.map(|(_, function)| function).ok_or(cudaError::cudaErrorInvalidDeviceFunction)
    }

    /// Where a variable is on the device. The host knows a managed one by that address already.
    pub fn variable(&self, address: usize) -> Result<Range<usize>> {
        let managed = || self.first_values.get(&address).map(|(size, _)| address..address + size);
        let found = self.variables.get(&address).cloned().or_else(managed);
        found.ok_or(cudaError::cudaErrorInvalidSymbol)
    }

    pub fn variables(&self) -> impl Iterator<Item = Range<usize>> {
        self.variables.values().cloned()
    }

    /// Where each module has its data.
    pub fn images(&self) -> impl Iterator<Item = Range<usize>> {
        let ranges = self.modules.values().map(|(_, module)| module.data_addresses());
        ranges.map(|range| range.start as usize..range.end as usize)
    }

    pub fn reset(&self, gpu: &Gpu) {
        for (&start, (size, value)) in &self.first_values {
            // SAFETY: a variable has `size` bytes for as long as its module is loaded.
            unsafe {
                gpu.fill(start, 0, *size);
                gpu.copy(start, value.as_ptr().expose_provenance(), value.len());
            }
        }
    }
}
