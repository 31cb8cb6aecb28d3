//! Everything outside a thread.

use std::sync::atomic::{AtomicBool, Ordering};

use cranelift_entity::{PrimaryMap, SecondaryMap};
use cuda2wasm_format::Cause;
use cuda2wasm_ir::{FuncId, GlobalId, MessageId};

use crate::code::Code;
use crate::memory::Memory;
use crate::{Launch, Monitor, Print, Word};

pub struct World<'a, M: Monitor> {
    pub functions: &'a PrimaryMap<FuncId, Code>,
    pub messages: &'a PrimaryMap<MessageId, String>,
    pub addresses: SecondaryMap<GlobalId, u64>,
    pub launch: &'a Launch<'a>,
    pub kernel: FuncId,
    pub arguments: Vec<Word<M::Mark>>,
    pub block_idx: [u32; 3],
    pub memory: Memory<'a>,
    pub print: &'a mut dyn FnMut(Print) -> Result<(), Cause>,
    pub stop: &'a AtomicBool,
    pub monitor: &'a mut M,
    pub clock: u64,
    pub stack_bytes: usize,
}

impl<M: Monitor> World<'_, M> {
    pub fn poll(&self) -> Result<(), Cause> {
        if self.stop.load(Ordering::Relaxed) { Err(Cause::Stopped) } else { Ok(()) }
    }
}
