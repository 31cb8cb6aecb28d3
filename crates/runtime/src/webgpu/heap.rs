//! One buffer with copies of several allocations, for shaders that cannot bind each.

use std::sync::Arc;

use cuda2wasm_format::wgsl::{HeapContents, PADDING};

use super::choice::{Live, pointer_at};
use super::memory::split;
use super::pool::{Lease, Use};
use super::queue::Queue;
use crate::Result;
use crate::driver::Request;

/// Where each allocation goes in a heap.
pub(super) struct Heap {
    /// In order of number.
    members: Vec<Member>,
    pub size: u64,
}

struct Member {
    number: u32,
    offset: u64,
    buffer: Arc<Lease>,
}

impl Heap {
    pub fn plan(contents: &HeapContents, request: &Request, live: &Live) -> Self {
        let pointers = contents.arguments.iter().map(|&offset| pointer_at(offset, request));
        let pointers = pointers.chain(contents.globals.then_some(request.globals));
        let wanted: Live = match contents.everything {
            true => live.clone(),
            false => pointers
                .map(|address| split(address).0)
                .filter_map(|number| Some((number, live.get(&number)?.clone())))
                .collect(),
        };
        let mut heap = Self { members: Vec::new(), size: PADDING.into() };
        for (number, buffer) in wanted {
            let offset = heap.size;
            heap.size += buffer.len;
            heap.members.push(Member { number, offset, buffer });
        }
        heap
    }

    pub fn directory(&self) -> Vec<[u32; 2]> {
        let highest = self.members.last().map_or(0, |member| member.number);
        let mut entries = vec![[0; 2]; highest as usize + 1];
        for Member { number, offset, buffer } in &self.members {
            entries[*number as usize] = [*offset as u32, buffer.len as u32];
        }
        entries
    }

    pub fn copy_in(&self, queue: &mut Queue) -> Result<Lease> {
        let heap = queue.lease(Use::Storage, self.size)?;
        for Member { offset, buffer, .. } in &self.members {
            queue.commands().copy_buffer_to_buffer(buffer, 0, &heap, *offset, buffer.len);
        }
        Ok(heap)
    }

    pub fn copy_back(&self, queue: &mut Queue, heap: &Lease) {
        for Member { offset, buffer, .. } in &self.members {
            queue.commands().copy_buffer_to_buffer(heap, *offset, buffer, 0, buffer.len);
        }
    }
}
