//! Faults in what a program's host code does with buffers.

use crate::buffers::Buffer;
use crate::explain::{FREED_TWICE, life_of};
use crate::{Buffers, Finding, Kind, Location};

impl Buffers {
    /// What is wrong with copying or filling these bytes, if they start in a buffer.
    pub fn check_transfer(
        &mut self,
        address: u64,
        size: u64,
        at: Option<Location>,
    ) -> Option<Finding> {
        let (start, buffer) = self.at(address)?;
        let (offset, length) = (address - start, buffer.size);
        if buffer.is_freed {
            let message =
                format!("this call accesses {size} bytes of a buffer that has been freed");
            Some(about(buffer, Kind::UseAfterFree, at, message, "free it only after its last use"))
        } else if size > length - offset {
            let message = format!(
                "this call accesses {size} bytes from byte {offset} of a buffer of {length}"
            );
            let help = "sizes count bytes: check this one against that of the allocation";
            Some(about(buffer, Kind::OutOfBounds, at, message, help))
        } else {
            None
        }
    }

    /// The finding for freeing `address`, if that has been done before.
    pub fn check_free(&mut self, address: u64, at: Option<Location>) -> Option<Finding> {
        let (_, buffer) = self.at(address).filter(|(_, buffer)| buffer.is_freed)?;
        Some(about(buffer, Kind::UseAfterFree, at, FREED_TWICE.0.into(), FREED_TWICE.1))
    }

    /// The findings for never freeing the buffers at `addresses`, and the device heap's blocks.
    /// They all count as freed from then on.
    pub fn leaks(&mut self, addresses: impl IntoIterator<Item = u64>) -> Vec<Finding> {
        let blocks = self.heap_blocks();
        let leak = |address| {
            let (_, Buffer { size, places: [allocated, _], .. }) = self.at(address)?;
            let message = format!("a buffer of {size} bytes is never freed");
            let leak =
                Finding::new(Kind::Leak, allocated.clone(), message, "free it after its last use");
            self.free(address);
            Some(leak)
        };
        addresses.into_iter().chain(blocks).filter_map(leak).collect()
    }
}

fn about(
    buffer: &Buffer,
    kind: Kind,
    at: Option<Location>,
    message: String,
    help: &str,
) -> Finding {
    let related = life_of(&buffer.places).collect();
    Finding { related, ..Finding::new(kind, at, message, help) }
}
