//! Which addresses CUDA knows, and what each is.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use cuda2wasm_runtime::Buffer;

use crate::error::{Result, cudaError, require};
use crate::gpu::Gpu;
use crate::symbols::Symbols;
use crate::{checking, lock};

/// Where memory came from. All but `Registered` is in the device, and both sides can reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Device,
    Managed,
    Pinned,
    /// An array or a texture's descriptor, which the program knows only by a handle.
    Opaque,
    Variable,
    /// The program's own.
    Registered,
}

/// The bytes that a pool has given out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub current: u64,
    pub highest: u64,
}

pub(crate) type Account = Arc<Mutex<Usage>>;

/// Who keeps a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Program,
    /// A graph's node, each of whose launches gives the program the same address.
    Graph,
    Both,
}

struct Block {
    size: usize,
    space: Space,
    owner: Owner,
    account: Option<Account>,
    _buffer: Option<Buffer<u8>>,
}

impl Block {
    fn new(size: usize, space: Space, _buffer: Option<Buffer<u8>>) -> Self {
        Self { size, space, owner: Owner::Program, account: None, _buffer }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.account.iter().for_each(|account| lock(account).current -= self.size as u64);
    }
}

pub(crate) struct Memory {
    /// By address.
    blocks: Mutex<BTreeMap<usize, Block>>,
    /// The data of modules. A pointer there that is in no block is to a literal or a local `static`.
    images: Vec<Range<usize>>,
    /// The device's copies of registered memory, by the host's address.
    mirrors: Mutex<BTreeMap<usize, Range<usize>>>,
}

impl Memory {
    pub fn new(symbols: &Symbols) -> Self {
        let block = |size| Block::new(size, Space::Variable, None);
        let blocks = symbols.variables().map(|range| (range.start, block(range.len()))).collect();
        Self {
            blocks: Mutex::new(blocks),
            images: symbols.images().collect(),
            mirrors: Mutex::default(),
        }
    }

    /// No bytes are at the null address.
    pub fn allocate(&self, gpu: &Gpu, size: usize, space: Space) -> Result<usize> {
        if size == 0 {
            return Ok(0);
        }
        let buffer = gpu.allocate(size)?;
        let address = buffer.address() as usize;
        lock(&self.blocks).insert(address, Block::new(size, space, Some(buffer)));
        checking::allocated(address, size, space);
        Ok(address)
    }

    /// Allocates device memory, which counts in `account` while it lasts.
    pub fn allocate_from(&self, gpu: &Gpu, size: usize, account: &Account) -> Result<usize> {
        let address = self.allocate(gpu, size, Space::Device)?;
        if let Some(block) = lock(&self.blocks).get_mut(&address) {
            let mut usage = lock(account);
            usage.current += size as u64;
            usage.highest = usage.highest.max(usage.current);
            block.account = Some(account.clone());
        }
        Ok(address)
    }

    /// Keeps a block for a graph until [`release`](Self::release). The program has it too from each
    /// launch, which calls this with `is_launch`, until it frees it.
    pub fn hold(&self, address: usize, is_launch: bool) {
        if let Some(block) = lock(&self.blocks).get_mut(&address) {
            block.owner = if is_launch { Owner::Both } else { Owner::Graph };
        }
    }

    pub fn release(&self, address: usize) {
        let mut blocks = lock(&self.blocks);
        let Some(block) = blocks.get_mut(&address) else { return };
        if mem::replace(&mut block.owner, Owner::Program) == Owner::Graph {
            blocks.remove(&address);
            checking::freed(address, true);
        }
    }

    /// Frees the block that starts at `address`, which must be null or in one of `spaces`.
    pub fn free(&self, address: usize, spaces: &[Space]) -> Result<()> {
        let mut blocks = lock(&self.blocks);
        let block = blocks.get_mut(&address).filter(|block| spaces.contains(&block.space));
        let is_valid = match block.map(|block| &mut block.owner) {
            Some(owner @ Owner::Both) => {
                *owner = Owner::Graph;
                true
            }
            Some(Owner::Program) => blocks.remove(&address).is_some(),
            Some(Owner::Graph) | None => false,
        };
        checking::freed(address, is_valid);
        require(is_valid || address == 0)
    }

    pub fn free_all(&self) {
        checking::discard_all();
        lock(&self.mirrors).clear();
        lock(&self.blocks).retain(|_, block| block.space == Space::Variable);
    }

    /// The block that holds `address`.
    pub fn find(&self, address: usize) -> Option<(Range<usize>, Space)> {
        let blocks = lock(&self.blocks);
        let before = blocks.range(..=address).next_back();
        let before = before.map(|(&start, block)| (start..start + block.size, block.space));
        let images = self.images.iter().map(|image| (image.clone(), Space::Variable));
        before.into_iter().chain(images).find(|(range, _)| range.contains(&address))
    }

    /// Checks that some bytes are all in one block.
    pub fn check(&self, address: usize, size: usize) -> Result<()> {
        require(self.find(address).is_some_and(|(block, _)| size <= block.end - address))
            .inspect_err(|_| checking::refused(address, size))
    }

    pub fn register(&self, address: usize, size: usize) -> Result<()> {
        require(address != 0 && size != 0)?;
        let mut blocks = lock(&self.blocks);
        let before_end = blocks.range(..address.saturating_add(size)).next_back();
        if before_end.is_some_and(|(start, block)| start + block.size > address) {
            return Err(cudaError::cudaErrorHostMemoryAlreadyRegistered);
        }
        blocks.insert(address, Block::new(size, Space::Registered, None));
        Ok(())
    }

    pub fn unregister(&self, address: usize) -> Result<()> {
        let unknown = cudaError::cudaErrorHostMemoryNotRegistered;
        self.free(address, &[Space::Registered]).map_err(|_| unknown)?;
        let mirror = lock(&self.mirrors).remove(&address);
        mirror.map_or(Ok(()), |mirror| self.free(mirror.start, &[Space::Opaque]))
    }

    /// The address by which a kernel reaches `address`. A kernel sees only the device's memory, so
    /// registered memory gets a mirror there.
    pub fn for_kernels(&self, gpu: &Gpu, address: usize) -> Result<usize> {
        let (block, space) = self.find(address).ok_or(cudaError::cudaErrorInvalidValue)?;
        if space != Space::Registered {
            return Ok(address);
        }
        let mut mirrors = lock(&self.mirrors);
        let start = match mirrors.get(&block.start) {
            Some(mirror) => mirror.start,
            None => self.allocate(gpu, block.len(), Space::Opaque)?,
        };
        mirrors.insert(block.start, start..start + block.len());
        Ok(start + (address - block.start))
    }

    /// The host's address for one in a mirror, and any other address as it is.
    pub fn for_host(&self, address: usize) -> usize {
        let mirrors = lock(&self.mirrors);
        let found = mirrors.iter().find(|(_, mirror)| mirror.contains(&address));
        found.map_or(address, |(host, mirror)| host + (address - mirror.start))
    }

    /// Runs a kernel with each mirror up to date, and keeps what it changes there.
    pub fn mirrored<R>(&self, gpu: &Gpu, launch: impl FnOnce() -> R) -> R {
        let mirrors = lock(&self.mirrors).clone();
        for (&host, mirror) in &mirrors {
            // SAFETY: both last until the program unregisters the one, which must wait for kernels.
            unsafe { gpu.copy(mirror.start, host, mirror.len()) };
        }
        let result = launch();
        for (&host, mirror) in &mirrors {
            // SAFETY: as above.
            unsafe { gpu.copy(host, mirror.start, mirror.len()) };
        }
        result
    }
}
