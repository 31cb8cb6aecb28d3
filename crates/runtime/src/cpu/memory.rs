//! A WebAssembly linear memory as device memory, and every reference that the host takes into it.
//!
//! A kernel may write anywhere in the memory, so the host borrows bytes only while none runs:
//! a launch holds [`Memory::access`] for writing, and a view of a buffer holds it for reading.
//! A stream has a second handle to a buffer, and so its views hold the lock for writing too.
//! What the host must touch during a launch lives in a [`Record`], and is only touched atomically.

use std::cell::{RefCell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::{ptr, slice};

use cuda2wasm_format::abi;
use smallvec::SmallVec;
use wasmtime::{Config, Engine, MemoryType, OptLevel, RegallocAlgorithm, SharedMemory};

use super::pool::{Extent, Owner, Pool};
use crate::driver::Allocation;
use crate::{Backend, Builder, Error, Optimization, Properties, Result, Statistics, lock};

const WASM_PAGE: u64 = 64 << 10;
const ADDRESS_SPACE: &str = "it reserves 4.1 GiB of addresses, which `ulimit -v` must allow";

/// The memory of one device. It never moves, and grows only as far as allocations reach, so that
/// a wild access traps.
pub(crate) struct Memory {
    engine: Engine,
    shared: SharedMemory,
    pool: Mutex<Pool>,
    access: RwLock<()>,
}

thread_local! {
    /// The memories that this thread is viewing, innermost last. It has no destructor, so that a
    /// kernel can still be launched while the process exits.
    static VIEWED: RefCell<ManuallyDrop<SmallVec<[*const Memory; 8]>>> = RefCell::default();
}

/// Whether this thread is inside a view, where waiting for a kernel could be waiting for ever.
pub(crate) fn is_viewing() -> bool {
    VIEWED.with_borrow(|viewed| !viewed.is_empty())
}

impl Memory {
    pub fn new(settings: &Builder) -> Result<Arc<Self>> {
        let mut config = Config::new();
        config.shared_memory(true).max_wasm_stack(abi::ENGINE_STACK as usize);
        if settings.optimization == Optimization::None {
            config
                .cranelift_opt_level(OptLevel::None)
                .cranelift_regalloc_algorithm(RegallocAlgorithm::SinglePass);
        }
        let engine = Engine::new(&config).map_err(Error::device)?;
        let shared = SharedMemory::new(&engine, MemoryType::shared(1, abi::MAX_PAGES))
            .map_err(|error| Error::device(format!("{error:#}: {ADDRESS_SPACE}")))?;
        let pool = Mutex::new(Pool::new(settings.memory_limit));
        let memory = Self { engine, shared, pool, access: RwLock::new(()) };
        if memory.base() < 1 << 32 {
            return Err(Error::device("its memory was placed in the lowest 4 GiB of addresses"));
        }
        Ok(Arc::new(memory))
    }

    /// The engine whose modules can import this memory.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// What a module imports. Its code may run only while an [`Exclusive`] lives.
    pub fn import(&self) -> SharedMemory {
        self.shared.clone()
    }

    /// The device address of offset 0, which is also its host address.
    pub fn base(&self) -> u64 {
        self.shared.data().as_ptr().addr() as u64
    }

    pub fn properties(&self, backend: Backend, description: String, threads: usize) -> Properties {
        let (threads, largest_buffer) = (Some(threads), lock(&self.pool).statistics().limit);
        Properties { backend, description, threads, software: true, largest_buffer }
    }

    pub fn statistics(&self) -> Statistics {
        Statistics { reserved: self.shared.data_size() as u64, ..lock(&self.pool).statistics() }
    }

    pub fn allocate(self: &Arc<Self>, size: u64) -> Result<Box<dyn Allocation>> {
        let region = self.region(size, Owner::User)?;
        ask_for_huge_pages(region.cells());
        Ok(Box::new(Handle { region: Arc::new(region), bytes: 0..size as usize, shared: false }))
    }

    pub fn record(self: &Arc<Self>, size: u64) -> Result<Record> {
        self.region(size, Owner::Runtime).map(Record)
    }

    fn region(self: &Arc<Self>, size: u64, owner: Owner) -> Result<Region> {
        let extent = lock(&self.pool).allocate(size, owner, |end| {
            let missing = end.saturating_sub(self.shared.data_size() as u64);
            missing == 0 || self.shared.grow(missing.div_ceil(WASM_PAGE)).is_ok()
        })?;
        Ok(Region { memory: self.clone(), extent })
    }

    /// Waits until no other launch and no view is under way.
    pub fn exclusive(&self) -> Result<Exclusive<'_>> {
        if self.is_viewed_here() {
            return Err(Error::Viewing);
        }
        let _access = self.access.write().unwrap_or_else(PoisonError::into_inner);
        Ok(Exclusive { memory: self, _access })
    }

    /// The byte at a device address, if that is in the memory.
    ///
    /// # Safety
    /// An [`Exclusive`] must live, and not have lent out its bytes.
    pub unsafe fn load(&self, address: u64) -> Option<u8> {
        let cell =
            self.shared.data().get(usize::try_from(address.checked_sub(self.base())?).ok()?)?;
        // SAFETY: the cell is in the memory, and by the contract nothing has borrowed it.
        Some(unsafe { AtomicU8::from_ptr(cell.get()) }.load(Relaxed))
    }

    fn is_viewed_here(&self) -> bool {
        VIEWED.with_borrow(|viewed| viewed.contains(&ptr::from_ref(self)))
    }

    fn view(&self, alone: bool) -> View<'_> {
        // Locking again on one thread would deadlock with a launch that is waiting its turn.
        let (outermost, access) = (!self.is_viewed_here(), &self.access);
        let _with_others =
            (outermost && !alone).then(|| access.read().unwrap_or_else(PoisonError::into_inner));
        let _alone =
            (outermost && alone).then(|| access.write().unwrap_or_else(PoisonError::into_inner));
        VIEWED.with_borrow_mut(|viewed| viewed.push(self));
        View { _with_others, _alone }
    }
}

