//! The runtime through its public interface, on every back end.

mod faults;
mod heap;
mod launches;
mod memory;
mod printing;
mod slices;
mod soft_fma;
mod stored;
mod streams;
mod subnormals;
mod webgpu;

use std::io::{self, Write};

use cuda2wasm_runtime::{Backend, Builder, Device, Error, Kernel};

/// Several workers, whatever the machine has, and nothing left on disk.
fn builder() -> Builder {
    Device::builder().threads(4).cache(None)
}

fn devices() -> [Device; 2] {
    [Backend::Wasm, Backend::Reference].map(|backend| builder().backend(backend).build().unwrap())
}

/// Each kind of device that this machine and this build have.
fn every_device(settings: Builder) -> impl Iterator<Item = Device> {
    Backend::ALL.into_iter().filter_map(move |backend| open(settings.clone().backend(backend)))
}

/// Opens a device, or says why its tests are skipped. The harness would hide an `eprintln!`.
fn open(settings: Builder) -> Option<Device> {
    match settings.build() {
        Err(error @ Error::Unavailable { .. }) => {
            io::stderr().write_all(format!("skipped: {error}\n").as_bytes()).unwrap();
            None
        }
        built => Some(built.unwrap()),
    }
}

/// The kernel `k` of `source`.
fn kernel(device: &Device, source: &str) -> Kernel {
    device.compile(source).unwrap().kernel("k").unwrap()
}
