//! Runs a kernel on a device, with its buffers fenced by a pattern and ending where memory ends.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};
use cuda2wasm_format::abi;
use cuda2wasm_runtime::{Argument, Buffer, Builder, Device, Launch, Module};

use crate::case::{Contents, KERNEL, Printed, Shape};

const TIMEOUT: Duration = Duration::from_secs(20);
/// This includes the time that a driver takes to compile.
const GPU_TIMEOUT: Duration = Duration::from_secs(300);
/// Bytes between buffers, which no kernel may change.
const FENCE: usize = 256;
const FENCE_BYTE: u8 = 0xa5;

fn launch(
    module: &Module,
    shape: &Shape,
    mut arguments: Vec<Argument>,
    timeout: Duration,
) -> Result<()> {
    arguments.extend([(shape.n as i32).into(), (shape.w as i32).into(), shape.u.into()]);
    let launch =
        Launch::new(shape.grid, shape.block).with_shared(Shape::SHARED).with_timeout(timeout);
    Ok(module.kernel(KERNEL)?.launch(launch, &arguments[..])?)
}

/// Like [`Bench::run`], with an allocation for each buffer, as WebGPU's bindings need.
pub fn run_apart(device: &Device, module: &Module, case: &Printed) -> Result<Vec<Contents>> {
    let run = |shape| {
        let buffers = case.buffers.iter().map(|buffer| device.upload::<u8>(&buffer.initial(shape)));
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        let pointers =
            buffers.iter().map(|buffer| Argument::bytes(&buffer.address().to_le_bytes()));
        launch(module, shape, pointers.collect(), GPU_TIMEOUT)?;
        Ok(buffers.iter().map(|buffer| buffer.download()).collect::<Result<_, _>>()?)
    };
    case.shapes.iter().map(run).collect()
}

/// A device, and the one allocation that holds the buffers of all its launches.
pub struct Bench {
    pub device: Device,
    arena: Buffer<u8>,
}

impl Bench {
    pub fn new(settings: Builder) -> Result<Self> {
        const ROOM: usize = 16 << 20;
        const WASM_PAGE: usize = 64 << 10;
        let device = settings.cache(None).build()?;
        // The runtime's own allocations go into the gap that this leaves, below the arena.
        let _gap = device.allocate::<u8>(ROOM)?;
        let reach = |size| device.allocate::<u8>(size).map(|_| device.statistics().reserved);
        let (mut size, start) = (ROOM, reach(ROOM)?);
        while reach(size + abi::ALIGN as usize)? == start {
            size += abi::ALIGN as usize;
        }
        Ok(Self { arena: device.allocate(size + WASM_PAGE)?, device })
    }

    /// What each launch leaves in the buffers.
    pub fn run(&mut self, module: &Module, case: &Printed) -> Result<Vec<Contents>> {
        case.shapes.iter().map(|shape| self.launch(module, case, shape)).collect()
    }

    fn launch(&mut self, module: &Module, case: &Printed, shape: &Shape) -> Result<Contents> {
        let places = self.places(case, shape);
        let used = places.iter().map(|place| place.start).min().unwrap_or(self.arena.len()) - FENCE;
        self.arena.write(|bytes| {
            bytes[used..].fill(FENCE_BYTE);
            for (buffer, place) in case.buffers.iter().zip(&places) {
                bytes[place.clone()].copy_from_slice(&buffer.initial(shape));
            }
        })?;
        let pointers = places.iter().map(|place| self.arena.address() + place.start as u64);
        launch(
            module,
            shape,
            pointers.map(|address| Argument::bytes(&address.to_le_bytes())).collect(),
            TIMEOUT,
        )?;

        self.arena.write(|bytes| {
            let contents = places.iter().map(|place| bytes[place.clone()].to_vec()).collect();
            places.iter().for_each(|place| bytes[place.clone()].fill(FENCE_BYTE));
            ensure!(
                bytes[used..].iter().all(|&byte| byte == FENCE_BYTE),
                "wrote outside its buffers"
            );
            Ok(contents)
        })?
    }

    /// Where each buffer goes, aligned no more than it must be. Which is last varies with `n`.
    fn places(&self, case: &Printed, shape: &Shape) -> Vec<Range<usize>> {
        let count = case.buffers.len();
        let (mut places, mut end) = (vec![0..0; count], self.arena.len());
        for index in (0..count).map(|turn| (turn + shape.n as usize) % count) {
            let buffer = case.buffers[index];
            let size = buffer.len(shape) * buffer.ty.size();
            let start = end - size;
            let start = start - start % (buffer.ty.size() << buffer.width.trailing_zeros()).min(16);
            (places[index], end) = (start..start + size, start - FENCE);
        }
        places
    }
}