/// Keeps kernels from running. Views nest, so an inner one can count on the outer one's lock.
struct View<'a> {
    _with_others: Option<RwLockReadGuard<'a, ()>>,
    _alone: Option<RwLockWriteGuard<'a, ()>>,
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        VIEWED.with_borrow_mut(|viewed| viewed.pop());
    }
}

/// The right to run a kernel.
pub(crate) struct Exclusive<'a> {
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "for the reference"))]
    memory: &'a Memory,
    _access: RwLockWriteGuard<'a, ()>,
}

#[cfg(feature = "compiler")]
impl Exclusive<'_> {
    /// The whole memory.
    ///
    /// # Safety
    /// The memory must have no [`Record`].
    pub unsafe fn bytes(&mut self) -> &mut [u8] {
        let cells = self.memory.shared.data();
        // SAFETY: the lock excludes every view and other launch, and the contract every record.
        unsafe { slice::from_raw_parts_mut(first(cells), cells.len()) }
    }
}

/// An allocation, which no other region overlaps.
struct Region {
    memory: Arc<Memory>,
    extent: Extent,
}

impl Region {
    fn cells(&self) -> &[UnsafeCell<u8>] {
        &self.memory.shared.data()[self.extent.offset as usize..][..self.extent.size as usize]
    }
}

fn first(cells: &[UnsafeCell<u8>]) -> *mut u8 {
    UnsafeCell::raw_get(cells.as_ptr())
}

/// Bytes of a region as its buffer has them, or as a stream does.
#[derive(Clone)]
struct Handle {
    region: Arc<Region>,
    bytes: Range<usize>,
    /// Whether it is a stream's. A stream nests views only of different regions.
    shared: bool,
}

impl Handle {
    fn view(&self) -> (View<'_>, &[UnsafeCell<u8>]) {
        (self.region.memory.view(self.shared), &self.region.cells()[self.bytes.clone()])
    }
}

impl Allocation for Handle {
    fn address(&self) -> u64 {
        self.region.memory.base() + self.region.extent.offset + self.bytes.start as u64
    }

    fn share(&self) -> Box<dyn Allocation> {
        Box::new(Self { shared: true, ..self.clone() })
    }

    fn part(&self, bytes: Range<usize>) -> Box<dyn Allocation> {
        let bytes = self.bytes.start + bytes.start..self.bytes.start + bytes.end;
        Box::new(Self { bytes, ..self.clone() })
    }

    fn read(&self, view: &mut dyn FnMut(&[u8])) -> Result<()> {
        let (_view, cells) = self.view();
        // SAFETY: no kernel or stream is active, and to write needs the buffer mutably.
        view(unsafe { slice::from_raw_parts(first(cells), cells.len()) });
        Ok(())
    }

    fn write(&mut self, view: &mut dyn FnMut(&mut [u8])) -> Result<()> {
        let (_view, cells) = self.view();
        // SAFETY: no kernel or stream is active, and the buffer is borrowed mutably.
        view(unsafe { slice::from_raw_parts_mut(first(cells), cells.len()) });
        Ok(())
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        lock(&self.memory.pool).free(self.extent);
    }
}

/// Memory that the host and a running kernel share.
pub(crate) struct Record(Region);

impl Record {
    /// Where it starts in the memory.
    pub fn offset(&self) -> u32 {
        self.0.extent.offset as u32
    }

    /// Its contents.
    pub fn words(&self) -> &[AtomicU64] {
        let cells = self.0.cells();
        // SAFETY: a region is 256-aligned, and a record is never borrowed as anything else.
        unsafe { slice::from_raw_parts(first(cells).cast(), cells.len() / 8) }
    }
}

/// Saves a streaming kernel a TLB miss every 4 KiB. Only the buffer's own pages are advised, so
/// that it takes no more memory than its size.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(cells: &[UnsafeCell<u8>]) {
    const HUGE_PAGE: usize = 2 << 20;
    if cells.len() >= HUGE_PAGE / 2 {
        // The memory starts on a system page and ends a whole number of wasm pages later.
        // SAFETY: `sysconf` has no preconditions.
        let slack = first(cells).addr() % unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let start = first(cells).wrapping_sub(slack).cast();
        // SAFETY: these pages are mapped, and the advice changes no contents. Refusal is harmless.
        unsafe { libc::madvise(start, cells.len() + slack, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &[UnsafeCell<u8>]) {}
