//! The runtime through its public interface, on every back end.

mod faults;
mod launches;
mod memory;
mod printing;

use cuda2wasm_runtime::{Backend, Builder, Device, Kernel};

/// Several workers, whatever the machine has, and nothing left on disk.
fn builder() -> Builder {
    Device::builder().threads(4).cache(None)
}

fn devices() -> [Device; 2] {
    [Backend::Wasm, Backend::Reference].map(|backend| builder().backend(backend).build().unwrap())
}

/// The kernel `k` of `source`.
fn kernel(device: &Device, source: &str) -> Kernel {
    device.compile(source).unwrap().kernel("k").unwrap()
}
