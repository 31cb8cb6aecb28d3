//! The memory that kernels get from `malloc` and `new`.

use cuda2wasm_format::abi::heap;

use crate::driver::{Allocation, Driver};
use crate::{Error, Result};

/// A device's heap, which is made when a kernel first needs it.
pub(crate) struct Heap {
    size: u64,
    is_used: bool,
    /// Stays empty on a device that has a heap of its own.
    memory: Option<Box<dyn Allocation>>,
}

impl Default for Heap {
    fn default() -> Self {
        Self { size: heap::DEFAULT_SIZE, is_used: false, memory: None }
    }
}

impl Heap {
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn resize(&mut self, size: u64, driver: &dyn Driver) -> Result<()> {
        if size != self.size {
            if self.is_used {
                return Err(Error::HeapInUse);
            }
            driver.limit_heap(size)?;
            self.size = size;
        }
        Ok(())
    }

    /// Fixes the size of a heap that the device itself provides.
    pub fn mark_used(&mut self) {
        self.is_used = true;
    }

    /// Its address and size, as a module wants them.
    pub fn extent(&mut self, driver: &dyn Driver) -> Result<[u64; 2]> {
        let memory = match &self.memory {
            Some(memory) => memory,
            None => {
                let memory = driver.allocate(self.size)?;
                memory.part(0..heap::header(self.size) as usize).fill(&[0])?;
                self.is_used = true;
                self.memory.insert(memory)
            }
        };
        Ok([memory.address(), self.size])
    }
}
